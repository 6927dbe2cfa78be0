package ground

import (
	"cmp"
	"image/color"
	"iter"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/tile"
)

// drawnCell is a cell that shows: a picture or, without one, its outline filled.
type drawnCell struct {
	layer   *tile.Layer
	cell    tile.Cell
	picture *paint.Picture
	// showing is the frame of the picture that was painted last.
	showing *paint.Picture
	color   paint.Color
	box     world.Rect
}

// drawnCells yields the visible cells of a chunk's patches.
func (c *Cache) drawnCells(patches []tile.Patch) iter.Seq[drawnCell] {
	return func(yield func(drawnCell) bool) {
		for _, patch := range patches {
			l, tint := c.style(patch.Layer), paint.White
			if l == nil {
				continue
			}
			if l.Tint != (color.NRGBA{}) {
				tint = paint.ColorOf(l.Tint)
			}
			for _, cell := range patch.Cells {
				m := drawnCell{layer: l, cell: cell, color: tint.Faded(l.Fade).Faded(cell.Fade)}
				if cell.Tile.IsZero() {
					m.color, m.box = m.color.Times(paint.ColorOf(l.Palette[cell.Value])), l.Grid.Box(cell.Col, cell.Row)
				} else {
					m.picture = c.library.Picture(cell.Tile)
					m.box = m.picture.Extent(l.Grid, cell)
				}
				if m.color[3] > 0 && !m.box.Empty() && !yield(m) {
					return
				}
			}
		}
	}
}

// cellsIn returns the cells that touch a box, in drawing order. The slice is good until the next call.
func (c *Cache) cellsIn(box world.Rect) []drawnCell {
	cells := c.cells[:0]
	for near := range c.w.Chunks(c.space, box.Grow(c.reach)) {
		if known := c.chunks[near.Key]; known == nil || !known.extent.Overlaps(box) {
			continue
		}
		for m := range c.drawnCells(c.w.Patches(near.Key)) {
			if m.box.Overlaps(box) {
				cells = append(cells, m)
			}
		}
	}
	if !slices.IsSortedFunc(cells, compareCells) {
		slices.SortStableFunc(cells, compareCells)
	}
	c.cells = cells
	return cells
}

func compareCells(a, b drawnCell) int {
	if a.layer == b.layer {
		return a.layer.Compare(a.cell, b.cell)
	}
	return compareLayers(a.layer, b.layer)
}

// compareLayers orders layers the same way on every block, even those of one Order.
func compareLayers(a, b *tile.Layer) int {
	return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.Name, b.Name),
		cmp.Compare(a.Grid.Origin.Y, b.Grid.Origin.Y), cmp.Compare(a.Grid.Origin.X, b.Grid.Origin.X))
}

func (c *Cache) paintBlock(p *page, block point) {
	box := block.square(c.block)
	cells := c.cellsIn(box)
	c.Painted++
	delete(p.stale, block)
	p.erase(block)
	for len(cells) > 0 {
		band, n := c.bands.of(cells[0].layer.Order), 1
		for n < len(cells) && c.bands.of(cells[n].layer.Order) == band {
			n++
		}
		p.markPainted(band, block)
		if c.level == 0 {
			c.paintCells(p.part(band, box), toPixels(box), cells[:n])
			p.addAnimated(band, cells[:n])
		} else {
			c.paintSmall(p.part(band, box), toPixels(box), cells[:n])
		}
		cells = cells[n:]
	}
	p.trim()
}

func (c *Cache) paintCells(dst *ebiten.Image, to f64.Aff3, cells []drawnCell) {
	now := c.w.PlayTime()
	if c.level > 0 {
		now = 0 // far out nothing is animated, and every block shows the same frame
	}
	c.batch.Begin(dst, ebiten.FilterNearest, ebiten.BlendSourceOver)
	for i := range cells {
		if m := &cells[i]; m.picture == nil {
			c.batch.Polygon(m.layer.Grid.Outline(m.cell.Col, m.cell.Row), to, m.color)
		} else {
			m.showing = m.picture.At(now)
			c.library.Draw(&c.batch, m.showing, geom.Then(m.showing.InCell(m.layer.Grid, m.cell), to), m.color)
		}
	}
	c.batch.Flush()
}

// paintSmall paints at full size and halves the result until it fits dst, so
// that each pixel is the mean of those that it stands for.
func (c *Cache) paintSmall(dst *ebiten.Image, to f64.Aff3, cells []drawnCell) {
	for i := range c.level {
		if c.scratch[i] == nil {
			c.scratch[i] = newImage(side >> i)
		}
	}
	c.scratch[0].Clear()
	c.paintCells(c.scratch[0], to, cells)
	for i, src := range c.scratch[:c.level] {
		half := dst
		if i+1 < c.level {
			half = c.scratch[i+1]
		}
		c.batch.Begin(half, ebiten.FilterLinear, ebiten.BlendCopy)
		c.batch.Quad(src, geom.RectOf(src.Bounds()), geom.RectOf(half.Bounds()), geom.Identity, paint.White)
	}
	c.batch.Flush()
}
