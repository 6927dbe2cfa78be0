package ldtk

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// maxValues bounds the cells of one IntGrid layer in one level.
const maxValues = 1 << 26

// tileLayer is one level's part of a tile layer.
type tileLayer struct {
	layer  *tile.Layer
	extent image.Rectangle // the level's columns and rows on the layer's grid
	values []int32         // row by row over extent; nil if all are 0
	sparse map[int]int32   // the same before 0.8, which lists only filled cells
	tiles  *mapfile.Index[tile.Cell]
	reach  float64 // of its pictures from their cells' centres, if they are larger than those
}

func (r *layerReader) readTileLayer(l *layer) error {
	size := l.GridSize
	if err := checkRange("its size in cells", 1, math.Ceil(maxSize/size), float64(l.Cols), float64(l.Rows)); err != nil {
		return err
	}
	grid, col, row := gridAt(l.origin.Vec(), size)
	s := &tileLayer{
		layer:  r.sharedLayer(layerKey{l.kind, grid, float32(1 - opacity(l.Opacity)), l.hidden(), l.parallax, l.when}),
		extent: image.Rect(0, 0, int(l.Cols), int(l.Rows)).Add(image.Pt(int(col), int(row))),
	}
	if err := s.readValues(l); err != nil {
		return err
	}
	cells, err := r.readTiles(l, s)
	if err != nil {
		return err
	}
	s.tiles = mapfile.NewIndex(cells, func(c *tile.Cell) world.Vec { return grid.Box(c.Col, c.Row).Center() })
	r.tileLayers = append(r.tileLayers, s)
	return nil
}

func (s *tileLayer) readValues(l *layer) error {
	count := int64(l.Cols) * int64(l.Rows)
	switch {
	case len(l.IntGridCsv)+len(l.IntGrid) == 0:
		return nil
	case count > maxValues:
		return fmt.Errorf("it has %d by %d cells; the limit is %d in all", l.Cols, l.Rows, maxValues)
	case len(l.IntGridCsv) > 0 && int64(len(l.IntGridCsv)) != count:
		return fmt.Errorf("it has %d values for %d by %d cells", len(l.IntGridCsv), l.Cols, l.Rows)
	case len(l.IntGridCsv) > 0:
		s.values = l.IntGridCsv
		return nil
	}
	s.sparse = make(map[int]int32, len(l.IntGrid))
	for _, cell := range l.IntGrid {
		if cell.CoordID < 0 || int64(cell.CoordID) >= count {
			return fmt.Errorf("it has a value for cell %d, outside its %d by %d", cell.CoordID, l.Cols, l.Rows)
		}
		s.sparse[int(cell.CoordID)] = cell.V + 1 // these count from 0
	}
	return nil
}

func (r *layerReader) readTiles(l *layer, s *tileLayer) ([]tile.Cell, error) {
	if len(l.AutoLayerTiles)+len(l.GridTiles) == 0 {
		return nil, nil
	}
	uid := cmp.Or(l.TilesetUID, l.kind.TilesetDefUID, l.kind.AutoTilesetDefUID)
	if uid == nil || r.tilesets[*uid] == nil { // the editor keeps the tiles of a deleted tileset
		r.warnf("layer %.80q has tiles of a tileset that the project lacks, which are left out", l.kind.Identifier)
		return nil, nil
	}
	set := r.tilesets[*uid]
	if set.RelPath == "" {
		r.warnf("%v", set.errNoImage())
	}
	if size := float64(set.TileGridSize); size > l.GridSize {
		s.reach = mapfile.TileReach(world.Vec{X: size, Y: size}, world.Vec{}, s.layer.Grid.CellSize)
	}
	var outside []tile.Cell
	cells := make([]tile.Cell, 0, len(l.AutoLayerTiles)+len(l.GridTiles))
	for _, list := range [][]tileJSON{l.AutoLayerTiles, l.GridTiles} {
		for i := range list {
			t := &list[i]
			if err := checkRange("a tile's position", -2*maxSize, 2*maxSize, t.Px[0], t.Px[1]); err != nil {
				return nil, err
			}
			if cell, inside := s.place(l, set, t); inside {
				cells = append(cells, cell)
			} else {
				outside = append(outside, cell)
			}
		}
	}
	return slices.Insert(cells, 0, outside...), nil
}

// place puts a tile in the level's nearest cell, with an offset for the rest.
// Rules can stamp tiles beyond the level, where the editor does not show them;
// those become invisible, so that they cover nothing of a neighbour.
func (s *tileLayer) place(l *layer, set *tileset, t *tileJSON) (cell tile.Cell, inside bool) {
	grid, size := l.GridSize, float64(set.TileGridSize)
	flip := worlditem.Flip(t.F) & (worlditem.FlipX | worlditem.FlipY)
	axis := func(px, pivot float64, flipped bool, count int32) (index int32, offset float64, inside bool) {
		if flipped {
			pivot = 1 - pivot
		}
		index = min(max(int32(math.Floor(px/grid+0.5)), 0), count-1)
		start := px + pivot*(grid-size)
		return index, start - float64(index)*grid, start+size > 0 && start < float64(count)*grid
	}
	col, dx, insideX := axis(t.Px[0], l.kind.TilePivotX, flip&worlditem.FlipX != 0, l.Cols)
	row, dy, insideY := axis(t.Px[1], l.kind.TilePivotY, flip&worlditem.FlipY != 0, l.Rows)
	cell = tile.Cell{Col: col + int32(s.extent.Min.X), Row: row + int32(s.extent.Min.Y), Fill: tile.Fill{
		Tile: worlditem.Tile{Set: set.Identifier, Flip: flip},
		Fade: float32(1 - opacity(t.A)),
		// Pictures stand on the bottom of their cells; LDtk hangs them from the top.
		OffsetX: float32(dx), OffsetY: float32(dy + size - grid),
	}}
	cell.Value = s.value(int(cell.Col), int(cell.Row))
	cell.Tile.Index = set.indexAt(t.Src[0], t.Src[1])
	if t.T != nil {
		cell.Tile.Index = *t.T
	}
	if !insideX || !insideY {
		cell.Fade = 1
	}
	return cell, insideX && insideY
}

func (s *tileLayer) value(col, row int) int32 {
	i := (row-s.extent.Min.Y)*s.extent.Dx() + col - s.extent.Min.X
	if s.values != nil {
		return s.values[i]
	}
	return s.sparse[i]
}

// bounds holds the centre of every cell.
func (s *tileLayer) bounds() world.Rect {
	grid, e := s.layer.Grid, s.extent
	return grid.Box(int32(e.Min.X), int32(e.Min.Y)).Union(grid.Box(int32(e.Max.X-1), int32(e.Max.Y-1)))
}

// cut returns the cells whose centres are in r, and whether the level has any
// places there, filled or not. Every tile carries the value of its place, and
// a value with no tile gets a cell of its own.
func (s *tileLayer) cut(r world.Rect) ([]tile.Cell, bool) {
	span := mapfile.CellsIn(s.layer.Grid, s.extent, r)
	if span.Empty() {
		return nil, false
	}
	cells := s.tiles.In(r)
	if s.values == nil && s.sparse == nil {
		return cells, true
	}
	covered := make([]bool, span.Dx()*span.Dy())
	at := func(col, row int) int { return (row-span.Min.Y)*span.Dx() + col - span.Min.X }
	for _, c := range cells {
		if p := image.Pt(int(c.Col), int(c.Row)); p.In(span) {
			covered[at(p.X, p.Y)] = true
		}
	}
	for row := span.Min.Y; row < span.Max.Y; row++ {
		for col := span.Min.X; col < span.Max.X; col++ {
			if value := s.value(col, row); value != 0 && !covered[at(col, row)] {
				cells = append(cells, tile.Cell{Col: int32(col), Row: int32(row), Fill: tile.Fill{Value: value}})
			}
		}
	}
	return cells, true
}
