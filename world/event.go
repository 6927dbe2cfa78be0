package world

import (
	"fmt"
	"iter"
	"slices"

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/wigroup"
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
	State ActiveState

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

// Events returns, in order, what happened in the last Update or Stream and in the
// calls that led up to it. The slice is good until the next one.
func (w *World) Events() []Event {
	if log := &w.published; len(w.spelt) < log.count {
		w.spelt = slices.Grow(w.spelt, log.count)
		for i := range uint32(log.count) {
			w.spelt = append(w.spelt, log.event(i))
		}
	}
	return w.spelt
}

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

// eventLog keeps a frame's events in brief, since most are about items and a
// loading screen can have millions. They are spelt out only if the game asks.
type eventLog struct {
	brief  paged.Array[briefEvent]
	count  int
	others []Event
}

// briefEvent is an event about an item, or else has no kind and stands for one of the others.
type briefEvent struct {
	id     ID
	handle Handle
	pos    Pos
	kind   *kind
	group  *wigroup.Group
	other  uint32
	typ    EventType
	cause  Cause
	state  worlditem.ActiveState
}

func (l *eventLog) add() *briefEvent {
	l.count++
	return l.brief.At(uint32(l.count - 1))
}

func (l *eventLog) event(i uint32) Event {
	e := l.brief.At(i)
	if e.kind == nil {
		return l.others[e.other]
	}
	return Event{Type: e.typ, Cause: e.cause, State: e.state, ID: e.id, Handle: e.handle, Kind: e.kind.name, Pos: e.pos, Group: e.group.Key()}
}

func (w *World) emit(e Event) {
	*w.events.add() = briefEvent{other: uint32(len(w.events.others))}
	w.events.others = append(w.events.others, e)
}

func (w *World) emitItem(t EventType, it *item, cause Cause) {
	e := w.events.add()
	e.id, e.handle, e.pos, e.kind, e.group = it.id, it.handle, it.pos, it.kind, it.group.Group
	e.typ, e.cause, e.state = t, cause, it.state
}

// keptEvents is the most room for events that outlasts a burst of them.
const keptEvents = 1 << 14

func (w *World) publishEvents() {
	spare := w.published
	if spare.count > keptEvents {
		spare, w.spelt = eventLog{}, nil
	}
	clear(spare.others)
	spare.count, spare.others = 0, spare.others[:0]
	w.published, w.events, w.spelt = w.events, spare, w.spelt[:0]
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
