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
	painted  image.Rectangle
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
	if l.stride() > 1 { // all that is kept is its mean colour
		c.shrink, margin = side, 0
	}
	c.toPixels = geom.Then(geom.Then(geom.Shift(-chunk.Min.X, -chunk.Min.Y), scaled(1/c.grain)), geom.Shift(float64(margin), float64(margin)))
	side += 2 * margin
	*c.image = image.RGBA{Pix: slices.Grow(c.image.Pix[:0], 4*side*side)[:4*side*side], Stride: 4 * side, Rect: image.Rect(0, 0, side, side)}
	return c
}

func (c *canvas) touch(box world.Rect) image.Rectangle {
	r := covering(geom.Around(box, c.toPixels), c.image.Rect)
	c.painted = c.painted.Union(r)
	return r
}

func (c *canvas) draw(s *sprite) {
	c.touch(s.box)
	s.draw(c.image, c.toPixels)
}

// fillCell paints a cell that has no picture.
func (c *canvas) fillCell(g *tile.Grid, cell tile.Cell, fill color.RGBA) {
	if fill.A == 0 {
		return
	}
	r, toWorld := c.touch(g.Box(cell.Col, cell.Row)), invert(c.toPixels)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			if col, row := g.CellAt(geom.Apply(toWorld, world.Vec{X: float64(x) + .5, Y: float64(y) + .5})); col == cell.Col && row == cell.Row {
				over(c.image.Pix[c.image.PixOffset(x, y):], fill)
			}
		}
	}
}

// take returns what has been painted, at the page's scale, and clears the canvas.
func (c *canvas) take() (s sprite, ok bool) {
	if c.painted.Empty() {
		return s, false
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
	return stamp(out, geom.Around(geom.RectOf(from), invert(c.toPixels))), true
}
