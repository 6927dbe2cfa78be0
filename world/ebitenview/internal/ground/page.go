package ground

import (
	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
	"github.com/hinterland/hinterland/world/internal/geom"
)

// page is the picture of a square of blocks.
type page struct {
	box    world.Rect
	block  float64 // the side of each
	images map[Band]*bandImage
	// stale blocks are out of date.
	stale map[point]bool
	// opened and seen are the first and last frames in which it was in view.
	opened, seen int
	// animated are the parts of a page of level 0 that are animated.
	animated []animatedRegion
}

// bandImage is one band of a page.
type bandImage struct {
	*ebiten.Image
	// painted blocks have something painted on them.
	painted map[point]bool
}

// page returns the page at a place, which it adds if there is none.
func (c *Cache) page(at point) *page {
	if c.pages[at] == nil {
		c.pages[at] = &page{
			box: at.square(c.span()), block: c.block, opened: c.frame, seen: c.frame,
			images: map[Band]*bandImage{}, stale: map[point]bool{},
		}
	}
	return c.pages[at]
}

func (p *page) invalidate(r world.Rect) {
	for block := range squares(geom.Intersect(r, p.box), p.block) {
		p.stale[block] = true
	}
}

// markPainted notes that a block has something in a band, whose image it makes if need be.
func (p *page) markPainted(band Band, block point) {
	if p.images[band] == nil {
		p.images[band] = &bandImage{newImage(side), map[point]bool{}}
	}
	p.images[band].painted[block] = true
}

// erase clears a block in every band.
func (p *page) erase(block point) {
	for band, img := range p.images {
		if img.painted[block] {
			p.part(band, block.square(p.block)).Clear()
			delete(img.painted, block)
		}
	}
	p.animated = nil
}

// trim frees the images that are blank.
func (p *page) trim() {
	for band, img := range p.images {
		if len(img.painted) == 0 {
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

// toPixels returns the transform from the world to the pixels of an image of box.
func toPixels(box world.Rect) f64.Aff3 {
	scale := side / box.Size().X
	return f64.Aff3{scale, 0, -scale * box.Min.X, 0, scale, -scale * box.Min.Y}
}

// part returns the part of one of p's images that shows r.
func (p *page) part(band Band, r world.Rect) *ebiten.Image {
	return p.images[band].SubImage(geom.Pixels(geom.Around(r, toPixels(p.box)))).(*ebiten.Image)
}

// rescale replaces the pages by those of the new level. These start as scaled
// copies of the old, so that nothing blinks while they wait to be painted.
func (c *Cache) rescale() {
	old := c.pages
	c.pages = map[point]*page{}
	for _, from := range old {
		c.copyScaled(from)
		from.free()
	}
}

func (c *Cache) copyScaled(from *page) {
	for band, img := range from.images {
		for block := range img.painted {
			if block.square(c.block).Overlaps(c.area) {
				p := c.page(point{block.x >> c.level, block.y >> c.level})
				p.markPainted(band, block)
				p.stale[block] = true
			}
		}
		for at := range squares(geom.Intersect(from.box, c.area), c.span()) {
			if p := c.pages[at]; p != nil && p.images[band] != nil {
				c.batch.Begin(p.images[band].Image, ebiten.FilterLinear, ebiten.BlendCopy)
				c.batch.Quad(img.Image, geom.RectOf(img.Bounds()).Grow(-0.5), from.box, toPixels(p.box), paint.White)
			}
		}
	}
	c.batch.Flush()
}
