package world

import (
	"cmp"
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/worlditem"
)

// Item refers to a live item. It is small, comparable and safe to keep: once the
// item unloads it is stale, and then its methods return zero values or ErrStale,
// all but ID and Handle. The zero Item is stale.
type Item struct {
	w      *World
	handle Handle
	id     ID
}

// Item returns the live item with an ID.
func (w *World) Item(id ID) (Item, bool) {
	it := shown(w.items.Find(id))
	return w.itemOf(it), it != nil
}

// Resolve returns the item that a Handle refers to, unless it is stale.
func (w *World) Resolve(h Handle) (Item, bool) {
	it := shown(w.items.Resolve(h))
	return w.itemOf(it), it != nil
}

func (w *World) itemOf(it *live.Item) Item {
	if it == nil {
		return Item{}
	}
	return Item{w, it.Handle(), it.ID()}
}

func (i Item) live() *live.Item {
	if i.w == nil {
		return nil
	}
	return shown(i.w.items.Resolve(i.handle))
}

// shown returns nil for an item that a content layer hides.
func shown(it *live.Item) *live.Item {
	if it == nil || it.Dormant() {
		return nil
	}
	return it
}

// caughtUp is live, once the item has been told of the ticks that have elapsed.
func (i Item) caughtUp() *live.Item {
	if it := i.live(); it != nil && i.w.scripts.CatchUp(it) {
		return it
	}
	return nil
}

// writable returns the item if it may be changed.
func (i Item) writable() (*live.Item, error) {
	it := i.live()
	if it == nil {
		return nil, fmt.Errorf("item %v: %w", i.id, ErrStale)
	}
	if it.Mirror() {
		return nil, fmt.Errorf("item %v: %w", i.id, ErrMirror)
	}
	return it, i.w.items.Frozen()
}

// Live reports whether i is not stale.
func (i Item) Live() bool { return i.live() != nil }

// World returns the world that it is or was in; nil for the zero Item.
func (i Item) World() *World { return i.w }

// ID returns the item's permanent identity.
func (i Item) ID() ID { return i.id }

// Handle returns the reference that events use.
func (i Item) Handle() Handle { return i.handle }

// Kind returns the name of its kind.
func (i Item) Kind() string {
	if it := i.live(); it != nil {
		return it.Kind().Name
	}
	return ""
}

// Name returns what people call it. It is unique within its group.
func (i Item) Name() string {
	if it := i.live(); it != nil {
		return i.w.items.Name(it).String()
	}
	return ""
}

// Pos returns where it stands.
func (i Item) Pos() Pos {
	if it := i.live(); it != nil {
		return it.Pos()
	}
	return Pos{}
}

// SmoothPos returns where to draw it: a fraction, from 0 to 1, of the way
// through its move in the last tick. A jump farther than its radius is not smoothed.
func (i Item) SmoothPos(fraction float64) Pos {
	if it := i.live(); it != nil {
		return i.w.items.SmoothPos(it, fraction)
	}
	return Pos{}
}

// Radius returns its active radius.
func (i Item) Radius() float64 {
	if it := i.live(); it != nil {
		return it.Radius()
	}
	return 0
}

// State returns its ActiveState as of the last Update.
func (i Item) State() ActiveState {
	if it := i.live(); it != nil {
		return it.State
	}
	return worlditem.Inactive
}

// Look returns its own look, or else its kind's.
func (i Item) Look() Look {
	if it := i.live(); it != nil {
		return *it.Look()
	}
	return Look{}
}

// Bounds returns the box around its look, in its space.
func (i Item) Bounds() Rect {
	if it := i.live(); it != nil {
		return it.Look().Extent().Add(it.Pos().Vec())
	}
	return Rect{}
}

// Props returns a copy of the properties that it was made with.
func (i Item) Props() Props {
	if it := i.live(); it != nil {
		return it.Props()
	}
	return nil
}

// Fields returns a copy of the saved fields of all its scripts, as Props under
// each script's name. It is for tools that do not know the game's types.
func (i Item) Fields() Props {
	it := i.caughtUp()
	if it == nil {
		return nil
	}
	fields, _ := codec.DecodeProps(i.w.items.AppendScripts(nil, it)) // nil if they are unreadable
	return fields
}

// Mirror reports whether another player owns the item, so that this is a copy
// which only an action can change. It is never true in solo play.
func (i Item) Mirror() bool {
	it := i.live()
	return it != nil && it.Mirror()
}

// Group returns the group that it is in, or has just been moved to.
func (i Item) Group() GroupKey {
	if it := i.live(); it != nil {
		return i.w.items.GroupOf(it)
	}
	return GroupKey{}
}

// ChildGroup names one of the item's own groups, which are destroyed with it. Their items
// move when it does only if its Kind has Carries set. The empty name is its default group.
func (i Item) ChildGroup(name string) GroupKey { return wigroup.ChildKey(i.id, name) }

// Ref returns a reference to keep in a script. From now on the profile tracks
// the item, so that World.Lookup can tell where it is, or that it is gone.
func (i Item) Ref() Ref {
	if it := i.live(); it != nil && i.w.items.Frozen() == nil {
		i.w.actions.Track(it)
	}
	return Ref{ID: i.id}
}

// SetRadius gives the item an active radius of its own; 0 restores its kind's.
func (i Item) SetRadius(radius float64) error {
	it, err := i.writable()
	if err == nil {
		err = i.w.catalog.CheckRadius(radius)
	}
	if err == nil {
		i.w.items.SetRadius(it, radius)
	}
	return err
}

// SetLook gives the item a look of its own, which is saved with it.
func (i Item) SetLook(look Look) error {
	it, err := i.writable()
	if err == nil {
		err = look.Check()
	}
	if err == nil {
		i.w.items.SetLook(it, look)
	}
	return err
}

// MoveTo puts the item at pos, in any space. If it is in a chunk it changes to
// another when it must, keeping its handle; that chunk loads if it has not.
func (i Item) MoveTo(pos Pos) error {
	it, err := i.writable()
	if err == nil {
		err = pos.Check()
	}
	if err == nil {
		i.w.scripts.Halt(it)
		i.w.items.MoveTo(it, pos)
	}
	return err
}

// MoveInto moves the item to another group, where it stands. Any chunk's key,
// or the zero key, means the ground: the chunk that suits the item. A group that
// lies within the item is refused with ErrCycle.
func (i Item) MoveInto(key GroupKey) error {
	it, err := i.removable()
	if err != nil {
		return err
	}
	if err := i.w.items.MoveInto(it, key); err != nil {
		return err
	}
	i.w.scripts.Halt(it)
	return nil
}

// String returns its name and ID, for people.
func (i Item) String() string { return cmp.Or(i.Name(), "stale item") + " " + i.id.String() }

// GoString is String, so that %#v does not print the whole world.
func (i Item) GoString() string { return i.String() }
