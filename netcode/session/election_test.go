package session_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
)

// guests serves as the first name, and joins the rest to it by address.
func (r *room) guests(names ...string) []*peer {
	peers := []*peer{r.serve(names[0], noDiscovery)}
	for _, name := range names[1:] {
		peers = append(peers, r.join(name, names[0], noDiscovery))
		r.run(second)
	}
	r.together(peers...)
	r.forget()
	return peers
}

// elected returns who has taken office by election.
func (r *room) elected() (names []string) {
	for _, p := range r.peers {
		if slices.Contains(r.story(p), "host is "+p.name+" (election)") {
			names = append(names, p.name)
		}
	}
	return names
}

func TestWhenTheHostCrashesExactlyOneSurvivorTakesOverWithinFiveSeconds(t *testing.T) {
	for _, width := range []int{2, 7} {
		for _, successor := range []int{1, 11} {
			r := newRoom(t, fanOut(width))
			p := r.guests(names(12)...)
			require.NoError(t, p[0].SetSuccessors(p[successor].ID(), p[2].ID(), p[10].ID()))
			r.run(second)
			p[0].node.Crash()
			r.run(5 * second)
			assert.Same(t, p[successor], r.together(p[1:]...))
			assert.Equal(t, []string{p[successor].name}, r.elected())
		}
	}
}

func TestAnElectionOnABadNetworkStillHasOneWinner(t *testing.T) {
	for seed := range uint64(10) {
		r := seededRoom(t, seed, fanOut(3))
		p := r.guests(names(8)...)
		r.SetConditions(transport.Conditions{Delay: 50 * ms, Jitter: 30 * ms, Loss: 0.2})
		p[0].node.Crash()
		r.run(15 * second)
		r.together(p[1:]...)
		assert.Equal(t, []string{"p1"}, r.elected(), "seed %d", seed)
	}
}

func TestAHostThatSaysGoodbyeIsSucceededAtOnce(t *testing.T) {
	for name, quit := range map[string]func(*peer){
		"Stop":  func(p *peer) { p.Stop() },
		"Close": func(p *peer) { assert.NoError(t, p.node.Close()) },
	} {
		r := newRoom(t)
		p := r.guests("ann", "bob", "cat")
		quit(p[0])
		r.run(700 * ms)
		assert.Same(t, p[1], r.together(p[1:]...), name)
	}
}

func TestSuccessorsThatAreDeadOrUnwillingArePassedOver(t *testing.T) {
	r := newRoom(t)
	p := r.guests(names(12)...)
	p[8].Choose(session.Wait)
	for _, dead := range p[:8] {
		dead.node.Crash()
	}
	r.run(7 * second)
	assert.Same(t, p[9], r.together(p[9:]...))
	assert.Equal(t, []string{"p9"}, r.elected())
	assert.Equal(t, []string{"host lost: p0"}, r.story(p[8]))
}

func TestOnlyANamedSuccessorCanTakeOver(t *testing.T) {
	r := newRoom(t, func(c *session.Config) { c.NamedSuccessors = true })
	p := r.guests("ann", "bob", "cat", "dan")
	assert.Empty(t, p[1].Successors())
	assert.ErrorIs(t, p[1].SetSuccessors(p[1].ID()), session.ErrNotHost)
	require.NoError(t, p[0].SetSuccessors(p[2].ID(), session.PeerID{1}, p[0].ID()))
	r.run(second)
	assert.Equal(t, []session.PeerID{p[2].ID()}, p[1].Successors())

	p[0].node.Crash()
	r.run(5 * second)
	assert.Same(t, p[2], r.together(p[1:]...))

	// The new host has named nobody.
	p[2].node.Crash()
	r.run(33 * second)
	assert.Equal(t, []string{"cat"}, r.elected())
	assert.Equal(t, session.Stopped, p[1].Mode())
	assert.ErrorIs(t, p[1].errOf(session.ModeChanged), session.ErrNoSuccessor)
}

func TestPeersWhoseListsDifferDoNotWaitForEachOther(t *testing.T) {
	r := newRoom(t)
	p := r.guests("ann", "bob", "cat")
	r.Cut("ann", "cat")
	require.NoError(t, p[0].SetSuccessors(p[2].ID(), p[1].ID()))
	r.run(100 * ms)
	p[0].node.Crash()
	require.NotEqual(t, p[1].Successors(), p[2].Successors())
	r.run(5 * second)
	r.together(p[1:]...)
	assert.Len(t, r.elected(), 1)
}

func TestADedicatedHostGetsItsGuestsBackWithNoDiscovery(t *testing.T) {
	for _, apart := range []time.Duration{5 * second, 20 * second, 5 * time.Minute} {
		t.Run(fmt.Sprint(apart), func(t *testing.T) {
			r := newRoom(t, fanOut(2))
			p := r.guests("ann", "bob", "cat", "dan")
			r.isolate(p[0])
			r.run(apart)
			assert.Same(t, p[1], r.together(p[1:]...))
			assert.Equal(t, session.Server, p[0].Mode())
			r.Heal()
			r.run(5 * second)
			assert.Same(t, p[0], r.together(p...))
			assert.Contains(t, r.story(p[0]), "merged: bob")
		})
	}
}

func TestTwoDedicatedHostsStayApart(t *testing.T) {
	r := newRoom(t)
	ann, bob := r.serve("ann"), r.serve("bob")
	r.run(20 * second)
	r.together(ann)
	r.together(bob)
}

func TestWaitingGuestsFindARestartedHost(t *testing.T) {
	r := newRoom(t, onLoss(session.Wait), fanOut(1))
	p := r.guests("ann", "bob", "cat")
	p[0].node.Crash()
	r.run(time.Hour / 4)
	p[0] = r.serve("ann", noDiscovery)
	r.run(5 * second)
	r.together(p...)
	assert.Contains(t, r.story(p[2]), "host is ann (readmission)")
}

func TestAWaitingMemberFollowsAHostThatHasMergedAndIsFull(t *testing.T) {
	r := newRoom(t, fanOut(1), onLoss(session.Wait))
	p := r.party("ann", "bob", "cat")
	away := p[2]
	away.node.Suspend()
	r.run(7 * second)
	p[1].Stop()
	xan := r.serve("xan")
	r.run(2 * second)
	yul := r.pair("yul")
	r.run(2 * second)
	require.Same(t, p[0], r.parentOf(yul))

	away.node.Resume()
	r.run(3 * second)
	assert.Same(t, xan, r.together(xan, p[0], yul, away))
}

func TestAStallOfOurOwnIsNotTakenForTheOthersSilence(t *testing.T) {
	r := newRoom(t)
	p := r.party("ann", "bob")
	r.Advance(time.Minute) // both processes were frozen, as by a debugger
	r.run(5 * second)
	assert.Empty(t, r.story(p[0]))
	assert.Empty(t, r.story(p[1]))
}
