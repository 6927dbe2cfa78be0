package search

import (
	"math"
	"slices"
)

// lanes is how many coarse searches can be under way. Each has its own visit in every node.
const lanes = 4

// visit is what a coarse search knows of a node.
type visit struct {
	cost   float64
	from   *portal // nil where the search began
	across *window
	// reached and probed are the stamps of the last search to come here, and of its probe.
	reached, probed uint32
	closed          bool
}

// far is A* over portals. It can wait for the land, and go on while that changes.
type far struct {
	lane  int
	stamp uint32

	starts, goals []*terminal
	open          heap
	pushed        []*node // by their numbers on the heap
	visited       int
	weight        float64

	// best is the cell at which the cheapest path so far enters the goal's flood.
	best     cell
	bestGoal *terminal
	bestNode *node // nil if that path stays within one window
	bestCost float64

	// probe floods outwards from the goal, slowly. If it is shut in, that ends a search of an endless world.
	probe    []*node
	probed   int
	probeMet bool
}

// terminal is a flood from those of a path's starts, or of its goals, that are in one window.
type terminal struct {
	*window
	flood
}

// knows reports whether the search has notes in a node.
func (f *far) knows(n *node) bool {
	return n.visits[f.lane].reached == f.stamp || n.visits[f.lane].probed == f.stamp
}

func (f *far) reset() {
	clear(f.pushed)
	clear(f.probe)
	*f = far{lane: f.lane, stamp: f.stamp + 1, open: f.open[:0], pushed: f.pushed[:0], probe: f.probe[:0], bestCost: math.Inf(1)}
}

// floodEnds adds a terminal for each window that has some ends, or reports false if the search must pause.
func floodEnds(s *Search, terminals *[]*terminal, ends []end) bool {
	for _, e := range ends {
		corner := cornerOf(e.cell)
		if slices.ContainsFunc(*terminals, func(t *terminal) bool { return t.corner == corner }) {
			continue
		}
		t := &terminal{window: s.window(corner)}
		if t.window == nil || !s.budget.Left() {
			return false
		}
		t.fill(t.window, &s.graph.metric, slices.DeleteFunc(slices.Clone(ends), func(e end) bool { return cornerOf(e.cell) != corner })...)
		s.budget.Spend(floodUnits)
		*terminals = append(*terminals, t)
	}
	return true
}

func (f *far) seed(s *Search) {
	f.weight = firstWeight
	if s.cellsApart() > 128*side { // the best of so many ways is not worth the land that it would read
		f.weight = 1.25
	}
	f.pushed = append(f.pushed, nil) // for the number that means finished
	for _, t := range f.starts {
		s.graph.findPortals(t.window)
		for _, p := range t.portals {
			if cost := t.flood.cost[p.slot]; cost != unreached {
				f.reach(s, p.node, float64(cost), nil, t.window)
			}
		}
		for _, goal := range s.goals {
			if cornerOf(goal.cell) == t.corner && t.flood.cost[t.slot(goal.cell)] != unreached {
				f.finishAt(goal.cell, nil, float64(t.flood.cost[t.slot(goal.cell)]))
			}
		}
	}
	for _, t := range f.goals {
		s.graph.findPortals(t.window)
		for _, p := range t.portals {
			if t.flood.cost[p.slot] != unreached {
				f.probeAt(p.node)
			}
		}
	}
}

// The estimate of what is left counts for a little more than the cost so far, which spares most of the
// search on open ground: at 1.02, search_ratio is 60% higher on scattered walls. It counts for more again after every so many nodes, so that a vast search ends.
const (
	firstWeight = 1.08
	patience    = 1 << 14
)

func (f *far) reach(s *Search, n *node, cost float64, from *portal, across *window) {
	v := &n.visits[f.lane]
	if v.reached == f.stamp && (v.closed || cost >= v.cost) {
		return
	}
	*v = visit{cost: cost, from: from, across: across, reached: f.stamp, probed: v.probed}
	f.open.push(float32(cost+f.weight*s.estimate(n.cell)), uint32(len(f.pushed)))
	f.pushed = append(f.pushed, n)
}

// finishAt notes the paths that come to a cell at a cost, and go on through a goal's flood.
func (f *far) finishAt(c cell, n *node, cost float64) {
	for _, t := range f.goals {
		if !(span{t.corner, t.corner.add(cell{side, side})}).has(c) {
			continue
		}
		if rest := t.flood.cost[t.slot(c)]; rest != unreached && cost+float64(rest) < f.bestCost {
			f.best, f.bestGoal, f.bestNode, f.bestCost = c, t, n, cost+float64(rest)
			f.open.push(float32(f.bestCost), finished)
			f.probeMet = true
		}
	}
}

// run searches until it has an answer or must pause.
func (f *far) run(s *Search) Status {
	if f.weight == 0 {
		dropped := func(t *terminal) bool { return t.dropped }
		f.starts, f.goals = slices.DeleteFunc(f.starts, dropped), slices.DeleteFunc(f.goals, dropped)
		if !floodEnds(s, &f.starts, s.starts) || !floodEnds(s, &f.goals, s.goals) {
			return Searching
		}
		f.seed(s)
	}
	for len(f.open) > 0 && (f.probeMet || f.probed < len(f.probe)) {
		number := f.open.top()
		switch n := f.pushed[number]; {
		case number == finished:
			f.trace(s)
			return Found
		case n.visits[f.lane].closed:
			f.open.pop()
		case f.visited >= s.Limit:
			return GaveUp
		case !s.budget.Left():
			return Searching
		case f.probeIsDue():
			if !f.extendProbe(s) {
				return Searching
			}
		case !f.expand(s, n):
			return Searching
		}
	}
	return NoWay
}

// crossings returns a node's portals, with their edges, but for that of one window. It reports false if the search must pause.
func (s *Search) crossings(n *node, except *window) (list [4]*portal, ok bool) {
	for number, p := range n.portals {
		if corner, has := windowOn(n.cell, number); p == nil && has {
			w := s.window(corner)
			if w == nil {
				return list, false
			}
			s.graph.findPortals(w)
			p = n.portals[number] // nil if a change has taken it away
		}
		if p == nil || p.window == except {
			continue
		}
		if p.back == nil {
			if !s.budget.Left() {
				return list, false
			}
			s.graph.connect(p, &s.planner.scratch)
			s.budget.Spend(floodUnits)
		}
		list[number] = p
	}
	return list, true
}

// expand closes the node on top of the heap, or reports false if the search must pause.
func (f *far) expand(s *Search, n *node) bool {
	v := &n.visits[f.lane]
	// Going back over the window that it came by could not be cheaper.
	list, ok := s.crossings(n, v.across)
	if !ok {
		return false
	}
	f.open.pop()
	v.closed = true
	f.probeMet = f.probeMet || v.probed == f.stamp
	f.finishAt(n.cell, n, v.cost)
	for _, p := range list {
		if p == nil {
			continue
		}
		for _, e := range p.edges {
			f.reach(s, e.to, v.cost+float64(e.cost), p, p.window)
		}
	}
	s.budget.Spend(2)
	f.visited++
	if f.visited%patience == 0 {
		f.hurry(s)
	}
	return true
}

func (f *far) hurry(s *Search) {
	f.weight *= 1.5
	waiting := slices.Clone(f.open)
	f.open = f.open[:0]
	for _, entry := range waiting {
		if n := f.pushed[uint32(entry)]; n == nil {
			f.open.push(float32(f.bestCost), finished)
		} else if v := &n.visits[f.lane]; !v.closed {
			f.open.push(float32(v.cost+f.weight*s.estimate(n.cell)), uint32(entry))
		}
	}
	s.budget.Spend(len(waiting) / 8)
}

func (f *far) probeIsDue() bool {
	const headStart, share = 16, 16
	return !f.probeMet && f.visited >= headStart && f.probed < headStart+f.visited/share
}

func (f *far) probeAt(n *node) {
	if v := &n.visits[f.lane]; v.probed != f.stamp {
		v.probed, f.probe = f.stamp, append(f.probe, n)
		f.probeMet = f.probeMet || v.reached == f.stamp
	}
}

func (f *far) extendProbe(s *Search) bool {
	list, ok := s.crossings(f.probe[f.probed], nil)
	if !ok {
		return false
	}
	for _, p := range list {
		if p == nil {
			continue
		}
		for _, e := range p.edges {
			f.probeAt(e.to)
		}
	}
	f.probed++
	s.budget.Spend(1)
	return true
}

// trace lists the cells of the best path, from its goal to its start.
func (f *far) trace(s *Search) {
	way := f.bestGoal.back.appendWay(append(s.planner.way[:0], f.best), f.bestGoal.window, f.best)
	slices.Reverse(way)
	first, c := f.bestGoal.window, f.best
	for n := f.bestNode; n != nil; {
		v := &n.visits[f.lane]
		first, c, n = v.across, n.cell, nil
		if v.from != nil {
			v.across.used = true
			way, n = v.from.back.appendWay(way, v.across, c), v.from.node
		}
	}
	start := f.starts[slices.IndexFunc(f.starts, func(t *terminal) bool { return t.corner == first.corner })]
	s.planner.way = start.back.appendWay(way, start.window, c)
	s.budget.Spend(len(s.planner.way) / 32)
}
