package assets_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
)

func TestWolfChasesRoundAWallAndAHouse(t *testing.T) {
	cfg := wt.Config(assets.New(assets.Options{Seed: 1}))
	cfg.Kinds, cfg.ViewDistance = assets.Kinds(), 2
	g := wt.Open(t, cfg)
	me := g.Play(g.Info().Start)
	var house world.Item
	for item := range g.Near(me.Pos(), 600) {
		if item.Kind() == assets.House && !house.Live() {
			house = item
		}
	}
	g.Go(me, house.Pos().Add(0, 40))
	for x := -32.0; x <= 32; x += 16 {
		require.NoError(t, g.SetTile(assets.WorksLayer, house.Pos().Add(x, 24), assets.Wall))
	}
	wolf := g.Make(assets.Wolf, house.Pos().Add(0, -110))
	var widest float64
	g.Until("it is at the player's heels", func() bool {
		require.True(t, nav.For(g.World, assets.Solids).Fits(nav.Circle(3), wolf.Pos()))
		widest = max(widest, wolf.Pos().X-house.Pos().X, house.Pos().X-wolf.Pos().X)
		return wolf.Pos().Dist(me.Pos()) < 15
	})
	assert.Greater(t, widest, 40.0)
	assert.Empty(t, g.Heard(world.Warning))
}
