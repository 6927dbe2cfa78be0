package inspect_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

func (s save) reset(area *inspect.Area, groups ...wigroup.Key) inspect.Undone {
	undone, err := inspect.New(s).Reset(s.t.Context(), groups, area)
	require.NoError(s.t, err)
	require.Empty(s.t, problems(s.t, s))
	return undone
}

func area(x, y, w, h float64) *inspect.Area { return &inspect.Area{Rect: worlditem.XYWH(x, y, w, h)} }

func TestAResetGroupIsAsAuthoredWithNothingDoubled(t *testing.T) {
	s := play(t)
	assert.Equal(t, inspect.Undone{Groups: 1, Restored: 4, Removed: 3, Tiles: 1, Away: 1}, s.reset(nil, s.Home))

	g := s.Resume(t, s)
	assert.Equal(t, 50, worldtest.Script[worldtest.Purse](g, s.Chest).Gold)
	assert.True(t, g.IsLive(s.Eaten) && g.IsLive(s.Smashed) && g.IsLive(s.Statue))
	assert.Equal(t, worldtest.At(300, 10), g.Live(s.Mule).Pos(), "it goes back to where it was authored")
	assert.False(t, g.IsLive(s.Carried), "the player still has it")
	assert.ElementsMatch(t, []worlditem.ID{s.Avatar, s.Carried, s.Cart, s.Cargo, s.Posted, s.Score}, found(t, s, inspect.Query{}))
	fill, _ := g.TileAt("ground", worldtest.At(24, 24))
	assert.EqualValues(t, 1, fill.Value)
}

func TestAResetTakesChildGroupsAlong(t *testing.T) {
	s := play(t)
	assert.Equal(t, inspect.Undone{Groups: 2, Removed: 2, Away: 1}, s.reset(nil, s.Away))
	assert.NotContains(t, found(t, s, inspect.Query{}), s.Cargo)
	assert.Equal(t, s.Home, s.Resume(t, s).Live(s.Mule).Group())
}

func TestAnAreaResetsOnlyWhatStandsInIt(t *testing.T) {
	s := play(t)
	assert.Equal(t, inspect.Undone{Groups: 1, Restored: 1}, s.reset(area(90, 90, 20, 20)))
	g := s.Resume(t, s)
	assert.Equal(t, s.Away, g.Live(s.Mule).Group())
	assert.Equal(t, 7, worldtest.Script[worldtest.Purse](g, s.Chest).Gold)
}

func TestAnAreaSparesPlayersSharedDataAndOtherSpaces(t *testing.T) {
	s := play(t)
	s.reset(area(-1e6, -1e6, 2e6, 2e6))
	assert.ElementsMatch(t, []worlditem.ID{s.Avatar, s.Carried, s.Posted, s.Score}, found(t, s, inspect.Query{}))
	assert.True(t, s.Resume(t, s).IsLive(s.Smashed))
}

func TestADamagedGroupCanBeResetButBlocksOtherResets(t *testing.T) {
	s := play(t)
	s.spoil(recordKey(s.Home))
	before := contents(t, s)
	_, err := inspect.New(s).Reset(t.Context(), []wigroup.Key{s.Away}, nil)
	require.ErrorIs(t, err, store.ErrDamaged)
	require.Equal(t, before, contents(t, s))

	s.reset(nil, s.Home)
	g := s.Resume(t, s)
	assert.Equal(t, 50, worldtest.Script[worldtest.Purse](g, s.Chest).Gold)
	assert.False(t, g.IsLive(s.Carried))
}

func TestResettingWhatIsUntouchedSaysSo(t *testing.T) {
	s := play(t)
	_, err := inspect.New(s).Reset(t.Context(), []wigroup.Key{wigroup.ChunkKey("", 0, 9, 9)}, area(200, 200, 5, 5))
	assert.ErrorIs(t, err, inspect.ErrUntouched)
}
