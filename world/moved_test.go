package world_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ldtk"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/world/tiled"
	"github.com/hinterland/hinterland/worlditem"
)

// room is a level of 16 rows, which has a chest and a cart in its first 256 pixels.
type room struct {
	name         string
	width, gap   int // gap is before it, in a Tiled world
	chestX, gold int
}

// edition is one version of a game whose rooms lie in a row.
type edition struct {
	tiled                    bool
	rooms                    []room
	columns, fee             int
	layerNames, tilesetNames int // how often they have changed
}

// safe is what the chests have.
type safe struct {
	Gold, Fee int
	// These are set by play.
	Exit  world.Pos
	Crest world.Tile
	Rung  []world.Pos
}

type ring struct{ From world.Pos }

func (e *edition) layer() string { return fmt.Sprint("walls", e.layerNames) }

func (e *edition) tileset(names int) string {
	return fmt.Sprint("bricks", names, map[bool]string{true: ".tsx"}[e.tiled])
}

// picture returns the tile that shows a cell of the sheet, which play picks from its first 4 columns.
func (e *edition) picture(n int) world.Tile {
	return world.Tile{Set: e.tileset(e.tilesetNames), Index: int32(n/4*e.columns + n%4)}
}

// pos returns a point of a room.
func (e *edition) pos(name string, v world.Vec) world.Pos {
	x := 0
	for _, r := range e.rooms {
		x += r.gap
		if r.name == name {
			break
		}
		x += r.width
	}
	return wt.At(float64(x)+v.X, v.Y)
}

func (e *edition) id(name string, n int) world.ID {
	if e.tiled {
		return tiled.ObjectID(name+".tmx", n)
	}
	return ldtk.EntityID(fmt.Sprint(name, n))
}

func (e *edition) config(saves store.Store) world.Config {
	var sheet bytes.Buffer
	_ = png.Encode(&sheet, image.NewGray(image.Rect(0, 0, 16*e.columns, 64)))
	files := fstest.MapFS{"sheet.png": {Data: sheet.Bytes()}}
	cfg := wt.Config(e.ldtkSource(files))
	if e.tiled {
		cfg.Source = e.tiledSource(files)
	}
	bell := world.Action("ring", func(s *safe, _ *world.Ctx, r ring) (bool, error) {
		s.Rung = append(s.Rung, r.From)
		return true, nil
	})
	cfg.Kinds = append(cfg.Kinds, world.Kind{Name: "Safe", Scripts: []world.ScriptDef{world.Script("safe", safe{Fee: e.fee}, bell), scripts.Portable{}.Script()}})
	cfg.Store, cfg.FormerNames = saves, world.FormerNames{Layers: map[string][]string{}, Tilesets: map[string][]string{}}
	for n := range e.layerNames {
		cfg.FormerNames.Layers[e.layer()] = append(cfg.FormerNames.Layers[e.layer()], fmt.Sprint("walls", n))
	}
	for n, now := 0, e.tileset(e.tilesetNames); n < e.tilesetNames; n++ {
		cfg.FormerNames.Tilesets[now] = append(cfg.FormerNames.Tilesets[now], e.tileset(n))
	}
	return cfg
}

func (e *edition) ldtkSource(files fstest.MapFS) world.Source {
	var levels []json.RawMessage
	for i, r := range e.rooms { // the editor numbers levels by their order
		levels = append(levels, fmt.Appendf(nil, `{"identifier":"Level_%d","iid":%q,"pxWid":%d,"pxHei":256,"layerInstances":[
			{"__type":"Entities","__gridSize":16,"layerDefUid":1,"entityInstances":[{"iid":"%[2]s2","defUid":4,"px":[200,200]},
				{"iid":"%[2]s1","defUid":3,"px":[%[4]d,32],"fieldInstances":[{"__identifier":"Gold","__type":"Int","__value":%d}]}]},
			{"__type":"Tiles","__gridSize":16,"__cWid":%d,"__cHei":16,"layerDefUid":2,"gridTiles":[{"px":[0,0],"t":0}]}]}`, i, r.name, r.width, r.chestX, r.gold, r.width/16))
	}
	list, _ := json.Marshal(levels)
	files["rooms.ldtk"] = &fstest.MapFile{Data: fmt.Appendf(nil, `{"jsonVersion":"1.5.3","iid":"rooms","worldLayout":"LinearHorizontal","levels":%s,"defs":{
		"layers":[{"__type":"Entities","identifier":"things","uid":1,"gridSize":16},{"__type":"Tiles","identifier":%q,"uid":2,"gridSize":16,"tilesetDefUid":5}],
		"entities":[{"identifier":"Safe","uid":3,"width":16,"height":16},{"identifier":"Cart","uid":4,"width":16,"height":16}],
		"tilesets":[{"identifier":%q,"uid":5,"relPath":"sheet.png","pxWid":%d,"tileGridSize":16}]}}`, list, e.layer(), e.tileset(e.tilesetNames), 16*e.columns)}
	return ldtk.Source(files, "rooms.ldtk")
}

// tiledSource lists the size that every room began with, which is out of date for most.
func (e *edition) tiledSource(files fstest.MapFS) world.Source {
	set := e.tileset(e.tilesetNames)
	files[set] = &fstest.MapFile{Data: []byte(`<tileset name="bricks" tilewidth="16" tileheight="16"><image source="sheet.png"/></tileset>`)}
	var listed []map[string]any
	for _, r := range e.rooms {
		listed = append(listed, map[string]any{"fileName": r.name + ".tmx", "x": e.pos(r.name, world.Vec{}).X, "y": 0, "width": 256, "height": 256})
		files[r.name+".tmx"] = &fstest.MapFile{Data: fmt.Appendf(nil, `<map orientation="orthogonal" width="%d" height="16" tilewidth="16" tileheight="16">
			<tileset firstgid="1" source=%q/><layer id="1" name=%q width="1" height="1"><data encoding="csv">1</data></layer>
			<objectgroup id="2" name="things"><object id="2" type="Cart" x="200" y="200"/>
			<object id="1" type="Safe" x="%d" y="32"><properties><property name="Gold" type="int" value="%d"/></properties></object></objectgroup></map>`,
			r.width/16, set, e.layer(), r.chestX, r.gold)}
	}
	list, _ := json.Marshal(map[string]any{"type": "world", "maps": listed})
	files["rooms.world"] = &fstest.MapFile{Data: list}
	return tiled.Source(files, "rooms.world")
}

func (e *edition) patch(random *rand.Rand) {
	for range 1 + random.IntN(3) {
		i, n := random.IntN(len(e.rooms)), 1+random.IntN(15)
		switch r := &e.rooms[i]; random.IntN(10) {
		case 0, 1:
			r.width += 16 * n
		case 2:
			r.gap = map[bool]int{true: 24 * n}[e.tiled]
		case 3:
			random.Shuffle(len(e.rooms), func(i, j int) { e.rooms[i], e.rooms[j] = e.rooms[j], e.rooms[i] })
		case 4:
			e.rooms = slices.Insert(e.rooms, i, room{name: fmt.Sprint("room", len(e.rooms)), width: 256, chestX: 32})
		case 5:
			r.chestX, r.gold = 16*n, n
		case 6:
			e.columns = 4 + n%5
		case 7:
			e.layerNames++
		case 8:
			e.tilesetNames++
		default:
			e.fee = n
		}
	}
}

// spot is a point of a room.
type spot struct {
	room string
	world.Vec
}

// deed is something done in play. It is done again in a new game on each later edition, to see what that should show.
type deed func(g *wt.Game, e *edition, me world.Item)

func randomDeed(random *rand.Rand, now *edition, taken map[world.ID]bool) deed {
	r := now.rooms[random.IntN(len(now.rooms))]
	other := now.rooms[random.IntN(len(now.rooms))]
	to := spot{other.name, world.Vec{X: float64(8 + 16*random.IntN(other.width/16)), Y: float64(8 + 16*random.IntN(16))}}
	n, chest, cart, kind := random.IntN(16), now.id(r.name, 1), now.id(r.name, 2), random.IntN(9)
	if taken[chest] && kind >= 5 {
		kind = 0
	}
	taken[chest] = taken[chest] || kind == 8
	return func(g *wt.Game, e *edition, me world.Item) {
		pos := e.pos(to.room, to.Vec)
		switch kind {
		case 0, 1:
			require.NoError(g.T, g.SetTile(e.layer(), pos, tile.Fill{Tile: e.picture(n)}))
		case 2:
			require.NoError(g.T, g.Make("Gem", pos).SetLook(world.Look{Tile: e.picture(n)}))
		case 3:
			g.Hold(wigroup.ChildKey(cart, "load"))
			g.MakeIn(wigroup.ChildKey(cart, "load"), "Bread", pos)
		case 4:
			require.NoError(g.T, me.MoveTo(pos))
		case 5:
			require.NoError(g.T, g.Live(chest).MoveTo(pos.Add(0.5, 0)))
		case 6:
			require.NoError(g.T, world.Edit(g.Live(chest), func(s *safe, _ *world.Ctx) { s.Exit, s.Crest = pos, e.picture(n) }))
		case 7:
			require.NoError(g.T, g.Ask(chest, ring{pos}).Err)
		default:
			require.NoError(g.T, g.Ask(chest, scripts.PickUp{By: me.ID()}).Err)
		}
		g.Run(1)
	}
}

// openRooms loads everything.
func openRooms(t *testing.T, e *edition, saves store.Store) (*wt.Game, world.Item) {
	g := wt.Open(t, e.config(saves))
	me := g.Play(e.pos("room0", world.Vec{X: 8, Y: 8})).Avatar()
	last := e.rooms[len(e.rooms)-1]
	_, err := g.PinArea("", worlditem.XYWH(0, 0, e.pos(last.name, world.Vec{}).X+float64(last.width), 256), "the test")
	require.NoError(t, err)
	g.Rest()
	for _, r := range e.rooms {
		g.Hold(wigroup.ChildKey(e.id(r.name, 2), "load"))
	}
	g.Run(2)
	return g, me
}

// survey describes all that a game can see.
func survey(g *wt.Game, me world.Item) (lines []string) {
	for item := range g.All() {
		s, _ := world.Get[safe](item)
		lines = append(lines, fmt.Sprint(item.Kind(), item.Pos(), item.Look().Tile, s))
	}
	for held := range wt.Script[scripts.Container](g, me.ID()).All() {
		s, _ := world.Peek[safe](g.World, held)
		lines = append(lines, fmt.Sprint("held", held.ID, s))
	}
	for c := range g.Chunks("", worlditem.XYWH(0, 0, 1e5, 255)) {
		for _, p := range g.Patches(c.Key) {
			for _, cell := range p.Cells {
				if !p.Layer.Backdrop {
					lines = append(lines, fmt.Sprint(p.Layer.Name, p.Layer.Grid.Center(cell.Col, cell.Row), cell.Tile))
				}
			}
		}
	}
	for _, warning := range g.Heard(world.Warning) {
		lines = append(lines, warning.Err.Error())
	}
	slices.Sort(lines)
	return lines
}

func TestAPatchedSaveEqualsTheSamePlayInANewGame(t *testing.T) {
	for seed := range uint64(wt.Runs(6, 600)) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { playPatchedRooms(t, seed) })
	}
}

func TestATileIsBuiltOnTheGridOfItsOwnMapWhereTwoAreOutOfStep(t *testing.T) {
	for _, seed := range []uint64{215, 471, 487} {
		playPatchedRooms(t, seed)
	}
}

func playPatchedRooms(t *testing.T, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 1))
	e := &edition{tiled: seed%2 == 1, columns: 4}
	for i := range 3 {
		e.rooms = append(e.rooms, room{name: fmt.Sprint("room", i), width: 256, chestX: 32})
	}
	var deeds []deed
	saves, taken := store.NewMemory(), map[world.ID]bool{}
	for round := range 8 {
		fresh, newcomer := openRooms(t, e, store.NewMemory())
		for _, do := range deeds {
			do(fresh, e, newcomer)
		}
		g, me := openRooms(t, e, saves)
		require.Equal(t, survey(fresh, newcomer), survey(g, me), "round %d", round)
		fresh.Abandon()
		if random.IntN(4) == 0 { // this edition is looked at, and never saved
			g.Abandon()
		} else {
			for range 4 {
				deeds = append(deeds, randomDeed(random, e, taken))
				deeds[len(deeds)-1](g, e, me)
			}
			require.NoError(t, g.Close())
		}
		wt.Locations(t, saves)
		e.patch(random)
	}
}

func twoRooms() *edition {
	return &edition{columns: 4, rooms: []room{{name: "room0", width: 256, chestX: 32}, {name: "room1", width: 256, chestX: 32}}}
}

func TestWaitingActionsFollowTheirTargets(t *testing.T) {
	for _, touched := range []bool{false, true} {
		e, saves := twoRooms(), store.NewMemory()
		g, _ := openRooms(t, e, saves)
		chest := e.id("room1", 1)
		if touched {
			wt.Set(g, chest, safe{Gold: 9})
		}
		g.Send(chest, ring{wt.At(300, 1)})
		g.Send(chest, ring{wt.At(300, 2)})
		require.NoError(t, g.Close())

		e.rooms[0].width += 4096
		g = wt.Open(t, e.config(saves))
		g.Watch(wt.At(4396, 0))
		g.Run(2)
		assert.Equal(t, []world.Pos{wt.At(4396, 1), wt.At(4396, 2)}, wt.Script[safe](g, chest).Rung)
	}
}

func TestATileEditUnderWayFollowsItsArea(t *testing.T) {
	e, saves := twoRooms(), store.NewMemory()
	g := wt.Open(t, e.config(saves))
	_, err := g.EditTiles(world.TileEdit{Cells: []tile.Edit{{Layer: e.layer(), Pos: wt.At(300, 8), Fill: tile.Fill{Tile: e.picture(5)}}}})
	require.NoError(t, err)
	require.NoError(t, g.Close())

	e.rooms[0].width, e.columns, e.layerNames = 4352, 6, 1
	g = wt.Open(t, e.config(saves))
	g.Watch(wt.At(4396, 0))
	g.Run(2)
	fill, _ := g.TileAt(e.layer(), wt.At(4396, 8))
	assert.Equal(t, e.picture(5), fill.Tile)
}

func TestAPreviewSaysWhatAPatchWouldDoAndChangesNothing(t *testing.T) {
	e, saves := twoRooms(), store.NewMemory()
	g, _ := openRooms(t, e, saves)
	wt.Set(g, e.id("room1", 1), safe{Fee: 9})
	require.NoError(t, g.SetTile(e.layer(), wt.At(300, 8), tile.Fill{Tile: e.picture(5)}))
	require.NoError(t, g.Close())
	contents := func() map[string]string {
		all := map[string]string{}
		require.NoError(t, saves.Scan(t.Context(), "", func(e store.Entry) error { all[e.Key] = string(e.Value); return nil }))
		return all
	}
	before := contents()

	e.rooms[0].width, e.rooms[1].gold, e.columns, e.layerNames = 512, 3, 5, 1
	cfg := e.config(saves)
	cfg.FormerNames = world.FormerNames{}
	notes, err := world.PreviewPatch(t.Context(), cfg)
	require.NoError(t, err)
	assert.Equal(t, []world.PatchNote{
		{Change: "area moved", Name: "Level_1", From: "(256.0, 0.0)", To: "(512.0, 0.0)", Items: 1, TileEdits: 1},
		{Change: "columns changed", Name: "bricks0", From: "4", To: "5", TileEdits: 1},
		{Change: "item changed", Name: fmt.Sprint("Safe-0 ", e.id("room1", 1)), From: "Gold 0", To: "3", Items: 1},
		{Change: "layer missing", Name: "walls0", TileEdits: 1, Unplaced: true},
	}, notes)
	wt.Open(t, cfg).Abandon()
	assert.True(t, maps.Equal(before, contents()), "nor does opening it")
}

func TestAMissingLevelIsWarnedOf(t *testing.T) {
	e, saves := twoRooms(), store.NewMemory()
	g, _ := openRooms(t, e, saves)
	gem := g.Make("Gem", wt.At(300, 8)).ID()
	require.NoError(t, g.Close())
	e.rooms = e.rooms[:1]
	g, _ = openRooms(t, e, saves)
	require.Len(t, g.Heard(world.Warning), 1)
	assert.EqualError(t, g.Heard(world.Warning)[0].Err, `the area "Level_1" is missing; the profile keeps 1 item of it`)
	assert.True(t, g.IsLive(gem))
}

func TestASavedItemWhoseKindHasGrownIsSeenFromAfar(t *testing.T) {
	cfg := wt.Config(nil)
	cfg.Kinds = []world.Kind{{Name: "Bridge"}}
	g := wt.Open(t, cfg)
	g.Watch(world.Pos{})
	bridge := g.Make("Bridge", world.Pos{}).ID()
	g.Config.Kinds = []world.Kind{{Name: "Bridge", Look: world.Look{Bounds: worlditem.XYWH(0, 0, 5000, 16)}}}
	g = g.Restart()
	g.Watch(wt.At(4900, 0))
	assert.True(t, g.IsLive(bridge))
}
