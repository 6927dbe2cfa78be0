package atlas

import (
	"image"
	"image/color"

	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
)

// All colours here are premultiplied.
var opaque = color.RGBA{255, 255, 255, 255}

func premultiplied(c color.NRGBA) color.RGBA {
	return times(color.RGBA{c.R, c.G, c.B, 255}, color.RGBA{c.A, c.A, c.A, c.A})
}

func times(a, b color.RGBA) color.RGBA {
	return color.RGBA{product(a.R, b.R), product(a.G, b.G), product(a.B, b.B), product(a.A, b.A)}
}

func product(a, b uint8) uint8 { return uint8((uint32(a)*uint32(b) + 127) / 255) }

func faded(c color.RGBA, fade float32) color.RGBA {
	if !(fade > 0) {
		return c
	}
	left := uint8(255*(1-min(fade, 1)) + .5)
	return times(c, color.RGBA{left, left, left, left})
}

// over lays a colour over the first pixel of pix.
func over(pix []uint8, c color.RGBA) {
	pix = pix[:4]
	if rest := 255 - c.A; rest != 0 {
		c = color.RGBA{c.R + product(pix[0], rest), c.G + product(pix[1], rest), c.B + product(pix[2], rest), c.A + product(pix[3], rest)}
	}
	pix[0], pix[1], pix[2], pix[3] = c.R, c.G, c.B, c.A
}

// total adds up colours.
type total struct{ r, g, b, a, n int }

func (t *total) add(c color.RGBA) {
	t.r, t.g, t.b, t.a, t.n = t.r+int(c.R), t.g+int(c.G), t.b+int(c.B), t.a+int(c.A), t.n+1
}

func (t *total) mean() color.RGBA {
	n, half := max(t.n, 1), t.n/2
	return color.RGBA{uint8((t.r + half) / n), uint8((t.g + half) / n), uint8((t.b + half) / n), uint8((t.a + half) / n)}
}

func mean(img *image.RGBA, r image.Rectangle) color.RGBA {
	var sum total
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for row := img.Pix[img.PixOffset(r.Min.X, y):][:4*r.Dx()]; len(row) >= 4; row = row[4:] {
			sum.add(color.RGBA{row[0], row[1], row[2], row[3]})
		}
	}
	return sum.mean()
}

func scaled(by float64) f64.Aff3 { return f64.Aff3{by, 0, 0, 0, by, 0} }

// stretch returns the transform that takes an image's pixels to a box.
func stretch(pixels image.Rectangle, to world.Rect) f64.Aff3 {
	return f64.Aff3{to.Size().X / float64(pixels.Dx()), 0, to.Min.X, 0, to.Size().Y / float64(pixels.Dy()), to.Min.Y}
}

// invert gives values that are not numbers if m flattens the plane.
func invert(m f64.Aff3) f64.Aff3 {
	k := 1 / (m[0]*m[4] - m[1]*m[3])
	return f64.Aff3{m[4] * k, -m[1] * k, (m[1]*m[5] - m[2]*m[4]) * k, -m[3] * k, m[0] * k, (m[2]*m[3] - m[0]*m[5]) * k}
}

// covering returns the pixels of clip that a box touches.
func covering(box world.Rect, clip image.Rectangle) image.Rectangle {
	if box = geom.Intersect(box, geom.RectOf(clip)); box.Empty() {
		return image.Rectangle{}
	}
	return geom.Pixels(box)
}

// blend lays src, which starts at (0, 0), over dst. M takes its pixels there. It returns how many it looked at.
func blend(dst, src *image.RGBA, m f64.Aff3, tint color.RGBA) int {
	size, back := geom.RectOf(src.Rect), invert(m)
	r := covering(geom.Around(size, m), dst.Rect)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		at := geom.Apply(back, world.Vec{X: float64(r.Min.X) + .5, Y: float64(y) + .5})
		row := dst.Pix[dst.PixOffset(r.Min.X, y):][:4*r.Dx()]
		for ; len(row) >= 4; row, at.X, at.Y = row[4:], at.X+back[0], at.Y+back[3] {
			if !size.Contains(at) {
				continue
			}
			pix := src.Pix[int(at.Y)*src.Stride+4*int(at.X):][:4]
			switch c := (color.RGBA{pix[0], pix[1], pix[2], pix[3]}); {
			case c.A == 0:
			case tint == opaque:
				over(row, c)
			default:
				over(row, times(c, tint))
			}
		}
	}
	return r.Dx() * r.Dy()
}

// sprite is an image at its place in the world.
type sprite struct {
	image   *image.RGBA
	toWorld f64.Aff3
	box     world.Rect
	tint    color.RGBA
	// isTile is set if it fits together with others, so that each pixel must go to just one.
	isTile bool
}

// stamp returns the sprite of an image that is stretched over a box.
func stamp(img *image.RGBA, box world.Rect) sprite {
	return sprite{img, stretch(img.Rect, box), box, opaque, true}
}

// draw returns how many pixels it looked at. A sprite that is smaller than a pixel tinges the one that it is in.
func (s *sprite) draw(dst *image.RGBA, toPixels f64.Aff3) int {
	box := geom.Around(s.box, toPixels)
	cover := box.Size().X * box.Size().Y
	if s.isTile || cover >= 1 {
		return blend(dst, s.image, geom.Then(s.toWorld, toPixels), s.tint)
	}
	if at := box.Center(); geom.RectOf(dst.Rect).Contains(at) {
		over(dst.Pix[dst.PixOffset(int(at.X), int(at.Y)):], faded(times(mean(s.image, s.image.Rect), s.tint), float32(1-cover)))
	}
	return 1
}
