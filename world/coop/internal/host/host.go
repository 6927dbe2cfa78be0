// Package host is the host's role: it admits members, keeps the table of leases,
// and stores and serves groups as bytes. It never makes an item live.
//
// A Role is a state machine. Each call returns Effects for the caller to carry out,
// and all its work on the profile is in Jobs. It decides as each message arrives,
// and answers only once the earlier jobs on the same groups are done, so that what it says
// of a group is in that order and never ahead of what is durable. Other jobs run at once.
package host

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/internal/profile/replica"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/ownership"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// maxRequests is how many of one member's claims may wait for the disk. Past that its
// epoch ends, and it asks for nothing more until the disk has caught up.
const maxRequests = 1 << 14

// Config describes a host.
type Config struct {
	// Self is the member on the host's own machine, which is first in line for leases.
	Self session.PeerID
	// Content is what each member must agree on.
	Content []string
	// Header is that which a new profile begins with.
	Header record.Header
	// Branch names the branch of the profile that this host starts.
	Branch string
	// Fenced is set if the profile has one history. The host then copies and merges nothing, and gives no branches to a profile that has none.
	Fenced     bool
	TickRate   int
	Successors int
	// Tick returns the time of play.
	Tick func() int64
	// Dialable reports whether other members could reach one if it were the host.
	Dialable func(session.PeerID) bool
	// BytesRead returns the count of the Profile's Meter.
	BytesRead func() int64
	// Stats is added to.
	Stats *Stats
}

// Stats count what a host has done.
type Stats struct{ Handovers, Transfers, Merges int }

// Effects are what the caller of a Role is to do.
type Effects struct {
	Sends []Send
	// Jobs are to be added to a disk.Queue, in order.
	Jobs     []Job
	Warnings []error
	// Far follows the Sends.
	Far FarNews
}

// Send is a message for a member.
type Send struct {
	To      session.PeerID
	Message wire.Message
}

// Role is one term of one host. To resign, drop it and its jobs.
type Role struct {
	cfg     Config
	guests  []*guest // oldest first
	table   ownership.Table
	byEpoch map[ownership.Epoch]*guest
	header  record.Header
	open    bool // it has a header, and is not merging
	out     Effects
	// doomed has the groups that are to be deleted, each with the epoch that must first give it up, or with 0 once it is being swept.
	doomed map[wigroup.Key]ownership.Epoch

	standbys  []string
	skipped   int64 // see Skipped
	merging   bool
	mergeFrom int64 // the bytes that had been read when the merge began
	updates   int64
	reported  int64 // the bytes that had been read when members were last told
}

// guest is a member, the host's own included.
type guest struct {
	id   session.PeerID
	name string
	// requests counts its hellos and claims whose jobs have yet to be done.
	requests int
	attempt
}

// attempt is what follows from a member's latest hello.
type attempt struct {
	hello      *wire.Hello
	epoch      ownership.Epoch // 0 while it has none
	committing bool            // its last commit has no receipt yet
	upload     *upload         // of its branch, to be merged
	successor  *successor
	unacked    int // the bytes of the parts of a copy that it has yet to store
	peeked     map[wigroup.Key]interest
}

// New returns a host that starts a branch of its profile.
func New(cfg Config) (*Role, Effects) {
	r := &Role{cfg: cfg, byEpoch: make(map[ownership.Epoch]*guest)}
	var header record.Header
	var report journal.Report
	r.queue(func(ctx context.Context, p *Profile) (err error) {
		if err := replica.Recover(ctx, p.meter); err != nil {
			return err
		}
		var found bool
		header, found, err = p.journal.Header(ctx)
		if err != nil {
			return err
		}
		if !found {
			header = cfg.Header
		}
		header.Title, header.Levels = cfg.Header.Title, cfg.Header.Levels
		if header.Shared() || !cfg.Fenced {
			header.Fork(cfg.Branch)
		}
		header = p.number(header)
		report, err = p.journal.Commit(ctx, new(journal.Batch), header)
		return err
	}, func() {
		r.announceReport(report)
		r.reopen(header)
	})
	return r, r.effects()
}

// Join adds a member, which may then send messages.
func (r *Role) Join(id session.PeerID, name string) {
	r.guests = append(r.guests, &guest{id: id, name: name})
}

// Leave revokes a member's leases, and forgets it.
func (r *Role) Leave(id session.PeerID) Effects {
	if g := r.guest(id); g != nil {
		r.guests = slices.DeleteFunc(r.guests, func(other *guest) bool { return other == g })
		r.end(g)
	}
	return r.effects()
}

// Handle acts on a member's message. An error means that no correct peer would have sent it.
func (r *Role) Handle(from session.PeerID, m wire.Message) (_ Effects, err error) {
	g := r.guest(from)
	if g == nil {
		return Effects{}, nil
	}
	if g.requests > 2*maxRequests {
		return Effects{}, errors.New("it keeps asking without waiting for answers")
	}
	switch m := m.(type) {
	case *wire.Hello:
		r.end(g)
		g.hello = m
		r.admit(g)
	case *wire.Claim:
		r.claim(g, m)
	case *wire.Peek:
		r.peek(g, m)
	case *wire.Commit:
		err = r.commit(g, m)
	case *wire.MergePart:
		err = r.addPart(g, m)
	case *wire.Digest:
		r.compare(g, m)
	case *wire.Ack:
		r.acknowledge(g, m)
	case *wire.Decline:
		if g.successor != nil && m.Attempt == g.hello.Attempt {
			r.dropSuccessor(g, errors.New("its store has failed, or is to be left alone"))
		}
	}
	return r.effects(), err
}

// Done acts on a job that has run without error.
func (r *Role) Done(j Job) Effects {
	if j.done != nil {
		j.done()
	}
	return r.effects()
}

// Update starts and feeds the copies of the profile. Call it every frame.
func (r *Role) Update() Effects {
	const reportEvery = 15 // frames
	r.chooseSuccessors()
	r.updates++
	if read := r.cfg.BytesRead(); read != r.reported && r.updates%reportEvery == 0 {
		r.reported = read
		working := new(wire.Working)
		if r.merging {
			working.Merged = read - r.mergeFrom
		}
		for _, g := range r.guests {
			if g.requests > 0 || g.committing || g.hello != nil && g.epoch == 0 { // it is waiting for the disk
				r.send(g, working)
			}
		}
	}
	return r.effects()
}

// Transfers calls visit for each member whose copy or upload is under way.
func (r *Role) Transfers(visit func(id session.PeerID, upload bool, p wire.Progress)) {
	for _, g := range r.guests {
		if g.upload != nil {
			visit(g.id, true, g.upload.progress)
		} else if s := g.successor; s != nil && !s.whole {
			visit(g.id, false, s.progress)
		}
	}
}

// Tick returns the session's clock.
func (r *Role) Tick() int64 { return max(r.header.Tick, r.cfg.Tick()) }

func (r *Role) effects() (out Effects) {
	out, r.out = r.out, Effects{}
	return out
}

func (r *Role) guest(id session.PeerID) *guest {
	if i := slices.IndexFunc(r.guests, func(g *guest) bool { return g.id == id }); i >= 0 {
		return r.guests[i]
	}
	return nil
}

func (r *Role) warn(format string, args ...any) {
	r.out.Warnings = append(r.out.Warnings, fmt.Errorf(format, args...))
}

func (r *Role) send(to *guest, m wire.Message) { r.out.Sends = append(r.out.Sends, Send{to.id, m}) }

// sendInEpoch sends a message unless the epoch has ended.
func (r *Role) sendInEpoch(e ownership.Epoch, m wire.Message) {
	if g := r.byEpoch[e]; g != nil {
		r.send(g, m)
	}
}

// nextHeader returns the header of the next commit, which its job is to number.
func (r *Role) nextHeader() record.Header {
	h, tick := &r.header, r.Tick()
	h.PlayTime += record.TimeOf(tick-h.Tick, r.cfg.TickRate)
	h.Tick = tick
	return *h
}
