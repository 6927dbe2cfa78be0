package world

import (
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
)

// Status is what a Lookup has found out about an item.
type Status uint8

// The statuses.
const (
	// StatusSearching means that the answer has not come yet.
	StatusSearching Status = iota + 1
	// StatusLive is in memory; World.Item returns it.
	StatusLive
	// StatusStored is in a group that is not loaded, or is hidden by a content layer.
	StatusStored
	// StatusHeld is a StackItem in another item, or in an action on its way.
	StatusHeld
	// StatusGone was destroyed, or taken and used up.
	StatusGone
	// StatusUntouched is authored, and wherever the Source has it.
	StatusUntouched
	// StatusUnknown is not tracked by this profile (see Item.Ref), or could not be read.
	StatusUnknown
)

// String returns the constant's name, without its prefix.
func (s Status) String() string {
	return constantName("Status", []string{"Searching", "Live", "Stored", "Held", "Gone", "Untouched", "Unknown"}, int(s))
}

// Whereabouts is the answer to a Lookup, true at some tick since it was asked.
type Whereabouts struct {
	Status Status
	// Group and Item are set if it is live, stored or held. Item is a copy, to read.
	Group GroupKey
	Item  StackItem
	// Holder is the item or action that holds it, if it is held.
	Holder ID
	// Err says why the profile could not answer.
	Err error
}

// Lookup is a search for an item that may not be loaded.
type Lookup struct{ result Whereabouts }

// Result returns the answer, or StatusSearching.
func (l *Lookup) Result() Whereabouts { return l.result }

// Lookup finds an authored or tracked item without loading its group. It answers
// at once for a live item, and otherwise after the next commit, which it prompts.
func (w *World) Lookup(id ID) *Lookup {
	l := &Lookup{Whereabouts{Status: StatusSearching}}
	answer := func(f journal.Found) { l.result = w.whereabouts(id, f) }
	if w.items.Find(id) != nil || id.IsZero() {
		answer(journal.Found{})
	} else {
		w.saver.Lookup(id, answer)
	}
	return l
}

func (w *World) whereabouts(id ID, f journal.Found) Whereabouts {
	r := Whereabouts{Status: StatusUnknown, Group: f.Group, Item: f.Item, Holder: f.Holder, Err: f.Err}
	switch it := w.items.Find(id); {
	case it != nil && it.Dormant() && it.Untouched():
		r = Whereabouts{Status: StatusUntouched}
	case it != nil && it.Dormant():
		r = Whereabouts{Status: StatusStored, Group: it.Group().Key(), Item: w.items.Stack(it)}
	case it != nil:
		r = Whereabouts{Status: StatusLive, Group: it.Group().Key(), Item: w.items.Stack(it)}
	case f.Err != nil:
	case f.Fate == record.Kept && f.Holder.IsZero():
		r.Status = StatusStored
	case f.Fate == record.Kept:
		r.Status = StatusHeld
	case f.Fate != 0:
		r.Status = StatusGone
	case id.Authored():
		r.Status = StatusUntouched
	}
	return r
}
