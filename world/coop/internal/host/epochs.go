package host

import (
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/ownership"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/disk"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// reopen answers the hellos that have waited for a header.
func (r *Role) reopen(header record.Header) {
	r.header, r.open, r.doomed = header, true, make(map[wigroup.Key]ownership.Epoch)
	for _, g := range r.guests {
		r.admit(g)
	}
}

// admit answers a member's hello, if it is waiting and the host is open.
func (r *Role) admit(g *guest) {
	if !r.open || g.hello == nil || g.epoch != 0 {
		return
	}
	if reason := difference(r.cfg.Content, g.hello.Content); reason != "" {
		g.hello = nil
		r.send(g, &wire.Refusal{Reason: reason, OtherContent: true})
		return
	}
	if _, lacks := r.header.Lacks(g.header()); lacks && g.id != r.cfg.Self && !r.cfg.Fenced {
		r.requestMerge(g)
		return
	}
	g.epoch = r.table.Begin(g.id == r.cfg.Self)
	r.byEpoch[g.epoch] = g
	r.tellOfStandbys(g)
	welcome := &wire.Welcome{Attempt: g.hello.Attempt, Tick: r.Tick(), Grid: grid.Grid{Size: r.header.ChunkSize, Levels: r.header.Levels}}
	r.answer(g, welcome, Job{Locks: []disk.Lock{memberLock(g)}})
	if g.id == r.cfg.Self {
		r.handOverFar(g)
	}
}

// header returns that of the guest's own store, which is zero if that is empty.
func (g *guest) header() (h record.Header) {
	if g.hello.Header != nil {
		h, _ = record.DecodeHeader(g.hello.Header) // wire.Decode has checked it
	}
	return h
}

// difference names the first thing that two peers' content disagrees on.
func difference(ours, theirs []string) string {
	lacking := func(a, b []string) string {
		if i := slices.IndexFunc(a, func(line string) bool { return !slices.Contains(b, line) }); i >= 0 {
			return fmt.Sprintf("%.300s", a[i])
		}
		return ""
	}
	switch host, guest := lacking(ours, theirs), lacking(theirs, ours); {
	case host != "" && guest != "":
		return fmt.Sprintf("it has %s, and this peer has %s", host, guest)
	case host != "":
		return "it has " + host + ", and this peer does not"
	case guest != "":
		return "this peer has " + guest + ", and it does not"
	}
	return ""
}

// end revokes a member's leases.
func (r *Role) end(g *guest) {
	e := g.epoch
	g.attempt = attempt{}
	delete(r.byEpoch, e)
	handovers := r.table.End(e)
	if e != 0 {
		r.sweepReleased(e, new(aftermath))
	}
	r.announce(handovers)
}

// restart ends a member's epoch, and has it start another.
func (r *Role) restart(g *guest) {
	r.send(g, &wire.Restart{Attempt: g.hello.Attempt})
	r.end(g)
}
