package world_test

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

var (
	platform = world.Look{Bounds: worlditem.XYWH(0, 0, 5000, 16)}
	farEnd   = wt.At(5090, 108)
)

// generator is a Source made of one function.
type generator func(world.Request) world.Content

func (generator) Describe(context.Context) (world.Info, error) { return world.Info{}, nil }
func (generator) Tileset(string) tile.Set                      { return nil }

func (g generator) Load(_ context.Context, r world.Request) (world.Content, error) { return g(r), nil }

func TestALargeItemIsLiveAtItsFarEnd(t *testing.T) {
	for name, make := range map[string]func(*wt.Game) world.Item{
		"its kind's look": func(g *wt.Game) world.Item { return g.Make("Platform", wt.At(100, 100)) },
		"its own look": func(g *wt.Game) world.Item {
			item, _ := g.Spawn(world.Spec{Kind: "Cart", Pos: wt.At(100, 100), Look: &platform})
			return item
		},
		"resized": func(g *wt.Game) world.Item {
			item := g.Make("Cart", wt.At(100, 100))
			require.NoError(g.T, item.SetLook(platform))
			return item
		},
		"turned": func(g *wt.Game) world.Item {
			item, _ := g.Spawn(world.Spec{Kind: "Cart", Pos: wt.At(5090, 5100), Look: &world.Look{Bounds: platform.Bounds, Rotation: -math.Pi / 2}})
			return item
		},
	} {
		t.Run(name, func(t *testing.T) {
			cfg := wt.Config(nil)
			cfg.Kinds = append(cfg.Kinds, world.Kind{Name: "Platform", Look: platform})
			g := wt.Open(t, cfg)
			v := g.Watch(wt.At(100, 100))
			id := make(g).ID()
			g.Go(v, farEnd)
			assert.True(t, g.IsLive(id))
			g = g.Restart()
			g.Watch(farEnd)
			assert.True(t, g.IsLive(id), "after a restart")
		})
	}
}

func TestAGeneratorsLargeItemLoadsOnceHoweverItIsOffered(t *testing.T) {
	wall := world.Spec{ID: worlditem.AuthoredID("wall"), Kind: "Cart", Pos: wt.At(100, 100), Look: &platform}
	for name, c := range map[string]struct {
		offers   func(world.Request) bool
		anchors  []world.Pos
		fromAfar bool
	}{
		"to every chunk":      {offers: func(r world.Request) bool { return r.Group.Class == wigroup.Chunk }, fromAfar: true},
		"with anchors":        {offers: world.Request.TakesTiles, anchors: []world.Pos{wall.Pos}, fromAfar: true},
		"by its radius alone": {offers: func(r world.Request) bool { return r.Group.Class == wigroup.Chunk && r.Takes("Cart", 0) }},
	} {
		t.Run(name, func(t *testing.T) {
			g := wt.Open(t, wt.Config(generator(func(r world.Request) (content world.Content) {
				if c.offers(r) {
					content.Items = []world.Spec{wall}
				}
				if r.Bounds.Overlaps(platform.Bounds.Add(wall.Pos.Vec())) {
					content.Anchors = c.anchors
				}
				return content
			})))
			v := g.Watch(farEnd)
			assert.Equal(t, c.fromAfar, g.IsLive(wall.ID))
			for _, at := range []world.Pos{wall.Pos, farEnd} {
				g.Go(v, at)
				assert.Equal(t, 1, g.Count("Cart"))
			}
			assert.Len(t, g.Heard(world.ItemAdded), 1)
			assert.Empty(t, g.Heard(world.Warning))
			g.Commit()
			assert.Equal(t, c.fromAfar, len(wt.Saved(t, g.Config.Store, "Cart")) == 0, "it is saved only if it has to be")
			v.Remove()
			g.Rest()
			assert.Equal(t, 1, g.Stats().Groups, "all but the shared group unload")
		})
	}
}

func TestAKindWithALargeLookStillLoadsFromLevelZero(t *testing.T) {
	cfg := wt.Config(generator(func(r world.Request) (c world.Content) {
		if r.TakesTiles() {
			c.Items = []world.Spec{{ID: worlditem.AuthoredID("wall"), Kind: "Platform"}}
		}
		return c
	}))
	cfg.Kinds = []world.Kind{{Name: "Platform", Look: platform}}
	g := wt.Open(t, cfg)
	g.Watch(world.Pos{})
	assert.Equal(t, 1, g.Count("Platform"))
}

func TestSightLoadsEveryLevel(t *testing.T) {
	g := wt.Open(t, wt.Config(nil))
	ids := []world.ID{g.Make("Cart", wt.At(3900, 0)).ID(), g.Make("City", wt.At(3900, 0)).ID(), g.Make("House", wt.At(4020, 0)).ID()}
	require.NoError(t, g.Watch(world.Pos{}).SetSight(4000))
	g.Rest()
	for _, id := range ids {
		assert.True(t, g.IsLive(id))
	}
}

func TestAHallIsFurnishedFromItsFarEnd(t *testing.T) {
	cfg := wt.Config(nil)
	cfg.Kinds = append(cfg.Kinds, world.Kind{Name: "Hall", Look: platform, Scripts: []world.ScriptDef{scripts.Structure{}.Script()}})
	g := wt.Open(t, cfg)
	v := g.Watch(farEnd.Add(0, 100))
	table := g.MakeIn(g.Make("Hall", wt.At(100, 100)).ChildGroup(scripts.Interior), "Cart", farEnd)
	g.Run(5)
	require.False(t, g.IsLive(table.ID()))
	g.Go(v, farEnd)
	g.Run(40)
	assert.True(t, g.IsLive(table.ID()), "on walking in")
	g = g.Restart()
	g.Watch(farEnd)
	assert.True(t, g.IsLive(table.ID()), "after a restart")
}

func TestContentThatNoGroupTakesIsWarnedOf(t *testing.T) {
	ash := []tile.Patch{{Layer: &tile.Layer{Name: "Ash", Grid: tile.Grid{CellSize: world.Vec{X: 16, Y: 16}}}, Cells: []tile.Cell{{Fill: tile.Fill{Value: 1}}}}}
	spec := func(kind string, x float64) []world.Spec {
		return []world.Spec{{ID: worlditem.AuthoredID("it"), Kind: kind, Pos: wt.At(x, 0)}}
	}
	home := wigroup.ChunkKey("", 0, 0, 0)
	for name, c := range map[string]struct {
		to      world.GroupKey
		content world.Content
	}{
		"tiles in the shared group":  {wigroup.SharedKey(), world.Content{Tiles: ash}},
		"tiles on a high level":      {wigroup.ChunkKey("", 1, 0, 0), world.Content{Tiles: ash}},
		"an item in the next chunk":  {home, world.Content{Items: spec("Cart", 300)}},
		"an item on the wrong level": {home, world.Content{Items: spec("City", 0)}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, everywhere := range []bool{false, true} {
				g := wt.Open(t, wt.Config(generator(func(r world.Request) (none world.Content) {
					if r.Group == c.to || everywhere && r.Group.Class == wigroup.Chunk {
						return c.content
					}
					return none
				})))
				g.Watch(world.Pos{})
				assert.Equal(t, everywhere, len(g.Heard(world.Warning)) == 0)
			}
		})
	}
}

func TestAnItemTooLargeForTheGridIsWarnedOf(t *testing.T) {
	cfg := wt.Config(nil)
	cfg.Kinds, cfg.Levels = []world.Kind{{Name: "Cart"}}, 1
	g := wt.Open(t, cfg)
	g.Watch(world.Pos{})
	require.NoError(t, g.Make("Cart", world.Pos{}).SetLook(platform))
	g.Run(1)
	assert.ErrorContains(t, g.Heard(world.Warning)[0].Err, "raise Config.Levels")
}
