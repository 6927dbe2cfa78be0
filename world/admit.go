package world

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/idmap"
)

// admitSome brings fetched groups to life while the budget lasts.
func (w *World) admitSome(b *budget.Meter) {
	l := &w.loader
	for len(l.ready) > 0 && b.Left() {
		if next := l.ready[0]; next.current() && !w.admit(next, b) {
			break
		}
		if l.ready = slices.Delete(l.ready, 0, 1); !w.cfg.Synchronous && !w.saver.paused {
			w.feedWorkers()
		}
	}
	l.keptUp = len(l.ready) == 0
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
		if w.seenWithin(g.Key(), 0) {
			w.stats.LateGroups++
		}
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
