package world_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/world/tiled"
)

func found(w *wt.Game, s *world.Search) []world.Found {
	w.T.Helper()
	w.Rest()
	require.True(w.T, s.Done())
	items, err := s.Result()
	require.NoError(w.T, err)
	return items
}

func TestASearchAgreesWithAListThatKnowsEverything(t *testing.T) {
	for seed := range uint64(wt.Runs(4, 300)) {
		r, land, gems := rand.New(rand.NewPCG(seed, 0)), new(wt.Land), make(map[world.ID]world.Pos)
		somewhere := func() world.Pos { return wt.At(r.NormFloat64()*2e4, r.NormFloat64()*2e4) }
		var ids []world.ID
		for i := range 40 {
			at := somewhere()
			ids = append(ids, land.Add("Gem", fmt.Sprint("Gem", i), at))
			gems[ids[i]] = at
		}
		w := wt.Open(t, wt.Config(land))
		me := w.Play(wt.At(0, 0))
		for range 30 {
			id := ids[r.IntN(len(ids))]
			if at, stands := gems[id]; stands {
				w.Go(me, at)
				delete(gems, id)
				switch r.IntN(4) {
				case 0:
					require.NoError(t, w.Live(id).Destroy())
				case 1:
					require.NoError(t, w.Ask(id, scripts.PickUp{By: me.Avatar().ID()}).Err)
					w.Run(2)
				default:
					gems[id] = somewhere()
					require.NoError(t, w.Live(id).MoveTo(gems[id]))
				}
			}
			at := somewhere()
			ids = append(ids, w.Make("Gem", at).ID())
			gems[ids[len(ids)-1]] = at
			if r.IntN(10) == 0 {
				w = w.Restart()
				me = w.Play(at)
			}
			w.Rest()

			near, within, most, loads := somewhere(), r.Float64()*6e4, 1+r.IntN(6), w.Stats().GroupsLoaded
			want := slices.DeleteFunc(slices.Clone(ids), func(id world.ID) bool { at, stands := gems[id]; return !stands || at.Dist(near) > within })
			slices.SortFunc(want, func(a, b world.ID) int { return int(1e6 * (gems[a].Dist(near) - gems[b].Dist(near))) })
			got := found(w, w.FindNearest("Gem", near, within, most))
			require.Len(t, got, min(most, len(want)), "seed %d", seed)
			for i, f := range got {
				require.Equal(t, want[i], f.ID, "seed %d", seed)
				require.Equal(t, gems[f.ID], f.Pos)
			}
			require.Len(t, found(w, w.FindIn("Gem", "", world.Rect{}.Grow(1e6))), len(gems))
			require.Equal(t, loads, w.Stats().GroupsLoaded)
		}
	}
}

func TestASearchFollowsCargoAndForgetsWhatWentWithItsOwner(t *testing.T) {
	land := new(wt.Land)
	district := land.Add("District", "Docks", quay)
	land.AddIn(wigroup.ChildKey(district, ""), "Gem", "Stall", quay.Add(1, 0))
	w := wt.Open(t, wt.Config(land))
	everywhere := func() []world.Found { return found(w, w.FindNearest("Gem", quay, 1e6, 9)) }
	require.Equal(t, "Stall", everywhere()[0].Name)

	w.Watch(quay)
	require.NoError(t, w.Live(district).Destroy())
	boat := w.Make("Boat", quay)
	cargo := w.MakeIn(boat.ChildGroup(""), "Gem", quay.Add(3, 0))
	require.Len(t, everywhere(), 1)
	require.NoError(t, boat.MoveTo(quay.Add(0, 90)))
	assert.Equal(t, []world.Found{{ID: cargo.ID(), Name: cargo.Name(), Pos: quay.Add(3, 90)}}, everywhere())
}

func TestAMapAnswersASearchFromItsFile(t *testing.T) {
	const tmx = `<map orientation="orthogonal" width="900" height="9" tilewidth="16" tileheight="16"><objectgroup>
		<object id="1" name="Far" type="Jewel" x="14000" y="9"/><object id="2" name="Near" type="Gem" x="900" y="9" width="5000" height="9"/>
		<object id="3" type="Chest" x="5" y="5"/></objectgroup></map>`
	cfg := wt.Config(tiled.Source(fstest.MapFS{"m.tmx": {Data: []byte(tmx)}}, "m.tmx"))
	cfg.Kinds = []world.Kind{{Name: "Gem", FormerNames: []string{"Jewel"}, Findable: true}}
	w := wt.Open(t, cfg)
	got := found(w, w.FindNearest("Gem", world.Pos{}, 1e9, 5))
	require.Len(t, got, 2)
	assert.Equal(t, []string{"Near", "Far"}, []string{got[0].Name, got[1].Name})
}

type failingFinder struct{ *wt.Land }

func (failingFinder) Find(context.Context, string, string, world.Rect) ([]world.Listing, error) {
	panic("no map of that")
}

func TestABadSearchSaysWhy(t *testing.T) {
	w := wt.Open(t, wt.Config(failingFinder{new(wt.Land)}))
	for want, s := range map[string]*world.Search{
		"has Findable set":     w.FindNearest("Chest", quay, 1, 1),
		"0 is not a number of": w.FindNearest("Gem", quay, 1, 0),
		"radius -1":            w.FindNearest("Gem", quay, -1, 1),
		"position":             w.FindIn("Gem", "", world.Rect{}.Grow(1e99)),
		"no map of that":       w.FindNearest("Gem", quay, 1, 1),
	} {
		w.Rest()
		_, err := s.Result()
		assert.ErrorContains(t, err, want)
	}

	w = wt.Open(t, wt.Config(struct{ world.Source }{new(wt.Land)}))
	found(w, w.FindNearest("Gem", quay, 1, 1))
	w.Run(1)
	assert.ErrorContains(t, w.Heard(world.Warning)[0].Err, "not a Finder")
}
