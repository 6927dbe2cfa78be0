package live

import (
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/worlditem"
)

// Item is a live item, in two cache lines. Its scripts are a row of its kind's
// table. Its slot is reused, so keep its Handle across any call of a script.
type Item struct {
	id         worlditem.ID
	handle     worlditem.Handle
	pos        worlditem.Pos
	kind       *catalog.Kind
	group      *Group          // nil while the slot is free
	look       *worlditem.Look // nil for its kind's
	extra      *extra
	stamp      int64
	motion     motion
	row        uint32
	generation uint32 // of the commit that its changes belong to; 0 if it has none
	flags      flags

	// State is its ActiveState as its scripts have been told. It is not saved.
	State worlditem.ActiveState
}

type flags uint32

const (
	native      flags = 1 << iota // authored, and still in its first group
	recorded                      // its group's record has a row for it, or soon will
	hasMotion                     // its motion is set
	tracked                       // the index follows it, although it was not authored
	located                       // it is in the proximity index
	awake                         // its scripts and the game have been told of it
	departing                     // its last hooks are running
	mirror                        // another player owns it
	kindsOrigin                   // its origin is that of its kind's spawned items
	unconfirmed                   // it is tracked, but no durable commit has it so; see Confirm
	anchored                      // it is large, but the Source sees to its chunk being loaded wherever it reaches
	holdsWakes                    // an item in its scripts has a wake
	seated                        // its extra has a seat
	transient                     // it is never saved
	roaming                       // it is among the roamers
	dormant                       // the content layers hide it
	inFeed                        // its mirrors are about to hear of a change
)

func (it *Item) is(f flags) bool { return it.flags&f != 0 }

func (it *Item) set(f flags, on bool) {
	it.flags &^= f
	if on {
		it.flags |= f
	}
}

// extra is what most items do without.
type extra struct {
	radius float64
	props  []byte
	timers []worlditem.Timer
	seen   int64
	origin []byte
	far    *farState
	seat   *seat
	// start is set for a carrier: the position that the Source is told it has.
	start *worlditem.Pos
	// boundFor is the group that it is about to be posted to or, for a mirror, has been.
	boundFor *wigroup.Key
	// newAvatar is set while a Viewer follows it: what a new player would start with.
	newAvatar *worlditem.StackItem
}

// noExtra stands in for the extra of an item that has none. It is never written.
var noExtra = extra{seen: catalog.NeverSeen}

func (it *Item) readExtra() *extra {
	if it.extra == nil {
		return &noExtra
	}
	return it.extra
}

// writeExtra returns the item's extra, to write to.
func (it *Item) writeExtra() *extra {
	if it.extra == nil {
		it.extra = new(noExtra)
	}
	return it.extra
}

func (x *extra) fill(s *worlditem.StackItem) {
	x.radius, x.props, x.timers, x.seen = s.Radius, s.Props, slices.Clone(s.Timers), s.Seen
}

// Is reports whether it is still the item that a handle was taken from.
func (it *Item) Is(h worlditem.Handle) bool { return it.handle == h && it.group != nil }

// ID returns its permanent identity.
func (it *Item) ID() worlditem.ID { return it.id }

// Handle returns a reference that goes stale when it is freed.
func (it *Item) Handle() worlditem.Handle { return it.handle }

// Pos returns where it stands.
func (it *Item) Pos() worlditem.Pos { return it.pos }

// Kind returns its kind.
func (it *Item) Kind() *catalog.Kind { return it.kind }

// Group returns the group that it is in.
func (it *Item) Group() *Group { return it.group }

// Mirror reports whether another player owns it.
func (it *Item) Mirror() bool { return it.is(mirror) }

// Timers returns its timers, to read.
func (it *Item) Timers() []worlditem.Timer { return it.readExtra().timers }

// Seen returns the last tick at which it was live before this time.
func (it *Item) Seen() int64 { return it.readExtra().seen }

// Radius returns its active radius.
func (it *Item) Radius() float64 {
	if it.extra != nil && it.extra.radius != 0 {
		return it.extra.radius
	}
	return it.kind.Radius
}

// Look returns its own look or else its kind's, to read.
func (it *Item) Look() *worlditem.Look {
	if it.look == nil {
		return &it.kind.Look
	}
	return it.look
}

// Reach returns how far its bounds extend from its position.
func (it *Item) Reach() float64 {
	if it.look == nil {
		return it.kind.Reach
	}
	return catalog.ReachOf(it.look)
}

// Props returns a copy of its properties, or nil if they are not a map.
func (it *Item) Props() worlditem.Props {
	if it.extra == nil {
		return nil
	}
	props, _ := codec.DecodeProps(it.extra.props)
	return props
}

// Located reports whether queries find it.
func (it *Item) Located() bool { return it.is(located) }

// Awake reports whether its scripts and the game have been told of it.
func (it *Item) Awake() bool { return it.is(awake) }

// Depart notes that its last hooks are about to run. It reports false if they have already.
func (it *Item) Depart() bool {
	first := !it.is(departing)
	it.flags |= departing
	return first
}

// Avatar returns nil unless a Viewer follows the item, and then what a new player would start with.
func (it *Item) Avatar() *worlditem.StackItem { return it.readExtra().newAvatar }

// SetAvatar sets what Avatar returns. It is not saved.
func (it *Item) SetAvatar(start *worlditem.StackItem) { it.writeExtra().newAvatar = start }

// Report fills an event about it.
func (it *Item) Report(e *event.Item, t event.Type, cause event.Cause) {
	e.ID, e.Handle, e.Pos, e.Kind, e.Group = it.id, it.handle, it.pos, it.kind, it.group.Group
	e.Type, e.Cause, e.State = t, cause, it.State
}

// Indexed reports whether the profile's index has a row for it, once it is saved.
func (it *Item) Indexed() bool { return !it.is(transient) && (it.is(tracked) || it.id.Authored()) }

// AvatarID returns the ID of a player's avatar.
func AvatarID(player string) worlditem.ID {
	return worlditem.AuthoredID(wigroup.PlayerKey(player).String())
}
