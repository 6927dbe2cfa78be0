package live

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/worlditem"
)

// A game moves StackItems between its scripts without telling the world. So an item that holds
// one with a wake is looked at again whenever it has been lent; and if a wake has gone astray,
// so is every changed item that could have it. A world with no such wakes looks at nothing.

// heldWakes sums up the wakes of the items that one holds, at any depth.
type heldWakes struct {
	due int64  // of the first that can fire
	sum uint64 // changes with any of them
}

// HeldWake returns the tick of the first wake among the items that it holds, or codec.Never.
func (it *Item) HeldWake() int64 {
	if !it.is(holdsWakes) {
		return codec.Never
	}
	return it.extra.far.held.due
}

// HasAlarm reports whether it has a timer, or may have or have had a journey or a held wake.
func (it *Item) HasAlarm() bool {
	return it.extra != nil && (len(it.extra.timers) > 0 || it.extra.far != nil)
}

// HasWake reports whether it has a wake, or holds an item that has.
func (it *Item) HasWake() bool {
	return it.is(holdsWakes) || it.extra != nil && slices.ContainsFunc(it.extra.timers, func(t worlditem.Timer) bool { return t.Wake })
}

func wakesIn(scripts []byte, after int64) (w heldWakes) {
	w.due = codec.Never
	codec.FindItems(scripts, worlditem.ID{}, func(row codec.Row, _ worlditem.ID) {
		if due := row.OwnWake(math.MinInt64); due != codec.Never {
			b := row.ID().Bytes()
			w.sum += (binary.BigEndian.Uint64(b[:]) + binary.BigEndian.Uint64(b[8:])<<20 + uint64(due)) | 1
			w.due = min(w.due, row.OwnWake(after))
		}
	})
	return w
}

// noteHeld looks for wakes in an item's scripts, and reports whether they have changed.
func (t *Table) noteHeld(it *Item, scripts []byte) bool {
	w := wakesIn(scripts, math.MinInt64)
	if w.sum == it.readFar().held.sum {
		return false
	}
	it.writeFar().held = w
	it.set(holdsWakes, w.sum != 0)
	return true
}

// PassOverHeldWakes has HeldWake leave out those that are due by now, until the item's
// held wakes change. It is for wakes whose scripts this build cannot run.
func (t *Table) PassOverHeldWakes(it *Item) {
	it.writeFar().held.due = wakesIn(t.encodeScripts(it), t.cfg.Clock.Tick).due
}

// reviewLater has Review look at an item.
func (t *Table) reviewLater(it *Item) {
	if f := it.writeFar(); !f.reviewing {
		f.reviewing = true
		t.far.review = append(t.far.review, it.handle)
	}
}

// NoteLoose tells that a script may be about to keep an item that has a wake.
func (t *Table) NoteLoose() { t.far.loose = true }

// Review passes changed the owned items whose wakes may be new, or in another group. It is called between hooks.
func (t *Table) Review(changed func(*Item)) {
	f := &t.far
	if len(f.review) == 0 && !f.loose {
		return
	}
	for _, h := range f.review {
		if it := t.Resolve(h); it != nil {
			it.extra.far.reviewing = false
			if !it.is(mirror) {
				f.loose = it.kind.Holds && t.noteHeld(it, t.encodeScripts(it)) || f.loose
				changed(it)
			}
		}
	}
	f.review = paged.DropFirst(f.review, len(f.review))
	for i := 0; f.loose && i < len(t.marks.dirty); i++ {
		if it := t.Resolve(t.marks.dirty[i]); it != nil && it.kind.Holds && t.noteHeld(it, t.encodeScripts(it)) {
			changed(it)
		}
	}
	f.loose = false
}

// Held returns copies of the items that one holds directly.
func (t *Table) Held(it *Item) (rows []codec.Row) {
	codec.FindItems(t.encodeScripts(it), it.id, func(row codec.Row, holder worlditem.ID) {
		if holder == it.id {
			rows = append(rows, slices.Clone(row))
		}
	})
	return rows
}

// Holds reports whether an item holds another, at any depth.
func (t *Table) Holds(it *Item, id worlditem.ID) (found bool) {
	if it.kind.Holds {
		codec.FindItems(t.encodeScripts(it), it.id, func(row codec.Row, _ worlditem.ID) { found = found || row.ID() == id })
	}
	return found
}

// ReplaceHeld gives an item that one holds directly another state, or with nil removes
// it. It reports whether the item was there. The holder's scripts must not be lent.
func (t *Table) ReplaceHeld(it *Item, id worlditem.ID, with codec.Row) (found bool) {
	scripts, err := codec.Rewrite(nil, t.encodeScripts(it), func(row codec.Row) codec.Row {
		if row.ID() != id {
			return row
		}
		found = true
		return with
	})
	if !found || err != nil {
		return false
	}
	t.touch(it)
	_ = it.kind.Table.Set(it.row, scripts, it.readExtra().props) // any problem was there when it loaded
	t.noteChecksum(it)
	t.noteHeld(it, scripts)
	return true
}
