package world_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/worlditem"
)

var everywhere = worlditem.XYWH(-1e9, -1e9, 2e9, 2e9)

func travellers(g *wt.Game, area world.Rect) []world.Traveller {
	g.T.Helper()
	survey := g.Travellers("", area)
	require.True(g.T, survey.Done())
	return survey.Result()
}

func TestATravellerIsLiveExactlyWhereHerChunkIsLoaded(t *testing.T) {
	g := wt.Open(t, farConfig(new(wt.Land)))
	g.Watch(farmyard)
	g.Watch(wt.At(5000, 600)) // beyond the edge of a region
	pedlar := g.Make("Pedlar", farmyard)
	stow(g, g.Make("Gem", farmyard), pedlar)
	require.NoError(t, pedlar.StartJourney([]world.Vec{{X: 3000, Y: 100}, {X: 5000, Y: 700}, {X: 9000, Y: -300}}, 7))
	journey, _ := pedlar.Journey()
	loads, appearances := g.Stats().GroupsLoaded, 0
	for wasLive := true; g.Tick() < journey.End()-1; {
		g.Run(1)
		at := journey.At(g.Tick())
		item, live := g.Item(pedlar.ID())
		if g.LoadState(g.ChunkAt(at, 0)) == wigroup.Loaded {
			require.Equal(t, at, item.Pos(), "tick %d", g.Tick())
			require.Equal(t, 1, wt.Script[scripts.Container](g, item.ID()).Count("Gem"))
		}
		if live && !wasLive {
			appearances++
			assert.Equal(t, worlditem.Inactive, item.State(), "she comes in beyond sight")
		}
		wasLive = live
		want := world.Traveller{ID: pedlar.ID(), Kind: "Pedlar", Pos: at, Destination: wt.At(9000, -300), Arrives: journey.End()}
		require.Equal(t, []world.Traveller{want}, travellers(g, worlditem.XYWH(at.X-1, at.Y-1, 2, 2)))
	}
	g.Run(1)
	require.NoError(t, g.Verify())
	assert.Equal(t, 1, appearances)
	assert.Equal(t, loads, g.Stats().GroupsLoaded, "she loads nothing")
	assert.Equal(t, []int64{journey.End()}, savedAs[wt.Pedlar](g, "Pedlar")[pedlar.ID()].Arrivals)
	assert.Equal(t, wt.At(9000, -300), wt.Saved(t, g.Config.Store, "Pedlar")[pedlar.ID()].Pos)
	assert.Empty(t, travellers(g, everywhere))
}

func TestAJumpEndsWithTheTravellersThere(t *testing.T) {
	cfg := farConfig(new(wt.Land))
	cfg.WorkBudget = 40
	g := wt.Open(t, cfg)
	for range 200 {
		s, _ := g.NewStack(world.Spec{Kind: "Pedlar", Pos: overseas})
		require.NoError(t, g.PlaceOnJourney(s, []world.Vec{{}}, 0.01))
		require.ErrorContains(t, g.PlaceOnJourney(s, []world.Vec{{}}, 1), "on a journey already")
	}
	trip, err := g.Watch(farmyard).Jump(overseas)
	require.NoError(t, err)
	g.Until("the jump is over", trip.Done)
	assert.Equal(t, 200, g.Count("Pedlar"))
}

func TestATravellerWhoWasInSightAtACrashGoesOnHerWay(t *testing.T) {
	g := wt.Open(t, farConfig(new(wt.Land)))
	g.Watch(farmyard)
	id := g.Make("Pedlar", farmyard, wt.Pedlar{Stops: []world.Vec{{X: 4100, Y: 100}}, Speed: 4, Trips: 1}).ID()
	g.Run(10)
	g.Commit()
	g = g.Crash()
	require.Len(t, travellers(g, everywhere), 1)
	g.Run(1100)
	assert.Equal(t, []int64{1000}, savedAs[wt.Pedlar](g, "Pedlar")[id].Arrivals)
}

func TestMovingOrTakingATravellerEndsHerJourney(t *testing.T) {
	g := wt.Open(t, farConfig(new(wt.Land)))
	g.Watch(farmyard)
	for how, stop := range map[string]func(world.Item) error{
		"StopJourney": world.Item.StopJourney,
		"MoveTo":      func(i world.Item) error { return i.MoveTo(farmyard) },
		"MoveInto":    func(i world.Item) error { return i.MoveInto(wigroup.SharedKey()) },
		"Take": func(i world.Item) error {
			s, _ := i.Take()
			_, err := g.Place(s, farmyard)
			return err
		},
	} {
		item := g.Make("Pedlar", farmyard)
		require.NoError(t, item.StartJourney([]world.Vec{{X: 120, Y: 100}}, 1))
		g.Run(5)
		require.NoError(t, stop(item))
		g.Run(30)
		assert.Less(t, g.Live(item.ID()).Pos().X, 110.0, how)
		assert.Zero(t, g.Stats().JourneysEnded, how)
	}
}

func TestAnAuthoredVillagerLeavesHerTownAndIsNotThereTwice(t *testing.T) {
	land := new(wt.Land)
	town := wigroup.ChildKey(land.Add("District", "town", farmyard), "")
	id := land.AddIn(town, "Pedlar", "Ada", farmyard, wt.Pedlar{Stops: []world.Vec{{X: 9000}}, Speed: 4, Trips: 1})
	g := wt.Open(t, farConfig(land))
	g.Watch(farmyard)
	g.Run(400)
	g = g.Restart()
	g.Watch(farmyard)
	assert.False(t, g.IsLive(id))
	lookup := g.Lookup(id)
	g.Rest()
	assert.Equal(t, wigroup.Road, lookup.Result().Group.Class)
	assert.Len(t, travellers(g, everywhere), 1)
}

func TestAPlayerWhoSleepsAboardWakesAboard(t *testing.T) {
	g := wt.Open(t, farConfig(new(wt.Land)))
	me := g.Play(farmyard)
	boat := g.Make("Boat", farmyard)
	require.NoError(t, me.Avatar().Board(boat))
	require.NoError(t, boat.StartJourney([]world.Vec{{X: 90_100, Y: 100}}, 2))
	require.NoError(t, g.SkipTo(24_000))
	g.Rest()
	assert.Equal(t, wt.At(48_100, 100), me.Pos())
	assert.Equal(t, me.Pos(), g.Live(boat.ID()).Pos())
}

func TestANightIsSkippedInAFewFrames(t *testing.T) {
	cfg := farConfig(new(wt.Land))
	cfg.WorkBudget = 8000
	g := wt.Open(t, cfg)
	v := g.Watch(farmyard)
	var hens []world.ID
	for i := range 20 {
		g.Go(v, wt.At(float64(i)*3000, 0))
		hens = append(hens, g.Make("Hen", v.Pos(), wt.Hen{Period: 1000 + int64(i), Clutch: 100}).ID())
		g.Rest()
	}
	wolf := g.Make("Wolf", v.Pos())
	g.Rest()
	require.NoError(t, g.SkipTo(24_000))
	frames := 0
	for _, skipping := g.Skipping(); skipping; _, skipping = g.Skipping() {
		require.NoError(t, g.Stream())
		frames++
	}
	assert.Less(t, frames, 10)
	assert.EqualValues(t, 24_000, g.Tick())
	assert.Zero(t, wt.Script[wt.Walker](g, wolf.ID()).Steps, "no Tick is called")
	for i, id := range hens {
		hen := savedAs[wt.Hen](g, "Hen")[id]
		assert.Equal(t, []int64{24_000 / (1000 + int64(i)), 0}, []int64{hen.Laid, hen.Lateness})
	}
}

func TestASkipCanBeStoppedAndWaitsForARealStore(t *testing.T) {
	cfg := farConfig(new(wt.Land))
	cfg.Synchronous = false
	g := wt.Open(t, cfg)
	v := g.Watch(farmyard)
	id := g.Make("Hen", farmyard, wt.Hen{Period: 700, Clutch: 9}).ID()
	g.Rest()
	g.Go(v, overseas)
	require.NoError(t, g.SkipTo(1e6))
	require.NoError(t, g.SkipTo(g.Tick()))
	g.Run(2)
	_, skipping := g.Skipping()
	require.False(t, skipping)
	require.Less(t, g.Tick(), int64(3))

	require.NoError(t, g.SkipTo(1e6))
	require.NoError(t, g.Settle(context.Background()))
	hen := savedAs[wt.Hen](g, "Hen")[id]
	assert.Equal(t, []int64{1e6, 9, 0}, []int64{g.Tick(), hen.Laid, hen.Lateness})
}
