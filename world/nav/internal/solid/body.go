package solid

import "math"

// Slop is how deeply a body may sink into a solid without touching it. That lets it slide
// over the seams between tiles, and pass through a gap that is exactly its size.
const Slop = 1.0 / 1024

// Body is a box or a circle about its centre.
type Body struct {
	// Half is half its width and height.
	Half  Vec
	Round bool
}

// Box returns a Body of a size. None is quite a point, which could slip between two solids.
func Box(size Vec) Body { return Body{Half: Vec{X: max(size.X/2, 2*Slop), Y: max(size.Y/2, 2*Slop)}} }

// Point is the smallest Body.
var Point = Box(Vec{})

// Circle returns a round Body.
func Circle(radius float64) Body {
	radius = max(radius, 2*Slop)
	return Body{Half: Vec{X: radius, Y: radius}, Round: true}
}

// Reach returns how far b extends along a vector, times that vector's length.
func (b Body) Reach(along Vec) float64 {
	if b.Round {
		return b.Half.X * Length(along)
	}
	return math.Abs(along.X)*b.Half.X + math.Abs(along.Y)*b.Half.Y
}

// Over returns all that b can touch while its centre is in an area.
func (b Body) Over(area Rect) Rect {
	return Rect{Min: Sub(area.Min, b.Half), Max: Add(area.Max, b.Half)}
}

// core is the part of b that must never be in a solid.
func (b Body) core() Body { return Body{Vec{X: b.Half.X - Slop, Y: b.Half.Y - Slop}, b.Round} }

// Overlaps reports whether b, at p, is in a solid by more than the Slop.
func (b Body) Overlaps(s Solid, p Vec) bool { return b.core().overlaps(s.Shape, Sub(p, s.At)) }

func (b Body) overlaps(s *Shape, p Vec) bool {
	if !b.Over(Rect{Min: p, Max: p}).Overlaps(s.Box) {
		return false
	}
	for _, f := range s.slants {
		if dot(f.normal, p)-f.offset >= b.Reach(f.normal) {
			return false
		}
	}
	if !b.Round {
		return true
	}
	nearest, inside := s.nearest(p)
	return inside || Dist(nearest, p) < b.Half.X
}

// nearest returns the point of the outline that is nearest to p.
func (s *Shape) nearest(p Vec) (nearest Vec, inside bool) {
	inside, best := len(s.Points) > 2, math.Inf(1)
	for i, a := range s.Points {
		side, from := Sub(s.Points[(i+1)%len(s.Points)], a), Sub(p, a)
		inside = inside && Cross(side, from) >= 0
		on := Add(a, Scale(side, min(max(dot(from, side)/dot(side, side), 0), 1)))
		if d := dot(Sub(on, p), Sub(on, p)); d < best {
			nearest, best = on, d
		}
	}
	return nearest, inside
}

// Crosses reports whether b overlaps a solid anywhere on a move from p by delta.
func (b Body) Crosses(s Solid, p, delta Vec) bool {
	_, meets := b.core().enter(s.Shape, Sub(p, s.At), delta)
	return meets
}

// entry is when a moving body first overlaps a shape, as a fraction of its move, and the side that it meets.
type entry struct {
	time float64
	// normal is zero if it overlapped from the start.
	normal Vec
	// corner is set if it meets two sides at once.
	corner bool
}

func (b Body) enter(s *Shape, p, delta Vec) (entry, bool) {
	c := clipper{p: p, delta: delta, entry: entry{time: -1}, leave: 1}
	meets := c.clip(Vec{Y: -1}, b.Half.Y-s.Box.Min.Y) && c.clip(Vec{Y: 1}, b.Half.Y+s.Box.Max.Y) &&
		c.clip(Vec{X: -1}, b.Half.X-s.Box.Min.X) && c.clip(Vec{X: 1}, b.Half.X+s.Box.Max.X)
	for i := 0; i < len(s.slants) && meets; i++ {
		f := s.slants[i]
		meets = c.clip(f.normal, f.offset+b.Reach(f.normal))
	}
	switch {
	case !meets:
		return entry{}, false
	case b.Round:
		return b.enterRound(s, p, delta)
	case c.time < 0:
		return entry{}, true
	}
	return c.entry, true
}

// clipper cuts a move down to the part that is behind each of some faces.
type clipper struct {
	p, delta Vec
	entry
	leave float64
}

func (c *clipper) clip(normal Vec, offset float64) (anyLeft bool) {
	gap, speed := dot(normal, c.p)-offset, -dot(normal, c.delta)
	switch {
	case speed <= 0 && gap >= 0:
		return false
	case speed < 0:
		c.leave = min(c.leave, gap/speed)
	case gap >= 0:
		t := gap / speed
		c.corner = c.corner && t < c.time || math.Abs(t-c.time) < simultaneous
		if t > c.time {
			c.time, c.normal = t, normal
		}
	}
	return c.time < c.leave
}

// simultaneous is the difference in time that rounding can make.
const simultaneous = 1e-9

// enterRound is enter for a circle, which meets either a side or a corner.
func (b Body) enterRound(s *Shape, p, delta Vec) (entry, bool) {
	if b.overlaps(s, p) {
		return entry{}, true
	}
	first, radius := entry{time: 1}, b.Half.X
	for i, a := range s.Points {
		next, from := s.Points[(i+1)%len(s.Points)], Sub(p, a)
		side, normal := Sub(next, a), outward(a, next)
		if gap, speed := dot(normal, from), -dot(normal, delta); speed > 0 && gap > 0 {
			t := max(gap-radius, 0) / speed
			if along := dot(Add(from, Scale(delta, t)), side); t < first.time && along >= 0 && along <= dot(side, side) {
				first = entry{time: t, normal: normal}
			}
		}
		if closing, square := -dot(from, delta), dot(delta, delta); closing > 0 {
			aside := Cross(from, delta)
			room := radius*radius*square - aside*aside
			if t := max(closing-math.Sqrt(room), 0) / square; room > 0 && t < first.time {
				at := Add(from, Scale(delta, t))
				first = entry{time: t, normal: Scale(at, 1/Length(at))}
			}
		}
	}
	return first, first.time < 1
}

// rest returns where b must be along a normal to lie against a solid: dot(normal, centre) is then the result.
func (b Body) rest(s Solid, normal Vec) float64 {
	far := math.Inf(-1)
	for _, p := range s.Points {
		far = max(far, dot(normal, p))
	}
	return far + dot(normal, s.At) + b.Reach(normal)
}

// against moves p along a normal until dot(normal, p) is rest. Against a level or upright side, that is exact.
func against(p, normal Vec, rest float64) Vec {
	switch {
	case normal.Y == 0:
		return Vec{X: rest * normal.X, Y: p.Y}
	case normal.X == 0:
		return Vec{X: p.X, Y: rest * normal.Y}
	}
	return Add(p, Scale(normal, rest-dot(normal, p)))
}
