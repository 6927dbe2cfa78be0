package world_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store/storetest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
)

const (
	countySide = 1400
	countyDays = 1500 // ticks
)

// county is a seeded world in which much goes on by itself.
type county struct {
	*wt.Game
	rand   *rand.Rand
	market world.ID
}

func (c *county) somewhere() world.Pos {
	return wt.At(c.rand.Float64()*countySide, c.rand.Float64()*countySide/4)
}

// newCounty fills one at tick 0, and leaves it with no viewer.
func newCounty(t *testing.T, seed uint64) *county {
	c, land := &county{rand: rand.New(rand.NewPCG(seed, 0))}, new(wt.Land)
	at := c.somewhere()
	city := land.Add("City", "city", at)
	town := wigroup.ChildKey(city, "")
	c.market = land.AddIn(town, "Market", "market", at)
	for i := range 3 {
		land.Add("Furnace", fmt.Sprint("furnace", i), c.somewhere(), wt.Furnace{Ore: c.rand.Int64N(2 * countyDays)})
	}
	cfg := farConfig(land)
	cfg.Check, cfg.Store, cfg.Autosave = false, storetest.NewFaulty(cfg.Store), 40
	c.Game = wt.Open(t, cfg)
	viewers := c.watchAll()
	market := c.Live(c.market).Address()
	pedlar := func() world.Item {
		stops := []world.Vec{c.somewhere().Vec(), c.somewhere().Vec(), c.somewhere().Vec()}
		return c.Make("Pedlar", c.somewhere(), wt.Pedlar{Stops: stops, Speed: 4 + 8*c.rand.Float64(), Rest: c.rand.Int64N(2) * c.rand.Int64N(300), Trips: 3, Market: market})
	}
	for i := range 15 {
		script := []any{
			wt.Furnace{Ore: c.rand.Int64N(2 * countyDays)},
			wt.Crop{Period: 1 + c.rand.Int64N(400)},
			wt.Hen{Period: 50 + c.rand.Int64N(350), Clutch: 3, Market: market},
		}[i%3]
		item := c.Make([]string{"Furnace", "Crop", "Hen"}[i%3], c.somewhere(), script)
		c.Rest()
		switch place := c.rand.IntN(4); {
		case place == 0:
			require.NoError(t, item.MoveInto(town))
		case place == 1 && i%3 == 2:
			stow(c.Game, item, c.Make("Sack", c.somewhere()))
		case place == 2 && i%3 == 2:
			stow(c.Game, item, pedlar())
		}
	}
	for range 3 {
		pedlar()
	}
	c.Rest()
	c.Commit()
	for _, v := range viewers {
		v.Remove()
	}
	return c
}

func (c *county) watchAll() (viewers []*world.Viewer) {
	for x := 0.0; x <= countySide; x += 200 {
		for y := 0.0; y <= countySide/4+100; y += 200 {
			v, err := c.AddViewer("everywhere", wt.At(x, y))
			require.NoError(c.T, err)
			viewers = append(viewers, v)
		}
	}
	c.Rest()
	return viewers
}

// outcome is all that has happened in a county.
type outcome struct {
	Furnaces map[world.ID]wt.Furnace
	Crops    map[world.ID]wt.Crop
	Hens     map[world.ID]wt.Hen
	Pedlars  map[world.ID]wt.Pedlar
	Eggs     []string
	Calls    []wt.Call
}

// outcome looks at everything, after one more tick for the plain timers that are overdue.
func (c *county) outcome() outcome {
	require.EqualValues(c.T, countyDays, c.Tick())
	c.watchAll()
	c.Run(1)
	for item := range c.All() {
		world.Get[wt.Furnace](item)
	}
	o := outcome{
		Furnaces: savedAs[wt.Furnace](c.Game, "Furnace"), Crops: savedAs[wt.Crop](c.Game, "Crop"),
		Hens: savedAs[wt.Hen](c.Game, "Hen"), Pedlars: savedAs[wt.Pedlar](c.Game, "Pedlar"),
		Calls: savedAs[wt.Market](c.Game, "Market")[c.market].Calls,
	}
	for egg := range maps.Values(wt.Saved(c.T, c.Config.Store, "Egg")) {
		script, _ := world.Peek[wt.Egg](c.World, egg)
		o.Eggs = append(o.Eggs, fmt.Sprint(script, egg.Pos))
	}
	slices.Sort(o.Eggs)
	slices.SortFunc(o.Calls, func(a, b wt.Call) int { return cmp.Or(a.From.Compare(b.From), cmp.Compare(a.Number, b.Number)) })
	require.Empty(c.T, c.Heard(world.Warning))
	return o
}

// wander plays with visits, skips, restarts and crashes. Each ends with a pause for loading, as a game's would.
func (c *county) wander(r *rand.Rand) {
	me := c.Watch(overseas)
	for c.Tick() < countyDays {
		until := min(c.Tick()+1+r.Int64N(120), countyDays)
		switch r.IntN(8) {
		case 0:
			require.NoError(c.T, c.SkipTo(until))
			c.Rest()
		case 1, 2:
			if r.IntN(2) == 0 {
				c.Game = c.Restart()
			} else {
				c.Game = c.Crash()
			}
			me = c.Watch(overseas)
		case 3:
			require.NoError(c.T, me.MoveTo(overseas))
		case 4, 5:
			require.NoError(c.T, me.MoveTo(wt.At(r.Float64()*countySide, r.Float64()*countySide/4)))
		}
		c.Run(int(max(until-c.Tick(), 0)))
		require.NoError(c.T, c.Verify())
	}
}

func TestWhereThePlayerStoodDoesNotChangeWhatHasHappened(t *testing.T) {
	for seed := range uint64(wt.Runs(4, 1000)) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { playThreeWays(t, seed) })
	}
}

func TestAPostOutlivesACrashThoughPlayHasNotTouchedWhatItsTargetIsIn(t *testing.T) {
	playThreeWays(t, 354)
}

func TestAWakeIsOnTimeJustAfterAnUnseenArrival(t *testing.T) { playThreeWays(t, 613) }

func playThreeWays(t *testing.T, seed uint64) {
	watched := newCounty(t, seed)
	watched.watchAll()
	watched.Run(countyDays)
	want := watched.outcome()
	require.Len(t, want.Eggs, 15)
	require.Greater(t, len(want.Calls), 15+6)

	unseen := newCounty(t, seed)
	unseen.Run(countyDays)
	require.Equal(t, want, unseen.outcome(), "with nobody near")

	visited := newCounty(t, seed)
	visited.wander(rand.New(rand.NewPCG(seed, 1)))
	require.Equal(t, want, visited.outcome(), "with visits, skips, restarts and crashes")
}

func TestAKillAtAnyCommitLosesAndDoublesNothingOutOfSight(t *testing.T) {
	for seed := range uint64(wt.Runs(2, 200)) {
		whole := newCounty(t, seed)
		whole.Run(countyDays)
		want := whole.outcome()

		c := newCounty(t, seed)
		disk := c.Config.Store.(*storetest.Faulty)
		for r := rand.New(rand.NewPCG(seed, 2)); c.Tick() < countyDays; {
			c.Config.Autosave = 1 + r.IntN(30)
			c.Game = c.Crash()
			c.Rest()
			require.Len(t, wt.Saved(t, disk, "Pedlar"), len(want.Pedlars))
			for commits := disk.Calls(storetest.Commit) + 1 + r.IntN(2); disk.Calls(storetest.Commit) < commits && c.Tick() < countyDays; {
				c.Run(1)
			}
		}
		require.Equal(t, want, c.outcome(), "seed %d", seed)
	}
}
