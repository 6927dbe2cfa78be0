package merge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/journal"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
)

func TestWhatOneSidePutInAnUntrackedItemThatTheOtherDestroyedDrops(t *testing.T) {
	for _, hostDestroys := range []bool{false, true} {
		base := begin(t, new(wt.Land))
		cart, gem := base.Make("Cart", home).ID(), base.Make("Gem", home).ID()
		plays := []func(*wt.Game){
			func(w *wt.Game) { require.NoError(t, w.Live(gem).MoveInto(w.Live(cart).ChildGroup(""))) },
			func(w *wt.Game) { require.NoError(t, w.Live(cart).Destroy()) },
		}
		if hostDestroys {
			plays[0], plays[1] = plays[1], plays[0]
		}
		w := fork(t, base, plays[0], plays[1])
		assert.False(t, w.IsLive(cart))
		assert.Equal(t, wigroup.Chunk, w.Live(gem).Group().Class)
		found := w.Lookup(cart)
		w.Commit()
		assert.Equal(t, world.StatusGone, found.Result().Status)
	}
}

func TestAnItemThatEitherSideTracksStaysTracked(t *testing.T) {
	for _, hostTracks := range []bool{false, true} {
		base := begin(t, new(wt.Land))
		cart := base.Make("Cart", home).ID()
		move := func(w *wt.Game) { require.NoError(t, w.Live(cart).MoveTo(home.Add(1, 0))) }
		fill := func(w *wt.Game) { w.MakeIn(w.Live(cart).ChildGroup(""), "Gem", home) }
		host, guest := move, fill
		if hostTracks {
			host, guest = fill, move
		}
		w := fork(t, base, host, guest)
		require.Len(t, wt.Saved(t, w.Config.Store, "Gem"), 1)
		require.NoError(t, w.Live(cart).Destroy())
		w.Commit()
		assert.Empty(t, wt.Saved(t, w.Config.Store, "Gem"))
	}
}

func TestAMergeFindsTheHostsDoomedGroupsGone(t *testing.T) {
	base := begin(t, new(wt.Land))
	house := base.Make("Cart", home)
	id, chunk, room := house.ID(), house.Group(), house.ChildGroup("")
	bed := base.MakeIn(room, "Gem", home).ID()
	cart, err := base.SpawnIn(room, world.Spec{Kind: "Cart", Pos: home, Tracked: true})
	require.NoError(t, err)
	require.NoError(t, base.Close())
	host, apart := base.Config.Store, base.Config
	share(t, host)

	apart.Store, apart.Seed = clone(t, host), 2
	w := wt.Open(t, apart)
	w.Watch(home)
	w.Hold(room)
	w.Rest()
	gem := w.MakeIn(wigroup.ChildKey(cart.ID(), ""), "Gem", home).ID()
	require.NoError(t, w.Live(bed).MoveTo(home.Add(1, 0)))
	require.NoError(t, w.Close())

	h, b := headerOf(t, host), new(journal.Batch)
	h.Fork("host")
	h.Commit++
	b.Remove(chunk, id, journal.Removal{Indexed: true})
	b.Destroy(id)
	b.Spare(func(wigroup.Key) bool { return true })
	_, err = journal.NewProfile(host).Commit(t.Context(), b, h)
	require.NoError(t, err)

	require.NoError(t, mergeInto(t, host, apart.Store))
	assert.Equal(t, map[world.ID]wt.Location{gem: {Kind: "Gem"}}, wt.Locations(t, host))
}
