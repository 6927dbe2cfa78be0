package tiled_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile/maptest"
	"github.com/hinterland/hinterland/world/tiled"
	"github.com/hinterland/hinterland/worlditem"
)

func room(name, more string) string {
	return tmx(plainMap, ground+csv("L", "0,0,0,2")+things(fmt.Sprintf(`<object id="1" name=%q x="4" y="8"/>%s`, name, more)))
}

func TestAWorldMixesListedMapsWithPatterns(t *testing.T) {
	r := load(t, "w.world", files{
		"w.world": `{"type":"world","maps":[{"fileName":"inn.tmx","x":-96,"y":64},{"fileName":"m_0_0.tmx","x":5000,"y":1,"width":32,"height":32}],
			"patterns":[{"regexp":"m_(-?\\d+)_(-?\\d+)\\.tmx","multiplierX":32,"multiplierY":64,"offsetX":320}]}`,
		"inn.tmx": room("inn", ""), "m_0_0.tmx": room("listed", ""), "m_-1_2.tmx": room("west", ""), "M_3_0.TMX": room("east", ""),
		"m_9_9.tmx.bak": "a backup", "._m_3_0.tmx": "a resource fork",
	})
	require.Len(t, r.Areas, 4)
	assert.Equal(t, world.Area{Name: "inn", Bounds: xywh(-96, 64, 32, 32)}, r.Areas[0])
	for name, c := range map[string]struct {
		file string
		x, y float64
	}{"inn": {"inn.tmx", -96, 64}, "listed": {"m_0_0.tmx", 5000, 1}, "west": {"m_-1_2.tmx", 288, 128}, "east": {"m_3_0.tmx", 416, 0}} {
		assert.Equal(t, pos(c.x+4, c.y+8), r.Item(name).Pos)
		assert.Equal(t, tiled.ObjectID(c.file, 1), r.Item(name).ID)
		assert.EqualValues(t, 1, r.At("L", c.x+16, c.y+16).Tile.Index)
	}
	assert.NotEqual(t, r.Item("inn").ID, r.Item("west").ID, "each map has an object 1")
	assert.Same(t, r.At("L", -80, 80).Layer, r.At("L", 432, 16).Layer, "maps that line up share a layer")
	assert.Empty(t, r.Warnings)
}

func TestAMapListedTwiceHasItemsOfItsOwnEachTime(t *testing.T) {
	r := load(t, "w.world", files{"w.world": `{"maps":[{"fileName":"a.tmx"},{"fileName":"a.tmx","x":64}]}`, "a.tmx": room("a", "")})
	require.Len(t, r.Items, 2)
	assert.NotEqual(t, r.Items[0].ID, r.Items[1].ID)
	assert.Equal(t, 16, r.Picture(r.At("L", 80, 16).Tile).Rect.Min.X)
}

// row is a world of ten maps, 5,000 pixels apart. The second has more objects.
func row(properties, more string) *maptest.FS {
	all := files{"w.world": `{"patterns":[{"regexp":"(\\d)_(\\d)","multiplierX":5000,"mapWidth":32,"mapHeight":32}],"properties":[` + properties + `]}`}
	for i := range 10 {
		all[fmt.Sprintf("%d_0.tmx", i)] = room(fmt.Sprint("room", i), "")
	}
	all["1_0.tmx"] = room("room1", more)
	return all.FS()
}

func TestDistantMapsStayUnopened(t *testing.T) {
	fsys := row("", "")
	w, viewer := maptest.Play(t, world.Config{Source: tiled.Source(fsys, "w.world")}, pos(0, 0))
	assert.Equal(t, []string{"0_0.tmx"}, fsys.Opened(".tmx"))

	_, err := viewer.Jump(pos(40000, 0))
	require.NoError(t, err)
	require.NoError(t, w.Settle(t.Context()))
	assert.Equal(t, []string{"0_0.tmx", "8_0.tmx"}, fsys.Opened(".tmx"))
	item, ok := w.Item(tiled.ObjectID("8_0.tmx", 1))
	require.True(t, ok)
	assert.Equal(t, pos(40004, 8), item.Pos())
}

func TestLargeThingsInAWorldLoadFromAfar(t *testing.T) {
	const tower = `<object id="2" type="Tower"><properties><property name="ActiveRadius" type="int" value="2000"/></properties></object>`
	radiusFrom := func(fsys *maptest.FS, x float64, kinds ...world.Kind) float64 {
		w, _ := maptest.Play(t, world.Config{Source: tiled.Source(fsys, "w.world"), Kinds: kinds}, pos(x, 0))
		item, ok := w.Item(tiled.ObjectID("1_0.tmx", 2))
		require.True(t, ok)
		return item.Radius()
	}
	assert.Equal(t, 2000.0, radiusFrom(row("", `<object id="2" type="Tower"/>`), 0, world.Kind{Name: "Tower", ActiveRadius: 2000}))
	assert.Equal(t, 2000.0, radiusFrom(row(`{"name":"MaxActiveRadius","type":"int","value":2000}`, tower), 0))
	assert.Equal(t, 512.0, radiusFrom(row("", tower), 3500))
	assert.Contains(t, strings.Join(maptest.Load(t, tiled.Source(row("", tower), "w.world")).Warnings, "\n"), "set the property MaxActiveRadius")
}

func TestContentFarOutsideItsMapIsWarnedOf(t *testing.T) {
	r := maptest.Load(t, tiled.Source(row("", `<object id="2" x="-2500"/>`), "w.world"))
	assert.Contains(t, strings.Join(r.Warnings, "\n"), `map "1_0.tmx" has content far outside its place`)
}

func TestASavedTileFindsItsTilesetBeforeAnyMapIsLoaded(t *testing.T) {
	all := files{
		"w.world": `{"maps":[{"fileName":"a.tmx"},{"fileName":"far.tmx","x":90000,"width":32,"height":32}]}`, "a.tmx": tmx(plainMap, ""), "far.tmx": room("far", ""),
		"sets/s.tsx": `<tileset tilewidth="8" tileheight="8"><image source="../ground.png"/></tileset>`, "ground.png": groundImage,
	}
	src := tiled.Source(all.FS(), "w.world")
	for name, side := range map[string]int{"far#ground": 16, "sets/s.tsx": 8} {
		p, err := src.Tileset(name).Picture(1)
		require.NoError(t, err)
		assert.Equal(t, side, p.Rect.Min.X)
	}
	for _, name := range []string{"", "far#none", "none.tsx", "a.tmx", "../s.tsx"} {
		assert.Nil(t, src.Tileset(name), name)
	}
}

type trap struct {
	Damage  int
	Springs world.Ref
	Tiled   tiled.Object
}

func TestPropertiesFillScriptsAndEditsOfTheMapKeepThePlayersChanges(t *testing.T) {
	const first = `<object id="1" type="Trap" x="4" y="8"><polygon points="0,0 5,0 0,6"/><properties>
		<property name="damage" type="int" value="3"/><property name="springs" type="object" value="2"/></properties></object>
		<object id="2" type="Gate"><properties><property name="motto" value="keep out"/></properties></object>`
	saves := store.NewMemory()
	play := func(objects string) (*world.World, world.Item) {
		w, _ := maptest.Play(t, world.Config{
			Source: tiled.Source(files{"m.tmx": tmx(plainMap, ground+csv("L", "0,0,0,2")+things(objects))}.FS(), "m.tmx"),
			Store:  saves, Kinds: []world.Kind{{Name: "Trap", Scripts: []world.ScriptDef{world.Script("trap", trap{})}}},
		}, pos(0, 0))
		item, ok := w.Item(tiled.ObjectID("m.tmx", 1))
		require.True(t, ok)
		return w, item
	}
	w, item := play(first)
	script, _ := world.Get[trap](item)
	assert.Equal(t, 3, script.Damage)
	assert.Equal(t, []any{"Things", "polygon", []world.Vec{{}, {X: 5}, {Y: 6}}}, []any{script.Tiled.Layer, script.Tiled.Shape, script.Tiled.Points})
	gate, ok := w.Item(script.Springs.ID)
	require.True(t, ok)
	assert.Equal(t, "keep out", gate.Props()["motto"], "a class that is not registered is still an item")
	fill, _ := w.TileAt("L", pos(20, 20))
	assert.Equal(t, worlditem.Tile{Set: "m#ground", Index: 1}, fill.Tile)
	require.NoError(t, world.Edit(item, func(s *trap, _ *world.Ctx) { s.Damage = 0 }))
	require.NoError(t, w.Close())

	w, item = play(`<object id="3" type="Trap"/>` + strings.Replace(first, `x="4"`, `x="300"`, 1))
	script, _ = world.Get[trap](item)
	assert.Zero(t, script.Damage)
	_, ok = w.Item(tiled.ObjectID("m.tmx", 3))
	assert.True(t, ok)
}
