package nav_test

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/testkit/gridland"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

var walls = &nav.Rules{Layers: map[string]nav.TileRule{gridland.Layer: nav.Values(map[int32]nav.Terrain{
	gridland.Wall: {Block: nav.Wall}, 2: {Block: nav.OneWay}, 3: {Cost: 8}, 4: {Block: nav.Low},
})}}

var grids = []tile.Grid{
	{CellSize: world.Vec{X: 16, Y: 16}},
	{CellSize: world.Vec{X: 24, Y: 10}, Origin: world.Vec{X: -301, Y: 7}},
	{CellSize: world.Vec{X: 16, Y: 16}, Skew: world.Vec{X: 6}},
	{CellSize: world.Vec{X: 32, Y: 16}, Layout: tile.Isometric},
	{CellSize: world.Vec{X: 32, Y: 16}, Layout: tile.StaggeredRows},
	{CellSize: world.Vec{X: 20, Y: 28}, Layout: tile.StaggeredColumns, ShiftEven: true},
	{CellSize: world.Vec{X: 14, Y: 12}, Layout: tile.StaggeredRows, Side: 6, ShiftEven: true},
	{CellSize: world.Vec{X: 18, Y: 16}, Layout: tile.StaggeredColumns, Side: 9, Origin: world.Vec{X: 3, Y: -500}},
}

// trial is a random land in a world, beside a model of it that knows nothing of package nav.
type trial struct {
	*wt.Game
	rng    *rand.Rand
	model  gridland.Land
	viewer *world.Viewer
	// neighbours are the offsets of the cells that share a side with one, by the parity of its column and row.
	neighbours [2][2][]image.Point
}

func newTrial(t *testing.T, seed, size int, share float64) *trial {
	tr := &trial{rng: rand.New(rand.NewPCG(uint64(seed), 1))}
	land := gridland.Scatter(tr.rng, size, size, share)
	if seed/len(grids)%2 == 1 {
		land = gridland.Rooms(tr.rng, size, 3+tr.rng.IntN(9), 1+tr.rng.IntN(3), 0.2)
	}
	land.Grid = grids[seed%len(grids)]
	for i := range land.Values {
		if x, y := i%size, i/size; min(x, y) < 2 || max(x, y) >= size-2 {
			land.Values[i] = gridland.Wall
		} else if land.Values[i] == 0 && seed%3 == 0 && (x/5+y/7)%4 == 0 {
			land.Values[i] = 3
		}
	}
	tr.model = *land
	tr.model.Values = slices.Clone(land.Values)
	for x := range int32(2) {
		for y := range int32(2) {
			for i := range int32(25) {
				other := land.Grid.Outline(x+i%5-2, y+i/5-2)
				shared := slices.DeleteFunc(land.Grid.Outline(x, y), func(v world.Vec) bool { return !slices.Contains(other, v) })
				if len(shared) == 2 {
					tr.neighbours[x][y] = append(tr.neighbours[x][y], image.Pt(int(i%5-2), int(i/5-2)))
				}
			}
		}
	}
	cfg := wt.Config(land)
	cfg.Levels, cfg.Kinds, cfg.ViewDistance, cfg.WorkBudget = 1, nil, 1, 1+tr.rng.IntN(4000)
	tr.Game = wt.Open(t, cfg)
	tr.viewer = tr.Watch(land.Center(size/2, size/2))
	return tr
}

func (tr *trial) nav() *nav.Map { return nav.For(tr.World, walls) }

func (tr *trial) anyCell() image.Point {
	return image.Pt(2+tr.rng.IntN(tr.model.Width-4), 2+tr.rng.IntN(tr.model.Height-4))
}

func (tr *trial) center(c image.Point) world.Pos { return tr.model.Center(c.X, c.Y) }

// edit builds or digs a short line of cells, loaded or not.
func (tr *trial) edit(at image.Point, value int32) {
	var edit world.TileEdit
	step := image.Pt(tr.rng.IntN(3)-1, tr.rng.IntN(3)-1)
	for n := 1 + tr.rng.IntN(8); n > 0 && at.In(image.Rect(2, 2, tr.model.Width-2, tr.model.Height-2)); n, at = n-1, at.Add(step) {
		tr.model.Set(at.X, at.Y, value)
		edit.Cells = append(edit.Cells, tile.Edit{Layer: gridland.Layer, Pos: tr.center(at), Fill: tile.Fill{Value: value}})
	}
	edits := len(tr.Heard(world.TilesEdited))
	_, err := tr.EditTiles(edit)
	require.NoError(tr.T, err)
	tr.Until("the edit is made", func() bool { return len(tr.Heard(world.TilesEdited)) > edits })
}

// disturb edits the land, moves the viewer so that chunks unload, and now and then saves or restarts.
func (tr *trial) disturb() {
	switch n := tr.rng.IntN(20); {
	case n < 12:
		tr.edit(tr.anyCell(), int32(tr.rng.IntN(2)))
	case n < 17:
		require.NoError(tr.T, tr.viewer.MoveTo(tr.center(tr.anyCell()).Add(float64(tr.rng.IntN(2))*1e5, 0)))
		tr.Run(tr.rng.IntN(5))
	case n < 19:
		tr.Commit()
	default:
		tr.Game = tr.Restart()
		tr.viewer = tr.Watch(tr.center(tr.anyCell()))
	}
}

// fits reports whether a square of cells is open.
func (tr *trial) fits(corner image.Point, side int) bool {
	for i := range side * side {
		if !tr.model.Open(corner.X+i%side, corner.Y+i/side) {
			return false
		}
	}
	return true
}

// connected is a flood fill, for a square of cells.
func (tr *trial) connected(from, to image.Point, side int) bool {
	seen := make([]bool, len(tr.model.Values))
	for todo := []image.Point{from}; len(todo) > 0; todo = todo[1:] {
		at := todo[0]
		if !tr.fits(at, side) || seen[at.Y*tr.model.Width+at.X] {
			continue
		}
		if at == to {
			return true
		}
		seen[at.Y*tr.model.Width+at.X] = true
		for _, step := range tr.neighbours[at.X&1][at.Y&1] {
			todo = append(todo, at.Add(step))
		}
	}
	return false
}

func (tr *trial) cellAt(p world.Vec) image.Point {
	x, y := tr.model.Grid.CellAt(p)
	return image.Pt(int(x), int(y))
}

func (tr *trial) isWall(p world.Vec) bool {
	c := tr.cellAt(p)
	return !tr.model.Open(c.X, c.Y)
}

// onEdge reports whether a point touches open ground. A body with no thickness cannot be shrunk, and may lie there.
func (tr *trial) onEdge(p world.Vec) bool {
	const hair = 0.001
	return slices.ContainsFunc([]world.Vec{{X: hair}, {X: -hair}, {Y: hair}, {Y: -hair}}, func(d world.Vec) bool {
		return !tr.isWall(world.Vec{X: p.X + d.X, Y: p.Y + d.Y})
	})
}

// inWall tries points all over a body, which is shrunk by a hundredth of a unit.
func (tr *trial) inWall(b nav.Body, at world.Vec) bool {
	const samples = 8
	center, size := b.Bounds.Center(), b.Bounds.Size()
	for i := range (samples + 1) * (samples + 1) {
		x, y := float64(i%(samples+1))*2/samples-1, float64(i/(samples+1))*2/samples-1
		if length := math.Hypot(x, y); b.Round && length > 1 {
			x, y = x/length, y/length
		}
		p := world.Vec{X: at.X + center.X + x*max(size.X/2-0.01, 0), Y: at.Y + center.Y + y*max(size.Y/2-0.01, 0)}
		if tr.isWall(p) && (min(size.X, size.Y) > 0 || !tr.onEdge(p)) {
			return true
		}
		if size == (world.Vec{}) {
			break
		}
	}
	return false
}

func (tr *trial) crossesWall(b nav.Body, points []world.Vec) bool {
	for i := 1; i < len(points); i++ {
		from, to := points[i-1], points[i]
		for n, k := math.Ceil(math.Hypot(to.X-from.X, to.Y-from.Y)/2)+1, 0.0; k <= n; k++ {
			if tr.inWall(b, world.Vec{X: from.X + (to.X-from.X)*k/n, Y: from.Y + (to.Y-from.Y)*k/n}) {
				return true
			}
		}
	}
	return false
}

func (tr *trial) anyBody() nav.Body {
	b := nav.Box(float64(tr.rng.IntN(5)*4), float64(tr.rng.IntN(5)*4))
	if tr.rng.IntN(2) == 0 {
		b = nav.Circle(tr.rng.Float64() * 9)
	}
	b.Bounds = b.Bounds.Add(world.Vec{Y: float64(-tr.rng.IntN(2) * 5)})
	return b
}

func (tr *trial) answer(p *nav.Path) nav.Status {
	for i := 0; p.Status() == nav.Searching; i++ {
		require.Less(tr.T, i, 200_000, "the search never ends")
		tr.Run(1)
	}
	return p.Status()
}

func TestPathIsFoundExactlyWhenAFloodFillFindsOne(t *testing.T) {
	var found, none int
	for seed := range wt.Runs(16, 2000) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tr := newTrial(t, seed, 90, []float64{0.08, 0.36, 0.42}[seed%3])
			for range 12 {
				tr.disturb()
				from, to, side := tr.anyCell(), tr.anyCell(), 1
				r := nav.Request{From: tr.center(from), To: tr.center(to), EveryCell: tr.rng.IntN(4) == 0}
				if g := tr.model.Grid; g.Layout == tile.Orthogonal && g.Skew.X == 0 && tr.rng.IntN(2) == 0 { // a body that just fills some cells
					side += tr.rng.IntN(3)
					r.Body.Bounds = worlditem.XYWH(-g.CellSize.X/2, -g.CellSize.Y/2, g.CellSize.X*float64(side), g.CellSize.Y*float64(side))
				}
				p := tr.nav().Find(r)
				if !tr.connected(from, to, side) {
					none++
					require.Equal(t, nav.NoWay, tr.answer(p), "%+v", r)
					continue
				}
				found++
				require.Equal(t, nav.Found, tr.answer(p), "%+v: %v", r, p.Err())
				points := p.Points()
				require.Equal(t, []world.Vec{r.From.Vec(), r.To.Vec()}, []world.Vec{points[0], points[len(points)-1]})
				require.False(t, tr.crossesWall(r.Body, points), "%+v: %v", r, points)
			}
		})
	}
	require.Greater(t, min(found, none), 30, "both answers are tried")
}

func TestNoPathCrossesAWallThatIsBuiltDuringOrAfterItsSearch(t *testing.T) {
	blocked := 0
	for seed := range wt.Runs(16, 2000) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tr := newTrial(t, seed, 80, 0.03)
			for range 4 {
				r := nav.Request{From: tr.center(tr.anyCell()), To: tr.center(tr.anyCell()), Body: tr.anyBody(), Within: float64(tr.rng.IntN(2) * 30)}
				p := tr.nav().Find(r)
				tr.edit(tr.anyCell(), gridland.Wall)
				tr.answer(p)
				if points := p.Points(); points != nil && tr.rng.IntN(2) == 0 {
					tr.edit(tr.cellAt(points[len(points)/2]), gridland.Wall)
				}
				tr.Rest()
				switch points := p.Points(); p.Status() {
				case nav.Found:
					require.False(t, tr.crossesWall(r.Body, points), "%+v: %v", r, points)
					require.LessOrEqual(t, r.To.Dist(wt.At(points[len(points)-1].X, points[len(points)-1].Y)), r.Within+0.01)
				case nav.Blocked:
					blocked++
					r.Body.Bounds = r.Body.Bounds.Grow(2) // for a touch that the samples would miss
					require.True(t, tr.crossesWall(r.Body, points), "%+v: %v", r, points)
				}
			}
		})
	}
	require.Greater(t, blocked, 5)
}

func TestNoMoveEndsInAWallOrBeyondOne(t *testing.T) {
	var blocked, unloaded int
	for seed := range wt.Runs(16, 2000) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tr := newTrial(t, seed, 50, []float64{0.1, 0.45}[seed%2])
			for range 10 {
				tr.disturb()
				b, pos := tr.anyBody(), tr.center(tr.anyCell())
				for i := 0; i < 60 && (i > 0 || tr.nav().Fits(b, pos)); i++ {
					// Whole numbers meet seams and corners exactly.
					delta := world.Vec{X: float64(tr.rng.IntN(3)-1) * 8, Y: float64(tr.rng.IntN(3)-1) * 8}
					if seed%4 > 1 || i > 40 {
						reach := []float64{0.01, 5, 40, 3000}[tr.rng.IntN(4)]
						delta = world.Vec{X: tr.rng.NormFloat64() * reach, Y: tr.rng.NormFloat64() * reach}
					}
					moved := tr.nav().Move(b, pos, delta)
					where := fmt.Sprintf("%+v from %#v by %v: %#v", b, pos, delta, moved.Pos)
					require.False(t, tr.inWall(b, moved.Pos.Vec()) || moved.Stuck, where)
					require.True(t, tr.nav().Fits(b, moved.Pos), where)
					require.LessOrEqual(t, pos.Dist(moved.Pos), math.Hypot(delta.X, delta.Y)+0.01, where)
					center := b.Bounds.Center()
					require.True(t, tr.connected(tr.cellAt(pos.Add(center.X, center.Y).Vec()), tr.cellAt(moved.Pos.Add(center.X, center.Y).Vec()), 1), where)
					if hit, _ := tr.nav().Sweep(b, pos, delta); i%8 == 0 {
						require.False(t, tr.crossesWall(b, []world.Vec{pos.Vec(), hit.Pos.Vec()}), where)
					}
					pos = moved.Pos
					if moved.Unloaded {
						unloaded++
					} else if moved.Blocked {
						blocked++
					}
				}
			}
		})
	}
	require.Positive(t, min(blocked, unloaded))
}

func TestPathsDoNotDependOnTheBudgetOrOnWhatIsLoaded(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	land := gridland.Rooms(rng, 160, 7, 2, 0.5)
	var requests []nav.Request
	for range 12 {
		requests = append(requests, nav.Request{From: land.Center(4+8*rng.IntN(19), 4), To: land.Center(4+8*rng.IntN(19), 4+8*rng.IntN(19)), Body: nav.Circle(5)})
	}
	play := func(budget int, synchronous bool, eye world.Pos) (all [][]world.Vec) {
		cfg := wt.Config(land)
		cfg.WorkBudget, cfg.Synchronous = budget, synchronous
		g := wt.Open(t, cfg)
		g.Watch(eye)
		var paths []*nav.Path
		for _, r := range requests {
			paths = append(paths, nav.For(g.World, walls).Find(r))
			g.Run(20)
		}
		g.Rest()
		for _, p := range paths {
			require.Equal(t, nav.Found, p.Status())
			all = append(all, p.Points())
		}
		return all
	}
	want := play(1<<20, true, wt.At(1e6, 0))
	require.Equal(t, want, play(50, true, wt.At(900, 900)))
	require.Equal(t, want, play(3000, false, wt.At(0, 0)))
}
