package host

import (
	"context"
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/replica"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// maxBehind is how many bytes a successor may have yet to store. Past that it is sent
// no more commits, and gets a fresh copy of what differs once it has caught up.
const maxBehind = 64 << 20

// successor is a member that is getting a copy of the profile, or has one.
type successor struct {
	sender    *replica.Sender // for jobs alone
	following bool            // its copy has begun, so it is sent every commit
	reading   bool            // a job is reading parts
	sentAll   bool
	whole     bool // it has stored a whole copy
	progress  wire.Progress
}

// Successors returns the members that have a whole copy of the profile.
func (r *Role) Successors() (whole []session.PeerID) {
	for _, g := range r.guests {
		if g.successor != nil && g.successor.whole {
			whole = append(whole, g.id)
		}
	}
	return whole
}

// chooseSuccessors starts copies until there are enough.
func (r *Role) chooseSuccessors() {
	wanted := r.cfg.Successors
	for _, g := range r.guests {
		if g.successor != nil {
			wanted--
		}
	}
	for _, g := range r.guests {
		if wanted > 0 && r.maySucceed(g) {
			wanted--
			g.successor = new(successor)
			r.sendAfter(memberLock(g), g.epoch, &wire.CopyRequest{Attempt: g.hello.Attempt})
		}
	}
}

func (r *Role) maySucceed(g *guest) bool {
	if r.cfg.Fenced || g.id == r.cfg.Self || g.epoch == 0 || g.successor != nil || g.unacked > 0 || !g.hello.Successor {
		return false
	}
	// The answer is kept, so that the header is not decoded every frame.
	g.hello.Successor = r.cfg.Dialable(g.id) && (g.hello.Header == nil || r.header.Related(g.header()))
	return g.hello.Successor
}

// compare finds what a successor lacks, and begins to send it.
func (r *Role) compare(g *guest, d *wire.Digest) {
	s := g.successor
	if s == nil || s.following || s.reading || d.Attempt != g.hello.Attempt {
		return
	}
	r.readParts(g, func(ctx context.Context, p *Profile) (parts []*wire.CopyPart, err error) {
		s.sender, err = replica.NewSender(ctx, p.meter, d.Sums)
		if err != nil {
			return nil, err
		}
		first := &wire.CopyPart{Stale: s.sender.Stale()}
		first.Done, first.Total = s.sender.Progress()
		parts, err = nextParts(ctx, s.sender, wire.Window/4)
		return append([]*wire.CopyPart{first}, parts...), err
	})
}

// feed reads more of a successor's copy, if it has stored enough of what was sent.
func (r *Role) feed(g *guest) {
	s := g.successor
	if s != nil && s.following && !s.sentAll && !s.reading && g.unacked < wire.Window {
		r.readParts(g, func(ctx context.Context, _ *Profile) ([]*wire.CopyPart, error) {
			return nextParts(ctx, s.sender, wire.Window/4)
		})
	}
}

// nextParts reads parts until they have about limit bytes, or the copy is whole.
func nextParts(ctx context.Context, sender *replica.Sender, limit int) (parts []*wire.CopyPart, _ error) {
	for limit > 0 {
		writes, err := sender.Next(ctx)
		if err != nil {
			return nil, err
		}
		part := &wire.CopyPart{Writes: writes, Whole: writes == nil}
		part.Done, part.Total = sender.Progress()
		parts = append(parts, part)
		if part.Whole {
			break
		}
		limit -= part.Size()
	}
	return parts, nil
}

// readParts sends what a job reads. Parts and commits leave in the order of their jobs,
// so the successor ends with the latest value of each key.
func (r *Role) readParts(g *guest, read func(context.Context, *Profile) ([]*wire.CopyPart, error)) {
	var parts []*wire.CopyPart
	var failure error
	s := g.successor
	s.reading = true
	r.queue(func(ctx context.Context, p *Profile) error {
		parts, failure = read(ctx, p)
		return nil
	}, func() {
		if g.successor != s {
			return
		}
		if failure != nil {
			r.dropSuccessor(g, fmt.Errorf("the profile cannot be copied: %w", failure))
			return
		}
		s.reading, s.following = false, true
		for _, part := range parts {
			s.sentAll = part.Whole
			r.sendPart(g, part)
		}
		r.feed(g)
	})
}

func (r *Role) sendPart(g *guest, part *wire.CopyPart) {
	part.Attempt = g.hello.Attempt
	g.unacked += part.Size()
	r.send(g, part)
}

// replicate passes a durable commit on to the successors. The host never waits for them.
func (r *Role) replicate(writes []store.Write) {
	for _, g := range r.guests {
		switch s := g.successor; {
		case s == nil || !s.following:
		case g.unacked > maxBehind:
			g.successor = nil
			r.warn("%q cannot succeed this host for now: its copy is over %d MiB behind", g.name, maxBehind>>20)
		default:
			r.sendPart(g, &wire.CopyPart{Writes: writes, Whole: s.sentAll})
		}
	}
}

func (r *Role) acknowledge(g *guest, ack *wire.Ack) {
	if g.hello == nil || ack.Attempt != g.hello.Attempt {
		return
	}
	g.unacked -= ack.Size
	if s := g.successor; s != nil && s.following {
		s.whole = ack.Whole
		if ack.Total > 0 {
			s.progress = ack.Progress
		}
		r.feed(g)
	}
}

// dropSuccessor gives a successor up until it next says hello.
func (r *Role) dropSuccessor(g *guest, why error) {
	g.successor, g.hello.Successor = nil, false
	r.warn("%q cannot succeed this host: %w", g.name, why)
}
