// Package ground keeps pictures of a world's tiles, so that a frame draws a few
// dozen images however many tiles it shows.
//
// The plane is cut into square blocks. A block is painted with every tile that
// reaches into it, from whichever chunk, so tall tiles overlap properly across
// chunks and blocks meet without a seam. A page is an image of one block or, at
// level n, of 2ⁿ by 2ⁿ blocks shrunk to the same size; the level follows the
// zoom. Where sprites lie between tile layers, a page has an image for each
// band of layers.
package ground

import (
	"cmp"
	"image"
	"iter"
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
	"github.com/hinterland/hinterland/world/tile"
)

const (
	// side is that of a page in pixels and, unless the art is finer than a pixel
	// to a unit, of a block in world units.
	side = 256
	// maxDetail bounds the pixels to a unit at which a block is painted.
	maxDetail = 64
	// maxLevel shrinks a block to one pixel.
	maxLevel = 8
	// pageLife is how many frames a page is kept out of view.
	pageLife = 120
	// maxReach bounds how far beyond its chunk a tile is drawn.
	maxReach = 8192
)

// point numbers a block, or a page of the current level.
type point struct{ x, y int64 }

// squares yields the squares of a given side that overlap r.
func squares(r world.Rect, side float64) iter.Seq[point] {
	return func(yield func(point) bool) {
		for y := int64(math.Floor(r.Min.Y / side)); !r.Empty() && float64(y)*side < r.Max.Y; y++ {
			for x := int64(math.Floor(r.Min.X / side)); float64(x)*side < r.Max.X; x++ {
				if !yield(point{x, y}) {
					return
				}
			}
		}
	}
}

func (p point) square(side float64) world.Rect {
	corner := world.Vec{X: float64(p.x) * side, Y: float64(p.y) * side}
	return world.Rect{Max: world.Vec{X: side, Y: side}}.Add(corner)
}

// Cache holds the pages of one view of a world.
type Cache struct {
	w       *world.World
	library *paint.Library
	style   func(*tile.Layer) *tile.Layer
	batch   paint.Batch
	frame   int

	space string
	block float64 // the side of a block
	level int
	area  world.Rect // what the pages in view cover
	pages map[point]*page
	shown []*page

	chunks map[world.GroupKey]*chunk
	reach  float64 // the farthest that any tile lies outside its chunk
	detail float64 // the most pixels that any tile has to a unit
	bands  bands

	scratch [maxLevel]*ebiten.Image
	cells   []drawnCell

	// Painted counts the blocks painted so far, and Pending the chunks and blocks
	// in view that the last frame left for later.
	Painted, Pending int
}

// New returns an empty Cache. Style returns a layer as it is to be drawn, or nil to leave it out.
func New(w *world.World, library *paint.Library, style func(*tile.Layer) *tile.Layer) *Cache {
	return &Cache{w: w, library: library, style: style, pages: map[point]*page{}, chunks: map[world.GroupKey]*chunk{}}
}

// Aim starts a frame that shows an area, and takes note of the chunks that have changed.
func (c *Cache) Aim(space string, area world.Rect, zoom float64, quota int) {
	c.frame++
	c.Pending = 0
	if block := c.blockSideFor(zoom); space != c.space || block != c.block {
		c.Clear()
		c.space, c.block = space, block
	}
	before := c.level
	c.level = levelFor(zoom*c.block/side, before)
	span := c.span()
	c.area = world.Rect{
		Min: world.Vec{X: math.Floor(area.Min.X/span) * span, Y: math.Floor(area.Min.Y/span) * span},
		Max: world.Vec{X: math.Ceil(area.Max.X/span) * span, Y: math.Ceil(area.Max.Y/span) * span},
	}
	if c.level != before {
		c.rescale()
	}
	c.syncChunks(area.Center(), 2*quota) // ahead of the painting, which needs each block's neighbours
	if c.blockSideFor(zoom) != c.block {
		c.Pending++
	}
}

// blockSideFor returns the side of the largest block that loses no detail that a zoom could show.
func (c *Cache) blockSideFor(zoom float64) float64 {
	detail := max(min(c.detail, zoom/1.1, maxDetail), 1)
	return side / math.Exp2(math.Ceil(math.Log2(detail)))
}

// span returns the side of a page in world units.
func (c *Cache) span() float64 { return math.Ldexp(c.block, c.level) }

// levelFor returns the level whose pages are drawn at from half to full size.
// It keeps to the current one a little beyond that, so a wavering zoom repaints nothing.
func levelFor(zoom float64, current int) int {
	if scale := math.Ldexp(zoom, current); scale > 0.45 && (scale <= 1.1 || current == 0) {
		return current
	}
	return int(min(max(math.Floor(-math.Log2(zoom)), 0), maxLevel))
}

// listVisiblePages lists the pages in view, and frees those that have long been out of it.
func (c *Cache) listVisiblePages() {
	c.shown = c.shown[:0]
	for at, p := range c.pages {
		if p.box.Overlaps(c.area) {
			p.seen = c.frame
			c.shown = append(c.shown, p)
		} else if len(p.stale) > 0 || c.frame-p.seen > pageLife {
			c.drop(at)
		}
	}
}

// drop frees a page. syncChunks makes it anew if it is wanted again.
func (c *Cache) drop(at point) {
	c.pages[at].free()
	delete(c.pages, at)
}

// Paint brings the pages in view up to date, from the middle outwards. It paints
// about quota blocks, but at level 0 as many as it takes to leave no hole.
func (c *Cache) Paint(middle world.Vec, quota int) {
	c.listVisiblePages()
	type job struct {
		page  *page
		block point
		dist  float64
	}
	var jobs []job
	for _, p := range c.shown {
		for block := range p.stale {
			jobs = append(jobs, job{p, block, block.square(c.block).Dist(middle)})
		}
	}
	slices.SortFunc(jobs, func(a, b job) int {
		return cmp.Or(cmp.Compare(a.dist, b.dist), cmp.Compare(a.block.y, b.block.y), cmp.Compare(a.block.x, b.block.x))
	})
	for i, j := range jobs {
		if i < quota || c.level == 0 && len(j.page.images) == 0 {
			c.paintBlock(j.page, j.block)
		} else {
			c.Pending++
		}
	}
	for _, p := range c.shown {
		c.animate(p)
	}
}

// Images returns how many images it holds, each of 256 KiB.
func (c *Cache) Images() (n int) {
	for _, p := range c.pages {
		n += len(p.images)
	}
	return n
}

// Clear frees every image.
func (c *Cache) Clear() {
	for at := range c.pages {
		c.drop(at)
	}
	for i, img := range c.scratch {
		if img != nil {
			img.Deallocate()
			c.scratch[i] = nil
		}
	}
	clear(c.chunks)
	c.batch.Close()
	c.shown, c.reach = nil, 0
}

func newImage(side int) *ebiten.Image {
	// An image that is painted now and then would be copied on and off the shared atlas.
	return ebiten.NewImageWithOptions(image.Rect(0, 0, side, side), &ebiten.NewImageOptions{Unmanaged: true})
}
