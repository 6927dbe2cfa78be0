package ground

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

type rig struct {
	*Ground
	t       *testing.T
	log     event.Log
	changes journal.Batch
	tree    wigroup.Tree
	patches []tile.Patch
	saved   map[wigroup.Key][]record.TileEdit
}

var cells = grid.Grid{Size: 64, Levels: 1}

func newRig(t *testing.T, anywhere Layers, patches ...tile.Patch) *rig {
	r := &rig{t: t, patches: patches, saved: make(map[wigroup.Key][]record.TileEdit)}
	r.Ground = New(Config{Grid: cells, Anywhere: anywhere, Changes: &r.changes, Log: &r.log})
	return r
}

// load installs a chunk afresh, with the edits that it has had.
func (r *rig) load(x, y int64) {
	key := wigroup.ChunkKey("", 0, x, y)
	if r.Has(key) {
		r.saved[key] = r.Edits(key)
		r.Remove(key)
	}
	tiles, err := r.Pack(key, r.patches, r.saved[key])
	require.NoError(r.t, err)
	r.Install(&live.Group{Group: r.tree.Ensure(key, nil, ""), Owned: true, Watched: true}, tiles)
}

func (r *rig) spot(layer string, x, y float64) Spot {
	at, err := r.Locate(layer, worlditem.Pos{X: x, Y: y})
	require.NoError(r.t, err)
	return at
}

func square(name string, side float64) *tile.Layer {
	return &tile.Layer{Name: name, Grid: tile.Grid{CellSize: worlditem.Vec{X: side, Y: side}}}
}

func TestAnEditIsSavedFedRevisedAndToldOnce(t *testing.T) {
	r, key := newRig(t, nil, tile.Patch{Layer: square("Walls", 16)}), wigroup.ChunkKey("", 0, 0, 0)
	at, wall := worlditem.Pos{X: 20, Y: 20}, tile.Fill{Value: 1}
	_, err := r.Locate("Walls", at)
	assert.ErrorIs(t, err, fault.ErrNotLoaded)

	r.load(0, 0)
	_, err = r.Locate("walls", at)
	assert.ErrorIs(t, err, fault.ErrNoLayer)
	assert.ErrorContains(t, err, `"Walls"`)
	before := maps.Collect(r.Chunks("", cells.Bounds(key)))
	r.Set(r.spot("Walls", 20, 20), tile.Fill{Value: 2})
	r.Set(r.spot("Walls", 20, 20), wall)
	r.Set(r.spot("Walls", 20, 20), wall)
	assert.NotEqual(t, before, maps.Collect(r.Chunks("", cells.Bounds(key))))
	assert.Equal(t, []wigroup.Key{key}, r.changes.Groups())
	assert.Len(t, r.Edits(key), 1, "only the last edit of a cell is kept")
	assert.Len(t, r.TakeFeed(), 2)
	r.Publish()
	r.log.Publish()
	assert.Equal(t, []tile.Change{{Layer: "Walls", Pos: worlditem.Pos{X: 24, Y: 24}, Now: wall}}, r.Changed())
	assert.Equal(t, 1, r.log.Len())

	r.Remove(key)
	_, known := r.At("Walls", at)
	assert.False(t, known)
}

func TestRestoringACellUndoesTheEditsOfAnOlderGridToo(t *testing.T) {
	stack := []tile.Cell{{Fill: tile.Fill{Value: 3}}, {Fill: tile.Fill{Tile: worlditem.Tile{Set: "moss"}}}}
	r, key := newRig(t, nil, tile.Patch{Layer: square("Walls", 16), Cells: stack}), wigroup.ChunkKey("", 0, 0, 0)
	r.saved[key] = []record.TileEdit{{Layer: "Walls", Center: worlditem.Vec{X: 4, Y: 4}}}
	r.load(0, 0)
	assert.Empty(t, r.Patches(key)[0].Cells)
	r.Restore(r.spot("Walls", 1, 1))
	assert.Equal(t, stack, r.Patches(key)[0].Cells)
	var undone []worlditem.Vec
	for _, c := range r.TakeFeed() {
		assert.True(t, c.Edit.Restored)
		undone = append(undone, c.Edit.Center)
	}
	assert.Equal(t, []worlditem.Vec{{X: 4, Y: 4}, {X: 8, Y: 8}}, undone)
}

func TestEveryWayOfReadingAgreesWithAPlainMap(t *testing.T) {
	size, off := worlditem.Vec{X: 16, Y: 10}, worlditem.Vec{X: 3, Y: -5}
	grids := map[string]tile.Grid{
		"aligned": {CellSize: worlditem.Vec{X: 16, Y: 16}}, "shifted": {CellSize: size, Origin: off},
		"sparse": {CellSize: worlditem.Vec{X: 0.25, Y: 0.25}}, "skewed": {CellSize: size, Skew: worlditem.Vec{X: 9, Y: -2}},
		"isometric": {CellSize: size, Layout: tile.Isometric, Origin: off}, "rows": {CellSize: size, Layout: tile.StaggeredRows, Side: 4},
		"columns": {CellSize: size, Layout: tile.StaggeredColumns, Side: 6, ShiftEven: true},
	}
	for name, g := range grids {
		for _, declared := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " ", declared), func(t *testing.T) {
				checkAgainstMap(t, &tile.Layer{Name: "L", Grid: g, Sweep: tile.RightDown}, declared)
			})
		}
	}
}

func checkAgainstMap(t *testing.T, layer *tile.Layer, declared bool) {
	dice, authored := rand.New(rand.NewPCG(1, 2)), make(map[place]tile.Fill)
	somewhere := func() (worlditem.Pos, place) {
		pos := worlditem.Pos{X: float64(dice.IntN(40))*3 - 59.9, Y: float64(dice.IntN(40))*3 - 59.9}
		col, row := layer.Grid.CellAt(pos.Vec())
		return pos, place{col, row}
	}
	r := newRig(t, Layers{"L": layer})
	if !declared {
		patch := tile.Patch{Layer: layer}
		for range 60 {
			if _, at := somewhere(); authored[at] == (tile.Fill{}) {
				authored[at] = tile.Fill{Value: 1 + dice.Int32N(3)}
				patch.Cells = append(patch.Cells, tile.Cell{Col: at.col, Row: at.row, Fill: authored[at]})
			}
		}
		slices.SortFunc(patch.Cells, layer.Compare)
		r = newRig(t, nil, patch)
	}
	for i := range int64(16) {
		r.load(i%4-2, i/4-2)
	}
	want := maps.Clone(authored)
	reader, err := r.Cells("L", worlditem.Pos{})
	require.NoError(t, err)
	for range 1500 {
		switch pos, at := somewhere(); dice.IntN(8) {
		case 0, 1:
			want[at] = tile.Fill{Value: dice.Int32N(3)}
			r.Set(r.spot("L", pos.X, pos.Y), want[at])
		case 2:
			want[at] = authored[at]
			r.Restore(r.spot("L", pos.X, pos.Y))
		case 3:
			r.load(dice.Int64N(2)-1, dice.Int64N(2)-1)
		default:
			byPoint, _ := r.At("L", pos)
			byCell, known := reader.At(at.col, at.row)
			require.True(t, known && byPoint == want[at] && byCell == want[at], "at %v: %v and %v, not %v", pos, byPoint, byCell, want[at])
		}
	}
	listed := make(map[place]tile.Fill)
	for key := range r.Chunks("", worlditem.XYWH(-200, -200, 400, 400)) {
		for _, p := range r.Patches(key) {
			require.True(t, slices.IsSortedFunc(p.Cells, layer.Compare))
			for _, c := range p.Cells {
				listed[place{c.Col, c.Row}] = c.Fill
			}
		}
	}
	maps.DeleteFunc(want, func(_ place, f tile.Fill) bool { return f == tile.Fill{} })
	assert.Equal(t, want, listed)
}
