package art

import (
	"image"
	"math"
	"strings"

	"github.com/hinterland/hinterland/internal/art/noise"
)

// canvas is one picture being painted. The origin is the point where the thing
// stands, so most of it lies at negative y. Light falls from the top left.
type canvas struct {
	img *image.NRGBA
	rng noise.RNG
}

func (c *canvas) dot(x, y int, col rgb) { c.img.SetNRGBA(x, y, col.nrgba(255)) }

func (c *canvas) opaque(x, y int) bool { return c.img.NRGBAAt(x, y).A == 255 }

// glaze lays a translucent colour over a pixel.
func (c *canvas) glaze(x, y int, col rgb, strength float64) {
	if c.opaque(x, y) {
		c.dot(x, y, rgbOf(c.img.NRGBAAt(x, y)).toward(col, strength))
		return
	}
	c.img.SetNRGBA(x, y, col.nrgba(uint8(strength*254)))
}

// each visits the pixels of a rectangle.
func each(x, y, w, h int, visit func(x, y int)) {
	for j := range h {
		for i := range w {
			visit(x+i, y+j)
		}
	}
}

func (c *canvas) all(visit func(x, y int)) {
	r := c.img.Rect
	each(r.Min.X, r.Min.Y, r.Dx(), r.Dy(), visit)
}

// within visits the pixels of an ellipse, with their offsets as fractions of its radii.
func within(cx, cy, rx, ry float64, visit func(x, y int, u, v float64)) {
	each(int(cx-rx)-1, int(cy-ry)-1, int(2*rx)+3, int(2*ry)+3, func(x, y int) {
		if u, v := (float64(x)+.5-cx)/rx, (float64(y)+.5-cy)/ry; u*u+v*v <= 1 {
			visit(x, y, u, v)
		}
	})
}

func (c *canvas) rect(x, y, w, h int, col rgb) {
	each(x, y, w, h, func(x, y int) { c.dot(x, y, col) })
}

// darken shades what is already painted in a rectangle.
func (c *canvas) darken(x, y, w, h int, strength float64) {
	each(x, y, w, h, func(x, y int) {
		if c.opaque(x, y) {
			c.glaze(x, y, ink, strength)
		}
	})
}

// block paints a rectangle with a lit top and a shaded bottom and right.
func (c *canvas) block(x, y, w, h int, r ramp) {
	c.rect(x, y, w, h, r[1])
	c.rect(x, y, w-1, h-1, r[2])
	c.rect(x, y, w-1, 1, r[3])
}

func (c *canvas) oval(cx, cy, rx, ry float64, col rgb) {
	within(cx, cy, rx, ry, func(x, y int, _, _ float64) { c.dot(x, y, col) })
}

// ball paints a shaded ellipsoid. Lift brightens it and grain roughens it.
func (c *canvas) ball(cx, cy, rx, ry float64, r ramp, lift, grain float64) {
	within(cx, cy, rx, ry, func(x, y int, u, v float64) {
		speck := c.rng.At(int64(x+y&1)>>1, int64(y))
		c.dot(x, y, r.at(.5+lift-.17*u-.34*v+grain*(speck.Float()-.5)))
	})
}

// masonry fills a rectangle with staggered bricks of the given size.
func (c *canvas) masonry(x, y, w, h, brickW, brickH int, r ramp) {
	each(0, 0, w, h, func(i, j int) {
		along := i + j/brickH%2*brickW/2
		brick := c.rng.At(int64(along/brickW), int64(j/brickH))
		col := r[2].toward(noise.Pick(&brick, r[1], r[2], r[3]), .35)
		if j%brickH == brickH-1 || along%brickW == 0 {
			col = r[1]
		}
		c.dot(x+i, y+j, col)
	})
}

// stamp paints a pixmap centred on x with its last row just above y. Letters
// that own lacks come from the shared legend, and dots are left clear.
func (c *canvas) stamp(x, y int, pixmap string, own legend) {
	rows := strings.Fields(pixmap)
	for j, row := range rows {
		for i := range len(row) {
			col, ok := own[row[i]]
			if !ok {
				col, ok = letters[row[i]]
			}
			if ok {
				c.dot(x-len(rows[0])/2+i, y-len(rows)+j, col)
			}
		}
	}
}

// outline rims what is painted with a darker tone of itself.
func (c *canvas) outline() {
	before := *c.img
	before.Pix = append([]byte(nil), c.img.Pix...)
	c.all(func(x, y int) {
		if before.NRGBAAt(x, y).A == 255 {
			return
		}
		for _, d := range [...]image.Point{{0, -1}, {-1, 0}, {1, 0}, {0, 1}} {
			if near := before.NRGBAAt(x+d.X, y+d.Y); near.A == 255 {
				c.dot(x, y, rgbOf(near).toward(ink, .68))
				return
			}
		}
	})
}

// shadow darkens the ground in an ellipse, behind what is painted.
func (c *canvas) shadow(cx, cy, rx, ry float64) {
	within(cx, cy, rx, ry, func(x, y int, _, _ float64) { c.shade(x, y) })
}

func (c *canvas) shade(x, y int) {
	if !c.opaque(x, y) {
		c.glaze(x, y, 0x1c2440, .24)
	}
}

// finish outlines a standing thing and gives it a shadow of radius r.
func (c *canvas) finish(r float64) {
	c.outline()
	c.shadow(.5, 0, r, math.Max(2, r*.36))
}

func abs(n int) int { return max(n, -n) }
