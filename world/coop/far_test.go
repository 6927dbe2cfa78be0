package coop_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/worlditem"
)

var everywhere = worlditem.XYWH(-1e9, -1e9, 2e9, 2e9)

func newFarParty(t *testing.T, land *wt.Land) *party {
	p := newParty(t, 1, land)
	p.tune = func(cfg *world.Config, _ *coop.Options) { cfg.Kinds = wt.FarKinds() }
	return p
}

// savedIn returns a script of each item of a kind in a store.
func savedIn[T any](t *testing.T, w *world.World, s store.Store, kind string) map[world.ID]T {
	found := make(map[world.ID]T)
	for id, item := range wt.Saved(t, s, kind) {
		found[id], _ = world.Peek[T](w, item)
	}
	return found
}

func (pl *player) survey() []world.Traveller {
	s := pl.World.Travellers("", everywhere)
	pl.party.until("the survey is answered", s.Done)
	return s.Result()
}

func TestTheHostWakesWhatAGuestHasLeftBehindOnTime(t *testing.T) {
	land := new(wt.Land)
	town := wigroup.ChildKey(land.Add("District", "town", den), "")
	street := wigroup.ChildKey(land.AddIn(town, "District", "street", den), "")
	p := newFarParty(t, land)
	host, first := p.arrive("host", camp), p.arrive("first", den)
	second := p.arrive("second", den)
	// The hen is in a group of the second's, within items of the first's that play has not touched.
	hens := []world.ID{first.spawn("Hen", den, wt.Hen{Period: 400, Clutch: 2})}
	hen, err := second.World.SpawnIn(street, world.Spec{Kind: "Hen", Pos: den, Scripts: []any{wt.Hen{Period: 400, Clutch: 2}}})
	require.NoError(t, err)
	p.run(60)
	first.goTo(far)
	second.goTo(far)
	p.run(900)
	saved := savedIn[wt.Hen](t, host.World, host.Store, "Hen")
	for _, id := range append(hens, hen.ID()) {
		assert.Equal(t, wt.Hen{Period: 400, Clutch: 2, Laid: 2}, saved[id])
	}
	assert.Equal(t, 4, host.World.Stats().Wakes)
	assert.False(t, host.World.LoadState(host.World.ChunkAt(den, 0)).Usable())
}

func TestAGuestMeetsATravellerThatAnotherSentOut(t *testing.T) {
	p := newFarParty(t, new(wt.Land))
	host, sender, meeter := p.arrive("host", camp), p.arrive("sender", den), p.arrive("meeter", far)
	id := sender.spawn("Pedlar", den)
	require.NoError(t, sender.item(id).StartJourney([]world.Vec{{X: 20_000, Y: 100}}, 4))
	journey, _ := sender.item(id).Journey()
	for range 2 { // live for the sender, and then parked
		p.run(60)
		for _, pl := range p.players {
			found := pl.survey()
			require.Len(t, found, 1, pl.Name)
			assert.Less(t, found[0].Pos.Dist(journey.At(host.World.Tick())), 40.0)
		}
		p.run(100)
	}
	require.Equal(t, 1, host.World.Stats().Travellers)

	trip, err := meeter.me.Jump(journey.At(host.World.Tick() + 30))
	require.NoError(t, err)
	p.until("the jump is over", trip.Done)
	require.True(t, meeter.item(id).Live(), "she is there when he arrives")
	p.run(5)
	assert.Equal(t, journey.At(meeter.World.Tick()), meeter.item(id).Pos())
}

func TestAGuestsPostReachesATravellerAndAnotherGuestsContainer(t *testing.T) {
	p := newFarParty(t, new(wt.Land))
	p.arrive("host", camp)
	keeper, sender := p.arrive("keeper", den), p.arrive("sender", far)
	var to []world.Address
	for range 4 {
		to = append(to, world.Address{ID: keeper.item(keeper.spawn("Market", den)).Ref().ID})
	}
	require.NoError(t, keeper.item(to[0].ID).StartJourney([]world.Vec{{X: 1e5}}, 20))
	keeper.World.Send(to[1].ID, scripts.PickUp{By: keeper.me.Avatar().ID()})
	require.NoError(t, keeper.item(to[2].ID).MoveTo(wt.At(-7e4, 0)))
	p.run(90)
	for i, address := range to {
		request := sender.World.Post(address, wt.Call{})
		done := sender.await(request)
		assert.Equal(t, []any{1, nil}, []any{done.Result, done.Err}, "market %d", i)
		p.run(30)
		assert.Len(t, sender.answers(request), 1)
	}
}

func TestAGuestSleepsAndTheNightPassesForAllInOrder(t *testing.T) {
	p := newFarParty(t, new(wt.Land))
	host, guest := p.arrive("host", camp), p.arrive("guest", den)
	hen := wt.Hen{Period: 1000, Clutch: 50}
	hens := []world.ID{host.spawn("Hen", camp, hen), guest.spawn("Hen", den, hen)}
	furnace, lit := guest.spawn("Furnace", den, wt.Furnace{Ore: 1e6}), guest.World.Tick()
	p.run(1)
	morning, began := guest.World.Tick()+24_500, p.Steps
	require.NoError(t, guest.World.SkipTo(morning))
	p.until("it is morning", func() bool {
		_, skipping := guest.World.Skipping()
		return !skipping
	})
	assert.Less(t, p.Steps-began, 20)
	p.run(90)
	assert.InDelta(t, morning+90, host.World.Tick(), 10)
	assert.InDelta(t, host.World.Tick(), guest.World.Tick(), 3)
	for _, id := range hens {
		assert.Equal(t, wt.Hen{Period: 1000, Clutch: 50, Laid: 24}, savedIn[wt.Hen](t, host.World, host.Store, "Hen")[id])
	}
	f, _ := world.Get[wt.Furnace](guest.item(furnace))
	assert.Equal(t, guest.World.Tick()-lit, f.Bars)
}

// farSimulation is a simulation in which hens lay and pedlars walk, while the players only look on.
type farSimulation struct {
	*simulation
	market  world.ID
	pedlars int
}

const (
	simClutch = 4
	simTrips  = 3
)

func newFarSimulation(t *testing.T, seed uint64) *farSimulation {
	s, land := &farSimulation{simulation: &simulation{rand: rand.New(rand.NewPCG(seed, 0))}}, new(wt.Land)
	at := s.somewhere()
	town := wigroup.ChildKey(land.Add("District", "town", at), "")
	s.market = land.AddIn(town, "Market", "market", at)
	s.config = wt.Config(land)
	s.config.Kinds, s.config.Levels, s.config.ViewDistance, s.config.Autosave = wt.FarKinds(), 1, 2, 30
	s.party = newParty(t, seed, land)
	s.tune = func(cfg *world.Config, o *coop.Options) {
		cfg.Kinds, cfg.WorkBudget, cfg.Grace = s.config.Kinds, 50+s.rand.IntN(300), s.rand.IntN(20)
		o.Session.Timeout = time.Second
	}
	for i := range 2 + s.rand.IntN(3) {
		s.add(fmt.Sprint("p", i), s.somewhere())
	}

	w := s.openSolo(s.players[0])
	w.Watch(at)
	market := w.Live(s.market).Address()
	for i := range 6 {
		hen := w.Make("Hen", at, wt.Hen{Period: 60 + s.rand.Int64N(200), Clutch: simClutch, Market: market})
		stops := []world.Vec{s.somewhere().Add(0, 900).Vec(), s.somewhere().Vec()}
		pedlar := w.Make("Pedlar", at, wt.Pedlar{Stops: stops, Speed: 6 + 6*s.rand.Float64(), Rest: s.rand.Int64N(2) * 150, Trips: simTrips, Market: market})
		s.pedlars++
		w.Rest()
		switch i % 3 {
		case 0:
			require.NoError(t, hen.MoveTo(s.somewhere().Add(0, float64(300*i))))
		case 1:
			require.NoError(t, hen.MoveInto(town))
		default:
			require.NoError(t, world.Edit(pedlar, func(c *scripts.Container, ctx *world.Ctx) { require.NoError(t, c.Collect(ctx, hen)) }))
		}
	}
	require.NoError(t, w.Close())
	s.players[0].Serve()
	s.until("all are in", func() bool {
		s.revive()
		return s.United()
	})
	return s
}

func (s *farSimulation) play(steps int, apart bool) {
	for range steps {
		pl := s.players[s.rand.IntN(len(s.players))]
		switch n := s.rand.IntN(1000); {
		case n < 25 && pl.me != nil:
			_ = pl.me.MoveTo(s.somewhere().Add(0, float64(s.rand.IntN(3))*700))
		case n < 27 && pl.me != nil:
			_ = pl.World.SkipTo(pl.World.Tick() + s.rand.Int64N(150))
		case n < 32 && !apart && pl.Node != s.Host():
			pl.Crash()
		case n < 40 && apart:
			s.split(pl)
		case n < 50:
			s.revive()
		}
		s.run(1)
		if s.Steps%50 == 0 {
			s.countPedlars()
		}
	}
}

// split does what may end in a merge.
func (s *farSimulation) split(pl *player) {
	switch s.rand.IntN(5) {
	case 0:
		pl.Crash()
	case 1:
		if host := s.Host(); host != nil {
			host.Crash()
		}
	case 2:
		others := slices.DeleteFunc(slices.Clone(s.players), func(other *player) bool { return other == pl })
		var names []string
		for _, other := range others {
			names = append(names, other.Name)
		}
		s.Net.Partition([]string{pl.Name}, names)
	case 3:
		s.heal()
	case 4:
		if len(wt.Saved(s.t, pl.Store, "Pedlar")) > 0 {
			pl.Crash()
			w := s.openSolo(pl)
			w.Run(s.rand.IntN(300))
			require.NoError(s.t, w.Close())
		}
	}
}

// countPedlars requires each once, in every copy of the profile.
func (s *farSimulation) countPedlars() {
	for _, pl := range s.players {
		if n := len(wt.Saved(s.t, pl.Store, "Pedlar")); n > 0 {
			require.Equal(s.t, s.pedlars, n, "in the store of %v at step %d", pl, s.Steps)
		}
	}
}

// finish stops the faults, and waits for every egg and every arrival.
func (s *farSimulation) finish() (hens map[world.ID]wt.Hen, pedlars map[world.ID]wt.Pedlar) {
	s.heal()
	s.Net.SetConditions(transport.Conditions{Delay: 10 * time.Millisecond})
	for calm, deadline := 0, s.Steps+9000; calm < 3; s.run(60) {
		require.Less(s.t, s.Steps, deadline, "no end: %v %v", hens, pedlars)
		s.revive()
		calm++
		if !s.United() {
			calm = 0
			continue
		}
		host := s.Host()
		hens, pedlars = savedIn[wt.Hen](s.t, host.World, host.Store, "Hen"), savedIn[wt.Pedlar](s.t, host.World, host.Store, "Pedlar")
		if slices.ContainsFunc(slices.Collect(maps.Values(hens)), func(h wt.Hen) bool { return h.Laid < simClutch }) ||
			slices.ContainsFunc(slices.Collect(maps.Values(pedlars)), func(p wt.Pedlar) bool { return len(p.Arrivals) < simTrips }) {
			calm = 0
		}
	}
	return hens, pedlars
}

func sortCalls(calls []wt.Call) []wt.Call {
	slices.SortFunc(calls, func(a, b wt.Call) int { return cmp.Or(a.From.Compare(b.From), cmp.Compare(a.Number, b.Number)) })
	return calls
}

func simulateFar(t *testing.T, seed uint64) (merges int) {
	s := newFarSimulation(t, seed)
	s.play(700, seed%3 != 0)
	hens, pedlars := s.finish()
	s.countPedlars()
	require.Len(t, hens, s.pedlars)

	var wantEggs, eggs, wantCalls []wt.Call
	for id := range hens {
		for n := range int64(simClutch) {
			wantEggs = append(wantEggs, wt.Call{From: id, Number: n + 1})
		}
	}
	for id, p := range pedlars {
		require.Len(t, p.Arrivals, simTrips)
		for n := range int64(simTrips) {
			wantCalls = append(wantCalls, wt.Call{From: id, Number: n + 1})
		}
	}
	host := s.Host()
	for _, egg := range savedIn[wt.Egg](t, host.World, host.Store, "Egg") {
		eggs = append(eggs, wt.Call{From: egg.Hen, Number: egg.Number})
	}
	require.Equal(t, sortCalls(wantEggs), sortCalls(eggs), "each egg is laid once")

	for _, pl := range s.players {
		merges += pl.Totals().Merges
	}
	if merges == 0 { // a merge keeps one state of the market, whatever it keeps of those who called on it
		calls := savedIn[wt.Market](t, host.World, host.Store, "Market")[s.market].Calls
		require.Equal(t, sortCalls(append(wantCalls, wantEggs...)), sortCalls(calls), "each post is delivered once")
	}
	return merges
}

func TestRandomFaultsNeverLoseOrDoubleATravellerOrAWake(t *testing.T) {
	const batch = 9
	merges := 0
	for seed := range uint64(wt.Runs(batch, 3000)) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { merges += simulateFar(t, seed) })
	}
	assert.Positive(t, merges, "the runs are not tame")
}

func TestCopiesThatOverruleEachOtherKeepOneEffectOfAWake(t *testing.T) {
	for _, seed := range []uint64{113, 170, 338, 628, 1046} {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { simulateFar(t, seed) })
	}
}
