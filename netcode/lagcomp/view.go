package lagcomp

import (
	"iter"
	"math"
)

// View is a History's colliders at one moment. It is good until the next
// Record. Its queries change nothing; one with a number that is not finite finds nothing.
type View[K comparable] struct {
	history  *History[K]
	time     float64
	number   uint64
	from, to []body[K]
	share    float64
}

// Collider is something that a query found.
type Collider[K comparable] struct {
	Key K
	// Shape is where it was at the view's time.
	Shape  Shape
	Static bool
	// Destroyed is whether it has since been removed or, if static, replaced.
	// Its key may be another's by now.
	Destroyed bool
}

// Hit is where a ray met a collider. From inside one, Distance and Normal are zero.
type Hit[K comparable] struct {
	Collider[K]
	Point, Normal Vec
	Distance      float64
}

// Time returns the moment on view, which differs from the one asked for if that
// is not recorded.
func (v View[K]) Time() float64 { return v.time }

// Ray returns the first collider on the line from one point to another. If
// accept is not nil, the ray passes through those that it refuses.
func (v View[K]) Ray(from, to Vec, accept func(K) bool) (best Hit[K], found bool) {
	if v.history == nil || !from.valid() || !to.valid() {
		return best, false
	}
	length, direction := to.sub(from).length(), Vec{1, 0}
	if length > 0 {
		direction = to.sub(from).times(1 / length)
	}
	nearer := func(key K, shape Shape) bool {
		distance, normal, hit := shape.cast(from, direction)
		if !hit || distance > length || found && distance == length || accept != nil && !accept(key) {
			return false
		}
		length, found = distance, true
		best = Hit[K]{Point: from.add(direction.times(distance)), Normal: normal, Distance: distance}
		return true
	}
	for i := range v.from {
		if v.from[i].life != 0 && !v.offLine(i, from, direction) && nearer(v.from[i].key, v.shape(i)) {
			best.Collider = v.moving(i)
		}
	}
	v.history.statics.along(from, direction, &length, func(s *static[K]) {
		if v.has(s) && nearer(s.key, s.shape) {
			best.Collider = v.static(s)
		}
	})
	return best, found
}

// Overlap yields each collider that touches a Circle or a Box, moving ones first.
// The loop may remove colliders, but not add static ones.
func (v View[K]) Overlap(shape Shape) iter.Seq[Collider[K]] {
	return func(yield func(Collider[K]) bool) {
		if v.history == nil || shape.check() != nil {
			return
		}
		for i := range v.from {
			if v.from[i].life != 0 && shape.overlaps(v.shape(i)) && !yield(v.moving(i)) {
				return
			}
		}
		v.history.statics.near(shape, func(s *static[K]) bool {
			return !v.has(s) || !shape.overlaps(s.shape) || yield(v.static(s))
		})
	}
}

// shape returns a moving collider's shape. One that is about to jump or vanish
// waits where it is, as it does on a client's screen.
func (v *View[K]) shape(i int) Shape {
	b := &v.from[i]
	if v.share > 0 {
		if next := &v.to[i]; next.life == b.life && next.jumps == b.jumps && next.shape.box == b.shape.box {
			return b.shape.toward(next.shape, v.share)
		}
	}
	return b.shape
}

// offLine reports whether a moving collider stays clear of a line, on one side of
// it, throughout the tick. Most do; casting at them all takes three times as long.
func (v *View[K]) offLine(i int, from, direction Vec) bool {
	a, b := &v.from[i].shape, &v.from[i].shape
	if v.share > 0 {
		b = &v.to[i].shape
	}
	offA, offB := a.center.sub(from).cross(direction), b.center.sub(from).cross(direction)
	return offA*offB > 0 && math.Abs(offA) > a.half.X+a.half.Y && math.Abs(offB) > b.half.X+b.half.Y
}

func (v *View[K]) moving(i int) Collider[K] {
	return Collider[K]{Key: v.from[i].key, Shape: v.shape(i), Destroyed: v.history.bodies[i].life != v.from[i].life}
}

func (v *View[K]) has(s *static[K]) bool { return s.since <= v.number && v.number < s.until }

func (v *View[K]) static(s *static[K]) Collider[K] {
	return Collider[K]{Key: s.key, Shape: s.shape, Static: true, Destroyed: v.history.statics.byKey[s.key] != s}
}
