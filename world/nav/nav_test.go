package nav_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/testkit/gridland"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
	"github.com/hinterland/hinterland/world/playtest"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/world/tiled"
	"github.com/hinterland/hinterland/worlditem"
)

func play(t *testing.T, source world.Source) *wt.Game {
	cfg := wt.Config(source)
	cfg.Kinds, cfg.Levels, cfg.ViewDistance = kinds(), 2, 1
	return wt.Open(t, cfg)
}

func find(g *wt.Game, rules *nav.Rules, r nav.Request) *nav.Path {
	p := nav.For(g.World, rules).Find(r)
	g.Rest()
	return p
}

func TestBodySlidesOverSeamsAndThroughAGapOfItsOwnSize(t *testing.T) {
	g := play(t, gridland.Draw(`
		##########
		..........
		##########`))
	g.Watch(wt.At(0, 0))
	for _, body := range []nav.Body{nav.Box(16, 16), nav.Circle(8)} {
		for _, step := range []world.Vec{{X: 1, Y: 1}, {X: 1, Y: -3}, {X: 1, Y: 1e-5}} {
			pos := wt.At(8, 24)
			for range 128 {
				pos = nav.For(g.World, solids).Move(body, pos, step).Pos
			}
			assert.InDelta(t, 0, pos.Dist(wt.At(136, 24)), 0.01, "%+v by %v", body, step)
		}
	}
}

func TestGroundThatIsNotLoadedBlocksAndSaysSo(t *testing.T) {
	g := play(t, nil)
	g.Hold(wigroup.ChunkKey("", 0, 0, 0))
	g.Rest()
	m, from := nav.For(g.World, walls), wt.At(100, 100)
	moved := m.Move(nav.Box(8, 8), from, world.Vec{X: 1e9})
	assert.Equal(t, wt.At(252, 100), moved.Pos)
	assert.True(t, moved.Unloaded && moved.Hit.Unloaded && moved.Right)
	hit, _ := m.Ray(from, world.Vec{Y: -500})
	assert.Equal(t, nav.Hit{Pos: wt.At(100, 0), Normal: world.Vec{Y: 1}, Unloaded: true}, hit)
	assert.False(t, m.CanSee(from, wt.At(300, 100)))

	moved = m.Move(nav.Box(8, 8), wt.At(900, 0), world.Vec{X: 1})
	assert.True(t, moved.Unloaded && !moved.Stuck && moved.Pos == wt.At(900, 0))
}

func TestBodyIsPushedOutOfAWallOrElseIsStuck(t *testing.T) {
	g := play(t, gridland.Draw(`
		......
		######
		######
		######`))
	g.Watch(wt.At(0, 0))
	m := nav.For(g.World, solids)
	assert.Equal(t, wt.At(34, 12), m.Move(nav.Box(8, 8), wt.At(32, 14), world.Vec{X: 2, Y: 5}).Pos)
	assert.True(t, m.Move(nav.Box(8, 8), wt.At(40, 40), world.Vec{X: 2}).Stuck)
}

func TestSightPassesAlongAFloorButNotBetweenTouchingTiles(t *testing.T) {
	g := play(t, gridland.Draw(`
		.#...
		#...#
		#####`))
	g.Watch(wt.At(0, 0))
	m := nav.For(g.World, solids)
	assert.True(t, m.CanSee(wt.At(20, 32), wt.At(60, 32)), "along the floor")
	assert.False(t, m.CanSee(wt.At(8, 8), wt.At(24, 24)), "between two corners")
	assert.False(t, m.CanSee(wt.At(32, 24), wt.At(32, 47)), "down a seam")
	tree := g.Make("Tree", wt.At(40, 8))
	g.Rest()
	assert.True(t, m.CanSee(wt.At(60, 8), tree.Pos()))
	assert.False(t, m.CanSee(wt.At(60, 8), wt.At(33, 8)))
	hit, _ := m.Ray(wt.At(60, 8), world.Vec{X: -50})
	assert.Equal(t, tree, hit.Item)
}

func TestTiledsShapesAreSolidAsTheyAreDrawn(t *testing.T) {
	const flippedX = "2147483649"
	g := play(t, tiled.Source(fstest.MapFS{"map.tmx": {Data: []byte(`<map orientation="orthogonal" width="10" height="10" tilewidth="16" tileheight="16">
		<tileset firstgid="1" name="t" tilewidth="16" tileheight="16"><image source="t.png" width="16" height="16"/>
			<tile id="0"><objectgroup><object x="0" y="16"><polygon points="0,0 16,0 16,-16"/></object></objectgroup></tile></tileset>
		<layer name="Ground" width="2" height="1"><data encoding="csv">1,` + flippedX + `</data></layer>
		<objectgroup name="Things">
			<object id="1" x="0" y="40" width="40" height="20"><ellipse/></object>
			<object id="2" x="60" y="40"><polygon points="0,0 10,0 10,20 20,20 20,0 30,0 30,30 0,30"/></object>
			<object id="3" x="0" y="100"><polyline points="0,0 50,0"/></object>
			<object id="4" x="120" y="100" width="30" height="4" rotation="90"/>
		</objectgroup></map>`)}}, "map.tmx"))
	g.Watch(wt.At(0, 0))
	rules := &nav.Rules{Layers: map[string]nav.TileRule{"Ground": nav.Shaped}, Items: map[string]nav.ItemRule{nav.Any: nav.Outline}}
	for from, want := range map[world.Pos]float64{
		wt.At(4, -9): 12, wt.At(28, -9): 12, wt.At(20, 30): 40, wt.At(75, 30): 60, wt.At(65, 30): 40, wt.At(25, 80): 100, wt.At(118, 80): 100,
	} {
		hit, _ := nav.For(g.World, rules).Ray(from, world.Vec{Y: 200})
		assert.InDelta(t, want, hit.Pos.Y, 0.01, from)
	}
	g.Go(g.Watch(wt.At(0, 0)), wt.At(1e5, 0))
	assert.Greater(t, find(g, rules, nav.Request{From: wt.At(75, 50), To: wt.At(75, 80)}).Length(), 80.0, "out of the cup, and round it")
}

func TestFloorKeepsABodyOnItsLayer(t *testing.T) {
	g := play(t, gridland.Draw(`
		###.
		..#.
		###.`))
	g.Watch(wt.At(0, 0))
	rules := &nav.Rules{Layers: map[string]nav.TileRule{gridland.Layer: nav.Floor}}
	assert.Equal(t, wt.At(44, 4), nav.For(g.World, rules).Move(nav.Box(8, 8), wt.At(8, 8), world.Vec{X: 90, Y: -90}).Pos)
	assert.Equal(t, 96.0, find(g, rules, nav.Request{From: wt.At(8, 8), To: wt.At(8, 40), Body: nav.Box(16, 16)}).Length())
}

func TestNoWayIsToldFromGivingUpInAnEndlessWorld(t *testing.T) {
	g := play(t, gridland.Draw(`
		#####
		#...#
		#####`))
	inside, outside := wt.At(40, 24), wt.At(3000, 100)
	assert.Equal(t, nav.NoWay, find(g, walls, nav.Request{From: outside, To: inside}).Status())
	assert.Equal(t, nav.NoWay, find(g, walls, nav.Request{From: inside, To: outside}).Status())
	assert.ErrorContains(t, find(g, walls, nav.Request{From: outside, To: wt.At(8, 8)}).Err(), "the goal is in a solid")

	far := nav.Request{From: outside, To: wt.At(1e5, 7e4), Limit: 100}
	p := find(g, walls, far)
	assert.Equal(t, nav.GaveUp, p.Status())
	assert.ErrorContains(t, p.Err(), "limit of 100")
	far.Limit = 0
	assert.InEpsilon(t, far.From.Dist(far.To), find(g, walls, far).Length(), 0.09)
	assert.Equal(t, 1, g.Stats().Groups, "nothing was loaded")
}

func TestPathIsFoundOverMoreLandThanIsRemembered(t *testing.T) {
	if wt.Runs(0, 1) == 0 {
		t.Skip("it reads some 100,000 chunks; set HINTERLAND_SOAK=1")
	}
	r := nav.Request{From: wt.At(0, 0), To: wt.At(2e6, 5e5)}
	assert.InEpsilon(t, r.From.Dist(r.To), find(play(t, nil), walls, r).Length(), 0.09)
}

func TestSearchKeepsToTheBudgetAndCanBeCancelled(t *testing.T) {
	land := gridland.Rooms(rand.New(rand.NewPCG(1, 1)), 200, 8, 8, 0)
	cfg := wt.Config(land)
	cfg.WorkBudget = 200
	g := wt.Open(t, cfg)
	m := nav.For(g.World, walls)
	long, near := m.Find(nav.Request{From: land.Center(4, 4), To: land.Center(190, 190)}), m.Find(nav.Request{From: land.Center(2, 2), To: land.Center(6, 6)})
	g.Run(50)
	assert.Equal(t, nav.Found, near.Status(), "it has not waited for the other")
	require.Equal(t, nav.Searching, long.Status())
	long.Cancel()
	g.Rest()
	assert.Equal(t, nav.Cancelled, long.Status())
	assert.Nil(t, long.Points())

	pending := m.Find(nav.Request{From: land.Center(4, 4), To: land.Center(190, 190)})
	m.Close()
	assert.Equal(t, nav.Cancelled, pending.Status())
	assert.NotSame(t, m, nav.For(g.World, walls))
}

func TestPathNoticesAWallLongAfterItWasFound(t *testing.T) {
	land := gridland.New(200, 1)
	g := play(t, land)
	p := find(g, solids, nav.Request{From: land.Center(0, 0), To: land.Center(199, 0)})
	g.Run(1500)
	_, err := g.EditTiles(world.TileEdit{Cells: []tile.Edit{{Layer: gridland.Layer, Pos: land.Center(100, 0), Fill: tile.Fill{Value: gridland.Wall}}}})
	require.NoError(t, err)
	g.Until("it is blocked", func() bool { return p.Status() == nav.Blocked })
}

func TestPathsGoRoundItemsInGroupsThatHaveNeverLoaded(t *testing.T) {
	land := new(wt.Land)
	town := land.Add("Town", "Town", wt.At(0, 0))
	land.AddIn(wigroup.ChildKey(town, "streets"), "Tree", "Tree", wt.At(100, 8))
	g := play(t, land)
	rules := &nav.Rules{Items: map[string]nav.ItemRule{
		"Tree": nav.Outline,
		"Town": func(nav.Item) nav.Terrain { return nav.Terrain{Groups: []nav.Group{{Name: "streets", Reach: 120}}} },
	}}
	r := nav.Request{From: wt.At(0, 8), To: wt.At(200, 8)}
	assert.Greater(t, len(find(g, rules, r).Points()), 2)

	g.Watch(wt.At(0, 0))
	require.NoError(t, g.Live(town).Destroy())
	p := find(g, rules, r)
	assert.Len(t, p.Points(), 2)
	g.Make("Tree", wt.At(50, 8))
	g.Run(3)
	assert.Equal(t, nav.Blocked, p.Status())
}

func TestMoversStopBodiesButNotPaths(t *testing.T) {
	g := play(t, nil)
	g.Watch(wt.At(0, 0))
	rules := &nav.Rules{Movers: map[string]nav.ItemRule{"Tree": nav.Outline}}
	ent := g.Make("Tree", wt.At(50, 0))
	assert.Len(t, find(g, rules, nav.Request{From: wt.At(0, 0), To: wt.At(100, 0)}).Points(), 2)
	body, m := nav.Box(4, 4), nav.For(g.World, rules)
	assert.Equal(t, wt.At(40, 0), m.Move(body, wt.At(0, 0), world.Vec{X: 100}).Pos)
	walker := g.Make("Player", wt.At(0, 0))
	g.Until("a walker has stepped round it", func() bool { return m.Walk(walker, nav.Goal{To: wt.At(100, 0), Body: body, Speed: 1}) == nav.Arrived })
	body.Ignore = ent.ID()
	assert.False(t, m.Move(body, wt.At(0, 0), world.Vec{X: 100}).Blocked)
}

func TestLandThatCannotBeReadIsReportedAndTriedAgain(t *testing.T) {
	land, broken := new(wt.Land), errors.New("the disc is scratched")
	g := play(t, land)
	land.Break(broken)
	r := nav.Request{From: wt.At(0, 0), To: wt.At(2000, 0)}
	p := find(g, walls, r)
	assert.Equal(t, nav.GaveUp, p.Status())
	assert.ErrorIs(t, p.Err(), broken)
	land.Break(nil)
	g.Run(200)
	assert.Equal(t, nav.Found, find(g, walls, r).Status())
}

func TestBadInputIsNamed(t *testing.T) {
	g := play(t, gridland.Draw("..#"))
	g.Watch(wt.At(0, 0))
	for words, r := range map[string]nav.Request{
		"not a pair of numbers": {To: wt.At(math.NaN(), 0)},
		"different spaces":      {To: world.Pos{Space: "cellar"}},
		"cannot be negative":    {Within: -1},
		"must have a size":      {Body: nav.Box(-1, 1)},
		"at most 16 cells":      {Body: nav.Box(300, 1)},
	} {
		assert.ErrorContains(t, find(g, walls, r).Err(), words)
	}
	assert.ErrorContains(t, find(g, &nav.Rules{Grid: tile.Grid{Side: 1}}, nav.Request{}).Err(), "cell size")
	assert.ErrorContains(t, find(g, &nav.Rules{Grid: tile.Grid{CellSize: world.Vec{X: 1e6, Y: 1e6}}}, nav.Request{}).Err(), "too large")

	assert.True(t, nav.For(g.World, walls).Move(nav.Body{}, wt.At(8, 8), world.Vec{X: math.Inf(1)}).Blocked)
	nav.For(g.World, &nav.Rules{Layers: map[string]nav.TileRule{"Walls": nav.Filled}}).Fits(nav.Body{}, wt.At(8, 8))
	nav.For(g.World, &nav.Rules{Layers: map[string]nav.TileRule{"walls": nav.Values(map[int32]nav.Terrain{1: {Cost: 0.5}})}}).Fits(nav.Body{}, wt.At(8, 8))
	g.Run(300)
	var heard error
	for _, e := range g.Heard(world.Warning) {
		heard = errors.Join(heard, e.Err)
	}
	for _, words := range []string{"a move or a ray is refused", `name the layer "Walls"`, "its cost, 0.5, is not from 1"} {
		assert.ErrorContains(t, heard, words)
	}
}

func TestWolfFindsAnotherWayWhenWalledInAndAfterARestart(t *testing.T) {
	land := gridland.Draw(`
		.....#......
		.....#......
		............
		.....#......
		.....#......
		.....#......
		............`)
	playtest.Both(t, world.Config{Source: land, Kinds: kinds()}, func(g *playtest.Game) {
		require.NoError(g.T, g.Me.MoveTo(land.Center(0, 2)))
		id := g.Spawn(world.Spec{Kind: "Wolf", Pos: land.Center(11, 2), Scripts: []any{Wolf{Prey: g.Me.Avatar().ID()}}})
		wolf := func() world.Pos {
			item, _ := g.World.Item(id)
			return item.Pos()
		}
		g.Until("it has set out", func() bool { return wolf().X < 180 })
		_, err := g.World.EditTiles(world.TileEdit{Cells: []tile.Edit{{Layer: gridland.Layer, Pos: land.Center(5, 2), Fill: tile.Fill{Value: gridland.Wall}}}})
		require.NoError(g.T, err)
		g.Until("it has turned", func() bool { return wolf().Y > 70 })
		g.Restart()
		g.Until("it is at my heels", func() bool {
			x, y := land.Grid.CellAt(wolf().Vec())
			require.True(g.T, x != 5 || y == 6, "it is in the wall")
			return wolf().Dist(g.Me.Pos()) <= 16.1
		})
	})
}

func TestGuestFindsAWayAcrossLandThatOnlyTheHostHasChanged(t *testing.T) {
	land := gridland.New(600, 3)
	for y := range 3 {
		land.Set(500, y, gridland.Wall)
	}
	g := playtest.Pair(t, world.Config{Source: land, Kinds: kinds(), Levels: 2, ViewDistance: 1})
	answer := func() *nav.Path {
		p := nav.For(g.World, solids).Find(nav.Request{From: land.Center(0, 0), To: land.Center(599, 0)})
		g.Until("it is answered", func() bool { return p.Status() != nav.Searching })
		return p
	}
	dig := func(fill tile.Fill) {
		_, err := g.Host.EditTiles(world.TileEdit{Cells: []tile.Edit{{Layer: gridland.Layer, Pos: land.Center(500, 2), Fill: fill}}})
		require.NoError(t, err)
		g.Run(120)
	}
	assert.Equal(t, nav.NoWay, answer().Status())
	dig(tile.Fill{})
	p := answer()
	assert.Equal(t, nav.Found, p.Status())
	dig(tile.Fill{Value: gridland.Wall})
	assert.Equal(t, nav.Blocked, p.Status())
}

func TestWalkerComesAsNearAsItCanToPreyInATightPlace(t *testing.T) {
	g := play(t, gridland.Draw(`
		....#....
		....#....
		.........
		.........`))
	g.Watch(wt.At(0, 0))
	m, bear := nav.For(g.World, solids), g.Make("Player", wt.At(48, 16))
	goal := nav.Goal{To: wt.At(81, 1), Body: nav.Body{Bounds: worlditem.XYWH(-12, -12, 24, 24)}, Speed: 3, Within: 40}
	g.Until("it has arrived", func() bool { return m.Walk(bear, goal) == nav.Arrived })
	assert.Greater(t, bear.Pos().X, 64.0, "it has not stopped behind the wall, where it was as near")

	goal.Within = 0
	g.Until("it knows that it cannot", func() bool { return m.Walk(bear, goal) == nav.NoWay })
	goal.To = wt.At(120, 40)
	assert.Equal(t, nav.Searching, m.Walk(bear, goal), "the last answer was about another goal")
}
