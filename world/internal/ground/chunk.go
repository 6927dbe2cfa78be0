package ground

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// Chunk is a chunk's patches, in drawing order. A nil Chunk has none.
type Chunk struct {
	bounds  worlditem.Rect
	sheets  []sheet
	palette []tile.Fill
}

type sheet struct {
	layer *tile.Layer
	cells []cell
}

type cell struct {
	col, row int32
	fill     uint32 // in the palette
}

// NewChunk packs the cells of patches that belong within bounds, and applies the
// saved edits. An edit whose layer the content no longer has is passed over.
func NewChunk(bounds worlditem.Rect, patches []tile.Patch, edits []record.TileEdit) (*Chunk, error) {
	if len(patches) == 0 {
		return nil, nil
	}
	c := &Chunk{bounds: bounds, sheets: make([]sheet, len(patches))}
	known := make(map[tile.Fill]uint32)
	for i, p := range patches {
		if p.Layer == nil {
			return nil, errors.New("a patch of tiles has no layer")
		}
		if err := p.Layer.Grid.Check(); err != nil {
			return nil, fmt.Errorf("layer %q: %w", p.Layer.Name, err)
		}
		s := sheet{layer: p.Layer, cells: make([]cell, 0, len(p.Cells))}
		for _, from := range p.Cells {
			if from.Fill == (tile.Fill{}) || !c.owns(p.Layer, from.Col, from.Row) {
				continue
			}
			fill, ok := known[from.Fill]
			if !ok {
				fill, c.palette = uint32(len(c.palette)), append(c.palette, from.Fill)
				known[from.Fill] = fill
			}
			s.cells = append(s.cells, cell{from.Col, from.Row, fill})
		}
		c.sheets[i] = s
	}
	slices.SortStableFunc(c.sheets, func(a, b sheet) int { return int(a.layer.Order) - int(b.layer.Order) })
	for _, e := range edits {
		c.set(e.Layer, e.Center, e.Fill)
	}
	return c, nil
}

func (c *Chunk) owns(l *tile.Layer, col, row int32) bool {
	return c.bounds.Contains(l.Grid.Box(col, row).Center())
}

// overhang returns how far a cell's box may reach beyond its chunk.
func (c *Chunk) overhang() (far float64) {
	for _, s := range c.all() {
		far = max(far, s.layer.Grid.CellSize.X/2, s.layer.Grid.CellSize.Y/2)
	}
	return far
}

func (c *Chunk) all() []sheet {
	if c == nil {
		return nil
	}
	return c.sheets
}

// at returns what a layer has at p. Of stacked cells it gives the top picture,
// and the top value that is not 0.
func (c *Chunk) at(layer string, p worlditem.Vec) (fill tile.Fill) {
	for _, s := range c.all() {
		if s.layer.Name != layer {
			continue
		}
		col, row := s.layer.Grid.CellAt(p)
		for _, at := range s.cells {
			if at.col == col && at.row == row {
				fill = stack(fill, c.palette[at.fill])
			}
		}
	}
	return fill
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

// set replaces what a layer has in the cell at p. It returns the cell's centre
// and whether that changed anything.
func (c *Chunk) set(layer string, p worlditem.Vec, fill tile.Fill) (center worlditem.Vec, changed bool) {
	s := c.sheetAt(layer, p)
	if s == nil {
		return center, false
	}
	col, row := s.layer.Grid.CellAt(p)
	center = s.layer.Grid.Box(col, row).Center()
	here := func(at cell) bool { return at.col == col && at.row == row }

	i := slices.IndexFunc(s.cells, here)
	if i < 0 && fill == (tile.Fill{}) || i >= 0 && c.palette[s.cells[i].fill] == fill && !slices.ContainsFunc(s.cells[i+1:], here) {
		return center, false
	}
	if i < 0 { // keep a layer that is drawn row by row in order
		i = len(s.cells)
		for i > 0 && (s.cells[i-1].row > row || s.cells[i-1].row == row && s.cells[i-1].col > col) {
			i--
		}
	}
	s.cells = slices.DeleteFunc(s.cells, here)
	if fill != (tile.Fill{}) {
		s.cells = slices.Insert(s.cells, i, cell{col, row, c.intern(fill)})
	}
	return center, true
}

// has reports whether the cell of a layer at p belongs to c.
func (c *Chunk) has(layer string, p worlditem.Vec) bool { return c.sheetAt(layer, p) != nil }

// sheetAt chooses among the patches of one name, as where two levels meet: one
// that has something at p, or else the first that could.
func (c *Chunk) sheetAt(layer string, p worlditem.Vec) (found *sheet) {
	for i, s := range c.all() {
		col, row := s.layer.Grid.CellAt(p)
		if s.layer.Name != layer || !c.owns(s.layer, col, row) {
			continue
		}
		if found == nil || slices.ContainsFunc(s.cells, func(at cell) bool { return at.col == col && at.row == row }) {
			found = &c.sheets[i]
		}
	}
	return found
}

func (c *Chunk) intern(fill tile.Fill) uint32 {
	i := slices.Index(c.palette, fill)
	if i < 0 {
		i, c.palette = len(c.palette), append(c.palette, fill)
	}
	return uint32(i)
}

// patches returns a copy of everything.
func (c *Chunk) patches() (patches []tile.Patch) {
	for _, s := range c.all() {
		cells := make([]tile.Cell, len(s.cells))
		for i, at := range s.cells {
			cells[i] = tile.Cell{Col: at.col, Row: at.row, Fill: c.palette[at.fill]}
		}
		patches = append(patches, tile.Patch{Layer: s.layer, Cells: cells})
	}
	return patches
}

// overlapping calls visit for the cells of a layer whose boxes overlap an area.
func (c *Chunk) overlapping(layer string, area worlditem.Rect, visit func(box worlditem.Rect, fill tile.Fill)) {
	for _, s := range c.all() {
		if s.layer.Name != layer {
			continue
		}
		for _, at := range s.cells {
			if box := s.layer.Grid.Box(at.col, at.row); box.Overlaps(area) {
				visit(box, c.palette[at.fill])
			}
		}
	}
}
