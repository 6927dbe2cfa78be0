package search

import (
	"errors"
	"slices"

	"github.com/hinterland/hinterland/world/nav/internal/solid"
)

// The reasons for NoWay that need no search.
var (
	errStart = errors.New("the start is in a solid, or in a place too tight to leave")
	errGoal  = errors.New("the goal is in a solid, or in a place too tight to enter")
)

// maxWithin bounds, in cells, how far from its goal a path may end.
const maxWithin = 8

// findEnds lists the cells where the path may start and finish, or reports false if the search must pause.
func (s *Search) findEnds() bool {
	var ok bool
	if s.starts == nil {
		if s.starts, s.from, ok = s.endsAround(s.From, 0); !ok {
			return false
		}
	}
	s.goals, s.to, ok = s.endsAround(s.To, min(s.Within, maxWithin*s.cellSize()))
	for _, goal := range s.goals {
		s.slack = max(s.slack, s.graph.distance(goal.cell.sub(s.target))-float64(goal.cost))
	}
	return ok
}

// endsAround returns the cells that a body at p can go straight to, and those within a distance that are in sight of it.
// It also returns where p is taken to be: pushed out of solids by up to that distance, and always off their very edges.
func (s *Search) endsAround(p solid.Vec, within float64) (ends []end, at solid.Vec, ok bool) {
	const farthest = 2 // cells
	g := s.graph
	cells := g.over(solid.Around(p).Grow(within)).grow(farthest)
	for _, corner := range cells.corners() {
		if s.window(corner) == nil {
			return nil, p, false
		}
	}
	solids, ok := s.solids(g.body.Over(g.bounds(cells)))
	if !ok {
		return nil, p, false
	}
	solids = slices.DeleteFunc(solids, func(o solid.Solid) bool { return !stops(o) })
	field := solid.Field{Gather: func(solid.Rect) []solid.Solid { return solids }}
	at, fits := p, field.Obstacle(g.body, p).Shape == nil
	if !fits {
		at, fits = field.PushOut(g.body, p, max(within, 4*solid.Slop))
		fits = fits && InSight(solids, at, p)
	}
	ends = []end{}
	// try adds a cell if it passes a test, and reports whether that leads anywhere.
	try := func(c cell, exact bool, passes func(solid.Vec) bool) bool {
		w := g.windows[cornerOf(c)]
		if w == nil || w.solid[w.slot(c)] || slices.ContainsFunc(ends, func(e end) bool { return e.cell == c }) {
			return false
		}
		s.budget.Spend(1 + len(solids)/16)
		if !passes(g.point(c)) {
			return false
		}
		ends = append(ends, end{c, float32(solid.Dist(g.point(c), p)) * w.cost(w.slot(c)), exact})
		return w.links[w.slot(c)] != 0
	}
	// The nearest cells will do, if any does.
	for ring, joined := int64(0), false; ring <= farthest && fits && !joined; ring++ {
		for c := range g.over(solid.Around(at).Grow(solid.Slop / 2)).grow(ring).cells {
			joined = try(c, true, func(to solid.Vec) bool { return !crosses(solids, g.body, at, to) }) || joined
		}
	}
	for c := range g.over(solid.Around(p).Grow(within)).cells {
		try(c, false, func(from solid.Vec) bool { return solid.Dist(from, p) <= within && InSight(solids, from, p) })
	}
	return ends, at, true
}

// InSight reports whether no Wall hides a goal, but for any that the goal is in.
func InSight(solids []solid.Solid, from, goal solid.Vec) bool {
	return !slices.ContainsFunc(solids, func(s solid.Solid) bool {
		return s.Block == solid.Wall && solid.Point.Crosses(s, from, solid.Sub(goal, from)) && !solid.Point.Overlaps(s, goal)
	})
}

func crosses(solids []solid.Solid, b solid.Body, from, to solid.Vec) bool {
	delta := solid.Sub(to, from)
	for _, s := range solids {
		if stops(s) && b.Crosses(s, from, delta) {
			return true
		}
	}
	return false
}

func endAt(ends []end, c cell) end {
	return ends[slices.IndexFunc(ends, func(e end) bool { return e.cell == c })]
}

// estimate never exceeds the cost from a cell to the end of the path.
func (s *Search) estimate(c cell) float64 {
	if left := s.graph.distance(c.sub(s.target)) - s.slack; left > 0 {
		return left
	}
	return 0
}
