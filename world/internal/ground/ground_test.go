package ground

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

func TestAnEditIsSavedFedAndRevised(t *testing.T) {
	cells, changes := grid.Grid{Size: 64, Levels: 1}, new(journal.Batch)
	g, key := New(cells, changes), wigroup.ChunkKey("", 0, 0, 0)
	at, wall := worlditem.Pos{X: 20, Y: 20}, tile.Fill{Value: 1}
	assert.ErrorIs(t, g.Set("Walls", at, wall), fault.ErrNotLoaded)

	layer := &tile.Layer{Name: "Walls", Grid: tile.Grid{CellSize: worlditem.Vec{X: 16, Y: 16}}}
	tiles, err := NewChunk(cells.Bounds(key), []tile.Patch{{Layer: layer}}, nil)
	require.NoError(t, err)
	group := &live.Group{Group: new(wigroup.Tree).Ensure(key, nil, ""), Watched: true}
	g.Install(group, tiles, nil)
	assert.ErrorIs(t, g.Set("Walls", at, wall), fault.ErrMirror)

	group.Owned = true
	before := maps.Collect(g.Chunks("", cells.Bounds(key)))
	require.NoError(t, g.Set("Walls", at, tile.Fill{Value: 2}))
	require.NoError(t, g.Set("Walls", at, wall))
	fill, known := g.At("Walls", at)
	assert.True(t, known)
	assert.Equal(t, wall, fill)
	assert.NotEqual(t, before, maps.Collect(g.Chunks("", cells.Bounds(key))))
	assert.Equal(t, []wigroup.Key{key}, changes.Groups())
	assert.Len(t, g.Edits(key), 1, "only the last edit of a cell is kept")
	assert.Len(t, g.TakeFeed(), 2)

	g.Remove(key)
	_, known = g.At("Walls", at)
	assert.False(t, known)
}
