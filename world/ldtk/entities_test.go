package ldtk_test

import (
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

func TestAnEntityStandsAtItsPivot(t *testing.T) {
	item := load(t, project("Free", level("A", 100, 200, "", layer("Things", "Entities", 2,
		`"__pxTotalOffsetY":5,"entityInstances":[{"defUid":20,"iid":"c","px":[24,32],"__pivot":[0.5,1],"width":20,"height":30}]`)))).Item("Chest")
	assert.Equal(t, pos(124, 237), item.Pos)
	assert.Equal(t, xywh(-10, -30, 20, 30), item.Look.Bounds)
	assert.Equal(t, "a5a7e20808563a270a0e7d15e0d16248", item.ID.String(), "saves depend on how IDs are made")
}

func TestFieldsKeepTheirTypesAndReferencesCrossLevels(t *testing.T) {
	r := load(t, project("Free",
		level("A", 100, 200, `"fieldInstances":[`+field("music", "FilePath", `"audio\\a.ogg"`)+`],`, things(chest("a", 0, 0,
			field("gold", "Int", "7"), field("odds", "Float", "1"), field("open", "Bool", "true"), field("note", "Multilines", `"a\nb"`),
			field("metal", "LocalEnum.Metal", `"Iron"`), field("glow", "Color", `"#FF0000"`), field("none", "Int", "null"),
			field("path", "Array<Point>", `[{"cx":2,"cy":1},null]`), field("key", "EntityRef", `{"entityIid":"b","levelIid":"B"}`),
			field("icon", "Tile", `{"tilesetUid":9,"x":16,"y":16,"w":16,"h":16}`), field("active_radius", "Float", "300")))),
		level("B", 900, 0, "", things(chest("b", 0, 0)))))
	a, b := byIID(t, r, "a"), byIID(t, r, "b")
	assert.Equal(t, world.Props{
		"gold": int64(7), "odds": 1.0, "open": true, "note": "a\nb", "metal": "Iron", "glow": "#FF0000", "none": nil,
		"path": []any{pos(140, 224), nil}, "key": b.ID, "icon": worlditem.Tile{Set: "Ground", Index: 5}, "active_radius": 300.0, "Tags": []any{"loot"},
	}, a.Props)
	assert.Equal(t, 300.0, a.Radius)
	assert.True(t, b.Tracked && !a.Tracked)
	assert.Equal(t, world.Props{"music": "audio/a.ogg"}, r.Areas[0].Props)
}

func TestALineBreakThatTheEditorEscapedTwiceIsALineBreak(t *testing.T) {
	text := project("Free", level("A", 0, 0, "", things(chest("a", 0, 0,
		field("new", "Multilines", `"a\\nb"`), field("old", "Array<String>", `["a\\nb"],"defUid":7`), field("line", "String", `"a\\nb","defUid":8`)))))
	text = strings.Replace(text, `"tags":["loot"]`, `"fieldDefs":[{"uid":7,"type":"F_Text"},{"uid":8,"type":"F_String"},{"uid":9,"type":{"id":"F_Enum"}}]`, 1)
	assert.Equal(t, world.Props{"new": "a\nb", "old": []any{"a\nb"}, "line": `a\nb`}, load(t, text).Item("Chest").Props)
}

func TestFieldsFillScripts(t *testing.T) {
	type guard struct {
		Gold  int
		Post  world.Vec
		Route []world.Pos
		Key   world.Ref
		Icon  worlditem.Tile
	}
	src, _ := open(files{"p.ldtk": project("Free", level("A", 0, 0, `"worldDepth":1,`, things(chest("a", 0, 0,
		field("gold", "Int", "null"), field("post", "Point", `{"cx":1,"cy":0}`), field("route", "Array<Point>", `[{"cx":0,"cy":1}]`),
		field("key", "EntityRef", `{"entityIid":"b"}`), field("icon", "Tile", `{"tilesetUid":9,"x":16,"y":0,"w":16,"h":16}`)))))})
	kinds := []world.Kind{{Name: "Chest", Scripts: []world.ScriptDef{world.Script("guard", guard{Gold: 9})}}}
	w, _ := maptest.Play(t, world.Config{Source: src, Kinds: kinds}, world.Pos{Space: "floor 1"})
	item, ok := w.Item(ldtk.EntityID("a"))
	require.True(t, ok)
	got, _ := world.Get[guard](item)
	assert.Equal(t, guard{
		9, world.Vec{X: 24, Y: 8}, []world.Pos{{Space: "floor 1", X: 8, Y: 24}}, world.Ref{ID: ldtk.EntityID("b")}, worlditem.Tile{Set: "Ground", Index: 1},
	}, got)
}

func TestRenderModesFitAPictureToItsEntity(t *testing.T) {
	own := xywh(16, 0, 16, 16)
	for mode, want := range map[string][]tile.Piece{
		"Stretch":           nil,
		"FitInside":         {{From: own, To: xywh(0, 0, 8, 8)}},
		"Cover":             {{From: xywh(16, 0, 16, 4), To: xywh(0, 0, 32, 8)}},
		"FullSizeCropped":   {{From: xywh(16, 0, 16, 8), To: xywh(0, 0, 16, 8)}},
		"FullSizeUncropped": {{From: own, To: xywh(0, 0, 16, 16)}},
		"Repeat":            {{From: xywh(16, 0, 16, 8), To: xywh(0, 0, 16, 8)}, {From: xywh(16, 0, 16, 8), To: xywh(16, 0, 16, 8)}},
		"NineSlice": {
			{From: xywh(16, 0, 2, 8), To: xywh(0, 0, 2, 8)}, {From: xywh(18, 0, 14, 8), To: xywh(2, 0, 14, 8)},
			{From: xywh(18, 0, 14, 8), To: xywh(16, 0, 14, 8)}, {From: xywh(18, 0, 2, 8), To: xywh(30, 0, 2, 8)},
		},
	} {
		text := project("Free", level("A", 0, 0, "", things(`{"defUid":20,"px":[0,0],"width":32,"__tile":{"tilesetUid":9,"x":16,"y":0,"w":16,"h":16}}`)))
		r := load(t, strings.Replace(text, `"uid":20,`, `"uid":20,"nineSliceBorders":[0,0,0,2],"tileRenderMode":"`+mode+`",`, 1))
		assert.Equal(t, want, r.Picture(r.Item("Chest").Look.Tile).Pieces, mode)
	}
}

func TestEntitiesThatRepeatAnIIDStayDistinct(t *testing.T) {
	r := load(t, project("Free", level("A", 0, 0, "", things(chest("c", 1, 1), chest("c", 2, 2)))))
	require.Len(t, r.Items, 2)
	assert.Equal(t, pos(1, 1), byIID(t, r, "c").Pos)
	assert.NotEqual(t, r.Items[0].ID, r.Items[1].ID)
	assert.Contains(t, strings.Join(r.Warnings, ""), "repeats the IID")
}
