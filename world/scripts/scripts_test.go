package scripts_test

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store/storetest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

var (
	home = wt.At(100, 100)
	away = wt.At(1e5, 0)
)

func TestLocationLoadsItsContentsWhileVisible(t *testing.T) {
	land := new(wt.Land)
	district := land.Add("District", "Docks", home)
	loaf := land.AddIn(wigroup.ChildKey(district, ""), "Bread", "Loaf", home)
	w := wt.Open(t, wt.Config(land))
	v := w.Watch(home.Add(390, 0))
	assert.True(t, w.IsLive(loaf))
	w.Go(v, home.Add(450, 0))
	assert.True(t, w.IsLive(district) && !w.IsLive(loaf))
}

func newHouse(t *testing.T) (w *wt.Game, house world.ID, loaded func() string) {
	land := new(wt.Land)
	house = land.Add("House", "House", home)
	lamp := land.AddIn(wigroup.ChildKey(house, scripts.Exterior), "Bread", "Lamp", home)
	bed := land.AddIn(wigroup.ChildKey(house, scripts.Interior), "Bread", "Bed", home)
	w = wt.Open(t, wt.Config(land))
	return w, house, func() (parts string) {
		for _, id := range []world.ID{lamp, bed} {
			item, _ := w.Item(id)
			parts += item.Name()
		}
		return parts
	}
}

func TestStructureLoadsItsInteriorWhenTheDoorOpens(t *testing.T) {
	w, house, loaded := newHouse(t)
	v := w.Watch(home.Add(300, 0))
	require.Empty(t, loaded())
	w.Go(v, home.Add(40, 0))
	require.Equal(t, "Lamp", loaded())

	w.Ask(house, scripts.Door{Open: true})
	w.Rest()
	require.Equal(t, "LampBed", loaded())
	w.Ask(house, scripts.Door{Open: false})
	w.Rest()
	require.Equal(t, "LampBed", loaded(), "it stays until the player has gone")

	w.Ask(house, scripts.Door{Open: true})
	w.Go(v, home.Add(100, 0))
	require.Equal(t, "Lamp", loaded())
	assert.False(t, wt.Script[scripts.Structure](w, house).Open)
	w.Go(v, home.Add(300, 0))
	assert.Empty(t, loaded())
}

func TestStructureNeverUnloadsWithAPlayerInside(t *testing.T) {
	w, house, loaded := newHouse(t)
	v := w.Watch(home)
	const side = 200_000 // more than the top level of the grid keeps in sight
	require.NoError(t, w.Live(house).SetLook(world.Look{Bounds: world.Rect{Min: world.Vec{X: -side, Y: -side}}}))
	w.Go(v, home.Add(-150_000, -150_000))
	w.Run(100)
	assert.Equal(t, "LampBed", loaded())
	assert.Contains(t, w.Why(w.Live(house).Group()).String(), "blocked by House: a player is inside")

	w.Go(v, away)
	w.Until("the house unloads", func() bool { return !w.IsLive(house) })
}

func TestStructureIsOpenAgainForAPlayerWhoSavedInside(t *testing.T) {
	w, house, _ := newHouse(t)
	w.Play(home)
	w = w.Restart()
	w.Play(away)
	assert.Equal(t, wigroup.Loaded, w.LoadState(wigroup.ChildKey(house, scripts.Interior)))
}

func TestSpawnerKeepsToItsLimitOnSlowStorage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		land := new(wt.Land)
		den := land.Add("Den", "Den", home)
		cfg := wt.Config(land)
		disk := storetest.NewFaulty(cfg.Store)
		cfg.Store, cfg.Synchronous, cfg.Levels, cfg.ViewDistance = disk, false, 1, 1
		w := wt.Open(t, cfg)
		v := w.Watch(away)
		play := func(ticks int) {
			for i := range ticks {
				if i%7 == 0 { // the disk answers only now and then
					disk.Release()
					synctest.Wait()
					disk.Hold(storetest.Any)
				}
				w.Run(1)
				synctest.Wait()
			}
		}
		for visit := range 100 {
			require.NoError(t, v.MoveTo(home))
			play(15 + visit%40)
			for wolf := range world.Near[wt.Walker](w.World, home, 50) {
				require.NoError(t, wolf.MoveTo(wt.At(-5000, float64(visit)*300)))
			}
			require.NoError(t, v.MoveTo(away))
			play(visit % 9)
		}
		disk.Release()
		w.Go(v, home)
		assert.Len(t, wt.Script[scripts.Spawner](w, den).Offspring, 3)
		require.NoError(t, w.Close())
		assert.Len(t, wt.Saved(t, disk, "Wolf"), 3)
	})
}

func TestSpawnerReplacesWhatIsDestroyed(t *testing.T) {
	land := new(wt.Land)
	den := land.Add("Den", "Den", home)
	w := wt.Open(t, wt.Config(land))
	w.Watch(home)
	require.Equal(t, 3, w.Count("Wolf"))
	for _, ref := range wt.Script[scripts.Spawner](w, den).Offspring[:2] {
		require.NoError(t, w.Live(ref.ID).Destroy())
	}
	w.Until("one is back", func() bool { return w.Count("Wolf") == 2 })
	w.Run(200)
	assert.Equal(t, 3, w.Count("Wolf"))
}

func TestContainerStacksByKindUpToItsLimits(t *testing.T) {
	w := wt.Open(t, wt.Config(nil))
	c := scripts.Container{Capacity: 3, StackSize: 2}
	var refused []string
	for _, kind := range []string{"Bread", "Gem", "Bread", "Bread", "Mule", "Gem", "Gem"} {
		s, err := w.NewStack(world.Spec{Kind: kind})
		require.NoError(t, err)
		if err := c.Add(s); err != nil {
			require.ErrorIs(t, err, scripts.ErrFull)
			refused = append(refused, kind)
		}
	}
	assert.Equal(t, []string{"Mule", "Gem"}, refused)
	assert.Equal(t, []int{3, 2, 5}, []int{c.Count("Bread"), c.Count("Gem"), c.Count("")})

	_, removed := c.Remove(c.Stacks[2].Items[0].ID)
	assert.True(t, removed && c.Fits("Mule"))
}

func TestFirstToGrabGetsTheItemAndTheOtherIsTold(t *testing.T) {
	w := wt.Open(t, wt.Config(nil))
	w.Watch(home)
	gem, first, second := w.Make("Gem", home).ID(), w.Make("Chest", home).ID(), w.Make("Chest", home).ID()
	w.Send(gem, scripts.PickUp{By: first})
	assert.ErrorIs(t, w.Ask(gem, scripts.PickUp{By: second}).Err, world.ErrNotLoaded)
	w.Run(1)
	assert.Len(t, wt.Script[scripts.Container](w, first).Stacks, 1)
	assert.Empty(t, wt.Script[scripts.Container](w, second).Stacks)
}

func TestRefusedGiftComesBack(t *testing.T) {
	w := wt.Open(t, wt.Config(nil))
	bag := w.Play(home).Avatar()
	chest := w.Make("Chest", home).ID()
	for _, kind := range []string{"Bread", "Mule", "Gem"} {
		item := w.Make(kind, home)
		require.NoError(t, world.Edit(bag, func(c *scripts.Container, ctx *world.Ctx) { require.NoError(t, c.Collect(ctx, item)) }))
		require.NoError(t, w.Ask(bag.ID(), scripts.Give{Item: item.ID(), To: chest}).Err)
		w.Run(1)
	}
	left := wt.Script[scripts.Container](w, bag.ID())
	assert.Equal(t, []int{1, 1}, []int{left.Count("Gem"), left.Count("")})
	assert.ErrorIs(t, w.Ask(bag.ID(), scripts.Drop{Item: chest}).Err, scripts.ErrNotHeld)
}
