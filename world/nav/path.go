package nav

import (
	"cmp"
	"fmt"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav/internal/search"
	"github.com/hinterland/hinterland/world/nav/internal/solid"
	"github.com/hinterland/hinterland/world/nav/internal/survey"
	"github.com/hinterland/hinterland/world/tile"
)

// Status is how a Path or a Walk stands.
type Status uint8

// The statuses.
const (
	// Searching has no answer yet.
	Searching = Status(search.Searching)
	// Found has its Points.
	Found = Status(search.Found)
	// NoWay means that no path exists, as the land now is.
	NoWay = Status(search.NoWay)
	// GaveUp means that one might: the search came to its Limit, or could not be made.
	GaveUp = Status(search.GaveUp)
	// Blocked was Found, but something has been put in its way since.
	Blocked = Status(search.Blocked)
	// Cancelled was, before it had an answer.
	Cancelled = Status(search.Cancelled)
	// Walking and Arrived come only from Map.Walk and Map.SetOut.
	Walking = Cancelled + 1
	Arrived = Cancelled + 2
)

// String returns the constant's name.
func (s Status) String() string {
	if s < Searching || s > Arrived {
		return fmt.Sprintf("Status(%d)", s)
	}
	return [...]string{"Searching", "Found", "NoWay", "GaveUp", "Blocked", "Cancelled", "Walking", "Arrived"}[s-Searching]
}

// Request asks for a path.
type Request struct {
	From, To world.Pos
	Body     Body
	// Within lets the path end that far short of To, if no Wall hides To from there. That is how to
	// reach something solid, or something in a place too tight for the Body. Up to 8 cells count.
	Within float64
	// Limit is how many nodes the search may visit before it gives up. The default is 65,536.
	// A square of 16 by 16 cells has about 8, and a search over open ground visits few squares beside its path.
	Limit int
	// EveryCell asks for each cell on the way, where otherwise the path is straightened.
	EveryCell bool
}

const defaultLimit = 1 << 16

// Path is a search and its answer. One that is no longer wanted can simply be dropped,
// though Cancel spares the rest of the search.
type Path struct {
	search   *search.Search
	from, to world.Vec
	center   world.Vec // of its body
	points   []world.Vec
}

// Find starts a search, across loaded and unloaded land alike, with every change so far. It
// goes on in each Update or Stream, within the world's budget, and Settle finishes it.
func (m *Map) Find(r Request) *Path {
	if err := m.checkRequest(&r); err != nil {
		return &Path{search: search.Ended(search.GaveUp, err)}
	}
	if r.From.Space != r.To.Space {
		return &Path{search: search.Ended(search.NoWay, errOtherSpace)}
	}
	if m.planner == nil {
		m.startPlanner()
	}
	body, center := r.Body.shape()
	return &Path{from: r.From.Vec(), to: r.To.Vec(), center: center, search: m.planner.Find(search.Request{
		Space: r.From.Space, From: solid.Add(r.From.Vec(), center), To: solid.Add(r.To.Vec(), center),
		Body: body, Within: r.Within, Limit: cmp.Or(r.Limit, defaultLimit), EveryCell: r.EveryCell,
	})}
}

func (m *Map) checkRequest(r *Request) error {
	if !(r.Within >= 0) || r.Limit < 0 {
		return fmt.Errorf("its Within, %g, and its Limit, %d, cannot be negative", r.Within, r.Limit)
	}
	if grid := m.rules.Grid; grid != (tile.Grid{}) {
		if err := grid.Check(); err != nil {
			return fmt.Errorf("the rules' Grid: %w", err)
		}
	}
	return m.check(&r.Body, r.From, r.To)
}

func (m *Map) startPlanner() {
	cfg := survey.Config{Tiles: m.tiles.digest, Item: m.items.stored, Grid: m.rules.Grid}
	if len(m.rules.Items) > 0 {
		cfg.Kinds = m.items.forPaths
	}
	m.survey = survey.New(m.w, cfg)
	m.planner = search.New(m.survey)
}

// Status returns Searching, Found, NoWay, GaveUp, Blocked or Cancelled. Only Searching and
// Found ever change. A wall that is built across the path counts within a few frames.
func (p *Path) Status() Status { return Status(p.search.Status()) }

// Err says why the Status is NoWay or GaveUp.
func (p *Path) Err() error { return p.search.Err() }

// Cancel ends the search, if it has no answer yet.
func (p *Path) Cancel() { p.search.Cancel() }

// Points returns the places that the body goes straight between, from its start to its
// end, or nil if no path has been found. There are at least two. They are not a copy.
func (p *Path) Points() []world.Vec {
	centers := p.search.Points()
	if p.points != nil || len(centers) == 0 {
		return p.points
	}
	p.points = make([]world.Vec, max(len(centers), 2))
	for i := range p.points {
		p.points[i] = solid.Sub(centers[min(i, len(centers)-1)], p.center)
	}
	p.points[0] = p.from
	if last := &p.points[len(p.points)-1]; solid.Dist(*last, p.to) <= closeEnough {
		*last = p.to
	}
	return p.points
}

// closeEnough is the distance at which two places count as one.
const closeEnough = 8 * solid.Slop

// Length returns that of the Points, whatever they cost.
func (p *Path) Length() (length float64) {
	points := p.Points()
	for i := 1; i < len(points); i++ {
		length += solid.Dist(points[i-1], points[i])
	}
	return length
}

// redirect gives a search other ends, unless it has begun.
func (p *Path) redirect(from, to world.Vec) {
	if p.search.Redirect(solid.Add(from, p.center), solid.Add(to, p.center)) {
		p.from, p.to = from, to
	}
}
