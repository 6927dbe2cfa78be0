package world

import (
	"fmt"
	"math"
	"slices"

	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// item is a live item, in two cache lines. Its scripts are a row of its kind's table.
type item struct {
	id     ID
	handle Handle
	pos    Pos
	kind   *kind
	group  *group // nil while the slot is free
	look   *Look  // nil for its kind's
	extra  *extra
	stamp  int64
	motion motion
	row    uint32
	epoch  uint32 // of the commit that its changes belong to; 0 if it has none
	ticker uint32 // one more than its index in World.tickers; 0 if it is not there
	flags  itemFlags
	state  worlditem.ActiveState // as its scripts have been told
}

type itemFlags uint16

const (
	native     itemFlags = 1 << iota // authored, and still in its first group
	recorded                         // its group's record has a row for it, or soon will
	glided                           // its motion is set
	copied                           // the commit being gathered has it only as a copy
	tracked                          // the index follows it, although it was not authored
	located                          // it is in the proximity index
	awake                            // its scripts and the game have been told of it
	departing                        // its last hooks are running
	avatar                           // a Viewer follows it
	mirror                           // another player owns it
	emigrating                       // it is about to be posted to another owner
	stirred                          // its mirrors are about to hear of it
)

func (it *item) is(f itemFlags) bool { return it.flags&f != 0 }

// indexed reports whether the profile's index has a row for it, once it is saved.
func (it *item) indexed() bool { return it.is(tracked) || it.id.Authored() }

// motion is an item's last move. Its times are the low bits of the world's.
type motion struct {
	backX, backY float32 // to where it stood before that tick
	tick         int32
	listedIn     uint32 // the last World.Moved that has it
}

// extra is what most items do without.
type extra struct {
	radius  float64
	props   []byte
	timers  []worlditem.Timer
	alarm   int // one more than its index in World.alarms; 0 if it is not there
	holds   []scriptHold
	actions int // on their way to it
	seen    int64
}

// neverSeen is the Seen of an item that has not yet been live.
const neverSeen = -1

func (it *item) more() *extra {
	if it.extra == nil {
		it.extra = &extra{seen: neverSeen}
	}
	return it.extra
}

// ownRadius returns 0 if the item uses its kind's.
func (it *item) ownRadius() float64 {
	if it.extra == nil {
		return 0
	}
	return it.extra.radius
}

func (it *item) radius() float64 {
	if r := it.ownRadius(); r != 0 {
		return r
	}
	return it.kind.radius
}

func (it *item) currentLook() *Look {
	if it.look == nil {
		return &it.kind.look
	}
	return it.look
}

// reach returns how far the item's bounds extend from its position.
func (it *item) reach() float64 {
	if it.look == nil {
		return it.kind.reach
	}
	return reachOf(it.look)
}

func reachOf(look *Look) float64 {
	e := look.Extent()
	return max(math.Abs(e.Min.X), math.Abs(e.Min.Y), math.Abs(e.Max.X), math.Abs(e.Max.Y))
}

// resolve returns the item that a handle refers to, or nil if it is stale.
func (w *World) resolve(h Handle) *item {
	if h.Slot >= w.slots.Limit() {
		return nil
	}
	if it := w.items.Known(h.Slot); it.handle == h && it.group != nil {
		return it
	}
	return nil
}

// find returns a live item, or nil.
func (w *World) find(id ID) *item {
	if slot, ok := w.byID.Get(id); ok {
		return w.items.At(slot)
	}
	return nil
}

// create makes s live in g; k is its kind, if that is known already. The caller gives it a seat there, and has it woken.
func (w *World) create(s *StackItem, k *kind, g *group) *item {
	if k == nil {
		k = w.kindNamed(s.Kind)
	}
	slot := w.slots.Take()
	it := w.items.At(slot)
	it.id, it.handle, it.pos, it.stamp = s.ID, Handle{Slot: slot, Gen: max(it.handle.Gen+1, 1)}, s.Pos, s.Stamp
	it.kind, it.group, it.look = k, g, s.Look
	w.byID.Add(s.ID, slot)
	if s.Tracked {
		it.flags |= tracked
	}
	if s.Radius != 0 || len(s.Props)+len(s.Timers) > 0 || k.hooks&onReturn != 0 {
		x := it.more()
		x.radius, x.props, x.timers, x.seen = s.Radius, s.Props, slices.Clone(s.Timers), s.Seen
	}
	var problems error
	if it.row, problems = k.table.Add(s.State, s.Props); problems != nil {
		w.warn(fmt.Errorf("kind %q: %w", k.name, problems))
	}
	if !k.declared && len(s.State) > 0 && !k.warned {
		k.warned = true
		w.warn(fmt.Errorf("kind %q is not declared; the saved state of its items is kept as it is", k.name))
	}
	w.remember(it)
	return it
}

// locate puts an item where queries and viewers find it.
func (w *World) locate(it *item) {
	if !it.is(located) {
		it.flags |= located
		w.nearby.Add(it.handle.Slot, it.pos, it.radius(), it.reach())
	}
}

// describe returns all of an item but its State and Timers, sharing its memory.
func (w *World) describe(it *item, s *StackItem) {
	*s = StackItem{
		ID: it.id, Kind: it.kind.name, Name: w.tree.Name(it.handle), Pos: it.pos, Look: it.look,
		Stamp: it.stamp, Seen: w.tick, Tracked: it.is(tracked),
	}
	if x := it.extra; x != nil {
		s.Radius, s.Props, s.Timers = x.radius, x.props, x.timers
		if !it.is(awake) && it.kind.hooks&onReturn != 0 {
			s.Seen = x.seen
		}
	}
}

// stack returns a copy of an item that outlives it.
func (w *World) stack(it *item) (s StackItem) {
	w.describe(it, &s)
	s.Timers, s.State = slices.Clone(s.Timers), w.appendState(nil, it)
	return s
}

// appendState appends an item's scripts. If they cannot be saved the world
// stops, because every later commit would lack a part of it.
func (w *World) appendState(b []byte, it *item) []byte {
	b, err := it.kind.table.Append(b, it.row)
	if err != nil {
		w.fail(fmt.Errorf("item %v of kind %q cannot be saved: %w", it.id, it.kind.name, err))
	}
	return b
}

// free ends an item's life in memory. The caller has seen to the profile.
func (w *World) free(it *item, cause Cause) {
	if it.is(awake) {
		w.emitItem(ItemRemoved, it, cause)
	}
	if it.is(located) {
		w.nearby.Remove(it.handle.Slot)
	}
	w.stopTicking(it)
	w.stirOut(it, seam.ItemChange{Taken: cause == Stacked, Destroyed: cause == Destroyed})
	w.leave(it)
	w.byID.Remove(it.id, it.handle.Slot)
	delete(w.checksums, it.handle)
	x, table, row := it.extra, it.kind.table, it.row
	if x != nil {
		w.disarm(it)
	}
	*it = item{handle: it.handle}
	w.slots.Give(it.handle.Slot)

	if w.lent == 0 {
		table.Remove(row)
	} else { // a script may still be writing to it
		w.freedRows = append(w.freedRows, freedRow{table, row})
	}
	if x != nil {
		for _, h := range x.holds {
			h.hold.Release()
		}
	}
}
