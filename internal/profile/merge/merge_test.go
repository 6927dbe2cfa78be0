package merge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/merge"
	"github.com/hinterland/hinterland/internal/profile/record"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/world/tile"
)

var home, away = wt.At(100, 100), wt.At(1e5, 100)

// fork plays two copies of a world apart, and returns the first with the second merged in.
func fork(t testing.TB, base *wt.Game, winner, loser func(*wt.Game)) *wt.Game {
	base.Run(2)
	settled := func(play func(*wt.Game)) func(*wt.Game) {
		return func(w *wt.Game) {
			play(w)
			w.Run(2)
		}
	}
	return forkAtOnce(t, base, settled(winner), settled(loser))
}

// forkAtOnce is fork, but saves each world with its last actions still on their way.
func forkAtOnce(t testing.TB, base *wt.Game, winner, loser func(*wt.Game)) *wt.Game {
	require.NoError(t, base.Close())
	share(t, base.Config.Store)
	other := base.Config
	other.Store, other.Seed = clone(t, base.Config.Store), 2
	for i, cfg := range []world.Config{base.Config, other} {
		w := wt.Open(t, cfg)
		w.Watch(home)
		w.Run(1 + i)
		[]func(*wt.Game){winner, loser}[i](w)
		require.NoError(t, w.Close())
	}
	require.NoError(t, mergeInto(t, base.Config.Store, other.Store))
	wt.Saved(t, base.Config.Store, "") // nothing is doubled
	w := wt.Open(t, base.Config)
	w.Watch(home)
	return w
}

func clone(t testing.TB, s store.Store) store.Store {
	var writes []store.Write
	require.NoError(t, s.Scan(t.Context(), "", func(e store.Entry) error {
		writes = append(writes, store.Write{Key: e.Key, Value: e.Value})
		return nil
	}))
	copied := store.NewMemory()
	require.NoError(t, copied.Commit(t.Context(), writes))
	return copied
}

// share gives a profile its first branch, as hosting it does.
func share(t testing.TB, s store.Store) {
	h := headerOf(t, s)
	h.Fork("first")
	h.Commit++
	_, err := journal.NewProfile(s).Commit(t.Context(), new(journal.Batch), h)
	require.NoError(t, err)
}

func headerOf(t testing.TB, s store.Store) record.Header {
	h, _, err := journal.NewProfile(s).Header(t.Context())
	require.NoError(t, err)
	return h
}

// upload passes a guest's changes to a new merge, and returns how many bytes that took.
func upload(t testing.TB, host, guest store.Store, inSteps bool) (m *merge.Merge, sent int, err error) {
	if m, err = merge.New(headerOf(t, host), headerOf(t, guest)); err != nil {
		return nil, 0, err
	}
	changes, err := merge.ListChanges(t.Context(), guest, headerOf(t, host))
	if inSteps && err == nil {
		m.StepEachPart()
		changes.ShrinkParts()
	}
	for err == nil {
		var part []byte
		if part, err = changes.Next(t.Context()); part == nil {
			break
		}
		sent += len(part)
		err = m.Add(part)
	}
	return m, sent, err
}

func mergeInto(t testing.TB, host, guest store.Store) error {
	m, _, err := upload(t, host, guest, false)
	if err == nil {
		_, _, err = m.Apply(t.Context(), host, headerOf(t, host))
	}
	return err
}

func begin(t testing.TB, land *wt.Land) *wt.Game {
	w := wt.Open(t, wt.Config(land))
	w.Watch(home)
	return w
}

func inside(w *wt.Game, chest world.ID) int { return wt.Script[scripts.Container](w, chest).Count("") }

func TestWhatEitherSideDestroyedStaysGoneEvenIfTheOtherChangedIt(t *testing.T) {
	land := new(wt.Land)
	authored := land.Add("Gem", "Authored", home)
	base := begin(t, land)
	plain, other, prized := base.Make("Gem", home).ID(), base.Make("Gem", home).ID(), base.Make("Gem", home).Ref().ID
	w := fork(t, base, func(w *wt.Game) {
		wt.Set(w, prized, wt.Purse{Gold: 1})
		require.NoError(t, w.Live(other).Destroy())
	}, func(w *wt.Game) {
		wt.Set(w, other, wt.Purse{Gold: 1})
		for _, id := range []world.ID{authored, plain, prized} {
			require.NoError(t, w.Live(id).Destroy())
		}
	})
	assert.Zero(t, w.Count("Gem"))
}

func TestWhatWasEatenOutOfAChestDoesNotComeBackWithIt(t *testing.T) {
	for _, guestEats := range []bool{false, true} {
		base := begin(t, new(wt.Land))
		bread, chest := base.Make("Bread", home).ID(), base.Make("Chest", home).ID()
		base.Ask(bread, scripts.PickUp{By: chest})
		plays := map[bool]func(*wt.Game){
			true:  func(w *wt.Game) { wt.Set(w, chest, scripts.Container{}) },
			false: func(w *wt.Game) { wt.Set(w, chest, wt.Purse{Gold: 1}) },
		}
		w := fork(t, base, plays[!guestEats], plays[guestEats])
		assert.Zero(t, inside(w, chest)+w.Count("Bread"))
	}
}

func TestItemPutInTwoChestsEndsInTheWinners(t *testing.T) {
	base := begin(t, new(wt.Land))
	gem, bread, a, b := base.Make("Gem", home).ID(), base.Make("Bread", home).ID(), base.Make("Chest", home).ID(), base.Make("Chest", home).ID()
	w := fork(t, base, func(w *wt.Game) { w.Ask(gem, scripts.PickUp{By: a}) }, func(w *wt.Game) {
		w.Ask(gem, scripts.PickUp{By: b})
		w.Ask(bread, scripts.PickUp{By: b})
	})
	assert.Equal(t, []int{1, 1, 0}, []int{inside(w, a), inside(w, b), w.Count("Gem") + w.Count("Bread")})
}

func TestWhatLosesItsContainerDrops(t *testing.T) {
	base := begin(t, new(wt.Land))
	gem, chest, cart := base.Make("Gem", home).ID(), base.Make("Chest", home).ID(), base.Make("Cart", home).Ref().ID
	var cargo world.ID
	w := fork(t, base, func(w *wt.Game) {
		wt.Set(w, chest, wt.Purse{Gold: 1})
		require.NoError(t, w.Live(cart).Destroy())
	}, func(w *wt.Game) {
		w.Ask(gem, scripts.PickUp{By: chest})
		cargo = w.MakeIn(w.Live(cart).ChildGroup(""), "Bread", home).ID()
	})
	assert.True(t, w.IsLive(gem) && w.IsLive(cargo) && !w.IsLive(cart))
	assert.Zero(t, inside(w, chest))
}

func TestCycleDrops(t *testing.T) {
	base := begin(t, new(wt.Land))
	a, b := base.Make("City", home).Ref().ID, base.Make("City", home).Ref().ID
	into := func(inner, outer world.ID) func(*wt.Game) {
		return func(w *wt.Game) { require.NoError(t, w.Live(inner).MoveInto(w.Live(outer).ChildGroup(""))) }
	}
	assert.Equal(t, 2, fork(t, base, into(a, b), into(b, a)).Count("City"))
}

func TestTileEditsJoin(t *testing.T) {
	set := func(value int32, xs ...float64) func(*wt.Game) {
		return func(w *wt.Game) {
			for _, x := range xs {
				require.NoError(t, w.SetTile("ground", wt.At(x, 0), tile.Fill{Value: value}))
			}
		}
	}
	w := fork(t, begin(t, &wt.Land{Paved: true}), set(2, 0, 16), set(3, 16, 32))
	for x, want := range map[float64]int32{0: 2, 16: 2, 32: 3} {
		fill, _ := w.TileAt("ground", wt.At(x, 0))
		assert.Equal(t, want, fill.Value)
	}
}

func TestARestoredCellStaysRestoredThroughAMerge(t *testing.T) {
	restore := func(x float64) func(*wt.Game) {
		return func(w *wt.Game) {
			_, err := w.EditTiles(world.TileEdit{Cells: []tile.Edit{{Layer: "ground", Pos: wt.At(x, 0), Restore: true}}})
			require.NoError(t, err)
		}
	}
	base := begin(t, &wt.Land{Paved: true})
	for _, x := range []float64{0, 16, 32} {
		require.NoError(t, base.SetTile("ground", wt.At(x, 0), tile.Fill{Value: 2}))
	}
	w := fork(t, base, restore(0), restore(16))
	for x, want := range map[float64]int32{0: 1, 16: 1, 32: 2} {
		fill, _ := w.TileAt("ground", wt.At(x, 0))
		assert.Equal(t, want, fill.Value)
	}
}

func TestItemThatTheLoserMovedLeavesItsOldChunk(t *testing.T) {
	base := begin(t, new(wt.Land))
	gem := base.Make("Gem", home).ID()
	w := fork(t, base, func(*wt.Game) {}, func(w *wt.Game) { require.NoError(t, w.Live(gem).MoveTo(away)) })
	assert.False(t, w.IsLive(gem))
	w.Watch(away)
	assert.True(t, w.IsLive(gem))
}

// sendGem puts a new gem on its way into a chest.
func sendGem(w *wt.Game, chest world.ID) world.ID {
	gem, err := w.NewStack(world.Spec{Kind: "Gem", Pos: home, Tracked: true})
	require.NoError(w.T, err)
	w.Send(chest, scripts.Put{Item: gem})
	return gem.ID
}

func TestItemInAnActionOfTheLosersDrops(t *testing.T) {
	base := begin(t, new(wt.Land))
	chest, gem := base.Make("Chest", home).ID(), world.ID{}
	w := forkAtOnce(t, base, func(*wt.Game) {}, func(w *wt.Game) { gem = sendGem(w, chest) })
	assert.True(t, w.IsLive(gem))
}

func TestActionThatTheLoserDeliveredNoLongerCarriesItsItem(t *testing.T) {
	base := begin(t, new(wt.Land))
	base.Watch(away)
	chest := base.Make("Chest", away).ID()
	sendGem(base, chest)
	visit := func(w *wt.Game) {
		w.Watch(away)
		w.Run(3)
	}
	w := forkAtOnce(t, base, func(*wt.Game) {}, visit)
	visit(w)
	assert.Equal(t, []int{1, 0}, []int{inside(w, chest), w.Count("Gem")})
}
