// Package gridland is a Source made of one layer of numbers, for the tests and benchmarks of paths.
package gridland

import (
	"context"
	"image"
	"math/rand/v2"
	"strings"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
)

// Layer names the layer, and Wall is the value that the constructors give its walls.
const (
	Layer = "walls"
	Wall  = 1
)

// Cell is the side of a cell, unless the Grid is changed.
const Cell = 16

// Land is a rectangle of cells. It must not change once a world reads it.
type Land struct {
	Grid          tile.Grid
	Width, Height int
	Values        []int32 // row by row
	Items         []world.Spec
}

// New returns an empty Land.
func New(width, height int) *Land {
	return &Land{Grid: tile.Grid{CellSize: world.Vec{X: Cell, Y: Cell}}, Width: width, Height: height, Values: make([]int32, width*height)}
}

// Draw returns the Land in a picture, in which # is a Wall and a digit is that value.
func Draw(picture string) *Land {
	rows := strings.Fields(picture)
	l := New(len(rows[0]), len(rows))
	for y, row := range rows {
		for x, c := range row {
			if c == '#' {
				l.Set(x, y, Wall)
			} else if c >= '0' && c <= '9' {
				l.Set(x, y, c-'0')
			}
		}
	}
	return l
}

// Scatter returns a Land of which a share of the cells are walls.
func Scatter(rng *rand.Rand, width, height int, share float64) *Land {
	l := New(width, height)
	for i := range l.Values {
		if rng.Float64() < share {
			l.Values[i] = Wall
		}
	}
	return l
}

// Rooms returns a square of rooms, each some cells wide. Their doors are as wide as given, and
// join them all as a maze. A share of the other walls have doors too.
func Rooms(rng *rand.Rand, size, room, door int, share float64) *Land {
	l, pitch := New(size, size), room+1
	count := (size - 1) / pitch
	for i := range l.Values {
		if x, y := i%size, i/size; x%pitch == 0 || y%pitch == 0 || max(x, y) >= count*pitch {
			l.Values[i] = Wall
		}
	}
	joined := make(map[image.Point]bool)
	var explore func(at image.Point)
	explore = func(at image.Point) {
		joined[at] = true
		for _, i := range rng.Perm(4) {
			step := [...]image.Point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}[i]
			next := at.Add(step)
			if !next.In(image.Rect(0, 0, count, count)) || joined[next] && (i > 1 || rng.Float64() >= share) {
				continue
			}
			along, corner := image.Pt(i%2, 1-i%2), image.Pt(max(at.X, next.X), max(at.Y, next.Y)).Mul(pitch)
			first := 1 + rng.IntN(room-door+1)
			for k := range door {
				p := corner.Add(along.Mul(first + k))
				l.Set(p.X, p.Y, 0)
			}
			if !joined[next] {
				explore(next)
			}
		}
	}
	explore(image.Point{})
	return l
}

// Has reports whether a cell is in the rectangle.
func (l *Land) Has(x, y int) bool { return x >= 0 && y >= 0 && x < l.Width && y < l.Height }

// Open reports whether a cell is in the rectangle, and is no Wall.
func (l *Land) Open(x, y int) bool { return l.Has(x, y) && l.Values[y*l.Width+x] != Wall }

// Set gives a cell a value.
func (l *Land) Set(x, y int, value int32) { l.Values[y*l.Width+x] = value }

// Center returns that of a cell.
func (l *Land) Center(x, y int) world.Pos {
	c := l.Grid.Center(int32(x), int32(y))
	return world.Pos{X: c.X, Y: c.Y}
}

// Describe implements world.Source.
func (l *Land) Describe(context.Context) (world.Info, error) {
	var bounds world.Rect
	for _, p := range [...]image.Point{{0, 0}, {l.Width - 1, 0}, {0, l.Height - 1}, {l.Width - 1, l.Height - 1}} {
		bounds = bounds.Union(l.Grid.Box(int32(p.X), int32(p.Y)))
	}
	return world.Info{ID: "gridland", Areas: []world.Area{{Bounds: bounds}}}, nil
}

// Tileset implements world.Source.
func (*Land) Tileset(string) tile.Set { return nil }

// Load implements world.Source.
func (l *Land) Load(_ context.Context, req world.Request) (c world.Content, _ error) {
	if req.Group.Class == wigroup.Chunk {
		c.Items = l.Items
	}
	if !req.TakesTiles() || req.Space != "" {
		return c, nil
	}
	var cells image.Rectangle
	for _, p := range [...]world.Vec{req.Bounds.Min, req.Bounds.Max, {X: req.Bounds.Min.X, Y: req.Bounds.Max.Y}, {X: req.Bounds.Max.X, Y: req.Bounds.Min.Y}} {
		col, row := l.Grid.CellAt(p)
		cells = cells.Union(image.Rect(-1, -1, 2, 2).Add(image.Pt(int(col), int(row))))
	}
	cells = cells.Intersect(image.Rect(0, 0, l.Width, l.Height))
	patch := tile.Patch{Layer: &tile.Layer{Name: Layer, Grid: l.Grid}}
	for y := cells.Min.Y; y < cells.Max.Y; y++ {
		for x := cells.Min.X; x < cells.Max.X; x++ {
			if value := l.Values[y*l.Width+x]; value != 0 {
				patch.Cells = append(patch.Cells, tile.Cell{Col: int32(x), Row: int32(y), Fill: tile.Fill{Value: value}})
			}
		}
	}
	c.Tiles = []tile.Patch{patch}
	return c, nil
}
