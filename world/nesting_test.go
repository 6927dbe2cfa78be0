package world_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/record"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// tent keeps its inside loaded for as long as it is live.
type tent struct{}

func (*tent) OnLoad(ctx *world.Ctx) { _ = ctx.Hold(ctx.Item().ChildGroup(""), "it is pitched") }

// spill puts what its item holds on the ground as it is destroyed, and leaves the container as it is.
type spill struct{ At world.Pos }

func (s *spill) OnDestroy(ctx *world.Ctx) {
	held, _ := world.Get[scripts.Container](ctx.Item())
	for item := range held.All() {
		_, _ = ctx.World().Place(item, s.At)
	}
}

// campsite is a game with a tent, and a chest inside that.
type campsite struct {
	*wt.Game
	tent, chest world.Item
}

func newCampsite(t *testing.T) campsite { return campsiteWith(t, wt.Config(nil)) }

func campsiteWith(t *testing.T, cfg world.Config) campsite {
	cfg.Kinds = append(cfg.Kinds,
		world.Kind{Name: "Tent", Scripts: []world.ScriptDef{world.Script("tent", tent{}), scripts.Portable{}.Script()}},
		world.Kind{Name: "Crate", Scripts: []world.ScriptDef{scripts.Container{}.Script(), world.Script("spill", spill{})}})
	c := campsite{Game: wt.Open(t, cfg)}
	c.Watch(world.Pos{})
	c.tent, c.chest = c.pitch()
	return c
}

func (c campsite) pitch() (tent, chest world.Item) {
	tent = c.Make("Tent", world.Pos{})
	c.Rest()
	chest = c.MakeIn(tent.ChildGroup(""), "Chest", world.Pos{})
	chest.Ref()
	c.Rest()
	return tent, chest
}

func (c campsite) collect(container, item world.Item) (err error) {
	require.NoError(c.T, world.Edit(container, func(held *scripts.Container, ctx *world.Ctx) { err = held.Collect(ctx, item) }))
	return err
}

func (c campsite) find(id world.ID) world.Status {
	lookup := c.Lookup(id)
	c.Rest()
	return lookup.Result().Status
}

// wantBothReachable checks that the tent and the chest are there after a restart.
func (c campsite) wantBothReachable() {
	c.Run(5)
	g := c.Restart()
	g.Watch(world.Pos{})
	for _, id := range []world.ID{c.tent.ID(), c.chest.ID()} {
		for steps := 0; !g.IsLive(id); steps++ {
			require.Less(c.T, steps, 5, "%v cannot be reached", id)
			found := g.Lookup(id)
			g.Rest()
			id = cmp.Or(found.Result().Holder, found.Result().Group.Owner)
		}
	}
}

func TestEveryWayIntoItselfIsRefused(t *testing.T) {
	for name, try := range map[string]func(campsite) error{
		"PickUp":   func(c campsite) error { return c.Ask(c.tent.ID(), scripts.PickUp{By: c.chest.ID()}).Err },
		"Collect":  func(c campsite) error { return c.collect(c.chest, c.tent) },
		"MoveInto": func(c campsite) error { return c.tent.MoveInto(c.chest.ChildGroup("")) },
		"Put": func(c campsite) error {
			taken, _ := c.tent.Take()
			return c.Ask(c.chest.ID(), scripts.Put{Item: taken}).Err
		},
		"Put of what holds it": func(c campsite) error {
			crate := c.Make("Crate", world.Pos{})
			require.NoError(c.T, c.collect(crate, c.tent))
			taken, _ := crate.Take()
			return c.Ask(c.chest.ID(), scripts.Put{Item: taken}).Err
		},
		"PlaceIn": func(c campsite) error {
			taken, _ := c.tent.Take()
			_, err := c.PlaceIn(c.chest.ChildGroup(""), taken, world.Pos{})
			_, _ = c.Place(taken, world.Pos{})
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCampsite(t)
			assert.ErrorIs(t, try(c), world.ErrCycle)
			c.wantBothReachable()
		})
	}
}

func TestTwoTentsCannotBePutInEachOther(t *testing.T) {
	c := newCampsite(t)
	other, otherChest := c.pitch()
	c.Send(c.tent.ID(), scripts.PickUp{By: otherChest.ID()})
	c.Send(other.ID(), scripts.PickUp{By: c.chest.ID()})
	c.Run(5)
	require.NoError(t, c.Verify())
	assert.Empty(t, c.Heard(world.Warning))
	c.wantBothReachable()
}

func TestVerifyFindsACycleThatAScriptHasMade(t *testing.T) {
	c := newCampsite(t)
	taken, err := c.tent.Take()
	require.NoError(t, err)
	require.NoError(t, world.Edit(c.chest, func(held *scripts.Container, _ *world.Ctx) { _ = held.Add(taken) }))
	assert.ErrorIs(t, c.Verify(), world.ErrCycle)
}

func TestTheCommitBreaksACycleThatAScriptHasMade(t *testing.T) {
	for wait := range 6 {
		for _, pinned := range []bool{false, true} {
			c := newCampsite(t)
			if pinned {
				c.Hold(c.tent.ChildGroup(""))
			}
			taken, _ := c.tent.Take()
			require.NoError(t, world.Edit(c.chest, func(held *scripts.Container, _ *world.Ctx) { _ = held.Add(taken) }))
			c.Run(wait)
			c.Save()
			c.Run(10)
			require.NoError(t, c.Verify())
			assert.Len(t, c.Heard(world.Warning), 1)
			assert.True(t, c.Live(c.chest.ID()).Group().Owner.IsZero(), "the chest is on the ground")
			c.Commit()
			assert.Len(t, wt.Saved(t, c.Config.Store, "Tent"), 1)
			c.wantBothReachable()
		}
	}
}

func TestAnItemTooLargeToSaveCostsOnlyItself(t *testing.T) {
	if wt.Runs(0, 1) == 0 {
		t.Skip("it takes half a gigabyte; set HINTERLAND_SOAK")
	}
	g := wt.Open(t, wt.Config(nil))
	g.Watch(world.Pos{})
	_, err := g.Spawn(world.Spec{Kind: "Cart", Props: world.Props{"load": make([]byte, record.MaxItemSize)}})
	require.NoError(t, err)
	g.Make("Gem", world.Pos{})
	g.Commit()
	g.Run(1)
	assert.Len(t, g.Heard(world.Warning), 1)
	assert.Len(t, wt.Saved(t, g.Config.Store, "Gem"), 1)
}

func TestDestroyingAContainerDestroysTheGroupsOfWhatItHolds(t *testing.T) {
	for _, pinned := range []bool{false, true} {
		c := newCampsite(t)
		if pinned {
			c.Hold(c.tent.ChildGroup(""))
		}
		c.Commit()
		outer := c.Make("Chest", world.Pos{})
		require.NoError(t, c.collect(outer, c.tent))
		require.NoError(t, outer.Destroy())
		c.Commit()
		c.Run(5)
		assert.False(t, c.chest.Live())
		assert.Equal(t, world.StatusGone, c.find(c.chest.ID()))
		assert.Empty(t, wt.Saved(t, c.Config.Store, "Chest"))
	}
}

func TestWhatADestroyedContainerSpillsKeepsItsGroups(t *testing.T) {
	for _, at := range []world.Pos{{}, wt.At(1e5, 0)} {
		c := newCampsite(t)
		crate := c.Make("Crate", world.Pos{}, spill{At: at})
		require.NoError(t, c.collect(crate, c.tent))
		c.Rest()
		c.Commit()
		require.NoError(t, crate.Destroy())
		g := c.Restart()
		g.Watch(at)
		assert.True(t, g.IsLive(c.tent.ID()) && g.IsLive(c.chest.ID()), "spilt at %v", at)
	}
}

func TestAnItemSentToADoomedChestDropsOnce(t *testing.T) {
	for commits := range 4 {
		c := newCampsite(t)
		gem, err := c.NewStack(world.Spec{Kind: "Gem"})
		require.NoError(t, err)
		c.Send(c.chest.ID(), scripts.Put{Item: gem})
		if commits&1 != 0 {
			c.Commit()
		}
		require.NoError(t, c.tent.Destroy())
		if commits&2 != 0 {
			c.Commit()
		}
		c.Run(3)
		assert.True(t, c.IsLive(gem.ID))
		assert.Empty(t, c.Heard(world.Warning))
		c.Commit()
		assert.Len(t, wt.Saved(t, c.Config.Store, "Gem"), 1)
	}
}

func TestEventsUnderSettleAreBoundedAndStillPairUp(t *testing.T) {
	g := wt.Open(t, wt.Config(nil))
	for range 1000 {
		g.Make("Cart", world.Pos{})
	}
	var pin *world.Pin
	for i := range 201 {
		if i%2 == 0 {
			pin = g.Hold(g.ChunkAt(world.Pos{}, 0))
		} else {
			pin.Release()
		}
		require.NoError(t, g.Settle(t.Context()))
	}
	g.Rest()
	assert.Less(t, len(g.Log), 80_000)
	assert.Len(t, g.Heard(world.Warning), 1)
	added := map[world.Handle]bool{}
	for _, e := range g.Log {
		if e.Type == world.ItemAdded || e.Type == world.ItemRemoved {
			require.Equal(t, e.Type == world.ItemRemoved, added[e.Handle])
			added[e.Handle] = e.Type == world.ItemAdded
		}
	}
	for item := range g.All() {
		require.True(t, added[item.Handle()])
	}
	assert.Len(t, g.Heard(world.ItemAdded), len(g.Heard(world.ItemRemoved))+1000)
}

func TestWhatLeavesAPackedTentWhileItsBagsEndIsBeingSavedIsKeptWhole(t *testing.T) {
	for _, rescue := range []bool{false, true} {
		cfg := wt.Config(nil)
		cfg.WorkBudget = 20 // so that a commit takes some frames
		c := campsiteWith(t, cfg)
		c.Hold(c.tent.ChildGroup(""))
		gem := c.MakeIn(c.chest.ChildGroup(""), "Gem", world.Pos{}).ID()
		c.Rest()
		c.Commit()
		require.False(t, c.IsLive(gem))

		bag := c.Make("Chest", world.Pos{})
		require.NoError(t, c.collect(bag, c.tent))
		require.NoError(t, bag.Destroy())
		for range 200 {
			c.Make("Cart", world.Pos{})
		}
		saving := c.Save()
		c.Run(2)
		require.False(t, saving.Done())
		if rescue {
			require.NoError(t, c.chest.MoveInto(world.GroupKey{}))
		}
		c.Until("it is saved", saving.Done)
		c.Commit()
		_, kept := wt.Locations(t, c.Config.Store)[gem]
		assert.Equal(t, rescue, kept)
	}
}

func TestDestroyingATownTakesWhatWasSavedInItsUntouchedHouses(t *testing.T) {
	for name, furnish := range map[string]func(g *wt.Game, cellar world.GroupKey, chest world.ID){
		"posted": func(g *wt.Game, cellar world.GroupKey, _ world.ID) { g.MakeIn(cellar, "Gem", world.Pos{}) },
		"moved": func(g *wt.Game, cellar world.GroupKey, _ world.ID) {
			require.NoError(g.T, g.Make("Gem", world.Pos{}).MoveInto(cellar))
		},
		"changed": func(g *wt.Game, cellar world.GroupKey, chest world.ID) {
			defer g.Hold(cellar).Release()
			g.Rest()
			require.NoError(g.T, g.Live(chest).MoveTo(wt.At(1, 1)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			land := new(wt.Land)
			town := land.Add("Cart", "Town", world.Pos{})
			street := land.AddIn(wigroup.ChildKey(town, ""), "Cart", "Street", world.Pos{})
			house := land.AddIn(wigroup.ChildKey(street, ""), "Cart", "House", world.Pos{})
			cellar := wigroup.ChildKey(house, "")
			chest := land.AddIn(cellar, "Chest", "Chest", world.Pos{})
			g := wt.Open(t, wt.Config(land))
			g.Watch(world.Pos{})
			for _, owner := range []world.ID{town, street} {
				g.Hold(wigroup.ChildKey(owner, ""))
				g.Rest()
			}
			furnish(g, cellar, chest)

			g = g.Restart()
			g.Watch(world.Pos{})
			require.NotContains(t, wt.Locations(t, g.Config.Store), town)
			require.NoError(t, g.Live(town).Destroy())
			g.Commit()
			assert.Empty(t, wt.Locations(t, g.Config.Store))
		})
	}
}
