package world_test

import (
	"errors"
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
)

var homeChunk = wigroup.ChunkKey("", 0, 0, 0)

func newReader(g *wt.Game, opts world.ReadOptions) *world.Reader[world.Reading] {
	return world.NewReader(g.World, opts, func(r world.Reading) world.Reading { return r })
}

func anyKind(string) bool { return true }

func readNow(g *wt.Game, r *world.Reader[world.Reading], key world.GroupKey) world.Reading {
	g.T.Helper()
	require.NoError(g.T, r.Read(key))
	g.Rest()
	results := maps.Collect(r.Results())
	require.Contains(g.T, results, key)
	return results[key]
}

func TestReaderSeesChangesWhetherLiveUncommittedOrSaved(t *testing.T) {
	for _, synchronous := range []bool{true, false} {
		land := &wt.Land{Paved: true}
		chest, bread := land.Add("Chest", "Chest", wt.At(9, 9)), land.Add("Bread", "Bread", wt.At(20, 20))
		cfg := wt.Config(land)
		cfg.Synchronous = synchronous
		g := wt.Open(t, cfg)
		r := newReader(g, world.ReadOptions{Tiles: true, Items: anyKind})
		assert.Len(t, readNow(g, r, homeChunk).Items, 2)
		assert.False(t, g.IsLive(chest))

		v := g.Watch(wt.At(0, 0))
		assert.Empty(t, r.Stale(), "loading changes nothing")
		wt.Set(g, chest, wt.Purse{Gold: 7})
		require.NoError(t, g.Live(bread).Destroy())
		require.NoError(t, g.SetTile("ground", wt.At(1, 1), tile.Fill{Value: 5}))
		assert.Equal(t, []world.GroupKey{homeChunk}, r.Stale())

		check := func(when string) {
			r.Stale()
			reading := readNow(g, r, homeChunk)
			require.NoError(t, reading.Err, when)
			require.Len(t, reading.Items, 1, when)
			purse, _ := world.Peek[wt.Purse](g.World, reading.Items[0])
			assert.Equal(t, 7, purse.Gold, when)
			assert.Contains(t, reading.Tiles[0].Cells, tile.Cell{Fill: tile.Fill{Value: 5}}, when)
		}
		check("live")
		g.Go(v, wt.At(1e6, 0))
		check("unloaded, and not committed")
		g.Commit()
		check("saved")
		assert.Empty(t, r.Stale())
	}
}

func TestReaderIsToldOnlyOfWhatItReads(t *testing.T) {
	land := &wt.Land{Paved: true}
	land.Add("Chest", "Chest", wt.At(9, 9))
	g := wt.Open(t, wt.Config(land))
	tiles := newReader(g, world.ReadOptions{Tiles: true})
	bread := newReader(g, world.ReadOptions{Items: func(kind string) bool { return kind == "Bread" }})
	assert.Empty(t, readNow(g, tiles, homeChunk).Items)
	assert.Equal(t, world.Reading{Group: homeChunk}, readNow(g, bread, homeChunk))

	g.Make("Bread", wt.At(5, 5))
	g.Commit()
	assert.Empty(t, tiles.Stale())
	assert.Equal(t, []world.GroupKey{homeChunk}, bread.Stale())
	assert.Len(t, readNow(g, bread, homeChunk).Items, 1)

	bread.Forget(homeChunk)
	g.Make("Bread", wt.At(5, 5))
	g.Commit()
	assert.Empty(t, bread.Stale())
}

func TestReaderReadsTheGroupOfAnItemThatIsNotLive(t *testing.T) {
	land := new(wt.Land)
	cart := land.Add("Cart", "Cart", wt.At(9, 9))
	cargo := land.AddIn(wigroup.ChildKey(cart, "bed"), "Bread", "Bread", wt.At(9, 9))
	g := wt.Open(t, wt.Config(land))
	r := newReader(g, world.ReadOptions{Items: anyKind})
	require.NoError(t, r.ReadChild(readNow(g, r, homeChunk).Items[0], "bed"))
	g.Rest()
	assert.Equal(t, cargo, maps.Collect(r.Results())[wigroup.ChildKey(cart, "bed")].Items[0].ID)
}

func TestReaderReportsFailuresAndBadKeys(t *testing.T) {
	land, broken := new(wt.Land), errors.New("the disc is scratched")
	g := wt.Open(t, wt.Config(land))
	r := newReader(g, world.ReadOptions{Tiles: true})
	assert.ErrorContains(t, r.Read(wigroup.SharedKey()), "not a chunk")
	assert.ErrorContains(t, r.Read(wigroup.ChunkKey("", 9, 0, 0)), "levels")
	land.Break(broken)
	assert.ErrorIs(t, readNow(g, r, homeChunk).Err, broken)
}

// spender takes all the budget that it is given.
type spender struct{ spent int }

func (s *spender) Step(b world.Budget) {
	for ; b.Left(); s.spent++ {
		b.Spend(1)
	}
}

func TestExtensionsShareWhatStreamingLeaves(t *testing.T) {
	cfg := wt.Config(new(wt.Land))
	cfg.WorkBudget = 900
	g := wt.Open(t, cfg)
	var first, second spender
	remove := g.Extend(&first)
	g.Extend(&second)
	g.Run(1)
	assert.Equal(t, 900, first.spent+second.spent)
	assert.InDelta(t, 450, first.spent, 50)
	remove()
	first.spent = 0
	g.Run(1)
	assert.Zero(t, first.spent)
}
