package world_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/worlditem"
)

func TestMovingItemKeepsItsHandleAndChangesChunkPastAMargin(t *testing.T) {
	w := wt.Open(t, wt.Config(nil))
	w.Watch(home)
	gem := w.Make("Gem", home)
	for _, step := range []struct{ x, chunk float64 }{{260, 0}, {280, 256}, {250, 256}, {230, 0}} {
		require.NoError(t, gem.MoveTo(wt.At(step.x, 100)))
		assert.Equal(t, w.ChunkAt(wt.At(step.chunk, 100), 0), gem.Group(), "at %v", step.x)
	}
}

func TestItemMovedOutOfReachTakesItsGroupsAlong(t *testing.T) {
	w := wt.Open(t, wt.Config(nil))
	v := w.Watch(home)
	city := w.Make("City", home)
	w.Rest()
	loaf := w.MakeIn(city.ChildGroup(""), "Bread", home)
	require.NoError(t, city.MoveTo(away))
	w.Rest()
	assert.False(t, city.Live() || loaf.Live())

	w.Go(v, away)
	assert.Equal(t, city.ChildGroup(""), w.Live(loaf.ID()).Group())
}

func TestStackItemConvertsBackWithoutLoss(t *testing.T) {
	w := wt.Open(t, wt.Config(nil))
	w.Watch(home)
	look := world.Look{Bounds: worlditem.XYWH(0, 0, 4, 4), Layer: 2}
	gem, err := w.Spawn(world.Spec{Kind: "Gem", Name: "Star", Pos: home, Radius: 20, Look: &look, Props: world.Props{"gold": 4, "cut": "oval"}})
	require.NoError(t, err)
	s, err := gem.Take()
	require.NoError(t, err)
	require.False(t, gem.Live())
	peeked, _ := world.Peek[wt.Purse](w.World, s)
	assert.Equal(t, 4, peeked.Gold)

	back, err := w.Place(s, home)
	require.NoError(t, err)
	assert.Equal(t, []any{gem.ID(), "Star", 20.0, look, "oval"}, []any{back.ID(), back.Name(), back.Radius(), back.Look(), back.Props()["cut"]})
	assert.Equal(t, world.Props{"Gold": int64(4)}, back.Fields()["purse"])
	_, err = w.Place(s, home)
	assert.ErrorContains(t, err, "live already")
}

func TestDestroyTakesChildGroupsLoadedOrNot(t *testing.T) {
	for _, loaded := range []bool{true, false} {
		w := wt.Open(t, wt.Config(nil))
		w.Watch(home)
		cart := w.Make("Cart", home)
		pin := w.Hold(cart.ChildGroup("hold"))
		crate := w.MakeIn(cart.ChildGroup("hold"), "Cart", home)
		gem, err := w.SpawnIn(crate.ChildGroup(""), world.Spec{Kind: "Gem", Pos: home, Tracked: true})
		require.NoError(t, err)
		if !loaded {
			pin.Release()
		}
		w.Rest()
		w.Commit()

		require.NoError(t, cart.Destroy())
		lookup := w.Lookup(gem.ID())
		w.Rest()
		assert.False(t, crate.Live())
		assert.Equal(t, world.StatusGone, lookup.Result().Status)
		assert.Empty(t, wt.Saved(t, w.Config.Store, "Gem"))
	}
}

func TestGroupsCannotFormACycle(t *testing.T) {
	w := wt.Open(t, wt.Config(nil))
	w.Watch(home)
	outer := w.Make("Cart", home)
	w.Hold(outer.ChildGroup(""))
	inner := w.MakeIn(outer.ChildGroup(""), "Cart", home)
	assert.ErrorContains(t, outer.MoveInto(inner.ChildGroup("")), "within itself")

	s, err := outer.Take()
	require.NoError(t, err)
	_, err = w.PlaceIn(inner.ChildGroup(""), s, home)
	assert.ErrorContains(t, err, "within itself")
}

func TestLookupTellsUnloadedFromDestroyed(t *testing.T) {
	land := new(wt.Land)
	untouched := land.Add("Gem", "Untouched", away)
	w := wt.Open(t, wt.Config(land))
	v := w.Play(home)
	stored, held, gone, eaten, unknown := w.Make("Gem", home), w.Make("Gem", home), w.Make("Gem", home), w.Make("Gem", home), w.Make("Gem", home)
	for _, item := range []world.Item{stored, held, gone, eaten} {
		item.Ref()
	}
	w.Ask(held.ID(), scripts.PickUp{By: v.Avatar().ID()})
	w.Run(1)
	require.NoError(t, gone.Destroy())
	_, err := eaten.Take()
	require.NoError(t, err)
	w.Go(v, wt.At(-9000, 0))

	want := map[world.ID]world.Status{
		v.Avatar().ID(): world.StatusLive, stored.ID(): world.StatusStored, held.ID(): world.StatusHeld, gone.ID(): world.StatusGone,
		eaten.ID(): world.StatusGone, untouched: world.StatusUntouched, unknown.ID(): world.StatusUnknown,
	}
	loads := w.Stats().GroupsLoaded
	for id, status := range want {
		l := w.Lookup(id)
		w.Until("it is found", func() bool { return l.Result().Status != world.StatusSearching })
		assert.Equal(t, status, l.Result().Status)
		if status == world.StatusStored {
			assert.Equal(t, home, l.Result().Item.Pos)
		}
	}
	assert.Equal(t, loads, w.Stats().GroupsLoaded)
}

func TestPlayerReturnsWhereTheyLeftWithTheirBelongings(t *testing.T) {
	w := wt.Open(t, wt.Config(nil))
	v := w.Play(home)
	wt.Set(w, v.Avatar().ID(), wt.Purse{Gold: 12})
	score := w.MakeIn(wigroup.SharedKey(), "Gem", home).ID()
	w.Go(v, away)
	_, err := w.AddPlayer(context.Background(), "hero", world.Spec{Kind: "Player"})
	require.ErrorContains(t, err, "in the world already")
	require.Error(t, v.Avatar().Destroy())

	w = w.Restart()
	assert.True(t, w.IsLive(score), "the shared group is there from the start")
	v = w.Play(home)
	avatar := v.Avatar()
	assert.Equal(t, away, v.Pos())
	assert.Equal(t, 12, wt.Script[wt.Purse](w, avatar.ID()).Gold)
	v.Remove()
	w.Rest()
	assert.False(t, avatar.Live())
}

func TestQueriesKeepTheirOrderAndAllowChanges(t *testing.T) {
	w := wt.Open(t, wt.Config(nil))
	w.Watch(home)
	low, high, roof := w.Make("Gem", home.Add(0, 9)), w.Make("Bread", home.Add(0, -5)), w.Make("Gem", home.Add(-60, -60))
	require.NoError(t, roof.SetLook(world.Look{Bounds: worlditem.XYWH(0, 0, 55, 55), Layer: 1}))
	w.Make("Gem", home.Add(30, 0))
	area := world.Rect{Min: home.Vec(), Max: home.Vec()}.Grow(10)
	assert.Equal(t, []world.Item{high, low, roof}, slices.Collect(w.Items("", area)))
	assert.Equal(t, []world.Item{high, low}, slices.Collect(w.Near(home, 10)))
	assert.Equal(t, []world.Item{low}, slices.Collect(world.Near[wt.Purse](w.World, home, 10)))

	var seen []world.Item
	for item := range w.Items("", area) {
		seen = append(seen, item)
		_ = low.Destroy()
		w.Make("Bread", home)
		assert.NotEmpty(t, slices.Collect(w.Near(home, 1)))
	}
	assert.Equal(t, []world.Item{high, roof}, seen)
}

func TestSmoothPosSpansTheLastTickOnly(t *testing.T) {
	w := wt.Open(t, wt.Config(nil))
	w.Watch(home)
	gem := w.Make("Gem", home)
	require.NoError(t, gem.MoveTo(home.Add(8, 0)))
	w.Run(1)
	assert.Equal(t, home.Add(2, 0), gem.SmoothPos(0.25))
	w.Run(1)
	assert.Equal(t, home.Add(8, 0), gem.SmoothPos(0.25))
	require.NoError(t, gem.MoveTo(home.Add(200, 0)))
	w.Run(1)
	assert.Equal(t, home.Add(200, 0), gem.SmoothPos(0.25), "a leap is not smoothed")
}

func TestBadInputIsRefusedAndChangesNothing(t *testing.T) {
	w := wt.Open(t, wt.Config(nil))
	v := w.Watch(home)
	gem := w.Make("Gem", home)
	w.Commit()
	nan := wt.At(math.NaN(), 0)
	spawn := func(spec world.Spec) error { _, err := w.Spawn(spec); return err }
	_, errViewer := w.AddViewer("v", nan)
	_, errJump := v.Jump(nan)
	_, errTravel := v.Travel(world.Route{Via: []world.Pos{away}, Speed: -1})
	_, errPin := w.Pin(wigroup.ChildKey(worlditem.AuthoredID("nobody"), ""), "")
	_, errArea := w.PinArea("", worlditem.XYWH(0, 0, 1e9, 1e9), "")
	for want, errs := range map[string][]error{
		"position (NaN, 0)":   {gem.MoveTo(nan), v.MoveTo(nan), errViewer, errJump, spawn(world.Spec{Kind: "Gem", Pos: nan})},
		"radius -1":           {gem.SetRadius(-1), spawn(world.Spec{Kind: "Gem", Radius: -1})},
		"raise Config.Levels": {gem.SetRadius(1e6)},
		"not in Config.Kinds": {spawn(world.Spec{Kind: "Gme"})},
		"not one of":          {spawn(world.Spec{Kind: "Gem", Scripts: []any{wt.Mule{}}})},
		"view distance 0":     {w.SetViewDistance(0)},
		"speed -1":            {errTravel},
		"not loaded":          {errPin},
		"65536 chunks":        {errArea},
	} {
		for _, err := range errs {
			assert.ErrorContains(t, err, want)
		}
	}
	assert.Equal(t, []any{1, 0, home, home}, []any{w.Stats().Items, w.Stats().Backlog, gem.Pos(), v.Pos()})
}

type wrongHook struct{}

func (*wrongHook) Tick() {}

func TestBadKindsAreRefusedByName(t *testing.T) {
	type unsavable struct{ C chan int }
	for want, kinds := range map[string][]world.Kind{
		"declared twice":   {{Name: "A"}, {Name: "A"}},
		"radius -3":        {{Name: "A", ActiveRadius: -3}},
		"method Tick is a": hero(world.Script("s", wrongHook{})),
		"field C":          hero(world.Script("s", unsavable{})),
		"not a struct":     hero(world.Script("s", &wt.Purse{})),
		"to version 2":     hero(world.Script("s", wt.Purse{}, world.Migrate[wt.Purse](2, nil))),
	} {
		_, err := world.Open(world.Config{Kinds: kinds})
		assert.ErrorContains(t, err, want)
	}
}

func TestBadAuthoredItemIsLeftOutWithAWarning(t *testing.T) {
	land := new(wt.Land)
	land.AddSpec(world.GroupKey{}, world.Spec{Kind: "Gem", Pos: home})
	land.AddSpec(world.GroupKey{}, world.Spec{ID: worlditem.AuthoredID("a"), Kind: "Gem", Pos: home, Radius: -1})
	sign := land.AddSpec(world.GroupKey{}, world.Spec{ID: worlditem.AuthoredID("b"), Kind: "Sign", Pos: home, Props: world.Props{"text": "hi"}})
	w := wt.Open(t, wt.Config(land))
	w.Watch(home)
	assert.Len(t, w.Heard(world.Warning), 2)
	assert.Equal(t, 1, w.Stats().Items)
	assert.Equal(t, world.Props{"text": "hi"}, w.Live(sign).Props())
}

func TestCheckCatchesAWriteThroughACopy(t *testing.T) {
	type list struct{ Values []int }
	cfg := wt.Config(nil)
	cfg.Kinds, cfg.Check = hero(world.Script("list", list{Values: []int{1}})), true
	w := wt.Open(t, cfg)
	w.Watch(home)
	item := w.Make("Hero", home)
	require.NoError(t, world.Edit(item, func(l *list, _ *world.Ctx) { l.Values[0] = 2 }))
	w.Run(1)
	wt.Script[list](w, item.ID()).Values[0] = 3
	assert.ErrorContains(t, w.Update(), "Hero-0")
}
