package search

import (
	"math"
	"slices"

	"github.com/hinterland/hinterland/world/nav/internal/solid"
)

// longestLeg bounds, in cells, the short cuts that are tried. It keeps each try brief.
const longestLeg = 128

// corner is a point of a path that is being straightened.
type corner struct {
	at solid.Vec
	// cost is that of the leg that ends here, or 0 if it has not been measured.
	cost float64
	// needed is set if the corner cannot be cut, for as long as its neighbours stay.
	needed bool
}

// smoother cuts a path's corners. Each pass tries every second one, so the legs that
// it sweeps double in length and their total stays small.
type smoother struct {
	corners []corner
	kept    int // how many have been through this pass
	next    int
	cut     bool
}

// begin takes a search's cells, which run from its goal to its start.
func (m *smoother) begin(s *Search) {
	g, way := s.graph, s.planner.way
	*m = smoother{corners: append(make([]corner, 0, len(way)/2+2), corner{at: s.from}), kept: 1, next: 1}
	add := func(p solid.Vec) {
		if p != m.corners[len(m.corners)-1].at {
			m.corners = append(m.corners, corner{at: p, needed: s.EveryCell})
		}
	}
	for i, straight := len(way)-1, 0; i >= 0; i-- {
		straight++
		if s.EveryCell || straight == side || i == 0 || i == len(way)-1 || way[i+1].sub(way[i]) != way[i].sub(way[i-1]) {
			add(g.point(way[i]))
			straight = 0
		}
	}
	if endAt(s.goals, way[0]).exact {
		add(s.to)
	}
	s.budget.Spend(len(way) / 32)
}

// run reports false if the search must pause.
func (m *smoother) run(s *Search) bool {
	for len(m.corners) > 2 {
		if m.next >= len(m.corners)-1 {
			m.corners = append(m.corners[:m.kept], m.corners[m.next:]...)
			if !m.cut {
				break
			}
			m.kept, m.next, m.cut = 1, 1, false
			continue
		}
		before, here, after := &m.corners[m.kept-1], &m.corners[m.next], &m.corners[m.next+1]
		if !here.needed {
			cut, ok := s.shortCut(before.at, here, after)
			if !ok {
				return false
			}
			here.needed = true
			if cut {
				before.needed, after.needed, m.cut = false, false, true
				m.next++
			}
		}
		m.corners[m.kept] = m.corners[m.next]
		m.kept++
		m.next++
	}
	return true
}

// shortCut reports whether a body can leave out a corner at no more cost. If so, it notes the new leg's.
func (s *Search) shortCut(from solid.Vec, here, after *corner) (cut, ok bool) {
	if !s.budget.Left() {
		return false, false
	}
	if solid.Dist(from, after.at) > longestLeg*s.cellSize() {
		return false, true
	}
	if walled, ok := s.walled(from, after.at); walled || !ok {
		return false, ok
	}
	free, ok := s.isFree(from, after.at)
	if !free || !s.planner.land.HasCosts() {
		return free, ok
	}
	var direct float64
	ok = s.measure(from, after.at, &direct) && s.measure(from, here.at, &here.cost) && s.measure(here.at, after.at, &after.cost)
	if cut = ok && direct*almost <= here.cost+after.cost; cut {
		after.cost = direct
	}
	return cut, ok
}

// walled reports whether a leg passes a cell where the body does not fit. It only spares
// a sweep: without it, search_ratio is 90% higher in a narrow maze.
func (s *Search) walled(from, to solid.Vec) (walled, ok bool) {
	u, v := s.graph.locate(from)
	endU, endV := s.graph.locate(to)
	samples := math.Ceil(max(math.Abs(endU-u), math.Abs(endV-v)))
	du, dv := (endU-u)/samples, (endV-v)/samples
	s.budget.Spend(1 + int(samples)/32)
	if samples == 1 { // it may be a step, and then its link tells
		a, b := nearestTo(u, v), nearestTo(endU, endV)
		w, i := s.windowOf(a), slices.Index(steps[:], b.sub(a))
		return w != nil && i >= 0 && w.links[w.slot(a)]&(1<<i) == 0 && s.graph.steps&(1<<i) != 0, w != nil
	}
	for i := 1.0; i < samples; i++ {
		c := nearestTo(u+i*du, v+i*dv)
		if w := s.windowOf(c); w == nil || w.solid[w.slot(c)] {
			return w != nil, w != nil
		}
	}
	return false, true
}

// windowOf is window, for cells that are mostly in the same one as the last.
func (s *Search) windowOf(c cell) *window {
	if w := s.last; w == nil || w.corner != cornerOf(c) || w.dropped {
		s.last = s.window(cornerOf(c))
	}
	return s.last
}

// isFree reports whether the body can go straight from one point to another.
func (s *Search) isFree(from, to solid.Vec) (free, ok bool) {
	delta := solid.Sub(to, from)
	strides := max(math.Ceil(solid.Length(delta)/(side/2*s.cellSize())), 1)
	for i := range int(strides) {
		part := solid.Around(solid.Add(from, solid.Scale(delta, float64(i)/strides)), solid.Add(from, solid.Scale(delta, float64(i+1)/strides)))
		solids, ok := s.solids(s.Body.Over(part))
		if !ok || crosses(solids, s.Body, from, to) {
			return false, ok
		}
	}
	return true, true
}

// measure sets the cost of a leg, unless it is set, by the cells nearest to it. It reports false if the search must pause.
func (s *Search) measure(from, to solid.Vec, cost *float64) bool {
	if *cost != 0 {
		return true
	}
	delta := solid.Sub(to, from)
	samples := math.Ceil(4 * solid.Length(delta) / s.cellSize())
	var sum float64
	for i := 0.5; i < samples; i++ {
		c := s.graph.nearest(solid.Add(from, solid.Scale(delta, i/samples)))
		w := s.windowOf(c)
		if w == nil {
			return false
		}
		sum += float64(w.cost(w.slot(c)))
	}
	s.budget.Spend(int(samples) / 8)
	*cost = solid.Length(delta) * sum / max(samples, 1)
	return true
}

// points returns the path, without the corners at which it goes straight on.
func (m *smoother) points(everyCell bool) []solid.Vec {
	points := make([]solid.Vec, 0, len(m.corners))
	for _, c := range m.corners {
		if n := len(points); n > 1 && !everyCell && straight(points[n-2], points[n-1], c.at) {
			points = points[:n-1]
		}
		points = append(points, c.at)
	}
	return slices.Clip(points)
}

func straight(a, b, c solid.Vec) bool {
	return solid.Cross(solid.Sub(b, a), solid.Sub(c, b)) == 0 && solid.Dist(a, c) > max(solid.Dist(a, b), solid.Dist(b, c))
}
