package world_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/storetest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

func faulty(cfg *world.Config) *storetest.Faulty {
	disk := storetest.NewFaulty(cfg.Store)
	cfg.Store = disk
	return disk
}

func keysOf(t *testing.T, s store.Store) (keys []string) {
	require.NoError(t, s.Scan(context.Background(), "", func(e store.Entry) error {
		keys = append(keys, e.Key)
		return nil
	}))
	return keys
}

func TestItemCrossingChunksIsSavedOnceWheneverItCrashes(t *testing.T) {
	for crashAt := range 40 {
		land := new(wt.Land)
		wolf := land.Add("Wolf", "Wolf", wt.At(240, 0), wt.Walker{DX: 2})
		cfg := wt.Config(land)
		cfg.WorkBudget, cfg.Autosave = 1, 3
		w := wt.Open(t, cfg)
		w.Watch(wt.At(260, 0))
		w.Run(crashAt)

		w = w.Crash()
		w.Watch(wt.At(260, 0))
		require.Equal(t, 1, w.Count("Wolf"))
		steps := wt.Script[wt.Walker](w, wolf).Steps
		require.EqualValues(t, w.Tick(), steps, "it stands at the profile's tick")
		require.Equal(t, 240+2*float64(steps), w.Live(wolf).Pos().X)
	}
}

func TestDroppedItemIsInTheInventoryOrOnTheGround(t *testing.T) {
	outcomes := make(map[bool]int)
	for crashAt := range 30 {
		cfg := wt.Config(nil)
		cfg.Autosave = 10
		w := wt.Open(t, cfg)
		v := w.Play(home)
		gem := w.Make("Gem", home).ID()
		w.Ask(gem, scripts.PickUp{By: v.Avatar().ID()})
		w.Run(1)
		w.Commit()
		w.Send(v.Avatar().ID(), scripts.Drop{Item: gem, At: home})
		require.NoError(t, v.MoveTo(away))
		w.Run(crashAt)

		w = w.Crash()
		require.Len(t, wt.Saved(t, cfg.Store, "Gem"), 1)
		v = w.Play(home)
		w.Go(v, home)
		bag := wt.Script[scripts.Container](w, v.Avatar().ID())
		require.Equal(t, 1, bag.Count("Gem")+w.Count("Gem"))
		outcomes[w.IsLive(gem)]++
	}
	assert.Len(t, outcomes, 2, "the crashes fell on both sides of the commit")
}

// bomb panics in its OnLoad when its fuse runs out.
type bomb struct {
	Loads int
	fuse  *int
}

func (b *bomb) OnLoad(*world.Ctx) {
	b.Loads++
	*b.fuse--
	if *b.fuse == 0 {
		panic("boom")
	}
}

func TestPanicInALoadHookCostsNoItem(t *testing.T) {
	fuse := -1
	cfg := wt.Config(nil)
	cfg.Autosave = 1
	cfg.Kinds = []world.Kind{{Name: "Bomb", Scripts: []world.ScriptDef{world.Script("bomb", bomb{fuse: &fuse})}}}
	w := wt.Open(t, cfg)
	for range 50 {
		w.Make("Bomb", home)
	}
	w = w.Restart()

	fuse = 10
	w.Hold(w.ChunkAt(home, 0))
	require.ErrorContains(t, w.Update(), "boom")
	require.ErrorContains(t, w.Update(), "boom", "it stays stopped")
	require.ErrorContains(t, w.Close(), "boom")

	w = wt.Open(t, cfg)
	w.Watch(home)
	require.Equal(t, 50, w.Count("Bomb"))
	for item := range w.All() {
		assert.Equal(t, 1, wt.Script[bomb](w, item.ID()).Loads, "nothing of the broken tick was saved")
	}
}

func TestPanicInAnEditIsNeverSaved(t *testing.T) {
	w := wt.Open(t, wt.Config(nil))
	w.Watch(home)
	gem := w.Make("Gem", home, wt.Purse{Gold: 1})
	w.Commit()
	assert.Panics(t, func() { _ = world.Edit(gem, func(p *wt.Purse, _ *world.Ctx) { p.Gold = 2; panic("half done") }) })
	require.Error(t, w.Close())

	w = wt.Open(t, w.Config)
	w.Watch(home)
	assert.Equal(t, 1, wt.Script[wt.Purse](w, gem.ID()).Gold)
}

func TestSaveHoldsTheGroupsThatAreUnloading(t *testing.T) {
	cfg := wt.Config(nil)
	cfg.WorkBudget = 20
	w := wt.Open(t, cfg)
	key := w.ChunkAt(home, 0)
	pin := w.Hold(key)
	for range 200 {
		w.Make("Gem", home)
	}
	w.Rest()
	pin.Release()
	w.Until("half have gone", func() bool { return w.Stats().Items <= 100 })
	require.Equal(t, wigroup.Unloading, w.LoadState(key))

	w.Until("it is saved", w.Save().Done)
	assert.Len(t, wt.Saved(t, cfg.Store, "Gem"), 200)
}

func TestCommitSpreadOverFramesIsTheWorldAtOneTick(t *testing.T) {
	cfg := wt.Config(nil)
	cfg.WorkBudget = 3
	w := wt.Open(t, cfg)
	w.Watch(home)
	var gems []world.ID
	for range 100 {
		gems = append(gems, w.Make("Gem", home, wt.Purse{Gold: 1}).ID())
	}
	receipt := w.Save()
	for i := 0; !receipt.Done(); i++ {
		w.Run(1)
		wt.Set(w, gems[99-i], wt.Purse{Gold: 2})
		require.NoError(t, w.Live(gems[50+i/2]).MoveTo(home.Add(300, 0)))
	}
	require.Greater(t, w.Tick(), int64(10), "it did take several frames")

	w = w.Crash()
	w.Watch(home)
	for _, id := range gems {
		require.Equal(t, 1, wt.Script[wt.Purse](w, id).Gold)
		require.Equal(t, home, w.Live(id).Pos())
	}
}

func TestStalledDiskPausesStreamingAndBoundsMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cfg := wt.Config(nil)
		cfg.Synchronous, cfg.WorkBudget, cfg.MaxBacklog, cfg.Autosave = false, 2000, 1<<20, 1
		disk := faulty(&cfg)
		w := wt.Open(t, cfg)
		v := w.Watch(home)
		disk.Hold(storetest.Commit)
		for i := range 50_000 {
			w.Make("Gem", home.Add(float64(i%200), float64(i/200)))
		}
		most := 0
		for range 600 {
			before := w.Stats().Backlog
			require.NoError(t, v.MoveTo(v.Pos().Add(50, 0)))
			w.Run(1)
			synctest.Wait()
			require.Less(t, w.Stats().Backlog-before, 2000*200, "a frame copies no more than its budget")
			most = max(most, w.Stats().Backlog)
		}
		assert.Less(t, most, 50_000*200, "each item waits once")
		assert.Len(t, w.Heard(world.StreamingPaused), 1)
		_, err := w.Spawn(world.Spec{Kind: "Gem", Pos: away})
		assert.ErrorIs(t, err, world.ErrBacklog)

		disk.Release()
		w.Rest()
		assert.NotEmpty(t, w.Heard(world.StreamingResumed))
		assert.True(t, v.Ready())
		require.NoError(t, w.Close())
		assert.Len(t, wt.Saved(t, disk, "Gem"), 50_000)
	})
}

func TestFailedWriteIsKeptToldAndRetried(t *testing.T) {
	cfg := wt.Config(nil)
	disk := faulty(&cfg)
	w := wt.Open(t, cfg)
	v := w.Watch(home)
	gem := w.Make("Gem", home, wt.Purse{Gold: 3}).ID()
	w.Go(v, away)

	disk.Fail(storetest.Fault{Ops: storetest.Commit, Lasting: true, Err: store.ErrFull})
	receipt := w.Save()
	w.Run(5)
	require.NotEmpty(t, w.Heard(world.SaveFailed))
	assert.ErrorIs(t, receipt.Err(), store.ErrFull)
	assert.ErrorIs(t, w.Close(), store.ErrFull, "and the world stays open")
	w.Go(v, home)
	assert.Equal(t, 3, wt.Script[wt.Purse](w, gem).Gold)

	disk.Heal()
	w.Until("it is saved", receipt.Done)
	assert.NoError(t, receipt.Err())
	assert.Contains(t, wt.Saved(t, disk, "Gem"), gem)
}

func TestLookingAroundSavesNothing(t *testing.T) {
	land := &wt.Land{Paved: true}
	city := wigroup.ChildKey(land.Add("City", "City", home), "")
	land.AddIn(city, "House", "House", home.Add(40, 0))
	chest := land.AddIn(city, "Chest", "Chest", home, wt.Purse{Gold: 5})
	w := wt.Open(t, wt.Config(land))
	v := w.Watch(home)
	w.Run(100)
	wt.Set(w, chest, wt.Purse{Gold: 5})
	require.NoError(t, w.Live(chest).MoveTo(home))
	w.Go(v, away)
	require.NoError(t, w.Close())
	assert.Equal(t, []string{"meta"}, keysOf(t, w.Config.Store))
}

func TestProfileOfAnotherWorldIsRefusedAndUnchanged(t *testing.T) {
	w := wt.Open(t, wt.Config(&wt.Land{ID: "saltmarsh"}))
	w.Make("Gem", home)
	require.NoError(t, w.Close())
	cfg := w.Config
	cfg.Source = &wt.Land{ID: "highlands"}
	disk := faulty(&cfg)

	_, err := world.Open(cfg)
	require.ErrorIs(t, err, world.ErrOtherWorld)
	assert.ErrorContains(t, err, `played on "saltmarsh", and this is "highlands"`)
	assert.Zero(t, disk.Calls(storetest.Commit))
}

func TestProfileKeepsItsChunkSizeTickAndPlayTime(t *testing.T) {
	cfg := wt.Config(nil)
	cfg.ChunkSize = 100
	w := wt.Open(t, cfg)
	gem := w.Make("Gem", wt.At(450, 0)).ID()
	w.Run(120)
	w.Config.ChunkSize = 512
	w = w.Restart()
	w.Watch(wt.At(450, 0))
	assert.True(t, w.IsLive(gem))
	assert.Equal(t, "100 120 2s", fmt.Sprint(w.ChunkSize(), w.Tick(), w.PlayTime()))
	assert.NotEqual(t, gem, w.Make("Gem", home).ID(), "the same seed mints new IDs")
}

// The chest is lent, and so copied, just after the cut; it then unloads and
// loads again while others still wait to be captured.
func TestAnItemCopiedForACommitIsSavedAsAnyOtherAndSurvivesAReload(t *testing.T) {
	play := func(lend bool) map[world.ID]world.StackItem {
		cfg := wt.Config(nil)
		cfg.WorkBudget = 30
		w := wt.Open(t, cfg)
		w.Hold(w.ChunkAt(wt.At(5000, 0), 0))
		pin := w.Hold(w.ChunkAt(home, 0))
		for range 1000 {
			w.Make("Bread", wt.At(5000, 0))
		}
		chest, err := w.Spawn(world.Spec{Kind: "Chest", Name: "Oak-7", Pos: home, Radius: 9, Props: world.Props{"Gold": 3}, Tracked: true})
		require.NoError(t, err)
		w.Run(1)
		receipt := w.Save()
		w.Run(1)
		if lend {
			require.NoError(t, world.Edit(chest, func(*wt.Purse, *world.Ctx) {}))
		}
		pin.Release()
		w.Until("it has unloaded", func() bool { return !chest.Live() })
		_, err = w.Pin(w.ChunkAt(home, 0), "again")
		require.NoError(t, err)
		w.Until("it is back", func() bool { return w.IsLive(chest.ID()) })
		require.False(t, receipt.Done())
		w.Until("it is saved", receipt.Done)
		return wt.Saved(t, cfg.Store, "Chest")
	}
	plain := play(false)
	require.Len(t, plain, 1)
	assert.Equal(t, plain, play(true))
}
