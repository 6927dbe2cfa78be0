// Package search finds paths among solids, a little in each frame. It knows nothing of a world.
//
// A grid of any kind is a lattice of cells (lattice.go), which is cut into windows as searches
// come to them (window.go). A short path is looked for cell by cell (near.go). A long one
// is looked for among the portals between windows (graph.go, far.go). Either is then
// straightened (smooth.go). A change to the solids drops only the windows that it touches.
//
// A search that lacks some land waits for it, so its answer does not depend on what is read first.
package search

import (
	"iter"
	"slices"

	"github.com/hinterland/hinterland/world/nav/internal/solid"
	"github.com/hinterland/hinterland/world/tile"
)

// Land is the solids that paths go among. It reads them in its own time.
type Land interface {
	// Append appends those that may overlap an area. If some are not yet known, it asks for them and ok is false.
	Append(found []solid.Solid, space string, area solid.Rect) (_ []solid.Solid, ok bool, _ error)
	// Want asks for an area that may soon be needed.
	Want(space string, area solid.Rect)
	// Grid returns that for a path between two points. Ok is as for Append.
	Grid(space string, from, to solid.Vec) (_ tile.Grid, ok bool, _ error)
	// HasCosts reports whether any solid so far has had a cost.
	HasCosts() bool
	// Clock returns its time, and the time up to which it has read all changes.
	Clock() (now, current int64)
}

// Budget is world.Budget.
type Budget interface {
	Spend(units int)
	Left() bool
}

type unlimited struct{}

func (unlimited) Spend(int)  {}
func (unlimited) Left() bool { return true }

// Bounds on what a Planner remembers.
const (
	maxGraphs  = 64
	maxWindows = 1 << 14
	maxChanges = 1 << 10
)

// briefLimit is the largest Limit of a search that may use any lane. Longer ones leave half of them free.
const briefLimit = 1 << 13

// Planner works on searches in the order of asking, except that none waits behind one that is far longer.
type Planner struct {
	land Land

	queue  []*Search // at any stage but searchingFar; only the first may be searchingNear
	parked []*Search // waiting for the land
	// brief and long wait for a lane.
	brief, long []*Search
	running     [lanes]*Search
	turn        int
	slice       share

	near near
	far  [lanes]far

	graphs  []*graph // the last used first
	windows []keptWindow
	changes changes

	way      []cell // of the path that has just been found, from its goal to its start
	scratch  flood
	gathered []solid.Solid
}

type keptWindow struct {
	*graph
	*window
}

// New returns a Planner with nothing to do.
func New(land Land) *Planner {
	p := &Planner{land: land}
	for i := range p.far {
		p.far[i].lane = i
	}
	return p
}

// Find starts a search, which takes account of all changes so far.
func (p *Planner) Find(r Request) *Search {
	now, _ := p.land.Clock()
	s := &Search{Request: r, planner: p, status: Searching, askedAt: now}
	p.queue = append(p.queue, s)
	return s
}

// CancelAll cancels every search that has no answer yet.
func (p *Planner) CancelAll() {
	for _, s := range slices.Concat(p.queue, p.parked, p.brief, p.long, p.running[:]) {
		if s != nil {
			s.Cancel()
		}
	}
}

// Changed tells that the solids in an area have.
func (p *Planner) Changed(space string, area solid.Rect) {
	p.changes.add(space, area)
	p.Forget(space, area)
}

// Forget drops what depends on the solids in an area.
func (p *Planner) Forget(space string, area solid.Rect) {
	for _, g := range p.graphs {
		if g.space == space {
			g.dropOver(area)
		}
	}
}

// Wake tells that the land has read more.
func (p *Planner) Wake() {
	for _, s := range p.running {
		if s != nil {
			s.waiting = false
		}
	}
	p.queue, p.parked = append(p.queue, p.parked...), p.parked[:0]
}

// Step works while the budget lasts and there is something to do. The queue and each lane take turns.
func (p *Planner) Step(b Budget) {
	for idle := 0; idle <= lanes && b.Left(); idle++ {
		p.turn = (p.turn + 1) % (lanes + 1)
		slice := &p.slice
		*slice = share{b, 256}
		if p.turn == lanes && p.stepQueue(slice) || p.turn < lanes && p.stepLane(p.turn, slice) {
			idle = -1
		}
	}
}

// share is a turn's part of a Budget.
type share struct {
	whole Budget
	units int
}

func (s *share) Left() bool { return s.units > 0 && s.whole.Left() }

func (s *share) Spend(units int) {
	s.units -= units
	s.whole.Spend(units)
}

// advance works on a search until it pauses, ends, or enters or leaves the stage that needs a lane.
func advance(s *Search, lane *far, b Budget) {
	s.budget, s.waiting, s.built = b, false, false
	for going := true; going && s.status == Searching && (s.stage == searchingFar) == (lane != nil); {
		going = s.step(lane)
	}
	if s.status == Searching && s.err != nil {
		s.finish(GaveUp, s.err)
	}
	b.Spend(1)
}

func (p *Planner) stepQueue(b Budget) (worked bool) {
	_, current := p.land.Clock()
	for ; len(p.queue) > 0 && b.Left(); worked = true {
		s := p.queue[0]
		if s.askedAt >= current && s.status == Searching {
			s.waiting = true
		} else {
			advance(s, nil, b)
		}
		switch {
		case s.status != Searching:
		case s.stage == searchingFar && s.Limit <= briefLimit:
			p.brief = append(p.brief, s)
		case s.stage == searchingFar:
			p.long = append(p.long, s)
		case !s.waiting:
			return true
		default:
			if s.stage == searchingNear {
				s.stage = tryingStraight
			}
			p.parked = append(p.parked, s)
		}
		p.queue[0], p.queue = nil, p.queue[1:]
	}
	return worked
}

func (p *Planner) stepLane(lane int, b Budget) (worked bool) {
	if p.running[lane] == nil {
		from := &p.brief
		if lane < lanes/2 && len(p.long) > 0 {
			from = &p.long
		}
		if len(*from) == 0 {
			return false
		}
		p.running[lane], (*from)[0], *from = (*from)[0], nil, (*from)[1:]
		p.far[lane].reset()
	}
	s := p.running[lane]
	if _, current := p.land.Clock(); (s.waiting || s.askedAt >= current) && s.status == Searching {
		return false
	}
	advance(s, &p.far[lane], b)
	if s.stage != searchingFar {
		p.running[lane] = nil
		p.dropOrphans()
	}
	if s.stage != searchingFar && s.status == Searching {
		p.queue = slices.Insert(p.queue, min(1, len(p.queue)), s) // it has waited its turn once
	}
	return true
}

func (p *Planner) dropOrphans() {
	for _, g := range p.graphs {
		g.dropOrphans(func(n *node) bool {
			for lane, s := range p.running {
				if s != nil && p.far[lane].knows(n) {
					return true
				}
			}
			return false
		})
	}
}

func (p *Planner) graph(key graphKey) *graph {
	i := slices.IndexFunc(p.graphs, func(g *graph) bool { return g.graphKey == key })
	if i < 0 {
		i, p.graphs = len(p.graphs), append(p.graphs, &graph{graphKey: key, metric: newMetric(&key.lattice), windows: make(map[cell]*window), nodes: make(map[cell]*node)})
	}
	g := p.graphs[i]
	copy(p.graphs[1:], p.graphs[:i])
	p.graphs[0] = g
	if len(p.graphs) > maxGraphs {
		p.graphs = p.graphs[:maxGraphs]
	}
	return g
}

// keep adds a window to its graph. If there are then too many, the oldest that has not been used again goes.
func (p *Planner) keep(g *graph, w *window) {
	g.windows[w.corner] = w
	p.windows = append(p.windows, keptWindow{g, w})
	for len(p.windows) > maxWindows || p.windows[0].dropped {
		oldest := p.windows[0]
		p.windows[0], p.windows = keptWindow{}, p.windows[1:]
		switch {
		case oldest.dropped:
		case oldest.used || oldest.window == w:
			oldest.used, p.windows = false, append(p.windows, oldest)
		default:
			oldest.drop(oldest.window)
		}
	}
}

// changes has the areas in which solids last changed, for paths to try themselves against.
type changes struct {
	count int64
	last  [maxChanges]struct {
		space string
		area  solid.Rect
	}
}

func (c *changes) add(space string, area solid.Rect) {
	entry := &c.last[c.count%maxChanges]
	entry.space, entry.area = space, area
	c.count++
}

// since yields the changes, after a count, that overlap an area. If it has lost some, it yields that whole area.
func (c *changes) since(count int64, space string, area solid.Rect) iter.Seq[solid.Rect] {
	return func(yield func(solid.Rect) bool) {
		if c.count-count > maxChanges {
			yield(area)
			return
		}
		for ; count < c.count; count++ {
			if entry := &c.last[count%maxChanges]; entry.area.Overlaps(area) && entry.space == space && !yield(entry.area) {
				return
			}
		}
	}
}
