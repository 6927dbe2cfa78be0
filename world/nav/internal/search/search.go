package search

import (
	"errors"
	"fmt"
	"math"

	"github.com/hinterland/hinterland/world/nav/internal/solid"
)

// Status is how a search stands. Package nav describes the values.
type Status uint8

// The statuses.
const (
	Searching Status = iota + 1
	Found
	NoWay
	GaveUp
	Blocked
	Cancelled
)

// Request asks for a path for the centre of a body.
type Request struct {
	Space     string
	From, To  solid.Vec
	Body      solid.Body
	Within    float64
	Limit     int
	EveryCell bool
}

// Search is a request, the work on it, and its answer.
type Search struct {
	Request
	planner *Planner
	status  Status
	err     error
	points  []solid.Vec

	askedAt  int64 // by the land's clock
	seen     int64 // how many changes the answer takes account of
	attempts int
	graph    *graph
	budget   Budget
	waiting  bool // for the land
	built    bool // it has made a window in this turn, so the next may wait for more budget
	attempt
}

// attempt is the work on a search since it last began.
type attempt struct {
	stage         stage
	from, to      solid.Vec // as endsAround has them
	starts, goals []end
	target        cell
	slack         float64 // how much less than the way to the target a path can cost
	smoother      smoother
	last          *window // that windowOf returned
	checked       int     // legs
}

type stage uint8

const (
	beginning stage = iota
	findingEnds
	tryingStraight
	searchingNear
	searchingFar
	smoothing
	checking
)

// What some work costs, in the units of a Budget.
const (
	floodUnits  = 32
	windowUnits = 64
)

// maxAttempts bounds how often a search begins again because the land has changed under it.
const maxAttempts = 8

// Err returns the reason for NoWay or GaveUp.
func (s *Search) Err() error { return s.err }

// Points returns the path, once there is one.
func (s *Search) Points() []solid.Vec {
	if s.status == Searching {
		return nil
	}
	return s.points
}

// Cancel ends a search that has no answer yet.
func (s *Search) Cancel() {
	if s.status == Searching {
		s.finish(Cancelled, nil)
	}
}

// Status first tries a path against the changes since it was last asked.
func (s *Search) Status() Status {
	if s.status == Found && s.seen != s.planner.changes.count {
		s.budget, s.checked = unlimited{}, 0
		if free, ok := s.check(); ok && !free {
			s.status = Blocked
		}
	}
	return s.status
}

// Redirect changes the ends of a search that has not begun, and reports whether it has done so.
func (s *Search) Redirect(from, to solid.Vec) bool {
	if s.status != Searching || s.stage != beginning {
		return false
	}
	s.From, s.To = from, to
	return true
}

// Ended returns a Search that has failed before it began.
func Ended(status Status, err error) *Search { return &Search{status: status, err: err} }

func (s *Search) finish(status Status, err error) {
	s.status, s.err, s.attempt = status, err, attempt{}
	if status != Found {
		s.points = nil
	}
}

// step works on a stage. It reports false if the search must pause, and true if it has moved on.
func (s *Search) step(lane *far) bool {
	switch s.stage {
	case beginning:
		return s.begin()
	case findingEnds:
		return s.findEnds() && s.judgeEnds()
	case tryingStraight:
		return s.tryStraight()
	case searchingNear:
		status := s.planner.near.run(s)
		if status == GaveUp {
			s.stage = searchingFar
			return true
		}
		return s.searched(status)
	case searchingFar:
		return s.searched(lane.run(s))
	case smoothing:
		if !s.smoother.run(s) {
			return false
		}
		s.points, s.stage = s.smoother.points(s.EveryCell), checking
		return true
	}
	free, ok := s.check()
	if free {
		s.finish(Found, nil)
	} else if ok {
		s.beginAgain()
	}
	return ok
}

func (s *Search) begin() bool {
	grid, ok, err := s.planner.land.Grid(s.Space, s.From, s.To)
	s.waiting = !ok
	if err != nil {
		s.finish(GaveUp, err)
	}
	if s.waiting || err != nil {
		return false
	}
	s.graph, s.seen = s.planner.graph(graphKey{s.Space, newLattice(grid, s.Body), s.Body}), s.planner.changes.count
	if widest := 2 * max(s.Body.Half.X, s.Body.Half.Y); widest > side*s.cellSize() {
		s.finish(GaveUp, fmt.Errorf("the body is %g across, and may be at most %d cells of %g", widest, side, s.cellSize()))
		return false
	}
	s.target, s.stage = s.graph.nearest(s.To), findingEnds
	return true
}

func (s *Search) judgeEnds() bool {
	switch {
	case len(s.starts) == 0:
		s.finish(NoWay, errStart)
	case len(s.goals) == 0:
		s.finish(NoWay, errGoal)
	default:
		s.stage = tryingStraight
	}
	return true
}

// tryStraight answers at once for a goal that is near, with nothing between.
func (s *Search) tryStraight() bool {
	if s.cellsApart() > nearCells {
		s.stage = searchingFar
		return true
	}
	var free bool
	if !s.EveryCell {
		var ok bool
		if free, ok = s.isFree(s.from, s.to); !ok {
			return false
		}
	}
	if free && s.planner.land.HasCosts() {
		var cost float64
		if !s.measure(s.from, s.to, &cost) {
			return false
		}
		free = cost*almost <= solid.Dist(s.from, s.to)
	}
	if free {
		s.points, s.stage = []solid.Vec{s.from, s.to}, checking
	} else {
		s.planner.near.reset()
		s.stage = searchingNear
	}
	return true
}

func (s *Search) searched(status Status) bool {
	switch {
	case status == Searching:
		return false
	case status == Found:
		s.smoother.begin(s)
		s.stage = smoothing
	case status == GaveUp:
		s.finish(GaveUp, fmt.Errorf("the search has come to its limit of %d nodes", s.Limit))
	case s.seen != s.planner.changes.count && s.attempts < maxAttempts/2: // it may have passed a way that has opened since
		s.beginAgain()
	default:
		s.finish(NoWay, errors.New("the start and the goal are not connected"))
	}
	return true
}

func (s *Search) beginAgain() {
	s.attempts++
	s.attempt = attempt{}
	if s.attempts == maxAttempts {
		s.finish(GaveUp, errors.New("walls were built across each path as it was found"))
	}
}

// check sweeps the legs near which solids have changed.
func (s *Search) check() (free, ok bool) {
	changes := &s.planner.changes
	for ; s.checked+1 < len(s.points) && s.seen != changes.count; s.checked++ {
		from, to := s.points[s.checked], s.points[s.checked+1]
		for area := range changes.since(s.seen, s.Space, s.Body.Over(solid.Around(from, to))) {
			part, some := cutTo(s.Body.Over(area), from, to)
			if !some {
				continue
			}
			if free, ok = s.isFree(part[0], part[1]); !free {
				s.checked = 0
				return false, ok
			}
		}
	}
	s.seen = changes.count
	return true, true
}

// cutTo returns the part of a leg that is in an area.
func cutTo(area solid.Rect, from, to solid.Vec) (part [2]solid.Vec, some bool) {
	delta := solid.Sub(to, from)
	first, last := 0.0, 1.0
	for _, axis := range [...][3]float64{{area.Min.X - from.X, area.Max.X - from.X, delta.X}, {area.Min.Y - from.Y, area.Max.Y - from.Y, delta.Y}} {
		if axis[2] != 0 {
			a, b := axis[0]/axis[2], axis[1]/axis[2]
			first, last = max(first, min(a, b)), min(last, max(a, b))
		}
	}
	return [2]solid.Vec{solid.Add(from, solid.Scale(delta, first)), solid.Add(from, solid.Scale(delta, last))}, first <= last
}

// cellSize returns the length of the shorter of the lattice's axes.
func (s *Search) cellSize() float64 { return float64(min(s.graph.length[0], s.graph.length[2])) }

func (s *Search) cellsApart() float64 {
	d := s.target.sub(s.graph.nearest(s.From))
	return max(math.Abs(float64(d.U)), math.Abs(float64(d.V)))
}

// solids returns those in an area, until the next call. It reports false if the search must wait for them, or has failed.
func (s *Search) solids(area solid.Rect) ([]solid.Solid, bool) {
	p := s.planner
	found, ok, err := p.land.Append(p.gathered[:0], s.Space, area)
	p.gathered = found
	s.budget.Spend(1 + len(found)/8)
	switch {
	case err != nil && s.status == Searching:
		s.err = err
	case !ok:
		s.waiting = true
	}
	return found, ok && err == nil
}

// window returns the one with a corner, or nil if the search must pause.
func (s *Search) window(corner cell) *window {
	g := s.graph
	if w := g.windows[corner]; w != nil {
		w.used = true
		return w
	}
	if s.built && !s.budget.Left() {
		return nil
	}
	solids, ok := s.solids(g.area(corner))
	if !ok {
		s.readAhead(corner)
		return nil
	}
	w := newWindow(&g.lattice, g.body, corner, solids)
	s.planner.keep(g, w)
	s.built = true
	s.budget.Spend(windowUnits + 2*len(solids))
	return w
}

// readAhead asks for the land around a window and on towards the goal, so that a search waits less often.
func (s *Search) readAhead(corner cell) {
	g, land := s.graph, s.planner.land
	land.Want(s.Space, g.bounds(extent(corner).grow(side)))
	left := solid.Sub(s.To, g.point(corner))
	windows := solid.Length(left) / (side * s.cellSize())
	for i := 2.0; i < min(windows, 12); i++ {
		land.Want(s.Space, g.area(cornerOf(g.nearest(solid.Add(g.point(corner), solid.Scale(left, i/windows))))))
	}
}
