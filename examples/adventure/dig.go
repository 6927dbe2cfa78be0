package main

import (
	"math"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
)

// The tiles of the layer Walls that can be dug. The Value tells a hero's wall from a house's.
var (
	rock     = tile.Fill{Tile: small(rockTile).Tile}
	heroWall = tile.Fill{Tile: small(wallTile).Tile, Value: 1}
)

// worked is told what came of digging and building, exactly once. Of two heroes who dig one rock, one is refused.
func (h *Hero) worked(_ *world.Ctx, r world.TileResult) (struct{}, error) {
	for _, c := range r.Done {
		if c.Now == (tile.Fill{}) {
			h.Stones++
		}
	}
	for _, e := range r.Refused {
		if e.Fill == heroWall {
			h.Stones++ // it was paid for
		}
	}
	return struct{}{}, nil
}

// ahead returns a point of the cell that the hero faces: the first that their feet are not in.
func (g *game) ahead() world.Pos {
	const step = 15.9
	middle, size := feet.Bounds.Center(), feet.Bounds.Size()
	from := g.me.Pos().Add(middle.X, middle.Y)
	if math.Abs(g.facing.X) > math.Abs(g.facing.Y) {
		return from.Add(math.Copysign(size.X/2+step, g.facing.X), 0)
	}
	return from.Add(0, math.Copysign(size.Y/2+step, g.facing.Y))
}

// dig also reaches what only a corner of the hero's feet is up against.
func (g *game) dig() error {
	for _, aside := range []float64{0, -3.9, 3.9} {
		at := g.ahead().Add(aside, 0)
		if math.Abs(g.facing.X) > math.Abs(g.facing.Y) {
			at = g.ahead().Add(0, aside)
		}
		if there, _ := g.w.TileAt("Walls", at); there == rock || there == heroWall {
			_, err := g.w.EditTiles(world.TileEdit{Cells: []tile.Edit{{Layer: "Walls", Pos: at, If: &there}}, Tell: g.me.Avatar().ID()})
			return err
		}
	}
	g.say("Only rocks, and walls that heroes have built, can be dug.")
	return nil
}

// build pays and asks in one tick, so a save has both or neither.
func (g *game) build() error {
	cells, err := g.w.Cells("Walls", g.ahead())
	if err != nil {
		return err
	}
	grid := cells.Layer().Grid
	col, row := grid.CellAt(g.ahead().Vec())
	middle := grid.Center(col, row)
	if g.hero().Stones == 0 || !ground(g.w).Fits(feet, world.Pos{X: middle.X, Y: middle.Y + 4}) || g.anyoneIn(grid.Box(col, row)) {
		g.say("A wall takes a stone, and a free place in front of you.")
		return nil
	}
	return world.Edit(g.me.Avatar(), func(h *Hero, ctx *world.Ctx) {
		wall := tile.Edit{Layer: "Walls", Pos: g.ahead(), Fill: heroWall, If: &tile.Fill{}}
		if _, err := g.w.EditTiles(world.TileEdit{Cells: []tile.Edit{wall}, Tell: ctx.Item().ID()}); err == nil {
			h.Stones--
		}
	})
}

func (g *game) anyoneIn(box world.Rect) bool {
	for item := range g.w.Items("", box) {
		if feet.Bounds.Add(item.Pos().Vec()).Overlaps(box) {
			return true
		}
	}
	return false
}
