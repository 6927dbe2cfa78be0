package assets_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

type placed struct {
	kind string
	pos  world.Pos
	look world.Look
}

// authored returns what the generator has put in an area, but for the creatures, who move.
func (g *game) authored(area world.Rect) (items map[world.ID]placed, tiles [][]tile.Patch) {
	items = make(map[world.ID]placed)
	for item := range g.Items("", area) {
		if sprite, _, _ := art.Identify(item.Look().Tile); sprite < art.Hero {
			items[item.ID()] = placed{item.Kind(), item.Pos(), item.Look()}
		}
	}
	for chunk := range g.Chunks("", area) {
		tiles = append(tiles, g.Patches(chunk.Key))
	}
	return items, tiles
}

func around(pos world.Pos, reach float64) world.Rect {
	return world.Rect{Min: pos.Vec(), Max: pos.Vec()}.Grow(reach)
}

func TestSeedDecidesTheLandWhateverTheWayThere(t *testing.T) {
	direct, roundabout, other := play(t, 7), play(t, 7), play(t, 8)
	start := direct.me.Pos()
	roundabout.goTo(start.Add(-9000, 3000))
	roundabout.goTo(start)
	other.goTo(start)

	items, tiles := direct.authored(around(start, 200))
	require.Greater(t, len(items), 30)
	sameItems, sameTiles := roundabout.authored(around(start, 200))
	assert.Equal(t, items, sameItems)
	assert.Equal(t, tiles, sameTiles)
	_, otherTiles := other.authored(around(start, 200))
	assert.NotEqual(t, tiles, otherTiles)
}

func TestEveryPlaceLoadsSoundlyAndCanBeDrawn(t *testing.T) {
	seen := make(map[string]bool)
	for seed := range uint64(3) {
		g := play(t, seed)
		require.NoError(t, g.me.SetSight(700))
		set := g.demo.Tileset(art.SetName)
		for _, place := range g.demo.Places(worlditem.XYWH(-4096, -4096, 8192, 8192)) {
			g.goTo(place.Pos)
			item, live := g.Item(place.ID)
			require.True(t, live, place.Name)
			assert.Equal(t, place.Name, item.Name())
			assert.True(t, assets.Dry(g.World, place.Pos), place.Name)
			if place.Kind == assets.City {
				house := g.nearest(assets.House)
				g.goTo(house.Pos().Add(0, -16))
				g.goTo(g.me.Pos())
				assert.Equal(t, house.ChildGroup(scripts.Interior), g.nearest(assets.Furniture).Group())
			}
			require.NoError(t, g.Verify())
			for item := range g.All() {
				seen[item.Kind()] = true
				if _, err := set.Picture(item.Look().Tile.Index); err != nil {
					require.NoError(t, err, item.Name())
				}
			}
		}
	}
	for _, kind := range assets.Kinds() {
		good, _ := assets.GoodOf(kind.Name)
		assert.Equal(t, !slices.Contains(assets.Imports(), good) && kind.Name != assets.Relic && kind.Name != assets.Coin && kind.Name != assets.Deed && !kind.Transient, seen[kind.Name], kind.Name)
	}
}

func TestRoadsBetweenCitiesStayDry(t *testing.T) {
	g := play(t, 2)
	cities := g.demo.Places(worlditem.XYWH(8192, 4096, 4096, 4096))
	route := g.demo.Route(g.me.Pos(), cities[0].Pos)
	require.Greater(t, len(route), 60)
	for _, pos := range route {
		g.goTo(pos)
		require.True(t, assets.Dry(g.World, pos), pos)
	}
}

func TestLandEndsWithoutFaults(t *testing.T) {
	g := play(t, 1)
	g.goTo(world.Pos{X: assets.Extent - 2000, Y: 2000 - assets.Extent})
	assert.Greater(t, g.Stats().Items, 1)
	g.goTo(world.Pos{X: 2 * assets.Extent})
	assert.Equal(t, 1, g.Stats().Items)
	require.NoError(t, g.Verify())
}

func TestBadDensityIsRefused(t *testing.T) {
	for _, density := range []float64{-1, math.NaN(), assets.MaxDensity + 1} {
		_, err := world.Open(world.Config{Source: assets.New(assets.Options{Density: density})})
		require.ErrorContains(t, err, "density")
	}
}
