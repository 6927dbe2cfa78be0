package world

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/hinterland/hinterland/internal/budget"
	"github.com/hinterland/hinterland/internal/idmap"
	"github.com/hinterland/hinterland/internal/journal"
	"github.com/hinterland/hinterland/internal/worker"
	"github.com/hinterland/hinterland/wigroup"
)

// maxLoads bounds the groups that are being read or wait to be admitted, and
// with that the memory that they hold.
const maxLoads = 32

// loader takes groups from Loading to Loaded: a worker fetches each, and then
// frames admit its items within their budgets.
type loader struct {
	queue    *worker.Queue
	wanted   []*load // not yet started; the most urgent last, when sorted
	sortedAt int64   // the frame, or -1 if some were added since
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

func (l *loader) canStart() bool { return len(l.wanted) > 0 && l.fetching+len(l.ready) < maxLoads }

// startLoads hands the nearest groups to the workers.
func (w *World) startLoads() {
	l := &w.loader
	l.failed = slices.DeleteFunc(l.failed, func(again *load) bool {
		if again.current() && again.retryAt <= w.frame {
			w.request(again.group)
		}
		return !again.current()
	})
	const resortEvery = 8 // frames; viewers move meanwhile
	if l.canStart() && (l.sortedAt < 0 || w.frame-l.sortedAt >= resortEvery) {
		for _, next := range l.wanted {
			next.urgency = w.urgency(next.group)
		}
		slices.SortStableFunc(l.wanted, func(a, b *load) int { return cmp.Compare(b.urgency, a.urgency) })
		l.sortedAt = w.frame
	}
	for l.canStart() {
		last := len(l.wanted) - 1
		next := l.wanted[last]
		if l.wanted[last], l.wanted = nil, l.wanted[:last]; next.current() {
			w.startLoad(next)
		}
	}
	if w.cfg.Synchronous {
		w.crew.Collect()
	}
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
		l.fetch = w.newFetch(l.group)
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

// admitSome brings fetched groups to life while the budget lasts.
func (w *World) admitSome(b *budget.Meter) {
	l := &w.loader
	for len(l.ready) > 0 && b.Left() {
		if next := l.ready[0]; next.current() && !w.admit(next, b) {
			return
		}
		l.ready = slices.Delete(l.ready, 0, 1)
	}
}

// admit reports whether the group is done. Every item is there before any hook
// runs, and saved items have their names before new ones choose.
func (w *World) admit(l *load, b *budget.Meter) bool {
	g, c := l.group, l.content
	if grant := l.fetch.grant; grant != nil && !l.begun {
		l.begun, g.owned, g.edits, g.revision = true, grant.Owned, c.edits, 0
		w.noteOwner(g, grant)
		if w.dropStale(g, c); g.State().Usable() { // it is in view, so it changes hands at once
			b = new(budget.Meter)
		}
	}
	g.Expect(len(c.items) - l.restored)
	for ; l.restored < len(c.items) && !g.void; l.restored++ {
		if !b.Left() {
			return false
		}
		if l.restored%idmap.Batch == 0 {
			w.warm(c.items[l.restored:])
		}
		w.restore(l, &c.items[l.restored])
		b.Spend(1)
	}
	if g.revision == 0 && c.failure == nil {
		w.installTiles(g, c.tiles)
	}
	for g.Waiting() > 0 || len(g.waiters)+len(l.asleep) > 0 {
		if !b.Left() {
			return false
		}
		w.admitOne(l)
		b.Spend(1)
	}
	w.finishLoad(l)
	b.Spend(4)
	return true
}

func (w *World) warm(next []arrival) {
	ids := make([]ID, 0, idmap.Batch)
	for i := range min(len(next), idmap.Batch) {
		ids = append(ids, next[i].ID)
	}
	w.byID.Warm(ids)
}

func (w *World) restore(l *load, a *arrival) {
	if _, left := l.left[a.ID]; left && w.coop == nil {
		return
	}
	if it := w.bringIn(a, l.group); it != nil {
		if l.asleep == nil {
			l.asleep = make([]newcomer, 0, len(l.content.items))
		}
		l.asleep = append(l.asleep, newcomer{it.handle, Streamed})
	}
}

func (w *World) createFrom(a *arrival, g *group) *item {
	it := w.create(&a.StackItem, a.kind, g)
	w.seat(it, a)
	return it
}

// seat gives an item its name and its standing in its group.
func (w *World) seat(it *item, a *arrival) {
	g := it.group
	if it.flags = it.flags&^mirror | a.flags; w.coop != nil && !g.owned {
		w.demote(it)
	}
	if !a.posted {
		g.Restore(it.handle, a.Name)
		return
	}
	if g.Add(it.handle, a.Name); !it.is(mirror) {
		w.touch(it) // to save the name that it gets
	}
}

// admitOne names an item that waits, or else wakes one.
func (w *World) admitOne(l *load) {
	g := l.group
	if _, named := g.Admit(); named {
		return
	}
	var next newcomer
	if len(l.asleep) > 0 {
		next, l.asleep = l.asleep[0], l.asleep[1:]
	} else {
		next, g.waiters = g.waiters[0], g.waiters[1:]
	}
	it := w.resolve(next.handle)
	switch {
	case it == nil || it.group != g:
	case it.is(awake):
		w.adoptChildren(it)
	case w.strays(it):
		w.rehome(it)
	default:
		w.wake(it, next.cause)
	}
}

func (w *World) finishLoad(l *load) {
	g, c := l.group, l.content
	for _, warning := range c.warnings {
		w.warn(warning)
	}
	for _, a := range c.actions {
		if _, delivered := l.left[a.ID]; !delivered && !g.void && w.receiving(g.Key()) != nil {
			w.resend(g.Key(), a)
		}
	}
	g.load, g.waiters, g.err = nil, nil, nil
	w.loader.recycle(c.items)
	if err := cmp.Or(c.failure, c.damage); err != nil {
		g.err = fmt.Errorf("load group %v: %w", g.Key(), err)
		w.emit(Event{Type: LoadFailed, Group: g.Key(), Err: g.err})
	}
	if c.failure != nil && !g.owned {
		g.load = &load{group: g, retryAt: w.frame + backoff(g.failures)}
		g.failures++
		w.loader.failed = append(w.loader.failed, g.load)
	}
	if g.State() == wigroup.Loading {
		w.stats.GroupsLoaded++
		w.noteIfLate(g)
		w.emit(Event{Type: GroupLoaded, Group: g.Key()})
		g.FinishLoading()
	}
	if hold := g.arrivals; hold != nil {
		g.arrivals = nil
		hold.Release()
	}
	for _, f := range l.later {
		f()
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
