package wigroup_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

func TestOnlyTheLegalTransitionsExist(t *testing.T) {
	var legal []string
	for from := range wigroup.Unloaded + 1 {
		for to := range wigroup.Unloaded + 1 {
			if from.CanBecome(to) {
				legal = append(legal, from.String()+">"+to.String())
			}
		}
	}
	assert.Equal(t, []string{
		"Uninitialized>Loading", "Loading>Loaded", "Loaded>PreparingToUnload", "PreparingToUnload>Loaded",
		"PreparingToUnload>Unloading", "Unloading>Unloaded", "Unloaded>Loading",
	}, legal)

	var tree wigroup.Tree
	assert.Panics(t, tree.Ensure(wigroup.SharedKey(), nil, "shared").FinishLoading)
}

func TestNamesTakeTheLowestFreeNumber(t *testing.T) {
	var tree wigroup.Tree
	g := tree.Ensure(wigroup.SharedKey(), nil, "shared")
	g.Hold("test")
	g.FinishLoading()
	add := func(slot uint32, want string) string {
		h := worlditem.Handle{Slot: slot, Gen: 1}
		g.Add(h, worlditem.ParseName(want))
		return tree.Name(h).String()
	}
	assert.Equal(t, []string{"Inn", "Inn-0", "Inn-9999999", "Inn-1"}, []string{add(0, "Inn"), add(1, "Inn"), add(2, "Inn-9999999"), add(3, "Inn-9999999")})
	g.Remove(worlditem.Handle{Slot: 1, Gen: 1})
	assert.Equal(t, "Inn-0", add(4, "Inn"))
}

func FuzzParseKey(f *testing.F) {
	for _, k := range []wigroup.Key{
		wigroup.ChunkKey("a/b \x1b", 3, -1, 2), wigroup.ChildKey(worlditem.AuthoredID("x"), "é"), wigroup.PlayerKey(""), wigroup.SharedKey(),
	} {
		f.Add(k.String())
	}
	f.Add("chunk//300/0,0")
	f.Fuzz(func(t *testing.T, text string) {
		if k, err := wigroup.ParseKey(text); err == nil {
			again, err := wigroup.ParseKey(k.String())
			require.NoError(t, err)
			require.Equal(t, k, again)
			require.Regexp(t, `^[!-~]+$`, k.String())
		}
	})
}
