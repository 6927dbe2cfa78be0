package journal

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// ledger follows the items that a commit replaces and writes. The index, the schedule and the removals
// are derived from it, so they cannot disagree with the records. A nil ledger ignores all.
type ledger struct {
	// was and now have the places of indexed items.
	was, now map[worlditem.ID]record.Place
	// presence has every item, and is nil unless the profile is shared.
	presence map[worlditem.ID]presence
	// stayed has the items that were only rewritten, and hold no others. Most are, and stay out
	// of the maps: with them there, saving tracked items takes three times as long.
	stayed  []stay
	settled bool

	schedule schedule
}

// stay is some items that are in the same group before and after a commit.
type stay struct {
	delta *Delta
	items []stayer
}

type stayer struct {
	id      worlditem.ID
	indexed bool
}

// presence says on which sides of a commit an item is saved.
type presence struct{ before, after bool }

func newLedger(shared bool) *ledger {
	l := &ledger{was: make(map[worlditem.ID]record.Place), now: make(map[worlditem.ID]record.Place)}
	l.schedule = schedule{make(map[worlditem.ID]record.Wake), make(map[worlditem.ID]record.Wake)}
	if shared {
		l.presence = make(map[worlditem.ID]presence)
	}
	return l
}

// left notes an item that has left some group, whether or not it was ever saved there.
func (l *ledger) left(id worlditem.ID, indexed bool) {
	if l == nil {
		return
	}
	if _, known := l.was[id]; indexed && !known {
		l.was[id] = record.Place{}
	}
	if l.presence != nil {
		l.presence[id] = presence{before: true, after: l.presence[id].after}
	}
}

// replaced notes a saved row that the commit replaces or removes, with all that it holds.
func (l *ledger) replaced(group wigroup.Key, row codec.Row) {
	if l != nil {
		l.schedule.replaced(record.WakeOfItem(group, row))
		l.noteBefore(group, row, worlditem.ID{})
		row.Nested(func(held codec.Row, holder worlditem.ID) { l.noteBefore(group, held, holder) })
	}
}

// written notes a row that the commit saves, with all that it holds.
func (l *ledger) written(group wigroup.Key, row codec.Row) {
	if l != nil {
		l.schedule.written(record.WakeOfItem(group, row))
		l.noteAfter(group, row, worlditem.ID{})
		row.Nested(func(held codec.Row, holder worlditem.ID) { l.noteAfter(group, held, holder) })
	}
}

// rewritten notes a saved row that the commit replaces with another of the same item.
func (l *ledger) rewritten(d *Delta, old, row codec.Row) {
	if l == nil {
		return
	}
	indexed := row.Indexed()
	if l.settled || indexed != old.Indexed() || old.Holds() || row.Holds() || old.LivesOn() || row.LivesOn() {
		l.replaced(d.key, old)
		l.written(d.key, row)
		return
	}
	if !indexed && l.presence == nil {
		return
	}
	if n := len(l.stayed); n == 0 || l.stayed[n-1].delta != d {
		l.stayed = append(l.stayed, stay{d, make([]stayer, 0, len(d.items))})
	}
	last := &l.stayed[len(l.stayed)-1]
	last.items = append(last.items, stayer{row.ID(), indexed})
}

// settle enters those of the items that stayed to which something else has happened too, or that are among some others.
func (l *ledger) settle(others []worlditem.ID) {
	disturbed := make(map[worlditem.ID]bool)
	if len(l.stayed) > 0 {
		for _, ids := range [...]iter.Seq[worlditem.ID]{slices.Values(others), maps.Keys(l.was), maps.Keys(l.now), maps.Keys(l.presence)} {
			for id := range ids {
				disturbed[id] = true
			}
		}
	}
	for i := 0; i < len(l.stayed) && len(disturbed) > 0; i++ {
		place := record.Place{Fate: record.Kept, Group: l.stayed[i].delta.key}
		for _, s := range l.stayed[i].items {
			if !disturbed[s.id] {
				continue
			}
			if s.indexed {
				l.was[s.id], l.now[s.id] = place, place
			}
			if l.presence != nil {
				l.presence[s.id] = presence{before: true, after: true}
			}
		}
	}
	l.stayed, l.settled = nil, true
}

// replacedAction and writtenAction follow a far action as they would an item, so that a merge can tell that it was delivered.
func (l *ledger) replacedAction(group wigroup.Key, a record.Action) {
	if l == nil {
		return
	}
	if a.Far {
		l.left(a.ID, false)
	}
	l.schedule.replaced(record.WakeOfAction(group, a))
	codec.FindItems(a.Args, a.ID, func(held codec.Row, holder worlditem.ID) { l.noteBefore(group, held, holder) })
}

func (l *ledger) writtenAction(group wigroup.Key, a record.Action) {
	if l == nil {
		return
	}
	if a.Far && l.presence != nil {
		l.presence[a.ID] = presence{before: l.presence[a.ID].before, after: true}
	}
	l.schedule.written(record.WakeOfAction(group, a))
	codec.FindItems(a.Args, a.ID, func(held codec.Row, holder worlditem.ID) { l.noteAfter(group, held, holder) })
}

func (l *ledger) noteBefore(group wigroup.Key, row codec.Row, holder worlditem.ID) {
	if row.Indexed() {
		l.was[row.ID()] = record.Place{Fate: record.Kept, Group: group, Holder: holder}
	}
	if l.presence != nil {
		l.left(row.ID(), false)
	}
}

func (l *ledger) noteAfter(group wigroup.Key, row codec.Row, holder worlditem.ID) {
	if row.Indexed() {
		l.now[row.ID()] = record.Place{Fate: record.Kept, Group: group, Holder: holder}
	}
	if l.presence != nil {
		l.presence[row.ID()] = presence{before: l.presence[row.ID()].before, after: true}
	}
}

// destroyed notes an item that is gone for good, whatever was noted of it before.
func (l *ledger) destroyed(id worlditem.ID, indexed bool) {
	if indexed {
		l.now[id] = record.Place{Fate: record.Destroyed}
	}
	if l.presence != nil {
		l.presence[id] = presence{before: true}
	}
}

// writeIndex writes the rows that have changed. An item that was saved and no longer is, is consumed.
func (c *commit) writeIndex(ctx context.Context) error {
	l := c.ledger
	for id := range l.was {
		if _, placed := l.now[id]; !placed {
			l.now[id] = record.Place{Fate: record.Consumed}
		}
	}
	ids := slices.SortedFunc(maps.Keys(l.now), worlditem.ID.Compare)
	rows := make([]record.IndexRow, 0, len(ids))
	for _, id := range ids {
		if place := l.now[id]; place != l.was[id] {
			rows = append(rows, record.IndexRow{ID: id, Place: place})
		}
	}
	return c.framer.WriteIndex(ctx, c.store, rows, c.staged.putLast)
}

// writeRemovals records the items that are no more, and forgets the removals of those that are back.
// It follows writeIndex.
func (c *commit) writeRemovals(ctx context.Context) error {
	var appeared []string
	for id, saved := range c.ledger.presence {
		if !saved.before {
			appeared = append(appeared, record.RemovalKey(id))
		}
	}
	slices.Sort(appeared)
	entries, err := c.store.Read(ctx, appeared)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.Value != nil {
			c.staged.putLast(e.Key, nil)
		}
	}
	var removed []worlditem.ID
	for id, saved := range c.ledger.presence {
		if !saved.after {
			removed = append(removed, id)
		}
	}
	slices.SortFunc(removed, worlditem.ID.Compare)
	for _, id := range removed {
		removal, merged := c.batch.removals[id]
		if !merged || removal == (record.Removal{Overruled: true}) {
			removal.Fate, removal.Revision = c.ledger.now[id].Fate, c.header.Revision()
		}
		key := record.RemovalKey(id)
		c.staged.putLast(key, c.framer.Seal(key, removal.Encode()))
	}
	return nil
}
