package main

import (
	"context"
	"embed"
	"errors"
	"math"
	"slices"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/launch"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/world/tiled"
)

//go:embed content
var content embed.FS

const (
	speed     = 1.5 // units a tick
	reach     = 22
	pinch     = 8
	sight     = 370 // from corner to corner of the screen
	newsTicks = 360
	// owner is the ID of the player whose save it is.
	owner = "player"
)

// input is what the player does in one tick.
type input struct {
	walk       world.Vec
	use, drop  bool
	dig, build bool
	// travel is the number, from 1, of a known waystone to go to.
	travel int
	// chat is a line for every hero to read.
	chat string
}

// game is the rules, with no window. It edits its own hero, and changes every
// other item by sending it an action, which is all that co-op asks of it.
type game struct {
	opened *launch.Game
	w      *world.World
	me     *world.Viewer
	facing world.Vec
	goal   world.Item // that the hero is walking up to
	// asked is the last action sent, whose result becomes the news.
	asked     world.ID
	news      string
	newsUntil int64
}

func config(saves store.Store) world.Config {
	return world.Config{Source: tiled.Source(content, "content/island.tmx"), Store: saves, Kinds: append(kinds(), raftKinds()...)}
}

// openGame starts or resumes a player's game, with the ground around the hero loaded.
func openGame(ctx context.Context, cfg world.Config, o launch.Options) (*game, error) {
	opened, err := launch.Open(ctx, cfg, o)
	if err != nil {
		return nil, err
	}
	g := &game{opened: opened, w: opened.World, me: opened.Me}
	if err := errors.Join(g.me.SetSight(sight), g.w.Settle(ctx)); err != nil {
		return nil, errors.Join(err, opened.Abandon())
	}
	if g.w.Tick() == 0 {
		g.say("Gull Light has gone dark. Its keeper is waiting for you.")
	}
	return g, nil
}

func (g *game) say(news string) { g.news, g.newsUntil = news, g.w.Tick()+newsTicks }

// report tells the player of an error that the game can go on after, if there is one.
func (g *game) report(err error) {
	if err != nil {
		g.say(err.Error())
	}
}

// bag returns a copy, to read.
func (g *game) bag() *scripts.Container {
	bag, _ := world.Get[scripts.Container](g.me.Avatar())
	return &bag
}

func (g *game) hero() Hero {
	hero, _ := world.Get[Hero](g.me.Avatar())
	return hero
}

func (g *game) known() []Destination { return g.hero().Known }

// step plays one tick.
func (g *game) step(in input) error {
	if g.me.Trip() == nil {
		if err := g.act(in); err != nil {
			return err
		}
	}
	if in.chat != "" {
		g.report(g.me.Say(world.Message{Text: in.chat}))
	}
	if err := g.w.Update(); err != nil {
		return err
	}
	for _, m := range g.w.Messages() {
		g.say(m.Name + ": " + m.Text)
	}
	for _, ev := range g.w.Events() {
		switch {
		case ev.Type == world.PeerJoined:
			g.say("Another hero is on the island.")
		case ev.Type == world.PeerLeft:
			g.say("A hero has sailed away.")
		case ev.Type == world.LinkPoor:
			g.say("The link to another hero is poor.")
		case ev.Type == world.HostLost:
			g.say("The host cannot be reached. What you do now may be undone.")
		case errors.Is(ev.Err, world.ErrUnexpectedTile):
			g.say("Another hero was quicker.")
		case ev.Type == world.ActionDone && ev.Request != g.asked:
		case ev.Err != nil: // a refused action, a failed load or save, or a warning about the map
			g.say(ev.Err.Error())
		case ev.Type == world.ActionDone:
			if remark, _ := ev.Result.(Remark); remark != "" {
				g.say(string(remark))
			}
		}
	}
	return nil
}

func (g *game) act(in input) error {
	var step world.Vec
	if length := math.Hypot(in.walk.X, in.walk.Y); length > 0 {
		g.facing = in.walk
		step = world.Vec{X: in.walk.X * speed / length, Y: in.walk.Y * speed / length}
	}
	if raft, aboard := g.me.Avatar().Carrier(); aboard && in.travel == 0 {
		return g.sail(raft, step, in.use)
	}
	if err := g.me.MoveTo(ground(g.w).Move(feet, g.me.Pos(), step).Pos); err != nil {
		return err
	}
	g.approach(in)
	for range world.Near[Crab](g.w, g.me.Pos(), pinch) {
		g.say("Ouch! The crabs carry you off to the harbour.")
		return g.jump(g.w.Info().Start)
	}
	switch known := g.known(); {
	case in.travel >= 1 && in.travel <= len(known):
		return g.jump(known[in.travel-1].Pos)
	case in.use:
		return g.use(g.nearest())
	case in.dig:
		g.report(g.dig())
	case in.build:
		g.report(g.build())
	case in.drop:
		if items := slices.Collect(g.bag().All()); len(items) > 0 {
			g.asked = g.w.Send(g.me.Avatar().ID(), scripts.Drop{Item: items[len(items)-1].ID, At: g.me.Pos()})
		}
	}
	return nil
}

// jump moves the hero once the destination has loaded.
func (g *game) jump(to world.Pos) error {
	g.goal = world.Item{}
	_, err := g.me.Jump(to)
	return err
}

// nearest returns the item that the hero would use, which is stale if there is none.
func (g *game) nearest() world.Item { return g.nearestWithin(reach) }

func (g *game) nearestWithin(distance float64) world.Item {
	for item := range g.w.Near(g.me.Pos(), distance) {
		if !slices.Contains([]string{"Hero", "Crab", "Tree", "Object", "Spray"}, item.Kind()) {
			return item
		}
	}
	return world.Item{}
}

func (g *game) use(item world.Item) error {
	hero := g.me.Avatar().ID()
	door, _ := world.Get[Door](item)
	if sign, ok := world.Get[Sign](item); ok {
		g.say(sign.Text)
		return nil
	}
	if stairs, ok := world.Get[Stairs](item); ok {
		return g.jump(world.Pos{X: stairs.ToX, Y: stairs.ToY})
	}
	switch {
	case world.Has[Raft](item):
		return g.board(item)
	case world.Has[Waystone](item):
		return g.learn(item)
	case door.Locked && g.bag().Count(key) > 0:
		return g.offer(key, item)
	case world.Has[Light](item) && g.bag().Count(shard) > 0:
		return g.offer(shard, item)
	case world.Has[scripts.Portable](item):
		g.asked = g.w.Send(item.ID(), scripts.PickUp{By: hero})
	case item.Live():
		g.asked = g.w.Send(item.ID(), Use{By: hero})
	}
	return nil
}

// offer sends an item from the bag. Because the bag is the sender, a refusal puts it back.
func (g *game) offer(kind string, to world.Item) error {
	return world.Edit(g.me.Avatar(), func(bag *scripts.Container, ctx *world.Ctx) {
		for item := range bag.All() {
			if item.Kind == kind {
				bag.Remove(item.ID)
				g.asked = ctx.Send(to.ID(), Offer{item})
				return
			}
		}
	})
}

func (g *game) knows(stone world.Item) bool {
	return slices.ContainsFunc(g.known(), func(d Destination) bool { return d.Name == stone.Name() })
}

func (g *game) learn(stone world.Item) error {
	g.say("The stone hums. Press its number, anywhere, to come back to " + stone.Name() + ".")
	if g.knows(stone) {
		return nil
	}
	return world.Edit(g.me.Avatar(), func(h *Hero, _ *world.Ctx) {
		h.Known = append(h.Known, Destination{stone.Name(), stone.Pos().Add(0, 12)})
	})
}
