// Package authority is a world's one door to its profile. Whoever is behind the
// door says which groups are this world's, gives their saved state, and makes
// commits durable: the world's own store in solo play, and the host in co-op.
package authority

import (
	"context"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// Authority is called on the world's goroutine, and calls back on it.
type Authority interface {
	Leases
	Commits
	Peers
	seam.FarLink
}

// Leases are how a world comes to own groups.
type Leases interface {
	// AlwaysOurs reports whether a group is this world's without being claimed.
	AlwaysOurs(wigroup.Key) bool
	// Fetch returns the grant of such a group, or else the zero Grant.
	Fetch(wigroup.Key) Grant
	// Claim asks for any group. A later claim of the group, its Release or a Reset may leave done uncalled.
	Claim(c seam.Claim, done func(Grant))
	// Peek asks for the saved state of any group, as a grant that is no lease. A Reset may leave done uncalled.
	Peek(p seam.Peek, done func(Grant))
	// Release gives back a group that has unloaded, with the next commit.
	Release(wigroup.Key)
}

// Commits are how its changes become durable, one commit at a time.
type Commits interface {
	// Post sends an item or an action to a group that is not in memory or not ours, with the next commit.
	Post(seam.Post)
	// Queued returns about how many bytes of posts, replies and releases other peers are waiting for.
	Queued() int
	// Cut ends a commit. Its changes may still be added to, until Commit.
	Cut(changes *journal.Batch)
	// Commit makes the last cut durable, if it is not yet, and then answers the
	// look-ups. After an error it may be called again. A Reset leaves done uncalled.
	Commit(c Commit, done func(Outcome))
	// Reset forgets all that is not durable.
	Reset()
}

// Peers are the other players. A solo world has none.
type Peers interface {
	// Receive hears them at the start of a frame, and returns the ticks to run.
	Receive(ticking bool) (ticks int)
	// Send speaks to them at the end of a frame.
	Send()
	// Wait pauses between the frames of a call that blocks. Idle tells that the world has no work of its own.
	Wait(ctx context.Context, idle bool) error
	// Close leaves them. If it is orderly, what is on its way is given time to arrive.
	Close(orderly bool)

	// Origin, Reply and Players are as behaviour.Peers has them, and Saw as seam.Link does.
	Origin(wigroup.Key) record.Origin
	Reply(seam.Result)
	Players() []string
	Saw(by record.Origin, id worlditem.ID, pos worlditem.Vec, distance float64) (within, known bool)
}

// Grant is the right to load a group.
type Grant struct {
	// Owned is false for a mirror. Peer and PeerName say who has the lease, in co-op.
	Owned          bool
	Peer, PeerName string
	// Read returns the group's saved state, given the items that the Source has there. It runs on a worker.
	Read func(ctx context.Context, authored []worlditem.ID) (Saved, error)
}

// Saved is what the profile has of a group.
type Saved struct {
	record.Group
	// Untouched tells, for each authored item, whether it is still as the Source has it.
	Untouched []bool
	// Elsewhere has the group of each other that stands in one, although it has never left this one.
	Elsewhere map[worlditem.ID]wigroup.Key
	// Damage says why some of the group could not be read.
	Damage error
}

// Outcome is the end of one attempt at a commit.
type Outcome struct {
	Err     error
	Answers []journal.Found
	// Report is zero in co-op, where the host acts on it.
	Report journal.Report
}

// Commit is what goes with a cut.
type Commit struct {
	Header  record.Header
	Lookups []worlditem.ID
	// Searches are answered after those.
	Searches []journal.Search
	// Awaited is set if the game is blocked, and so has processors to spare.
	Awaited bool
}
