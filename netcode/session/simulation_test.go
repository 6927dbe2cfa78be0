package session_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
)

// storm is a room in which things go wrong. At every event it checks that
// members come and go in turn, and that messages arrive once and in order.
type storm struct {
	*room
	rng     *rand.Rand
	fanOut  int
	start   func(*peer)
	views   map[*peer]map[session.PeerID]*conversation
	history hash.Hash64
	counts  [session.DiscoveryFailed + 1]int
}

// conversation numbers the messages of one membership, from one side.
type conversation struct {
	sent, received uint64
	busy           bool
}

func emptyStorm(seed uint64) *storm {
	return &storm{
		rng: rand.New(rand.NewPCG(seed, 6)), fanOut: []int{2, 3, 7}[seed%3], history: fnv.New64a(),
		views: map[*peer]map[session.PeerID]*conversation{},
	}
}

// newStorm returns a storm of peers that pair.
func newStorm(t testing.TB, seed uint64) *storm {
	s := emptyStorm(seed)
	rng := s.rng
	s.start = func(p *peer) { require.NoError(t, p.Pair()) }
	// Most sessions are small, and so are most of these.
	var names session.Addresses
	for i := range 2 + rng.IntN([]int{7, 15, 31}[rng.IntN(3)]) {
		names = append(names, fmt.Sprint("p", i))
	}
	options := []option{fanOut(s.fanOut)}
	if rng.IntN(5) == 0 {
		options = append(options, func(c *session.Config) { c.Discovery = names })
	}
	s.room = seededRoom(t, seed, options...)
	s.tick, s.watch = 50*ms, s.check
	for _, name := range names {
		s.pair(name)
		s.run(time.Duration(rng.IntN(2)) * s.tick)
	}
	return s
}

func (s *storm) check(p *peer, ev session.Event) {
	s.counts[ev.Kind]++
	s.history.Write(binary.AppendVarint(append(ev.Peer[:], byte(ev.Kind), byte(ev.Mode)), s.Now().UnixNano()))
	if s.views[p] == nil {
		s.views[p] = map[session.PeerID]*conversation{}
	}
	view, ok := s.views[p], true
	c := view[ev.Peer]
	switch ev.Kind {
	case session.Joined, session.Replaced:
		ok, view[ev.Peer] = (c == nil) == (ev.Kind == session.Joined), &conversation{}
	case session.Left:
		ok = c != nil
		delete(view, ev.Peer)
	case session.HostChanged:
		ok = len(view) == 0
	case session.Message:
		ok = c != nil && binary.BigEndian.Uint64(ev.Data) == c.received
		if ok {
			c.received++
		}
	case session.Busy, session.Resumed:
		ok = c != nil && c.busy != (ev.Kind == session.Busy)
		if ok {
			c.busy = !c.busy
		}
	case session.Refused:
		ok = false
	case session.ModeChanged:
		ok = ev.Mode != session.Stopped || ev.Err == nil
	}
	if !ok {
		s.t.Fatalf("at %v, %s had a wrong event: %+v, in the conversation %+v", s.Now().Sub(time.Unix(0, 0)), p.name, ev, c)
	}
}

func (s *storm) anyPeer() *peer { return s.peers[s.rng.IntN(len(s.peers))] }

// chat runs the room while peers send each other numbered messages.
func (s *storm) chat(d time.Duration) {
	for range d / s.tick {
		s.step()
		// Between neighbours in the list, so that each conversation is a long one.
		i := s.rng.IntN(len(s.peers))
		from, to := s.peers[i], s.peers[(i+1)%len(s.peers)].ID()
		if c := s.views[from][to]; c != nil && from.node.Running() && !from.stalled {
			if err := from.Send(to, transport.Reliable, binary.BigEndian.AppendUint64(nil, c.sent)); err != nil {
				s.t.Fatal(err)
			}
			c.sent++
		}
	}
}

func (s *storm) fault() {
	victim := s.anyPeer()
	if above := []*peer{nil, s.byID(victim.Host()), s.parentOf(victim)}[s.rng.IntN(3)]; above != nil {
		victim = above
	}
	switch s.rng.IntN(13) {
	case 0, 1:
		victim.node.Crash()
	case 2:
		s.start(s.add(victim.name)) // a restart
	case 3:
		victim.Stop()
		s.start(victim)
		s.step()
	case 4:
		victim.node.Suspend()
	case 5, 6:
		s.isolate(s.split(2)[0]...)
	case 7:
		s.Cut(victim.name, s.anyPeer().name)
	case 8:
		s.Heal()
	case 9:
		s.SetConditions(transport.Conditions{
			Delay: time.Duration(s.rng.IntN(100)) * ms, Jitter: 30 * ms, Loss: 0.3 * s.rng.Float64(), Duplicate: 0.05, Reorder: 0.1,
		})
	default:
		victim.stalled = !victim.stalled
	}
}

// split deals the running peers into n groups.
func (s *storm) split(n int) [][]*peer {
	groups := make([][]*peer, n)
	for _, p := range s.peers {
		if i := s.rng.IntN(n); p.node.Running() {
			groups[i] = append(groups[i], p)
		}
	}
	return groups
}

// settled says what a connected group has yet to do.
func (s *storm) settled(group []*peer) error {
	switch {
	case len(group) == 0, len(group) == 1 && group[0].Mode() == session.Pairing:
		return nil
	case len(group) == 1:
		return fmt.Errorf("%s is alone, and not pairing", group[0].name)
	}
	if err := united(group); err != nil {
		return err
	}
	for _, p := range group {
		if len(s.views[p]) != len(group)-1 {
			return fmt.Errorf("the events of %s do not add up to its members", p.name)
		}
		for _, q := range group {
			if p != q && (s.views[q][p.ID()] == nil || s.views[p][q.ID()].sent != s.views[q][p.ID()].received) {
				return fmt.Errorf("%s lacks messages from %s", q.name, p.name)
			}
			if p != q && s.views[q][p.ID()].busy {
				return fmt.Errorf("%s thinks that %s is busy", q.name, p.name)
			}
		}
	}
	return flat(group[0].Members(), s.fanOut)
}

// rage makes faults, and then mends the network.
func (s *storm) rage() {
	s.chat(2 * second)
	for range 2 + s.rng.IntN(7) {
		s.fault()
		s.chat(time.Duration(s.rng.IntN(4000)) * ms)
	}
	s.Heal()
	s.SetConditions(transport.Conditions{Delay: 20 * ms, Jitter: 10 * ms})
	for _, p := range s.peers {
		p.node.Resume()
		p.stalled = false
	}
}

// play returns how long the peers take to settle after faults. A partition may
// be left standing, so that there is more than one group.
func (s *storm) play() time.Duration {
	s.rage()
	groups := s.split(1 + s.rng.IntN(3))
	for _, group := range groups {
		s.isolate(group...)
	}
	return s.settle(groups)
}

func (s *storm) settle(groups [][]*peer) time.Duration {
	// Settled means for longer than it takes to notice a silence. The limit is
	// under the Patience, so a stuck election cannot pass by being given up.
	const limit, stable = 25 * second, 3 * second
	var since time.Duration
	for elapsed := time.Duration(0); elapsed < since+stable; {
		s.run(500 * ms)
		elapsed += 500 * ms
		var errs []error
		for _, group := range groups {
			errs = append(errs, s.settled(group))
		}
		if err := errors.Join(errs...); err != nil {
			since = elapsed + 500*ms
			if elapsed > limit {
				s.t.Fatalf("%v\n%s", err, s.describe())
			}
		}
	}
	return since
}

func TestEveryConnectedGroupSettlesOnOneServer(t *testing.T) {
	seeds := 200
	if os.Getenv("HINTERLAND_SOAK") == "1" {
		seeds = 20_000
	}
	var times []time.Duration
	var counts [session.DiscoveryFailed + 1]int
	largest := 0
	for seed := range seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			s := newStorm(t, uint64(seed))
			times, largest = append(times, s.play()), max(largest, len(s.peers))
			for kind, n := range s.counts {
				counts[kind] += n
			}
		})
	}
	if len(times) < seeds {
		return // some failed, or were not asked for
	}
	slices.Sort(times)
	t.Logf("%d seeds of up to %d peers settled in %v at the median, %v at the 99th percentile and %v at worst",
		seeds, largest, times[seeds/2], times[seeds*99/100], times[seeds-1])
	for _, kind := range []session.EventKind{session.Message, session.Replaced, session.HostLost, session.HostBack, session.Merged, session.Resumed} {
		t.Logf("%s: %d", kind, counts[kind])
		assert.Positive(t, counts[kind], "the faults never caused: %s", kind)
	}
}

func TestASeedReplaysExactly(t *testing.T) {
	history := func(seed uint64) uint64 {
		s := newStorm(t, seed)
		s.play()
		for _, p := range s.peers {
			fmt.Fprint(s.history, p.node.Traffic())
		}
		return s.history.Sum64()
	}
	for seed := range uint64(8) {
		assert.Equal(t, history(seed), history(seed))
	}
	assert.NotEqual(t, history(0), history(3))
}

// Here there is no discovery, and a guest that stops joins again, as a game would.
func TestGuestsWhoKnowOnlyTheHostsAddressReturnToIt(t *testing.T) {
	seeds := uint64(20)
	if os.Getenv("HINTERLAND_SOAK") == "1" {
		seeds = 2000
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			s := emptyStorm(seed)
			s.room = seededRoom(t, seed, fanOut(s.fanOut), noDiscovery)
			s.tick, s.watch = 50*ms, func(p *peer, ev session.Event) {
				if ev.Kind != session.ModeChanged || ev.Err == nil {
					s.check(p, ev)
				} else {
					s.start(p)
				}
			}
			s.start = func(p *peer) {
				if p.name == "p0" {
					require.NoError(t, p.Serve())
				} else {
					require.NoError(t, p.Join("p0"))
				}
			}
			for _, name := range names(2 + s.rng.IntN(7)) {
				s.start(s.add(name))
			}
			s.rage()
			for _, p := range slices.Clone(s.peers) {
				if !p.node.Running() {
					s.start(s.add(p.name))
				}
			}
			s.settle([][]*peer{s.peers})
			assert.Equal(t, "p0", s.together(s.peers...).name)
		})
	}
}
