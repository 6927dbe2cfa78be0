package play_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/play"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
)

func TestRowABoatWithAPassengerAndComeBackAboard(t *testing.T) {
	saves := store.NewMemory()
	s := sit(t, saves)
	var boat world.Item
	for !boat.Live() {
		require.NoError(t, s.Viewer.MoveTo(s.Pos().Add(500, 0)))
		require.NoError(t, s.World.Settle(t.Context()))
		for item := range world.Near[assets.Rowboat](s.World, s.Pos(), 500) {
			boat = item
		}
	}
	moored := boat.Pos()
	require.NoError(t, s.Viewer.MoveTo(moored.Add(0, -20)))
	s.wait(2)
	_, verb := s.Target()
	require.Equal(t, play.Board, verb)
	s.Use()
	s.walk(south, 8)
	s.wait(2)
	require.Greater(t, boat.Pos().Y, moored.Y)
	rowed := boat.Pos()
	require.NoError(t, s.World.Close())

	s = sit(t, saves)
	assert.True(t, s.Aboard())
	assert.InDelta(t, 0, s.Pos().Dist(rowed.Add(8, 1)), 1e-6)
	var passengers []world.Pos
	for item := range s.World.ItemsIn(boat.ChildGroup("")) {
		passengers = append(passengers, item.Pos())
	}
	assert.Equal(t, []world.Pos{rowed.Add(-8, 1)}, passengers)
	s.walk(north, 20)
	s.Use()
	assert.False(t, s.Aboard())
	assert.True(t, assets.Dry(s.World, s.Pos()))
}
