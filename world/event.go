package world

import (
	"fmt"
	"iter"
	"slices"

	"github.com/hinterland/hinterland/internal/paged"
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
	// Warning tells in Err of content or saved state that could not be used, or of a
	// field that will not come back from a save as it is. Each is given once.
	Warning

	// These happen only in co-op, and fill Peer. OwnerChanged fills Group too.
	OwnerChanged
	PeerJoined
	// PeerLeft has the reason in Err, even if that is no fault.
	PeerLeft
	// HostLost tells that the host cannot be reached. Play goes on, but may be undone.
	HostLost
	// HostChanged tells that a host has been reached: a new one, or the same again.
	HostChanged
	// PeerBusy tells that a member's game has stalled, as while it loads a level. It keeps
	// its groups, which stand still. PeerResumed follows, or else PeerLeft.
	PeerBusy
	PeerResumed
	// LinkPoor tells that the way to or from a member is too thin for all that moves, very slow or
	// very lossy. Far things are then seen later. LinkRecovered follows, or else PeerLeft.
	LinkPoor
	LinkRecovered

	// TilesChanged tells, once in a frame, that cells of the loaded chunk Group have changed,
	// whoever changed them. World.ChangedTiles lists them.
	TilesChanged
	// TilesEdited answers the Request of an EditTiles. Its Result is a TileResult, and its Err says why the
	// first of the refused cells was. With ErrInterrupted there is no Result, and the edit may yet be made.
	TilesEdited

	// ContentLayerChanged tells that a content layer has gone on or off, or is on in a profile that has opened. Its Result is the name.
	ContentLayerChanged
)

var eventNames = [...]string{
	"ItemAdded", "ItemRemoved", "ItemStateChanged", "GroupLoaded", "GroupUnloaded", "LoadFailed",
	"Saved", "SaveFailed", "StreamingPaused", "StreamingResumed", "ActionDone", "Warning",
	"OwnerChanged", "PeerJoined", "PeerLeft", "HostLost", "HostChanged", "PeerBusy", "PeerResumed",
	"LinkPoor", "LinkRecovered",
	"TilesChanged", "TilesEdited", "ContentLayerChanged",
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
	Switched                   // shown or hidden by a content layer
)

// String returns the constant's name.
func (c Cause) String() string {
	return constantName("Cause", []string{"Streamed", "Spawned", "Stacked", "Destroyed", "Switched"}, int(c))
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
	f := &w.frame
	if len(f.events) == w.log.Len() {
		return f.events
	}
	f.events = slices.Grow(f.events, w.log.Len())
	for e := range w.log.Published() {
		public := Event{
			Type: EventType(e.Type), Cause: Cause(e.About.Cause), State: e.About.State, ID: e.About.ID, Handle: e.About.Handle, Pos: e.About.Pos,
			Group: e.Group, Peer: e.Peer, Action: e.Action, Request: e.Request, Result: e.Result, Err: e.Err,
		}
		if e.About.Kind != nil {
			public.Kind = e.About.Kind.Name
		}
		f.events = append(f.events, public)
	}
	return f.events
}

// Moved yields the live items that moved in the time that Events covers. With
// those, it is all that a game needs to keep its own entities in step.
func (w *World) Moved() iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for _, h := range w.items.Moved() {
			if item, ok := w.Resolve(h); ok && !yield(item) {
				return
			}
		}
	}
}

func (w *World) publishEvents() {
	w.log.Publish()
	w.viewers.chat.Publish()
	w.items.PublishMoves()
	w.ground.Publish()
	w.frame.events = paged.DropFirst(w.frame.events, len(w.frame.events))
}
