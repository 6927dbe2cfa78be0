package netcode

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// storm is a peer that sends a churning crowd over a bad network.
type storm struct {
	*rig
	random   *rand.Rand
	loss     float64
	mostLag  int64
	inFlight []datagram
	live     map[*Ghost]bool
	// truth is the state of each relevant ghost at each tick.
	truth map[moment][]int64
	blobs map[uint32]bool
	trace uint32
}

type moment struct {
	id          ID
	shown, tick int64
}

type datagram struct {
	due  int64
	ack  bool
	data []byte
}

func newStorm(t testing.TB, seed uint64) *storm {
	s := &storm{rig: newRig(t, door(1), door(2), door(3)), random: rand.New(rand.NewPCG(seed, 5)), loss: 0.3,
		live: map[*Ghost]bool{}, truth: map[moment][]int64{}, blobs: map[uint32]bool{0: true}}
	s.budget, s.mostLag = MinBudget+s.random.IntN(MaxSnapshot), 1+s.random.Int64N(20)
	return s
}

func (s *storm) churn() {
	if s.random.IntN(3) == 0 {
		o, err := s.sender.Spawn(s.random.IntN(4), noise(s.random.Uint64(), s.random.IntN(3)))
		must(s.t, err)
		must(s.t, s.link.Show(o))
	}
	for o := range s.sender.Ghosts() {
		if o.ID().Index%2 == 0 {
			o.SetFloat(posX, o.Float(posX)+0.033*float64(o.ID().Index))
			o.SetFloat(heading, o.Float(heading)-0.1)
		}
		s.meddle(o)
	}
	for o := range s.sender.Ghosts() {
		if s.link.Shows(o) {
			s.truth[moment{o.ID(), o.slotOn(s.link).shown, s.sender.Tick()}] = slices.Clone(o.values)
		}
		s.blobs[crc32.ChecksumIEEE(o.Blob())] = true
	}
}

func (s *storm) meddle(o *Original) {
	switch s.random.IntN(100) {
	case 0:
		o.Despawn()
	case 1:
		s.link.Hide(o)
	case 2, 3, 4, 5:
		must(s.t, s.link.Show(o))
	case 6:
		s.link.Hide(o)
		must(s.t, s.link.Show(o))
	case 7:
		o.SetInt(health, int64(s.random.Uint64())>>s.random.IntN(64))
	case 8:
		o.SetFloat(posX, 1e4*s.random.NormFloat64())
		o.Teleport()
	case 9:
		must(s.t, o.SetBlob(noise(s.random.Uint64(), s.random.IntN(2<<s.random.IntN(10)))))
	case 10, 11:
		must(s.t, o.SetBlob(append(slices.Clone(o.Blob()), byte(s.random.Uint32()))))
	case 12:
		must(s.t, o.SetOwner([]*Link{nil, s.link}[s.random.IntN(2)]))
	}
}

func (s *storm) post(ack bool, data []byte) {
	s.trace = crc32.Update(s.trace, crc32.IEEETable, data)
	for range 1 + s.random.IntN(10)/9 {
		if s.random.Float64() >= s.loss {
			s.inFlight = append(s.inFlight, datagram{s.sender.Tick() + s.random.Int64N(s.mostLag), ack, data})
		}
	}
}

func (s *storm) tick() {
	now := s.sender.Tick()
	for n := s.random.IntN(3); n > 0 && s.link.Pending(); n-- {
		s.post(false, s.link.Snapshot(nil, s.budget))
	}
	s.inFlight = slices.DeleteFunc(s.inFlight, func(d datagram) bool {
		if d.due <= now && d.ack {
			must(s.t, s.link.Ack(d.data))
		} else if d.due <= now {
			must(s.t, s.receiver.Receive(now, d.data))
		}
		return d.due <= now
	})
	s.post(true, s.receiver.Ack(nil))
	must(s.t, s.check(s.receiver.Update(now)))
	must(s.t, s.sender.Begin(now+1))
}

// check requires events to come in a sensible order, and everything received to be true.
func (s *storm) check(events []Event) error {
	for _, ev := range events {
		if s.live[ev.Ghost] != (ev.Kind != Spawned) {
			return fmt.Errorf("event %d is out of order for ghost %v", ev.Kind, ev.Ghost.ID())
		}
		s.live[ev.Ghost] = ev.Kind != Despawned
	}
	for g := range s.receiver.Ghosts() {
		latest, tick := g.Latest()
		if g.layout.mode != Interpolated {
			tick = max(tick, s.receiver.settled) // Prediction relies on this.
		}
		want, recorded := s.truth[moment{g.ID(), g.shown, tick}]
		switch {
		case !s.live[g] || s.receiver.Ghost(g.ID()) != g:
			return fmt.Errorf("ghost %v is listed twice, or while not live", g.ID())
		case recorded && !slices.Equal(want, latest.values):
			return fmt.Errorf("ghost %v at tick %d is %v, not %v", g.ID(), tick, latest.values, want)
		case !s.blobs[crc32.ChecksumIEEE(g.Blob())]:
			return fmt.Errorf("ghost %v has a blob that never was", g.ID())
		}
	}
	return nil
}

func (s *storm) blow() {
	blackout := s.random.IntN(600)
	for tick := range 400 {
		s.loss = 0.3
		if tick >= blackout && tick < blackout+150 {
			s.loss = 1
		}
		s.churn()
		s.tick()
	}
	s.loss = 0
	for tick := 0; len(s.link.despawning) > 0 || s.link.unacked.first() >= 0 || len(s.receiver.pending) > 0; tick++ {
		require.Less(s.t, tick, 1000, "no convergence")
		s.tick()
	}
	requireSame(s.t, s.link, s.receiver)
}

func TestReceiversConvergeExactlyOnceFaultsStop(t *testing.T) {
	seeds := uint64(60)
	if os.Getenv("HINTERLAND_SOAK") == "1" {
		seeds = 10_000
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { newStorm(t, seed).blow() })
	}
}

func TestASeedReplaysByteForByte(t *testing.T) {
	first, second := newStorm(t, 1), newStorm(t, 1)
	first.blow()
	second.blow()
	require.Equal(t, first.trace, second.trace)
}
