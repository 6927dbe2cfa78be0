package load

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/idmap"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/worlditem"
)

// Admit brings fetched groups to life while the budget lasts. Unless streaming is
// paused, it keeps the workers supplied meanwhile.
func (l *Loader) Admit(b *budget.Meter, paused bool) {
	for len(l.ready) > 0 && b.Left() {
		if next := l.ready[0]; next.current() && !l.admit(next, b) {
			break
		}
		l.ready = slices.Delete(l.ready, 0, 1)
		if !l.cfg.Workers.Inline() && !paused {
			l.feedWorkers()
		}
	}
	l.finishRecalls()
	l.holdAnchors()
}

// admit reports whether the group is done. Every item is there before any hook
// runs, and saved items have their names before new ones choose.
func (l *Loader) admit(a *attempt, b *budget.Meter) bool {
	g, f := a.group.Group, a.fetch
	if !a.begun && f.granted() && !g.Owned {
		l.takeLease(g, f)
		if g.State().Usable() { // it is in view, so it changes hands at once
			b = new(budget.Meter)
		}
	}
	a.begun = true
	g.Expect(len(f.items) - a.restored)
	for ; a.restored < len(f.items) && !g.Void(); a.restored++ {
		if !b.Left() {
			return false
		}
		l.restore(a)
		b.Spend(1)
	}
	if !a.hasTiles && f.failure == nil {
		a.hasTiles = true
		l.cfg.Ground.Install(g, f.tiles)
	}
	for g.HasWaiters() || len(a.asleep) > 0 {
		if !b.Left() {
			return false
		}
		l.admitOne(a)
		b.Spend(1)
	}
	l.finish(a)
	b.Spend(4)
	return true
}

// takeLease notes who has a group that had to be claimed.
func (l *Loader) takeLease(g *live.Group, f *fetch) {
	if g.State().Usable() && g.Peer != f.grant.Peer {
		l.cfg.Log.Emit(event.Event{Type: event.OwnerChanged, Group: g.Key(), Peer: f.grant.Peer})
	}
	g.Owned, g.Peer, g.PeerName = f.grant.Owned, f.grant.Peer, f.grant.PeerName
	if f.failure != nil { // otherwise its tiles are about to be replaced
		l.cfg.Ground.Remove(g.Key())
	}
	f.items = l.Mirrors.DropStale(g, f.items)
}

func (l *Loader) restore(a *attempt) {
	rest := a.fetch.items[a.restored:]
	if a.restored%idmap.Batch == 0 {
		ids := make([]worlditem.ID, 0, idmap.Batch)
		for i := range min(len(rest), idmap.Batch) {
			ids = append(ids, rest[i].ID)
		}
		l.cfg.Items.Warm(ids)
	}
	if a.group.HasLeft(rest[0].ID) {
		return
	}
	if it := l.Mirrors.Restore(&rest[0], a.group.Group); it != nil {
		if a.asleep == nil {
			a.asleep = make([]live.Newcomer, 0, len(rest))
		}
		a.asleep = append(a.asleep, live.Newcomer{Handle: it.Handle(), Cause: event.Streamed})
		if rest[0].Resave {
			l.cfg.Items.Resave(it)
		}
		if to := rest[0].MovedTo; to != nil {
			_ = l.cfg.Items.MoveInto(it, *to) // it stays if that group's owner is not live
		}
	}
}

// admitOne names an item that waits, or else wakes one.
func (l *Loader) admitOne(a *attempt) {
	g, items := a.group.Group, l.cfg.Items
	if _, named := g.Admit(); named {
		return
	}
	var next live.Newcomer
	if len(a.asleep) > 0 {
		next, a.asleep = a.asleep[0], a.asleep[1:]
	} else {
		next = g.NextWaiter()
	}
	switch it := items.Resolve(next.Handle); {
	case it == nil || it.Group() != g:
	case it.Awake() || it.Dormant():
		items.AdoptChildren(it)
	case items.Strays(it):
		items.Rehome(it)
	default:
		l.cfg.Scripts.Wake(it, next.Cause)
	}
}

func (l *Loader) finish(a *attempt) {
	s, f, key := a.group, a.fetch, a.group.Key()
	for _, warning := range f.warnings {
		l.cfg.Log.Warn(warning)
	}
	for _, action := range f.actions {
		if !s.HasLeft(action.ID) && !s.Void() && s.Owned {
			l.cfg.Actions.Resume(key, action)
		}
	}
	s.attempt, s.err = nil, nil
	l.spare.give(f.items)
	if err := cmp.Or(f.failure, f.damage); err != nil {
		s.err = fmt.Errorf("load group %v: %w", key, err)
		l.cfg.Log.Emit(event.Event{Type: event.LoadFailed, Group: key, Err: s.err})
	}
	// A second claim of a group that is ours would lack what is not yet saved.
	if f.failure != nil && (!s.Owned || l.cfg.Leases.AlwaysOurs(key)) {
		s.attempt = &attempt{group: s, retryAt: l.cfg.Clock.RetryAt(s.failures)}
		s.failures++
		l.failed = append(l.failed, s.attempt)
	}
	if s.State() == wigroup.Loading {
		l.counts.Loaded++
		if l.cfg.Viewers.WillSee(key, 0) {
			l.counts.Late++
		}
		l.cfg.Log.Emit(event.Event{Type: event.GroupLoaded, Group: key})
		s.FinishLoading()
	}
	l.noteAnchors(s, f.authored.Anchors)
	l.startRecalls(s.Group, f)
	l.leaseChanged(key)
	s.EndRead()
	for _, news := range a.later {
		news()
	}
}
