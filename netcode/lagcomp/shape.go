package lagcomp

import (
	"fmt"
	"math"
)

// maxCoordinate is the furthest that a shape may reach from the origin.
const maxCoordinate = 1e15

// Vec is a point or a direction, in the game's units.
type Vec struct{ X, Y float64 }

func (v Vec) add(w Vec) Vec       { return Vec{v.X + w.X, v.Y + w.Y} }
func (v Vec) sub(w Vec) Vec       { return Vec{v.X - w.X, v.Y - w.Y} }
func (v Vec) times(k float64) Vec { return Vec{v.X * k, v.Y * k} }
func (v Vec) dot(w Vec) float64   { return v.X*w.X + v.Y*w.Y }
func (v Vec) cross(w Vec) float64 { return v.X*w.Y - v.Y*w.X }
func (v Vec) length() float64     { return math.Sqrt(v.dot(v)) }
func (v Vec) abs() Vec            { return Vec{math.Abs(v.X), math.Abs(v.Y)} }
func (v Vec) valid() bool         { return math.Abs(v.X) <= maxCoordinate && math.Abs(v.Y) <= maxCoordinate }

func (v Vec) toward(w Vec, share float64) Vec { return v.add(w.sub(v).times(share)) }

func (v Vec) turned(angle float64) Vec {
	if angle == 0 {
		return v
	}
	sin, cos := math.Sincos(angle)
	return Vec{v.X*cos - v.Y*sin, v.X*sin + v.Y*cos}
}

// Shape is a circle or a box. Its edge is part of it.
type Shape struct {
	center, half Vec // a circle's radius is both parts of half
	angle        float64
	box          bool
}

// Circle returns a disc.
func Circle(center Vec, radius float64) Shape {
	return Shape{center: center, half: Vec{radius, radius}}
}

// Box returns a rectangle of a width and height, turned about its centre by
// angle radians from the X axis towards the Y axis.
func Box(center, size Vec, angle float64) Shape {
	return Shape{center: center, half: size.times(0.5), angle: angle, box: true}
}

// Center returns the middle of the shape.
func (s Shape) Center() Vec { return s.center }

func (s Shape) check() error {
	if s.center.valid() && s.half.valid() && min(s.half.X, s.half.Y) >= 0 && math.Abs(s.angle) <= maxCoordinate {
		return nil
	}
	return fmt.Errorf("lagcomp: shape at %v of size %v and angle %v: numbers must be within ±%g, and sizes not negative",
		s.center, s.half.times(2), s.angle, maxCoordinate)
}

// toward returns the shape a share of the way to next, turning the short way.
func (s Shape) toward(next Shape, share float64) Shape {
	s.center, s.half = s.center.toward(next.center, share), s.half.toward(next.half, share)
	if next.angle != s.angle {
		s.angle += share * math.Remainder(next.angle-s.angle, 2*math.Pi)
	}
	return s
}

// reach returns half the size of the shape's bounds, along axes turned by angle.
func (s Shape) reach(angle float64) Vec {
	if !s.box {
		return s.half
	}
	return Vec{s.half.X, 0}.turned(s.angle - angle).abs().add(Vec{0, s.half.Y}.turned(s.angle - angle).abs())
}

// local returns p as seen from the shape's centre and axes.
func (s Shape) local(p Vec) Vec { return p.sub(s.center).turned(-s.angle) }

func (s Shape) overlaps(t Shape) bool {
	switch {
	case s.box && t.box:
		return !s.separates(t) && !t.separates(s)
	case s.box:
		gap := s.local(t.center).abs().sub(s.half)
		return Vec{max(gap.X, 0), max(gap.Y, 0)}.length() <= t.half.X
	case t.box:
		return t.overlaps(s)
	}
	return s.center.sub(t.center).length() <= s.half.X+t.half.X
}

// separates reports whether t lies wholly beyond one of the box's sides.
func (s Shape) separates(t Shape) bool {
	gap := s.local(t.center).abs().sub(s.half).sub(t.reach(s.angle))
	return gap.X > 0 || gap.Y > 0
}

// cast returns how far a ray goes, in a direction of length 1, before it meets
// the shape, and the normal there. From inside, both are zero.
func (s Shape) cast(from, direction Vec) (distance float64, normal Vec, hit bool) {
	if s.box {
		return s.castBox(s.local(from), direction.turned(-s.angle))
	}
	offset, radius := s.center.sub(from), s.half.X
	if offset.dot(offset) <= radius*radius {
		return 0, Vec{}, true
	}
	along := offset.dot(direction)
	offLine := offset.cross(direction)
	if along <= 0 || math.Abs(offLine) > radius || radius == 0 {
		return 0, Vec{}, false
	}
	distance = along - math.Sqrt(radius*radius-offLine*offLine)
	return distance, direction.times(distance).sub(offset).times(1 / radius), true
}

func (s Shape) castBox(from, direction Vec) (enter float64, normal Vec, hit bool) {
	leave := math.Inf(1)
	for _, axis := range [...]Vec{{1, 0}, {0, 1}} {
		start, speed, half := from.dot(axis), direction.dot(axis), s.half.dot(axis)
		if speed == 0 {
			if math.Abs(start) > half {
				return 0, Vec{}, false
			}
			continue
		}
		side := -math.Copysign(1, speed) // the one that the ray meets first
		if near := (side*half - start) / speed; near > enter {
			enter, normal = near, axis.times(side)
		}
		leave = min(leave, (-side*half-start)/speed)
	}
	return enter, normal.turned(s.angle), enter <= leave
}
