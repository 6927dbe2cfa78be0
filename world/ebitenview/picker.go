package ebitenview

import (
	"cmp"
	"math"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

// maxStrips bounds the frames that one search takes.
const maxStrips = 60

// spritePicker chooses the items to draw. A crowd too large to draw is also too large to
// search in one frame, so it is searched a strip at a time while the last choice stands.
type spritePicker struct {
	items   []world.Item
	omitted int

	// The search in progress.
	space         string
	area          world.Rect
	strip, strips int
	found         int
	best          []candidate
}

type candidate struct {
	item   world.Item
	weight float64
}

func (c *spritePicker) choose(w *world.World, space string, area world.Rect, limit int) []world.Item {
	if c.omitted > 0 && space == c.space && c.area.Contains(area.Center()) && 2*area.Size().X > c.area.Size().X {
		c.searchStrip(w, area, limit)
		return c.items
	}
	c.space, c.omitted = space, 0
	c.items = slices.AppendSeq(c.items[:0], w.Items(space, area))
	if len(c.items) > limit {
		c.found, c.best = 0, c.best[:0]
		for _, item := range c.items {
			c.consider(item, limit)
		}
		c.finishSearch(area, limit)
	}
	return c.items
}

func (c *spritePicker) searchStrip(w *world.World, view world.Rect, limit int) {
	height := c.area.Size().Y / float64(c.strips)
	strip := worlditem.XYWH(c.area.Min.X, c.area.Min.Y+float64(c.strip)*height, c.area.Size().X, height)
	for item := range w.Items(c.space, strip) {
		// An item that overlaps several strips counts in the one where it stands.
		if int(min(max((item.Pos().Y-c.area.Min.Y)/height, 0), float64(c.strips-1))) == c.strip {
			c.consider(item, limit)
		}
	}
	c.strip++
	if c.strip == c.strips {
		c.finishSearch(view, limit)
	}
}

func (c *spritePicker) consider(item world.Item, limit int) {
	c.found++
	c.best = append(c.best, candidate{item, weight(item)})
	if len(c.best) > 2*limit {
		c.trim(limit)
	}
}

// trim keeps the candidates that stand out most. One that moved may have been found twice.
func (c *spritePicker) trim(limit int) {
	slices.SortFunc(c.best, func(a, b candidate) int { return cmp.Compare(b.weight, a.weight) })
	c.best = slices.Compact(c.best)
	c.best = c.best[:min(len(c.best), limit)]
}

// finishSearch takes the best candidates as the items to draw, and starts the next search.
func (c *spritePicker) finishSearch(view world.Rect, limit int) {
	c.trim(limit)
	c.items = c.items[:0]
	for _, best := range c.best {
		c.items = append(c.items, best.item)
	}
	// Being nearly in drawing order saves sorting on every frame.
	slices.SortStableFunc(c.items, func(a, b world.Item) int {
		return cmp.Or(cmp.Compare(a.Look().Layer, b.Look().Layer), cmp.Compare(a.Pos().Y, b.Pos().Y))
	})
	c.omitted = max(c.found-limit, 0)
	c.area = view.Grow(view.Size().X / 64) // room to move meanwhile
	c.strip, c.strips = 0, min(c.found/limit+1, maxStrips)
	c.found, c.best = 0, c.best[:0]
}

// weight puts Active items first, and then the large. A hash of the ID blurs
// the sizes, so that a mixed forest thins evenly, and alike from frame to frame.
func weight(item world.Item) float64 {
	size, id := item.Look().Bounds.Size(), item.ID().Bytes()
	var hash uint32
	for _, b := range id {
		hash = (hash ^ uint32(b)) * 0x9e3779b1
		hash ^= hash >> 15
	}
	w := math.Log1p(size.X*size.Y) + float64(hash*0x85ebca6b)/(1<<32)
	if item.State() == worlditem.Active {
		w += 100
	}
	return w
}
