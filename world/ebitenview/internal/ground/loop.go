package ground

import (
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
)

// loop is the part of one band of a page that holds animated tiles.
type loop struct {
	band Band
	box  world.Rect
	// marks are all that touch the box, animated or not.
	marks []mark
}

func (p *page) addLoop(band Band, marks []mark) {
	l := loop{band: band}
	for i := range marks {
		if m := &marks[i]; m.picture != nil && m.picture.Animated() {
			l.box = l.box.Union(m.box)
		}
	}
	if l.box.Empty() {
		return
	}
	// Whole pixels are cleared, so whatever touches those must be painted again.
	l.box = geom.Intersect(l.box, p.box)
	cleared := l.box.Grow(p.plot / side)
	for _, m := range marks {
		if m.box.Overlaps(cleared) {
			l.marks = append(l.marks, m)
		}
	}
	p.loops = append(p.loops, l)
}

// animate paints again the loops in which a tile has moved on to another frame.
func (c *Cache) animate(p *page) {
	now := c.w.PlayTime()
	for _, l := range p.loops {
		if slices.ContainsFunc(l.marks, func(m mark) bool { return m.picture != nil && m.picture.At(now) != m.showing }) {
			dst := p.part(l.band, l.box)
			dst.Clear()
			c.paintMarks(dst, onto(p.box), l.marks)
		}
	}
}
