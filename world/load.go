package world

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/worker"
)

// From minLoads to maxLoads groups are being read or wait to be admitted. Few
// keep the order fresh and the memory low; many get a crowd of small groups in quickly.
const minLoads, maxLoads = 32, 512

// loader takes groups from Loading to Loaded: a worker fetches each, and then
// frames admit its items within their budgets.
type loader struct {
	queue    *worker.Queue
	wanted   []*load // not yet started; the most urgent last, when sorted
	sortedAt int64   // the frame, or -1 if some were added since
	turn     int     // where in wanted the next exchange begins
	room     int     // for loads under way
	keptUp   bool    // the last frame admitted all that was ready
	fetching int
	ready    []*load     // fetched; the first may be partly admitted
	failed   []*load     // to be tried again
	spare    [][]arrival // emptied, for the next fetches to fill
}

// load is one attempt to fill a group.
type load struct {
	group   *group
	urgency float64 // the lower the sooner
	retryAt int64
	// left has what went from the group after the fetch began, which may still list it.
	left map[ID]struct{}

	fetch    *fetch
	later    []func() // news of the group that came after its grant
	content  *content // once it is all read
	begun    bool
	restored int
	asleep   []newcomer
}

// current reports whether the group still wants this attempt.
func (l *load) current() bool { return l.group.load == l }

func (g *group) forget(id ID) {
	if l := g.load; l != nil && l.fetch != nil {
		if l.left == nil {
			l.left = make(map[ID]struct{})
		}
		l.left[id] = struct{}{}
	}
}

// request starts a load of g, in place of any that it has.
func (w *World) request(g *group) {
	w.abort(g)
	g.load = &load{group: g}
	w.loader.want(g.load)
}

func (w *World) abort(g *group) {
	if g.load = nil; w.coop != nil {
		delete(w.coop.claiming, g.Key())
	}
}

func (l *loader) want(next *load) { l.wanted, l.sortedAt = append(l.wanted, next), -1 }

// loading counts the loads that have yet to finish.
func (w *World) loading() int {
	n := len(w.loader.wanted) + w.loader.fetching + len(w.loader.ready)
	if w.coop != nil {
		n += len(w.coop.claiming) + len(w.coop.blocked)
	}
	return n
}

func (l *loader) busy() bool { return len(l.wanted)+l.fetching+len(l.ready) > 0 }

func (l *loader) canStart() bool { return len(l.wanted) > 0 && l.fetching+len(l.ready) < l.room }

// startLoads hands the nearest groups to the workers.
func (w *World) startLoads() {
	l := &w.loader
	l.failed = slices.DeleteFunc(l.failed, func(again *load) bool {
		if again.current() && again.retryAt <= w.frame {
			w.request(again.group)
		}
		return !again.current()
	})
	if l.fetching == 0 && l.keptUp && len(l.wanted) > l.room {
		l.room = min(2*l.room, maxLoads)
	} else {
		l.room = max(l.room/2, minLoads)
	}
	const resortEvery = 8 // frames; viewers move meanwhile
	if len(l.wanted) > sortedAtOnce || l.canStart() && (l.sortedAt < 0 || w.frame-l.sortedAt >= resortEvery) {
		w.sortWanted()
	}
	if w.feedWorkers(); w.cfg.Synchronous {
		w.crew.Collect()
	}
}

func (w *World) feedWorkers() {
	l := &w.loader
	for l.canStart() {
		last := len(l.wanted) - 1
		next := l.wanted[last]
		if l.wanted[last], l.wanted = nil, l.wanted[:last]; next.current() {
			w.startLoad(next)
		}
	}
}

// sortedAtOnce bounds the wanted loads that one frame looks at.
const sortedAtOnce = 1024

// sortWanted puts the most urgent loads last. Of a long list it sorts only the
// end, and exchanges the least urgent of those for others, in turn.
func (w *World) sortWanted() {
	l := &w.loader
	rest := max(len(l.wanted)-sortedAtOnce, 0)
	for i := range min(rest, sortedAtOnce/2) {
		l.turn = (l.turn + 1) % rest
		l.wanted[rest+i], l.wanted[l.turn] = l.wanted[l.turn], l.wanted[rest+i]
	}
	crowded := len(l.wanted) > sortedAtOnce/4
	end := slices.DeleteFunc(l.wanted[rest:], func(next *load) bool { return !next.current() || crowded && next.skip() })
	for _, next := range end {
		next.urgency = w.urgency(next.group)
	}
	slices.SortStableFunc(end, func(a, b *load) int { return cmp.Compare(b.urgency, a.urgency) })
	l.wanted, l.sortedAt = l.wanted[:rest+len(end)], w.frame
}

// skip takes a chunk that is no longer wanted through its states unread, and
// unknown to the game. Otherwise a viewer could want groups faster than they load, for ever.
func (l *load) skip() bool {
	g := l.group
	if g.begun || g.Key().Class != wigroup.Chunk || !g.UnloadRequested() || g.Waiting()+len(g.waiters) > 0 {
		return false
	}
	for range g.Children() {
		return false
	}
	g.FinishLoading()
	g.BeginUnloading()
	g.FinishUnloading()
	return true
}

// urgency is a chunk's distance from the nearest viewer, in units of how far it
// can be seen. Other groups are asked for by something already near.
func (w *World) urgency(g *group) float64 {
	key := g.Key()
	if key.Class != wigroup.Chunk {
		return 0
	}
	nearest := math.Inf(1)
	for _, eye := range w.eyes {
		if eye.Space == key.Name {
			nearest = min(nearest, g.limits.Dist(eye.Vec()))
		}
	}
	return nearest / (w.catalog.grid.MaxRadius(key.Level) * w.viewDistance)
}

func (w *World) startLoad(l *load) {
	if w.coop != nil && w.coop.releasing[l.group.Key()] {
		w.coop.blocked = append(w.coop.blocked, l)
		return
	}
	if l.fetch == nil {
		l.fetch, l.group.begun = w.newFetch(l.group), true
	}
	f, solo := l.fetch, w.coop == nil
	w.loader.fetching++
	w.loader.queue.Start(func(ctx context.Context) func() {
		if f.grant != nil {
			f.readGrant()
		} else if f.readSource(ctx); solo {
			f.readProfile(ctx)
		}
		return func() { w.fetched(l) }
	})
}

func (w *World) newFetch(g *group) *fetch {
	key := g.Key()
	if owner := w.find(key.Owner); owner != nil {
		g.owner = owner.asOwner()
	}
	f := &fetch{
		source: w.cfg.Source, profile: w.profile, catalog: w.catalog,
		request: Request{Group: key, Owner: g.owner, catalog: w.catalog},
		pending: journal.Pending(key, w.saver.cut, w.saver.open),
	}
	if n := len(w.loader.spare); n > 0 && key.Level == 0 && key.Class == wigroup.Chunk {
		f.items, w.loader.spare = w.loader.spare[n-1], w.loader.spare[:n-1]
	}
	if key.Class == wigroup.Chunk {
		f.request.Space, f.request.Bounds = key.Name, w.catalog.grid.Bounds(key)
	}
	return f
}

func (w *World) fetched(l *load) {
	w.loader.fetching--
	switch f := l.fetch; {
	case !l.current():
	case w.coop != nil && f.grant == nil && f.failure == nil:
		w.claim(l)
	default:
		l.content = &f.content
		w.loader.ready = append(w.loader.ready, l)
	}
}

// recycle keeps a few lists of arrivals, which would otherwise be most of streaming's garbage.
func (l *loader) recycle(items []arrival) {
	const lists, longest = 3, 1 << 12
	if cap(items) > 0 && cap(items) <= longest {
		l.spare = append(l.spare, items[:0])
	}
	if keep := lists + len(l.wanted); len(l.spare) > keep {
		l.spare = slices.Delete(l.spare, keep, len(l.spare))
	}
}

// backoff returns the frames to wait after some failures in a row.
func backoff(failures int) int64 { return 15 << min(failures, 5) }
