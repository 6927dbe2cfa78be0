// Package transporttest checks that an implementation keeps the promises of
// [transport.Transport].
package transporttest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/transport"
)

// Network is a fresh network for one check. It may delay, but should lose
// less than half of all datagrams.
type Network struct {
	// Listen returns a new endpoint that the others can dial. The check closes it.
	Listen func() transport.Transport
	// Wait lets about 10 ms pass.
	Wait func()
	// Nowhere is a well-formed address at which nothing listens. If it is
	// empty, the check that waits for a dial to time out is skipped.
	Nowhere string
}

// Run runs every check as a subtest. For each, setup builds a network and
// passes it to check, inside a synctest bubble if it likes.
func Run(t *testing.T, setup func(t *testing.T, check func(*testing.T, Network))) {
	for _, c := range checks {
		t.Run(c.name, func(t *testing.T) {
			setup(t, func(t *testing.T, n Network) {
				r := &rig{T: t, Network: n}
				defer r.close()
				c.run(r)
			})
		})
	}
}

const maxWaits = 6000 // calls of Wait

type rig struct {
	*testing.T
	Network
	ends []*end
}

// end is an endpoint, with what it has reported and the check has not yet taken.
type end struct {
	transport.Transport
	paused bool // it is not being polled
	events []transport.Event
	open   map[transport.Link]bool // false once ended
}

func (r *rig) listen() *end {
	e := &end{Transport: r.Listen(), open: map[transport.Link]bool{}}
	r.ends = append(r.ends, e)
	return e
}

func (r *rig) close() {
	for _, e := range r.ends {
		require.NoError(r.T, e.Close())
	}
}

// step polls every end, and checks the order of each link's events.
func (r *rig) step() {
	r.Wait()
	for _, e := range r.ends {
		if e.paused {
			continue
		}
		old := len(e.events)
		e.events = e.Poll(e.events)
		for _, ev := range e.events[old:] {
			open, seen := e.open[ev.Link]
			starts := ev.Kind == transport.Connected
			require.Truef(r.T, ev.Link != 0 && (open && !starts || !seen && (starts || ev.Kind == transport.Disconnected)),
				"link %d reported %s out of turn", ev.Link, ev.Kind)
			e.open[ev.Link] = ev.Kind != transport.Disconnected
		}
	}
}

func (r *rig) until(what string, done func() bool) {
	r.Helper()
	for i := 0; !done(); i++ {
		require.Truef(r.T, i < maxWaits, "gave up waiting for %s", what)
		r.step()
	}
}

func (e *end) index(kind transport.EventKind) int {
	return slices.IndexFunc(e.events, func(ev transport.Event) bool { return ev.Kind == kind })
}

// next takes the end's first event of a kind, waiting if need be.
func (r *rig) next(e *end, kind transport.EventKind) transport.Event {
	r.Helper()
	r.until("an event: "+kind.String(), func() bool { return e.index(kind) >= 0 })
	i := e.index(kind)
	ev := e.events[i]
	e.events = slices.Delete(e.events, i, i+1)
	return ev
}

// connect returns each end's name for a new link from a to b.
func (r *rig) connect(a, b *end) (out, in transport.Link) {
	r.Helper()
	out = a.Dial(b.Addr())
	require.True(r.T, r.next(a, transport.Connected).Link == out, "Connected names another link than Dial did")
	return out, r.next(b, transport.Connected).Link
}

func (r *rig) pair() (a, b *end, out, in transport.Link) {
	r.Helper()
	a, b = r.listen(), r.listen()
	out, in = r.connect(a, b)
	return a, b, out, in
}
