package session_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
)

func names(n int) (list []string) {
	for i := range n {
		list = append(list, fmt.Sprint("p", i))
	}
	return list
}

func TestTwentyPeersStartingAtOnceEndWithOneServer(t *testing.T) {
	for name, discovery := range map[string]option{
		"by adverts":   func(*session.Config) {},
		"by addresses": func(c *session.Config) { c.Discovery = session.Addresses(names(20)) },
	} {
		for _, width := range []int{2, 16} {
			t.Run(fmt.Sprint(name, " ", width), func(t *testing.T) {
				// Pairing is not merging, so a game that never merges still gets one server.
				r := newRoom(t, fanOut(width), discovery, func(c *session.Config) { c.Merge = never })
				for _, name := range names(20) {
					r.pair(name)
				}
				r.run(6 * second)
				assert.NoError(t, flat(r.together(r.peers...).Members(), width))
			})
		}
	}
}

func TestOnlyOneOfTwoPeersNeedsTheOthersAddress(t *testing.T) {
	for _, listers := range []uint8{0, 2} {
		r := newRoom(t)
		ann := r.pair("ann", priority(1), func(c *session.Config) { c.Discovery = session.Addresses{} })
		bob := r.pair("bob", priority(listers), func(c *session.Config) { c.Discovery = session.Addresses{"bob", "ann"} })
		r.run(second)
		assert.Equal(t, listers == 2, r.together(ann, bob) == bob)
	}
}

func TestALostRelaysSubtreeIsReattachedAndTheTreeIsFlatAgain(t *testing.T) {
	r := newRoom(t, fanOut(2))
	p := r.party(names(15)...)
	require.NoError(t, flat(p[0].Members(), 2))
	require.Same(t, p[0], r.parentOf(p[1]))
	p[1].node.Crash()
	r.run(8 * second)
	rest := slices.Delete(p, 1, 2)
	assert.NoError(t, flat(r.together(rest...).Members(), 2))
	for _, p := range rest {
		assert.Equal(t, []string{"left: p1"}, r.story(p))
	}
}

func TestMessagesArriveOnceAndInOrderWhileRelaysAreLost(t *testing.T) {
	r := newRoom(t, fanOut(1))
	p := r.party("ann", "bob", "cat", "dan")
	ann, dan := p[0], p[3]
	r.SetConditions(transport.Conditions{Delay: 30 * ms, Jitter: 20 * ms, Loss: 0.1})
	message := func(i int) []byte {
		return bytes.Repeat([]byte{byte(i)}, []int{0, 9, 40_000}[i%3])
	}
	const count = 200
	for i := range count {
		require.NoError(t, ann.Send(dan.ID(), transport.Reliable, message(i)))
		require.NoError(t, dan.Send(ann.ID(), transport.Reliable, message(i)))
		r.run(60 * ms)
		switch i {
		case 30:
			p[1].node.Crash()
		case 130:
			p[2].Stop()
		}
	}
	r.run(3 * second)
	for _, receiver := range []*peer{ann, dan} {
		got := slices.DeleteFunc(receiver.events, func(ev session.Event) bool { return ev.Kind != session.Message })
		require.Len(t, got, count)
		for i, ev := range got {
			require.True(t, bytes.Equal(message(i), ev.Data), "message %d", i)
		}
	}
	assert.Zero(t, ann.Queued(dan.ID()))
}

func TestSendStatesItsLimits(t *testing.T) {
	r := newRoom(t, fanOut(1))
	p := r.party("ann", "bob", "cat")
	ann, cat := p[0], p[2]
	assert.ErrorIs(t, ann.Send(ann.ID(), transport.Reliable, nil), session.ErrNoMember)
	assert.ErrorIs(t, ann.Send(session.PeerID{}, transport.Reliable, nil), session.ErrNoMember)
	assert.ErrorIs(t, ann.Send(cat.ID(), transport.Reliable, make([]byte, session.MaxMessage+1)), transport.ErrTooLarge)
	assert.ErrorIs(t, ann.Send(cat.ID(), transport.Unreliable, make([]byte, session.MaxDatagram+1)), transport.ErrTooLarge)

	require.NoError(t, ann.Send(cat.ID(), transport.Unreliable, make([]byte, session.MaxDatagram)))
	for range 3 {
		require.NoError(t, ann.Send(cat.ID(), transport.Reliable, make([]byte, session.MaxMessage)))
	}
	assert.ErrorIs(t, ann.Send(cat.ID(), transport.Reliable, make([]byte, session.MaxMessage)), transport.ErrFull)
	r.run(2 * second)
	var sizes []int
	for _, ev := range cat.events {
		sizes = append(sizes, len(ev.Data))
	}
	assert.Equal(t, []int{session.MaxDatagram, session.MaxMessage, session.MaxMessage, session.MaxMessage}, sizes)
}

func TestASwampedRelayLosesNothing(t *testing.T) {
	r := newRoom(t)
	p := r.party(names(12)...)
	slow, message := p[1], make([]byte, 600_000)
	r.SetPath("p0", "p1", transport.Conditions{Bandwidth: 2 << 20})
	for _, sender := range p[2:] {
		require.NoError(t, sender.Send(slow.ID(), transport.Reliable, message))
	}
	r.run(8 * second)
	assert.Len(t, slow.events, 10)
	assert.Greater(t, p[0].node.Traffic().BytesReceived, uint64(10*len(message)+100_000), "the relay had to shed some")
	r.together(p...)
}

func TestWhatIsSentBeforeAGoodbyeArrivesBeforeIt(t *testing.T) {
	r := newRoom(t, fanOut(1))
	p := r.party("ann", "bob", "cat")
	r.say(p[2], p[0], "good night")
	p[2].Stop()
	r.run(second)
	assert.Equal(t, []string{"message from cat: good night", "left: cat"}, r.story(p[0]))
}

func TestAPlayerWhoReturnsBeforeTheDropWasNoticedReplacesTheOldLink(t *testing.T) {
	for _, width := range []int{1, 2, 16} {
		r := newRoom(t, fanOut(width))
		p := r.party("ann", "bob", "cat")
		r.say(p[0], p[2], "for the old process")
		cat := r.join("cat", "ann")
		r.run(second)
		r.say(p[0], cat, "for the new one")
		r.run(10 * second)
		r.together(p[0], p[1], cat)
		assert.Equal(t, []string{"replaced: cat"}, r.story(p[0]))
		assert.Equal(t, []string{"message from ann: for the new one"}, r.story(cat)[3:])
	}
}

func TestASecondProcessWithTheSameKeyStopsTheFirst(t *testing.T) {
	r := newRoom(t)
	p := r.party("ann", "bob")
	twin := r.pair("twin", func(c *session.Config) { c.Key = keyOf("bob") })
	r.run(5 * second)
	r.together(p[0], twin)
	assert.ErrorIs(t, p[1].errOf(session.ModeChanged), session.ErrReplaced)
}

func TestASuspendedMemberLeavesThoughItsSocketStaysOpen(t *testing.T) {
	r := newRoom(t)
	p := r.party("ann", "bob", "cat")
	p[1].node.Suspend()
	r.run(7 * second)
	assert.Equal(t, []string{"left: bob"}, r.story(p[0]))
	p[1].node.Resume()
	r.run(2 * second)
	assert.Same(t, p[0], r.together(p...))
	assert.NotContains(t, r.story(p[1]), "host is bob (election)")
}

func TestAKickedMemberStopsWithTheReasonAndItsChildrenStay(t *testing.T) {
	r := newRoom(t, fanOut(1))
	p := r.party("ann", "bob", "cat", "dan")
	assert.ErrorIs(t, p[1].Kick(p[2].ID(), ""), session.ErrNotHost)
	require.NoError(t, p[0].Kick(p[2].ID(), "rude\x1b[2J"))
	r.run(2 * second)
	r.together(p[0], p[1], p[3])
	assert.Equal(t, session.Stopped, p[2].Mode())
	assert.EqualError(t, p[2].errOf(session.ModeChanged), `removed by the host: "rude\x1b[2J"`)
	assert.ErrorIs(t, p[1].errOf(session.Left), session.ErrKicked)
}

// mute is a transport that others cannot dial.
type mute struct{ transport.Transport }

func (mute) Addr() string { return "" }

func TestAPeerThatCannotBeDialledNeverHostsOrRelays(t *testing.T) {
	r := newRoom(t, fanOut(1))
	shy := r.pair("shy", priority(9), func(c *session.Config) { c.Transport = mute{c.Transport} })
	ann := r.pair("ann")
	r.run(second)
	assert.Same(t, ann, r.together(shy, ann))
	assert.Equal(t, session.Client, shy.Mode())
	assert.Empty(t, ann.Successors())
	assert.ErrorContains(t, shy.Serve(), "listens")

	late := r.join("late", "ann")
	r.run(11 * second)
	assert.ErrorIs(t, late.errOf(session.ModeChanged), session.ErrFull)
}

func TestEveryMemberSeesTheTreeWithItsRoundTripsAndTraffic(t *testing.T) {
	r := newRoom(t, fanOut(2))
	r.SetPath("bob", "ann", transport.Conditions{Delay: 40 * ms})
	p := r.party("ann", "bob", "cat", "dan")
	require.NoError(t, p[3].Send(p[0].ID(), transport.Reliable, make([]byte, 50_000)))
	r.run(4 * second)
	for _, viewer := range p {
		bob, _ := viewer.Member(p[1].ID())
		dan, _ := viewer.Member(p[3].ID())
		assert.Equal(t, session.Member{
			ID: p[1].ID(), Name: "bob", Addr: "bob", Parent: p[0].ID(), Depth: 1, Mode: session.Relay,
			RTT: 50 * ms, Sent: bob.Sent, Received: bob.Received, Route: bob.Route,
		}, bob)
		assert.InEpsilon(t, p[3].node.Traffic().BytesSent, dan.Sent, 0.01)
	}
	assert.Equal(t, 70*ms, p[1].RTT(p[2].ID()))
}

func BenchmarkIdleTickOf16Peers(b *testing.B) {
	r := newRoom(b)
	r.party(names(16)...)
	for b.Loop() {
		r.step()
	}
}

func BenchmarkDatagramThroughTheHost(b *testing.B) {
	r := newRoom(b)
	p := r.party("ann", "bob", "cat")
	r.watch = func(*peer, session.Event) {}
	data := make([]byte, 400)
	for b.Loop() {
		if err := p[1].Send(p[2].ID(), transport.Unreliable, data); err != nil {
			b.Fatal(err)
		}
		r.step()
	}
}
