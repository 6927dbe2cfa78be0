package nav_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/testkit/gridland"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
	"github.com/hinterland/hinterland/world/tile"
)

// pass is a corridor with a rockfall in its middle, until the content layer "cleared" is on.
type pass struct{ *gridland.Land }

func (p pass) Load(ctx context.Context, req world.Request) (world.Content, error) {
	c, err := p.Land.Load(ctx, req)
	if req.TakesTiles() {
		rocks := &tile.Layer{Name: gridland.Layer, Grid: p.Grid, ContentLayer: "!cleared"}
		c.Tiles = append(c.Tiles, tile.Patch{Layer: rocks, Cells: []tile.Cell{{Col: 3, Row: 1, Fill: tile.Fill{Value: gridland.Wall}}}})
	}
	return c, err
}

func TestPathsFollowAContentLayerWhetherOrNotTheLandIsLoaded(t *testing.T) {
	for _, loaded := range []bool{false, true} {
		land := gridland.Draw("#######\n#.....#\n#######")
		g := wt.Open(t, wt.Config(pass{land}))
		if loaded {
			g.Watch(world.Pos{})
		}
		for _, want := range []nav.Status{nav.NoWay, nav.Found, nav.NoWay} {
			require.NoError(t, g.SetContentLayer("cleared", want == nav.Found))
			g.Run(1)
			path := nav.For(g.World, walls).Find(nav.Request{From: land.Center(1, 1), To: land.Center(5, 1)})
			g.Rest()
			assert.Equal(t, want, path.Status(), "loaded: %v", loaded)
		}
	}
}
