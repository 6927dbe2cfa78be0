package merge_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/merge"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// furnish makes things to play with, both authored and not. The gems come first.
func furnish(t testing.TB) (w *wt.Game, things []world.ID) {
	land := new(wt.Land)
	things = []world.ID{land.Add("Gem", "Ruby", home), land.Add("Chest", "Coffer", home), land.Add("District", "Quay", home)}
	w = begin(t, land)
	made := []world.ID{w.Make("Gem", home).ID(), w.Make("Gem", home).Ref().ID}
	return w, append(slices.Concat(made, things), w.Make("Chest", home).ID(), w.Make("Chest", home).Ref().ID, w.Make("District", home).ID())
}

const gems = 3

// playOut does one thing for each pair of bytes, which may well be refused. It destroys no gem.
func playOut(things []world.ID, script []byte) func(*wt.Game) {
	return func(w *wt.Game) {
		for step := range slices.Chunk(script[:min(len(script), 40)&^1], 2) {
			w.Run(int(step[0] >> 6))
			id, other := things[step[1]%8], things[step[1]>>3%8]
			item, _ := w.Item(id)
			target, _ := w.Item(other)
			box, _ := world.Get[scripts.Container](item)
			held := slices.Collect(box.All())
			switch op := step[0] % 8; {
			case op == 0:
				_ = item.MoveTo(home.Add(float64(step[1])*2, 0))
			case op == 1 && target.Kind() == "District":
				_ = item.MoveInto(target.ChildGroup(""))
			case op == 2:
				_ = world.Edit(item, func(p *wt.Purse, _ *world.Ctx) { p.Gold++ })
			case op == 3 && len(held) > 0:
				w.Send(id, scripts.Give{Item: held[0].ID, To: other})
			case op == 4 && len(held) > 0:
				w.Send(id, scripts.Drop{Item: held[0].ID, At: home})
			case op > 4:
				w.Send(id, scripts.PickUp{By: other})
			}
		}
	}
}

// FuzzBranches plays anything on two branches, whose merge must keep each gem once.
func FuzzBranches(f *testing.F) {
	const pickUp, give, moveInto, wait = 5, 3, 1, 3 << 6
	f.Add([]byte{pickUp, 0 | 3<<3}, []byte{pickUp, 0 | 5<<3, wait | give, 5 | 6<<3, 1<<6 | 2, 0})
	f.Add([]byte{moveInto, 4 | 7<<3, pickUp, 2 | 6<<3}, []byte{moveInto, 7 | 4<<3, moveInto, 1 | 7<<3})
	f.Fuzz(func(t *testing.T, winner, loser []byte) {
		base, things := furnish(t)
		base.Run(1)
		for _, gem := range things[:gems] {
			wt.Set(base, gem, wt.Purse{Gold: 1}) // so that it is saved, and can be counted
		}
		base.Run(1)
		w := forkAtOnce(t, base, playOut(things, winner), playOut(things, loser))
		require.ElementsMatch(t, things[:gems], slices.Collect(maps.Keys(wt.Saved(t, w.Config.Store, "Gem"))))
		w.Run(10)
		require.NoError(t, w.Close())
		require.ElementsMatch(t, things[:gems], slices.Collect(maps.Keys(wt.Saved(t, w.Config.Store, "Gem"))))
	})
}

// FuzzPart gives a merge any change of a guest's, which comes from the network, in a frame
// whose checksum is right. The merge may be refused, but must not spoil the host's profile.
func FuzzPart(f *testing.F) {
	base, things := furnish(f)
	base.Ask(things[0], scripts.PickUp{By: things[3]})
	base.Run(2)
	sendGem(base, things[5])
	require.NoError(f, base.Close())
	share(f, base.Config.Store)
	framer := record.NewFramer()
	require.NoError(f, base.Config.Store.Scan(f.Context(), "", func(e store.Entry) error {
		payload, err := framer.Open(e)
		f.Add(e.Key, payload)
		return err
	}))
	f.Add(record.RemovalKey(things[3]), record.Removal{Fate: record.Destroyed, Revision: record.Revision{Branch: "guest"}}.Encode())
	f.Fuzz(func(t *testing.T, key string, payload []byte) {
		host := clone(t, base.Config.Store)
		ours, theirs := headerOf(t, host), headerOf(t, host)
		theirs.Fork("guest")
		m, err := merge.New(ours, theirs)
		require.NoError(t, err)
		if err = m.Add(framer.Seal("changes", pack.Marshal([][]any{{key, payload}}))); err == nil {
			_, _, err = m.Apply(t.Context(), host, ours)
		}
		if err != nil {
			require.ErrorIs(t, err, merge.ErrRefused)
		}
		wt.Saved(t, host, "")
	})
}
