package chart

import (
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"maps"
	"math"
	"slices"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/worlditem"
)

var (
	paper   = color.RGBA{0x14, 0x18, 0x20, 0xff}
	panel   = color.RGBA{0x20, 0x26, 0x32, 0xff}
	ink     = color.RGBA{0xe4, 0xe8, 0xf0, 0xff}
	outline = color.RGBA{0x5a, 0x66, 0x80, 0xff}
	light   = color.RGBA{0x26, 0x32, 0x48, 0xff}
	heavy   = color.RGBA{0x4c, 0x68, 0x9c, 0xff}
	damage  = color.RGBA{0xe0, 0x20, 0x20, 0xff}

	// kindColors are for the commonest kinds; the last is for the rest.
	kindColors = [...]color.RGBA{
		{0xff, 0xb0, 0x20, 0xff}, {0x40, 0xd8, 0xa0, 0xff}, {0xff, 0x88, 0xc8, 0xff}, {0x70, 0xd0, 0xff, 0xff},
		{0xf8, 0xf0, 0x70, 0xff}, {0xb0, 0x90, 0xff, 0xff}, {0xff, 0xff, 0xff, 0xff}, {0x98, 0x98, 0x98, 0xff},
	}
)

// canvas is a square map with its legend on the right.
type canvas struct {
	*image.RGBA
	side  int
	area  worlditem.Rect
	scale float64 // pixels to a unit
	// kinds have colours of their own.
	kinds []string
	// marks has, for each pixel, a bit for each of the kindColors.
	marks []uint8
	// most is the size of the largest chunk of level 0.
	most int
}

func newCanvas(area worlditem.Rect, side int, s *survey) *canvas {
	c := &canvas{
		RGBA: image.NewRGBA(image.Rect(0, 0, side+legendWidth, side)), side: side, area: area,
		scale: float64(side) / max(area.Size().X, area.Size().Y), marks: make([]uint8, side*side),
	}
	c.kinds = slices.SortedFunc(maps.Keys(s.kinds), func(a, b string) int { return cmp.Or(s.kinds[b]-s.kinds[a], cmp.Compare(a, b)) })
	c.kinds = c.kinds[:min(len(c.kinds), len(kindColors)-1)]
	for _, chunk := range s.chunks {
		if chunk.Key.Level == 0 {
			c.most = max(c.most, chunk.Bytes)
		}
	}
	c.fill(c.Rect, paper)
	return c
}

// point returns the pixel of a place, or one just off the map.
func (c *canvas) point(v worlditem.Vec) image.Point {
	pixel := func(offset float64) int { return int(min(max(math.Floor(offset*c.scale), -2), float64(c.side+2))) }
	return image.Pt(pixel(v.X-c.area.Min.X), pixel(v.Y-c.area.Min.Y))
}

func (c *canvas) fill(r image.Rectangle, with color.RGBA) {
	draw.Draw(c.RGBA, r, image.NewUniform(with), image.Point{}, draw.Src)
}

func (c *canvas) stroke(r image.Rectangle, with color.RGBA) {
	c.fill(image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+1), with)
	c.fill(image.Rect(r.Min.X, r.Max.Y-1, r.Max.X, r.Max.Y), with)
	c.fill(image.Rect(r.Min.X, r.Min.Y, r.Min.X+1, r.Max.Y), with)
	c.fill(image.Rect(r.Max.X-1, r.Min.Y, r.Max.X, r.Max.Y), with)
}

func (c *canvas) drawChunks(g grid.Grid, chunks []inspect.Summary) {
	const least = 5 // pixels, so that a chunk shows around its marks at any scale
	box := func(chunk inspect.Summary) image.Rectangle {
		bounds := g.Bounds(chunk.Key)
		r := image.Rectangle{c.point(bounds.Min), c.point(bounds.Max)}
		if bounds.Size().X*c.scale < least {
			r = image.Rect(0, 0, least, least).Add(c.point(bounds.Center())).Sub(image.Pt(least/2, least/2))
		}
		return r
	}
	for _, chunk := range chunks {
		if chunk.Key.Level == 0 {
			c.fill(box(chunk), shade(float64(chunk.Bytes)/float64(max(c.most, 1))))
		}
	}
	for _, chunk := range chunks {
		switch {
		case chunk.Damaged && chunk.Key.Level == 0:
			c.fill(box(chunk), damage)
		case chunk.Damaged:
			c.stroke(box(chunk), damage)
		case chunk.Key.Level > 0:
			c.stroke(box(chunk), outline)
		}
	}
}

// shade returns the colour of a share of the largest chunk's size.
func shade(share float64) color.RGBA {
	mix := func(a, b uint8) uint8 { return a + uint8(float64(b-a)*math.Sqrt(share)) }
	return color.RGBA{mix(light.R, heavy.R), mix(light.G, heavy.G), mix(light.B, heavy.B), 0xff}
}

func (c *canvas) mark(kind string, at worlditem.Vec) {
	i := slices.Index(c.kinds, kind)
	if i < 0 {
		i = len(kindColors) - 1
	}
	if p := c.point(at); p.In(image.Rect(0, 0, c.side, c.side)) {
		c.marks[p.Y*c.side+p.X] |= 1 << i
	}
}

// drawMarks puts the unnamed kinds lowest, and then the rarer over the commoner.
func (c *canvas) drawMarks() {
	for n := range kindColors {
		i := (n + len(kindColors) - 1) % len(kindColors)
		for at, bits := range c.marks {
			if x, y := at%c.side, at/c.side; bits&(1<<i) != 0 {
				c.fill(image.Rect(x-1, y-1, x+2, y+2), kindColors[i])
			}
		}
	}
}
