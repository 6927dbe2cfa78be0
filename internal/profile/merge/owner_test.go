package merge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
		assert.Contains(t, []world.Status{world.StatusGone, world.StatusUnknown}, found.Result().Status)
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
