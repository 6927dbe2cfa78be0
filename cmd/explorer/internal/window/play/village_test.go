package play_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/play"
	"github.com/hinterland/hinterland/store"
)

func TestAVillageBurnsStaysBurntAndIsRebuilt(t *testing.T) {
	saves := store.NewMemory()
	s := sit(t, saves)
	search := s.World.FindNearest(assets.Village, s.Pos(), 12_000, 1)
	require.NoError(t, s.World.Settle(t.Context()))
	found, err := search.Result()
	require.NoError(t, err)
	well := found[0].Pos
	require.NoError(t, s.Viewer.MoveTo(well.Add(0, 16)))
	require.NoError(t, s.World.Settle(t.Context()))
	use := func(want play.Verb) (houses int, ashes bool) {
		s.wait(2)
		_, verb := s.Target()
		require.Equal(t, want, verb)
		s.Use()
		s.wait(1)
		for item := range s.World.Near(well, 200) {
			if item.Kind() == assets.House {
				houses++
			}
		}
		fill, _ := s.World.TileAt("ashes", well)
		return houses, !fill.Tile.IsZero()
	}

	houses, ashes := use(play.Burn)
	assert.True(t, houses == 0 && ashes)
	require.NoError(t, s.World.Close())
	s = sit(t, saves)
	houses, ashes = use(play.Rebuild)
	assert.True(t, houses == 3 && !ashes)
}
