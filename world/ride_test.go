package world_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
)

var quay = wt.At(100, 100)

func TestCargoKeepsItsOffsetThroughSpacesAndOtherKindsLeaveTheirs(t *testing.T) {
	w := wt.Open(t, wt.Config(new(wt.Land)))
	v := w.Watch(quay)
	ferry, district := w.Make("Boat", quay), w.Make("District", quay)
	dinghy := w.MakeIn(ferry.ChildGroup(""), "Boat", quay.Add(10, 0))
	gem := w.MakeIn(dinghy.ChildGroup(""), "Gem", quay.Add(10, 3))
	cabin := w.MakeIn(ferry.ChildGroup(""), "Gem", world.Pos{Space: "cabin", X: 1})
	w.Rest()
	stall := w.MakeIn(district.ChildGroup(""), "Gem", quay)

	sea := world.Pos{Space: "sea", X: 9000, Y: -40}
	require.NoError(t, ferry.MoveTo(sea))
	require.NoError(t, district.MoveTo(quay.Add(5, 5)))
	assert.Equal(t, sea.Add(10, 3), gem.Pos())
	assert.Equal(t, world.Pos{Space: "cabin", X: 1}, cabin.Pos(), "it is in a space of its own")
	assert.Equal(t, quay, stall.Pos())

	require.NoError(t, gem.MoveTo(sea.Add(12, 3)))
	w.Go(v, sea)
	w = w.Restart()
	w.Watch(sea)
	require.NoError(t, w.Live(ferry.ID()).MoveTo(sea.Add(1, 1)))
	assert.Equal(t, sea.Add(13, 4), w.Live(gem.ID()).Pos())
	carrier, _ := w.Live(gem.ID()).Carrier()
	assert.Equal(t, dinghy.ID(), carrier.ID())

	require.NoError(t, w.Live(gem.ID()).Alight())
	require.NoError(t, w.Live(ferry.ID()).MoveTo(sea))
	assert.Equal(t, sea.Add(13, 4), w.Live(gem.ID()).Pos())
}

func TestCargoThatIsNotLoadedIsNotLeftBehind(t *testing.T) {
	land := new(wt.Land)
	boat := land.Add("Boat", "Boat", quay)
	hold := wigroup.ChildKey(boat, "hold")
	ballast, anchor := land.AddIn(hold, "Gem", "Ballast", quay.Add(0, 4)), land.AddIn(hold, "Gem", "Anchor", quay.Add(8, 0))
	w := wt.Open(t, wt.Config(land))
	w.Watch(quay)
	pin := w.Hold(hold)
	w.Rest()
	require.NoError(t, w.Live(boat).MoveTo(quay.Add(-5, 0)))
	require.NoError(t, w.Live(anchor).MoveTo(quay.Add(8, 0))) // to where it was authored, but not on the boat
	pin.Release()
	w.Rest()
	posted, err := w.SpawnIn(hold, world.Spec{Kind: "Gem", Pos: quay})
	require.NoError(t, err)

	stack, err := w.Live(boat).Take()
	require.NoError(t, err)
	lake := wt.At(300, 300)
	_, err = w.Place(stack, lake)
	require.NoError(t, err)
	w.Commit()

	w = w.Crash()
	w.Watch(lake)
	w.Hold(hold)
	w.Rest()
	assert.Equal(t, lake.Add(0, 4), w.Live(ballast).Pos())
	assert.Equal(t, lake.Add(13, 0), w.Live(anchor).Pos())
	assert.Equal(t, lake.Add(5, 0), w.Live(posted.ID()).Pos())
}

func TestAVoyageSavesOnlyTheCarrier(t *testing.T) {
	w := wt.Open(t, wt.Config(new(wt.Land)))
	w.Watch(quay)
	boat := w.Make("Boat", quay)
	gem := w.MakeIn(boat.ChildGroup(""), "Gem", quay.Add(3, 0))
	gem.Ref()
	w.Rest()
	w.Commit()
	before := wt.Saved(t, w.Config.Store, "Gem")
	require.NoError(t, boat.MoveTo(quay.Add(50, 0)))
	w.Commit()
	assert.Equal(t, before, wt.Saved(t, w.Config.Store, "Gem"))

	w = w.Crash()
	lookup := w.Lookup(gem.ID())
	w.Watch(wt.At(1e5, 0))
	assert.Equal(t, quay.Add(53, 0), lookup.Result().Item.Pos)
	w.Watch(quay)
	assert.Equal(t, quay.Add(53, 0), w.Live(gem.ID()).Pos())
}

func TestAPatchMovesCargoThatPlayHasNotMovedOnDeck(t *testing.T) {
	build := func(offset float64) (*wt.Land, world.ID, world.ID) {
		land := new(wt.Land)
		boat := land.Add("Boat", "Boat", quay)
		return land, boat, land.AddIn(wigroup.ChildKey(boat, ""), "Gem", "Gem", quay.Add(offset, 0))
	}
	land, boat, gem := build(3)
	w := wt.Open(t, wt.Config(land))
	w.Watch(quay)
	require.NoError(t, w.Live(boat).MoveTo(quay.Add(0, 20.1)))
	wt.Set(w, gem, wt.Purse{Gold: 7})
	require.NoError(t, w.Live(boat).MoveTo(quay.Add(0, 40)))

	w.Config.Source, _, _ = build(6)
	w = w.Restart()
	w.Watch(quay)
	assert.Equal(t, quay.Add(6, 40), w.Live(gem).Pos())
	assert.Equal(t, 7, wt.Script[wt.Purse](w, gem).Gold)
}

func TestAPlayerWhoLogsOutAboardReturnsAboard(t *testing.T) {
	w := wt.Open(t, wt.Config(new(wt.Land)))
	me := w.Play(quay.Add(2, 0))
	boat := w.Make("Boat", quay)
	require.NoError(t, me.Avatar().Board(boat))
	require.NoError(t, boat.MoveTo(quay.Add(30, 0)))
	require.NoError(t, me.MoveTo(me.Pos().Add(0, 1)))
	assert.Equal(t, quay.Add(32, 1), me.Pos())
	me.Remove()
	w.Rest()

	w.Watch(quay)
	sea := world.Pos{Space: "sea", X: 1e5}
	require.NoError(t, w.Live(boat.ID()).MoveTo(sea))
	w = w.Restart()
	me = w.Play(quay)
	assert.Equal(t, sea.Add(2, 1), me.Pos())
	carrier, _ := me.Avatar().Carrier()
	assert.Equal(t, w.Live(boat.ID()), carrier)

	require.NoError(t, me.Avatar().Alight())
	require.NoError(t, carrier.MoveTo(sea.Add(9, 9)))
	assert.Equal(t, sea.Add(2, 1), me.Pos())
}

func TestARiderIsSetDownWhenTheCarrierGoes(t *testing.T) {
	for name, end := range map[string]func(w *wt.Game, me *world.Viewer, boat world.Item) *world.Viewer{
		"walking off": func(_ *wt.Game, me *world.Viewer, _ world.Item) *world.Viewer {
			require.NoError(t, me.MoveTo(quay.Add(500, 0)))
			return me
		},
		"sinking": func(_ *wt.Game, me *world.Viewer, boat world.Item) *world.Viewer {
			require.NoError(t, boat.Destroy())
			return me
		},
		"sinking while away": func(w *wt.Game, me *world.Viewer, boat world.Item) *world.Viewer {
			w.Watch(quay)
			me.Remove()
			w.Rest()
			require.NoError(t, boat.Destroy())
			return w.Play(quay)
		},
	} {
		w := wt.Open(t, wt.Config(new(wt.Land)))
		me, boat := w.Play(quay), w.Make("Boat", quay)
		require.NoError(t, me.Avatar().Board(boat))
		_, rides := end(w, me, boat).Avatar().Carrier()
		assert.False(t, rides, name)
	}
}

func TestBoardingSaysWhyNot(t *testing.T) {
	w := wt.Open(t, wt.Config(new(wt.Land)))
	me, boat := w.Play(quay).Avatar(), w.Make("Boat", quay)
	assert.ErrorContains(t, me.Board(w.Make("Chest", quay)), "does not have Carries")
	assert.ErrorContains(t, me.Board(w.Make("Boat", quay.Add(200, 0))), "further away than 100")
	assert.ErrorIs(t, me.Board(world.Item{}), world.ErrStale)
	assert.ErrorIs(t, boat.Board(boat), world.ErrCycle)
}
