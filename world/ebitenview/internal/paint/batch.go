// Package paint turns tiles and shapes into batches of triangles.
package paint

import (
	"image"
	"image/color"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/worlditem"
)

// maxVertices bounds one draw call, and so the memory that a Batch keeps.
const maxVertices = 1 << 15

// Color is premultiplied red, green, blue and alpha, from 0 to 1.
type Color [4]float32

// White leaves a picture as it is.
var White = Color{1, 1, 1, 1}

// ColorOf converts c.
func ColorOf(c color.NRGBA) Color {
	return Color{float32(c.R) / 255, float32(c.G) / 255, float32(c.B) / 255, 1}.Faded(1 - float32(c.A)/255)
}

// Times returns c tinted by d.
func (c Color) Times(d Color) Color { return Color{c[0] * d[0], c[1] * d[1], c[2] * d[2], c[3] * d[3]} }

// Faded returns c at a fade from 0, which is as it is, to 1, which is invisible.
func (c Color) Faded(fade float32) Color {
	a := 1 - min(max(fade, 0), 1)
	return c.Times(Color{a, a, a, a})
}

// Batch gathers triangles, and draws each run that shares a source in one call.
// The zero Batch is ready for Begin.
type Batch struct {
	dst, src *ebiten.Image
	options  ebiten.DrawTrianglesOptions
	vertices []ebiten.Vertex
	indices  []uint32
	white    *ebiten.Image
}

// Begin draws what is waiting, and directs what follows to dst.
func (b *Batch) Begin(dst *ebiten.Image, filter ebiten.Filter, blend ebiten.Blend) {
	b.Flush()
	b.dst = dst
	b.options = ebiten.DrawTrianglesOptions{
		ColorScaleMode: ebiten.ColorScaleModePremultipliedAlpha, Filter: filter, Blend: blend, DisableMipmaps: true,
	}
}

// Flush draws what is waiting.
func (b *Batch) Flush() {
	if len(b.indices) > 0 {
		b.dst.DrawTriangles32(b.vertices, b.indices, b.src, &b.options)
	}
	b.vertices, b.indices, b.src = b.vertices[:0], b.indices[:0], nil
}

// Close frees its one image.
func (b *Batch) Close() {
	if b.white != nil {
		b.white.Deallocate()
	}
	*b = Batch{}
}

// fan starts a convex polygon, whose n vertices the caller appends.
func (b *Batch) fan(src *ebiten.Image, n int) {
	if src != b.src || len(b.vertices) > maxVertices {
		b.Flush()
		b.src = src
	}
	first := uint32(len(b.vertices))
	for i := first + 2; i < first+uint32(n); i++ {
		b.indices = append(b.indices, first, i-1, i)
	}
}

func (b *Batch) vertex(at, from worlditem.Vec, c Color) {
	b.vertices = append(b.vertices, ebiten.Vertex{
		DstX: float32(at.X), DstY: float32(at.Y), SrcX: float32(from.X), SrcY: float32(from.Y),
		ColorR: c[0], ColorG: c[1], ColorB: c[2], ColorA: c[3],
	})
}

// Quad stretches the part from of src over to, through m. Quads that share
// corners in to share them on the screen, so nothing shows between them.
func (b *Batch) Quad(src *ebiten.Image, from, to worlditem.Rect, m f64.Aff3, c Color) {
	b.fan(src, 4)
	sources := geom.Corners(from)
	for i, corner := range geom.Corners(to) {
		b.vertex(geom.Apply(m, corner), sources[i], c)
	}
}

// Polygon fills a convex polygon, through m.
func (b *Batch) Polygon(corners []worlditem.Vec, m f64.Aff3, c Color) {
	if b.white == nil {
		pixels := image.NewRGBA(image.Rect(0, 0, 3, 3))
		for i := range pixels.Pix {
			pixels.Pix[i] = 0xff
		}
		b.white = ebiten.NewImageFromImage(pixels)
	}
	b.fan(b.white, len(corners))
	for _, corner := range corners {
		b.vertex(geom.Apply(m, corner), worlditem.Vec{X: 1.5, Y: 1.5}, c)
	}
}

// Fill fills a rectangle, through m.
func (b *Batch) Fill(r worlditem.Rect, m f64.Aff3, c Color) {
	corners := geom.Corners(r)
	b.Polygon(corners[:], m, c)
}

// Line joins two points of the destination.
func (b *Batch) Line(p, q worlditem.Vec, width float64, c Color) {
	if length := math.Hypot(q.X-p.X, q.Y-p.Y); length > 0 {
		cos, sin := (q.X-p.X)/length, (q.Y-p.Y)/length
		b.Fill(worlditem.XYWH(0, -width/2, length, width), f64.Aff3{cos, -sin, p.X, sin, cos, p.Y}, c)
	}
}

// Stroke outlines a rectangle, through m, with lines of a width in pixels.
func (b *Batch) Stroke(r worlditem.Rect, m f64.Aff3, width float64, c Color) {
	corners := geom.Corners(r)
	for i, corner := range corners {
		b.Line(geom.Apply(m, corner), geom.Apply(m, corners[(i+1)%4]), width, c)
	}
}

// Ring outlines a circle, through m, with a line of a width in pixels.
func (b *Batch) Ring(center worlditem.Vec, radius float64, m f64.Aff3, width float64, c Color) {
	// This many sides keep within about a third of a pixel of the circle.
	sides := int(min(max(4*math.Sqrt(radius*geom.Zoom(m)), 8), 512))
	last := geom.Apply(m, worlditem.Vec{X: center.X + radius, Y: center.Y})
	for i := range sides {
		sin, cos := math.Sincos(2 * math.Pi * float64(i+1) / float64(sides))
		next := geom.Apply(m, worlditem.Vec{X: center.X + radius*cos, Y: center.Y + radius*sin})
		b.Line(last, next, width, c)
		last = next
	}
}
