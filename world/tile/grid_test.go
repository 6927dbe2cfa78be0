package tile_test

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

func vec(x, y float64) worlditem.Vec { return worlditem.Vec{X: x, Y: y} }

var grids = map[string]struct {
	grid tile.Grid
	box  worlditem.Rect // of cell (3, 1)
}{
	"orthogonal":   {tile.Grid{Origin: vec(5, 7), CellSize: vec(32, 16)}, worlditem.XYWH(101, 23, 32, 16)},
	"oblique":      {tile.Grid{CellSize: vec(32, 16), Skew: vec(-40, 4)}, worlditem.XYWH(16, 28, 72, 20)},
	"isometric":    {tile.Grid{CellSize: vec(32, 16), Layout: tile.Isometric}, worlditem.XYWH(32, 32, 32, 16)},
	"staggered":    {tile.Grid{CellSize: vec(32, 16), Layout: tile.StaggeredRows}, worlditem.XYWH(112, 8, 32, 16)},
	"even columns": {tile.Grid{CellSize: vec(32, 16), Layout: tile.StaggeredColumns, ShiftEven: true}, worlditem.XYWH(48, 16, 32, 16)},
	"pointed hex":  {tile.Grid{CellSize: vec(14, 12), Layout: tile.StaggeredRows, Side: 6, ShiftEven: true}, worlditem.XYWH(42, 9, 14, 12)},
	"flat hex":     {tile.Grid{CellSize: vec(60, 52), Layout: tile.StaggeredColumns, Side: 30}, worlditem.XYWH(135, 78, 60, 52)},
}

func TestEveryPointIsInsideTheOutlineOfItsCell(t *testing.T) {
	for name, c := range grids {
		g := c.grid
		require.NoError(t, g.Check(), name)
		assert.Equal(t, c.box, g.Box(3, 1), name)
		for i := range 120 * 120 {
			p := vec(float64(i%120-60)*1.37, float64(i/120-60)*1.13)
			col, row := g.CellAt(p)
			corners := g.Outline(col, row)
			for j, a := range corners {
				b := corners[(j+1)%len(corners)]
				if (b.X-a.X)*(p.Y-a.Y)-(b.Y-a.Y)*(p.X-a.X) < -1e-9 || g.Box(col, row).Dist(a) > 0 {
					t.Fatalf("%s: %v is not in cell %d,%d, whose corners are %v", name, p, col, row, corners)
				}
			}
			if c, r := g.CellAt(g.Center(col, row)); c != col || r != row {
				t.Fatalf("%s: the centre of %d,%d is in %d,%d", name, col, row, c, r)
			}
		}
	}
}

func TestFarPointsDoNotWrapAround(t *testing.T) {
	col, row := tile.Grid{CellSize: vec(1, 1)}.CellAt(vec(1e12, -1e12))
	assert.Equal(t, [2]int32{math.MaxInt32, math.MinInt32}, [2]int32{col, row})
}

func TestShapelessGridsAreRefused(t *testing.T) {
	size := vec(8, 8)
	for want, g := range map[string]tile.Grid{
		"cell size":     {},
		"layout 9":      {CellSize: size, Layout: 9},
		"side length 9": {CellSize: size, Layout: tile.StaggeredRows, Side: 9},
		"be skewed":     {CellSize: size, Layout: tile.Isometric, Skew: vec(1, 0)},
		"no area":       {CellSize: size, Skew: size},
		"position":      {CellSize: size, Origin: vec(math.NaN(), 0)},
	} {
		assert.ErrorContains(t, g.Check(), want)
	}
}

func TestNearerCellsArePaintedLater(t *testing.T) {
	var cells []tile.Cell
	for i := range int32(25) {
		cells = append(cells, tile.Cell{Col: i/5 - 2, Row: i%5 - 2})
	}
	for name, c := range grids {
		if name == "oblique" {
			continue // its rows slope
		}
		layer := tile.Layer{Grid: c.grid, Sweep: tile.RightDown}
		slices.SortFunc(cells, layer.Compare)
		for i, cell := range cells[1:] {
			a, b := c.grid.Center(cells[i].Col, cells[i].Row), c.grid.Center(cell.Col, cell.Row)
			require.True(t, a.Y < b.Y || a.Y == b.Y && a.X < b.X, "%s: %v before %v", name, a, b)
		}
	}
	for sweep, first := range map[tile.Sweep]tile.Cell{tile.RightUp: {Col: -2, Row: 2}, tile.LeftDown: {Col: 2, Row: -2}, tile.LeftUp: {Col: 2, Row: 2}} {
		assert.Equal(t, first, slices.MinFunc(cells, (&tile.Layer{Sweep: sweep}).Compare))
	}
}

// ends returns where the picture's top-left and bottom-right corners go.
func ends(p *tile.Picture, m f64.Aff3) []float64 {
	size := p.Box().Size()
	return []float64{m[2], m[5], m[0]*size.X + m[1]*size.Y + m[2], m[3]*size.X + m[4]*size.Y + m[5]}
}

func TestLargePicturesStandOnTheBottomLeftOfTheirCell(t *testing.T) {
	grid := tile.Grid{CellSize: vec(16, 16)} // cell (1, 2) has that corner at (16, 48)
	for name, c := range map[string]struct {
		flip worlditem.Flip
		fit  tile.Fit
		want []float64
	}{
		"plain":               {want: []float64{20, -16, 52, 48}},
		"mirrored":            {flip: worlditem.FlipX, want: []float64{52, -16, 20, 48}},
		"diagonal":            {flip: worlditem.FlipDiagonal, want: []float64{20, 16, 84, 48}},
		"diagonal goes first": {flip: worlditem.FlipDiagonal | worlditem.FlipX, want: []float64{84, 16, 20, 48}},
		"half a turn":         {flip: worlditem.Turn60 | worlditem.Turn120, want: []float64{52, 48, 20, -16}},
		"stretched":           {fit: tile.Stretch, want: []float64{18, 32, 34, 48}},
		"contained":           {fit: tile.Contain, want: []float64{21, 32, 29, 48}},
	} {
		p := &tile.Picture{Rect: image.Rect(100, 100, 132, 164), Offset: vec(4, 0), Fit: c.fit}
		cell := tile.Cell{Col: 1, Row: 2, Fill: tile.Fill{Tile: worlditem.Tile{Flip: c.flip}}}
		assert.InDeltaSlice(t, c.want, ends(p, p.InCell(grid, cell)), 1e-9, name)
	}
}

func TestAPictureCoversItsItemAndTurnsAboutItsPosition(t *testing.T) {
	p := &tile.Picture{Size: vec(8, 8), Offset: vec(3, 3)}
	look := &worlditem.Look{Bounds: worlditem.XYWH(0, -10, 20, 10)}
	assert.Equal(t, []float64{100, 90, 120, 100}, ends(p, p.OnItem(look, vec(100, 100))))
	look.Rotation = math.Pi / 2
	assert.InDeltaSlice(t, []float64{110, 100, 100, 120}, ends(p, p.OnItem(look, vec(100, 100))), 1e-9)
}
