package main

import (
	"errors"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

func raftKinds() []world.Kind {
	const plankTile = 53
	deck := world.Look{Tile: small(plankTile).Tile, Bounds: worlditem.XYWH(-14, 0, 28, 18)}
	spray := world.Look{Tile: small(shellTile).Tile, Bounds: worlditem.XYWH(-4, 16, 8, 8), Fade: .4}
	return []world.Kind{
		{Name: "Raft", Look: deck, Carries: true, Scripts: []world.ScriptDef{world.Script("raft", Raft{}, world.Action("paddle", (*Raft).paddle))}},
		{Name: "Spray", Look: spray, Transient: true, Scripts: []world.ScriptDef{world.Script("spray", Spray{})}},
	}
}

// Raft drifts for a moment after each Paddle, with every hero who has boarded it.
type Raft struct {
	Step world.Vec
	Left int // ticks
}

// Paddle pushes a raft.
type Paddle struct{ Step world.Vec }

// paddleEvery is the ticks between a hero's strokes.
const paddleEvery = 10

func (r *Raft) paddle(ctx *world.Ctx, p Paddle) (Remark, error) {
	*r = Raft{p.Step, 2 * paddleEvery}
	_, err := ctx.World().Spawn(world.Spec{Kind: "Spray", Pos: ctx.Item().Pos().Add(0, -4)})
	return "", err
}

// Tick is a hook.
func (r *Raft) Tick(ctx *world.Ctx) {
	const lastSeaTile = 2
	if r.Left == 0 {
		return
	}
	r.Left--
	to := ctx.Item().Pos().Add(r.Step.X, r.Step.Y)
	if fill, _ := ctx.World().TileAt("Ground", to.Add(0, 9)); !fill.Tile.IsZero() && fill.Tile.Index <= lastSeaTile {
		_ = ctx.Item().MoveTo(to) // the place is sound, and a script that ticks owns its item
	}
}

// Spray is gone in half a second, and is never saved.
type Spray struct{}

// OnLoad is a hook.
func (*Spray) OnLoad(ctx *world.Ctx) { ctx.After(30, "gone") }

// OnTimer is a hook.
func (*Spray) OnTimer(ctx *world.Ctx, _ string) { _ = ctx.Item().Destroy() }

func (g *game) board(raft world.Item) error {
	g.say("Arrows paddle. E steps ashore.")
	return errors.Join(g.me.MoveTo(raft.Pos().Add(0, 12)), g.me.Avatar().Board(raft))
}

// sail is act for a hero on a raft.
func (g *game) sail(raft world.Item, step world.Vec, use bool) error {
	if step != (world.Vec{}) && g.w.Tick()%paddleEvery == 0 {
		g.w.Send(raft.ID(), Paddle{step})
	}
	if !use {
		return nil
	}
	for _, jump := range [...]world.Vec{{X: -reach}, {X: reach}, {Y: -reach}, {Y: reach}} {
		if to := g.me.Pos().Add(jump.X, jump.Y); ground(g.w).Fits(feet, to) {
			return errors.Join(g.me.Avatar().Alight(), g.me.MoveTo(to))
		}
	}
	g.say("There is nowhere to land.")
	return nil
}
