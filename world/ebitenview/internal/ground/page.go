package ground

import (
	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
	"github.com/hinterland/hinterland/world/internal/geom"
)

// page is the picture of a square of plots.
type page struct {
	box    world.Rect
	plot   float64 // the side of each
	images map[Band]*canvas
	// stale plots are out of date.
	stale map[point]bool
	// opened and seen are the first and last frames in which it was in view.
	opened, seen int
	// loops are the parts of a page of level 0 that are animated.
	loops []loop
}

// canvas is one band of a page.
type canvas struct {
	*ebiten.Image
	// inked plots have something painted on them.
	inked map[point]bool
}

// page returns the page at a place, which it adds if there is none.
func (c *Cache) page(at point) *page {
	if c.pages[at] == nil {
		c.pages[at] = &page{
			box: at.square(c.span()), plot: c.plot, opened: c.frame, seen: c.frame,
			images: map[Band]*canvas{}, stale: map[point]bool{},
		}
	}
	return c.pages[at]
}

func (p *page) spoil(r world.Rect) {
	for plot := range squares(geom.Intersect(r, p.box), p.plot) {
		p.stale[plot] = true
	}
}

// ink notes that a plot has something in a band, whose image it makes if need be.
func (p *page) ink(band Band, plot point) {
	if p.images[band] == nil {
		p.images[band] = &canvas{newImage(side), map[point]bool{}}
	}
	p.images[band].inked[plot] = true
}

// erase clears a plot in every band.
func (p *page) erase(plot point) {
	for band, img := range p.images {
		if img.inked[plot] {
			p.part(band, plot.square(p.plot)).Clear()
			delete(img.inked, plot)
		}
	}
	p.loops = nil
}

// trim frees the images that are blank.
func (p *page) trim() {
	for band, img := range p.images {
		if len(img.inked) == 0 {
			img.Deallocate()
			delete(p.images, band)
		}
	}
}

func (p *page) free() {
	for _, img := range p.images {
		img.Deallocate()
	}
	clear(p.images)
}

// onto returns the transform from the world to the pixels of an image of box.
func onto(box world.Rect) f64.Aff3 {
	scale := side / box.Size().X
	return f64.Aff3{scale, 0, -scale * box.Min.X, 0, scale, -scale * box.Min.Y}
}

// part returns the part of one of p's images that shows r.
func (p *page) part(band Band, r world.Rect) *ebiten.Image {
	return p.images[band].SubImage(geom.Pixels(geom.Around(r, onto(p.box)))).(*ebiten.Image)
}

// rescale replaces the pages by those of the new level. These start as scaled
// copies of the old, so that nothing blinks while they wait to be painted.
func (c *Cache) rescale() {
	old := c.pages
	c.pages = map[point]*page{}
	for _, from := range old {
		c.inherit(from)
		from.free()
	}
}

func (c *Cache) inherit(from *page) {
	for band, img := range from.images {
		for plot := range img.inked {
			if plot.square(c.plot).Overlaps(c.area) {
				p := c.page(point{plot.x >> c.level, plot.y >> c.level})
				p.ink(band, plot)
				p.stale[plot] = true
			}
		}
		for at := range squares(geom.Intersect(from.box, c.area), c.span()) {
			if p := c.pages[at]; p != nil && p.images[band] != nil {
				c.batch.Begin(p.images[band].Image, ebiten.FilterLinear, ebiten.BlendCopy)
				c.batch.Quad(img.Image, geom.RectOf(img.Bounds()).Grow(-0.5), from.box, onto(p.box), paint.White)
			}
		}
	}
	c.batch.Flush()
}
