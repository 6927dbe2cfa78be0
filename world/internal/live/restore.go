package live

import (
	"bytes"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/worlditem"
)

// Arrival is an item from the Source, the profile or another peer, about to become live.
type Arrival struct {
	worlditem.StackItem
	// Known is its kind, if that is declared and has been looked up.
	Known *catalog.Kind
	// Native and Posted are as codec.Flags has them. Recorded is false if it is straight from the Source.
	Native, Posted, Recorded bool
	// Anchored is set if the Source names its place in each chunk that it reaches.
	Anchored bool
	// Resave is set if the profile should have it as it is now, and MovedTo if a patch has put it in another group.
	Resave  bool
	MovedTo *wigroup.Key
}

// Decode fills a from a row.
func (a *Arrival) Decode(decoder *codec.ItemDecoder, row codec.Row) error {
	flags, err := decoder.Decode(row, &a.StackItem)
	if err != nil {
		return err
	}
	a.Props = bytes.Clone(a.Props)
	a.Native, a.Posted, a.Recorded = flags&codec.Native != 0, flags&codec.Posted != 0, true
	a.Anchored, a.Resave, a.MovedTo = false, false, nil
	return catalog.CheckStack(&a.StackItem)
}

// Restore makes an item live as it was saved or authored: as a mirror, unless g
// is Owned. It is hidden from queries until Wake.
func (t *Table) Restore(a *Arrival, g *Group) *Item {
	it := t.create(&a.StackItem, a.Known, g)
	t.enrol(it, a)
	t.tellWatcher(it)
	if a.Seat != nil || g.Carried {
		t.restoreSeat(it, &a.StackItem, a.Native)
	}
	if it.kind.Carries {
		t.carry(it)
	}
	return it
}

// enrol gives an item its name and its standing in its group.
func (t *Table) enrol(it *Item, a *Arrival) {
	g := it.group
	it.set(mirror, !g.Owned)
	if it.kind.Holds && g.Owned {
		t.noteHeld(it, a.State)
	}
	it.set(transient, it.kind.Transient && !a.Recorded && g.Owned)
	it.set(native, a.Native && g.Owned && !it.is(transient))
	it.set(anchored, a.Anchored)
	it.set(recorded, a.Recorded && g.Owned)
	if a.Posted {
		g.Add(it.handle, a.Name)
		if g.Owned {
			t.touch(it) // to save the name that it gets
		}
		return
	}
	g.Restore(it.handle, a.Name)
	if a.Recorded && t.Name(it) != a.Name {
		t.reclaimName(it, a.Name)
	}
}

// reclaimName takes an item's saved name back from a mirror that still has it. That
// one is out of date: it is about to leave, or to be given a name of its own.
func (t *Table) reclaimName(it *Item, name worlditem.Name) {
	g := it.group
	i := slices.IndexFunc(g.Items(), func(h worlditem.Handle) bool { return t.tree.Name(h) == name })
	if i < 0 || !t.Resolve(g.Items()[i]).is(mirror) {
		return
	}
	stale := g.Items()[i]
	g.Remove(stale)
	g.Remove(it.handle)
	g.Restore(it.handle, name)
	g.Add(stale, name)
}

// Wake puts an item where queries and viewers find it, with its groups beneath it.
func (t *Table) Wake(it *Item) {
	it.flags |= awake
	t.locate(it)
	t.AdoptChildren(it)
}

// BeginRead notes that g's content is being read. What leaves g from now on may
// still be listed in that content, and HasLeft tells.
func (g *Group) BeginRead() { g.reading, g.left = true, nil }

// NoteLeft records that an item or an action has gone from g.
func (g *Group) NoteLeft(id worlditem.ID) {
	if !g.reading {
		return
	}
	if g.left == nil {
		g.left = make(map[worlditem.ID]bool)
	}
	g.left[id] = true
}

// HasLeft reports whether an item or an action has gone from g since BeginRead.
func (g *Group) HasLeft(id worlditem.ID) bool { return g.left[id] }

// HasWaiters reports whether items came while g was not usable, and are yet to be named or woken.
func (g *Group) HasWaiters() bool { return g.Waiting()+len(g.waiters) > 0 }

// NextWaiter removes and returns the one that came first. There must be one, and all must be named.
func (g *Group) NextWaiter() Newcomer {
	next := g.waiters[0]
	g.waiters = g.waiters[1:]
	return next
}

// EndRead notes that g has all its content, and lets go of it for the items that had moved in.
func (g *Group) EndRead() {
	hold := g.arrivals
	g.reading, g.left, g.waiters, g.arrivals = false, nil, nil, nil
	if hold != nil {
		hold.Release()
	}
}
