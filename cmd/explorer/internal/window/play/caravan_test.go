package play_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/play"
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
)

func TestACaravanIsMetOnTheRoad(t *testing.T) {
	s := sit(t, store.NewMemory())
	require.NoError(t, s.World.SkipTo(3000))
	require.NoError(t, s.World.Settle(t.Context()))
	caravans := s.World.Travellers("", world.Rect{Min: s.Pos().Vec(), Max: s.Pos().Vec()}.Grow(5000)).Result()
	require.NotEmpty(t, caravans)
	s.Meet(caravans[0])
	for s.Journey().Trip != nil {
		s.wait(1)
	}
	caravan, live := s.World.Item(caravans[0].ID)
	require.True(t, live)
	assert.Less(t, caravan.Pos().Dist(s.Pos()), 150.0)
}

func TestANightInBedRipensACropAndStocksTheMerchant(t *testing.T) {
	s := sit(t, store.NewMemory())
	start := s.Pos()
	crop := s.approach(assets.Crop, 0)
	s.Use()
	s.wait(3)
	assert.Equal(t, 1, s.Count(assets.Carrot))
	assert.Equal(t, art.Sprout.Tile(0), crop.Look().Tile)

	house := s.approach(assets.House, 4)
	s.Use()
	s.wait(5)
	for item := range s.World.ItemsIn(house.ChildGroup("interior")) {
		if item.Name() == "Bed" {
			require.NoError(t, s.Viewer.MoveTo(item.Pos().Add(10, 0)))
		}
	}
	_, verb := s.Target()
	require.Equal(t, play.Sleep, verb)
	evening := s.World.Tick()
	s.Use()
	s.wait(1)
	assert.EqualValues(t, 1, s.Darkness())
	for s.Darkness() > 0 {
		s.wait(1)
	}
	assert.Greater(t, s.World.Tick(), evening+play.Night)
	growth, _ := world.Get[assets.Growth](crop)
	assert.Equal(t, growth.Ripe, crop.Look().Tile)

	require.NoError(t, s.Viewer.MoveTo(start))
	trader, _ := world.Get[assets.Trader](s.use(assets.Merchant))
	assert.Equal(t, 4*assets.CaravanLoad, trader.Stock[assets.Spice]+trader.Stock[assets.Silk], "its two caravans have each come home twice")
}
