// Package solid is the geometry of collision: convex shapes, and the boxes, circles and
// rays that meet them. It knows nothing of a world.
package solid

import (
	"math"
	"slices"

	"github.com/hinterland/hinterland/worlditem"
)

// The world's own types.
type (
	// Vec is a point or an offset.
	Vec = worlditem.Vec
	// Rect is an axis-aligned rectangle.
	Rect = worlditem.Rect
)

// Block says what a shape stops. Package nav describes the values that it shares.
type Block uint8

// The blocks.
const (
	Open Block = iota
	Wall
	Low
	OneWay
	// Unloaded stands in for ground that is not known, and stops everything.
	Unloaded
)

// Traits are all of a shape but its outline.
type Traits struct {
	Block Block
	// Cost is 0 if the shape sets none. Where costs overlap, the highest Order counts.
	Cost  float32
	Order int32
	// Layer or Item is what it comes from.
	Layer string
	Item  worlditem.ID
}

// Shape is a convex polygon, or a line of two points. It never changes, so many Solids share one.
type Shape struct {
	Traits
	Points []Vec // clockwise on the screen
	Box    Rect
	// slants are its sides that follow neither axis. Box has the others.
	slants []face
}

// face is the line of the points p for which dot(normal, p) is offset. The normal points outwards.
type face struct {
	normal Vec
	offset float64
}

// Solid is a shape in a place.
type Solid struct {
	*Shape
	At Vec
}

// Bounds returns the box around it.
func (s Solid) Bounds() Rect { return s.Box.Add(s.At) }

// Shapes cuts a polygon, which may be concave and wound either way, into Shapes.
func Shapes(outline []Vec, t Traits) []*Shape {
	var shapes []*Shape
	for _, piece := range convexPieces(outline) {
		shapes = append(shapes, newShape(piece, t))
	}
	return shapes
}

func newShape(points []Vec, t Traits) *Shape {
	s := &Shape{Traits: t, Points: points, Box: Around(points...)}
	for i, a := range points {
		if b := points[(i+1)%len(points)]; a.X != b.X && a.Y != b.Y {
			normal := outward(a, b)
			s.slants = append(s.slants, face{normal, dot(normal, a)})
		}
	}
	return s
}

func (s *Shape) equal(t *Shape) bool {
	return s == t || s.Traits == t.Traits && slices.Equal(s.Points, t.Points)
}

// Around returns the box around some points, which may have no width or height.
func Around(points ...Vec) Rect {
	r := Rect{Min: points[0], Max: points[0]}
	for _, p := range points[1:] {
		r = Join(r, Rect{Min: p, Max: p})
	}
	return r
}

// Join returns the box around two others, even if they are flat.
func Join(a, b Rect) Rect {
	return Rect{
		Min: Vec{X: min(a.Min.X, b.Min.X), Y: min(a.Min.Y, b.Min.Y)},
		Max: Vec{X: max(a.Max.X, b.Max.X), Y: max(a.Max.Y, b.Max.Y)},
	}
}

// Add returns a+b.
func Add(a, b Vec) Vec { return Vec{X: a.X + b.X, Y: a.Y + b.Y} }

// Sub returns a-b.
func Sub(a, b Vec) Vec { return Vec{X: a.X - b.X, Y: a.Y - b.Y} }

// Scale returns v times k.
func Scale(v Vec, k float64) Vec { return Vec{X: v.X * k, Y: v.Y * k} }

// Length returns that of v.
func Length(v Vec) float64 { return math.Sqrt(dot(v, v)) }

// Dist returns the distance between two points.
func Dist(a, b Vec) float64 { return Length(Sub(a, b)) }

// Cross is positive if b lies clockwise of a, on the screen.
func Cross(a, b Vec) float64 { return a.X*b.Y - a.Y*b.X }

func dot(a, b Vec) float64 { return a.X*b.X + a.Y*b.Y }

// outward returns the normal of a clockwise polygon's side from a to b.
func outward(a, b Vec) Vec {
	length := Dist(a, b)
	return Vec{X: (b.Y - a.Y) / length, Y: (a.X - b.X) / length}
}
