package session_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
)

// chain returns peers that each have the one before as their parent.
func chain(t *testing.T, names ...string) (*room, []*peer) {
	r := newRoom(t, fanOut(1))
	r.serve(names[0])
	for i, name := range names[1:] {
		r.join(name, names[i])
		r.run(second)
	}
	r.together(r.peers...)
	r.forget()
	return r, r.peers
}

// until returns how long it takes for a peer to have an event of a kind.
func (r *room) until(p *peer, kind session.EventKind) time.Duration {
	start := r.Now()
	for !p.had(kind) {
		require.Less(r.t, r.Now().Sub(start), time.Minute, "no %s", kind)
		r.step()
	}
	return r.Now().Sub(start)
}

func (p *peer) had(kind session.EventKind) bool {
	return slices.ContainsFunc(p.events, func(ev session.Event) bool { return ev.Kind == kind })
}

func TestAStalledPeerKeepsItsPlaceAndEveryoneIsTold(t *testing.T) {
	for i, name := range []string{"host", "relay", "other relay", "leaf"} {
		r, p := chain(t, "host", "relay", "other relay", "leaf")
		r.SetConditions(transport.Conditions{Delay: 30 * ms, Loss: 0.1})
		stalled, sender := p[i], p[(i+2)%4]
		stalled.stalled = true
		r.run(3 * second)
		r.say(sender, stalled, "wait for me")
		r.run(26 * second)
		m, _ := sender.Member(stalled.ID())
		assert.True(t, m.Busy, name)
		stalled.stalled = false
		r.run(3 * second)

		assert.Equal(t, p[0], r.together(p...))
		for _, other := range p {
			want := []string{"busy: " + name, "resumed: " + name}
			if other == stalled {
				want = []string{"message from " + sender.name + ": wait for me"}
			}
			assert.Equal(t, want, r.story(other), "%s, while %s stalls", other.name, name)
		}
	}
}

func TestAStallThatOutlastsItsLimitEndsAsSilenceDoes(t *testing.T) {
	for limit, want := range map[time.Duration]time.Duration{0: 30 * second, 5 * second: 5 * second, 1: 2 * second} {
		r := newRoom(t, func(c *session.Config) { c.MaxStall = limit })
		p := r.party("ann", "bob", "cat")
		p[0].stalled = true
		assert.InDelta(t, want, r.until(p[1], session.HostLost), float64(250*ms))
		r.run(3 * second)
		r.together(p[1:]...)
		p[0].stalled = false
		r.run(15 * second)
		r.together(p...)
	}
}

func TestADeadFrozenOrCutOffHostIsLostInTwoSecondsWhetherOrNotItWasBusy(t *testing.T) {
	for name, fault := range map[string]func(*room, *peer){
		"crash":         func(_ *room, p *peer) { p.node.Crash() },
		"freeze":        func(_ *room, p *peer) { p.node.Suspend() },
		"cut outward":   func(r *room, p *peer) { r.Cut(p.name, "bob") },
		"total loss":    func(r *room, p *peer) { r.SetPath(p.name, "bob", transport.Conditions{Delay: second, Loss: 1}) },
		"cut both ways": func(r *room, p *peer) { r.isolate(p) },
	} {
		for _, busy := range []bool{false, true} {
			r, p := chain(t, "ann", "bob")
			p[0].stalled = busy
			r.run(5 * second)
			fault(r, p[0])
			assert.LessOrEqual(t, r.until(p[1], session.HostLost), 2200*ms, name)
			assert.Equal(t, busy, p[1].had(session.Busy), name)
		}
	}
}

func TestThoseBeneathAStalledRelayMoveAndPlayOn(t *testing.T) {
	r := newRoom(t, fanOut(2))
	p := r.party(names(6)...)
	var child *peer
	for _, q := range p[1:] {
		if r.parentOf(q) != p[0] {
			child = q
		}
	}
	relay := r.parentOf(child)
	relay.stalled = true
	r.say(child, p[0], "hello")
	assert.Less(t, r.until(p[0], session.Message), 4*second)
	late := r.join("late", p[0].name)
	r.run(20 * second)
	assert.Equal(t, p[0].ID(), late.Host(), "a newcomer is not sent to the stalled relay")

	relay.stalled = false
	r.run(10 * second)
	assert.NoError(t, flat(r.together(r.peers...).Members(), 2))
	assert.ElementsMatch(t, []string{"busy: " + relay.name, "joined: late", "resumed: " + relay.name}, r.story(child))
}

func TestOverQUICAStalledHostIsBusyAndOneThatFallsSilentIsLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := &quicNet{t: t}
		ann, bob := n.add(session.Config{Code: "typed code"}), n.add(session.Config{Code: "Typed-Code"})
		require.NoError(t, ann.Serve())
		require.NoError(t, bob.Join(ann.addr))
		n.run(second, ann, bob)
		require.Equal(t, ann.ID(), bob.Host())

		bob.kinds = nil
		n.run(29*second, bob)
		n.run(second, ann, bob)
		n.run(5*second, bob)
		assert.Equal(t, []session.EventKind{session.Busy, session.Resumed, session.Busy}, bob.kinds)
		n.down.Store(true)
		n.run(2200*ms, bob)
		assert.Equal(t, session.HostLost, bob.kinds[len(bob.kinds)-1])
	})
}
