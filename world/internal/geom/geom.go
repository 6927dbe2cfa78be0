// Package geom has the arithmetic of rectangles and affine transforms that the
// map readers and the renderer share.
package geom

import (
	"image"
	"math"

	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/worlditem"
)

// Identity leaves points where they are.
var Identity = Shift(0, 0)

// Shift returns the transform that moves points by (x, y).
func Shift(x, y float64) f64.Aff3 { return f64.Aff3{1, 0, x, 0, 1, y} }

// Apply returns where m takes v.
func Apply(m f64.Aff3, v worlditem.Vec) worlditem.Vec {
	return worlditem.Vec{X: m[0]*v.X + m[1]*v.Y + m[2], Y: m[3]*v.X + m[4]*v.Y + m[5]}
}

// Then returns the transform that applies a and then b.
func Then(a, b f64.Aff3) f64.Aff3 {
	return f64.Aff3{
		b[0]*a[0] + b[1]*a[3], b[0]*a[1] + b[1]*a[4], b[0]*a[2] + b[1]*a[5] + b[2],
		b[3]*a[0] + b[4]*a[3], b[3]*a[1] + b[4]*a[4], b[3]*a[2] + b[4]*a[5] + b[5],
	}
}

// Zoom returns the factor by which m scales lengths, on average.
func Zoom(m f64.Aff3) float64 { return math.Sqrt(math.Abs(m[0]*m[4] - m[1]*m[3])) }

// Corners returns those of r, clockwise from the top left.
func Corners(r worlditem.Rect) [4]worlditem.Vec {
	return [4]worlditem.Vec{r.Min, {X: r.Max.X, Y: r.Min.Y}, r.Max, {X: r.Min.X, Y: r.Max.Y}}
}

// Around returns the box around where m takes r.
func Around(r worlditem.Rect, m f64.Aff3) worlditem.Rect {
	size, middle := r.Size(), Apply(m, r.Center())
	w := math.Abs(m[0]*size.X) + math.Abs(m[1]*size.Y)
	h := math.Abs(m[3]*size.X) + math.Abs(m[4]*size.Y)
	return worlditem.XYWH(middle.X-w/2, middle.Y-h/2, w, h)
}

// RectOf converts a rectangle of pixels.
func RectOf(r image.Rectangle) worlditem.Rect {
	return worlditem.XYWH(float64(r.Min.X), float64(r.Min.Y), float64(r.Dx()), float64(r.Dy()))
}

// Pixels returns the smallest rectangle of pixels that covers r.
func Pixels(r worlditem.Rect) image.Rectangle {
	return image.Rect(int(math.Floor(r.Min.X)), int(math.Floor(r.Min.Y)), int(math.Ceil(r.Max.X)), int(math.Ceil(r.Max.Y)))
}

// Intersect returns what two rectangles share, which may be empty.
func Intersect(a, b worlditem.Rect) worlditem.Rect {
	return worlditem.Rect{
		Min: worlditem.Vec{X: max(a.Min.X, b.Min.X), Y: max(a.Min.Y, b.Min.Y)},
		Max: worlditem.Vec{X: min(a.Max.X, b.Max.X), Y: min(a.Max.Y, b.Max.Y)},
	}
}
