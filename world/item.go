package world

import (
	"cmp"
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/wigroup"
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
	it := w.find(id)
	return w.itemOf(it), it != nil
}

// Resolve returns the item that a Handle refers to, unless it is stale.
func (w *World) Resolve(h Handle) (Item, bool) {
	it := w.resolve(h)
	return w.itemOf(it), it != nil
}

func (w *World) itemOf(it *item) Item {
	if it == nil {
		return Item{}
	}
	return Item{w, it.handle, it.id}
}

func (i Item) live() *item {
	if i.w == nil {
		return nil
	}
	return i.w.resolve(i.handle)
}

// writable returns the item if it may be changed.
func (i Item) writable() (*item, error) {
	it := i.live()
	if it == nil {
		return nil, fmt.Errorf("item %v: %w", i.id, ErrStale)
	}
	if it.is(mirror) {
		return nil, fmt.Errorf("item %v: %w", i.id, ErrMirror)
	}
	return it, i.w.frozen()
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
		return it.kind.name
	}
	return ""
}

// Name returns what people call it. It is unique within its group.
func (i Item) Name() string {
	if !i.Live() {
		return ""
	}
	return i.w.tree.Name(i.handle).String()
}

// Pos returns where it stands.
func (i Item) Pos() Pos {
	if it := i.live(); it != nil {
		return it.pos
	}
	return Pos{}
}

// SmoothPos returns where to draw it: a fraction, from 0 to 1, of the way
// through its move in the last tick. A jump farther than its radius is not smoothed.
func (i Item) SmoothPos(fraction float64) Pos {
	it := i.live()
	if it == nil || it.motion.tick-int32(i.w.tick) < 0 {
		return i.Pos()
	}
	back := 1 - min(max(fraction, 0), 1)
	return it.pos.Add(float64(it.motion.backX)*back, float64(it.motion.backY)*back)
}

// Radius returns its active radius.
func (i Item) Radius() float64 {
	if it := i.live(); it != nil {
		return it.radius()
	}
	return 0
}

// State returns its ActiveState as of the last Update.
func (i Item) State() ActiveState {
	if it := i.live(); it != nil {
		return it.state
	}
	return worlditem.Inactive
}

// Look returns its own look, or else its kind's.
func (i Item) Look() Look {
	if it := i.live(); it != nil {
		return *it.currentLook()
	}
	return Look{}
}

// Bounds returns the box around its look, in its space.
func (i Item) Bounds() Rect {
	if it := i.live(); it != nil {
		return it.currentLook().Extent().Add(it.pos.Vec())
	}
	return Rect{}
}

// Props returns a copy of the properties that it was made with.
func (i Item) Props() Props {
	if it := i.live(); it != nil {
		return it.props()
	}
	return nil
}

func (it *item) props() Props {
	if it.extra == nil {
		return nil
	}
	props, _ := codec.DecodeProps(it.extra.props) // nil if they are not a map
	return props
}

// Fields returns a copy of the saved fields of all its scripts, as Props under
// each script's name. It is for tools that do not know the game's types.
func (i Item) Fields() Props {
	it := i.live()
	if it == nil {
		return nil
	}
	fields, _ := codec.DecodeProps(i.w.appendState(nil, it)) // nil if they are unreadable
	return fields
}

// Group returns the group that it is in.
func (i Item) Group() GroupKey {
	if it := i.live(); it != nil {
		return it.group.Key()
	}
	return GroupKey{}
}

// ChildGroup names one of the item's own groups, which move with it and are
// destroyed with it. The empty name is its default group.
func (i Item) ChildGroup(name string) GroupKey { return wigroup.ChildKey(i.id, name) }

// Ref returns a reference to keep in a script. From now on the profile tracks
// the item, so that World.Lookup can tell where it is, or that it is gone.
func (i Item) Ref() Ref {
	if it, err := i.writable(); err == nil {
		i.w.track(it)
	}
	return Ref{ID: i.id}
}

// track gives an item an index row. The owner of a child group needs one too,
// so that destroying it takes its groups along.
func (w *World) track(it *item) {
	if !it.indexed() && !it.is(mirror) {
		w.touch(it)
		it.flags |= tracked
	}
}

// SetRadius gives the item an active radius of its own; 0 restores its kind's.
func (i Item) SetRadius(radius float64) error {
	it, err := i.writable()
	if err == nil {
		err = i.w.catalog.checkRadius(radius)
	}
	if err != nil || radius == it.ownRadius() {
		return err
	}
	i.w.touch(it)
	it.more().radius = radius
	i.w.resize(it)
	i.w.rehome(it)
	return nil
}

// SetLook gives the item a look of its own, which is saved with it.
func (i Item) SetLook(look Look) error {
	it, err := i.writable()
	if err == nil {
		err = look.Check()
	}
	if err != nil || look == *it.currentLook() {
		return err
	}
	i.w.touch(it)
	if it.look = nil; look != it.kind.look {
		it.look = new(look)
	}
	i.w.resize(it)
	return nil
}

func (w *World) resize(it *item) {
	if it.is(located) {
		w.nearby.Resize(it.handle.Slot, it.radius(), it.reach())
	}
}

// String returns its name and ID, for people.
func (i Item) String() string { return cmp.Or(i.Name(), "stale item") + " " + i.id.String() }

// GoString is String, so that %#v does not print the whole world.
func (i Item) GoString() string { return i.String() }
