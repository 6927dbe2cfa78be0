package world_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
)

var (
	home = wt.At(100, 100)
	away = wt.At(1e6, 1e6)
)

// town is a tree of groups that no script holds, so that a test can: a chunk, a
// city in it, two districts in the city, and an inn in the north one.
type town struct {
	*wt.Game
	land                           *wt.Land
	chunk, city, north, south, inn world.GroupKey
	pins                           map[world.GroupKey]*world.Pin
}

func newTown(t *testing.T) *town {
	w := &town{land: new(wt.Land), pins: make(map[world.GroupKey]*world.Pin)}
	w.city = wigroup.ChildKey(w.land.Add("Cart", "City", home), "")
	w.north = wigroup.ChildKey(w.land.AddIn(w.city, "Cart", "North", home), "")
	w.south = wigroup.ChildKey(w.land.AddIn(w.city, "Cart", "South", home), "")
	w.inn = wigroup.ChildKey(w.land.AddIn(w.north, "Cart", "Inn", home), "")
	w.land.AddIn(w.inn, "Bread", "Loaf", home)
	cfg := wt.Config(w.land)
	cfg.UnloadPause = 3
	w.Game = wt.Open(t, cfg)
	w.chunk = w.ChunkAt(home, 0)
	for _, key := range []world.GroupKey{w.chunk, w.city, w.north, w.south, w.inn} {
		w.load(key)
		w.Rest()
	}
	return w
}

func (w *town) load(key world.GroupKey) { w.pins[key] = w.Hold(key) }

func (w *town) unload(keys ...world.GroupKey) {
	for _, key := range keys {
		w.pins[key].Release()
	}
}

func (w *town) untilGone(key world.GroupKey) {
	w.T.Helper()
	w.Until(fmt.Sprint(key, " unloads"), func() bool { return w.LoadState(key).Absent() })
}

func (w *town) roots() (keys []world.GroupKey) {
	for _, u := range w.Unloaders() {
		keys = append(keys, u.Root)
	}
	return keys
}

func TestLoadWhilePreparingCancelsTheUnload(t *testing.T) {
	w := newTown(t)
	w.unload(w.inn)
	w.Run(1)
	require.Equal(t, wigroup.PreparingToUnload, w.LoadState(w.inn))

	w.load(w.inn)
	w.Run(20)
	assert.Equal(t, wigroup.Loaded, w.LoadState(w.inn))
	assert.Empty(t, w.Heard(world.ItemRemoved))
	assert.Equal(t, 1, w.land.Reads(w.inn))
	assert.Equal(t, 1, w.Stats().UnloadsCancelled)
}

func TestUnloadWhileLoadingFinishesTheLoadFirst(t *testing.T) {
	land := new(wt.Land)
	land.Add("Bread", "Loaf", home)
	w := wt.Open(t, wt.Config(land))
	w.Rest()
	w.Log = nil
	key := w.ChunkAt(home, 0)
	w.Hold(key).Release()
	require.Equal(t, wigroup.Loading, w.LoadState(key))

	w.Rest()
	var types []world.EventType
	for _, e := range w.Log {
		types = append(types, e.Type)
	}
	assert.Equal(t, []world.EventType{world.ItemAdded, world.GroupLoaded, world.ItemRemoved, world.GroupUnloaded}, types)
}

func TestDistrictsMergeIntoTheirCityAndOutliveItsCancel(t *testing.T) {
	w := newTown(t)
	w.unload(w.inn, w.north, w.south)
	require.ElementsMatch(t, []world.GroupKey{w.north, w.south}, w.roots())

	w.unload(w.city)
	require.Equal(t, []world.GroupKey{w.city}, w.roots())
	assert.Equal(t, 2, w.Stats().UnloadersMerged)

	w.load(w.city)
	assert.ElementsMatch(t, []world.GroupKey{w.north, w.south}, w.roots())
	w.untilGone(w.north)
	w.untilGone(w.south)
	assert.Equal(t, wigroup.Loaded, w.LoadState(w.city))
	assert.Equal(t, 1, w.land.Reads(w.city))
}

func TestCancelReadsOnlyTheLevelThatHadGone(t *testing.T) {
	w := newTown(t)
	w.unload(w.inn, w.north, w.south, w.city)
	w.untilGone(w.inn)
	require.Equal(t, wigroup.PreparingToUnload, w.LoadState(w.north))

	for _, key := range []world.GroupKey{w.city, w.north, w.south, w.inn} {
		w.load(key)
	}
	w.Rest()
	assert.Equal(t, []int{1, 1, 1, 2}, []int{w.land.Reads(w.city), w.land.Reads(w.north), w.land.Reads(w.south), w.land.Reads(w.inn)})
	assert.Equal(t, 1, w.Count("Bread"))
}

func TestItemAddedBetweenDepthsIsAskedAndNamed(t *testing.T) {
	w := newTown(t)
	w.unload(w.inn, w.north, w.south, w.city)
	w.untilGone(w.inn)
	mule := w.MakeIn(w.south, "Mule", home, wt.Mule{Stubborn: true})

	w.Run(50)
	assert.Equal(t, wigroup.PreparingToUnload, w.LoadState(w.north), "its sibling waits too")
	why := w.Why(w.city)
	require.NotNil(t, why.Unloader)
	assert.Equal(t, mule, why.Unloader.BlockedBy)
	assert.Contains(t, why.String(), "blocked by Mule-0: it will not budge")

	wt.Set(w.Game, mule.ID(), wt.Mule{})
	w.untilGone(w.city)
}

func TestUnloadingTown1LeavesTown10Alone(t *testing.T) {
	land := new(wt.Land)
	town1 := wigroup.ChildKey(land.Add("Cart", "Town1", home), "")
	town10 := wigroup.ChildKey(land.Add("Cart", "Town10", home), "")
	inn := wigroup.ChildKey(land.AddIn(town10, "Cart", "Inn", home), "")
	loaf := land.AddIn(inn, "Bread", "Loaf", home)
	w := wt.Open(t, wt.Config(land))
	w.Watch(home)
	pin := w.Hold(town1)
	w.Hold(town10)
	w.Rest()
	w.Hold(inn)
	w.Rest()
	before := w.Live(loaf)
	require.Equal(t, "chunk//0/0,0/Town10/Inn", w.Why(inn).Path)

	pin.Release()
	w.Rest()
	assert.True(t, w.LoadState(town1).Absent())
	assert.Equal(t, wigroup.Loaded, w.LoadState(inn))
	assert.True(t, before.Live())
}

func TestWhyNamesWhatHoldsAGroup(t *testing.T) {
	w := newTown(t)
	w.unload(w.chunk, w.city, w.north, w.south)
	w.Rest()
	assert.Equal(t, "chunk//0/0,0/City is Loaded\nheld from below: the test wants it", w.Why(w.city).String())

	_, err := w.Pin(w.chunk, "a\x1b[2Jb")
	require.NoError(t, err)
	assert.Contains(t, w.Why(w.chunk).String(), `held: a\x1b[2Jb`)
}

func TestLoadOfAnUnloadingGroupIsServedOnceItHasGone(t *testing.T) {
	cfg := wt.Config(nil)
	cfg.WorkBudget = 10
	w := wt.Open(t, cfg)
	key := w.ChunkAt(home, 0)
	pin := w.Hold(key)
	for range 100 {
		w.Make("Bread", home)
	}
	w.Rest()
	pin.Release()
	w.Until("it is Unloading", func() bool { return w.LoadState(key) == wigroup.Unloading })

	pin = w.Hold(key)
	w.Make("Bread", home)
	w.Until("it is back", pin.Ready)
	assert.Equal(t, 101, w.Count("Bread"))
}

// ticker counts ticks in a place that outlives its item.
type ticker struct{ count *int }

func (k *ticker) Tick(*world.Ctx) { *k.count++ }

func TestAThousandReloadsLeakNothing(t *testing.T) {
	land, ticks := new(wt.Land), 0
	city := land.Add("City", "City", home)
	for i := range 20 {
		land.AddIn(wigroup.ChildKey(city, ""), "Ticker", fmt.Sprint("t", i), home)
	}
	cfg := wt.Config(land)
	cfg.ViewDistance, cfg.Levels = 1, 1
	cfg.Kinds = append(cfg.Kinds, world.Kind{Name: "Ticker", Scripts: []world.ScriptDef{world.Script("ticker", ticker{&ticks})}})
	w := wt.Open(t, cfg)
	empty := w.Stats()

	var heap [2]uint64
	var stale world.Item
	for round := range 1000 {
		v := w.Watch(home)
		require.False(t, stale.Live())
		stale = w.Live(city)
		require.Less(t, stale.Handle().Slot, uint32(21), "slots are used again")
		w.Run(1)
		v.Remove()
		w.Rest()
		w.Run(1)
		w.Log = nil
		if round == 99 || round == 999 {
			runtime.GC()
			var m runtime.MemStats
			runtime.ReadMemStats(&m)
			heap[round/999] = m.HeapAlloc
		}
	}
	assert.Equal(t, 20*1000, ticks, "only live items tick")
	assert.Equal(t, []int{empty.Items, empty.Groups, 0}, []int{w.Stats().Items, w.Stats().Groups, w.Stats().Backlog})
	assert.Less(t, int64(heap[1]-heap[0]), int64(64<<10))
	assert.ErrorIs(t, stale.MoveTo(home), world.ErrStale)
}
