package behaviour

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/worlditem"
)

// An item in a container has no scripts to call. So for a wake or a far action it
// is made live beside its holder for a moment, and then goes back to where it was.

// fireHeld fires the wakes that are due among the items that one holds.
func (r *Runner) fireHeld(holder *live.Item) {
	h, now := holder.Handle(), r.cfg.Clock.Tick
	due := slices.DeleteFunc(r.items.Held(holder), func(row codec.Row) bool { return row.NextWake() > now })
	slices.SortFunc(due, func(a, b codec.Row) int {
		return cmp.Or(cmp.Compare(a.NextWake(), b.NextWake()), a.ID().Compare(b.ID()))
	})
	for _, row := range due {
		if holder.Is(h) {
			r.takeOut(holder, row.ID(), r.fireDue)
		}
	}
	if holder.Is(h) {
		if holder.HeldWake() <= now {
			r.items.PassOverHeldWakes(holder)
		}
		r.arm(holder)
	}
}

// fireDue fires all of one item's alarms that are due.
func (r *Runner) fireDue(it *live.Item) {
	for h := it.Handle(); it.Is(h) && nextAlarm(it).due <= r.cfg.Clock.Tick; {
		r.fire(it)
	}
}

// Reach makes an item live that a holder has at some depth, for as long as use runs. It reports whether it could.
func (r *Runner) Reach(holder *live.Item, id worlditem.ID, use func()) (reached bool) {
	rows := r.items.Held(holder)
	i := slices.IndexFunc(rows, func(row codec.Row) (leads bool) {
		row.Nested(func(held codec.Row, _ worlditem.ID) { leads = leads || held.ID() == id })
		return leads || row.ID() == id
	})
	if i < 0 {
		return false
	}
	r.takeOut(holder, rows[i].ID(), func(it *live.Item) {
		if it.ID() == id {
			reached = true
			use()
		} else {
			reached = r.Reach(it, id, use)
		}
	})
	return reached
}

// takeOut lends use an item that another holds directly. If that moves, takes or destroys it, the holder loses it.
func (r *Runner) takeOut(holder *live.Item, id worlditem.ID, use func(*live.Item)) {
	rows := r.items.Held(holder)
	i := slices.IndexFunc(rows, func(row codec.Row) bool { return row.ID() == id })
	var s worlditem.StackItem
	if i < 0 || r.items.Owned(id) {
		return
	}
	if _, err := new(codec.ItemDecoder).Decode(rows[i], &s); err != nil {
		r.cfg.Log.Warn(fmt.Errorf("an item in a %s: %w", holder.Kind().Name, err))
		return
	}
	r.cfg.Catalog.RebaseHeld(&s)
	// A hook could hand the copy that stays behind to another item, where it would fire again.
	r.items.ReplaceHeld(holder, id, r.withoutDueWakes(s))

	holderHandle, group, name := holder.Handle(), holder.Group(), s.Name
	s.Pos, s.Journey, s.Props = holder.Pos(), nil, condition.Free(s.Props)
	if lagging := r.items.Find(id); lagging != nil { // a mirror
		r.Dismiss(lagging, event.Stacked)
	}
	it := r.items.Insert(&s, group, event.Stacked)
	h, stood := it.Handle(), it.Pos()
	r.items.Wake(it)
	r.emit(event.ItemAdded, it, event.Stacked)
	if r.Start(it) {
		use(it)
	}

	var back codec.Row
	switch {
	case !it.Is(h):
	case it.Pos() != stood || it.Place() != group.Key() || it.Journey() != nil:
		if it.Place().Class != wigroup.Child {
			_ = r.items.MoveInto(it, wigroup.Key{}) // the ground takes anything
		}
	default:
		if s, ok := r.take(it); ok {
			s.Name = name
			back = codec.AppendItem(nil, &s, 0)
		}
	}
	if holder.Is(holderHandle) {
		r.items.ReplaceHeld(holder, id, back)
		r.arm(holder)
		if holder.HasWake() {
			r.recordOwners(holder.Place())
		}
	}
}

// withoutDueWakes returns the row of an item in which no wake is due, at any depth.
func (r *Runner) withoutDueWakes(s worlditem.StackItem) codec.Row {
	r.cfg.Catalog.EachHeld(&s, func(s *worlditem.StackItem) bool {
		before := len(s.Timers)
		s.Timers = slices.DeleteFunc(slices.Clone(s.Timers), func(t worlditem.Timer) bool { return t.Wake && t.Due <= r.cfg.Clock.Tick })
		return len(s.Timers) < before
	})
	return codec.AppendItem(nil, &s, 0)
}
