package ground

import (
	"cmp"
	"iter"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/tile"
)

// chunk is what is known of a loaded chunk.
type chunk struct {
	revision uint64 // 0 if it must be measured again
	bounds   world.Rect
	layers   []*tile.Layer // drawn or not
	// extent is the box around its pictures.
	extent world.Rect
	seen   int
}

// syncChunks compares the chunks with what was painted from them, and marks the
// blocks that are out of date.
func (c *Cache) syncChunks(middle world.Vec, quota int) {
	var changed []world.Chunk
	// A distant chunk may have a tile that is large enough to reach the view.
	for now := range c.w.Chunks(c.space, c.area.Grow(maxReach)) {
		known := c.chunks[now.Key]
		if known != nil {
			known.seen = c.frame
		}
		if known == nil || known.revision != now.Revision {
			changed = append(changed, now)
		}
	}
	for key, known := range c.chunks {
		if known.seen != c.frame && (known.extent.Overlaps(c.area) || c.frame-known.seen > pageLife || c.w.LoadState(key).Absent()) {
			c.invalidate(known.extent)
			delete(c.chunks, key)
		}
	}
	slices.SortStableFunc(changed, func(a, b world.Chunk) int { return cmp.Compare(a.Bounds.Dist(middle), b.Bounds.Dist(middle)) })
	near := c.area.Grow(max(c.reach, c.w.ChunkSize()))
	for _, now := range changed {
		urgent := c.level == 0 && now.Bounds.Overlaps(near)
		if quota <= 0 && !urgent {
			c.Pending++
		} else if c.measure(now) && !urgent {
			quota--
		}
	}
	c.openPages()
}

// measure finds how far a new or changed chunk's pictures reach, and reports whether it has any.
func (c *Cache) measure(now world.Chunk) bool {
	if old := c.chunks[now.Key]; old != nil {
		c.invalidate(old.extent)
	}
	var extent world.Rect
	patches := c.w.Patches(now.Key)
	for m := range c.drawnCells(patches) {
		extent = extent.Union(m.box)
		c.bands.addLayer(m.layer.Order)
		if p, cell := m.picture, m.layer.Grid.CellSize; p != nil && p.Fit != tile.Unscaled {
			c.detail = max(c.detail, float64(p.Rect.Dx())/cell.X, float64(p.Rect.Dy())/cell.Y)
		}
	}
	extent = geom.Intersect(extent, now.Bounds.Grow(maxReach))
	if !extent.Empty() {
		b := now.Bounds
		c.reach = max(c.reach, b.Min.X-extent.Min.X, b.Min.Y-extent.Min.Y, extent.Max.X-b.Max.X, extent.Max.Y-b.Max.Y)
	}
	known := &chunk{revision: now.Revision, bounds: now.Bounds, extent: extent, seen: c.frame}
	for _, patch := range patches {
		known.layers = append(known.layers, patch.Layer)
	}
	c.chunks[now.Key] = known
	c.invalidate(extent)
	return !extent.Empty()
}

// Restyle has the chunks with a layer painted again, because its style has changed.
func (c *Cache) Restyle(layer *tile.Layer) {
	for _, known := range c.chunks {
		if slices.Contains(known.layers, layer) {
			known.revision = 0
		}
	}
}

// Layers yields, with repeats, those of the chunks that touch an area, as of the last Aim.
func (c *Cache) Layers(area world.Rect) iter.Seq[*tile.Layer] {
	return func(yield func(*tile.Layer) bool) {
		for _, known := range c.chunks {
			for _, l := range known.layers {
				if known.bounds.Overlaps(area) && !yield(l) {
					return
				}
			}
		}
	}
}

// invalidate marks the blocks under r as out of date, on the pages that exist.
func (c *Cache) invalidate(r world.Rect) {
	for at := range squares(r, c.span()) {
		if p := c.pages[at]; p != nil {
			p.invalidate(r)
		}
	}
}

// openPages adds the pages in view that some chunk reaches.
func (c *Cache) openPages() {
	for _, known := range c.chunks {
		for at := range squares(geom.Intersect(known.extent, c.area), c.span()) {
			p := c.page(at)
			if p.opened == c.frame {
				p.invalidate(known.extent)
			}
		}
	}
}
