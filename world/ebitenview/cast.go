package ebitenview

import (
	"math"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

// cast chooses the items to draw. A crowd too large to draw is also too large
// to search on every frame, so the choice then stands for a few.
type cast struct {
	items   []world.Item
	omitted int

	space string
	area  world.Rect
	rest  int // the frames for which the choice still stands
}

func (c *cast) choose(w *world.World, space string, area world.Rect, limit int) []world.Item {
	if c.rest > 0 && space == c.space && c.area.Union(area) == c.area && 2*area.Size().X > c.area.Size().X {
		c.rest--
		return c.items
	}
	if c.omitted > 0 {
		area = area.Grow(area.Size().X / 64) // room to move meanwhile
	}
	c.space, c.area = space, area
	c.items = slices.AppendSeq(c.items[:0], w.Items(space, area))
	found := len(c.items)
	if found > limit {
		c.thin(limit)
	}
	c.omitted = found - len(c.items)
	c.rest = min(2*c.omitted/limit, 30)
	return c.items
}

// thin keeps the limit items that stand out most.
func (c *cast) thin(limit int) {
	weights := make([]float64, len(c.items))
	for i, item := range c.items {
		weights[i] = weight(item)
	}
	least, kept := slices.Sorted(slices.Values(weights))[len(weights)-limit], c.items[:0]
	for i, item := range c.items {
		if weights[i] >= least && len(kept) < limit {
			kept = append(kept, item)
		}
	}
	c.items = kept
}

// weight puts Active items first, and then the large. The ID breaks ties, so
// that a forest thins evenly, and in the same way from frame to frame.
func weight(item world.Item) float64 {
	size, id := item.Look().Bounds.Size(), item.ID().Bytes()
	var hash uint32
	for _, b := range id {
		hash = (hash ^ uint32(b)) * 0x9e3779b1
	}
	w := math.Log1p(size.X*size.Y) + float64(hash)/(1<<34)
	if item.State() == worlditem.Active {
		w += 100
	}
	return w
}
