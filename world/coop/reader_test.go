package coop_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
)

func TestGuestReadsAnothersChunkAndHearsOfItsChanges(t *testing.T) {
	land := &wt.Land{Paved: true}
	chest := land.Add("Chest", "Chest", den)
	p := newParty(t, 1, land)
	p.arrive("host", camp)
	owner, reader := p.arrive("owner", den), p.arrive("reader", far)
	chunk := wigroup.ChunkKey("", 0, 0, 0)
	r := world.NewReader(reader.World, world.ReadOptions{Tiles: true, Items: func(string) bool { return true }}, func(r world.Reading) world.Reading { return r })
	read := func() (reading world.Reading) {
		require.NoError(t, r.Read(chunk))
		p.until("it is read", func() bool {
			reading = maps.Collect(r.Results())[chunk]
			return reading.Group == chunk
		})
		return reading
	}
	stale := func() bool { return len(r.Stale()) > 0 }
	assert.Equal(t, chest, read().Items[0].ID)
	assert.True(t, owner.owns(chest))

	owner.setGold(chest, 7)
	p.until("the chest has changed", stale)
	purse, _ := world.Peek[wt.Purse](reader.World, read().Items[0])
	assert.Equal(t, 7, purse.Gold)

	require.NoError(t, owner.World.SetTile("ground", wt.At(1, 1), tile.Fill{Value: 5}))
	p.until("the tile has changed", stale)
	assert.Contains(t, read().Tiles[0].Cells, tile.Cell{Fill: tile.Fill{Value: 5}})

	// An edit to a mirror counts before it is committed.
	reader.goTo(den)
	require.True(t, stale())
	read()
	require.NoError(t, owner.World.SetTile("ground", wt.At(1, 1), tile.Fill{Value: 6}))
	p.run(10)
	require.True(t, stale())
	assert.Contains(t, read().Tiles[0].Cells, tile.Cell{Fill: tile.Fill{Value: 6}})
}
