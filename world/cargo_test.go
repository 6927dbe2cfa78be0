package world_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/playtest"
	"github.com/hinterland/hinterland/world/scripts"
)

// Cuckoo notes where it is when its wake fires.
type Cuckoo struct {
	At   world.Pos
	Tick int64
}

func (c *Cuckoo) OnTimer(ctx *world.Ctx, _ string) {
	c.At, c.Tick = ctx.Item().Pos(), ctx.World().Tick()
}

var haulage = world.Config{Kinds: []world.Kind{
	{Name: "Player", Scripts: []world.ScriptDef{scripts.Container{}.Script()}},
	{Name: "Dray", Carries: true, Scripts: []world.ScriptDef{scripts.Portable{}.Script()}},
	{Name: "Cuckoo", Findable: true, Scripts: []world.ScriptDef{world.Script("cuckoo", Cuckoo{})}},
}}

// loadDray returns the host's dray, and the cuckoo that rides 4 units east of its middle.
func loadDray(g *playtest.Game, layer string) (dray, cuckoo world.Item) {
	dray, _ = g.Host.Item(g.Spawn(world.Spec{Kind: "Dray", ContentLayer: layer}))
	g.Run(30)
	cuckoo, err := g.Host.SpawnIn(dray.ChildGroup(""), world.Spec{Kind: "Cuckoo", Pos: world.Pos{X: 4}})
	require.NoError(g.T, err)
	g.Run(90)
	return dray, cuckoo
}

func TestCargoWakesWhereItsUnseenCarrierHasGotTo(t *testing.T) {
	for _, pass := range []func(*playtest.Game){
		func(g *playtest.Game) { g.Run(700) },
		func(g *playtest.Game) { g.Skip(700) },
	} {
		playtest.Both(t, haulage, func(g *playtest.Game) {
			dray, cuckoo := loadDray(g, "")
			require.NoError(g.T, world.Edit(cuckoo, func(_ *Cuckoo, ctx *world.Ctx) { require.NoError(g.T, ctx.WakeAfter(500, "call")) }))
			require.NoError(g.T, dray.StartJourney([]world.Vec{{X: 12_000}}, 20))
			due := g.Host.Tick() + 500
			pass(g)
			g.Teleport(world.Pos{X: 12_000})
			assert.Equal(g.T, Cuckoo{world.Pos{X: 10_004}, due}, playtest.Get[Cuckoo](g, cuckoo.ID()))
		})
	}
}

func TestASearchLeavesOutTheCargoOfWhatIsHiddenOrPickedUp(t *testing.T) {
	playtest.Both(t, haulage, func(g *playtest.Game) {
		cuckoos := func() int {
			g.Run(90)
			search := g.World.FindNearest("Cuckoo", world.Pos{}, 1000, 1)
			g.Until("the search is done", search.Done)
			found, err := search.Result()
			require.NoError(g.T, err)
			return len(found)
		}
		dray, _ := loadDray(g, "!stolen")
		id := dray.ID()
		assert.Equal(g.T, 1, cuckoos())
		require.NoError(g.T, g.World.SetContentLayer("stolen", true))
		assert.Zero(g.T, cuckoos(), "hidden")
		require.NoError(g.T, g.World.SetContentLayer("stolen", false))
		assert.Equal(g.T, 1, cuckoos())

		_, err := g.Ask(id, scripts.PickUp{By: g.Me.Avatar().ID()})
		require.NoError(g.T, err)
		assert.Zero(g.T, cuckoos(), "picked up")
		_, err = g.Ask(g.Me.Avatar().ID(), scripts.Drop{Item: id})
		require.NoError(g.T, err)
		assert.Equal(g.T, 1, cuckoos())
	})
}

func TestAnAvatarThatCanMakeNoJourneyIsToldWhatCan(t *testing.T) {
	g := playtest.Solo(t, haulage)
	assert.ErrorContains(t, g.Me.Avatar().StartJourney([]world.Vec{{X: 9}}, 1), "Viewer.Travel")
}
