package live

import (
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// marks says which items have changed. A changed item has the current generation, and
// a cut begins the next, so the items of a commit are those with an older one.
type marks struct {
	generation uint32
	dirty      []worlditem.Handle
	keep       func(it *Item, scripts []byte)
	// touched and left are the feed of the watched groups.
	touched []worlditem.Handle
	left    []seam.ItemChange
	// unconfirmed are the items that have become tracked since the last cut, and confirming those in it.
	unconfirmed, confirming []worlditem.Handle
	// destroyed is set if an item that may own groups has been, since TakeOrphans.
	destroyed bool
	// filled has the child groups whose first change has come since TakeFilled.
	filled  []wigroup.Key
	watcher func(*Item)
}

// touch comes before every change to an item.
func (t *Table) touch(it *Item) {
	if m := &t.marks; it.generation != m.generation && !it.is(transient) {
		if it.Untouched() {
			t.noteOrigin(it)
		} else if t.InCut(it) {
			t.scratch = t.AppendScripts(t.scratch[:0], it)
			m.keep(it, t.scratch)
		}
		it.generation, it.stamp = m.generation, t.cfg.Clock.Tick
		m.dirty = append(m.dirty, it.handle)
		t.noteFilled(it.group)
	}
	t.feedChange(it)
}

// Dirty returns how many items have changed since the last Cut.
func (t *Table) Dirty() int { return len(t.marks.dirty) }

// Cut returns the items that have changed since the last Cut. Each is InCut until
// MarkSaved. If one is about to change before then, keep is given it and its scripts.
func (t *Table) Cut(keep func(it *Item, scripts []byte)) []worlditem.Handle {
	m := &t.marks
	changed := m.dirty
	m.dirty, m.keep = make([]worlditem.Handle, 0, min(len(changed), 1<<13)), keep
	m.confirming, m.unconfirmed = m.unconfirmed, nil
	m.generation++
	return changed
}

// InCut reports whether the commit being gathered still needs an item as it is.
func (t *Table) InCut(it *Item) bool {
	return it.generation != 0 && it.generation != t.marks.generation
}

// Changed reports whether an item differs from what has been handed to the profile.
func (it *Item) Changed() bool { return it.generation != 0 }

// Untouched reports whether an item is just as the Source has it.
func (it *Item) Untouched() bool { return it.is(native) && !it.is(recorded) && it.generation == 0 }

// MarkSaved notes that an item's present state is on its way to the profile, and
// returns the flags of its row.
func (t *Table) MarkSaved(it *Item) (row codec.Flags) {
	t.audit(it)
	it.generation = 0
	it.flags |= recorded
	if it.is(native) {
		row |= codec.Native
	}
	if t.Waits(it) {
		row |= codec.Posted
	}
	return row
}

// MarkSeen has an item that is about to stop being live saved, if it asks how long it was away or has been carried.
func (t *Table) MarkSeen(it *Item) {
	carried := it.is(seated) && it.extra.seat.carried && !it.Untouched()
	if (carried || it.kind.Hooks&catalog.OnReturn != 0) && !it.is(mirror|dormant) {
		t.touch(it)
	}
}

// Resave marks an item as changed, for when the profile no longer has it as it is.
func (t *Table) Resave(it *Item) { t.touch(it) }

// Track gives an item a row in the profile's index.
func (t *Table) Track(it *Item) {
	if !it.Indexed() && !it.is(mirror|transient) {
		t.touch(it)
		it.flags |= tracked
		t.awaitConfirmation(it)
	}
}

// awaitConfirmation keeps other peers from learning that an item is tracked until that is
// durable. Otherwise they could save things in its groups, and a crash then undo the item.
func (t *Table) awaitConfirmation(it *Item) {
	if it.is(tracked) && !t.AlwaysOurs(it.group.Key()) {
		it.flags |= unconfirmed
		t.marks.unconfirmed = append(t.marks.unconfirmed, it.handle)
	}
}

// Confirm notes that the last Cut is durable.
func (t *Table) Confirm() {
	for _, h := range t.marks.confirming {
		if it := t.Resolve(h); it != nil {
			it.flags &^= unconfirmed
			t.feedChange(it)
		}
	}
	t.marks.confirming = nil
}

// Unconfirmed reports whether other peers must not yet be told that an item is tracked.
func (it *Item) Unconfirmed() bool { return it.is(unconfirmed) }

// SetRadius gives an item its own radius; 0 restores its kind's.
func (t *Table) SetRadius(it *Item, radius float64) {
	if radius != it.readExtra().radius {
		t.touch(it)
		it.writeExtra().radius = radius
		t.resize(it)
		t.Rehome(it)
	}
}

// SetLook gives an item its own look.
func (t *Table) SetLook(it *Item, look worlditem.Look) {
	if look == *it.Look() {
		return
	}
	t.touch(it)
	if it.look == nil {
		t.noteKindsLook(it)
	}
	it.look = nil
	if look != it.kind.Look {
		it.look = new(look)
	}
	it.flags &^= anchored
	t.resize(it)
	t.Rehome(it)
}

// AddTimer gives an item another timer.
func (t *Table) AddTimer(it *Item, timer worlditem.Timer) {
	t.touch(it)
	it.writeExtra().timers = append(it.Timers(), timer)
}

// RemoveTimer removes one of an item's Timers.
func (t *Table) RemoveTimer(it *Item, index int) {
	t.touch(it)
	it.extra.timers = slices.Delete(it.extra.timers, index, index+1)
}

// Withdraw takes an item out of its group in the profile, and returns a copy for
// the caller to keep or post. It stays in memory until Free or Demote.
func (t *Table) Withdraw(it *Item, forGood bool) worlditem.StackItem {
	t.touch(it)
	t.unrecord(it, forGood)
	return t.Stack(it)
}

// unrecord takes a touched item out of its group's record.
func (t *Table) unrecord(it *Item, forGood bool) {
	if it.is(recorded|native) || forGood && it.Indexed() {
		t.cfg.Changes.Remove(it.group.Key(), it.id, journal.Removal{Native: it.is(native), Indexed: it.Indexed()})
	}
	it.flags &^= recorded | native
}

// Watch has f told of each item, mirrors too, as it comes, changes or goes. F must not change the Table.
func (t *Table) Watch(f func(*Item)) { t.marks.watcher = f }

func (t *Table) tellWatcher(it *Item) {
	if t.marks.watcher != nil {
		t.marks.watcher(it)
	}
}

// feedChange notes that an item which other players mirror may have changed.
func (t *Table) feedChange(it *Item) {
	t.tellWatcher(it)
	if it.group.Watched && !it.is(inFeed|mirror) {
		it.flags |= inFeed
		t.marks.touched = append(t.marks.touched, it.handle)
	}
}

// feedRemoval notes that it is leaving its group, and how. If the group is
// unloading, its mirrors keep the item until they hear from the next owner.
func (t *Table) feedRemoval(it *Item, how seam.ItemChange) {
	t.tellWatcher(it)
	if it.group.State().Usable() {
		t.feedDeparture(it, how)
	}
}

// feedDeparture is feedRemoval whatever the state of its group.
func (t *Table) feedDeparture(it *Item, how seam.ItemChange) {
	if it.group.Watched && !it.is(mirror) {
		how.ID, how.From = it.id, it.group.Key()
		t.marks.left = append(t.marks.left, how)
	}
}

// TakeFeed returns what has left the Watched groups since the last call, and appends to
// touched what may have changed in them.
func (t *Table) TakeFeed(touched []seam.Touch) ([]seam.ItemChange, []seam.Touch) {
	m := &t.marks
	for _, h := range m.touched {
		if it := t.Resolve(h); it != nil && it.is(inFeed) {
			it.flags &^= inFeed
			touched = append(touched, it.Touch())
		}
	}
	left := m.left
	m.touched, m.left = m.touched[:0], nil
	return left, touched
}

// Touch returns where an item stands, for its mirrors.
func (it *Item) Touch() seam.Touch {
	touch := seam.Touch{ID: it.id, Slot: it.handle.Slot, Pos: it.pos, Seated: it.is(seated)}
	if touch.Seated {
		touch.Seat = it.extra.seat.Offset
	}
	return touch
}
