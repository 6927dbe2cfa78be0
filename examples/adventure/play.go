package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/world/launch"
	"github.com/hinterland/hinterland/worlditem"
)

const zoom = 3

// heroWalk is the hero's two steps.
var heroWalk = ebitenview.Loop(130*time.Millisecond, heroTile+1, heroTile+2)

// play is a game in a save slot, with its keys and its picture.
type play struct {
	*game
	view    *ebitenview.View
	overlay *ebitenview.Overlay
	camera  ebitenview.Follower
	chat    typist
}

func start(o launch.Options) (*play, error) {
	g, err := openGame(context.Background(), config(nil), o)
	if err != nil {
		return nil, err
	}
	p := &play{game: g, overlay: ebitenview.NewOverlay(g.w)}
	p.view = ebitenview.New(g.w, ebitenview.Options{Style: p.style, Warn: func(err error) { g.say(err.Error()) }})
	p.camera = ebitenview.Follower{Zoom: zoom, Lag: 80 * time.Millisecond, Slack: world.Vec{X: 12, Y: 8}, Bounds: g.w.Info().Areas[0].Bounds}
	p.overlay.Show, p.overlay.Margin = 0, ebitenview.Margin{Top: 64, Bottom: 24}
	return p, nil
}

// leave saves, and lets go. If it cannot save, it returns the play, whose world stays open so that nothing is lost yet.
func (p *play) leave() (*play, error) {
	if err := p.opened.Close(); err != nil && !errors.Is(err, coop.ErrCutOff) { // which has no host to save to
		p.say("Not saved: " + err.Error())
		return p, nil
	}
	p.view.Close()
	p.overlay.Close()
	return nil, p.opened.Abandon()
}

func (p *play) update(hands *hands) error {
	if line := p.chat.update(); p.chat.typing || line != "" {
		return p.step(input{chat: line})
	}
	held := func(a, b ebiten.Key) float64 {
		if ebiten.IsKeyPressed(a) || ebiten.IsKeyPressed(b) {
			return 1
		}
		return 0
	}
	in := input{walk: world.Vec{
		X: held(ebiten.KeyRight, ebiten.KeyD) - held(ebiten.KeyLeft, ebiten.KeyA) + hands.stick.X,
		Y: held(ebiten.KeyDown, ebiten.KeyS) - held(ebiten.KeyUp, ebiten.KeyW) + hands.stick.Y,
	}}
	for _, k := range hands.keys {
		switch {
		case k == ebiten.KeyE || k == ebiten.KeySpace:
			in.use = true
		case k == ebiten.KeyQ:
			in.drop = true
		case k == ebiten.KeyF:
			in.dig = true
		case k == ebiten.KeyB:
			in.build = true
		case k >= ebiten.Key1 && k <= ebiten.Key9:
			in.travel = int(k - ebiten.Key0)
		case k == ebiten.KeyF1:
			p.overlay.Show ^= ebitenview.Everything
		}
	}
	return p.step(in)
}

// style picks the pictures that show the state of scripts.
func (p *play) style(item world.Item, s *ebitenview.Sprite) {
	chest, _ := world.Get[Chest](item)
	door, _ := world.Get[Door](item)
	light, _ := world.Get[Light](item)
	if item.Mirror() && world.Has[Hero](item) {
		s.Tint.Scale(1, .75, .55, 1) // another player
	}
	index := &s.Look.Tile.Index
	switch {
	case chest.Open:
		*index = openChestTile
	case door.Open:
		*index = openDoorTile
	case light.lit():
		*index = litLightTile
	case world.Has[Waystone](item) && p.knows(item):
		*index = litStoneTile
	case world.Has[Hero](item) && item.SmoothPos(0) != item.Pos():
		*index = heroWalk.At(p.w.PlayTime())
	}
}

func (p *play) draw(pen pen) {
	camera := p.camera.Follow(p.me.Pos().Add(0, -8), p.w.PlayTime(), pen.screen.Bounds())
	pen.screen.Fill(p.w.Info().Background)
	p.view.Draw(pen.screen, camera)
	p.drawFriends(pen, camera)
	if item := p.nearest(); item.Live() {
		x, y := camera.ToScreen(world.Vec{X: item.Pos().X, Y: item.Bounds().Min.Y})
		pen.box(x-13, y-26, 26, 26)
		pen.write("E", x, y-24, 18, text.AlignCenter, gold)
	}
	slot := func(i int, icon int32, count int) {
		x := 12 + float64(i)*64
		pen.box(x, 8, 56, 56)
		p.view.DrawTile(pen.screen, small(icon).Tile, worlditem.XYWH(x+4, 6, 48, 48))
		pen.write(fmt.Sprint(count), x+52, 44, 16, text.AlignEnd, paper)
	}
	for i, stack := range p.bag().Stacks {
		slot(i, map[string]int32{key: keyTile, shard: shardTile, shell: shellTile}[stack.Kind()], len(stack.Items))
	}
	if stones := p.hero().Stones; stones > 0 {
		slot(len(p.bag().Stacks), rockTile, stones)
	}
	p.view.DrawMinimap(pen.screen, image.Rect(screenWidth-162, 8, screenWidth-12, 128), p.me, 1./6)
	for i, d := range p.known() {
		pen.button(ebiten.Key1+ebiten.Key(i), screenWidth-162, 132+float64(i)*28, 150, 26)
		pen.write(fmt.Sprintf("%d  %s", i+1, d.Name), screenWidth-152, 135+float64(i)*28, 16, text.AlignStart, paper)
	}
	pen.box(0, screenHeight-24, screenWidth, 24)
	pen.write("Arrows walk    E uses    Q drops    F digs    B builds    Numbers travel    Enter chats    F1 shows streaming    Esc saves and leaves",
		screenWidth/2, screenHeight-21, 14, text.AlignCenter, paper)
	pen.touchButtons(12, 72, []touchButton{{ebiten.KeyEscape, "Leave"}})
	pen.touchButtons(screenWidth-188, 380, []touchButton{{ebiten.KeyB, "Build"}, {ebiten.KeyF, "Dig"}})
	pen.touchButtons(screenWidth-96, 380, []touchButton{{ebiten.KeyQ, "Drop"}, {ebiten.KeyE, "Use"}})
	p.overlay.Draw(pen.screen, camera)
	if p.chat.typing {
		pen.notice("Say: " + string(p.chat.line) + "_")
	} else if p.w.Tick() < p.newsUntil {
		pen.notice(p.news)
	}
}
