package assets_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// game is one player in a demo world that repeats exactly.
type game struct {
	*world.World
	t    *testing.T
	demo *assets.Demo
	me   *world.Viewer
}

func play(t *testing.T, seed uint64) *game {
	t.Helper()
	demo := assets.New(assets.Options{Seed: seed, Caravans: true})
	w, err := world.Open(world.Config{Source: demo, Kinds: assets.Kinds(), Synchronous: true, WorkBudget: 1 << 20, Seed: 1, Grace: -1})
	require.NoError(t, err)
	t.Cleanup(w.Abandon)
	me, err := w.AddPlayer(t.Context(), "me", world.Spec{Kind: assets.Player, Pos: w.Info().Start})
	require.NoError(t, err)
	g := &game{w, t, demo, me}
	g.goTo(me.Pos())
	return g
}

// step runs one tick, in which nothing may be amiss.
func (g *game) step() {
	g.t.Helper()
	require.NoError(g.t, g.Update())
	for _, ev := range g.Events() {
		if ev.Type == world.Warning || ev.Type == world.LoadFailed {
			require.NoError(g.t, ev.Err)
		}
	}
}

func (g *game) goTo(pos world.Pos) {
	g.t.Helper()
	require.NoError(g.t, g.me.MoveTo(pos))
	require.NoError(g.t, g.Settle(g.t.Context()))
	g.step()
}

// await returns the error of a request, once what it sent on has arrived too.
func (g *game) await(request world.ID) error {
	g.t.Helper()
	g.step()
	for _, ev := range g.Events() {
		if ev.Type == world.ActionDone && ev.Request == request {
			g.step()
			return ev.Err
		}
	}
	require.FailNow(g.t, "the request got no answer")
	return nil
}

func (g *game) nearest(kind string) world.Item {
	g.t.Helper()
	for item := range g.Near(g.me.Pos(), 4000) {
		if item.Kind() == kind {
			return item
		}
	}
	require.FailNow(g.t, "nothing near of kind "+kind)
	return world.Item{}
}

func holds(item world.Item, kind string) int {
	c, _ := world.Get[scripts.Container](item)
	return c.Count(kind)
}

func TestChestMintsItsHoardOnce(t *testing.T) {
	g := play(t, 1)
	chest := g.nearest(assets.Chest)
	hoard, _ := world.Get[assets.Hoard](chest)
	require.Positive(t, hoard.Gold)
	require.Zero(t, holds(chest, ""))
	for range 2 {
		require.NoError(t, g.await(g.Send(chest.ID(), assets.Open{})))
		assert.Equal(t, hoard.Gold, holds(chest, assets.Coin))
	}
}

func TestUnopenedChestIsNeverSaved(t *testing.T) {
	g := play(t, 1)
	start, chest := g.me.Pos(), g.nearest(assets.Chest).ID()
	status := func() world.Status {
		g.goTo(start.Add(20_000, 0))
		lookup := g.Lookup(chest)
		for lookup.Result().Status == world.StatusSearching {
			g.step()
		}
		return lookup.Result().Status
	}
	assert.Equal(t, world.StatusUntouched, status())
	g.goTo(start)
	require.NoError(t, g.await(g.Send(chest, assets.Open{})))
	assert.Equal(t, world.StatusStored, status())
}

func TestMerchantRefusesToUnloadInMidTrade(t *testing.T) {
	g := play(t, 1)
	merchant, me := g.nearest(assets.Merchant), g.me.Avatar().ID()
	require.NoError(t, g.await(g.Send(merchant.ID(), assets.BeginTrade{With: me})))
	g.goTo(g.me.Pos().Add(20_000, 0))
	require.True(t, merchant.Live())
	assert.Contains(t, g.Why(merchant.Group()).String(), assets.ErrTrading.Error())

	require.NoError(t, g.await(g.Send(merchant.ID(), assets.EndTrade{With: me})))
	g.goTo(g.me.Pos())
	assert.False(t, merchant.Live())
}

func TestDealsExchangeGoodsOrGiveThemBack(t *testing.T) {
	g := play(t, 1)
	merchant, me := g.nearest(assets.Merchant).ID(), g.me.Avatar()
	for _, kind := range []string{assets.Crystal, assets.Relic} {
		item, err := g.NewStack(world.Spec{Kind: kind})
		require.NoError(t, err)
		require.NoError(t, g.await(g.Send(me.ID(), scripts.Put{Item: item})))
	}
	deal := func(do func(world.Item, world.ID, string) (world.ID, error), kind string) error {
		request, err := do(me, merchant, kind)
		if err != nil {
			return err
		}
		return g.await(request)
	}
	require.ErrorIs(t, deal(assets.Sell, assets.Crystal), assets.ErrNotTrading)
	require.Equal(t, 1, holds(me, assets.Crystal))

	require.NoError(t, g.await(g.Send(merchant, assets.BeginTrade{With: me.ID()})))
	require.ErrorContains(t, deal(assets.Sell, assets.Relic), "does not deal in Relic")
	require.NoError(t, deal(assets.Sell, assets.Crystal))
	require.ErrorContains(t, deal(assets.Buy, assets.Potion), "takes 16 of Coin, and you have 15")
	require.NoError(t, deal(assets.Buy, assets.Bread))
	for kind, want := range map[string]int{assets.Relic: 1, assets.Crystal: 0, assets.Coin: 11, assets.Bread: 1} {
		assert.Equal(t, want, holds(me, kind), kind)
	}
}

func TestRabbitsMoveEveryTickAndKeepOutOfWater(t *testing.T) {
	g := play(t, 1)
	shore := g.me.Pos()
	for ; assets.Dry(g.World, shore.Add(2, 0)); shore.X++ {
		if int(shore.X)%256 == 0 {
			g.goTo(shore)
		}
	}
	g.goTo(shore)
	require.False(t, assets.Dry(g.World, shore.Add(2, 0)))
	rabbit, err := g.Spawn(world.Spec{Kind: assets.Rabbit, Pos: shore})
	require.NoError(t, err)
	g.step()
	for range 2000 {
		before := rabbit.Pos()
		g.step()
		require.NotEqual(t, before, rabbit.Pos())
		require.True(t, assets.Dry(g.World, rabbit.Pos()))
	}
	assert.Zero(t, testing.AllocsPerRun(50, func() { _ = g.Update() }))
}
