package main

import (
	"fmt"
	"log"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
)

type game struct {
	w       *world.World
	me      *world.Viewer
	view    *ebitenview.View
	overlay *ebitenview.Overlay
}

var arrows = map[ebiten.Key]world.Vec{
	ebiten.KeyLeft: {X: -2}, ebiten.KeyRight: {X: 2}, ebiten.KeyUp: {Y: -2}, ebiten.KeyDown: {Y: 2},
}

func (g *game) Update() error {
	pos := g.me.Pos()
	for key, step := range arrows {
		if to := pos.Add(step.X, step.Y); ebiten.IsKeyPressed(key) && g.free(to) {
			pos = to
		}
	}
	if err := g.me.MoveTo(pos); err != nil {
		return err
	}
	if inpututil.IsKeyJustPressed(ebiten.KeyE) {
		for chest := range world.Near[Chest](g.w, pos, 24) {
			g.w.Send(chest.ID(), Loot{To: g.me.Avatar().ID()})
		}
	}
	if err := g.w.Update(); err != nil {
		return err
	}
	for _, ev := range g.w.Events() {
		if ev.Err != nil {
			log.Printf("%v: %q", ev.Type, ev.Err)
		}
	}
	return nil
}

// free reports whether the hero may stand at pos.
func (g *game) free(pos world.Pos) bool {
	wall, loaded := g.w.TileAt("Walls", pos)
	return loaded && wall.Tile.IsZero()
}

func (g *game) Draw(screen *ebiten.Image) {
	camera := ebitenview.LookAt(g.me.Pos(), 3, screen.Bounds())
	screen.Fill(g.w.Info().Background)
	g.view.Draw(screen, camera)
	if ebiten.IsKeyPressed(ebiten.KeyTab) {
		g.overlay.Draw(screen, camera)
	}
	purse, _ := world.Get[Purse](g.me.Avatar())
	ebitenutil.DebugPrint(screen, fmt.Sprint("Gold: ", purse.Gold))
}

func (g *game) Layout(int, int) (width, height int) { return 960, 600 }
