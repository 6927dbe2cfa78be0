package world_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/worlditem"
)

var (
	farmyard = wt.At(100, 100)
	overseas = wt.At(3e5, 0)
)

// grenade does one thing, by a wake, and notes where and when.
type grenade struct{ Then string }

func (b *grenade) OnTimer(ctx *world.Ctx, _ string) {
	self := ctx.Item()
	_, _ = ctx.World().Spawn(world.Spec{Kind: "Egg", Pos: self.Pos(), Scripts: []any{wt.Egg{Hen: self.ID(), Number: ctx.World().Tick()}}})
	switch b.Then {
	case "destroy":
		_ = self.Destroy()
	case "jump":
		_ = self.MoveTo(self.Pos().Add(5, 0))
	}
}

func farConfig(land *wt.Land) world.Config {
	cfg := wt.Config(land)
	cfg.Levels, cfg.ViewDistance, cfg.Check = 2, 2, true
	cfg.Kinds = append(wt.FarKinds(), world.Kind{Name: "Bomb", Scripts: []world.ScriptDef{scripts.Portable{}.Script(), world.Script("grenade", grenade{})}})
	return cfg
}

func arm(g *wt.Game, item world.Item, ticks int64) {
	g.T.Helper()
	require.NoError(g.T, world.Edit(item, func(_ *grenade, ctx *world.Ctx) { require.NoError(g.T, ctx.WakeAfter(ticks, "fuse")) }))
}

func stow(g *wt.Game, item, container world.Item) {
	g.T.Helper()
	require.NoError(g.T, world.Edit(container, func(c *scripts.Container, ctx *world.Ctx) { require.NoError(g.T, c.Collect(ctx, item)) }))
}

// savedAs commits, and returns a script of each saved item of a kind.
func savedAs[T any](g *wt.Game, kind string) map[world.ID]T {
	g.T.Helper()
	g.Commit()
	found := make(map[world.ID]T)
	for id, s := range wt.Saved(g.T, g.Config.Store, kind) {
		found[id], _ = world.Peek[T](g.World, s)
	}
	return found
}

func eggNumbers(g *wt.Game) (numbers []int64) {
	for _, egg := range savedAs[wt.Egg](g, "Egg") {
		numbers = append(numbers, egg.Number)
	}
	return numbers
}

func TestTicksAndElapsedTicksAddUpWhereverTheItemIs(t *testing.T) {
	land := new(wt.Land)
	id := land.Add("Furnace", "authored", farmyard, wt.Furnace{Ore: 1 << 40})
	g := wt.Open(t, farConfig(land))
	g.Run(50)
	me := g.Play(farmyard)
	check := func(where string) {
		assert.Equal(t, g.Tick(), wt.Script[wt.Furnace](g, id).Bars, where)
	}
	check("never seen")
	for where, pos := range map[string]world.Pos{"active": farmyard, "visible": farmyard.Add(100, 0), "inactive": farmyard.Add(200, 0), "unloaded": overseas} {
		g.Go(me, pos)
		g.Run(70)
		g.Go(me, farmyard)
		check(where)
	}
	stow(g, g.Live(id), me.Avatar())
	g.Run(30)
	g.Ask(me.Avatar().ID(), scripts.Drop{Item: id, At: farmyard})
	check("in a pocket")
	require.NoError(t, g.SkipTo(g.Tick()+24_000))
	g.Rest()
	check("skipped")
	g.Commit()
	g.Run(9)
	g = g.Crash()
	g.Play(farmyard)
	check("after a crash")
}

func TestAWatchedItemCatchesUpEverySecond(t *testing.T) {
	g := wt.Open(t, farConfig(new(wt.Land)))
	g.Watch(farmyard.Add(100, 0))
	id := g.Make("Furnace", farmyard).ID()
	g.Run(200)
	assert.InDelta(t, 170, savedAs[wt.Furnace](g, "Furnace")[id].Age, 30)
}

type misnamed struct{}

func (*misnamed) OnElapsed(float64) {}

func TestAnOlderMethodWithANewHooksNameIsOnlyAWarning(t *testing.T) {
	g := wt.Open(t, world.Config{Kinds: []world.Kind{{Name: "Clock", Scripts: []world.ScriptDef{world.Script("clock", misnamed{})}}}})
	g.Run(1)
	require.Len(t, g.Heard(world.Warning), 1)
	assert.ErrorContains(t, g.Heard(world.Warning)[0].Err, "OnElapsed is a func(float64)")
}

func TestARepeatedTimerDoesNotDrift(t *testing.T) {
	g := wt.Open(t, farConfig(new(wt.Land)))
	v := g.Watch(farmyard)
	id := g.Make("Crop", farmyard).ID()
	g.Run(150)
	g.Go(v, overseas)
	g.Run(777)
	g.Go(v, farmyard)
	g.Run(72)
	assert.EqualValues(t, 9, wt.Script[wt.Crop](g, id).Stage)
	g.Run(1)
	assert.EqualValues(t, 10, wt.Script[wt.Crop](g, id).Stage)
}

func TestAWakeFiresOnTimeWhereverItsItemIs(t *testing.T) {
	land := new(wt.Land)
	city := land.Add("City", "city", farmyard)
	district := land.AddIn(wigroup.ChildKey(city, ""), "District", "district", farmyard)
	street := wigroup.ChildKey(district, "")
	sack := func(g *wt.Game, item world.Item) world.Item {
		sack := g.Make("Sack", farmyard)
		stow(g, item, sack)
		return sack
	}
	for where, put := range map[string]func(*wt.Game, world.Item, *world.Viewer){
		"on the ground":     func(*wt.Game, world.Item, *world.Viewer) {},
		"in a child group":  func(_ *wt.Game, item world.Item, _ *world.Viewer) { require.NoError(t, item.MoveInto(street)) },
		"in a pocket":       func(g *wt.Game, item world.Item, me *world.Viewer) { stow(g, item, me.Avatar()) },
		"in two sacks":      func(g *wt.Game, item world.Item, _ *world.Viewer) { sack(g, sack(g, item)) },
		"in a sack in town": func(g *wt.Game, item world.Item, _ *world.Viewer) { require.NoError(t, sack(g, item).MoveInto(street)) },
		"handed on": func(g *wt.Game, item world.Item, _ *world.Viewer) {
			g.Ask(sack(g, item).ID(), scripts.Give{Item: item.ID(), To: g.Make("Sack", farmyard).ID()})
			g.Run(1)
		},
		"posted far away": func(g *wt.Game, item world.Item, _ *world.Viewer) {
			s, _ := item.Take()
			_, err := g.Place(s, wt.At(-9e4, 0))
			require.NoError(t, err)
		},
		"with a traveller": func(g *wt.Game, item world.Item, _ *world.Viewer) {
			require.NoError(t, sack(g, item).StartJourney([]world.Vec{{X: -9e4}}, 9))
		},
		"in a traveller's child group": func(g *wt.Game, item world.Item, _ *world.Viewer) {
			boat := g.Make("Boat", farmyard)
			require.NoError(t, errors.Join(item.MoveInto(boat.ChildGroup("")), boat.StartJourney([]world.Vec{{X: -9e4}}, 9)))
		},
		"in the child group of a held item": func(g *wt.Game, item world.Item, _ *world.Viewer) {
			boat := g.Make("Boat", farmyard)
			require.NoError(t, item.MoveInto(boat.ChildGroup("")))
			g.Run(2)
			sack(g, boat)
		},
	} {
		for _, then := range []string{"stay", "leave", "restart", "skip"} {
			t.Run(where+"/"+then, func(t *testing.T) {
				g := wt.Open(t, farConfig(land))
				me := g.Play(farmyard)
				item := g.Make("Bomb", farmyard)
				arm(g, item, 300)
				put(g, item, me)
				if then != "stay" {
					g.Go(me, overseas)
				}
				if then == "restart" {
					g = g.Restart()
					g.Play(overseas)
				}
				if then == "skip" {
					require.NoError(t, g.SkipTo(400))
				}
				g.Until("it is over", func() bool { return g.Tick() >= 400 })
				assert.Equal(t, []int64{300}, eggNumbers(g))
				assert.Len(t, wt.Saved(t, g.Config.Store, "Bomb"), 1)
				assert.Empty(t, g.Heard(world.Warning))
				g.Run(40)
				assert.Equal(t, then == "stay", g.LoadState(g.ChunkAt(farmyard, 0)).Usable(), "it is let go")
			})
		}
	}
}

func TestAHeldItemThatItsWakeMovesOrDestroysLeavesItsContainer(t *testing.T) {
	for then, bombs := range map[string]int{"destroy": 0, "jump": 1} {
		g := wt.Open(t, farConfig(new(wt.Land)))
		me := g.Play(farmyard)
		item := g.Make("Bomb", farmyard, grenade{Then: then})
		arm(g, item, 20)
		stow(g, item, me.Avatar())
		g.Go(me, wt.At(900, 0))
		g.Until("it has fired", func() bool { return g.Count("Egg") == 1 })
		assert.Zero(t, wt.Script[scripts.Container](g, me.Avatar().ID()).Count(""), then)
		assert.True(t, scripts.Container{Capacity: 1, Stacks: wt.Script[scripts.Container](g, me.Avatar().ID()).Stacks}.Fits("Gem"), "its place is free")
		assert.Len(t, savedAs[grenade](g, "Bomb"), bombs, then)
		if bombs > 0 {
			assert.Equal(t, g.ChunkAt(wt.At(905, 0), 0), g.Live(item.ID()).Group())
		}
	}
}

func TestWhyExplainsWhatAWakeHasLoaded(t *testing.T) {
	g := wt.Open(t, farConfig(new(wt.Land)))
	v, chunk := g.Watch(farmyard), g.ChunkAt(farmyard, 0)
	arm(g, g.Make("Bomb", farmyard), 500)
	g.Go(v, overseas)
	g.Until("it loads", func() bool { return g.LoadState(chunk).Usable() })
	assert.Contains(t, g.Why(chunk).String(), "held: a wake is due here at tick 500")

	g.Go(v, farmyard)
	g.Run(200)
	arm(g, g.Make("Bomb", farmyard), 50)
	g.Go(v, overseas)
	assert.Regexp(t, `blocked by Bomb-1: its wake is due at tick \d+`, g.Why(chunk).String())
}

func TestAWakeOfAScriptThatTheBuildLacksIsKeptAndCostsOneLoad(t *testing.T) {
	land := new(wt.Land)
	g := wt.Open(t, farConfig(land))
	g.Watch(farmyard)
	loose, held := g.Make("Bomb", farmyard), g.Make("Bomb", farmyard)
	arm(g, loose, 10)
	arm(g, held, 10)
	stow(g, held, g.Make("Sack", farmyard))
	full := g.Config.Kinds
	g.Config.Kinds = wt.FarKinds()
	g = g.Restart()
	before := land.Reads(g.ChunkAt(farmyard, 0))
	g.Run(300)
	assert.Equal(t, before+1, land.Reads(g.ChunkAt(farmyard, 0)))
	g.Config.Kinds = full
	g = g.Restart()
	g.Run(5)
	assert.Len(t, eggNumbers(g), 2)
}

func TestAWakeWaitsOutAFailingSourceAndAnAbsentPlayer(t *testing.T) {
	land := new(wt.Land)
	g := wt.Open(t, farConfig(land))
	me := g.Play(farmyard)
	arm(g, g.Make("Bomb", farmyard), 200)
	pocketed := g.Make("Bomb", farmyard)
	arm(g, pocketed, 50)
	stow(g, pocketed, me.Avatar())
	me.Remove()
	g.Rest()
	land.Break(errors.New("the disk is out"))
	g.Run(260)
	land.Break(nil)
	g.Until("the one on the ground fires", func() bool { return g.Stats().Wakes == 1 })
	g.Play(overseas)
	g.Run(1)
	assert.Len(t, eggNumbers(g), 2)
}

func TestAPostReachesAnItemWhereverItIs(t *testing.T) {
	land := new(wt.Land)
	city := land.Add("City", "city", farmyard)
	district := land.AddIn(wigroup.ChildKey(city, ""), "District", "district", farmyard)
	street := wigroup.ChildKey(district, "")
	onGround, inTown := land.Add("Market", "on the ground", farmyard), land.AddIn(street, "Market", "in town", farmyard)
	tracked := func(g *wt.Game) (world.Item, world.Address) {
		item := g.Make("Market", farmyard)
		return item, world.Address{ID: item.Ref().ID}
	}
	for where, put := range map[string]func(*wt.Game) world.Address{
		"untouched": func(g *wt.Game) world.Address { return g.AddressAt(onGround, farmyard) },
		"untouched in town": func(g *wt.Game) world.Address {
			return g.AddressAt(inTown, farmyard, wigroup.ChildKey(city, ""), street)
		},
		"seen in town": func(g *wt.Game) world.Address { return g.Live(inTown).Address() },
		"moved since it was seen": func(g *wt.Game) world.Address {
			a := g.Live(inTown).Address()
			require.NoError(t, errors.Join(g.Live(inTown).MoveInto(world.GroupKey{}), g.Live(inTown).MoveTo(wt.At(-5e4, 0))))
			return a
		},
		"in two sacks": func(g *wt.Game) world.Address {
			item, a := tracked(g)
			inner := g.Make("Sack", farmyard)
			stow(g, item, inner)
			stow(g, inner, g.Make("Sack", farmyard))
			return a
		},
		"travelling": func(g *wt.Game) world.Address {
			item, a := tracked(g)
			require.NoError(t, item.StartJourney([]world.Vec{{X: -9e4}}, 1))
			return a
		},
		"with a traveller": func(g *wt.Game) world.Address {
			item, a := tracked(g)
			inner, outer := g.Make("Sack", farmyard), g.Make("Sack", farmyard)
			stow(g, item, inner)
			stow(g, inner, outer)
			require.NoError(t, outer.StartJourney([]world.Vec{{X: -9e4}}, 1))
			return a
		},
	} {
		for _, then := range []string{"play", "crash"} {
			t.Run(where+"/"+then, func(t *testing.T) {
				g := wt.Open(t, farConfig(land))
				v := g.Watch(farmyard)
				to := put(g)
				g.Go(v, overseas)
				require.False(t, g.IsLive(to.ID))
				first, second := g.Post(to, wt.Call{Number: 1}), g.Post(to, wt.Call{Number: 2})
				if then == "crash" {
					g.Commit()
					g = g.Crash()
				}
				g.Run(80)
				require.NoError(t, g.Verify())
				done := g.Heard(world.ActionDone)
				require.Len(t, done, 2)
				assert.Equal(t, []any{first, 1, nil, second, 2, nil}, []any{done[0].Request, done[0].Result, done[0].Err, done[1].Request, done[1].Result, done[1].Err})
				assert.Equal(t, []wt.Call{{Number: 1}, {Number: 2}}, savedAs[wt.Market](g, "Market")[to.ID].Calls)
				assert.False(t, g.IsLive(to.ID), "it is let go")
			})
		}
	}
}

// mapped is a Land with an Area, as a map file has.
type mapped struct{ *wt.Land }

func (mapped) Describe(context.Context) (world.Info, error) {
	return world.Info{Areas: []world.Area{{Bounds: worlditem.XYWH(0, 0, 2000, 2000)}}}, nil
}

func TestAPostFindsAnUntouchedItemOfAMapByItsIDAlone(t *testing.T) {
	land := new(wt.Land)
	id, cfg := land.Add("Market", "market", wt.At(1500, 900)), farConfig(land)
	cfg.Source = mapped{land}
	g := wt.Open(t, cfg)
	g.Post(world.Address{ID: id}, wt.Call{})
	g.Run(20)
	assert.Len(t, savedAs[wt.Market](g, "Market")[id].Calls, 1)
}

func TestAPostToNothingFailsByNameAndDropsItsItems(t *testing.T) {
	g := wt.Open(t, farConfig(new(wt.Land)))
	v := g.Watch(farmyard)
	doomed, untracked := g.Make("Sack", farmyard), g.Make("Sack", farmyard)
	gone := doomed.Address()
	require.NoError(t, doomed.Destroy())
	g.Go(v, overseas)
	for want, to := range map[string]world.Address{
		"is gone":           gone,
		"does not track it": {ID: untracked.ID()},
		"has not touched":   {ID: worlditem.AuthoredID("nothing")},
		"names no group":    {ID: gone.ID, Via: []world.GroupKey{{}}},
	} {
		bread, _ := g.NewStack(world.Spec{Kind: "Bread", Pos: overseas})
		g.Log = nil
		g.Post(to, scripts.Put{Item: bread})
		g.Run(20)
		require.Len(t, g.Heard(world.ActionDone), 1, want)
		assert.ErrorContains(t, g.Heard(world.ActionDone)[0].Err, want)
		assert.True(t, g.IsLive(bread.ID), want)
	}
}

func TestAPostWaitsForAnAbsentPlayer(t *testing.T) {
	g := wt.Open(t, farConfig(new(wt.Land)))
	me := g.Play(farmyard)
	to := world.Address{ID: me.Avatar().ID()}
	me.Remove()
	g.Rest()
	bread, _ := g.NewStack(world.Spec{Kind: "Bread"})
	g.Post(to, scripts.Put{Item: bread})
	g.Run(1300)
	require.Empty(t, g.Heard(world.ActionDone))
	g = g.Restart()
	g.Play(farmyard)
	g.Run(2)
	assert.Len(t, g.Heard(world.ActionDone), 1)
	assert.Equal(t, 1, wt.Script[scripts.Container](g, to.ID).Count("Bread"))
}

func TestLimitsOutOfSightAreRefusedByName(t *testing.T) {
	g := wt.Open(t, farConfig(new(wt.Land)))
	g.Watch(farmyard)
	item := g.Make("Bomb", farmyard)
	require.NoError(t, world.Edit(item, func(_ *grenade, ctx *world.Ctx) {
		for i := range world.MaxWakes {
			require.NoError(t, ctx.WakeAfter(1e6, fmt.Sprint(i)))
		}
		assert.NoError(t, ctx.WakeAfter(1e6, "0"), "it replaces one")
		assert.ErrorIs(t, ctx.WakeAfter(1e6, "one more"), world.ErrLimit)
	}))
	assert.ErrorIs(t, item.StartJourney(make([]world.Vec, worlditem.MaxRoutePoints+1), 1), world.ErrLimit)
	assert.ErrorIs(t, item.StartJourney([]world.Vec{{}}, 257), world.ErrLimit)
	assert.ErrorContains(t, item.StartJourney(nil, 1), "needs a point")
	assert.ErrorContains(t, g.Make("Bullet", farmyard).StartJourney([]world.Vec{{}}, 1), "transient")
	assert.ErrorIs(t, g.SkipTo(world.MaxSkip+1), world.ErrLimit)
	_, err := g.Pin(wigroup.RoadKey(1, 1), "")
	assert.ErrorContains(t, err, "cannot be loaded")

	market := g.Make("Market", farmyard).Address()
	for range world.MaxPosts + 1 {
		g.Post(market, wt.Call{})
	}
	g.Run(1)
	done := g.Heard(world.ActionDone)
	assert.NoError(t, done[world.MaxPosts-1].Err)
	assert.ErrorIs(t, done[world.MaxPosts].Err, world.ErrLimit)
}

func TestAWakeThatAContentLayerHidesWaitsForThatLayer(t *testing.T) {
	land := new(wt.Land)
	hen := land.AddSpec(world.GroupKey{}, world.Spec{ID: worlditem.AuthoredID("hen"), Kind: "Hen", Pos: farmyard, ContentLayer: "!burnt", Scripts: []any{wt.Hen{Period: 200, Clutch: 1}}})
	g := wt.Open(t, farConfig(land))
	v := g.Watch(farmyard)
	to := g.Live(hen).Address()
	g.Go(v, overseas)
	require.NoError(t, g.SetContentLayer("burnt", true))
	before := land.Reads(g.ChunkAt(farmyard, 0))
	g.Run(600)
	assert.Zero(t, g.Stats().Wakes)
	assert.Equal(t, before+1, land.Reads(g.ChunkAt(farmyard, 0)))
	g.Post(to, scripts.PickUp{})
	g.Run(60)
	assert.ErrorContains(t, g.Heard(world.ActionDone)[0].Err, "layer")
	require.NoError(t, g.SetContentLayer("burnt", false))
	g.Run(10)
	assert.Equal(t, 1, g.Stats().Wakes)
}
