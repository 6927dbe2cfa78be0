// Package event is how the world's parts speak to the game: a frame's events in
// order, each warning once, and the error that has stopped the world.
package event

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/worlditem"
)

// Type is world.EventType, which explains its values.
type Type uint8

// The types.
const (
	ItemAdded Type = iota + 1
	ItemRemoved
	ItemStateChanged
	GroupLoaded
	GroupUnloaded
	LoadFailed
	Saved
	SaveFailed
	StreamingPaused
	StreamingResumed
	ActionDone
	Warning
	OwnerChanged
	PeerJoined
	PeerLeft
	HostLost
	HostChanged
	PeerBusy
	PeerResumed
	LinkPoor
	LinkRecovered
	TilesChanged
	TilesEdited
	ContentLayerChanged
)

// Cause is world.Cause.
type Cause uint8

// The causes.
const (
	Streamed Cause = iota + 1
	Spawned
	Stacked
	Destroyed
	Switched
)

// Item is an event about an item. It is small, because a loading screen can have
// millions: with whole Events, loading takes 2.6 times as long.
type Item struct {
	ID     worlditem.ID
	Handle worlditem.Handle
	Pos    worlditem.Pos
	Kind   *catalog.Kind
	Group  *wigroup.Group
	Type   Type
	Cause  Cause
	State  worlditem.ActiveState
}

// Event is any other. If it names an item, About has that.
type Event struct {
	Type    Type
	About   Item
	Group   wigroup.Key
	Peer    string
	Action  string
	Request worlditem.ID
	Result  any
	Err     error
}

// Log gathers the events of one frame while the game reads those of the last.
// The zero Log is ready to use.
type Log struct {
	open, published frame
	warned          map[string]bool
	fatal           error
	compacted       uint32 // how many events the last Compact of this frame left
}

type frame struct {
	items  paged.Array[Item] // one with no Type stands for the next of the others
	count  uint32
	others []Event
}

// Item adds an event about an item, for the caller to fill.
func (l *Log) Item() *Item {
	l.open.count++
	return l.open.items.At(l.open.count - 1)
}

// Emit adds an event.
func (l *Log) Emit(e Event) {
	*l.Item() = Item{}
	l.open.others = append(l.open.others, e)
}

// Publish ends a frame.
func (l *Log) Publish() {
	const keptRoom = 1 << 14 // the most that outlasts a burst
	spare := l.published
	if spare.count > keptRoom {
		spare = frame{}
	}
	clear(spare.others)
	spare.count, spare.others = 0, spare.others[:0]
	l.published, l.open, l.compacted = l.open, spare, 0
}

// Len returns the number of published events.
func (l *Log) Len() int { return int(l.published.count) }

// Published yields the last frame's events in order.
func (l *Log) Published() iter.Seq[Event] { return l.published.all() }

func (f *frame) all() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		others := f.others
		for i := range f.count {
			var e Event
			if item := f.items.At(i); item.Type != 0 {
				e = Event{Type: item.Type, About: *item, Group: item.Group.Key()}
			} else {
				e, others = others[0], others[1:]
			}
			if !yield(e) {
				return
			}
		}
	}
}

// Warn adds a Warning, unless one with the same text has been given.
func (l *Log) Warn(err error) {
	const maxWarnings = 1000
	text := err.Error()
	if l.warned[text] || len(l.warned) > maxWarnings {
		return
	}
	if l.warned == nil {
		l.warned = make(map[string]bool)
	}
	l.warned[text] = true
	if len(l.warned) > maxWarnings {
		err = fmt.Errorf("there are over %d warnings; no more will be given", maxWarnings)
	}
	l.Emit(Event{Type: Warning, Err: err})
}

// Fail stops the world for good, unless err is nil. The first error stands.
func (l *Log) Fail(err error) { l.fatal = cmp.Or(l.fatal, err) }

// Close replaces any error that has stopped the world.
func (l *Log) Close(err error) { l.fatal = err }

// Err returns why the world has stopped, or nil. Once it has, nothing may change or be saved.
func (l *Log) Err() error { return l.fatal }
