package nav

import (
	"cmp"
	"math"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav/internal/search"
	"github.com/hinterland/hinterland/world/nav/internal/solid"
)

// Goal is where an item is to Walk, or to SetOut for.
type Goal struct {
	// To may move from one tick to the next.
	To   world.Pos
	Body Body
	// Speed is in units a tick.
	Speed float64
	// Within and Limit are as in a Request. Walk's default Limit is 2,048, and more for a distant goal.
	Within float64
	Limit  int
}

// walker is what a Map remembers of an item between two calls of Walk.
type walker struct {
	body   Body
	pos    world.Pos // where it was left
	tick   int64
	status Status // of its last search

	path    *Path
	next    int // the point that it is heading for
	pending *Path
	askedAt int64
	aim     world.Vec // the goal of its last search
	stalled int       // ticks
	round   float64   // 1 or -1 for the way that it is going round a mover
}

// The ticks that a walker waits between two searches, after one that fails, and while it
// is held up before it looks for another way. It is forgotten after as many without a Walk.
const (
	searchEvery = 10
	retryAfter  = 60
	patience    = 20
	forgetAfter = 120
)

// Walk takes an item one tick's step towards a goal, round whatever is in the way. Call it in
// every tick. It finds a path, and another when the goal has moved or the way is blocked. The Map
// keeps that path, so a script need save only its goal, and another owner in co-op can carry on.
//
// It returns Walking, Arrived, or why the item has not moved: Searching, NoWay, GaveUp, or
// Blocked by a mover or by ground that has not loaded. It keeps trying, now and then.
func (m *Map) Walk(item world.Item, g Goal) Status {
	from := item.Pos()
	switch {
	case !item.Live() || item.Mirror():
		return Cancelled
	case !(g.Speed >= 0 && g.Within >= 0) || m.check(&g.Body, from, g.To) != nil:
		warn(m.w, errRefused)
		return GaveUp
	case from.Space != g.To.Space:
		return NoWay
	}
	if g.Body.Ignore.IsZero() {
		g.Body.Ignore = item.ID()
	}
	g.Body.Drop = true // paths go through platforms
	k := m.walker(item.ID(), from, &g)
	if m.arrived(from, &g) {
		k.stop()
		return Arrived
	}
	m.plan(k, &g)
	status := m.advance(k, &g)
	if k.pos != from && item.MoveTo(k.pos) != nil {
		return Cancelled
	}
	return status
}

// walker returns that of an item, which has no path if it has been put somewhere else.
func (m *Map) walker(id world.ID, pos world.Pos, g *Goal) *walker {
	k := m.walkers[id]
	if k == nil {
		k = new(walker)
		m.walkers[id] = k
	}
	if k.body != g.Body || k.pos.Dist(pos) > 4*g.Speed {
		k.stop()
	}
	k.body, k.pos, k.tick = g.Body, pos, m.w.Tick()
	return k
}

func (k *walker) stop() {
	if k.pending != nil {
		k.pending.Cancel()
	}
	k.path, k.pending, k.status, k.stalled = nil, nil, 0, 0
}

func (m *Map) arrived(from world.Pos, g *Goal) bool {
	distance := from.Dist(g.To)
	if distance <= closeEnough || distance > g.Within+closeEnough {
		return distance <= closeEnough
	}
	center := g.Body.Bounds.Center()
	a, b := solid.Add(from.Vec(), center), solid.Add(g.To.Vec(), center)
	area := solid.Around(a, b).Grow(solid.Slop)
	if size := area.Size(); max(size.X, size.Y) > maxBodyChunks*m.w.ChunkSize() {
		return m.CanSee(at(from.Space, a), at(from.Space, b))
	}
	return search.InSight(slices.DeleteFunc(m.gather(from.Space, area), func(s solid.Solid) bool { return !g.Body.stoppedBy(s) }), a, b)
}

// plan takes the answer to a walker's search, and starts another if it needs one.
func (m *Map) plan(k *walker, g *Goal) {
	if k.pending != nil {
		if k.pending.Status() == Searching {
			k.pending.redirect(k.pos.Vec(), g.To.Vec())
			return
		}
		k.status = k.pending.Status()
		k.aim, k.path, k.next, k.stalled = k.pending.to, nil, 1, 0
		if k.status == Found {
			k.path = k.pending
			m.join(k)
		}
		k.pending = nil
	}
	if k.path != nil && k.path.Status() == Blocked {
		k.path, k.status = nil, Blocked
	}
	if k.wantsPath(g) {
		k.pos = m.Move(k.body, k.pos, world.Vec{}).Pos // it may have to be pushed out of a wall
		const least, perChunk = 2048, 32
		limit := cmp.Or(g.Limit, least+int(perChunk*min(k.pos.Dist(g.To)/m.w.ChunkSize(), 1<<16)))
		k.pending, k.askedAt = m.Find(Request{From: k.pos, To: g.To, Body: g.Body, Within: g.Within, Limit: limit}), k.tick
	}
}

// join sends a walker back to the start of its new path if it has moved on, and a corner now hides the next point.
func (m *Map) join(k *walker) {
	if points := k.path.Points(); points[0] != k.pos.Vec() {
		if hit, blocked := m.Sweep(k.body, k.pos, solid.Sub(points[1], k.pos.Vec())); blocked && !hit.Unloaded {
			k.next = 0
		}
	}
}

// aimedAt reports whether the answer to a walker's last search holds for a goal.
func (k *walker) aimedAt(g *Goal) bool { return solid.Dist(k.aim, g.To.Vec()) <= g.Within+closeEnough }

func (k *walker) wantsPath(g *Goal) bool {
	waited := k.tick - k.askedAt
	strayed := solid.Dist(k.aim, g.To.Vec()) > k.pos.Dist(g.To)/4
	switch {
	case k.status == 0 || k.status == Blocked || waited < 0:
		return true
	case k.path == nil:
		return waited >= retryAfter || !k.aimedAt(g) && waited >= searchEvery
	}
	return waited >= searchEvery && (strayed || k.stalled >= patience || k.next == len(k.path.Points()))
}

// advance moves a walker along its path. Past the end of that, it heads straight for the goal.
func (m *Map) advance(k *walker, g *Goal) Status {
	if k.path == nil {
		if (k.status == NoWay || k.status == GaveUp) && k.aimedAt(g) {
			return k.status
		}
		return Searching
	}
	points, start := k.path.Points(), k.pos
	for left := g.Speed; left > 0; k.next++ {
		target := g.To.Vec()
		if k.next < len(points) {
			target = points[k.next]
		}
		delta := solid.Sub(target, k.pos.Vec())
		length := solid.Length(delta)
		if length > left {
			delta = solid.Scale(delta, left/length)
		}
		k.pos = m.step(k, delta)
		if solid.Dist(k.pos.Vec(), target) > closeEnough || k.next == len(points) {
			break
		}
		left -= length
		if k.next == len(points)-1 && m.arrived(k.pos, g) {
			left = 0
		}
	}
	if start.Dist(k.pos) < g.Speed/16 && !m.arrived(k.pos, g) {
		k.stalled++
		return Blocked
	}
	k.stalled = 0
	return Walking
}

// step returns where a walker gets to. Its path may go through a mover, which it then follows round.
func (m *Map) step(k *walker, delta world.Vec) world.Pos {
	moved := m.Move(k.body, k.pos, delta)
	other, normal := moved.Hit.Item, moved.Hit.Normal
	if !other.Live() || m.items.forPaths(other.Kind()) {
		k.round = 0
		return moved.Pos
	}
	if k.round == 0 {
		k.round = math.Copysign(1, solid.Cross(normal, delta))
	}
	left := k.round * (solid.Length(delta) - k.pos.Dist(moved.Hit.Pos))
	aside := m.Move(k.body, moved.Hit.Pos, world.Vec{X: -normal.Y * left, Y: normal.X * left})
	if aside.Blocked && !aside.Hit.Item.Live() { // a wall closes this side
		k.round = -k.round
	}
	return aside.Pos
}

func (m *Map) forgetWalkers() {
	for id, k := range m.walkers {
		if m.w.Tick()-k.tick > forgetAfter {
			k.stop()
			delete(m.walkers, id)
		}
	}
}
