package ground

import (
	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
)

// page is the picture of a square of plots.
type page struct {
	box    world.Rect
	images map[Band]*ebiten.Image
	// inked plots have something painted on them; stale ones are out of date.
	inked, stale map[point]bool
	// opened and seen are the first and last frames in which it was in view.
	opened, seen int
	// loops are the parts of a page of level 0 that are animated.
	loops []loop
}

// page returns the page at a place, which it adds if there is none.
func (c *Cache) page(at point) *page {
	if c.pages[at] == nil {
		c.pages[at] = &page{
			box: at.square(c.span()), opened: c.frame, seen: c.frame,
			images: map[Band]*ebiten.Image{}, inked: map[point]bool{}, stale: map[point]bool{},
		}
	}
	return c.pages[at]
}

func (p *page) spoil(r world.Rect) {
	for plot := range squares(intersect(r, p.box), side) {
		p.stale[plot] = true
	}
}

func (p *page) image(band Band) *ebiten.Image {
	if p.images[band] == nil {
		p.images[band] = newImage(side)
	}
	return p.images[band]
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
	return p.image(band).SubImage(paint.Pixels(paint.Around(r, onto(p.box)))).(*ebiten.Image)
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
	for plot := range from.inked {
		if plot.square(side).Overlaps(c.area) {
			p := c.page(point{plot.x >> c.level, plot.y >> c.level})
			p.inked[plot], p.stale[plot] = true, true
		}
	}
	for at := range squares(intersect(from.box, c.area), c.span()) {
		p := c.pages[at]
		if p == nil {
			continue
		}
		for band, img := range from.images {
			c.batch.Begin(p.image(band), ebiten.FilterLinear, ebiten.BlendCopy)
			c.batch.Quad(img, paint.RectOf(img.Bounds()).Grow(-0.5), from.box, onto(p.box), paint.White)
		}
	}
	c.batch.Flush()
}
