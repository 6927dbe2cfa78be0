// Package grid cuts spaces into chunks, on levels of growing cell size, and
// decides which of them a viewer needs.
package grid

import (
	"fmt"
	"iter"
	"math"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// MaxLevels bounds a Grid's levels.
const MaxLevels = 12

// Grid is the same in every space. Each level's cells are four times as wide as
// the last's, and hold the items whose radius and reach are at most half a cell.
type Grid struct {
	Size   float64 // of a cell on level 0
	Levels int
}

// Check returns an error unless g is usable.
func (g Grid) Check() error {
	if !(g.Size >= 1 && g.Size <= 1<<20) {
		return fmt.Errorf("chunk size %g is not from 1 to %d", g.Size, 1<<20)
	}
	if g.Levels < 1 || g.Levels > MaxLevels {
		return fmt.Errorf("%d levels is not from 1 to %d", g.Levels, MaxLevels)
	}
	return nil
}

// Side returns the width of a cell.
func (g Grid) Side(level uint8) float64 { return g.Size * float64(uint64(1)<<(2*level)) }

// MaxRadius returns the largest radius that suits a level.
func (g Grid) MaxRadius(level uint8) float64 { return g.Side(level) / 2 }

// Top returns the highest level.
func (g Grid) Top() uint8 { return uint8(g.Levels - 1) }

// Margin returns how far an item may stray from its chunk and stay in it.
func (g Grid) Margin(level uint8) float64 { return g.Side(level) / 16 }

// Level returns the lowest level that suits a radius, or the top one.
func (g Grid) Level(radius float64) (level uint8) {
	for level < g.Top() && radius > g.MaxRadius(level) {
		level++
	}
	return level
}

// Key returns the chunk of a level that contains pos.
func (g Grid) Key(pos worlditem.Pos, level uint8) wigroup.Key {
	return wigroup.ChunkKey(pos.Space, level, g.cell(pos.X, level), g.cell(pos.Y, level))
}

// cell agrees with Bounds even where the division rounds the other way.
func (g Grid) cell(v float64, level uint8) int64 {
	side := g.Side(level)
	i := math.Floor(v / side)
	if v < i*side {
		i--
	} else if v >= (i+1)*side {
		i++
	}
	return int64(i)
}

// Bounds returns the region that a chunk covers.
func (g Grid) Bounds(k wigroup.Key) worlditem.Rect {
	side, x, y := g.Side(k.Level), float64(k.X), float64(k.Y)
	return worlditem.Rect{Min: worlditem.Vec{X: x * side, Y: y * side}, Max: worlditem.Vec{X: (x + 1) * side, Y: (y + 1) * side}}
}

// Over yields the chunks of a level that touch an area, row by row.
func (g Grid) Over(space string, level uint8, area worlditem.Rect) iter.Seq[wigroup.Key] {
	return func(yield func(wigroup.Key) bool) {
		x0, x1 := g.cell(area.Min.X, level), g.cell(area.Max.X, level)
		for y, y1 := g.cell(area.Min.Y, level), g.cell(area.Max.Y, level); y <= y1; y++ {
			for x := x0; x <= x1; x++ {
				if !yield(wigroup.ChunkKey(space, level, x, y)) {
					return
				}
			}
		}
	}
}

// Within yields the chunks of a level that come within reach of pos.
func (g Grid) Within(pos worlditem.Pos, level uint8, reach float64) iter.Seq[wigroup.Key] {
	return func(yield func(wigroup.Key) bool) {
		v := pos.Vec()
		for k := range g.Over(pos.Space, level, worlditem.Rect{Min: v, Max: v}.Grow(reach)) {
			if g.Bounds(k).Dist(v) <= reach && !yield(k) {
				return
			}
		}
	}
}

// View is how far a viewer sees.
type View struct {
	// Distance multiplies active radii.
	Distance float64
	// Sight is the least distance at which anything is seen.
	Sight float64
}

// Reach returns the distance within which something in a chunk may be seen.
func (g Grid) Reach(level uint8, v View) float64 {
	// An item extends as far as MaxRadius from its position, which may lie in the margin.
	most := g.MaxRadius(level)
	return max(most*v.Distance, v.Sight+most) + g.Margin(level)
}
