package tiled_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tiled"
	"github.com/hinterland/hinterland/worlditem"
)

func facts(spec world.Spec) world.Props { return spec.Props["Tiled"].(world.Props) }

func points(xy ...float64) (list []any) {
	for i := 0; i < len(xy); i += 2 {
		list = append(list, world.Props{"X": xy[i], "Y": xy[i+1]})
	}
	return list
}

func TestTileObjectsHangFromTheirAnchorAndTurnAboutIt(t *testing.T) {
	const object = `<object id="1" name="o" gid="1" x="32" y="32" width="32" height="48" rotation="90"/>`
	for _, c := range []struct {
		orientation, tileset string
		want                 world.Rect
	}{
		{"orthogonal", ``, xywh(0, -48, 32, 48)},
		{"staggered", ``, xywh(0, -48, 32, 48)},
		{"isometric", ``, xywh(-16, -48, 32, 48)},
		{"isometric", `objectalignment="topleft"`, xywh(0, 0, 32, 48)},
		{"orthogonal", `objectalignment="center"`, xywh(-16, -24, 32, 48)},
		{"orthogonal", `objectalignment="right"`, xywh(-32, -24, 32, 48)},
		{"orthogonal", `fillmode="preserve-aspect-fit"`, xywh(0, -40, 32, 32)},
	} {
		r := loadMap(t, strings.Replace(plainMap, "orthogonal", c.orientation, 1), strings.Replace(ground, "name=", c.tileset+" name=", 1)+things(object))
		assert.Equal(t, c.want, r.Item("o").Look.Bounds, c)
	}
	r := loadMap(t, plainMap, strings.Replace(ground, "<image", `<tileoffset x="2" y="1"/><image`, 1)+things(object+`<object id="2" name="old" gid="1"/>`))
	o := r.Item("o")
	assert.Equal(t, pos(32, 32), o.Pos)
	assert.Equal(t, math.Pi/2, o.Look.Rotation)
	m := r.Picture(o.Look.Tile).OnItem(o.Look, o.Pos.Vec())
	assert.InDeltaSlice(t, []float64{77, 36}, []float64{m[2], m[5]}, 1e-9, "the top left, moved by the scaled offset, swings to the right")
	assert.Equal(t, xywh(2, -15, 16, 16), r.Item("old").Look.Bounds, "with no size, it has its tile's")
}

func TestIsometricAndObliqueObjectsAreProjected(t *testing.T) {
	const objects = `<object id="1" name="cell" x="32" y="16" width="16" height="16"/><object id="2" name="path"><polyline points="0,0 16,0"/></object>`
	r := loadMap(t, `orientation="isometric" width="3" height="2" tilewidth="32" tileheight="16"`, ground+csv("L", "0,0,0,0,0,1")+things(objects))
	cell := r.Item("cell")
	assert.Equal(t, pos(48, 24), cell.Pos)
	assert.Equal(t, r.Cells[0].Box, cell.Look.Bounds.Add(cell.Pos.Vec()), "it covers column 2 of row 1")
	assert.Equal(t, points(0, 0, 16, 8, 0, 16, -16, 8), facts(cell)["Points"])
	assert.Equal(t, points(0, 0, 16, 8), facts(r.Item("path"))["Points"])

	r = loadMap(t, `orientation="oblique" skewx="8" skewy="4" width="3" height="2" tilewidth="16" tileheight="16"`, ground+csv("L", "0,0,0,0,0,1")+things(objects))
	cell = r.Item("cell")
	assert.Equal(t, pos(40, 24), cell.Pos)
	assert.Equal(t, r.Cells[0].Box, cell.Look.Bounds.Add(cell.Pos.Vec()))
}

func TestEveryShapeIsReadAlikeFromXMLAndJSON(t *testing.T) {
	fromXML := loadMap(t, plainMap, things(`<object id="1" name="rectangle" x="1" y="2" width="3" height="4"/>
		<object id="2" name="ellipse" width="3" height="4"><ellipse/></object><object id="3" name="capsule" width="3" height="4"><capsule/></object>
		<object id="4" name="point" x="-7.5" y="9"><point/></object><object id="5" name="polygon"><polygon points="0,0 -4,2.5 6,1"/></object>
		<object id="6" name="polyline"><polyline points="0,0 5,0"/></object>
		<object id="7" name="text" width="9" height="5"><text pixelsize="8">a &lt;b&gt;</text></object>`))
	fromJSON := load(t, "m.tmj", files{"m.tmj": `{"width":2,"height":2,"tilewidth":16,"tileheight":16,"layers":[{"type":"objectgroup","name":"Things","objects":[
		{"id":1,"name":"rectangle","x":1,"y":2,"width":3,"height":4,"ellipse":false},
		{"id":2,"name":"ellipse","width":3,"height":4,"ellipse":true},{"id":3,"name":"capsule","width":3,"height":4,"capsule":true},
		{"id":4,"name":"point","x":-7.5,"y":9,"point":true},{"id":5,"name":"polygon","polygon":[{"x":0,"y":0},{"x":-4,"y":2.5},{"x":6,"y":1}]},
		{"id":6,"name":"polyline","polyline":[{"x":0,"y":0},{"x":5,"y":0}]},
		{"id":7,"name":"text","width":9,"height":5,"text":{"pixelsize":8,"text":"a <b>"}}]}]}`})
	assert.Equal(t, fromXML.Items, fromJSON.Items)
	require.Len(t, fromXML.Items, 7)
	for _, item := range fromXML.Items {
		assert.Equal(t, []any{"Object", item.Name, "Things"}, []any{item.Kind, facts(item)["Shape"], facts(item)["Layer"]})
	}
	assert.Equal(t, pos(1, 2), fromXML.Item("rectangle").Pos)
	assert.Equal(t, xywh(0, 0, 3, 4), fromXML.Item("rectangle").Look.Bounds)
	assert.Equal(t, pos(-7.5, 9), fromXML.Item("point").Pos)
	assert.Equal(t, xywh(-4, 0, 10, 2.5), fromXML.Item("polygon").Look.Bounds)
	assert.Equal(t, "a <b>", facts(fromXML.Item("text"))["Text"])
}

func TestATileObjectInheritsItsTilesClassAndProperties(t *testing.T) {
	r := loadMap(t, plainMap, strings.Replace(ground, "</tileset>", `<tile id="1" class="Chest"><properties>
		<property name="gold" type="int" value="5"/><property name="key" value="iron"/></properties></tile></tileset>`, 1)+things(`
		<object id="1" name="heir" gid="2" type="" x="3" y="20"><properties><property name="gold" type="int" value="0"/></properties></object>
		<object id="2" name="by type" gid="2" type="Mimic"/><object id="3" name="by class" gid="2" class="Mimic"/>`))
	heir := r.Item("heir")
	assert.Equal(t, []any{"Chest", pos(3, 20), int64(0), "iron"}, []any{heir.Kind, heir.Pos, heir.Props["gold"], heir.Props["key"]})
	for _, name := range []string{"by type", "by class"} {
		assert.Equal(t, []any{"Mimic", int64(5)}, []any{r.Item(name).Kind, r.Item(name).Props["gold"]})
	}
}

func TestAnInstanceOverridesItsTemplateFieldByField(t *testing.T) {
	r := load(t, "maps/m.tmx", files{
		"maps/m.tmx": tmx(plainMap, `<tileset firstgid="1" source="../sets/other.tsj"/>`+things(`
			<object id="1" template="../kit/lamp.tx" x="10" y="20"/>
			<object id="2" template="..\kit\lamp.tx" name="dark" type="Post" x="30" y="40" width="4" rotation="0" visible="1" gid="1"><properties>
			<property name="lit" type="bool" value="false"/><property name="watts" type="int" value="0"/></properties></object>
			<object id="3" template="../kit/fence.tj" x="50" y="60"/>
			<object id="4" template="../kit/fence.tj" name="short"><polygon points="0,0 1,0 1,1"/></object>`)),
		"kit/lamp.tx": `<template><tileset firstgid="100" source="../sets/lamps.tsx"/>
			<object name="lamp" type="Lamp" gid="102" width="8" height="24" rotation="45" visible="0"><properties>
			<property name="lit" type="bool" value="true"/><property name="watts" type="int" value="60"/>
			<property name="hum" type="file" value="sounds/hum.ogg"/></properties></object></template>`,
		"kit/fence.tj":   `{"type":"template","object":{"id":9,"name":"fence","polygon":[{"x":0,"y":0},{"x":8,"y":0},{"x":8,"y":2}]}}`,
		"sets/lamps.tsx": `<tileset tilewidth="16" tileheight="16"><image source="../ground.png"/></tileset>`,
		"sets/other.tsj": `{"type":"tileset","tilewidth":16,"tileheight":16,"image":"..\/ground.png"}`,
	})
	lamp, dark := r.Item("lamp"), r.Item("dark")
	assert.Equal(t, &world.Look{Bounds: xywh(0, -24, 8, 24), Rotation: math.Pi / 4, Fade: 1, Tile: worlditem.Tile{Set: "../sets/lamps.tsx", Index: 2}}, lamp.Look)
	assert.Equal(t, &world.Look{Bounds: xywh(0, -24, 4, 24), Tile: worlditem.Tile{Set: "../sets/other.tsj"}}, dark.Look)
	assert.Equal(t, []any{"Lamp", pos(10, 20), true, int64(60)}, []any{lamp.Kind, lamp.Pos, lamp.Props["lit"], lamp.Props["watts"]})
	assert.Equal(t, []any{"Post", pos(30, 40), false, int64(0)}, []any{dark.Kind, dark.Pos, dark.Props["lit"], dark.Props["watts"]})
	assert.Equal(t, "kit/sounds/hum.ogg", dark.Props["hum"], "a path is relative to the file that holds it")
	assert.Equal(t, xywh(0, 0, 8, 2), r.Item("fence").Look.Bounds)
	assert.Equal(t, tiled.ObjectID("m.tmx", 3), r.Item("fence").ID)
	assert.Equal(t, xywh(0, 0, 1, 1), r.Item("short").Look.Bounds)
	assert.Equal(t, 32, r.Picture(lamp.Look.Tile).Rect.Min.X)
	assert.Empty(t, r.Warnings)
}

func TestPropertiesKeepTheirTypes(t *testing.T) {
	fromXML := loadMap(t, plainMap, things(`<object id="2" name="door"/><object id="1" name="o"><properties>
		<property name="note">two&#10;lines</property><property name="n" type="int" value="-3"/><property name="f" type="float" value="2"/>
		<property name="c" type="color" value="#ff010203"/><property name="opens" type="object" value="2"/><property name="none" type="object" value="0"/>
		<property name="active_radius" type="float" value="900"/><property name="data" type="class" propertytype="Loot"><properties>
		<property name="data" type="class"><properties><property name="odds" type="float" value="0.5"/></properties></property></properties></property>
		<property name="list" type="list"><item type="object" value="2"/><item type="list"><item type="bool" value="true"/></item></property>
		</properties></object>`))
	fromJSON := load(t, "m.tmj", files{"m.tmj": `{"type":"map","width":2,"height":2,"tilewidth":16,"tileheight":16,"layers":[{"type":"objectgroup","name":"Things",
		"objects":[{"id":2,"name":"door"},{"id":1,"name":"o","properties":[
		{"name":"note","type":"string","value":"two\nlines"},{"name":"n","type":"int","value":-3},{"name":"f","type":"float","value":2},
		{"name":"c","type":"color","value":"#ff010203"},{"name":"opens","type":"object","value":2},{"name":"none","type":"object","value":0},
		{"name":"active_radius","type":"float","value":900},{"name":"data","type":"class","propertytype":"Loot","value":{"data":{"odds":0.5}}},
		{"name":"list","type":"list","value":[{"type":"object","value":2},{"type":"list","value":[{"type":"bool","value":true}]}]}]}]}]}`})
	assert.Equal(t, fromXML.Items, fromJSON.Items)
	o, door := fromXML.Item("o"), fromXML.Item("door")
	assert.Equal(t, world.Props{
		"note": "two\nlines", "n": int64(-3), "f": 2.0, "c": "#ff010203", "opens": door.ID, "none": nil, "active_radius": 900.0,
		"data": world.Props{"data": world.Props{"odds": 0.5}}, "list": []any{door.ID, []any{true}}, "Tiled": facts(o),
	}, o.Props)
	assert.Equal(t, 900.0, o.Radius)
	assert.True(t, door.Tracked && !o.Tracked)
}

func TestAProjectGivesClassesTheirDefaults(t *testing.T) {
	r := load(t, "maps/m.tmj", files{
		"Game.tiled-project": `{"objectTypesFile":"types.xml","propertyTypes":[{"name":"Size","type":"enum","values":["S","L"]},
			{"name":"Lock","type":"class","members":[{"name":"key","type":"object","value":0},{"name":"pins","type":"int","value":3},{"name":"wear","type":"float","value":0}]},
			{"name":"Chest","type":"class","members":[{"name":"gold","type":"int","value":10},{"name":"size","type":"string","propertyType":"Size","value":"S"},
			{"name":"lock","type":"class","propertyType":"Lock","value":{"pins":5}}]}]}`,
		"types.xml": `<objecttypes><objecttype name="Key"><property name="teeth" type="int" default="4"/></objecttype></objecttypes>`,
		"maps/m.tmj": `{"type":"map","width":2,"height":2,"tilewidth":16,"tileheight":16,"layers":[{"type":"objectgroup","objects":[{"id":2,"type":"Key"},
			{"id":1,"type":"Chest","properties":[{"name":"lock","type":"class","propertytype":"Lock","value":{"key":2,"wear":1}}]}]}]}`,
	})
	chest, key := r.Item("Chest"), r.Item("Key")
	assert.Equal(t, world.Props{"gold": int64(10), "size": "S", "lock": world.Props{"key": key.ID, "pins": int64(3), "wear": 1.0}, "Tiled": facts(chest)}, chest.Props)
	assert.Equal(t, int64(4), key.Props["teeth"])
}

func TestALayerThatDrawsByIndexStacksItsObjectsAsListed(t *testing.T) {
	r := loadMap(t, plainMap, ground+csv("Under", "1,0,0,0")+
		`<objectgroup draworder="index"><object id="9" name="a" y="30"/><object id="1" name="b" y="2"/></objectgroup>`+csv("Over", "1,0,0,0"))
	assert.Equal(t, []int32{-2, -1, 0, 1}, []int32{r.At("Under", 0, 0).Layer.Order, r.Item("a").Look.Layer, r.Item("b").Look.Layer, r.At("Over", 0, 0).Layer.Order})
}

func TestIDsSurviveEditsOfTheMap(t *testing.T) {
	before := loadMap(t, plainMap, things(`<object id="7" name="chest" x="1"/><object name="old" x="2"/><object type="Rock" x="3"/>`))
	after := load(t, "moved/M.TMX", files{"moved/M.TMX": tmx(plainMap, `<objectgroup name="New"><object id="8"/><object x="9"/>
		<object type="Rock" x="3"/><object name="old" x="500"/><object id="7" name="chest" type="Safe" x="900"/></objectgroup>`)})
	for _, name := range []string{"chest", "old", "Rock"} {
		assert.Equal(t, before.Item(name).ID, after.Item(name).ID, name)
	}
	assert.Equal(t, before.ID, after.ID)
	assert.Equal(t, "9d286b9409462a6b0000000000000007", before.Item("chest").ID.String(), "saves depend on how IDs are made")
}

func TestObjectsWithNoIDOrTheSameOneStayDistinct(t *testing.T) {
	r := loadMap(t, plainMap, things(`<object/><object/><object name="twin"/><object name="twin" x="1"/><object id="1" name="first"/><object id="1"/>`))
	ids := map[world.ID]bool{}
	for _, item := range r.Items {
		ids[item.ID] = true
	}
	assert.Len(t, ids, 6)
	assert.Equal(t, tiled.ObjectID("m.tmx", 1), r.Item("first").ID)
	assert.Equal(t, []string{`"m.tmx": objects repeat the IDs of others; references lead to the first`}, r.Warnings)
}

func TestPlayStartsAtAnObjectNamedForIt(t *testing.T) {
	assert.Equal(t, pos(5, 6), loadMap(t, plainMap, things(`<object id="1" type="Spawn"/><object id="2" name="Player Start" x="5" y="6"/>`)).Start)
	assert.Equal(t, pos(16, 16), loadMap(t, plainMap, things(`<object id="1" type="Rat"/>`)).Start)
}
