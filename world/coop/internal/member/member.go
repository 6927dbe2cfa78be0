// Package member is a peer's side of its talk with the host: epochs, commits, the
// clock, and its own copy of the profile. The host is a member of itself.
package member

import (
	"context"
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/world/coop/internal/disk"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// ErrOtherContent is coop.ErrOtherContent.
var ErrOtherContent = errors.New("the host plays other content")

// World is what a member does to its world. Package seam describes the methods.
type World interface {
	Tick() int64
	Skip(tick int64)
	FollowSkip(reached, until int64)
	Deliver(seam.Post)
	Answer(seam.Result)
	Tell(seam.News)
	Fail(error)
}

// Config is what a member works with.
type Config struct {
	Self  session.PeerID
	Setup seam.Setup
	World World
	Net   wire.Sender
	Disk  *disk.Queue
	// Meter wraps the Setup's Store, for copies and uploads.
	Meter *disk.Meter
	// Begin is called as each epoch begins, with the host's tick.
	Begin func(tick int64)
	// Backup, if set, is called on the worker before the store is merged into the host's.
	Backup func(context.Context) error
}

// Role is one peer as a member.
type Role struct {
	cfg      Config
	host     session.PeerID // zero while there is none
	attempt  uint64
	welcomed bool
	grid     grid.Grid

	commits   uint64
	committed func([]journal.Found) // for the commit in flight
	lookups   int

	lastPeek uint64
	peeks    map[uint64]func(seam.Grant) // by token

	clock     netcode.Clock
	pingedAt  int64
	slowSince int64 // the frame from which pings have been slow, or zero

	skipped   int64 // the tick that the host is known to have skipped to, or been at
	earlySkip *wire.Skipped
	surveys   []survey
	surveyed  uint64

	offered  bool // its hello has offered its store for a copy
	declined bool // its store is to be left alone
	copy     *hostCopy
	upload   *upload
	merged   int64 // the bytes that the host's merge has read, while it waits for that
}

// New returns a member that has no host.
func New(cfg Config) *Role { return &Role{cfg: cfg} }

// Host returns the peer that was last greeted.
func (r *Role) Host() session.PeerID { return r.host }

// Grid returns that of the first host to welcome it, or else zero.
func (r *Role) Grid() grid.Grid { return r.grid }

// Welcomed reports whether the member has an epoch.
func (r *Role) Welcomed() bool { return r.welcomed }

// Committing reports whether a commit is waiting for its receipt.
func (r *Role) Committing() bool { return r.committed != nil }

// Hears reports whether a message from a peer belongs to the present epoch.
func (r *Role) Hears(from session.PeerID) bool { return from == r.host && r.welcomed }

// Greet ends the epoch, and asks a host for a new one unless host is zero. The world
// plays on with what it has until that begins.
func (r *Role) Greet(host session.PeerID) {
	r.host, r.welcomed, r.committed = host, false, nil
	r.copy, r.upload, r.merged = nil, nil, 0
	r.attempt++
	r.earlySkip = nil
	clear(r.peeks)
	if host.IsZero() {
		return
	}
	hello := &wire.Hello{Attempt: r.attempt, Content: r.cfg.Setup.Content, Successor: r.cfg.Setup.Durable && !r.declined}
	if r.cfg.Setup.Fence != nil { // such a profile is neither replaced by a copy nor merged
		hello.Successor, r.offered = false, false
		r.cfg.Net.Send(host, hello)
		return
	}
	r.cfg.Disk.Add(disk.Job{
		Run: func(ctx context.Context) error {
			header, found, err := record.NewFramer().ReadHeader(ctx, r.cfg.Setup.Store)
			if found {
				hello.Header = header.Encode()
			}
			hello.Successor = hello.Successor && err == nil // a store that cannot be read is left alone
			return nil
		},
		Done: func() {
			if r.attempt == hello.Attempt {
				r.offered = hello.Successor
				r.cfg.Net.Send(host, hello)
			}
		},
	})
}

// Handle acts on a message from the Host. An error means that no correct one would have sent it.
func (r *Role) Handle(m wire.Message) error {
	switch m := m.(type) {
	case *wire.Welcome:
		if m.Attempt == r.attempt {
			r.begin(m)
		}
	case *wire.Refusal:
		if m.OtherContent {
			r.cfg.World.Fail(fmt.Errorf("%w: %s", ErrOtherContent, m.Reason))
		} else {
			r.cfg.World.Fail(fmt.Errorf("the host has refused this peer: %s", m.Reason))
		}
	case *wire.Restart:
		if m.Attempt == r.attempt {
			r.Greet(r.host)
		}
	case *wire.MergeRequest:
		if m.Attempt == r.attempt && r.upload == nil {
			r.startUpload(m.Header)
		}
	case *wire.Ack:
		if m.Attempt == r.attempt && r.upload != nil {
			r.acknowledge(m)
		}
	case *wire.Working:
		if !r.welcomed {
			r.merged = m.Merged
		}
	case *wire.CopyRequest:
		if m.Attempt == r.attempt {
			r.startCopy()
		}
	case *wire.CopyPart:
		if m.Attempt == r.attempt && r.copy != nil {
			return r.store(m)
		}
	case *wire.Skipped:
		if m.Attempt == r.attempt {
			r.followSkip(m)
		}
	case *wire.Surveyed:
		r.finishSurvey(m)
	case *wire.Receipt:
		if r.welcomed {
			return r.finishCommit(m.Answers)
		}
	case *wire.Peeked:
		r.finishPeek(m)
	case *wire.Post:
		if r.welcomed {
			r.cfg.World.Deliver(m.Post)
		}
	case *wire.Result:
		if r.welcomed {
			r.cfg.World.Answer(m.Result)
		}
	}
	return nil
}

// begin starts an epoch. The world takes the grid of its first host, and cannot change it once it is open.
func (r *Role) begin(w *wire.Welcome) {
	if r.grid.Levels > 0 && r.grid != w.Grid {
		r.cfg.World.Fail(fmt.Errorf("%w: it has %d levels of chunks from %g, and this world is already open with %d from %g; open it again to join",
			ErrOtherContent, w.Grid.Levels, w.Grid.Size, r.grid.Levels, r.grid.Size))
		return
	}
	r.grid, r.welcomed, r.commits, r.clock = w.Grid, true, 0, netcode.Clock{}
	r.upload, r.merged = nil, 0
	r.cfg.Begin(w.Tick)
	r.resumeFar(w.Tick)
	r.cfg.World.Tell(seam.News{Kind: seam.HostChanged, Peer: r.host.String()})
}

// Commit sends c to the host, and calls done once it is durable, unless the epoch ends first.
func (r *Role) Commit(c seam.Commit, done func([]journal.Found)) {
	if !r.welcomed { // the next epoch begins by discarding it
		return
	}
	r.commits++
	r.committed, r.lookups = done, len(c.Lookups)+len(c.Searches)
	out := &wire.Commit{Number: r.commits, Posts: c.Posts, Results: c.Results, Releases: c.Releases, Lookups: c.Lookups}
	for _, s := range c.Searches {
		authored := s.Authored
		s.Authored = nil
		out.Searches = append(out.Searches, wire.Search{Query: s, Authored: authored})
	}
	if c.Changes != nil {
		out.Changes = c.Changes.Append(nil)
	}
	r.cfg.Net.Send(r.host, out)
}

func (r *Role) finishCommit(answers []wire.Answer) error {
	done := r.committed
	if done == nil || len(answers) != r.lookups {
		return errors.New("a receipt answers no commit")
	}
	found := make([]journal.Found, len(answers))
	for i, a := range answers {
		found[i].Place = a.Place
		if a.Hits != nil {
			found[i].Hits = &journal.Hits{Saved: a.Hits.Saved}
			for _, fate := range a.Hits.Fates {
				found[i].Hits.Fates = append(found[i].Hits.Fates, record.Fate(fate))
			}
		}
		if a.Err != nil {
			found[i].Err = a.Err
		} else if a.Item != nil {
			_, found[i].Err = new(codec.ItemDecoder).Decode(a.Item, &found[i].Item)
		}
	}
	r.committed = nil
	done(found)
	return nil
}

func (r *Role) warn(format string, args ...any) {
	r.cfg.World.Tell(seam.News{Kind: seam.Warning, Err: fmt.Errorf(format, args...)})
}
