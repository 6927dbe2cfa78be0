package session_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
)

func TestTheGameStartsNetworkConnectivity(t *testing.T) {
	r := newRoom(t)
	ann := r.add("ann")
	r.run(second)
	assert.Equal(t, session.Stopped, ann.Mode())
	assert.False(t, ann.advertising())
	assert.Zero(t, ann.browse)

	require.NoError(t, ann.Pair())
	r.run(second)
	assert.Equal(t, []session.Event{{Kind: session.ModeChanged, Mode: session.Pairing}}, ann.events)
	assert.Equal(t, session.Advert{Addr: "ann", ID: ann.ID(), Name: "ann", Session: "game", Mode: session.Pairing}, ann.advert)
	assert.Positive(t, ann.browse)

	// Starting again shuts down the session that was running.
	bob := r.pair("bob")
	r.run(second)
	r.forget()
	r.isolate(ann)
	require.NoError(t, ann.Pair())
	r.step()
	assert.Equal(t, []string{"left: " + bob.name, "host is nobody (end)"}, r.story(ann))
	assert.Equal(t, session.Pairing, ann.Mode())
}

func TestTwoPeersMeetWhoHaveNoServer(t *testing.T) {
	r := newRoom(t)
	ann, bob := r.pair("ann", priority(1)), r.pair("bob")
	r.run(second)
	assert.Same(t, ann, r.together(ann, bob))
	assert.Equal(t, []string{"host is ann (start)", "joined: bob"}, r.story(ann))
	assert.Equal(t, []string{"host is ann (start)", "joined: ann"}, r.story(bob))

	// The server goes on advertising. The client neither advertises nor browses.
	browsed := bob.browse
	r.run(second)
	assert.Equal(t, session.Server, ann.advert.Mode)
	assert.Equal(t, 1, ann.advert.Clients)
	assert.False(t, bob.advertising())
	assert.Equal(t, browsed, bob.browse)
}

func TestAServerlessPeerMeetsAnExistingServer(t *testing.T) {
	r := newRoom(t, fanOut(2))
	p := r.party("ann", "bob")
	cat := r.pair("cat", priority(9))
	r.run(second)
	assert.Same(t, p[0], r.together(p[0], p[1], cat))
	assert.Equal(t, []string{"joined: cat"}, r.story(p[0]))
	assert.Equal(t, []string{"host is ann (start)", "joined: ann", "joined: bob"}, r.story(cat))
	assert.False(t, p[0].advertising(), "the server is now full")
}

func TestAConnectedClientBecomesARelay(t *testing.T) {
	r := newRoom(t, fanOut(2))
	p := r.party("ann", "bob")
	ann, bob := p[0], p[1]
	assert.Equal(t, session.Client, bob.Mode())

	cat := r.pair("cat")
	r.run(second)
	for _, relay := range []*peer{bob, cat} {
		assert.Equal(t, session.Relay, relay.Mode())
		assert.Equal(t, session.Relay, relay.advert.Mode)
		assert.Equal(t, ann.ID(), relay.advert.Server)
	}
	assert.Contains(t, bob.events, session.Event{Kind: session.ModeChanged, Mode: session.Relay})
}

func TestARelayGetsAConnectionFromANewPeer(t *testing.T) {
	r := newRoom(t, fanOut(1))
	p := r.party("ann", "bob")
	ann, bob, cat := p[0], p[1], r.pair("cat")
	r.run(second)
	r.together(ann, bob, cat)
	assert.Same(t, bob, r.parentOf(cat))
	assert.False(t, bob.advertising(), "the relay is full in its turn")
	assert.Equal(t, session.Relay, cat.advert.Mode)

	// The game sees nothing of the relay.
	r.say(ann, cat, "welcome")
	r.say(cat, ann, "thanks")
	r.run(second)
	assert.Equal(t, []string{"joined: cat", "message from cat: thanks"}, r.story(ann))
	assert.Contains(t, r.story(cat), "message from ann: welcome")
	assert.Equal(t, []string{"joined: cat"}, r.story(bob))
}

func TestAPeerMeetsAServerThatIsFull(t *testing.T) {
	r := newRoom(t, fanOut(1), func(c *session.Config) { c.MaxMembers = 3 })
	p := r.party("ann", "bob")

	// Out of links, the server refuses, and names a relay.
	cat := r.join("cat", "ann", noDiscovery)
	r.run(second)
	r.together(p[0], p[1], cat)
	assert.Same(t, p[1], r.parentOf(cat))

	// Out of places, it refuses for good.
	dan := r.join("dan", "ann")
	r.run(second)
	assert.Equal(t, session.Stopped, dan.Mode())
	assert.ErrorIs(t, dan.errOf(session.ModeChanged), session.ErrFull)
	assert.ErrorContains(t, dan.errOf(session.ModeChanged), "the limit is 3 members")
}

func TestTwoPeersMeetThatAreBothServers(t *testing.T) {
	for _, refuser := range []string{"nobody", "ann", "xan"} {
		t.Run(refuser+" wants to stay apart", func(t *testing.T) {
			r := newRoom(t, fanOut(2), func(c *session.Config) {
				if c.Name == refuser {
					c.Merge = never
				}
			})
			r.Partition([]string{"ann", "bob", "cat", "dan", "eve"}, []string{"xan", "yul", "zoe", "wes"})
			big, small := r.party("ann", "bob", "cat", "dan", "eve"), r.party("xan", "yul", "zoe", "wes")
			r.Heal()
			r.run(2 * second)
			if refuser != "nobody" {
				r.run(30 * second)
				r.together(big...)
				r.together(small...)
				return
			}
			assert.Same(t, big[0], r.together(r.peers...), "the one with more clients wins")
			assert.Equal(t, []string{"joined: xan", "merged: xan"}, r.story(big[0])[:2])
			for _, p := range small {
				assert.Equal(t, "host is ann (merge)", r.story(p)[3])
				assert.NotContains(t, r.story(p), "host lost: xan")
			}
			r.run(3 * second)
			assert.NoError(t, flat(big[0].Members(), 2))
		})
	}
}

func TestAServerLosesConnectionToAClient(t *testing.T) {
	r := newRoom(t, fanOut(2))
	p := r.party("ann", "bob", "cat")
	ann, bob, cat := p[0], p[1], p[2]
	require.False(t, ann.advertising())

	cat.node.Crash()
	r.run(2500 * ms)
	assert.True(t, ann.advertising(), "the heartbeat has stopped, so a place is free")
	assert.Equal(t, session.Client, bob.Mode())
	assert.Empty(t, r.story(ann), "cat may yet come back")
	r.run(4500 * ms)
	assert.Equal(t, []string{"left: cat"}, r.story(ann))
	assert.EqualError(t, bob.errOf(session.Left), "peer stopped answering")

	bob.Stop()
	r.run(500 * ms)
	assert.ErrorIs(t, ann.errOf(session.Left), session.ErrLeft)
	assert.Equal(t, session.Pairing, ann.Mode(), "that was its last client")
	assert.Equal(t, session.Pairing, ann.advert.Mode)
}

func TestAClientLosesConnectionToAServer(t *testing.T) {
	lose := func(t *testing.T, choice session.Choice) (r *room, bob, cat *peer) {
		r = newRoom(t, onLoss(choice))
		p := r.party("ann", "bob", "cat")
		p[0].node.Crash()
		r.run(2200 * ms)
		require.Equal(t, "host lost: ann", r.story(p[1])[0])
		r.run(1600 * ms)
		return r, p[1], p[2]
	}
	t.Run("and leaves", func(t *testing.T) {
		r, bob, cat := lose(t, session.Leave)
		assert.Equal(t, []string{"left: ann", "left: cat", "host is nobody (end)"}, r.story(bob)[1:4])
		r.run(second)
		r.together(bob, cat) // they have paired afresh
	})
	t.Run("and waits", func(t *testing.T) {
		r, bob, cat := lose(t, session.Wait)
		r.run(100 * second)
		assert.Equal(t, []string{"host lost: ann"}, r.story(bob))
		assert.Len(t, bob.Members(), 3)
		bob.Choose(session.Elect)
		cat.Choose(session.Elect)
		r.run(4 * second)
		assert.Same(t, bob, r.together(bob, cat))
	})
	t.Run("and elects another", func(t *testing.T) {
		r, bob, cat := lose(t, session.Elect)
		assert.Same(t, bob, r.together(bob, cat))
		assert.Equal(t, []string{"host lost: ann", "left: ann", "left: bob", "host is bob (election)", "joined: bob"}, r.story(cat))
	})
}

func TestAClientReconnectsToAServerItWasConnectedToBefore(t *testing.T) {
	r := newRoom(t, onLoss(session.Wait))
	p := r.party("ann", "bob", "cat")
	ann, bob := p[0], p[1]

	// After a short break, nothing was missed.
	r.isolate(bob)
	r.say(ann, bob, "before")
	r.run(3 * second)
	r.say(ann, bob, "during")
	r.Heal()
	r.run(2 * second)
	r.together(p...)
	assert.Equal(t, []string{"host lost: ann", "host back: ann", "message from ann: before", "message from ann: during"}, r.story(bob))
	assert.Empty(t, r.story(ann))

	// After a long one, it is the same peer on a new stay.
	r.isolate(bob)
	r.run(20 * second)
	r.Heal()
	r.run(3 * second)
	r.together(p...)
	assert.Equal(t, []string{"left: bob", "joined: bob"}, r.story(ann))
	assert.Contains(t, r.story(bob), "host is ann (readmission)")
}

func TestAClientReconnectsToARelayOfItsServer(t *testing.T) {
	r := newRoom(t, fanOut(2))
	p := r.party("ann", "bob", "cat")
	ann, bob, cat := p[0], p[1], p[2]
	r.Partition([]string{"ann"}, []string{"bob"})
	r.say(bob, ann, "still here")
	r.run(30 * second)
	assert.Same(t, ann, r.together(p...), "bob is first in line, but the host is alive")
	assert.Same(t, cat, r.parentOf(bob))
	assert.Equal(t, []string{"message from bob: still here"}, r.story(ann))
	assert.Equal(t, []string{"host lost: ann", "host back: ann"}, r.story(bob))
}
