package host

import (
	"context"
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// maxBehind is how much may wait for a successor before the host gives it up.
const maxBehind = 256 << 20

// Successors returns the members that have a whole copy of the profile.
func (r *Role) Successors() (whole []session.PeerID) {
	for _, g := range r.guests {
		if g.whole {
			whole = append(whole, g.id)
		}
	}
	return whole
}

// Update starts copies of the profile until there are enough. Call it every frame.
func (r *Role) Update() Effects {
	wanted := r.cfg.Successors
	for _, g := range r.guests {
		if g.successor {
			wanted--
		}
	}
	for _, g := range r.guests {
		if wanted > 0 && r.maySucceed(g) {
			wanted--
			g.successor = true
			r.copyTo(g)
		}
	}
	return r.effects()
}

func (r *Role) maySucceed(g *guest) bool {
	if g.id == r.cfg.Self || g.epoch == 0 || g.successor || !g.hello.Successor {
		return false
	}
	// The answer is kept, so that the header is not decoded every frame.
	g.hello.Successor = r.cfg.Dialable(g.id) && (g.hello.Header == nil || r.header.Related(g.header()))
	return g.hello.Successor
}

func (r *Role) copyTo(g *guest) {
	var parts []*wire.Part
	var failure error
	e, attempt := g.epoch, g.hello.Attempt
	r.queue(func(ctx context.Context, p *Profile) error {
		parts, failure = wire.Split(ctx, p.store, attempt)
		return nil
	}, func() {
		if g.epoch != e {
			return
		}
		if failure != nil {
			r.dropSuccessor(g, fmt.Errorf("the profile cannot be copied: %w", failure))
			return
		}
		g.following, g.copySize = true, 0
		for _, p := range parts {
			r.send(g, p)
			g.copySize += p.Size()
		}
	})
}

// replicate passes a durable commit on to the successors. The host never waits for them.
func (r *Role) replicate(writes []store.Write) {
	for _, g := range r.guests {
		switch {
		case !g.following:
		case r.cfg.Queued(g.id) > maxBehind+g.copySize:
			r.dropSuccessor(g, errors.New("it has fallen too far behind"))
		default:
			r.send(g, &wire.Part{Attempt: g.hello.Attempt, Writes: writes})
		}
	}
}

func (r *Role) dropSuccessor(g *guest, why error) {
	g.successor, g.following, g.whole, g.hello.Successor = false, false, false, false
	r.warn("%q cannot succeed this host: %w", g.name, why)
}

func (r *Role) copied(g *guest, c *wire.Copied) {
	if !g.following || c.Attempt != g.hello.Attempt {
		return
	}
	g.whole = c.Whole
	if !c.Whole {
		r.dropSuccessor(g, errors.New("its store has failed"))
	}
}
