// Package live is the table of the items and groups that are in memory.
//
// An Item's saved fields are private, and the Table's methods that write them mark the
// item as changed first (see change.go). So whatever a caller does is saved, and
// reaches those who mirror it. The package calls no scripts and does no I/O.
package live

import (
	"fmt"
	"iter"
	"slices"

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/idmap"
	"github.com/hinterland/hinterland/world/internal/proximity"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// Clock is a world's time. The frame loop moves it, and the parts read it.
type Clock struct {
	Tick int64
	// Frame counts Update and Stream.
	Frame int64
	// Rate is the ticks in a second.
	Rate int
	// Ticking is set while the scripts of Tick run.
	Ticking bool
}

// FrameIn returns the frame that is some seconds away.
func (c *Clock) FrameIn(seconds int) int64 { return c.Frame + int64(seconds*c.Rate) }

// RetryAt returns the frame at which to try again, after some earlier failures in a row.
func (c *Clock) RetryAt(failures int) int64 { return c.Frame + 15<<min(failures, 5) }

// Config is what a Table needs.
type Config struct {
	Catalog *catalog.Catalog
	Clock   *Clock
	Log     *event.Log
	// Changes is told of the items that leave a group's record.
	Changes *journal.Batch
	// AlwaysOurs reports whether a group is ours without being claimed.
	AlwaysOurs func(wigroup.Key) bool
	// Revision stands for the version of the content.
	Revision uint32
	// MaxReach, unless it is 0, is how far an item can extend and still be loaded wherever it is seen.
	MaxReach float64
	// Check keeps checksums for CheckScripts.
	Check bool
}

// Table holds the live items, and the tree of groups that they are in.
type Table struct {
	cfg Config

	items      paged.Array[Item]
	slots      paged.Slots
	byID       *idmap.Map
	nearby     *proximity.Index
	undeclared map[string]*catalog.Kind
	warned     map[*catalog.Kind]bool // that it is not declared
	newcomers  []Newcomer

	tree      wigroup.Tree
	groups    map[wigroup.Key]*Group
	children  map[worlditem.ID][]*Group
	players   []*Group
	riders    map[worlditem.ID][]*Item // by carrier
	absent    []worlditem.ID           // carriers that may have live riders without being live
	unclaimed []*Group
	revived   []*Group           // void, though their owners are back
	adopters  []worlditem.Handle // items that could not yet take their groups along

	layers  layers
	far     far
	marks   marks
	loans   loans
	moves   moves
	faulted map[place]bool // those that have been warned of
	queries [][]found      // spare lists
	scratch []byte
}

// New returns an empty Table.
func New(cfg Config) *Table {
	t := &Table{
		cfg: cfg, nearby: proximity.New(cfg.Catalog.Grid.Size / 4), undeclared: make(map[string]*catalog.Kind),
		groups: make(map[wigroup.Key]*Group), children: make(map[worlditem.ID][]*Group), marks: marks{generation: 1},
		warned: make(map[*catalog.Kind]bool), riders: make(map[worlditem.ID][]*Item),
		faulted: make(map[place]bool),
	}
	t.byID = idmap.New(func(slot uint32) worlditem.ID { return t.items.At(slot).id })
	t.layers = layers{conditions: make(map[uint32]string), switches: make(map[string][]uint32)}
	t.tree.Observe(t.forgetRemoved)
	if cfg.Check {
		t.loans.checksums = make(map[worlditem.Handle]uint64)
	}
	return t
}

// Len returns the number of items.
func (t *Table) Len() int { return t.byID.Len() }

// Resolve returns the item that a handle refers to, or nil if it is stale.
func (t *Table) Resolve(h worlditem.Handle) *Item {
	if h.Slot >= t.slots.Limit() {
		return nil
	}
	if it := t.items.Known(h.Slot); it.Is(h) {
		return it
	}
	return nil
}

// Find returns a live item, or nil.
func (t *Table) Find(id worlditem.ID) *Item {
	if slot, ok := t.byID.Get(id); ok {
		return t.items.At(slot)
	}
	return nil
}

// Warm readies the cache for adding or removing up to idmap.Batch items.
func (t *Table) Warm(ids []worlditem.ID) { t.byID.Warm(ids) }

// Owned reports whether an item is live and is not a mirror.
func (t *Table) Owned(id worlditem.ID) bool {
	it := t.Find(id)
	return it != nil && !it.is(mirror)
}

// All yields every item, even those of a group that is half loaded.
func (t *Table) All() iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		for slot := range t.slots.Limit() {
			if it := t.items.At(slot); it.group != nil && !yield(it) {
				return
			}
		}
	}
}

// Frozen returns why nothing may change just now, or nil.
func (t *Table) Frozen() error {
	if t.cfg.Log.Err() == nil && t.loans.ofMirrors > 0 {
		return fault.ErrMirror
	}
	return t.cfg.Log.Err()
}

// Newcomer is an item whose scripts are yet to be told that it is live.
type Newcomer struct {
	Handle worlditem.Handle
	Cause  event.Cause
}

// Insert makes a new or stacked item live in a group that is Receiving.
func (t *Table) Insert(s *worlditem.StackItem, g *Group, cause event.Cause) *Item {
	it := t.create(s, nil, g)
	if it.kind.Transient && cause == event.Spawned {
		it.flags = it.flags&^tracked | transient
	}
	t.touch(it)
	t.setSeat(it, t.SeatIn(g.Key(), it.pos))
	if it.kind.Carries {
		t.carry(it)
	}
	t.awaitConfirmation(it)
	if it.kind.Holds {
		t.noteHeld(it, s.State)
	}
	t.join(it, s.Name, cause)
	return it
}

// HasNewcomers reports whether TakeNewcomers has any to give.
func (t *Table) HasNewcomers() bool { return len(t.newcomers) > 0 }

// TakeNewcomers passes wake the items inserted so far, but not those that it inserts.
func (t *Table) TakeNewcomers(wake func(*Item, event.Cause)) {
	n := len(t.newcomers)
	for i := range n {
		c := t.newcomers[i]
		if it := t.Resolve(c.Handle); it != nil && !t.Waits(it) { // else its group wakes it on loading
			wake(it, c.Cause)
		}
	}
	t.newcomers = paged.DropFirst(t.newcomers, n)
}

// create gives s a slot; k is its kind, if that is known already. The caller adds it to g.
func (t *Table) create(s *worlditem.StackItem, k *catalog.Kind, g *Group) *Item {
	if k == nil {
		k = t.kindNamed(s.Kind)
	}
	slot := t.slots.Take()
	it := t.items.At(slot)
	it.id, it.pos, it.stamp = s.ID, s.Pos, s.Stamp
	it.handle = worlditem.Handle{Slot: slot, Gen: max(it.handle.Gen+1, 1)}
	it.kind, it.group, it.look = k, g, s.Look
	t.byID.Add(s.ID, slot)
	it.set(tracked, s.Tracked)
	it.setOrigin(s.Origin)
	if k.Carries {
		it.noteStart()
		t.noteCarrier(it)
	}
	if s.Radius != 0 || len(s.Props)+len(s.Timers) > 0 || k.Hooks&catalog.OnReturn != 0 {
		it.writeExtra().fill(s)
	}
	t.restoreFar(it, s)
	row, problems := k.Table.Add(s.State, s.Props)
	it.row = row
	if problems != nil {
		t.cfg.Log.Warn(fmt.Errorf("kind %q: %w", k.Name, problems))
	}
	if !k.Declared && len(s.State) > 0 && !t.warned[k] {
		t.warned[k] = true
		t.cfg.Log.Warn(fmt.Errorf("kind %q is not declared; the saved state of its items is kept as it is", k.Name))
	}
	t.enterLayers(it, s.Props)
	t.noteChecksum(it)
	return it
}

func (t *Table) kindNamed(name string) *catalog.Kind {
	if k := t.cfg.Catalog.Kind(name); k != nil {
		return k
	}
	if t.undeclared[name] == nil {
		t.undeclared[name] = t.cfg.Catalog.Undeclared(name)
	}
	return t.undeclared[name]
}

// Free ends an item's life in memory, and leaves the profile as it is.
func (t *Table) Free(it *Item, cause event.Cause) {
	if it.is(located) {
		t.nearby.Remove(it.handle.Slot)
	}
	t.far.loose = t.far.loose || it.is(holdsWakes) && (cause != event.Streamed || it.extra.far.reviewing)
	t.feedRemoval(it, seam.ItemChange{Taken: cause == event.Stacked, Destroyed: cause == event.Destroyed})
	if it.kind.Carries {
		t.setDown(it, cause != event.Streamed)
	}
	t.setSeat(it, nil)
	t.leave(it)
	t.leaveLayers(it)
	t.byID.Remove(it.id, it.handle.Slot)
	t.freeScripts(it)
	*it = Item{handle: it.handle}
	t.slots.Give(it.handle.Slot)
}

// Name returns what people call an item.
func (t *Table) Name(it *Item) worlditem.Name { return t.tree.Name(it.handle) }

// Waits reports whether an item waits for its group to load.
func (t *Table) Waits(it *Item) bool { return t.tree.Waits(it.handle) }

// Describe returns all of an item but its State, sharing its memory.
func (t *Table) Describe(it *Item, s *worlditem.StackItem) {
	*s = worlditem.StackItem{
		ID: it.id, Kind: it.kind.Name, Name: t.Name(it), Pos: it.pos, Look: it.look,
		Stamp: it.stamp, Seen: t.cfg.Clock.Tick, Tracked: it.is(tracked), Origin: it.origin(),
	}
	if x := it.extra; x != nil {
		s.Radius, s.Props, s.Timers, s.Seat = x.radius, x.props, x.timers, it.Seat()
		if x.far != nil {
			s.ElapsedFrom, s.Journey = x.far.elapsedFrom, x.far.journey
		}
		if !it.is(awake) && it.kind.Hooks&catalog.OnReturn != 0 {
			s.Seen = x.seen
		}
	}
}

// Stack returns a copy of an item that outlives it.
func (t *Table) Stack(it *Item) (s worlditem.StackItem) {
	t.audit(it)
	t.Describe(it, &s)
	s.Timers, s.State = slices.Clone(s.Timers), t.AppendScripts(nil, it)
	return s
}

// AppendScripts appends an item's scripts. It warns of any value that cannot be saved, and writes nil for it.
func (t *Table) AppendScripts(b []byte, it *Item) []byte {
	b, faults := it.kind.Table.Append(b, it.row)
	if faults != nil {
		t.Warn(blame(it, faults))
	}
	return b
}

// Encode returns the row of s, which describes it, with its scripts. The row is
// good until the next call on the Table.
func (t *Table) Encode(it *Item, s *worlditem.StackItem, flags codec.Flags) codec.Row {
	row, mark := codec.BeginItem(t.scratch[:0], s, flags)
	t.scratch = pack.EndExt(t.AppendScripts(row, it), mark)
	return t.scratch
}
