package ground

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// sheet is one layer's part of a chunk: what the Source has, and the edits over that.
type sheet struct {
	layer *tile.Layer
	// condition is the layer's. Key, unless it is empty, is what its edits are saved under, and formerKey what some were.
	condition, key, formerKey string

	palette []tile.Fill // shared by the chunk's sheets
	cells   []cell      // as authored, in drawing order
	edits   map[place]edit
	index   index       // made when it is first read
	merged  []tile.Cell // what merge gives, if that is known
}

type place struct{ col, row int32 }

type cell struct {
	place
	fill uint32 // in the palette
}

type edit struct {
	fill tile.Fill
	// strays are the other centres that the cell has edits saved under, from before a patch moved the grid.
	strays []worlditem.Vec
}

// index finds a cell's content in constant time. It has a slot for each place:
// 0 if nothing was ever there, and otherwise one more than an index in fills.
type index struct {
	built      bool
	plain      bool // its grid is orthogonal, with no skew
	first      place
	cols, rows uint32
	dense      []uint32
	sparse     map[place]uint32 // for the places that dense lacks
	// fills is the palette, and then one for each place that is edited or has stacked cells.
	fills []tile.Fill
}

func (x *index) slot(at place) uint32 {
	if col, row := uint32(at.col-x.first.col), uint32(at.row-x.first.row); col < x.cols && row < x.rows {
		return x.dense[row*x.cols+col]
	}
	return x.sparse[at]
}

func (x *index) setSlot(at place, slot uint32) {
	if col, row := uint32(at.col-x.first.col), uint32(at.row-x.first.row); col < x.cols && row < x.rows {
		x.dense[row*x.cols+col] = slot
		return
	}
	if x.sparse == nil {
		x.sparse = make(map[place]uint32)
	}
	x.sparse[at] = slot
}

// slotAt needs the index. It spares a plain grid the general CellAt.
func (s *sheet) slotAt(p worlditem.Vec) uint32 {
	if x, g := &s.index, &s.layer.Grid; x.plain {
		col := int64(math.Floor((p.X-g.Origin.X)/g.CellSize.X)) - int64(x.first.col)
		row := int64(math.Floor((p.Y-g.Origin.Y)/g.CellSize.Y)) - int64(x.first.row)
		if uint64(col) < uint64(x.cols) && uint64(row) < uint64(x.rows) {
			return x.dense[uint32(row)*x.cols+uint32(col)]
		}
	}
	return s.index.slot(s.placeOf(p))
}

// buildIndex covers the chunk's bounds with an array, unless that would be vast and nearly empty.
func (s *sheet) buildIndex(bounds worlditem.Rect) {
	const alwaysDense = 1 << 14
	s.index = index{built: true, fills: slices.Clip(s.palette)}
	s.index.plain = s.layer.Grid.Layout == tile.Orthogonal && s.layer.Grid.Skew == worlditem.Vec{}
	first, last := span(&s.layer.Grid, bounds)
	cols, rows := float64(last.col)-float64(first.col)+1, float64(last.row)-float64(first.row)+1
	if cols*rows <= float64(max(alwaysDense, 8*len(s.cells))) {
		s.index.first, s.index.cols, s.index.rows = first, uint32(cols), uint32(rows)
		s.index.dense = make([]uint32, int(cols*rows))
	}
	for _, c := range s.cells {
		if s.index.slot(c.place) == 0 {
			s.index.setSlot(c.place, c.fill+1)
		} else {
			s.show(c.place, stack(s.at(c.place), s.palette[c.fill]))
		}
	}
}

// span returns the least and greatest column and row of the cells at the corners of an area.
func span(g *tile.Grid, area worlditem.Rect) (first, last place) {
	first, last = place{math.MaxInt32, math.MaxInt32}, place{math.MinInt32, math.MinInt32}
	for _, corner := range [...]worlditem.Vec{area.Min, area.Max, {X: area.Min.X, Y: area.Max.Y}, {X: area.Max.X, Y: area.Min.Y}} {
		col, row := g.CellAt(corner)
		first, last = place{min(first.col, col), min(first.row, row)}, place{max(last.col, col), max(last.row, row)}
	}
	return first, last
}

// at needs the index. Of stacked cells it gives the top picture, and the top value that is not 0.
func (s *sheet) at(p place) tile.Fill {
	if slot := s.index.slot(p); slot != 0 {
		return s.index.fills[slot-1]
	}
	return tile.Fill{}
}

func stack(below, above tile.Fill) tile.Fill {
	if above.Value == 0 {
		above.Value = below.Value
	}
	if above.Tile.IsZero() {
		below.Value = above.Value
		return below
	}
	return above
}

// hasOwnFill reports whether a place is, or was, edited or has stacked cells.
func (s *sheet) hasOwnFill(at place) bool { return int(s.index.slot(at)) > len(s.palette) }

// show makes the index give a fill for a place.
func (s *sheet) show(at place, fill tile.Fill) {
	x := &s.index
	if s.hasOwnFill(at) {
		x.fills[x.slot(at)-1] = fill
		return
	}
	x.fills = append(x.fills, fill)
	x.setSlot(at, uint32(len(x.fills)))
}

// holds reports whether a place has just this fill, and nothing stacked beneath.
func (s *sheet) holds(at place, fill tile.Fill) bool {
	_, edited := s.edits[at]
	return s.at(at) == fill && (edited || !s.hasOwnFill(at) || s.depth(at) <= 1)
}

func (s *sheet) depth(at place) (n int) {
	for _, c := range s.cells {
		if c.place == at {
			n++
		}
	}
	return n
}

// set edits a place. Saved is the centre that the profile has the edit under.
func (s *sheet) set(at place, fill tile.Fill, saved worlditem.Vec) {
	if s.edits == nil {
		s.edits = make(map[place]edit)
	}
	e := s.edits[at]
	e.fill = fill
	if saved != s.center(at) {
		e.strays = append(e.strays, saved)
	}
	s.edits[at], s.merged = e, nil
	s.show(at, fill)
}

// restore undoes the edit of a place, and returns the centres that it was saved under.
func (s *sheet) restore(at place) []worlditem.Vec {
	e, edited := s.edits[at]
	if !edited {
		return nil
	}
	delete(s.edits, at)
	s.merged = nil
	var authored tile.Fill
	found := false
	for _, c := range s.cells {
		switch {
		case c.place != at:
		case found:
			authored = stack(authored, s.palette[c.fill])
		default:
			authored, found = s.palette[c.fill], true
		}
	}
	s.show(at, authored)
	return append(e.strays, s.center(at))
}

func (s *sheet) center(at place) worlditem.Vec { return s.layer.Grid.Center(at.col, at.row) }

func (s *sheet) placeOf(p worlditem.Vec) place {
	col, row := s.layer.Grid.CellAt(p)
	return place{col, row}
}

// offCenter returns how far p is from the centre of its cell.
func (s *sheet) offCenter(p worlditem.Vec) float64 {
	center := s.center(s.placeOf(p))
	return math.Hypot(p.X-center.X, p.Y-center.Y)
}

// edited returns the places that have edits, row by row.
func (s *sheet) edited() []place {
	return slices.SortedFunc(maps.Keys(s.edits), func(a, b place) int { return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.col, b.col)) })
}

// all yields the cells, as edited, in drawing order.
func (s *sheet) all() iter.Seq[tile.Cell] {
	return func(yield func(tile.Cell) bool) {
		if len(s.edits) > 0 {
			if s.merged == nil {
				s.merged = s.merge()
			}
			slices.Values(s.merged)(yield)
			return
		}
		for _, c := range s.cells {
			if !yield(tile.Cell{Col: c.col, Row: c.row, Fill: s.palette[c.fill]}) {
				return
			}
		}
	}
}

// merge lays the edits over the authored cells.
func (s *sheet) merge() []tile.Cell {
	cells, left := make([]tile.Cell, 0, len(s.cells)+len(s.edits)), maps.Clone(s.edits)
	add := func(at place, fill tile.Fill) {
		delete(left, at)
		if fill != (tile.Fill{}) {
			cells = append(cells, tile.Cell{Col: at.col, Row: at.row, Fill: fill})
		}
	}
	for _, c := range s.cells {
		if _, edited := s.edits[c.place]; !edited {
			add(c.place, s.palette[c.fill])
		} else if e, first := left[c.place]; first {
			add(c.place, e.fill)
		}
	}
	authored := len(cells)
	for at, e := range left {
		add(at, e.fill)
	}
	s.mergeIn(cells, authored)
	return cells
}

// mergeIn moves the cells after the first n, which are in no order, to where they are drawn among those.
func (s *sheet) mergeIn(cells []tile.Cell, n int) {
	compare := func(a, b tile.Cell) int {
		return cmp.Or(s.layer.Compare(a, b), cmp.Compare(a.Row, b.Row), cmp.Compare(a.Col, b.Col))
	}
	built := slices.SortedFunc(slices.Values(cells[n:]), compare)
	for to := len(cells) - 1; len(built) > 0; to-- {
		if last := built[len(built)-1]; n > 0 && compare(cells[n-1], last) > 0 {
			n--
			cells[to] = cells[n]
		} else {
			cells[to], built = last, built[:len(built)-1]
		}
	}
}
