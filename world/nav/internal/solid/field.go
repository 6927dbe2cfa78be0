package solid

import (
	"cmp"
	"math"
	"slices"
)

// Field is where bodies move: it gives the solids that stop them. An Open one must not be among those.
type Field struct {
	// Gather returns at least those whose boxes overlap an area. They are good until the next call.
	Gather func(area Rect) []Solid
	// Stride is how much of a long move is gathered for at a time.
	Stride float64
}

// Hit is the end of a sweep or a ray. Its Shape is nil if nothing was in the way.
type Hit struct {
	Solid
	// Pos is where the centre stopped, after the Fraction of its move.
	Pos      Vec
	Fraction float64
	// Normal is zero if it began in the solid.
	Normal Vec
}

// first returns what a body meets first on a move.
func (f Field) first(b Body, from, delta Vec) (met Solid, first entry) {
	strides := max(math.Ceil(Length(delta)/f.Stride), 1)
	first.time = math.Inf(1)
	for i := 0.0; i < strides && first.time > i/strides; i++ {
		area := Around(Add(from, Scale(delta, i/strides)), Add(from, Scale(delta, (i+1)/strides)))
		for _, s := range f.Gather(b.Over(area).Grow(Slop)) {
			e, meets := b.enter(s.Shape, Sub(from, s.At), delta)
			if meets && (s.Block != OneWay || e.normal.Y < -0.5 && delta.Y > 0) && e.before(first) {
				met, first = s, e
			}
		}
	}
	return met, first
}

// before prefers a side to a corner, which may be no more than a seam in that side.
func (e entry) before(other entry) bool {
	if math.Abs(e.time-other.time) < 2*simultaneous && e.corner != other.corner {
		return other.corner
	}
	return e.time < other.time
}

// Sweep moves a body in a straight line until it touches a solid.
func (f Field) Sweep(b Body, from, delta Vec) Hit {
	s, e := f.first(b.core(), from, delta)
	if s.Shape == nil {
		return Hit{Pos: Add(from, delta), Fraction: 1}
	}
	hit := Hit{Solid: s, Pos: from, Normal: e.normal}
	if speed := -dot(e.normal, delta); speed > 0 { // it backs out of the Slop
		rest := b.rest(s, e.normal)
		hit.Fraction = min(max((dot(e.normal, from)-rest)/speed, 0), e.time)
		if hit.Fraction > 0 {
			hit.Pos = against(Add(from, Scale(delta, hit.Fraction)), e.normal, rest)
		}
	}
	return hit
}

// maxSlides bounds the solids that one move slides along.
const maxSlides = 4

// Slide moves a body, turning it along each solid that it meets, of which it tells touch. A body
// that begins in a solid is first pushed out. If that takes more than its size, it is stuck.
func (f Field) Slide(b Body, from, delta Vec, touch func(Hit)) (to Vec, stuck bool) {
	room := 2 * max(b.Half.X, b.Half.Y, 1)
	near := f
	if reach := Length(delta); reach < f.Stride {
		solids := f.Gather(b.Over(Around(from)).Grow(reach + Slop))
		near.Gather = func(Rect) []Solid { return solids }
	}
	if in := near.Obstacle(b, from); in.Shape != nil {
		free, ok := f.PushOut(b, from, room)
		if !ok || in.Block == Unloaded {
			touch(Hit{Solid: in, Pos: from})
			return from, in.Block != Unloaded
		}
		from, near = free, f
	}
	wanted, last := delta, Vec{}
	for range maxSlides {
		hit := near.Sweep(b, from, delta)
		from = hit.Pos
		if hit.Shape == nil {
			break
		}
		touch(hit)
		delta = Scale(delta, 1-hit.Fraction)
		delta = Sub(delta, Scale(hit.Normal, dot(delta, hit.Normal)))
		if dot(delta, wanted) <= Slop*Slop || dot(delta, last) < -Slop*Slop { // it has stopped, or is wedged
			break
		}
		last = hit.Normal
	}
	return from, false
}

// Obstacle returns a solid that a body overlaps, if there is one. A OneWay does not count.
func (f Field) Obstacle(b Body, at Vec) (in Solid) {
	for _, s := range f.Gather(b.Over(Around(at))) {
		if s.Block != OneWay && b.Overlaps(s, at) && (in.Shape == nil || s.Block == Unloaded) {
			in = s
		}
	}
	return in
}

// PushOut returns the nearest place within a distance where a body fits, if it can be
// reached by pushing the body out through one side of a solid, and then perhaps another.
func (f Field) PushOut(b Body, from Vec, most float64) (Vec, bool) {
	solids := slices.DeleteFunc(slices.Clone(f.Gather(b.Over(Around(from)).Grow(most+Slop))), func(s Solid) bool { return s.Block == OneWay })
	const pushes, widest = 3, 64
	best, found := from, false
	places := []Vec{from}
	for range pushes + 1 {
		var next []Vec
		for _, p := range places {
			fits := true
			for _, s := range solids {
				if b.Overlaps(s, p) {
					fits, next = false, b.appendExits(next, s, p)
				}
			}
			if fits && (!found || Dist(p, from) < most) {
				best, found, most = p, true, Dist(p, from)
			}
		}
		next = slices.DeleteFunc(next, func(p Vec) bool { return Dist(p, from) > most })
		slices.SortFunc(next, func(p, q Vec) int {
			return cmp.Or(cmp.Compare(Dist(p, from), Dist(q, from)), cmp.Compare(p.Y, q.Y), cmp.Compare(p.X, q.X))
		})
		places = slices.Compact(next)
		places = places[:min(len(places), widest)]
	}
	return best, found
}

// appendExits appends the places to which each side of a solid would push a body.
func (b Body) appendExits(places []Vec, s Solid, p Vec) []Vec {
	push := func(normal Vec) { places = append(places, against(p, normal, b.rest(s, normal))) }
	for _, normal := range [...]Vec{{Y: -1}, {X: -1}, {X: 1}, {Y: 1}} {
		push(normal)
	}
	for _, f := range s.slants {
		push(f.normal)
	}
	if nearest, inside := s.nearest(Sub(p, s.At)); b.Round && !inside {
		if away := Sub(Sub(p, s.At), nearest); away != (Vec{}) {
			push(Scale(away, 1/Length(away)))
		}
	}
	return places
}

// thread is the body of a ray. One of no size would miss a thin line.
var thread = Body{Half: Vec{X: Slop / 8, Y: Slop / 8}}

// Ray returns the first solid on a line. It passes along a side, but not between two solids
// that touch: it is two lines a little apart, and ends when both have.
func (f Field) Ray(from, to Vec) Hit {
	delta, free := Sub(to, from), Hit{Pos: to, Fraction: 1}
	length := Length(delta)
	if length <= 2*Slop {
		return free
	}
	ahead := Scale(delta, Slop/length) // its ends may lie on surfaces
	aside, inner := Vec{X: ahead.Y, Y: -ahead.X}, Sub(delta, Scale(ahead, 2))
	met, last := f.first(thread, Add(Add(from, ahead), aside), inner)
	if met.Shape == nil {
		return free
	}
	other, e := f.first(thread, Sub(Add(from, ahead), aside), inner)
	if other.Shape == nil {
		return free
	}
	if e.time > last.time {
		met, last = other, e
	}
	hit := Hit{Solid: met, Pos: from, Normal: last.normal}
	if speed := -dot(last.normal, delta); speed > 0 {
		hit.Fraction = min(max((dot(last.normal, from)-Body{}.rest(met, last.normal))/speed, 0), 1)
		hit.Pos = Add(from, Scale(delta, hit.Fraction))
	}
	return hit
}
