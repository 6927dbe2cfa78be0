package search

import "math/bits"

const (
	// nearCells is how far apart the ends of a path may be for it to be looked for cell by cell,
	// and nearLimit how many cells that looks at. Portals would lengthen so short a path by too much.
	nearCells = 48
	nearLimit = 1536
)

// near is A* over cells. A Planner has one, so it must not wait for the land.
type near struct {
	pages   []*page // those in use, and beyond the length some that are spare
	open    heap
	visited int
	// best is the goal that gives the cheapest path so far.
	best     end
	bestCost float32
	seeded   int
}

// page is a search's notes on the cells of one window, but for its far sides.
type page struct {
	*window
	number uint32
	flood
	state  [slots]uint8
	around [8]*page
}

// The states of a cell, as bits.
const (
	closed = 1 << iota
	isGoal
)

// finished is the number, on a heap, of the best path so far.
const finished = 0

func (n *near) reset() {
	for _, p := range n.pages {
		p.window = nil
	}
	*n = near{pages: n.pages[:0], open: n.open[:0], bestCost: unreached}
}

// page returns that of a cell, or nil if the search must pause.
func (n *near) page(s *Search, c cell) *page {
	corner := cornerOf(c)
	for _, p := range n.pages {
		if p.corner == corner {
			return p
		}
	}
	w := s.window(corner)
	if w == nil {
		return nil
	}
	count := len(n.pages)
	if count == cap(n.pages) || n.pages[:count+1][count] == nil {
		n.pages = append(n.pages, new(page))
	}
	n.pages = n.pages[:count+1]
	p := n.pages[count]
	p.window, p.number, p.state, p.around = w, uint32(count), [slots]uint8{}, [8]*page{}
	for i := range p.flood.cost {
		p.flood.cost[i] = unreached
	}
	for _, goal := range s.goals {
		if cornerOf(goal.cell) == corner {
			p.state[p.slot(goal.cell)] = isGoal
		}
	}
	return p
}

func (n *near) reach(s *Search, p *page, c cell, cost float32, back uint8) {
	at := p.slot(c)
	if cost < p.flood.cost[at]*almost {
		p.flood.cost[at], p.back[at] = cost, back
		const tieBreak = 1.001 // of equal ways, it follows one to the end
		n.open.push(cost+float32(s.estimate(c)*tieBreak), p.number*slots+uint32(at))
	}
}

// run searches until it has an answer or must pause. GaveUp leaves the answer to the coarse search.
func (n *near) run(s *Search) Status {
	for ; n.seeded < len(s.starts); n.seeded++ {
		start := s.starts[n.seeded]
		p := n.page(s, start.cell)
		if p == nil {
			return Searching
		}
		n.reach(s, p, start.cell, start.cost, root)
	}
	for len(n.open) > 0 {
		number := n.open.top()
		if number == finished {
			n.trace(s)
			return Found
		}
		p, at := n.pages[number/slots], slot(number%slots)
		switch {
		case p.state[at]&closed != 0:
			n.open.pop()
		case n.visited == nearLimit:
			return GaveUp
		case !s.budget.Left() || !n.expand(s, p, at):
			return Searching
		}
	}
	return NoWay
}

// expand closes the cell on top of the heap, or reports false if the search must pause.
func (n *near) expand(s *Search, p *page, at slot) bool {
	c := p.cell(at)
	var pages [8]*page
	for left := p.links[at]; left != 0; left &= left - 1 {
		i := bits.TrailingZeros8(left) & 7
		pages[i] = p
		if to := c.add(steps[i]); cornerOf(to) != p.corner {
			if p.around[i] == nil || p.around[i].corner != cornerOf(to) {
				p.around[i] = n.page(s, to)
			}
			pages[i] = p.around[i]
		}
		if pages[i] == nil {
			return false
		}
	}
	n.open.pop()
	n.visited++
	s.budget.Spend(1)
	p.state[at] |= closed
	cost := p.flood.cost[at]
	for left := p.links[at]; left != 0; left &= left - 1 {
		i := bits.TrailingZeros8(left) & 7
		n.reach(s, pages[i], c.add(steps[i]), cost+p.stepCost(at, slot(int(at)+strides[i]), s.graph.length[i]), uint8(i^4))
	}
	if p.state[at]&isGoal != 0 {
		if goal := endAt(s.goals, c); cost+goal.cost < n.bestCost {
			n.best, n.bestCost = goal, cost+goal.cost
			n.open.push(n.bestCost, finished)
		}
	}
	return true
}

func (n *near) trace(s *Search) {
	c := n.best.cell
	s.planner.way = append(s.planner.way[:0], c)
	for p := n.page(s, c); p.back[p.slot(c)] != root; p = n.page(s, c) {
		c = c.add(steps[p.back[p.slot(c)]])
		s.planner.way = append(s.planner.way, c)
	}
}
