package world

import (
	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/worlditem"
)

// touch must be called before an item changes.
func (w *World) touch(it *item) {
	if s := &w.saver; it.epoch != s.epoch {
		if w.inCut(it) {
			w.scratch = w.appendState(w.scratch[:0], it)
			w.setAside(it, w.scratch)
		}
		it.epoch, it.stamp = s.epoch, w.tick
		s.dirty = append(s.dirty, it.handle)
	}
	w.stir(it)
}

// inCut reports whether the commit being gathered still needs an item as it is.
func (w *World) inCut(it *item) bool { return it.epoch != 0 && it.epoch != w.saver.epoch }

// capture encodes an item into a batch.
func (w *World) capture(it *item, into *journal.Batch, tick int64) {
	var s StackItem
	w.describe(it, &s)
	s.Seen = min(s.Seen, tick)
	row, mark := codec.BeginItem(w.scratch[:0], &s, w.rowFlags(it))
	w.scratch = pack.EndExt(w.appendState(row, it), mark)
	into.Put(it.group.Key(), it.id, w.scratch)
	it.epoch, it.flags = 0, it.flags|recorded
}

func (w *World) rowFlags(it *item) (flags codec.Flags) {
	if it.is(native) {
		flags |= codec.Native
	}
	if w.tree.Waits(it.handle) {
		flags |= codec.Posted
	}
	return flags
}

// copies are items as they were at the cut. Every item that ticks may change in
// the frame after it, so they are only copied then, and encoded as the budget allows.
type copies struct {
	items        paged.Array[itemCopy]
	states       []byte // theirs, end to end
	count, taken uint32
}

type itemCopy struct {
	id         ID
	handle     Handle
	pos        Pos
	name       worlditem.Name
	kind       *kind
	group      *wigroup.Group
	look       *Look
	props      []byte
	stamp      int64
	radius     float64
	start, end int // of its state
	flags      codec.Flags
	tracked    bool
}

// setAside keeps an item for the cut, given the state of its scripts.
func (w *World) setAside(it *item, state []byte) {
	s, x := &w.saver, it.extra
	if x != nil && (len(x.timers) > 0 || !it.is(awake)) { // a copy has no room for their times
		w.capture(it, s.cut, s.header.Tick)
		return
	}
	c := s.copies.items.At(s.copies.count)
	s.copies.count++
	c.id, c.handle, c.pos, c.name = it.id, it.handle, it.pos, w.tree.Name(it.handle)
	c.kind, c.group, c.look = it.kind, it.group.Group, it.look
	c.stamp, c.flags, c.tracked = it.stamp, w.rowFlags(it), it.is(tracked)
	if c.radius, c.props = 0, nil; x != nil {
		c.radius, c.props = x.radius, x.props
	}
	c.start, s.copies.states = len(s.copies.states), append(s.copies.states, state...)
	c.end = len(s.copies.states)
	it.epoch, it.flags = 0, it.flags|recorded|copied
}

// encodeCopies puts the copies into the cut while the budget lasts, and reports whether all are.
func (w *World) encodeCopies(b *budget.Meter) bool {
	s, all := &w.saver, &w.saver.copies
	for ; all.taken < all.count; all.taken++ {
		if !b.Left() {
			return false
		}
		c := all.items.At(all.taken)
		w.scratch = codec.AppendItem(w.scratch[:0], &StackItem{
			ID: c.id, Kind: c.kind.name, Name: c.name, Pos: c.pos, Radius: c.radius, Look: c.look, Props: c.props,
			State: all.states[c.start:c.end], Stamp: c.stamp, Seen: s.header.Tick, Tracked: c.tracked,
		}, c.flags)
		s.cut.Put(c.group.Key(), c.id, w.scratch)
		if it := w.resolve(c.handle); it != nil {
			it.flags &^= copied
		}
		b.Spend(1)
	}
	const keptItems, keptBytes = 1 << 15, 4 << 20
	if all.count > keptItems || cap(all.states) > keptBytes {
		*all = copies{}
	}
	all.count, all.taken, all.states = 0, 0, all.states[:0]
	return true
}
