package ldtk_test

import (
	"fmt"
	"image"
	"image/color"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile/maptest"
	"github.com/hinterland/hinterland/world/ldtk"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

func TestEveryLayoutGivesLevelsPlacesOfTheirOwn(t *testing.T) {
	for layout, c := range map[string]struct{ recorded, want image.Point }{
		"LinearHorizontal": {image.Pt(-1, -1), image.Pt(48, 0)},
		"LinearVertical":   {image.Pt(-1, -1), image.Pt(0, 32)},
		"Free":             {image.Pt(-101, 7), image.Pt(-101, 7)},
		"GridVania":        {image.Pt(256, -256), image.Pt(256, -256)},
	} {
		r := load(t, project(layout, level("A", -1, -1, ""),
			level("B", c.recorded.X, c.recorded.Y, "", things(chest("c", 3, 4)), walls(`"intGridCsv":[0,0,0,0,0,2]`))))
		x, y := float64(c.want.X), float64(c.want.Y)
		assert.Equal(t, world.Area{Name: "B", Bounds: xywh(x, y, 48, 32)}, r.Areas[1], layout)
		assert.Equal(t, pos(x+3, y+4), r.Item("Chest").Pos, layout)
		assert.EqualValues(t, 2, r.At("Walls", x+32, y+16).Value, layout)
		assert.Empty(t, r.Warnings)
	}
}

func TestWorldsAndFloorsThatShareCoordinatesAreSeparateSpaces(t *testing.T) {
	floor := func(name string, depth int) string {
		return level(name, 16, 0, fmt.Sprintf(`"worldDepth":%d,`, depth), things(chest(name, 1, 2)))
	}
	r := load(t, `{"jsonVersion":"1.3.0",`+defs+`,"levels":[],"worlds":[
		{"identifier":"Main","worldLayout":"Free","levels":[`+floor("a", 0)+`,`+floor("b", -1)+`]},
		{"identifier":"Dream","worldLayout":"Free","levels":[`+floor("c", 0)+`,`+floor("d", 2)+`]}]}`)
	require.Len(t, r.Items, 4)
	for iid, space := range map[string]string{"a": "", "b": "floor -1", "c": "Dream", "d": "Dream floor 2"} {
		assert.Equal(t, world.Pos{Space: space, X: 17, Y: 2}, byIID(t, r, iid).Pos)
	}
}

// scattered is a project of five levels in files of their own, 3,000 pixels apart.
func scattered(edit *strings.Replacer, fields ...string) (world.Source, *maptest.FS) {
	all := files{}
	var levels []string
	for i := range 5 {
		name := fmt.Sprint("L", i)
		levels = append(levels, apart(name, 3000*i))
		all["levels/"+name+".ldtkl"] = level(name, 3000*i, 0, "", things(chest(name, 5, 6, fields...)))
	}
	all["p.ldtk"] = edit.Replace(project("Free", levels...))
	return open(all)
}

func TestDistantLevelFilesStayUnopened(t *testing.T) {
	src, fsys := scattered(strings.NewReplacer())
	w, viewer := maptest.Play(t, world.Config{Source: src}, pos(0, 0))
	assert.Equal(t, []string{"levels/L0.ldtkl"}, fsys.Opened(".ldtkl"))

	_, err := viewer.Jump(pos(9000, 0))
	require.NoError(t, err)
	require.NoError(t, w.Settle(t.Context()))
	assert.Equal(t, []string{"levels/L0.ldtkl", "levels/L3.ldtkl"}, fsys.Opened(".ldtkl"))
	item, ok := w.Item(ldtk.EntityID("L3"))
	require.True(t, ok)
	assert.Equal(t, pos(9005, 6), item.Pos())
}

func TestAnEntityWithALargeRadiusLoadsFromAfar(t *testing.T) {
	const withField = `"tags":["loot"],"fieldDefs":[{"identifier":"ActiveRadius","__type":"Int"}]`
	src, _ := scattered(strings.NewReplacer(`"tags":["loot"]`, withField), field("ActiveRadius", "Int", "2000"))
	w, _ := maptest.Play(t, world.Config{Source: src}, pos(0, 0))
	item, ok := w.Item(ldtk.EntityID("L2"))
	require.True(t, ok)
	assert.Equal(t, 2000.0, item.Radius())
}

func TestTheTableOfContentsSparesLevelsThatHaveNothingLarge(t *testing.T) {
	src, fsys := scattered(strings.NewReplacer(`"iid":"p",`, `"toc":[{"identifier":"Chest","instancesData":[{"iids":{"levelIid":"L2"}}]}],`))
	maptest.Play(t, world.Config{Source: src, Kinds: []world.Kind{{Name: "Chest", ActiveRadius: 2000}}}, pos(0, 0))
	assert.Equal(t, []string{"levels/L0.ldtkl", "levels/L2.ldtkl"}, fsys.Opened(".ldtkl"))
}

func TestLayersAreListedTopFirstAndAutoTilesBottomFirst(t *testing.T) {
	r := load(t, project("Free", level("A", 160, 0, "",
		layer("Roofs", "Tiles", 1, `"__opacity":0.5,"__pxTotalOffsetX":3,"visible":false,"gridTiles":[{"px":[16,0],"src":[0,0],"t":0}]`),
		things(chest("c", 0, 0)),
		walls(`"intGridCsv":[1,2,0,0,0,0],"autoLayerTiles":[{"px":[0,0],"t":7},{"px":[0,0],"t":5,"f":3,"a":0.25},{"px":[34,15],"t":1}]`))))
	roof, stack := r.At("Roofs", 179, 0).Layer, r.Stack("Walls", 160, 0)
	require.Len(t, stack, 2)
	assert.Equal(t, []int32{1, 0, -1}, []int32{roof.Order, r.Item("Chest").Look.Layer, stack[0].Layer.Order})
	assert.True(t, roof.Hidden && roof.Fade == 0.5)
	assert.Equal(t, tile.Fill{Tile: worlditem.Tile{Set: "Ground", Index: 7}, Value: 1}, stack[0].Fill, "an IntGrid may hold tiles too")
	assert.Equal(t, tile.Fill{Tile: worlditem.Tile{Set: "Ground", Index: 5, Flip: worlditem.FlipX | worlditem.FlipY}, Value: 1, Fade: 0.75}, stack[1].Fill)
	assert.Equal(t, tile.Fill{Value: 2}, r.At("Walls", 176, 0).Fill)
	assert.Equal(t, tile.Fill{Tile: worlditem.Tile{Set: "Ground", Index: 1}, OffsetX: 2, OffsetY: -1}, r.At("Walls", 192, 16).Fill)
	assert.Equal(t, world.Props{"stone": int64(1)}, stack[0].Layer.Props["Values"])
	assert.Equal(t, image.Rect(16, 16, 32, 32), r.Picture(stack[1].Tile).Rect)
	assert.Equal(t, world.Props{"Data": "slippery", "Tags": []any{"Ice"}}, r.Source.Tileset("Ground").Props(5))
}

func TestALevelsBackgroundIsCutIntoCells(t *testing.T) {
	r := load(t, project("Free", level("A", 32, 0, `"__bgColor":"#102030","bgRelPath":"art/ground.png",
		"__bgPos":{"topLeftPx":[0,0],"scale":[2,2],"cropRect":[8,0,24,16]},`)))
	stack := r.Stack("(backdrop)", 64, 0)
	require.Len(t, stack, 2)
	assert.Equal(t, []tile.Piece{{To: xywh(0, 0, 16, 32), Color: color.NRGBA{16, 32, 48, 255}}}, r.Picture(stack[0].Tile).Pieces)
	assert.Equal(t, []tile.Piece{{From: xywh(24, 0, 8, 16), To: xywh(0, 0, 16, 32)}}, r.Picture(stack[1].Tile).Pieces)
}

func TestProjectsFromBeforeVersion1Load(t *testing.T) {
	const entity = `{"__identifier":"Chest","defUid":20,"px":[%d,4],"__tile":{"tilesetUid":9,"srcRect":[16,0,16,16]}}`
	old := func(entities ...string) *maptest.Read {
		return load(t, `{"jsonVersion":"0.6.2",`+defs+`,"worldLayout":"Free","levels":[{"identifier":"A","uid":4,"worldX":16,"pxWid":48,"pxHei":32,"layerInstances":[`+
			things(entities...)+`,`+walls(`"intGrid":[{"coordId":4,"v":0}],"autoLayerTiles":[{"px":[0,0],"src":[32,16]}]`)+`]}]}`)
	}
	r := old(fmt.Sprintf(entity, 3))
	assert.EqualValues(t, 1, r.At("Walls", 32, 16).Value, "values were counted from 0")
	assert.EqualValues(t, 6, r.At("Walls", 16, 0).Tile.Index)
	assert.Equal(t, pos(19, 4), r.Item("Chest").Pos)
	assert.Equal(t, &world.Look{Bounds: xywh(0, 0, 8, 8), Tile: worlditem.Tile{Set: "Ground", Index: 1}}, r.Item("Chest").Look)

	edited := old(fmt.Sprintf(entity, 1), fmt.Sprintf(entity, 3), fmt.Sprintf(entity, 3))
	assert.Equal(t, r.Items[0].ID, edited.Items[1].ID, "an entity with no IID keeps its ID as others are added")
	assert.NotEqual(t, edited.Items[1].ID, edited.Items[2].ID)
}

func TestPlayStartsAtThePlayerOrElseOutsideTheWalls(t *testing.T) {
	solid := level("A", 0, 0, "", walls(`"intGridCsv":[1,1,1,1,1,0]`))
	assert.Equal(t, pos(105, 6), load(t, project("Free", solid, level("B", 100, 0, "", things(`{"defUid":21,"px":[5,6]}`)))).Start)
	assert.True(t, xywh(32, 16, 16, 16).Contains(load(t, project("Free", solid)).Start.Vec()))
}
