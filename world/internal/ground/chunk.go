package ground

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// Layers are those that can be built on anywhere, by name.
type Layers map[string]*tile.Layer

// Chunk is a chunk's tiles. A nil Chunk has none. Reading it may change it, so it belongs to one goroutine at a time.
type Chunk struct {
	bounds worlditem.Rect
	sheets []*sheet // in drawing order
	// layered is nil unless some sheet has a condition, and then has those that are hidden too.
	layered []*sheet
	lacking []string
}

// newChunk packs the cells of patches that belong within bounds, and applies the saved edits.
// An edit is passed over if neither the patches nor anywhere has its layer.
func newChunk(bounds worlditem.Rect, patches []tile.Patch, edits []record.TileEdit, anywhere Layers) (*Chunk, error) {
	if len(patches)+len(edits) == 0 {
		return nil, nil
	}
	c := &Chunk{bounds: bounds, sheets: make([]*sheet, len(patches))}
	var palette []tile.Fill
	known := make(map[tile.Fill]uint32)
	for i, p := range patches {
		if p.Layer == nil {
			return nil, errors.New("a patch of tiles has no layer")
		}
		if err := p.Layer.Grid.Check(); err != nil {
			return nil, fmt.Errorf("layer %q: %w", p.Layer.Name, err)
		}
		s := &sheet{layer: p.Layer, cells: make([]cell, 0, len(p.Cells))}
		if err := s.setCondition(); err != nil {
			return nil, fmt.Errorf("layer %q: %w", p.Layer.Name, err)
		}
		for _, from := range p.Cells {
			at := place{from.Col, from.Row}
			if from.Fill == (tile.Fill{}) || !bounds.Contains(s.center(at)) {
				continue
			}
			fill, ok := known[from.Fill]
			if !ok {
				fill, palette = uint32(len(palette)), append(palette, from.Fill)
				known[from.Fill] = fill
			}
			s.cells = append(s.cells, cell{at, fill})
		}
		c.sheets[i] = s
	}
	for _, s := range c.sheets {
		s.palette = palette
	}
	sortSheets(c.sheets)
	if slices.ContainsFunc(c.sheets, func(s *sheet) bool { return s.condition != "" }) {
		c.layered = slices.Clone(c.sheets)
	}
	for _, e := range edits {
		if e.Restored {
			continue
		}
		if s, at := c.editable(e.Layer, e.Center, anywhere); s != nil {
			s.set(at, e.Fill, e.Center)
		} else if !slices.Contains(c.lacking, e.Layer) {
			c.lacking = append(c.lacking, e.Layer)
		}
	}
	return c, nil
}

// Lacking returns the layers of the saved edits that were passed over.
func (c *Chunk) Lacking() []string {
	if c == nil {
		return nil
	}
	return c.lacking
}

func sortSheets(sheets []*sheet) {
	slices.SortStableFunc(sheets, func(a, b *sheet) int { return cmp.Compare(a.layer.Order, b.layer.Order) })
}

func (c *Chunk) all() []*sheet {
	if c == nil {
		return nil
	}
	return c.sheets
}

func (c *Chunk) indexed(s *sheet) *sheet {
	if !s.index.built {
		s.buildIndex(c.bounds)
	}
	return s
}

// at returns what a layer has at p.
func (c *Chunk) at(layer string, p worlditem.Vec) tile.Fill {
	if f := c.fillAt(layer, p); f != nil {
		return *f
	}
	return tile.Fill{}
}

// fillAt is at without the copy. It may return nil for an empty cell.
func (c *Chunk) fillAt(layer string, p worlditem.Vec) (fill *tile.Fill) {
	for _, s := range c.all() {
		if s.layer.Name != layer {
			continue
		}
		switch slot := c.indexed(s).slotAt(p); {
		case slot == 0:
		case fill == nil:
			fill = &s.index.fills[slot-1]
		default:
			fill = new(stack(*fill, s.index.fills[slot-1]))
		}
	}
	return fill
}

// find returns the cell of a layer at p, if that belongs to c. Among the patches of one
// name, as where two levels meet, it chooses one that has had something there, or else the first
// of those whose cell has its centre nearest, since their grids may be out of step.
func (c *Chunk) find(layer string, p worlditem.Vec) (*sheet, place) {
	return c.findAmong(c.all(), p, func(s *sheet) bool { return s.layer.Name == layer })
}

func (c *Chunk) findAmong(sheets []*sheet, p worlditem.Vec, suits func(*sheet) bool) (found *sheet, at place) {
	for _, s := range sheets {
		if !suits(s) {
			continue
		}
		here := s.placeOf(p)
		if !c.bounds.Contains(s.center(here)) {
			continue
		}
		if c.indexed(s).index.slot(here) != 0 || found == nil || found.index.slot(at) == 0 && s.offCenter(p) < found.offCenter(p) {
			found, at = s, here
		}
	}
	return found, at
}

// editable is findSaved, but adds a sheet for a layer that can be built on anywhere.
func (c *Chunk) editable(key string, p worlditem.Vec, anywhere Layers) (*sheet, place) {
	layer := cmp.Or(anywhere[key], anywhere[strings.TrimSuffix(key, record.ConditionMark)])
	if s, at := c.findSaved(key, p); s != nil || layer == nil {
		return s, at
	}
	s := &sheet{layer: layer, key: key}
	at := s.placeOf(p)
	if !c.bounds.Contains(s.center(at)) {
		return nil, place{}
	}
	c.sheets = append(c.sheets, s)
	sortSheets(c.sheets)
	if c.Layered() {
		c.layered = append(c.layered, s)
		sortSheets(c.layered)
	}
	return c.indexed(s), at
}

// edits returns how the chunk differs from the Source.
func (c *Chunk) edits() (edits []record.TileEdit) {
	for _, s := range c.every() {
		for _, at := range s.edited() {
			edits = append(edits, record.TileEdit{Layer: s.savedAs(), Center: s.center(at), Fill: s.edits[at].fill})
		}
	}
	return edits
}

// Patches returns a copy of everything, in drawing order.
func (c *Chunk) Patches() (patches []tile.Patch) {
	for _, s := range c.all() {
		patches = append(patches, tile.Patch{Layer: s.layer, Cells: slices.AppendSeq(make([]tile.Cell, 0, len(s.cells)+len(s.edits)), s.all())})
	}
	return patches
}

// overhang returns how far a layer's cells may reach beyond a chunk that has their centres.
func overhang(g *tile.Grid, chunk worlditem.Rect) float64 {
	if g.Layout == tile.Orthogonal && g.Skew == (worlditem.Vec{}) {
		first, last := span(g, chunk)
		if g.Box(first.col, first.row).Min == chunk.Min && g.Box(last.col, last.row).Min == chunk.Max {
			return 0
		}
	}
	size := g.Box(0, 0).Size()
	return max(size.X, size.Y) / 2
}
