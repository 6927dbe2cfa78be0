package search

import (
	"math"

	"github.com/hinterland/hinterland/world/nav/internal/solid"
	"github.com/hinterland/hinterland/world/tile"
)

// cell is a point of a lattice.
type cell struct{ U, V int64 }

func (c cell) add(d cell) cell { return cell{c.U + d.U, c.V + d.V} }
func (c cell) sub(d cell) cell { return cell{c.U - d.U, c.V - d.V} }

// steps lead to a cell's neighbours, each next to the last. Opposites are four apart.
var steps = [8]cell{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}}

// Sets of steps, a bit for each.
const (
	allSteps uint8 = 0b11111111
	hexSteps uint8 = 0b11011101
)

// lattice is the places where a body may stand: origin + U·u + V·v. The centres of every
// kind of grid's cells are such, so the rest of the package need not know the kind.
type lattice struct {
	origin, u, v solid.Vec
	steps        uint8
}

// newLattice returns the centres of a grid's cells. For a body that spans an even number
// of cells it returns their corners, so that it fits a gap of as many.
func newLattice(g tile.Grid, b solid.Body) lattice {
	w, h := g.CellSize.X, g.CellSize.Y
	l := lattice{origin: g.Center(0, 0), steps: hexSteps}
	switch {
	case g.Layout == tile.Orthogonal:
		l.u, l.v, l.steps = solid.Vec{X: w, Y: g.Skew.Y}, solid.Vec{X: g.Skew.X, Y: h}, allSteps
	case g.Side == 0:
		l.u, l.v, l.steps = solid.Vec{X: w / 2, Y: h / 2}, solid.Vec{X: -w / 2, Y: h / 2}, allSteps
	case g.Layout == tile.StaggeredRows:
		l.u, l.v = solid.Vec{X: w}, solid.Vec{X: w / 2, Y: (h + g.Side) / 2}
	default:
		l.u, l.v = solid.Vec{Y: h}, solid.Vec{X: (w + g.Side) / 2, Y: h / 2}
	}
	if l.steps == allSteps {
		l.origin = solid.Add(l.origin, solid.Add(l.shift(b, l.u, l.v), l.shift(b, l.v, l.u)))
	}
	// Grids that line up are then one lattice.
	l.origin = l.point(l.nearest(solid.Vec{}))
	return l
}

// shift returns half a step along an axis if a body spans an even number of cells that way.
func (lattice) shift(b solid.Body, axis, other solid.Vec) solid.Vec {
	across := solid.Vec{X: other.Y, Y: -other.X}
	span := 2 * (b.Reach(across) - solid.Slop/2*solid.Length(across)) / math.Abs(solid.Cross(axis, other))
	return solid.Scale(axis, 0.5*float64(1-int(math.Ceil(span))%2))
}

func (l *lattice) offset(c cell) solid.Vec {
	return solid.Add(solid.Scale(l.u, float64(c.U)), solid.Scale(l.v, float64(c.V)))
}

func (l *lattice) point(c cell) solid.Vec { return solid.Add(l.origin, l.offset(c)) }

// locate undoes point, for any place.
func (l *lattice) locate(p solid.Vec) (u, v float64) {
	p, area := solid.Sub(p, l.origin), solid.Cross(l.u, l.v)
	return solid.Cross(p, l.v) / area, solid.Cross(l.u, p) / area
}

func (l *lattice) nearest(p solid.Vec) cell { return nearestTo(l.locate(p)) }

func nearestTo(u, v float64) cell {
	return cell{int64(math.Floor(u + 0.5)), int64(math.Floor(v + 0.5))}
}

// span is the cells from one to another, both included.
type span struct{ min, max cell }

func (s span) grow(n int64) span { return span{s.min.sub(cell{n, n}), s.max.add(cell{n, n})} }

func (s span) within(t span) span {
	return span{cell{max(s.min.U, t.min.U), max(s.min.V, t.min.V)}, cell{min(s.max.U, t.max.U), min(s.max.V, t.max.V)}}
}

func (s span) has(c cell) bool {
	return s.min.U <= c.U && c.U <= s.max.U && s.min.V <= c.V && c.V <= s.max.V
}

// cells yields them row by row.
func (s span) cells(yield func(cell) bool) {
	for v := s.min.V; v <= s.max.V; v++ {
		for u := s.min.U; u <= s.max.U; u++ {
			if !yield(cell{u, v}) {
				return
			}
		}
	}
}

// over returns a span with every cell whose point is in an area.
func (l *lattice) over(area solid.Rect) span {
	u, v := l.locate(area.Center())
	half, scale := solid.Scale(area.Size(), 0.5), math.Abs(solid.Cross(l.u, l.v))
	du := (math.Abs(l.v.Y)*half.X + math.Abs(l.v.X)*half.Y) / scale
	dv := (math.Abs(l.u.Y)*half.X + math.Abs(l.u.X)*half.Y) / scale
	return span{cell{int64(math.Ceil(u - du)), int64(math.Ceil(v - dv))}, cell{int64(math.Floor(u + du)), int64(math.Floor(v + dv))}}
}

// bounds returns the box around a span's points.
func (l *lattice) bounds(s span) solid.Rect {
	return solid.Around(l.point(s.min), l.point(s.max), l.point(cell{s.min.U, s.max.V}), l.point(cell{s.max.U, s.min.V}))
}

// metric has the lengths of a lattice's steps, and of the shortest ways that they add up to.
type metric struct {
	length [8]float32
	// Between two steps that are next to each other, distance is linear. It is the largest of those functions.
	facets [4]struct{ u, v float64 }
}

func newMetric(l *lattice) (m metric) {
	var used []cell
	for i, step := range steps {
		m.length[i] = float32(solid.Length(l.offset(step)))
		if l.steps&(1<<i) != 0 {
			used = append(used, step)
		}
	}
	for i := range len(used) / 2 {
		a, b := used[i], used[i+1] // their determinant is 1
		lengthA, lengthB := solid.Length(l.offset(a)), solid.Length(l.offset(b))
		m.facets[i].u = lengthA*float64(b.V) - lengthB*float64(a.V)
		m.facets[i].v = lengthB*float64(a.U) - lengthA*float64(b.U)
	}
	return m
}

// distance returns the length of the shortest way over open ground.
func (m *metric) distance(d cell) (longest float64) {
	u, v := float64(d.U), float64(d.V)
	for i := range m.facets {
		if length := math.Abs(m.facets[i].u*u + m.facets[i].v*v); length > longest {
			longest = length
		}
	}
	return longest
}
