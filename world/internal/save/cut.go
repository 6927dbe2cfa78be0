package save

import (
	"slices"

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/worlditem"
)

// cut is the commit being gathered.
type cut struct {
	items   *live.Table
	batch   *journal.Batch // nil if there is none
	tick    int64
	changed []worlditem.Handle // yet to be looked at

	// Every item that ticks may change in the frame after a cut, so it is only copied
	// then, and encoded as the budget allows. Without that, p99_budget_ratio is a third higher.
	copies         paged.Array[itemCopy]
	copyAt         paged.Array[uint32] // by slot: the index of its last copy
	states         []byte              // those of the copies, end to end
	count, encoded uint32
	row            []byte
}

// itemCopy is an item as it was at the cut.
type itemCopy struct {
	worlditem.StackItem
	handle     worlditem.Handle
	group      *wigroup.Group
	start, end int // of its state
	flags      codec.Flags
}

// begin takes the open changes, and leaves none.
func (c *cut) begin(open *journal.Batch, tick int64) {
	c.batch, c.tick = open.Take(), tick
	c.changed = c.items.Cut(c.copy)
}

// copy keeps an item that is about to change, given the state of its scripts.
func (c *cut) copy(it *live.Item, state []byte) {
	kept := c.copies.At(c.count)
	*c.copyAt.At(it.Handle().Slot) = c.count
	c.count++
	c.items.Describe(it, &kept.StackItem)
	kept.Seen, kept.Timers = min(kept.Seen, c.tick), slices.Clone(kept.Timers)
	kept.handle, kept.group, kept.flags = it.Handle(), it.Group().Group, c.items.MarkSaved(it)
	kept.start = len(c.states)
	c.states = append(c.states, state...)
	kept.end = len(c.states)
}

// encode puts items into the batch while the budget lasts, and reports whether all are.
func (c *cut) encode(b *budget.Meter) bool {
	for ; len(c.changed) > 0; c.changed = c.changed[1:] {
		if !b.Left() {
			return false
		}
		if it := c.items.Resolve(c.changed[0]); it != nil && c.items.InCut(it) {
			put(c.items, it, c.batch, c.tick)
		}
		b.Spend(1)
	}
	for ; c.encoded < c.count; c.encoded++ {
		if !b.Left() {
			return false
		}
		c.encodeCopy(c.copies.At(c.encoded))
		b.Spend(1)
	}
	const keptCopies, keptBytes = 1 << 15, 4 << 20
	if c.count > keptCopies || cap(c.states) > keptBytes {
		c.copies, c.states = paged.Array[itemCopy]{}, nil
	}
	c.changed, c.states, c.count, c.encoded = nil, c.states[:0], 0, 0
	return true
}

func (c *cut) encodeCopy(kept *itemCopy) {
	kept.State = c.states[kept.start:kept.end]
	c.row = codec.AppendItem(c.row[:0], &kept.StackItem, kept.flags)
	kept.State = nil
	c.batch.Put(kept.group.Key(), kept.ID, c.row)
}

// encodeCopyOf puts an item's copy into the batch ahead of its turn, if it has one waiting.
func (c *cut) encodeCopyOf(it *live.Item) {
	if c.encoded == c.count {
		return
	}
	if i := *c.copyAt.At(it.Handle().Slot); i >= c.encoded && i < c.count && c.copies.At(i).handle == it.Handle() {
		c.encodeCopy(c.copies.At(i))
	}
}

// put encodes a live item into the batch of a tick.
func put(items *live.Table, it *live.Item, batch *journal.Batch, tick int64) {
	var s worlditem.StackItem
	items.Describe(it, &s)
	s.Seen = min(s.Seen, tick)
	batch.Put(it.Group().Key(), s.ID, items.Encode(it, &s, items.MarkSaved(it)))
}
