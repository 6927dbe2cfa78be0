package nav_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/testkit/gridland"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
	"github.com/hinterland/hinterland/world/playtest"
	"github.com/hinterland/hinterland/world/tile"
)

const shift = 1000

// Commuter goes between two places, and finds the way afresh each time.
type Commuter struct {
	Here, There    world.Pos
	Employed       bool
	Arrivals, Lost int
}

func (c *Commuter) OnLoad(ctx *world.Ctx) {
	if c.Employed {
		return
	}
	c.Employed = true
	if err := ctx.WakeAfter(shift, "shift"); err != nil {
		ctx.Warn(err)
	}
}

func (c *Commuter) OnTimer(ctx *world.Ctx, name string) {
	if name == "shift" {
		ctx.Repeat(shift)
	}
	goal := nav.Goal{To: c.There, Body: nav.Circle(6), Speed: 4}
	if nav.For(ctx.World(), walls).SetOut(ctx, "find the way", goal) == nav.NoWay {
		c.Lost++
	}
}

func (c *Commuter) OnJourneyEnd(*world.Ctx) {
	c.Arrivals++
	c.Here, c.There = c.There, c.Here
}

// commute runs a test in a long strip of land, with a wall across it that has one gap.
func commute(t *testing.T, test func(g *playtest.Game, commuter world.ID, gap world.Pos)) {
	half := strings.Repeat(".", 60)
	land := gridland.Draw(strings.Repeat("#", 123) + "\n#" + half + "#" + half + "#\n#" + half + "." + half + "#\n" + strings.Repeat("#", 123))
	script := world.Script("commuter", Commuter{Here: land.Center(1, 1), There: land.Center(121, 1)})
	cfg := world.Config{Source: land, Kinds: []world.Kind{{Name: "Commuter", Scripts: []world.ScriptDef{script}}}}
	playtest.Both(t, cfg, func(g *playtest.Game) {
		commuter := g.Spawn(world.Spec{Kind: "Commuter", Pos: land.Center(1, 1)})
		test(g, commuter, land.Center(61, 2))
	})
}

func TestSetOutKeepsATimetableThroughASkipOutOfSight(t *testing.T) {
	commute(t, func(g *playtest.Game, id world.ID, _ world.Pos) {
		g.Teleport(world.Pos{X: 50_000})
		g.Skip(4*shift + 350)
		g.Teleport(world.Pos{})
		assert.Equal(g.T, 4, playtest.Get[Commuter](g, id).Arrivals)
	})
}

func TestSetOutFindsWhatHasBeenBuiltAndDug(t *testing.T) {
	commute(t, func(g *playtest.Game, id world.ID, gap world.Pos) {
		fill := func(value int32) {
			_, err := g.World.EditTiles(world.TileEdit{Cells: []tile.Edit{{Layer: gridland.Layer, Pos: gap, Fill: tile.Fill{Value: value}}}})
			require.NoError(g.T, err)
			g.Run(150)
		}
		fill(gridland.Wall)
		g.Skip(shift)
		assert.Equal(g.T, 1, playtest.Get[Commuter](g, id).Lost)
		fill(0)
		g.Skip(2*shift + 200)
		g.Teleport(world.Pos{})
		assert.Equal(g.T, 2, playtest.Get[Commuter](g, id).Arrivals)
	})
}

func TestSetOutGoesOnAfterARestartInMidSearch(t *testing.T) {
	commute(t, func(g *playtest.Game, id world.ID, _ world.Pos) {
		g.Until("the search has begun", func() bool {
			item, _ := g.Host.Item(id)
			var searching bool
			_ = world.Edit(item, func(_ *Commuter, ctx *world.Ctx) { _, searching = ctx.TimerDue("find the way") })
			return searching
		})
		g.Restart()
		g.Skip(shift + 600)
		g.Teleport(world.Pos{})
		assert.Equal(g.T, 2, playtest.Get[Commuter](g, id).Arrivals)
	})
}
