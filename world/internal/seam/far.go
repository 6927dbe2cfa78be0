package seam

import (
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// What goes on out of sight is kept by one world: that of the host.

// FarLink is the part of a Link that serves what is out of sight.
type FarLink interface {
	// Leased reports whether another peer has a group. Only the host knows.
	Leased(wigroup.Key) bool
	// AskSkip asks the host to skip to a tick. It reports false if there is no host to ask.
	AskSkip(until int64) bool
	// AnnounceSkip tells the guests how far a skip has got.
	AnnounceSkip(reached, until int64)
	// Survey asks the host for the travellers of an area. If the host is lost, the next is asked.
	Survey(q Survey, done func([]Traveller))
}

// FarWorld is the part of a World that has what is out of sight. All but the last two are for the host's.
type FarWorld interface {
	// Keep follows a Reset, and gives it the schedule and the roads.
	Keep(*journal.Far)
	// NoteWakes gives the changes that others' commits, and any posts, have made to the schedule.
	NoteWakes([]record.Wake)
	// Claimed tells that another peer has asked for a group.
	Claimed(wigroup.Key)
	// LeadSkip and AnswerSurvey act on AskSkip and Survey, once it has been told to Keep.
	LeadSkip(until int64)
	AnswerSurvey(q Survey, done func([]Traveller))
	// ParkedIn returns the travellers that it will send to a chunk once that is Claimed.
	ParkedIn(wigroup.Key) []worlditem.ID
	// Expect gives a guest's world those.
	Expect(wigroup.Key, []worlditem.ID)
	// FollowSkip gives a guest's world what AnnounceSkip was given.
	FollowSkip(reached, until int64)
}

// Survey asks for the travellers in an area.
type Survey struct {
	Space string
	Area  worlditem.Rect
}

// Traveller is world.Traveller, which converts from it.
type Traveller struct {
	ID          worlditem.ID
	Kind        string
	Pos         worlditem.Pos
	Destination worlditem.Pos
	Arrives     int64
}

// MaxTick is the latest tick that can be skipped to: over a century, at 60 a second.
const MaxTick = 1 << 38
