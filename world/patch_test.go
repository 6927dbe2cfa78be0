package world_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/record"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
)

func TestPatchAddsAChestAndCannotRefillALootedOne(t *testing.T) {
	land := new(wt.Land)
	looted := land.Add("Chest", "Looted", home, wt.Purse{Gold: 10})
	smashed := land.Add("Chest", "Smashed", home)
	untouched := land.Add("Chest", "Untouched", home, wt.Purse{Gold: 1})
	w := wt.Open(t, wt.Config(land))
	w.Watch(home)
	require.Equal(t, 10, w.Ask(looted, wt.Loot{}).Result)
	require.NoError(t, w.Live(smashed).Destroy())

	patched, elsewhere := new(wt.Land), home.Add(300, 0)
	patched.Add("Chest", "Looted", elsewhere, wt.Purse{Gold: 10})
	patched.Add("Chest", "Smashed", elsewhere)
	patched.Add("Chest", "Untouched", elsewhere, wt.Purse{Gold: 2})
	added := patched.Add("Chest", "Added", home)
	w.Config.Source = patched
	w = w.Restart()
	w.Hold(w.ChunkAt(elsewhere, 0))
	w.Rest()
	assert.Equal(t, 2, w.Count("Chest"), "the smashed one stays gone")
	assert.Equal(t, elsewhere, w.Live(looted).Pos())

	w.Watch(home)
	assert.Equal(t, 3, w.Count("Chest"))
	assert.True(t, w.IsLive(added))
	assert.Zero(t, wt.Script[wt.Purse](w, looted).Gold)
	assert.Equal(t, 2, wt.Script[wt.Purse](w, untouched).Gold)
}

func TestUnregisteredKindKeepsItsState(t *testing.T) {
	w := wt.Open(t, wt.Config(nil))
	var gems []world.ID
	for i := range 20 {
		gems = append(gems, w.Make("Gem", home, wt.Purse{Gold: i}).ID())
	}
	w.Config.Kinds = slices.DeleteFunc(wt.Kinds(), func(k world.Kind) bool { return k.Name == "Gem" })
	w = w.Restart()
	w.Watch(home)
	w.Make("Bread", home)
	require.NoError(t, w.Live(gems[3]).MoveTo(home.Add(300, 0)))
	require.Len(t, w.Heard(world.Warning), 1)
	assert.ErrorContains(t, w.Heard(world.Warning)[0].Err, `kind "Gem" is not declared`)

	w.Config.Kinds = wt.Kinds()
	w = w.Restart()
	w.Watch(home)
	for i, id := range gems {
		assert.Equal(t, i, wt.Script[wt.Purse](w, id).Gold)
	}
}

func hero(scripts ...world.ScriptDef) []world.Kind {
	return []world.Kind{{Name: "Hero", Scripts: scripts}}
}

func TestOlderBuildCarriesWhatItDoesNotKnow(t *testing.T) {
	type newStats struct{ HP, Mana int }
	type oldStats struct{ HP int }
	type title struct{ Name string }
	newer := hero(world.Script("stats", newStats{}), world.Script("title", title{}))
	cfg := wt.Config(nil)
	cfg.Kinds = newer
	w := wt.Open(t, cfg)
	id := w.Make("Hero", home, newStats{10, 7}, title{"the Bold"}).ID()

	w.Config.Kinds = hero(world.Script("stats", oldStats{}))
	w = w.Restart()
	w.Watch(home)
	wt.Set(w, id, oldStats{HP: 9})

	w.Config.Kinds = newer
	w = w.Restart()
	w.Watch(home)
	assert.Equal(t, newStats{9, 7}, wt.Script[newStats](w, id))
	assert.Equal(t, title{"the Bold"}, wt.Script[title](w, id))
}

func TestMigrationRunsOnceAndAFailedOneLosesNothing(t *testing.T) {
	type hearts struct{ Hearts int }
	type health struct{ HP int }
	cfg := wt.Config(nil)
	cfg.Kinds = hero(world.Script("stats", hearts{}))
	w := wt.Open(t, cfg)
	id := w.Make("Hero", home, hearts{3}).ID()

	w.Config.Kinds = hero(world.Script("stats", health{}, world.Migrate[health](1, func(world.Props) error { return errors.New("not yet") })))
	w = w.Restart()
	w.Watch(home)
	assert.False(t, world.Has[health](w.Live(id)))
	assert.ErrorContains(t, w.Heard(world.Warning)[0].Err, "not yet")
	require.NoError(t, w.Live(id).MoveTo(home.Add(1, 0)))

	w.Config.Kinds = hero(world.Script("stats", health{}, world.Migrate[health](1, func(f world.Props) error {
		f["HP"] = f["Hearts"].(int64) * 10
		delete(f, "Hearts")
		return nil
	})))
	for i := range 2 {
		w = w.Restart()
		w.Watch(home)
		assert.Equal(t, health{30}, wt.Script[health](w, id))
		require.NoError(t, w.Live(id).MoveTo(home.Add(float64(2+i), 0)))
	}
}

func TestKindThatGrowsMovesUpALevel(t *testing.T) {
	cfg := wt.Config(nil)
	cfg.Kinds = hero()
	w := wt.Open(t, cfg)
	id := w.Make("Hero", home).ID()
	w.Config.Kinds = []world.Kind{{Name: "Hero", ActiveRadius: 400}}
	w = w.Restart()
	w.Watch(home)
	assert.Equal(t, w.ChunkAt(home, 1), w.Live(id).Group())
	require.NoError(t, w.Close())
	assert.Len(t, wt.Saved(t, cfg.Store, "Hero"), 1)
}

func TestDamagedGroupIsNamedKeptAndHarmsNoOther(t *testing.T) {
	ctx, next := context.Background(), home.Add(300, 0)
	w := wt.Open(t, wt.Config(nil))
	lost, sound := w.Make("Gem", home).ID(), w.Make("Gem", next).ID()
	require.NoError(t, w.Close())
	key := record.GroupPrefix + w.ChunkAt(home, 0).String()
	value := func() []byte {
		entries, err := w.Config.Store.Read(ctx, []string{key})
		require.NoError(t, err)
		return entries[0].Value
	}
	good, bad := value(), value()
	bad[len(bad)-1] ^= 1
	require.NoError(t, w.Config.Store.Commit(ctx, []store.Write{{Key: key, Value: bad}}))

	w = wt.Open(t, w.Config)
	w.Watch(home)
	require.Len(t, w.Heard(world.LoadFailed), 1)
	assert.ErrorIs(t, w.Heard(world.LoadFailed)[0].Err, store.ErrDamaged)
	assert.ErrorContains(t, w.Heard(world.LoadFailed)[0].Err, "chunk//0/0,0")
	assert.True(t, w.IsLive(sound))
	since := w.Make("Gem", home).ID()
	require.NoError(t, w.Close())
	require.Equal(t, bad, value())

	require.NoError(t, w.Config.Store.Commit(ctx, []store.Write{{Key: key, Value: good}}))
	w = wt.Open(t, w.Config)
	w.Watch(home)
	assert.True(t, w.IsLive(lost) && w.IsLive(since), "a repair joins the two")
}

func TestTileEditsAreSavedWithARevision(t *testing.T) {
	w := wt.Open(t, wt.Config(&wt.Land{Paved: true}))
	require.ErrorIs(t, w.SetTile("ground", home, tile.Fill{}), world.ErrNotLoaded)
	v := w.Watch(home)
	revision := func() uint64 {
		return slices.Collect(w.Chunks("", world.Rect{Min: home.Vec(), Max: home.Vec()}))[0].Revision
	}
	before := revision()
	require.NoError(t, w.SetTile("ground", home, tile.Fill{Value: 1}))
	assert.Equal(t, before, revision(), "that changed nothing")
	require.NoError(t, w.SetTile("ground", home, tile.Fill{}))
	require.NoError(t, w.SetTile("ground", home.Add(16, 0), tile.Fill{Value: 9}))
	assert.NotEqual(t, before, revision())
	assert.ErrorContains(t, w.SetTile("roof", home, tile.Fill{}), `no layer "roof"`)

	w.Go(v, away)
	w = w.Restart()
	w.Watch(home)
	describe := func(pos world.Pos) string {
		fill, loaded := w.TileAt("ground", pos)
		return fmt.Sprint(fill.Value, loaded)
	}
	assert.Equal(t, []string{"0 true", "9 true", "1 true", "0 false"},
		[]string{describe(home), describe(home.Add(16, 0)), describe(home.Add(-101, 0)), describe(away)})
	var values []int32
	for _, fill := range w.TilesIn("ground", "", world.Rect{Min: home.Vec(), Max: home.Add(30, 1).Vec()}) {
		values = append(values, fill.Value)
	}
	assert.Equal(t, []int32{9, 1}, values)
}
