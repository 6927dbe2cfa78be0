package tiled

import (
	"cmp"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/hinterland/hinterland/world"
)

const (
	// outsideMargin is how far outside an unopened map its content is looked for.
	outsideMargin = 512
	// maxGrowth is how far an unopened map is taken to have grown into empty land, at most.
	maxGrowth = 16384
)

// placement is a map's place in the world.
type placement struct {
	ref    string // the file, from the project's folder
	key    string // what the IDs of its objects and the names of its tilesets derive from
	corner world.Vec
	bounds world.Rect
	// listed is set if the world file has an entry for the map. The size there is
	// out of date if the map has been resized since the world was saved.
	listed bool
	// expected is bounds with a margin. Content outside it gets a warning.
	expected world.Rect
	only     *content // if it is the only map

	reach atomic.Pointer[world.Rect] // where its content is looked for
}

func (p *placement) setReach(r world.Rect) { p.reach.Store(&r) }

// opened replaces the guess at where the map's content is.
func (p *placement) opened(c *content) { p.setReach(p.expected.Union(c.bounds).Union(c.extent())) }

// guessReach says where to look for the content of the maps that are not opened
// yet. A listed map may have grown to the right and down, until it meets another.
func guessReach(places []*placement) {
	bounds, transposed := make([]world.Rect, len(places)), make([]world.Rect, len(places))
	for i, p := range places {
		b := p.bounds
		bounds[i], transposed[i] = b, world.Rect{Min: world.Vec{X: b.Min.Y, Y: b.Min.X}, Max: world.Vec{X: b.Max.Y, Y: b.Max.X}}
	}
	right, below := roomToTheRight(bounds), roomToTheRight(transposed)
	for i, p := range places {
		reach := p.expected
		if known := p.reach.Load(); known != nil {
			reach = reach.Union(*known)
		} else if p.listed {
			reach = reach.Union(world.Rect{Min: p.corner, Max: world.Vec{X: right(p.bounds), Y: below(transposed[i])}})
		}
		p.setReach(reach)
	}
}

// roomToTheRight returns a function that gives the X at which a box would meet the next of boxes.
func roomToTheRight(boxes []world.Rect) func(world.Rect) float64 {
	sorted := slices.SortedFunc(slices.Values(boxes), func(a, b world.Rect) int { return cmp.Compare(a.Min.X, b.Min.X) })
	return func(box world.Rect) float64 {
		limit := box.Max.X + maxGrowth
		i := sort.Search(len(sorted), func(i int) bool { return sorted[i].Min.X >= box.Max.X })
		for ; i < len(sorted) && sorted[i].Min.X < limit; i++ {
			if sorted[i].Min.Y < box.Max.Y && box.Min.Y < sorted[i].Max.Y {
				return sorted[i].Min.X
			}
		}
		return limit
	}
}
