package tiled_test

import (
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile/maptest"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/world/tiled"
	"github.com/hinterland/hinterland/worlditem"
)

func TestEveryEncodingGivesTheSameTiles(t *testing.T) {
	const mirrored = 1<<31 | 3
	inXML := func(data string) string { return tmx(plainMap, ground+`<layer name="L">`+data+`</layer>`) }
	inJSON := func(data string) string {
		return `{"type":"map","width":2,"height":2,"tilewidth":16,"tileheight":16,"layers":[{"type":"tilelayer","name":"L",` + data + `}],
			"tilesets":[{"firstgid":1,"name":"ground","tilewidth":16,"tileheight":16,"image":"ground.png"}]}`
	}
	forms := []string{
		inXML(`<data><tile gid="1"/><tile/><tile gid="0"/> <tile gid="2147483651"/></data>`),
		inXML("<data encoding=\"csv\">\r\n1,0,\r\n0,2147483651\r\n</data>"),
		inJSON(`"data":[1,0,0,2147483651]`),
		inJSON(`"data":[1.0, 0, 0, -2147483645]`),
	}
	for _, method := range []string{"", "gzip", "zlib", "zstd"} {
		text := packed(method, 1, 0, 0, mirrored)
		forms = append(forms,
			inXML(fmt.Sprintf("<data encoding=\"base64\" compression=%q>\n  %s\n  %s\n</data>", method, text[:6], text[6:])),
			inJSON(fmt.Sprintf(`"encoding":"base64","compression":%q,"data":"%s"`, method, strings.ReplaceAll(text, "/", `\/`))))
	}
	for _, form := range forms {
		r := load(t, "m.map", files{"m.map": form})
		require.Len(t, r.Cells, 2, form)
		assert.Equal(t, worlditem.Tile{Set: "m#ground"}, r.At("L", 0, 0).Tile, form)
		assert.Equal(t, worlditem.Tile{Set: "m#ground", Index: 2, Flip: worlditem.FlipX}, r.At("L", 16, 16).Tile, form)
		assert.Equal(t, image.Rect(32, 0, 48, 16), r.Picture(r.At("L", 16, 16).Tile).Rect)
		assert.Empty(t, r.Warnings)
	}
}

func TestTheTopFourBitsOfAGIDAreFlags(t *testing.T) {
	body := ground + csv("L", strings.Trim(fmt.Sprint([]uint32{0xE0000002, 0x30000002, 0xF0000000, 0xA0000002}), "[]")) +
		things(`<object id="1" name="o" gid="3221225474" x="5" y="30"/>`)
	r := loadMap(t, plainMap, body)
	assert.Len(t, r.Cells, 3, "flags alone are no tile")
	assert.Equal(t, worlditem.Tile{Set: "m#ground", Index: 1, Flip: worlditem.FlipX | worlditem.FlipY | worlditem.FlipDiagonal}, r.At("L", 0, 0).Tile)
	assert.Equal(t, worlditem.FlipDiagonal, r.At("L", 16, 0).Tile.Flip, "the fourth bit is for hexagons only")
	assert.Equal(t, worlditem.Tile{Set: "m#ground", Index: 1, Flip: worlditem.FlipX | worlditem.FlipY}, r.Item("o").Look.Tile)

	quarter := r.At("L", 16, 16)
	m := r.Picture(quarter.Tile).InCell(quarter.Layer.Grid, quarter.Cell)
	assert.Equal(t, [2]float64{32, 16}, [2]float64{m[2], m[5]}, "diagonal, then mirrored, takes the top left to the top right")

	r = loadMap(t, `orientation="hexagonal" width="2" height="2" tilewidth="16" tileheight="16" hexsidelength="8"`, body)
	assert.Equal(t, worlditem.Turn60|worlditem.Turn120, r.At("L", 16, 0).Tile.Flip)
	assert.Equal(t, worlditem.FlipX|worlditem.Turn60, r.At("L", 24, 12).Tile.Flip)
}

func TestEveryOrientationPlacesItsCellsAsTheEditorDoes(t *testing.T) {
	for attrs, want := range map[string][2]world.Rect{ // the cell at column 2 of row 1, and the map
		`orientation="orthogonal"`:                                        {xywh(64, 16, 32, 16), xywh(0, 0, 96, 32)},
		`orientation="isometric"`:                                         {xywh(32, 24, 32, 16), xywh(0, 0, 80, 40)},
		`orientation="staggered" staggeraxis="y" staggerindex="odd"`:      {xywh(80, 8, 32, 16), xywh(0, 0, 112, 24)},
		`orientation="staggered" staggeraxis="x" staggerindex="even"`:     {xywh(32, 24, 32, 16), xywh(0, 0, 64, 40)},
		`orientation="hexagonal" hexsidelength="8" staggerindex="even"`:   {xywh(64, 12, 32, 16), xywh(0, 0, 112, 28)},
		`orientation="hexagonal" hexsidelength="16" staggeraxis="x"`:      {xywh(48, 16, 32, 16), xywh(0, 0, 80, 40)},
		`orientation="oblique" skewx="8" skewy="2" renderorder="left-up"`: {xywh(72, 20, 40, 18), xywh(0, 0, 112, 38)},
	} {
		r := loadMap(t, attrs+` width="3" height="2" tilewidth="32" tileheight="16"`, ground+csv("L", "1,1,1,1,1,2"))
		require.Len(t, r.Cells, 6, attrs)
		cell := r.At("L", want[0].Min.X, want[0].Min.Y)
		assert.Equal(t, want, [2]world.Rect{cell.Box, r.Areas[0].Bounds}, attrs)
		assert.EqualValues(t, 1, cell.Tile.Index, attrs)
		assert.Equal(t, strings.Contains(attrs, "left-up"), cell.Layer.Sweep == tile.LeftUp)
	}
}

func TestATileBelongsToTheSetWithTheLargestFirstGIDNotAboveIt(t *testing.T) {
	r := load(t, "m.tmx", files{
		"m.tmx": tmx(plainMap, `<tileset firstgid="20" source="props.tsx"/>`+ground+csv("L", "8,20,27,23")),
		"props.tsx": `<tileset name="props" tilewidth="40" tileheight="50" tilecount="2" columns="0"><tileoffset x="1" y="2"/>
			<tile id="0"><image source="tree.png" width="40" height="50"/></tile>
			<tile id="7" x="8" y="4" width="10" height="12"><image source="tree.png" width="40" height="50"/></tile></tileset>`,
		"tree.png": maptest.PNG(40, 50),
	})
	assert.Equal(t, worlditem.Tile{Set: "m#ground", Index: 7}, r.At("L", 0, 0).Tile)
	assert.Equal(t, worlditem.Tile{Set: "props.tsx", Index: 7}, r.At("L", 0, 16).Tile)
	assert.Equal(t, image.Rect(8, 4, 18, 16), r.Picture(r.At("L", 0, 16).Tile).Rect)

	tree := r.At("L", 16, 0)
	m := r.Picture(tree.Tile).InCell(tree.Layer.Grid, tree.Cell)
	assert.Equal(t, [2]float64{17, -32}, [2]float64{m[2], m[5]}, "it stands on its cell, moved by the offset")
	assert.Equal(t, []string{`"m.tmx": layer "L" uses tile 3 of tileset "props.tsx", which has no such tile`}, r.Warnings)
}

func TestTilesetsGiveMarginsAnimationsShapesAndProperties(t *testing.T) {
	for _, set := range []string{
		`<tileset name="s" tilewidth="8" tileheight="8" margin="1" spacing="2" tilerendersize="grid"><image source="ground.png" trans="0b0b00"/>
			<tile id="7" type="Lava"><properties><property name="heat" type="int" value="9"/></properties>
			<objectgroup><object x="1" y="2" width="3" height="4"><ellipse/></object></objectgroup>
			<animation><frame tileid="7" duration="100"/><frame tileid="0" duration="250"/></animation></tile></tileset>`,
		`{"type":"tileset","tilewidth":8,"tileheight":8,"margin":1,"spacing":2,"tilerendersize":"grid","image":"ground.png","transparentcolor":"#0b0b00",
			"tiles":[{"id":7,"class":"Lava","properties":[{"name":"heat","type":"int","value":9}],
			"objectgroup":{"objects":[{"x":1,"y":2,"width":3,"height":4,"ellipse":true}]},
			"animation":[{"tileid":7,"duration":100},{"tileid":0,"duration":250}]}]}`,
		`{"tilewidth":8,"tileheight":8,"margin":1,"spacing":2,"tilerendersize":"grid","image":"ground.png","transparentcolor":"#0b0b00",
			"tileproperties":{"7":{"heat":"9"}},"tilepropertytypes":{"7":{"heat":"int"}},"tiles":{"7":{"type":"Lava",
			"objectgroup":{"objects":[{"x":1,"y":2,"width":3,"height":4,"ellipse":true}]},
			"animation":[{"tileid":7,"duration":100},{"tileid":0,"duration":250}]}}}`,
	} {
		r := load(t, "m.tmx", files{"m.tmx": tmx(plainMap, `<tileset firstgid="1" source="s.tsx"/>`+csv("L", "8,0,0,0")), "s.tsx": set})
		p := r.Picture(r.At("L", 0, 0).Tile)
		assert.Equal(t, image.Rect(11, 11, 19, 19), p.Rect)
		assert.Equal(t, tile.Stretch, p.Fit)
		assert.Equal(t, []tile.Frame{{Index: 7, Duration: 100 * time.Millisecond}, {Index: 0, Duration: 250 * time.Millisecond}}, p.Frames)
		assert.Equal(t, []color.Color{color.RGBA{}, color.RGBA{12, 11, 0, 255}}, []color.Color{p.Sheet.At(11, 11), p.Sheet.At(12, 11)})
		assert.Same(t, p.Sheet, r.Picture(worlditem.Tile{Set: "s.tsx"}).Sheet)
		assert.Equal(t, world.Props{"heat": int64(9), "Tiled": world.Props{"Class": "Lava", "Shapes": []any{world.Props{
			"Name": "", "Class": "", "Shape": "ellipse", "X": 1.0, "Y": 2.0, "Width": 3.0, "Height": 4.0, "Rotation": 0.0,
		}}}}, r.Source.Tileset("s.tsx").Props(7))
	}
}

func TestAnImageMayBeEmbedded(t *testing.T) {
	r := loadMap(t, plainMap, `<tileset firstgid="1" name="e" tilewidth="16" tileheight="16"><image format="png"><data encoding="base64">`+
		base64.StdEncoding.EncodeToString([]byte(groundImage))+`</data></image></tileset>`+csv("L", "6,0,0,0"))
	assert.Equal(t, image.Rect(16, 16, 32, 32), r.Picture(r.At("L", 0, 0).Tile).Rect)
}

func TestInfiniteMapsHaveNegativeChunksOrNone(t *testing.T) {
	for _, text := range []string{
		tmx(plainMap+` infinite="1"`, ground+`<layer name="Bare"><data encoding="csv"/></layer><layer name="L"><data encoding="base64" compression="zstd">
			<chunk x="-17" y="-2" width="2" height="1">`+packed("zstd", 1, 2)+`</chunk>
			<chunk x="40000000" y="0" width="1" height="2">`+packed("zstd", 0, 3)+`</chunk></data></layer>`),
		`{"type":"map","infinite":true,"tilewidth":16,"tileheight":16,"tilesets":[{"firstgid":1,"tilewidth":16,"tileheight":16,"image":"ground.png"}],
			"layers":[{"type":"tilelayer","name":"Bare","chunks":[]},{"type":"tilelayer","name":"L","startx":-32,"starty":-16,"x":0,"y":0,"chunks":[
			{"x":-17,"y":-2,"width":2,"height":1,"data":[1,2]},{"x":40000000,"y":0,"width":1,"height":2,"data":[0,3]}]}]}`,
	} {
		r := load(t, "m.tmx", files{"m.tmx": text})
		require.Len(t, r.Cells, 3)
		assert.EqualValues(t, 0, r.At("L", -272, -32).Tile.Index)
		assert.EqualValues(t, 1, r.At("L", -256, -32).Tile.Index)
		assert.EqualValues(t, 2, r.At("L", 640000000, 16).Tile.Index)
		assert.Equal(t, xywh(-272, -32, 640000288, 64), r.Areas[0].Bounds)
		assert.Equal(t, pos(-248, -24), r.Start, "play starts on a tile, not in the void between them")
	}
}

func TestGroupsAddOffsetsMultiplyOpacityAndHideTheirLayers(t *testing.T) {
	r := loadMap(t, plainMap, ground+csv("Floor", "1,0,0,0")+`
		<group name="A" offsetx="100" offsety="10" opacity="0.5" tintcolor="#ff8000"><properties><property name="wet" value="yes"/></properties>
		<group name="B" offsetx="-3" opacity="0.5">
			<layer name="Floor" offsety="1" opacity="0.5" tintcolor="#80ff00"><data encoding="csv">0,1,0,0</data></layer>
			<objectgroup name="O" offsety="2"><object id="1" name="seen" x="1" y="1" opacity="0.5"/></objectgroup></group></group>
		<group name="C" visible="0"><objectgroup visible="1"><object id="2" name="unseen"/></objectgroup>`+csv("Roof", "1,0,0,0")+`</group>`)
	inner := r.At("Floor (2)", 113, 11).Layer
	assert.Equal(t, float32(0.875), inner.Fade)
	assert.Equal(t, color.NRGBA{128, 128, 0, 255}, inner.Tint)
	assert.Equal(t, world.Props{"wet": "yes", "Tiled": world.Props{"Group": "A/B"}}, inner.Props)
	assert.Equal(t, pos(98, 13), r.Item("seen").Pos)
	assert.Equal(t, float32(0.875), r.Item("seen").Look.Fade)
	assert.Equal(t, float32(1), r.Item("unseen").Look.Fade)
	assert.True(t, r.At("Roof", 0, 0).Layer.Hidden && !inner.Hidden)
	assert.Equal(t, []int32{-3, -2, -1, 0, 1},
		[]int32{r.At("Floor", 0, 0).Layer.Order, inner.Order, r.Item("seen").Look.Layer, r.Item("unseen").Look.Layer, r.At("Roof", 0, 0).Layer.Order})
}

func TestImageLayersAreCutIntoCellsAndRepeatAcrossTheMap(t *testing.T) {
	r := load(t, "m.tmx", files{"sky.png": maptest.PNG(100, 20), "m.tmx": tmx(`width="16" height="2" tilewidth="16" tileheight="16"`, `
		<imagelayer name="None"/><imagelayer name="Once" offsetx="10" offsety="5"><image source="sky.png"/></imagelayer>
		<imagelayer name="Band" repeatx="1"><image source="sky.png" width="100" height="20"/></imagelayer>`)})
	require.Len(t, r.Cells, 2+4)
	assert.True(t, r.Cells[0].Layer.Backdrop)
	assert.Equal(t, []tile.Piece{{From: xywh(64, 0, 36, 20), To: xywh(0, 0, 36, 20)}}, r.Picture(r.At("Once", 74, 5).Tile).Pieces)
	assert.Equal(t, []tile.Piece{{From: xywh(92, 0, 8, 20), To: xywh(0, 0, 8, 20)}, {From: xywh(0, 0, 56, 20), To: xywh(8, 0, 56, 20)}},
		r.Picture(r.At("Band", 192, 0).Tile).Pieces)
}

func TestAHugeMapGivesEachChunkOnlyItsOwnCells(t *testing.T) {
	gids := make([]uint32, 700*700)
	for i := range gids {
		gids[i] = uint32(1 + i%7)
	}
	text := tmx(`width="700" height="700" tilewidth="16" tileheight="16"`,
		ground+`<layer name="L"><data encoding="base64" compression="zstd">`+packed("zstd", gids...)+`</data></layer>`)
	c, err := tiled.Source(files{"m.tmx": text}.FS(), "m.tmx").Load(t.Context(), maptest.Chunk("", xywh(8000, 4000, 256, 256)))
	require.NoError(t, err)
	require.Len(t, c.Tiles[0].Cells, 256)
	for i, cell := range c.Tiles[0].Cells {
		assert.Equal(t, [3]int32{int32(500 + i%16), int32(250 + i/16), cell.Col % 7}, [3]int32{cell.Col, cell.Row, cell.Tile.Index})
	}
}
