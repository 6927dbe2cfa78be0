package world_test

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store/storetest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
)

func names(w *wt.Game, key world.GroupKey) map[string]world.ID {
	found := make(map[string]world.ID)
	for item := range w.ItemsIn(key) {
		found[item.Name()] = item.ID()
	}
	return found
}

func TestNewBreadWaitsForTheSavedOnes(t *testing.T) {
	cfg := wt.Config(nil)
	cfg.WorkBudget = 1
	w := wt.Open(t, cfg)
	key := w.ChunkAt(home, 0)
	w.Hold(key)
	w.Rest()
	first, second := w.Make("Bread", home), w.Make("Bread", home)

	w = w.Restart()
	pin := w.Hold(key)
	w.Until("one bread is in", func() bool { return w.Stats().Items == 1 })
	third := w.Make("Bread", home)
	w.Until("it has loaded", pin.Ready)
	want := map[string]world.ID{"Bread-0": first.ID(), "Bread-1": second.ID(), "Bread-2": third.ID()}
	assert.Equal(t, want, names(w, key))

	w = w.Restart()
	w.Watch(home)
	assert.Equal(t, want, names(w, key))
}

func TestFiveThousandBreadsHaveFiveThousandNames(t *testing.T) {
	w := wt.Open(t, wt.Config(nil))
	for range 2500 {
		w.Make("Bread", home) // posted
	}
	w.Watch(home)
	for range 2500 {
		w.Make("Bread", home)
	}
	assert.Len(t, names(w, w.ChunkAt(home, 0)), 5000)
}

func TestCrossingABorderWithinTheGraceLoadsOnce(t *testing.T) {
	land := new(wt.Land)
	cfg := wt.Config(land)
	cfg.Grace = 0 // the default
	w := wt.Open(t, cfg)
	v := w.Watch(wt.At(0, 0))
	for i := range 1000 {
		require.NoError(t, v.MoveTo(wt.At(float64(i%2)*600, 0)))
		w.Run(1)
	}
	assert.Zero(t, w.Stats().GroupsUnloaded)
	for _, g := range w.Groups() {
		require.Equal(t, 1, land.Reads(g.Key), g.Key)
	}
}

// slowGame runs in a synctest bubble at 60 frames a second, on workers.
func slowGame(t *testing.T, land *wt.Land) (*wt.Game, *storetest.Faulty, func(time.Duration)) {
	cfg := wt.Config(land)
	disk := storetest.NewFaulty(cfg.Store)
	cfg.Store, cfg.Synchronous = disk, false
	w := wt.Open(t, cfg)
	return w, disk, func(d time.Duration) {
		for range d / (time.Second / 60) {
			w.Run(1)
			synctest.Wait()
		}
	}
}

func TestJumpWaitsForItsDestination(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		land := new(wt.Land)
		city := land.Add("City", "Far", away)
		loaf := land.AddIn(wigroup.ChildKey(city, ""), "Bread", "Loaf", away)
		w, disk, play := slowGame(t, land)
		v := w.Watch(home)

		disk.Hold(storetest.Read)
		trip, err := v.Jump(away)
		require.NoError(t, err)
		play(2 * time.Second)
		assert.Equal(t, home, v.Pos())
		assert.Less(t, trip.Progress(), 1.0)

		disk.Release()
		for last := 0.0; !trip.Done(); last = trip.Progress() {
			play(time.Second / 60)
			require.GreaterOrEqual(t, trip.Progress(), last)
		}
		assert.True(t, trip.Arrived() && v.Ready() && w.IsLive(loaf))
		assert.Equal(t, away, v.Pos())
	})
}

func TestCancellingAJumpReleasesThePlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, disk, play := slowGame(t, new(wt.Land))
		v := w.Watch(home)
		before := w.Groups()

		disk.Hold(storetest.Read)
		trip, err := v.Jump(away)
		require.NoError(t, err)
		play(time.Second)
		trip.Cancel()
		play(time.Second)
		disk.Release()
		play(time.Second)
		assert.True(t, trip.Done() && !trip.Arrived())
		assert.Equal(t, home, v.Pos())
		assert.Equal(t, before, w.Groups())
	})
}

func TestPatientTravelNeverOutrunsTheDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, disk, play := slowGame(t, new(wt.Land))
		v := w.Watch(home)
		disk.Hold(storetest.Read)
		trip, err := v.Travel(world.Route{Via: []world.Pos{wt.At(5000, 100), wt.At(5000, 5000)}, Speed: 50, Patient: true})
		require.NoError(t, err)
		play(2 * time.Second)
		assert.Less(t, v.Pos().X, 500.0)

		disk.Release()
		play(5 * time.Second)
		assert.True(t, trip.Arrived())
		assert.Equal(t, wt.At(5000, 5000), v.Pos())
	})
}

func TestPrefetchKeepsAheadOfTravel(t *testing.T) {
	late := func(prefetch int) int {
		land := new(wt.Land)
		for i := range 4000 {
			land.Add("Bread", fmt.Sprint(i), wt.At(float64(i/40)*100, float64(i%40)))
		}
		cfg := wt.Config(land)
		cfg.Prefetch, cfg.WorkBudget = prefetch, 130
		w := wt.Open(t, cfg)
		v := w.Watch(wt.At(-2000, 0))
		trip, err := v.Travel(world.Route{Via: []world.Pos{wt.At(10000, 0)}, Speed: 60})
		require.NoError(t, err)
		for !trip.Done() {
			w.Run(1)
		}
		return w.Stats().LateGroups
	}
	assert.Zero(t, late(45))
	assert.Positive(t, late(-1), "the count notices when it does not")
}

func TestNearestChunksLoadFirst(t *testing.T) {
	cfg := wt.Config(nil)
	cfg.Levels, cfg.Kinds = 1, nil
	w := wt.Open(t, cfg)
	v, err := w.AddViewer("far-sighted", wt.At(128, 128))
	require.NoError(t, err)
	require.NoError(t, v.SetSight(2000))
	w.Rest()
	last := 0.0
	for _, e := range w.Heard(world.GroupLoaded)[1:] {
		dist := w.Why(e.Group).Bounds.Dist(v.Pos().Vec())
		require.GreaterOrEqual(t, dist, last-16, "but for the margin")
		last = max(last, dist)
	}
	assert.Greater(t, last, 2000.0)
}

func TestItemSpawnedIntoAnUnloadedChunkIsThereOnLoad(t *testing.T) {
	for _, restart := range []bool{false, true} {
		w := wt.Open(t, wt.Config(nil))
		gem := w.Make("Gem", away, wt.Purse{Gold: 7})
		require.False(t, gem.Live())
		if restart {
			w = w.Restart()
		}
		w.Watch(away)
		assert.Equal(t, 7, wt.Script[wt.Purse](w, gem.ID()).Gold)
	}
}

func TestSmallStepsAddUpFarFromTheOrigin(t *testing.T) {
	for _, x := range []float64{1e9, -1e9} {
		w := wt.Open(t, wt.Config(nil))
		w.Watch(wt.At(x, 0))
		wolf := w.Make("Wolf", wt.At(x, 0), wt.Walker{DX: 0.001})
		w.Run(10_000)
		end := wolf.Pos()
		assert.InDelta(t, 10, end.X-x, 0.01)

		w = w.Restart()
		w.Watch(wt.At(x, 0))
		assert.Equal(t, math.Float64bits(end.X), math.Float64bits(w.Live(wolf.ID()).Pos().X))
	}
}

func TestLargeItemsLoadFromFartherThanSmallOnes(t *testing.T) {
	land := new(wt.Land)
	city, pebble := land.Add("City", "City", home), land.Add("Bread", "Pebble", home)
	w := wt.Open(t, wt.Config(land))
	w.Watch(home.Add(1900, 0))
	assert.True(t, w.IsLive(city))
	assert.False(t, w.IsLive(pebble))
}

func TestSpacesDoNotTouch(t *testing.T) {
	land, cellar := new(wt.Land), world.Pos{Space: "cellar", X: home.X, Y: home.Y}
	above, below := land.Add("Bread", "Above", home), land.Add("Bread", "Below", cellar)
	w := wt.Open(t, wt.Config(land))
	v := w.Watch(home)
	assert.Equal(t, []bool{true, false}, []bool{w.IsLive(above), w.IsLive(below)})
	w.Go(v, cellar)
	assert.Equal(t, []bool{false, true}, []bool{w.IsLive(above), w.IsLive(below)})
}

func TestFailedLoadIsToldAndTriedAgain(t *testing.T) {
	land := &wt.Land{Paved: true}
	loaf := land.Add("Bread", "Loaf", home)
	w := wt.Open(t, wt.Config(land))
	broken := errors.New("the disc is scratched")
	land.Break(broken)
	key := w.ChunkAt(home, 0)
	w.Hold(key)
	w.Rest()
	require.Len(t, w.Heard(world.LoadFailed), 1)
	assert.ErrorIs(t, w.Why(key).Err, broken)
	_, known := w.TileAt("ground", home)
	assert.False(t, known)
	gem := w.Make("Gem", home)
	w.Commit()

	land.Break(nil)
	w.Until("the loaf loads", func() bool { return w.IsLive(loaf) })
	assert.True(t, gem.Live() && w.TilesLoaded("", world.Rect{Min: home.Vec(), Max: home.Vec()}))
	assert.Equal(t, 1, w.Count("Gem"))
	assert.NoError(t, w.Why(key).Err)
}

func TestFrameKeepsToItsWorkBudget(t *testing.T) {
	land := new(wt.Land)
	for i := range 3000 {
		land.Add("Bread", fmt.Sprint(i), home)
	}
	cfg := wt.Config(land)
	cfg.WorkBudget = 100
	w := wt.Open(t, cfg)
	pin := w.Hold(w.ChunkAt(home, 0))
	for _, want := range []int{3000, 0} {
		for before := w.Stats().Items; before != want; before = w.Stats().Items {
			w.Run(1)
			require.InDelta(t, before, w.Stats().Items, 100)
		}
		pin.Release()
	}
}

func TestIdleUpdateAllocatesNothing(t *testing.T) {
	land := &wt.Land{Paved: true}
	land.Add("House", "House", home)
	land.Add("City", "City", home)
	cfg := wt.Config(land)
	cfg.Synchronous, cfg.WorkBudget, cfg.Autosave = false, 0, 5
	w := wt.Open(t, cfg)
	w.Play(home)
	w.Commit()
	w.Run(5)
	assert.Zero(t, testing.AllocsPerRun(50, func() { w.Run(1) }))
}
