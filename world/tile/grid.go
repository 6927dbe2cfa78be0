package tile

import (
	"errors"
	"fmt"
	"math"

	"github.com/hinterland/hinterland/worlditem"
)

// Layout says how the cells of a Grid fit together.
type Layout uint8

const (
	// Orthogonal cells are rectangles in rows and columns.
	Orthogonal Layout = iota
	// Isometric cells are diamonds. Columns count down to the right, and rows
	// down to the left.
	Isometric
	// StaggeredRows has every second row shifted right by half a cell. The cells
	// are diamonds or, with a Side, hexagons that stand on a corner.
	StaggeredRows
	// StaggeredColumns has every second column shifted down by half a cell. The
	// cells are diamonds or, with a Side, hexagons that stand on a side.
	StaggeredColumns
)

// Grid places a layer's cells in its space. The cells cover the plane.
type Grid struct {
	// Origin is the top-left corner of the box around cell (0, 0), before any
	// stagger or skew.
	Origin worlditem.Vec
	// CellSize is the size of that box.
	CellSize worlditem.Vec
	Layout   Layout
	// ShiftEven staggers the even rows or columns, and not the odd.
	ShiftEven bool
	// Side is the length of the two sides of a staggered cell that follow an axis.
	Side float64
	// Skew makes an Orthogonal grid oblique: it leans X to the right across each
	// row, and Y downwards across each column.
	Skew worlditem.Vec
}

// Center returns the middle of a cell. The cell belongs to the chunk that holds it.
func (g Grid) Center(col, row int32) worlditem.Vec { return g.Box(col, row).Center() }

// Box returns the rectangle around a cell.
func (g Grid) Box(col, row int32) worlditem.Rect {
	c, r, w, h := float64(col), float64(row), g.CellSize.X, g.CellSize.Y
	var x, y float64
	switch g.Layout {
	case Isometric:
		x, y = (c-r)*w/2, (c+r)*h/2
	case StaggeredRows:
		x, y = (c+g.shift(row))*w, r*(h+g.Side)/2
	case StaggeredColumns:
		x, y = c*(w+g.Side)/2, (r+g.shift(col))*h
	default:
		x, y = c*w+r*g.Skew.X+min(g.Skew.X, 0), r*h+c*g.Skew.Y+min(g.Skew.Y, 0)
		w, h = w+math.Abs(g.Skew.X), h+math.Abs(g.Skew.Y)
	}
	return worlditem.XYWH(g.Origin.X+x, g.Origin.Y+y, w, h)
}

// shift returns how far a staggered row or column is moved, in cells.
func (g Grid) shift(line int32) float64 {
	if (line&1 == 0) == g.ShiftEven {
		return 0.5
	}
	return 0
}

// CellAt returns the cell that contains p. Far from the origin, the numbers
// stop at the ends of their range.
func (g Grid) CellAt(p worlditem.Vec) (col, row int32) {
	x, y, w, h := p.X-g.Origin.X, p.Y-g.Origin.Y, g.CellSize.X, g.CellSize.Y
	switch {
	case g.Layout == Isometric:
		across, down := x/w-0.5, y/h
		return floor(down + across), floor(down - across)
	case g.Layout == StaggeredRows:
		return g.staggeredAt(x, y, w, h)
	case g.Layout == StaggeredColumns:
		row, col = g.staggeredAt(y, x, h, w)
		return col, row
	case g.Skew != worlditem.Vec{}:
		return floor((x*h - y*g.Skew.X) / g.area()), floor((y*w - x*g.Skew.Y) / g.area())
	}
	return floor(x / w), floor(y / h)
}

// staggeredAt finds a cell among staggered rows. Columns are the same, transposed.
func (g Grid) staggeredAt(x, y, w, h float64) (col, row int32) {
	step, roof := (h+g.Side)/2, (h-g.Side)/2
	row = floor(y / step)
	across := x/w - g.shift(row)
	// The corners beside a cell's pointed top belong to the row above.
	if y-float64(row)*step < roof*math.Abs(2*(across-math.Floor(across))-1) && row > math.MinInt32 {
		row--
	}
	return floor(x/w - g.shift(row)), row
}

func floor(v float64) int32 { return int32(min(max(math.Floor(v), math.MinInt32), math.MaxInt32)) }

// area returns that of an Orthogonal cell; it is negative if Skew mirrors the grid.
func (g Grid) area() float64 { return g.CellSize.X*g.CellSize.Y - g.Skew.X*g.Skew.Y }

// Outline returns a cell's four or six corners, clockwise.
func (g Grid) Outline(col, row int32) []worlditem.Vec {
	w, h, s := g.CellSize.X/2, g.CellSize.Y/2, g.Side/2
	var half []worlditem.Vec // from the centre; the other corners are opposite
	switch {
	case g.Layout == Orthogonal:
		sx, sy := g.Skew.X/2, g.Skew.Y/2
		half = []worlditem.Vec{{X: -w - sx, Y: -h - sy}, {X: w - sx, Y: sy - h}}
	case s == 0:
		half = []worlditem.Vec{{Y: -h}, {X: w}}
	case g.Layout == StaggeredRows:
		half = []worlditem.Vec{{Y: -h}, {X: w, Y: -s}, {X: w, Y: s}}
	default:
		half = []worlditem.Vec{{X: -s, Y: -h}, {X: s, Y: -h}, {X: w}}
	}
	c, corners := g.Center(col, row), make([]worlditem.Vec, 2*len(half))
	for i, v := range half {
		corners[i] = worlditem.Vec{X: c.X + v.X, Y: c.Y + v.Y}
		corners[i+len(half)] = worlditem.Vec{X: c.X - v.X, Y: c.Y - v.Y}
	}
	return corners
}

// Check returns an error unless the grid's cells have a place, a size and a shape.
func (g Grid) Check() error {
	w, h := g.CellSize.X, g.CellSize.Y
	var longestSide float64
	switch g.Layout {
	case StaggeredRows:
		longestSide = h
	case StaggeredColumns:
		longestSide = w
	}
	switch skew := math.Abs(g.Skew.X) + math.Abs(g.Skew.Y); {
	case !(w > 0 && h > 0 && w+h <= worlditem.MaxCoordinate):
		return fmt.Errorf("cell size %g by %g is not a pair of positive numbers", w, h)
	case g.Layout > StaggeredColumns:
		return fmt.Errorf("layout %d is unknown", g.Layout)
	case !(g.Side >= 0 && g.Side <= longestSide):
		return fmt.Errorf("side length %g is not from 0 to %g", g.Side, longestSide)
	case skew != 0 && g.Layout != Orthogonal:
		return errors.New("only an orthogonal grid can be skewed")
	case !(skew <= worlditem.MaxCoordinate) || g.area() == 0:
		return fmt.Errorf("a skew of %g by %g leaves the cells no area", g.Skew.X, g.Skew.Y)
	}
	return worlditem.Pos{X: g.Origin.X, Y: g.Origin.Y}.Check()
}
