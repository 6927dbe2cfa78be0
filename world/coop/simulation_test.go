package coop_test

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/scripts"
)

const (
	simSide = 700
	simGems = 12
)

// simulation is some players who do things at random, while things go wrong at random.
type simulation struct {
	*party
	rand *rand.Rand
}

func (s *simulation) somewhere() world.Pos {
	return wt.At(s.rand.Float64()*simSide*3, s.rand.Float64()*simSide/3)
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	s, land := &simulation{rand: rand.New(rand.NewPCG(seed, 0))}, &wt.Land{}
	for i := range 4 {
		land.Add("Chest", fmt.Sprint("Chest", i), s.somewhere())
		at := s.somewhere()
		land.AddIn(wigroup.ChildKey(land.Add("District", fmt.Sprint("District", i), at), ""), "Chest", fmt.Sprint("Vault", i), at)
	}
	s.party = newParty(t, seed, land)
	s.tune = func(cfg *world.Config, o *coop.Options) {
		cfg.WorkBudget, cfg.UnloadPause, cfg.Grace = 20+s.rand.IntN(300), s.rand.IntN(3), s.rand.IntN(20)
		o.Session.FanOut, o.Session.Timeout = 2+s.rand.IntN(6), time.Second
	}
	for i := range 2 + s.rand.IntN(7) {
		s.add(fmt.Sprint("p", i), s.somewhere())
	}
	s.endow(land, s.players[0], func(w *wt.Game) {
		for i := range simGems {
			_, err := w.Spawn(world.Spec{Kind: "Gem", Pos: s.somewhere(), Tracked: i%2 == 0})
			require.NoError(t, err)
		}
		w.Make("Wolf", s.somewhere())
	})
	s.players[0].Serve()
	s.until("all are in", func() bool {
		s.revive()
		return s.United()
	})
	return s
}

func (s *simulation) revive() {
	for _, pl := range s.players {
		require.False(s.t, pl.Fatal(), "%v: %v", pl, pl.Err)
		if !pl.Up() {
			pl.Rejoin()
		}
	}
}

func (s *simulation) pick(pl *player, kinds ...string) (item world.Item) {
	n := 0
	for candidate := range pl.World.All() {
		if slices.Contains(kinds, candidate.Kind()) {
			n++
			if s.rand.IntN(n) == 0 {
				item = candidate
			}
		}
	}
	return item
}

// act has a player do one thing, which may well be refused.
func (s *simulation) act(pl *player) {
	w, gem, box := pl.World, s.pick(pl, "Gem"), s.pick(pl, "Chest", "Player")
	var group world.GroupKey
	if district := s.pick(pl, "District"); district.Live() && s.rand.IntN(3) == 0 {
		group = district.ChildGroup("")
	}
	switch s.rand.IntN(10) {
	case 0:
		_ = pl.me.MoveTo(s.somewhere())
	case 1:
		_, _ = pl.me.Travel(world.Route{Via: []world.Pos{s.somewhere()}, Speed: 8})
	case 2, 3:
		w.Send(gem.ID(), scripts.PickUp{By: box.ID()})
	case 4, 5, 6:
		if c, _ := world.Get[scripts.Container](box); c.Count("") > 0 {
			id := slices.Collect(c.All())[0].ID
			w.Send(box.ID(), []any{scripts.Give{Item: id, To: s.pick(pl, "Chest", "Player").ID()}, scripts.Drop{Item: id, At: s.somewhere(), Group: group}}[s.rand.IntN(2)])
		}
	case 7:
		_ = s.pick(pl, "Gem", "Chest", "District").MoveTo(s.somewhere())
	case 8:
		_ = s.pick(pl, "Gem", "Chest").MoveInto(group)
	case 9:
		_ = world.Edit(gem, func(p *wt.Purse, _ *world.Ctx) { p.Gold++ })
		_ = world.Edit(s.pick(pl, "Wolf"), func(wolf *wt.Walker, _ *world.Ctx) { wolf.DX = s.rand.NormFloat64() * 2 })
	}
}

func (s *simulation) mishap() {
	switch pl := s.players[s.rand.IntN(len(s.players))]; s.rand.IntN(10) {
	case 8, 9:
		pl.Stall()
	case 0:
		pl.Crash()
	case 1:
		if host := s.Host(); host != nil {
			host.Crash()
		}
	case 2:
		var sides [2][]string
		for _, each := range s.players {
			side := s.rand.IntN(2)
			sides[side] = append(sides[side], each.Name)
		}
		s.Net.Partition(sides[0], sides[1])
	case 3:
		if pl.Up() {
			pl.Socket().Suspend()
		}
	case 4:
		s.Net.SetConditions(transport.Conditions{
			Delay: time.Duration(s.rand.IntN(80)) * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.3 * s.rand.Float64(), Duplicate: 0.05, Reorder: 0.05,
		})
	case 5, 6:
		s.revive()
	case 7:
		s.heal()
	}
}

func (s *simulation) heal() {
	s.Net.Heal()
	for _, pl := range s.players {
		if pl.Up() {
			pl.Socket().Resume()
			pl.Resume()
		}
	}
}

func (s *simulation) play(steps int) {
	for range steps {
		if pl := s.players[s.rand.IntN(len(s.players))]; pl.me != nil && s.rand.IntN(3) == 0 {
			s.act(pl)
		}
		if s.rand.IntN(90) == 0 {
			s.mishap()
		}
		s.run(1)
	}
}

// converge stops the faults, and requires one session in which every mirror equals its owner.
func (s *simulation) converge() {
	s.heal()
	s.Net.SetConditions(transport.Conditions{Delay: 10 * time.Millisecond})
	calm, why := 0, error(nil)
	for deadline := s.Steps + 9000; calm < 3; s.run(20) {
		require.Less(s.t, s.Steps, deadline, "no convergence: %v", why)
		s.revive()
		why = fmt.Errorf("not united: %v", s.United())
		if s.United() && !slices.ContainsFunc(s.players, func(pl *player) bool { return !pl.ready() || pl.me.Trip() != nil }) {
			why = s.Agree(func(kind string) bool { return kind == "Wolf" })
		}
		calm++
		if why != nil {
			calm = 0
		}
	}
	for _, pl := range s.players {
		seen := map[world.ID]bool{}
		for _, e := range pl.heard(world.ActionDone) {
			require.False(s.t, seen[e.Request], "a request was answered twice")
			seen[e.Request] = true
		}
	}
}

// fingerprint sums up all that has happened.
func (s *simulation) fingerprint() uint64 {
	sum := fnv.New64a()
	for _, pl := range s.players {
		fmt.Fprint(sum, s.Steps, pl.Sent(), len(pl.log))
		require.NoError(s.t, pl.Store.Scan(context.Background(), "g/", func(e store.Entry) error {
			_, err := sum.Write(e.Value)
			return err
		}))
	}
	return sum.Sum64()
}

func simulate(t *testing.T, seed uint64) *simulation {
	s := newSimulation(t, seed)
	s.play(700)
	s.converge()
	return s
}

func TestRandomFaultsNeverLoseOrDoubleAGem(t *testing.T) {
	const batch = 100 // a test keeps all that its parallel subtests made
	for first := 0; first < wt.Runs(100, 10_000); first += batch {
		t.Run(fmt.Sprint("from", first), func(t *testing.T) {
			for seed := range batch {
				t.Run(fmt.Sprint("seed", first+seed), func(t *testing.T) {
					t.Parallel()
					simulate(t, uint64(first+seed))
				})
			}
		})
	}
}

func TestASeedReplaysExactly(t *testing.T) {
	var merges, handovers int
	for seed := range uint64(4) {
		s := simulate(t, seed)
		require.Equal(t, s.fingerprint(), simulate(t, seed).fingerprint())
		for _, pl := range s.players {
			merges, handovers = merges+pl.Totals().Merges, handovers+pl.Totals().Handovers
		}
	}
	require.Positive(t, min(merges, handovers), "the runs are not tame")
}
