package live

import (
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// A mirror is never saved, so the methods here do not mark it as changed.

// Demote makes an item a mirror. Whatever was unsaved of it is forgotten.
func (t *Table) Demote(it *Item) {
	if !it.is(mirror) {
		it.unbind()
	}
	if it.is(unconfirmed) {
		it.flags &^= tracked
	}
	it.flags = it.flags&^(recorded|native|inFeed|unconfirmed|transient) | mirror
	it.generation = 0
}

// Reset forgets all that is unsaved, and every lease. The caller has demoted the items.
func (t *Table) Reset() {
	t.marks = marks{generation: t.marks.generation + 1, watcher: t.marks.watcher}
	t.moves.emigrants = nil
	for _, g := range t.groups {
		t.Disown(g)
		g.filled = false
		g.void = false // its owner may never have been saved as destroyed
	}
}

// Reseat gives a mirror the state and the group of an arrival, and keeps its
// handle. It stops being a mirror if g is Owned.
func (t *Table) Reseat(it *Item, a *Arrival, g *Group) {
	it.unbind()
	t.tellWatcher(it)
	t.leave(it)
	it.group = g
	t.overwrite(it, &a.StackItem, a.Native)
	t.enrol(it, a)
	t.noteCarrier(it)
}

// Overwrite gives a mirror another state, all but its name.
func (t *Table) Overwrite(it *Item, s *worlditem.StackItem) { t.overwrite(it, s, false) }

func (t *Table) overwrite(it *Item, s *worlditem.StackItem, authored bool) {
	mustMirror(it)
	t.tellWatcher(it)
	if s.Kind != it.kind.Name {
		return
	}
	resized := s.Radius != it.readExtra().radius || s.Look != it.look
	it.writeExtra().fill(s)
	t.restoreFar(it, s)
	it.look, it.stamp = s.Look, s.Stamp
	it.set(tracked, s.Tracked)
	it.setOrigin(s.Origin)
	_ = it.kind.Table.Set(it.row, s.State, s.Props) // its owner has been warned of any problem
	t.reenterLayers(it, s.Props)
	t.noteChecksum(it)
	if resized {
		t.resize(it)
	}
	if it.is(seated) || s.Seat != nil || it.group.Carried {
		t.restoreSeat(it, s, authored)
	}
	if t.CarrierOf(it) == nil {
		t.setPos(it, s.Pos)
	}
}

// MoveMirror changes where a mirror is seen, unless that follows from its carrier.
func (t *Table) MoveMirror(it *Item, pos worlditem.Pos) {
	mustMirror(it)
	t.tellWatcher(it)
	it.noteTold(pos)
	if t.CarrierOf(it) == nil {
		t.setPos(it, pos)
	}
}

// ShowMirror is MoveMirror for a mirror that may be moving on its carrier, to an offset.
func (t *Table) ShowMirror(it *Item, pos worlditem.Pos, offset worlditem.Vec) {
	if carrier := t.CarrierOf(it); carrier != nil {
		it.extra.seat.Offset = offset
		t.moveToSeat(it, carrier.pos)
	}
	t.MoveMirror(it, pos)
}

// SetInTransit notes that a mirror has been posted to another group.
func (t *Table) SetInTransit(it *Item, to wigroup.Key) {
	mustMirror(it)
	it.writeExtra().boundFor = &to
}

// InTransit returns the group that a mirror has been posted to, until it turns up there.
func (it *Item) InTransit() (to wigroup.Key, ok bool) {
	if bound := it.readExtra().boundFor; bound != nil && it.is(mirror) {
		return *bound, true
	}
	return to, false
}

// Emigrate is Withdraw for an item that is to be posted to another owner's group.
// It tells the item's mirrors where to expect it.
func (t *Table) Emigrate(it *Item, to wigroup.Key) worlditem.StackItem {
	s := t.Withdraw(it, false)
	t.feedRemoval(it, seam.ItemChange{To: to})
	return s
}

func mustMirror(it *Item) {
	if !it.is(mirror) {
		panic("live: item " + it.id.String() + " is owned, and would change without being saved")
	}
}
