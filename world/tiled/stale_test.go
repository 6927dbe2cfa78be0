package tiled_test

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile/maptest"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/world/tiled"
)

const lfsPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\n"

func TestAFileThatCannotBeUsedGivesOneWarningAndTheRestLoads(t *testing.T) {
	const listed = `{"maps":[%s]}`
	const good = `{"fileName":"ok.tmx","width":32,"height":32}`
	for form, text := range map[string]string{
		"tileset":      tmx(plainMap, ground+`<tileset firstgid="9" source="REF"/>`+csv("L", "9,10,0,2")+things(`<object id="1" gid="11" name="a"/>`)),
		"JSON tileset": `{"width":2,"height":2,"tilewidth":16,"tileheight":16,"tilesets":[{"firstgid":1,"source":"REF"}],"layers":[{"type":"tilelayer","name":"L","data":[1,1,0,2]},{"type":"objectgroup","objects":[{"id":1,"name":"a"}]}]}`,
		"template":     room("a", `<object id="2" template="REF"/><object id="3" template="REF"/>`),
		"first map":    fmt.Sprintf(listed, `{"fileName":"REF","x":64,"width":32,"height":32},`+good),
		"sized map":    fmt.Sprintf(listed, good+`,{"fileName":"REF","x":64,"width":32,"height":32}`),
		"unsized map":  fmt.Sprintf(listed, good+`,{"fileName":"REF","x":64}`),
	} {
		for ref, cause := range map[string]string{"gone.xml": "does not exist", "C:/art/a.xml": "absolute", "lfs.xml": "Git LFS", "cut.xml": "not valid XML"} {
			r := load(t, "m", files{"m": strings.ReplaceAll(text, "REF", ref), "ok.tmx": room("a", ""), "lfs.xml": lfsPointer, "cut.xml": "<map"})
			require.Len(t, r.Warnings, 1, "%s, %s", form, ref)
			assert.Contains(t, r.Warnings[0], cause, form)
			assert.Equal(t, "a", r.Item("a").Name)
			for _, cell := range r.Cells {
				assert.NotNil(t, r.Source.Tileset(cell.Tile.Set), "a game may ask any tile's set for its properties")
			}
			assert.EqualValues(t, 1, r.At("L", 16, 16).Tile.Index)
			if ref == "gone.xml" {
				assert.Len(t, r.Areas, 1, form)
			}
		}
	}
}

func TestWhatWasSavedInAMapOutlastsItsAbsence(t *testing.T) {
	saves := store.NewMemory()
	play := func(second string) *world.World {
		all := files{"w": `{"maps":[{"fileName":"a.tmx"},{"fileName":"b.tmx","x":64}]}`, "a.tmx": tmx(plainMap, ""), second: room("b", "")}
		w, _ := maptest.Play(t, world.Config{Source: tiled.Source(all.FS(), "w"), Store: saves, Kinds: []world.Kind{{Name: "Coin"}}}, pos(0, 0))
		return w
	}
	w := play("b.tmx")
	item, _ := w.Item(tiled.ObjectID("b.tmx", 1))
	require.NoError(t, item.Destroy())
	require.NoError(t, w.SetTile("L", pos(66, 2), tile.Fill{Value: 5}))
	require.NoError(t, w.Close())

	w = play("elsewhere.tmx")
	_, err := w.Spawn(world.Spec{Kind: "Coin"}) // so that the chunk is saved again
	require.NoError(t, err)
	require.NoError(t, w.Close())

	w = play("b.tmx")
	_, back := w.Item(tiled.ObjectID("b.tmx", 1))
	assert.False(t, back)
	fill, _ := w.TileAt("L", pos(66, 2))
	assert.EqualValues(t, 5, fill.Value)
}

func TestAMapThatOutgrewItsListedSizeLoadsWhole(t *testing.T) {
	for _, size := range []image.Point{{200, 1}, {1, 200}, {200, 200}} {
		far := pos(float64(64+16*size.X-8), float64(16*size.Y-8))
		all := files{
			"w":     `{"maps":[{"fileName":"a.tmx"},{"fileName":"b.tmx","x":64,"width":32,"height":32},{"fileName":"c.tmx","x":9000,"width":32,"height":32}]}`,
			"a.tmx": room("a", ""), "c.tmx": room("c", ""),
			"b.tmx": tmx(fmt.Sprintf(`width="%d" height="%d" tilewidth="16" tileheight="16"`, size.X, size.Y),
				things(fmt.Sprintf(`<object id="1" x="%g" y="%g"/>`, far.X-64, far.Y))),
		}
		fsys := all.FS()
		w, _ := maptest.Play(t, world.Config{Source: tiled.Source(fsys, "w")}, far)
		_, ok := w.Item(tiled.ObjectID("b.tmx", 1))
		assert.True(t, ok, "a player who starts at the far end of %v", size)
		assert.Equal(t, []string{"a.tmx", "b.tmx"}, fsys.Opened(".tmx"))
	}
}

func TestTheImageDecidesATilesetsGrid(t *testing.T) {
	const stale = `<tileset firstgid="1" name="t" tilewidth="16" tileheight="16" tilecount="2" columns="2"><image source="%s" width="32" height="16"/></tileset>`
	for _, name := range []string{"ground.png", "ground", "GROUND"} {
		r := loadMap(t, plainMap, fmt.Sprintf(stale, name)+csv("L", "3,8,0,0")+`<imagelayer name="I"><image source="`+name+`" width="8" height="8"/></imagelayer>`)
		assert.Equal(t, image.Rect(32, 0, 48, 16), r.Picture(r.At("L", 0, 0).Tile).Rect)
		assert.Equal(t, image.Rect(48, 16, 64, 32), r.Picture(r.At("L", 16, 0).Tile).Rect)
		assert.Equal(t, xywh(0, 0, 64, 32), r.Picture(r.At("I", 0, 0).Tile).Pieces[0].To)
		assert.Empty(t, r.Warnings)
	}
	r := loadMap(t, plainMap, strings.Replace(ground, `"8"`, `"80"`, 1)+csv("L", "9,9,0,0"))
	require.Len(t, r.Warnings, 1, "the image has shrunk")
	assert.Contains(t, r.Warnings[0], "no such tile")

	r = loadMap(t, plainMap, `<tileset firstgid="1"><tile id="0"><image source="ground.png" width="8" height="8"/></tile></tileset>`+things(`<object gid="1" name="a"/>`))
	assert.Equal(t, xywh(0, -32, 64, 32), r.Item("a").Look.Bounds)
}

func TestCollisionShapesFollowAnIsometricGrid(t *testing.T) {
	for _, set := range []string{
		`<tileset tilewidth="64" tileheight="64"><grid orientation="isometric" width="64" height="32"/><image source="ground.png"/>
			<tile id="0"><objectgroup><object x="16" width="16" height="32"/></objectgroup></tile></tileset>`,
		`{"tilewidth":99,"tileheight":99,"grid":{"orientation":"isometric","width":64,"height":32},
			"tiles":[{"id":0,"image":"tall.png","objectgroup":{"objects":[{"x":16,"polygon":[{"x":0,"y":0},{"x":16,"y":0},{"x":16,"y":32},{"x":0,"y":32}]}]}}]}`,
	} {
		r := load(t, "m.tmx", files{"m.tmx": tmx(plainMap, `<tileset firstgid="1" source="s.tsx"/>`), "s.tsx": set, "tall.png": maptest.PNG(64, 64)})
		shape := r.Source.Tileset("s.tsx").Props(0)["Tiled"].(world.Props)["Shapes"].([]any)[0].(world.Props)
		var corners []world.Vec
		for _, point := range shape["Points"].([]any) {
			p := point.(world.Props)
			corners = append(corners, world.Vec{X: shape["X"].(float64) + p["X"].(float64), Y: shape["Y"].(float64) + p["Y"].(float64)})
		}
		assert.Equal(t, []world.Vec{{X: 48, Y: 40}, {X: 64, Y: 48}, {X: 32, Y: 64}, {X: 16, Y: 56}}, corners)
	}
}

func TestAClassValueReplacesTheInheritedOneWhole(t *testing.T) {
	stats := func(member string, value int) string {
		return fmt.Sprintf(`<properties><property name="stats" type="class" propertytype="Stats"><properties>
			<property name=%q type="int" value="%d"/></properties></property></properties>`, member, value)
	}
	all := files{
		"boss.tx": `<template><object name="boss" width="9" height="9">` + stats("hp", 500) + `</object></template>`,
		"m.tmx":   tmx(plainMap, things(`<object id="1" template="boss.tx" name="" width="0" height="0">`+stats("speed", 2)+`</object>`)),
	}
	r := load(t, "m.tmx", all)
	require.Len(t, r.Warnings, 1)
	assert.Contains(t, r.Warnings[0], `such as "Stats", are unknown`)

	all["p.tiled-project"] = `{"propertyTypes":[{"name":"Stats","members":[{"name":"hp","type":"int","value":10},{"name":"speed","type":"int","value":1}]}]}`
	r = load(t, "m.tmx", all)
	assert.Equal(t, world.Props{"hp": int64(10), "speed": int64(2)}, r.Item("boss").Props["stats"])
	assert.Equal(t, xywh(0, 0, 9, 9), r.Item("boss").Look.Bounds)
	assert.Empty(t, r.Warnings)
}

func TestAnObjectWithNoPictureTakesItsKinds(t *testing.T) {
	look := world.Look{Tile: world.Tile{Set: "m#ground", Index: 7}, Bounds: xywh(-8, -16, 16, 16)}
	text := tmx(plainMap, things(`<object id="1" type="Chest" width="5" height="6"/><object id="2" type="Chest"><point/></object>`))
	w, _ := maptest.Play(t, world.Config{Source: tiled.Source(files{"m.tmx": text}.FS(), "m.tmx"), Kinds: []world.Kind{{Name: "Chest", Look: look}}}, pos(0, 0))
	box, _ := w.Item(tiled.ObjectID("m.tmx", 1))
	point, _ := w.Item(tiled.ObjectID("m.tmx", 2))
	assert.Equal(t, world.Look{Tile: look.Tile, Bounds: xywh(0, 0, 5, 6)}, box.Look())
	assert.Equal(t, look, point.Look())

	unseen, err := w.Spawn(world.Spec{Kind: "Chest", Look: &world.Look{}})
	require.NoError(t, err)
	assert.Zero(t, unseen.Look(), "a game's own Spec still replaces the whole look")
}
