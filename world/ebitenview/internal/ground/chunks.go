package ground

import (
	"cmp"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/tile"
)

// chunk is what is known of a loaded chunk.
type chunk struct {
	revision uint64
	// extent is the box around its pictures.
	extent world.Rect
	seen   int
}

// syncChunks compares the chunks with what was painted from them, and marks the
// blocks that are out of date.
func (c *Cache) syncChunks(middle world.Vec, quota int) {
	var changed []world.Chunk
	// A chunk that is not yet known may have tall tiles too.
	area := c.area.Grow(max(c.reach, c.w.ChunkSize()))
	for now := range c.w.Chunks(c.space, area) {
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
	for i, now := range changed {
		if c.level > 0 && quota <= 0 {
			c.Pending += len(changed) - i
			break
		}
		if c.measure(now) {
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
	for m := range c.drawnCells(now.Key) {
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
	c.chunks[now.Key] = &chunk{now.Revision, extent, c.frame}
	c.invalidate(extent)
	return !extent.Empty()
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
