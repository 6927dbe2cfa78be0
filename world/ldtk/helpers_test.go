package ldtk_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile/maptest"
	"github.com/hinterland/hinterland/world/ldtk"
	"github.com/hinterland/hinterland/worlditem"
)

type files = maptest.Files

var xywh = worlditem.XYWH

func pos(x, y float64) world.Pos { return world.Pos{X: x, Y: y} }

// defs has three layers, top first, two entities, and a tileset of four columns.
const defs = `"defs":{
	"layers":[{"identifier":"Roofs","uid":1,"__type":"Tiles","gridSize":16,"tilesetDefUid":9},
		{"identifier":"Things","uid":2,"__type":"Entities","gridSize":16},
		{"identifier":"Walls","uid":3,"__type":"IntGrid","gridSize":16,"tilesetDefUid":9,"intGridValues":[{"value":1,"identifier":"stone"},{"value":2}]}],
	"entities":[{"identifier":"Chest","uid":20,"width":8,"height":8,"tags":["loot"]},{"identifier":"Player","uid":21,"width":8,"height":8}],
	"tilesets":[{"identifier":"Ground","uid":9,"relPath":"art/ground.png","pxWid":64,"tileGridSize":16,
		"customData":[{"tileId":5,"data":"slippery"}],"enumTags":[{"enumValueId":"Ice","tileIds":[5]}]}]}`

var groundImage = maptest.PNG(64, 32)

func list(members []string) string { return "[" + strings.Join(members, ",") + "]" }

func project(layout string, levels ...string) string {
	return fmt.Sprintf("{\"jsonVersion\":\"1.5.3\",\"iid\":\"p\",\n%s,\n\"worldLayout\":%q,\"levels\":%s}", defs, layout, list(levels))
}

// level is 48 by 32 pixels. More are further members, each followed by a comma.
func level(name string, x, y int, more string, layers ...string) string {
	return fmt.Sprintf(`{"identifier":%q,"iid":%[1]q,"worldX":%d,"worldY":%d,"pxWid":48,"pxHei":32,"layerInstances":%s,%s"uid":0}`, name, x, y, list(layers), more)
}

// apart is a level whose layers are in the file NAME.ldtkl.
func apart(name string, x int) string {
	return level(name, x, 0, fmt.Sprintf(`"layerInstances":null,"externalRelPath":"levels/%s.ldtkl",`, name))
}

func layer(name, typ string, uid int, content string) string {
	return fmt.Sprintf(`{"__identifier":%q,"__type":%q,"layerDefUid":%d,"__cWid":3,"__cHei":2,"__gridSize":16,%s}`, name, typ, uid, content)
}

func walls(content string) string { return layer("Walls", "IntGrid", 3, content) }

func things(entities ...string) string {
	return layer("Things", "Entities", 2, `"entityInstances":`+list(entities))
}

func chest(iid string, x, y int, fields ...string) string {
	return fmt.Sprintf(`{"__identifier":"Chest","defUid":20,"iid":%q,"px":[%d,%d],"fieldInstances":%s}`, iid, x, y, list(fields))
}

func field(name, typ, value string) string {
	return fmt.Sprintf(`{"__identifier":%q,"__type":%q,"__value":%s}`, name, typ, value)
}

// open returns the Source of the file p.ldtk among others, which the tileset's image is added to.
func open(all files) (world.Source, *maptest.FS) {
	all["art/ground.png"] = groundImage
	fsys := all.FS()
	return ldtk.Source(fsys, "p.ldtk"), fsys
}

func load(t *testing.T, text string) *maptest.Read {
	t.Helper()
	src, _ := open(files{"p.ldtk": text})
	return maptest.Load(t, src)
}

func byIID(t *testing.T, r *maptest.Read, iid string) world.Spec {
	t.Helper()
	for _, item := range r.Items {
		if item.ID == ldtk.EntityID(iid) {
			return item
		}
	}
	t.Fatalf("no item has the IID %q", iid)
	return world.Spec{}
}
