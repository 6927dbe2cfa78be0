package tile

import (
	"cmp"
	"math"

	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/worlditem"
)

// Sweep is the order in which a layer's cells are painted, which shows where
// pictures overlap.
type Sweep uint8

// Every Sweep but AsListed goes row by row. Except on an Orthogonal grid, a row
// is the cells whose centres are level, so that nearer cells cover farther ones.
const (
	AsListed Sweep = iota // only a Patch's own order matters
	RightDown
	RightUp
	LeftDown
	LeftUp
)

// Compare is negative if a is painted before b, and 0 if they share a place or
// the layer is AsListed. A Patch is in this order already. Where pictures reach
// into the next chunk, join the chunks' cells and sort them stably by Compare.
func (l *Layer) Compare(a, b Cell) int {
	if l.Sweep == AsListed {
		return 0
	}
	across, down := cmp.Compare(a.Col, b.Col), cmp.Compare(a.Row, b.Row)
	switch l.Grid.Layout {
	case Isometric:
		down = cmp.Compare(int64(a.Col)+int64(a.Row), int64(b.Col)+int64(b.Row))
	case StaggeredColumns:
		down = cmp.Or(down, cmp.Compare(l.Grid.shift(a.Col), l.Grid.shift(b.Col)))
	}
	if l.Sweep == LeftDown || l.Sweep == LeftUp {
		across = -across
	}
	if l.Sweep == RightUp || l.Sweep == LeftUp {
		down = -down
	}
	return cmp.Or(down, across)
}

// Box returns the picture's own rectangle, whose top-left corner is (0, 0).
// InCell and OnItem say where that goes.
func (p *Picture) Box() worlditem.Rect {
	if p.Size != (worlditem.Vec{}) {
		return worlditem.Rect{Max: p.Size}
	}
	return worlditem.XYWH(0, 0, float64(p.Rect.Dx()), float64(p.Rect.Dy()))
}

// InCell returns the transform m that draws the picture in a cell: the point
// (x, y) of its Box goes to (m[0]x + m[1]y + m[2], m[3]x + m[4]y + m[5]).
//
// The picture is scaled if it has a Fit, and flipped: diagonally, which swaps its
// width and height, then in X and Y. It stands with its bottom-left corner on
// that of the cell's box, so a large one reaches up and to the right; on a
// skewed grid, on the cell's own corner. It turns about its middle. Last come
// the Offsets of picture and cell, which no flip or turn affects.
func (p *Picture) InCell(g Grid, c Cell) f64.Aff3 {
	own := p.Box().Size()
	room, scale := own, worlditem.Vec{X: 1, Y: 1}
	if p.Fit != Unscaled {
		room, scale = g.CellSize, worlditem.Vec{X: g.CellSize.X / own.X, Y: g.CellSize.Y / own.Y}
	}
	if p.Fit == Contain {
		scale.X = min(scale.X, scale.Y)
		scale.Y = scale.X
	}
	if c.Tile.Flip&worlditem.FlipDiagonal != 0 {
		room.X, room.Y = room.Y, room.X
	}
	middle := g.Center(c.Col, c.Row)
	middle.X += (room.X+g.Skew.X-g.CellSize.X)/2 + p.Offset.X*scale.X + float64(c.OffsetX)
	middle.Y += (g.CellSize.Y-g.Skew.Y-room.Y)/2 + p.Offset.Y*scale.Y + float64(c.OffsetY)
	return geom.Then(orient(own, scale, c.Tile.Flip), geom.Shift(middle.X, middle.Y))
}

// OnItem is InCell for an item that stands at pos. The flipped picture is
// stretched over the look's Bounds, whatever its Offset and Fit, and then
// rotated about pos.
func (p *Picture) OnItem(look *worlditem.Look, pos worlditem.Vec) f64.Aff3 {
	own, room, middle := p.Box().Size(), look.Bounds.Size(), look.Bounds.Center()
	if look.Tile.Flip&worlditem.FlipDiagonal != 0 {
		room.X, room.Y = room.Y, room.X
	}
	m := orient(own, worlditem.Vec{X: room.X / own.X, Y: room.Y / own.Y}, look.Tile.Flip)
	sin, cos := math.Sincos(look.Rotation)
	return geom.Then(geom.Then(m, geom.Shift(middle.X, middle.Y)), f64.Aff3{cos, -sin, pos.X, sin, cos, pos.Y})
}

// orient moves a picture's middle to (0, 0), and scales, flips and turns it there.
func orient(size, scale worlditem.Vec, flip worlditem.Flip) f64.Aff3 {
	const sin60 = 0.8660254037844386
	m := f64.Aff3{scale.X, 0, -scale.X * size.X / 2, 0, scale.Y, -scale.Y * size.Y / 2}
	for _, step := range [...]struct {
		flip worlditem.Flip
		m    f64.Aff3
	}{
		{worlditem.FlipDiagonal, f64.Aff3{0, 1, 0, 1, 0, 0}},
		{worlditem.FlipX, f64.Aff3{-1, 0, 0, 0, 1, 0}},
		{worlditem.FlipY, f64.Aff3{1, 0, 0, 0, -1, 0}},
		{worlditem.Turn60, f64.Aff3{0.5, -sin60, 0, sin60, 0.5, 0}},
		{worlditem.Turn120, f64.Aff3{-0.5, -sin60, 0, sin60, -0.5, 0}},
	} {
		if flip&step.flip != 0 {
			m = geom.Then(m, step.m)
		}
	}
	return m
}
