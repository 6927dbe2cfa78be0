package ground

import (
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
)

// animatedRegion is the part of one band of a page that holds animated tiles.
type animatedRegion struct {
	band Band
	box  world.Rect
	// cells are all that touch the box, animated or not.
	cells []drawnCell
}

func (p *page) addAnimated(band Band, cells []drawnCell) {
	l := animatedRegion{band: band}
	for i := range cells {
		if m := &cells[i]; m.picture != nil && m.picture.Animated() {
			l.box = l.box.Union(m.box)
		}
	}
	if l.box.Empty() {
		return
	}
	// Whole pixels are cleared, so whatever touches those must be painted again.
	l.box = geom.Intersect(l.box, p.box)
	cleared := l.box.Grow(p.block / side)
	for _, m := range cells {
		if m.box.Overlaps(cleared) {
			l.cells = append(l.cells, m)
		}
	}
	p.animated = append(p.animated, l)
}

// animate paints again the regions in which a tile has moved on to another frame.
func (c *Cache) animate(p *page) {
	now := c.w.PlayTime()
	for _, l := range p.animated {
		if slices.ContainsFunc(l.cells, func(m drawnCell) bool { return m.picture != nil && m.picture.At(now) != m.showing }) {
			dst := p.part(l.band, l.box)
			dst.Clear()
			c.paintCells(dst, toPixels(p.box), l.cells)
		}
	}
}
