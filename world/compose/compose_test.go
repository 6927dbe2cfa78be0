package compose_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/compose"
	"github.com/hinterland/hinterland/world/internal/mapfile/maptest"
	"github.com/hinterland/hinterland/world/ldtk"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/world/tiled"
	"github.com/hinterland/hinterland/worlditem"
)

var (
	grass = &tile.Layer{Name: "Grass", Grid: tile.Grid{CellSize: world.Vec{X: 16, Y: 16}}}
	// Every Load returns the same slices, as a Source may.
	meadowCells, meadowTrees = func() (cells []tile.Cell, trees []world.Spec) {
		for i := range int32(64) {
			at := grass.Grid.Center(i%8, i/8)
			cells = append(cells, tile.Cell{Col: i % 8, Row: i / 8, Fill: tile.Fill{Value: 1}})
			trees = append(trees, world.Spec{ID: worlditem.AuthoredID(fmt.Sprint(i)), Kind: "Tree", Pos: world.Pos{X: at.X, Y: at.Y}})
		}
		return cells, trees
	}()
)

// meadow has a tree on each of 8 by 8 cells, and a nest in each tree.
type meadow struct{}

func (meadow) Describe(context.Context) (world.Info, error) { return world.Info{ID: "meadow"}, nil }
func (meadow) Tileset(string) tile.Set                      { return nil }
func (meadow) Load(_ context.Context, req world.Request) (world.Content, error) {
	switch {
	case req.Group.Class == wigroup.Child && req.Owner.Kind == "Tree":
		return world.Content{Items: []world.Spec{{ID: req.Owner.ID.Sub(0), Kind: "Nest", Pos: req.Owner.Pos}}}, nil
	case req.TakesTiles() && req.Space == "" && req.Bounds.Contains(world.Vec{X: 1, Y: 1}):
		return world.Content{Items: meadowTrees, Tiles: []tile.Patch{{Layer: grass, Cells: meadowCells}}}, nil
	}
	return world.Content{}, nil
}

func inn() world.Source {
	return tiled.Source(maptest.Files{"wood.png": maptest.PNG(32, 16), "inn.tmx": `<map width="2" height="2" tilewidth="16" tileheight="16">
		<tileset firstgid="1" name="wood" tilewidth="16" tileheight="16"><image source="wood.png"/></tileset>
		<layer name="Floor"><data encoding="csv">1,1,1,2</data></layer><objectgroup><object id="1" name="Start" x="8" y="24" gid="2"/>
		<object id="2" type="Lever"><properties><property name="opens" type="object" value="1"/></properties></object></objectgroup></map>`}.FS(), "inn.tmx")
}

func TestAPlaceClearsTheLandBeneathIt(t *testing.T) {
	place := compose.Place{Name: "inn", Source: inn(), At: world.Pos{X: 32, Y: 48}, Start: true}
	w, _ := maptest.Play(t, world.Config{Source: compose.Over(meadow{}, place)}, world.Pos{})
	assert.Equal(t, "meadow", w.Info().ID)
	assert.Equal(t, world.Pos{X: 40, Y: 72}, w.Info().Start)
	assert.Equal(t, []world.Area{{Name: "inn:inn", Bounds: worlditem.XYWH(32, 48, 32, 32)}}, w.Info().Areas)
	assert.Len(t, slices.Collect(w.All()), 64-4+2)

	inside, outside := world.Pos{X: 56, Y: 72}, world.Pos{X: 72, Y: 72}
	at := func(layer string, p world.Pos) tile.Fill { fill, _ := w.TileAt(layer, p); return fill }
	assert.Equal(t, []tile.Fill{{}, {Value: 1}, {Tile: worlditem.Tile{Set: "inn:inn#wood", Index: 1}}, {}},
		[]tile.Fill{at("Grass", inside), at("Grass", outside), at("Floor", inside), at("Floor", outside)})
	picture, err := w.Source().Tileset("inn:inn#wood").Picture(1)
	require.NoError(t, err)
	assert.Equal(t, 16, picture.Rect.Min.X)

	place.Overlay = true
	w, _ = maptest.Play(t, world.Config{Source: compose.Over(meadow{}, place)}, world.Pos{})
	assert.Len(t, slices.Collect(w.All()), 64+2, "an overlay keeps the land, which clearing did not damage")
	assert.EqualValues(t, 1, at("Grass", inside).Value)
}

func TestOneSourcePlacedTwiceHasItemsAndReferencesOfItsOwnEachTime(t *testing.T) {
	src := inn()
	places := []compose.Place{
		{Name: "east", Source: src, At: world.Pos{X: 16.1, Y: -0.3}, Raise: 10},
		{Name: "west", Source: src, At: world.Pos{X: -1000}},
	}
	r := maptest.Load(t, compose.Over(nil, places...))
	require.Len(t, r.Items, 4)
	require.Len(t, r.Cells, 8)
	byID := map[world.ID]world.Spec{}
	for _, item := range r.Items {
		byID[item.ID] = item
	}
	for _, p := range places {
		door := byID[byID[p.ID(tiled.ObjectID("inn.tmx", 2))].Props["opens"].(world.ID)]
		assert.Equal(t, p.At.Add(8, 24), door.Pos)
		assert.Equal(t, []any{p.Raise, p.Name + ":inn#wood"}, []any{door.Look.Layer, door.Look.Tile.Set})
		assert.Equal(t, p.Raise-1, r.At("Floor", p.At.X, p.At.Y).Layer.Order)
	}
	assert.Equal(t, "9e7c274913c104f80000000000000002", places[0].ID(tiled.ObjectID("inn.tmx", 2)).String(), "saves depend on how IDs are made")
}

func TestALaterPlaceCoversAnEarlierOne(t *testing.T) {
	r := maptest.Load(t, compose.Over(nil, compose.Place{Name: "a", Source: inn()}, compose.Place{Name: "b", Source: inn(), At: world.Pos{X: 16}}))
	assert.Len(t, r.Cells, 6)
	assert.Equal(t, "b:inn#wood", r.At("Floor", 16, 0).Tile.Set)
}

func TestAPlacesOtherSpacesAreRenamedAndItsPointsMoveWithIt(t *testing.T) {
	level := func(depth int) string {
		return fmt.Sprintf(`{"worldDepth":%d,"pxWid":32,"pxHei":32,"layerInstances":[{"__type":"Entities","__gridSize":16,"layerDefUid":1,"entityInstances":[
			{"defUid":2,"iid":"%[1]d","px":[1,2],"fieldInstances":[{"__identifier":"to","__type":"Array<Point>","__value":[{"cx":1,"cy":0}]}]}]}]}`, depth)
	}
	tower := ldtk.Source(maptest.Files{"t.ldtk": `{"jsonVersion":"1.5.3","worldLayout":"Free","levels":[` + level(0) + `,` + level(1) + `],
		"defs":{"layers":[{"uid":1,"gridSize":16}],"entities":[{"uid":2,"identifier":"Guard"}]}}`}.FS(), "t.ldtk")
	r := maptest.Load(t, compose.Over(nil, compose.Place{Name: "tower", Source: tower, At: world.Pos{Space: "moor", X: 100}}))
	require.Len(t, r.Items, 2)
	for i, origin := range []world.Pos{{Space: "moor", X: 100}, {Space: "tower:floor 1"}} {
		assert.Equal(t, origin.Add(1, 2), r.Items[i].Pos)
		assert.Equal(t, []any{origin.Add(24, 8)}, r.Items[i].Props["to"])
	}
}

func TestAnItemsChildrenComeFromOneSourceOnly(t *testing.T) {
	place := compose.Place{Name: "grove", Source: meadow{}, At: world.Pos{X: 4096}}
	tree := world.Owner{ID: place.ID(meadowTrees[0].ID), Kind: "Tree", Pos: place.Pos(meadowTrees[0].Pos)}
	for land, want := range map[world.Source]world.ID{nil: place.ID(meadowTrees[0].ID.Sub(0)), meadow{}: tree.ID.Sub(0)} {
		src := compose.Over(land, place)
		_, err := src.Describe(t.Context())
		require.NoError(t, err)
		c, err := src.Load(t.Context(), world.Request{Group: wigroup.ChildKey(tree.ID, ""), Owner: tree})
		require.NoError(t, err)
		assert.Equal(t, []world.Spec{{ID: want, Kind: "Nest", Pos: tree.Pos}}, c.Items)
	}
}

func TestAFaultyPlaceIsNamed(t *testing.T) {
	for want, places := range map[string][]compose.Place{
		"neither land nor any place":    nil,
		`place "a:b": its name`:         {{Name: "a:b", Source: inn()}},
		`place "a": it has no Source`:   {{Name: "a"}},
		`place "a": another place`:      {{Name: "a", Source: inn()}, {Name: "a", Source: inn()}},
		`place "a": position`:           {{Name: "a", Source: inn(), At: world.Pos{X: 1e13}}},
		`place "a": Tiled file "x.tmx"`: {{Name: "a", Source: tiled.Source(maptest.Files{}.FS(), "x.tmx")}},
	} {
		_, err := compose.Over(nil, places...).Describe(t.Context())
		assert.ErrorContains(t, err, want)
	}
}
