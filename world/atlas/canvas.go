package atlas

import (
	"image"
	"image/color"
	"math"
	"slices"

	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/tile"
)

// canvas is where one chunk is painted, with a margin for what reaches out of it.
type canvas struct {
	image *image.RGBA
	grain float64
	// shrink is how many of its pixels, along each axis, make one of the page's.
	shrink   int
	toPixels f64.Aff3
	// clips is set if what reaches beyond it is cut off.
	clips bool

	// painted is what has been since the last flush, and band is the lowest of that.
	painted image.Rectangle
	band    band
	marks   []mark
}

// newCanvas returns a clear one.
func (p *painter) newCanvas(l layout, chunk world.Rect) *canvas {
	c, _ := p.canvases.Get().(*canvas)
	if c == nil {
		c = &canvas{image: new(image.RGBA)}
	}
	c.grain = min(l.grain, l.chunk/leastChunkPixels)
	side := int(math.Round(l.chunk / c.grain))
	c.shrink = int(math.Round(l.grain / c.grain))
	margin := int(math.Ceil(float64(side)*reach/float64(c.shrink))) * c.shrink
	c.clips, c.band = l.stride() > 1, band{}
	if c.clips { // all that is kept is its mean colour
		c.shrink, margin = side, 0
	}
	c.toPixels = geom.Then(geom.Then(geom.Shift(-chunk.Min.X, -chunk.Min.Y), scaled(1/c.grain)), geom.Shift(float64(margin), float64(margin)))
	side += 2 * margin
	*c.image = image.RGBA{Pix: slices.Grow(c.image.Pix[:0], 4*side*side)[:4*side*side], Stride: 4 * side, Rect: image.Rect(0, 0, side, side)}
	return c
}

// touch notes that a box of a layer is about to be painted, and returns its pixels.
func (c *canvas) touch(pixels world.Rect, layer int32) image.Rectangle {
	if c.painted.Empty() {
		c.band.layer = layer
	}
	r := covering(pixels, c.image.Rect)
	c.painted = c.painted.Union(r)
	return r
}

// draw paints a mark, or keeps it as it is if it does not fit.
func (c *canvas) draw(m *mark) {
	pixels, all := geom.Around(m.box, c.toPixels), geom.RectOf(c.image.Rect)
	if !c.clips && all.Union(pixels) != all {
		c.marks = append(c.marks, *m)
		return
	}
	c.touch(pixels, m.band.layer)
	m.draw(c.image, c.toPixels)
}

// fillCell paints a cell that has no picture.
func (c *canvas) fillCell(l *tile.Layer, cell tile.Cell, fill color.RGBA) {
	if fill.A == 0 {
		return
	}
	g, toWorld := &l.Grid, invert(c.toPixels)
	r := c.touch(geom.Around(g.Box(cell.Col, cell.Row), c.toPixels), l.Order)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			if col, row := g.CellAt(geom.Apply(toWorld, world.Vec{X: float64(x) + .5, Y: float64(y) + .5})); col == cell.Col && row == cell.Row {
				over(c.image.Pix[c.image.PixOffset(x, y):], fill)
			}
		}
	}
}

// flush makes a mark of what has been painted, at the page's scale, and clears the canvas.
func (c *canvas) flush() {
	if c.painted.Empty() {
		return
	}
	n := c.shrink
	part := image.Rectangle{Min: c.painted.Min.Div(n), Max: c.painted.Max.Add(image.Pt(n-1, n-1)).Div(n)}
	from := image.Rectangle{Min: part.Min.Mul(n), Max: part.Max.Mul(n)}
	out := image.NewRGBA(image.Rectangle{Max: part.Size()})
	for y := range part.Dy() {
		if n == 1 {
			copy(out.Pix[y*out.Stride:][:out.Stride], c.image.Pix[c.image.PixOffset(from.Min.X, from.Min.Y+y):])
			continue
		}
		for x := range part.Dx() {
			out.SetRGBA(x, y, mean(c.image, image.Rect(x*n, y*n, x*n+n, y*n+n).Add(from.Min)))
		}
	}
	for y := from.Min.Y; y < from.Max.Y; y++ {
		clear(c.image.Pix[c.image.PixOffset(from.Min.X, y):][:4*from.Dx()])
	}
	c.painted = image.Rectangle{}
	c.marks = append(c.marks, mark{sprite: stamp(out, geom.Around(geom.RectOf(from), invert(c.toPixels))), band: c.band})
}
