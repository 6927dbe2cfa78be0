package worlditem

import (
	"fmt"
	"math"
)

// MaxCoordinate bounds positions and radii. A float64 still resolves about a
// ten-thousandth of a unit there.
const MaxCoordinate = 1e12

// MaxNameSize bounds, in bytes, the names of spaces, kinds, items and groups.
const MaxNameSize = 1024

// Vec is a point or an offset in world units, usually pixels. Y grows downwards.
type Vec struct{ X, Y float64 }

// Pos is a point in a named space, such as an overworld or a dungeon floor.
// Spaces do not touch. The empty name is a space like any other.
type Pos struct {
	Space string
	X, Y  float64
}

// Vec returns the point without its space.
func (p Pos) Vec() Vec { return Vec{p.X, p.Y} }

// Add returns p moved within its space.
func (p Pos) Add(dx, dy float64) Pos { return Pos{p.Space, p.X + dx, p.Y + dy} }

// Dist returns the distance to q, which is infinite in another space.
func (p Pos) Dist(q Pos) float64 {
	if p.Space != q.Space {
		return math.Inf(1)
	}
	dx, dy := p.X-q.X, p.Y-q.Y
	return math.Sqrt(dx*dx + dy*dy)
}

// Check returns an error unless an item can stand at p.
func (p Pos) Check() error {
	if !(-MaxCoordinate <= p.X && p.X <= MaxCoordinate && -MaxCoordinate <= p.Y && p.Y <= MaxCoordinate) {
		return fmt.Errorf("position (%g, %g) is not a pair of numbers within ±%g", p.X, p.Y, MaxCoordinate)
	}
	if len(p.Space) > MaxNameSize {
		return fmt.Errorf("space name is %d bytes long; the limit is %d", len(p.Space), MaxNameSize)
	}
	return nil
}

// String formats p for people.
func (p Pos) String() string {
	if p.Space == "" {
		return fmt.Sprintf("(%.1f, %.1f)", p.X, p.Y)
	}
	return fmt.Sprintf("(%.1f, %.1f) in %q", p.X, p.Y, p.Space)
}

// Rect is an axis-aligned rectangle that includes Min and excludes Max.
type Rect struct{ Min, Max Vec }

// XYWH returns the rectangle with the given top-left corner and size.
func XYWH(x, y, w, h float64) Rect { return Rect{Vec{x, y}, Vec{x + w, y + h}} }

// Size returns the width and height.
func (r Rect) Size() Vec { return Vec{r.Max.X - r.Min.X, r.Max.Y - r.Min.Y} }

// Center returns the middle.
func (r Rect) Center() Vec { return Vec{(r.Min.X + r.Max.X) / 2, (r.Min.Y + r.Max.Y) / 2} }

// Empty reports whether r has no area.
func (r Rect) Empty() bool { return !(r.Min.X < r.Max.X && r.Min.Y < r.Max.Y) }

// Add returns r moved by v.
func (r Rect) Add(v Vec) Rect {
	return Rect{Vec{r.Min.X + v.X, r.Min.Y + v.Y}, Vec{r.Max.X + v.X, r.Max.Y + v.Y}}
}

// Grow returns r with every side moved outwards by d.
func (r Rect) Grow(d float64) Rect {
	return Rect{Vec{r.Min.X - d, r.Min.Y - d}, Vec{r.Max.X + d, r.Max.Y + d}}
}

// Union returns the smallest rectangle around r and s, ignoring an empty one.
func (r Rect) Union(s Rect) Rect {
	switch {
	case r.Empty():
		return s
	case s.Empty():
		return r
	}
	return Rect{Vec{min(r.Min.X, s.Min.X), min(r.Min.Y, s.Min.Y)}, Vec{max(r.Max.X, s.Max.X), max(r.Max.Y, s.Max.Y)}}
}

// Contains reports whether v lies in r.
func (r Rect) Contains(v Vec) bool {
	return r.Min.X <= v.X && v.X < r.Max.X && r.Min.Y <= v.Y && v.Y < r.Max.Y
}

// Overlaps reports whether r and s share more than an edge.
func (r Rect) Overlaps(s Rect) bool {
	return r.Min.X < s.Max.X && s.Min.X < r.Max.X && r.Min.Y < s.Max.Y && s.Min.Y < r.Max.Y
}

// Dist returns the distance from v to the nearest point of r.
func (r Rect) Dist(v Vec) float64 {
	dx := max(r.Min.X-v.X, 0, v.X-r.Max.X)
	dy := max(r.Min.Y-v.Y, 0, v.Y-r.Max.Y)
	return math.Sqrt(dx*dx + dy*dy)
}
