package world_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ldtk"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/world/tiled"
	"github.com/hinterland/hinterland/worlditem"
)

// hamlet has, in each of three chunks, a gem and a layer of walls for each state, and a gem for both. Its first
// cell has the value 1 while it is intact, and 2 once it is burnt.
type hamlet struct {
	wt.Land
	// plain leaves out the burnt walls, and gives the others no condition.
	plain bool
}

func gemOf(when string, chunk int) world.ID { return worlditem.AuthoredID(fmt.Sprint(when, chunk)) }

func newHamlet() *hamlet {
	h := new(hamlet)
	for chunk := range 3 {
		for _, when := range []string{"", "burnt", "!burnt"} {
			h.AddSpec(world.GroupKey{}, world.Spec{ID: gemOf(when, chunk), Kind: "Gem", Pos: wt.At(float64(256*chunk+8), 8), ContentLayer: when})
		}
	}
	return h
}

func (h *hamlet) Load(ctx context.Context, req world.Request) (world.Content, error) {
	c, err := h.Land.Load(ctx, req)
	for i, when := range []string{"!burnt", "burnt"} {
		if h.plain {
			when = ""
		}
		if req.TakesTiles() && (i == 0 || !h.plain) {
			layer := &tile.Layer{Name: "walls", Grid: tile.Grid{CellSize: world.Vec{X: 16, Y: 16}}, ContentLayer: when}
			c.Tiles = append(c.Tiles, tile.Patch{Layer: layer, Cells: []tile.Cell{{Col: int32(req.Bounds.Min.X / 16), Fill: tile.Fill{Value: int32(i + 1)}}}})
		}
	}
	return c, err
}

func burn(g *wt.Game, on bool) {
	require.NoError(g.T, g.SetContentLayer("burnt", on))
	g.Run(1)
}

func wallAt(g *wt.Game, x float64) int32 {
	fill, _ := g.TileAt("walls", wt.At(x, 8))
	return fill.Value
}

// The model is of what each state should show. Chunks come and go on a small budget meanwhile.
func TestEachFrameShowsOneStateWithWhatPlayDidInIt(t *testing.T) {
	type thing struct {
		when  string
		chunk int
	}
	type model struct {
		burnt      bool
		gold, wall map[thing]int
	}
	for seed := range uint64(wt.Runs(8, 500)) {
		random, cfg := rand.New(rand.NewPCG(seed, 2)), wt.Config(newHamlet())
		cfg.WorkBudget, cfg.Levels, cfg.ViewDistance = 1+random.IntN(12), 1, 1
		g := wt.Open(t, cfg)
		v := g.Watch(world.Pos{})
		now := model{gold: map[thing]int{}, wall: map[thing]int{}}
		copyOf := func(m model) model { return model{m.burnt, maps.Clone(m.gold), maps.Clone(m.wall)} }
		saved, live := copyOf(now), map[world.ID]bool{}
		for step := 1; step < 400; step++ {
			at := thing{map[bool]string{false: "!burnt", true: "burnt"}[now.burnt], random.IntN(3)}
			switch random.IntN(24) {
			case 0, 1, 2:
				now.burnt = !now.burnt
				require.NoError(t, g.SetContentLayer("burnt", now.burnt))
			case 3, 4:
				require.NoError(t, v.MoveTo(wt.At(float64(random.IntN(1200)), 0)))
			case 5, 6, 7:
				if gem, ok := g.Item(gemOf(at.when, at.chunk)); ok {
					wt.Set(g, gem.ID(), wt.Purse{Gold: step})
					now.gold[at] = step
				}
			case 8, 9:
				if g.SetTile("walls", wt.At(float64(256*at.chunk+8), 8), tile.Fill{Value: int32(step + 2)}) == nil {
					now.wall[at] = step + 2
				}
			case 10:
				g.Commit()
				saved = copyOf(now)
			case 11:
				g, now, live = g.Crash(), copyOf(saved), map[world.ID]bool{}
				v, _ = g.AddViewer("camera", world.Pos{})
			}
			g.Run(1)
			for _, e := range g.Log {
				if e.Type == world.ItemAdded || e.Type == world.ItemRemoved {
					require.NotEqual(t, e.Type == world.ItemAdded, live[e.ID], "events pair up")
					live[e.ID] = e.Type == world.ItemAdded
				}
			}
			g.Log = nil

			require.Equal(t, now.burnt, g.ContentLayer("burnt"))
			shown, hidden, authored := "!burnt", "burnt", 1
			if now.burnt {
				shown, hidden, authored = hidden, shown, 2
			}
			for chunk := range 3 {
				at, key := thing{shown, chunk}, wigroup.ChunkKey("", 0, int64(chunk), 0)
				require.False(t, g.IsLive(gemOf(hidden, chunk)) || live[gemOf(hidden, chunk)], "seed %d, step %d", seed, step)
				if !slices.ContainsFunc(g.Groups(), func(info world.GroupInfo) bool { return info.Key == key && info.State.Usable() }) {
					continue
				}
				require.True(t, live[gemOf(shown, chunk)], "seed %d, step %d", seed, step)
				require.Equal(t, now.gold[at], wt.Script[wt.Purse](g, gemOf(shown, chunk)).Gold, "seed %d, step %d", seed, step)
				require.EqualValues(t, cmp.Or(now.wall[at], authored), wallAt(g, float64(256*chunk+8)), "seed %d, step %d", seed, step)
			}
		}
	}
}

type hermit struct {
	Away  int64
	Rung  bool
	Ticks int
}

func (h *hermit) OnReturn(_ *world.Ctx, away int64) { h.Away += away }
func (h *hermit) OnTimer(*world.Ctx, string)        { h.Rung = true }
func (h *hermit) Tick(*world.Ctx)                   { h.Ticks++ }

func TestAHiddenItemIsAsIfUnloaded(t *testing.T) {
	land := new(wt.Land)
	id := land.AddSpec(world.GroupKey{}, world.Spec{ID: worlditem.AuthoredID("hermit"), Kind: "Hermit", ContentLayer: "!burnt"})
	district := land.AddSpec(world.GroupKey{}, world.Spec{ID: worlditem.AuthoredID("district"), Kind: "District", ContentLayer: "!burnt"})
	inside := land.AddIn(wigroup.ChildKey(district, ""), "Chest", "chest", world.Pos{})
	cfg := wt.Config(land)
	cfg.Kinds, cfg.UnloadPause = append(cfg.Kinds, world.Kind{Name: "Hermit", Scripts: []world.ScriptDef{world.Script("hermit", hermit{})}}), 5
	g := wt.Open(t, cfg)
	g.Watch(world.Pos{})
	item := g.Live(id)
	require.NoError(t, world.Edit(item, func(_ *hermit, ctx *world.Ctx) { ctx.After(5, "bell") }))
	ticks := wt.Script[hermit](g, id).Ticks

	burn(g, true)
	assert.Equal(t, world.Switched, g.Heard(world.ItemRemoved)[0].Cause)
	assert.Equal(t, "burnt", g.Heard(world.ContentLayerChanged)[0].Result)
	assert.False(t, item.Live() || g.IsLive(inside), "what it contains goes in the same frame")
	assert.Zero(t, g.Stats().Items)
	assert.Empty(t, slices.Collect(g.All()))
	assert.ErrorIs(t, item.Destroy(), world.ErrStale)
	assert.Equal(t, world.StatusStored, g.Lookup(id).Result().Status)
	assert.ErrorIs(t, g.Ask(inside, wt.Loot{}).Err, world.ErrNotLoaded)
	g.Run(50)
	away := g.Tick()

	burn(g, false)
	assert.Equal(t, hermit{Away: away, Rung: true, Ticks: ticks + 1}, wt.Script[hermit](g, id))
	g.Rest()
	assert.True(t, g.IsLive(inside))
}

type arsonist struct{}

func (*arsonist) OnTimer(ctx *world.Ctx, _ string) {
	if err := ctx.World().SetContentLayer("burnt", true); err != nil {
		ctx.Warn(err)
	}
}

func TestASwitchInASkipComesBeforeLaterTimers(t *testing.T) {
	land := new(wt.Land)
	crop := land.AddSpec(world.GroupKey{}, world.Spec{ID: worlditem.AuthoredID("crop"), Kind: "Crop", ContentLayer: "!burnt"})
	cfg := wt.Config(land)
	cfg.Kinds = append(wt.FarKinds(), world.Kind{Name: "Arsonist", Scripts: []world.ScriptDef{world.Script("arsonist", arsonist{})}})
	g := wt.Open(t, cfg)
	g.Watch(world.Pos{})
	require.NoError(t, world.Edit(g.Make("Arsonist", world.Pos{}), func(_ *arsonist, ctx *world.Ctx) { require.NoError(t, ctx.WakeAfter(250, "now")) }))
	require.NoError(t, g.SkipTo(1000))
	g.Until("the skip has ended", func() bool { return g.Tick() >= 1000 })
	grown, _ := world.Peek[wt.Crop](g.World, g.Lookup(crop).Result().Item)
	assert.EqualValues(t, 2, grown.Stage)
}

func TestWhatIsPickedUpLeavesItsLayer(t *testing.T) {
	g := wt.Open(t, wt.Config(newHamlet()))
	me, gem := g.Play(world.Pos{}).Avatar().ID(), gemOf("!burnt", 0)
	require.NoError(t, g.Ask(gem, scripts.PickUp{By: me}).Err)
	require.NoError(t, g.Ask(me, scripts.Drop{Item: gem, At: wt.At(9, 9)}).Err)
	burn(g, true)
	assert.True(t, g.IsLive(gem))
	g = g.Restart()
	g.Watch(world.Pos{})
	assert.True(t, g.IsLive(gem))
}

func TestEditsStayWithTheFirstStateWhenAPatchAddsASecond(t *testing.T) {
	land := newHamlet()
	land.plain = true
	g := wt.Open(t, wt.Config(land))
	g.Watch(world.Pos{})
	require.NoError(t, g.SetTile("walls", wt.At(8, 8), tile.Fill{Value: 9}))
	land.plain = false
	g = g.Restart()
	g.Watch(world.Pos{})
	assert.EqualValues(t, 9, wallAt(g, 8))
	burn(g, true)
	assert.EqualValues(t, 2, wallAt(g, 8))
	assert.Contains(t, slices.Collect(g.ChangedTiles()), tile.Change{Layer: "walls", Pos: wt.At(8, 8), Was: tile.Fill{Value: 9}, Now: tile.Fill{Value: 2}})

	burn(g, false)
	_, err := g.EditTiles(world.TileEdit{Cells: []tile.Edit{{Layer: "walls", Pos: wt.At(8, 8), Restore: true}}})
	require.NoError(t, err)
	g.Run(1)
	g = g.Restart()
	g.Watch(world.Pos{})
	assert.EqualValues(t, 1, wallAt(g, 8))
}

func TestReadersOfUnloadedLandFollowTheLayers(t *testing.T) {
	g := wt.Open(t, wt.Config(newHamlet()))
	options := world.ReadOptions{Tiles: true, Items: func(string) bool { return true }}
	reader := world.NewReader(g.World, options, func(r world.Reading) string { return fmt.Sprint(len(r.Items), len(r.Tiles), r.Tiles[0].Cells[0].Value) })
	key := wigroup.ChunkKey("", 0, 1, 0)
	for _, want := range []string{"2 1 1", "2 1 2"} {
		require.NoError(t, reader.Read(key))
		g.Rest()
		assert.Equal(t, map[world.GroupKey]string{key: want}, maps.Collect(reader.Results()))
		burn(g, !g.ContentLayer("burnt"))
		assert.Equal(t, []world.GroupKey{key}, reader.Stale())
	}
}

func TestMapEditorsSetContentLayersByAProperty(t *testing.T) {
	when := func(text string) string {
		return `<properties><property name="content_layer" value="` + text + `"/></properties>`
	}
	field := func(name, text string) string {
		return `{"__identifier":"` + name + `","__type":"String","__value":"` + text + `"}`
	}
	level := func(name, fields string, value int, entities string) string {
		return fmt.Sprintf(`{"identifier":%q,"iid":%[1]q,"pxWid":16,"pxHei":16,"fieldInstances":[%s],"layerInstances":[
			{"__type":"IntGrid","__gridSize":16,"__cWid":1,"__cHei":1,"layerDefUid":1,"intGridCsv":[%d]},
			{"__type":"Entities","__gridSize":16,"layerDefUid":2,"entityInstances":[%s]}]}`, name, fields, value, entities)
	}
	files := fstest.MapFS{
		"m.tmx": {Data: []byte(`<map orientation="orthogonal" width="1" height="1" tilewidth="16" tileheight="16">
			<tileset firstgid="1" name="t" tilewidth="16" tileheight="16"><tile id="0"/><tile id="1"/></tileset>
			<layer name="walls">` + when("!burnt") + `<data encoding="csv">1</data></layer>
			<objectgroup><object id="1" type="Gem">` + when("!burnt") + `</object></objectgroup>
			<group visible="0">` + when("burnt") + `<layer name="walls"><data encoding="csv">2</data></layer>
			<objectgroup><object id="2" type="Gem"/><object id="3" type="Gem">` + when("rebuilt") + `</object></objectgroup></group></map>`)},
		"m.ldtk": {Data: []byte(`{"jsonVersion":"1.5.3","worldLayout":"Free","defs":{"entities":[{"identifier":"Gem","uid":3}],
			"layers":[{"__type":"IntGrid","identifier":"walls","uid":1,"gridSize":16},{"__type":"Entities","identifier":"things","uid":2,"gridSize":16}]},"levels":[` +
			level("Intact", field("ContentLayer_walls", "!burnt"), 1, `{"iid":"1","defUid":3,"px":[0,0],"fieldInstances":[`+field("ContentLayer", "!burnt")+`]}`) + "," +
			level("Burnt", field("ContentLayer", "burnt"), 2, `{"iid":"2","defUid":3,"px":[0,0]},{"iid":"3","defUid":3,"px":[0,0],"fieldInstances":[`+field("ContentLayer", "rebuilt")+`]}`) + `]}`)},
	}
	for source, gems := range map[world.Source][]world.ID{
		tiled.Source(files, "m.tmx"): {tiled.ObjectID("m.tmx", 1), tiled.ObjectID("m.tmx", 2)},
		ldtk.Source(files, "m.ldtk"): {ldtk.EntityID("1"), ldtk.EntityID("2")},
	} {
		cfg := wt.Config(source)
		cfg.Kinds = []world.Kind{{Name: "Gem", Findable: true, Scripts: []world.ScriptDef{world.Script("purse", wt.Purse{})}}}
		g := wt.Open(t, cfg)
		g.Watch(world.Pos{})
		for _, state := range []int{0, 1, 0} { // the last finds it saved
			burn(g, state == 1)
			fill, _ := g.TileAt("walls", wt.At(8, 8))
			assert.EqualValues(t, state+1, cmp.Or(fill.Value, fill.Tile.Index+1))
			assert.Equal(t, []world.Item{g.Live(gems[state])}, slices.Collect(g.All()))
			assert.Zero(t, g.Live(gems[state]).Look().Fade, "hiding a state's group in the editor does not hide it in play")
			wt.Set(g, gems[state], wt.Purse{Gold: 1})

			search := g.FindNearest("Gem", world.Pos{}, 100, 5)
			g.Rest()
			found, err := search.Result()
			require.NoError(t, err)
			require.Len(t, found, 1)
			assert.Equal(t, gems[state], found[0].ID)
		}
	}
}

func TestABadNameOfAContentLayerIsRefused(t *testing.T) {
	g := wt.Open(t, wt.Config(nil))
	for _, name := range []string{"", "!burnt", "a,b", " a"} {
		assert.ErrorContains(t, g.SetContentLayer(name, true), "cannot name a content layer")
	}
	_, err := g.Spawn(world.Spec{Kind: "Gem", ContentLayer: "!"})
	assert.ErrorContains(t, err, "cannot name a content layer")
}
