package world

import (
	"fmt"
	"iter"

	"github.com/hinterland/hinterland/worlditem"
)

// EventType says what an Event is about. Later versions may add types.
type EventType uint8

// The types of event. Those about an item fill ID, Handle, Kind, Pos and Group.
const (
	// ItemAdded is an item that has become live, and ItemRemoved one that no longer
	// is. They pair up, and Cause says why.
	ItemAdded EventType = iota + 1
	ItemRemoved
	// ItemStateChanged gives an item's new ActiveState in State.
	ItemStateChanged

	// GroupLoaded and GroupUnloaded fill Group.
	GroupLoaded
	GroupUnloaded
	// LoadFailed fills Group and Err. The group is Loaded with what could be read,
	// and unless its record is damaged it is tried again.
	LoadFailed

	// Saved tells that a commit is durable.
	Saved
	// SaveFailed fills Err. The changes stay in memory, and the commit is tried again.
	SaveFailed
	// StreamingPaused and StreamingResumed tell that the store has fallen behind
	// by Config.MaxBacklog, and that it has caught up.
	StreamingPaused
	StreamingResumed

	// ActionDone answers the Request of a Send to the item ID, with a Result or an Err.
	ActionDone
	// Warning tells in Err of content or saved state that could not be used. Each is given once.
	Warning

	// The rest happen only in co-op, and fill Peer. OwnerChanged fills Group too.
	OwnerChanged
	PeerJoined
	PeerLeft
	// HostLost tells that the host cannot be reached. Play goes on, but may be undone.
	HostLost
	// HostChanged tells that a host has been reached: a new one, or the same again.
	HostChanged
)

var eventNames = [...]string{
	"ItemAdded", "ItemRemoved", "ItemStateChanged", "GroupLoaded", "GroupUnloaded", "LoadFailed",
	"Saved", "SaveFailed", "StreamingPaused", "StreamingResumed", "ActionDone", "Warning",
	"OwnerChanged", "PeerJoined", "PeerLeft", "HostLost", "HostChanged",
}

// String returns the constant's name.
func (t EventType) String() string { return constantName("EventType", eventNames[:], int(t)) }

// Cause says why an item was added or removed.
type Cause uint8

// The causes.
const (
	Streamed  Cause = iota + 1 // with its group
	Spawned                    // made anew
	Stacked                    // placed from a StackItem, or taken as one
	Destroyed                  // gone for good
)

// String returns the constant's name.
func (c Cause) String() string {
	return constantName("Cause", []string{"Streamed", "Spawned", "Stacked", "Destroyed"}, int(c))
}

// constantName names a constant of a type that counts from 1.
func constantName(typ string, names []string, n int) string {
	if n < 1 || n > len(names) {
		return fmt.Sprintf("%s(%d)", typ, n)
	}
	return names[n-1]
}

// Event is something that has happened. Its Type says which fields are filled.
type Event struct {
	Type  EventType
	Cause Cause
	State worlditem.ActiveState

	ID     ID
	Handle Handle
	Kind   string
	Pos    Pos
	Group  GroupKey

	// Peer is the text of a session.PeerID.
	Peer string
	// Action is the name that the action was declared with.
	Action  string
	Request ID
	Result  any
	Err     error
}

// Events returns what happened, in order, from the end of the Update or Stream
// before the last one to the end of the last. The slice is good until the next.
func (w *World) Events() []Event { return w.published }

// Moved yields the live items that moved in the time that Events covers. With
// those, it is all that a game needs to keep its own entities in step.
func (w *World) Moved() iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for _, h := range w.moved {
			if item, ok := w.Resolve(h); ok && !yield(item) {
				return
			}
		}
	}
}

func (w *World) emit(e Event) { w.events = append(w.events, e) }

func (w *World) emitItem(t EventType, it *item, cause Cause) {
	w.events = append(w.events, Event{
		Type: t, Cause: cause, State: it.state,
		ID: it.id, Handle: it.handle, Kind: it.kind.name, Pos: it.pos, Group: it.group.Key(),
	})
}

// keptEvents is the most room for events that outlasts a burst of them.
const keptEvents = 1 << 14

func (w *World) publishEvents() {
	spare := w.published
	if clear(spare); cap(spare) > keptEvents {
		spare = nil
	}
	w.published, w.events = w.events, spare[:0]
	w.moved, w.moving, w.frames = w.moving, w.moved[:0], w.frames+1
}

// maxWarnings bounds the distinct warnings of one run.
const maxWarnings = 1000

func (w *World) warn(err error) {
	text := err.Error()
	if w.warned[text] || len(w.warned) > maxWarnings {
		return
	}
	if w.warned[text] = true; len(w.warned) > maxWarnings {
		err = fmt.Errorf("there are over %d warnings; no more will be given", maxWarnings)
	}
	w.emit(Event{Type: Warning, Err: err})
}
