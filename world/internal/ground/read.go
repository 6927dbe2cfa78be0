package ground

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// overhang returns how far the cells of a layer may reach beyond their chunks.
func (g *Ground) overhang(layer string) float64 {
	if n := g.layers[layer]; n != nil {
		return n.overhang
	}
	return 0
}

// around returns the area in which the centre of a layer's cell that covers p can lie.
func (g *Ground) around(layer string, p worlditem.Vec) worlditem.Rect {
	return worlditem.Rect{Min: p, Max: p}.Grow(g.overhang(layer))
}

// chunkAt returns nil for a position that is not loaded, or is no position at all.
func (g *Ground) chunkAt(pos worlditem.Pos) *loaded {
	x, y := int64(math.Floor(pos.X*g.perUnit)), int64(math.Floor(pos.Y*g.perUnit))
	slot := &g.nearby[y&(nearbySide-1)][x&(nearbySide-1)]
	if c := *slot; c != nil && c.bounds.Contains(pos.Vec()) && c.space == pos.Space {
		return c
	}
	if pos.Check() != nil {
		return nil
	}
	key := g.ChunkOf(pos)
	c := g.chunk(key)
	if c != nil && key.X == x && key.Y == y {
		*slot = c
	}
	return c
}

// At returns what a layer has at pos, and whether that is known.
func (g *Ground) At(layer string, pos worlditem.Pos) (fill tile.Fill, known bool) {
	own := g.chunkAt(pos)
	if own != nil {
		if f := own.fillAt(layer, pos.Vec()); f != nil && !isEmpty(f) {
			return *f, true
		}
	}
	if !g.overhangs {
		return fill, own != nil
	}
	return g.reachingOver(layer, pos, own), own != nil
}

// reachingOver returns what the cells of the chunks around its own, which may be nil, have at pos.
func (g *Ground) reachingOver(layer string, pos worlditem.Pos, own *loaded) (fill tile.Fill) {
	p := pos.Vec()
	far := g.overhang(layer)
	if far == 0 || own != nil && own.bounds.Grow(-far).Contains(p) || pos.Check() != nil {
		return fill
	}
	for key := range g.cfg.Grid.Over(pos.Space, 0, g.around(layer, p)) {
		if c := g.chunk(key); c != nil && c != own {
			if fill = c.at(layer, p); !isEmpty(&fill) {
				return fill
			}
		}
	}
	return fill
}

// isEmpty settles most cells without comparing them whole.
func isEmpty(f *tile.Fill) bool { return f.Value == 0 && f.Tile.Set == "" && *f == tile.Fill{} }

// find returns the authored or built cell of a layer at pos, among the loaded chunks. It prefers one that is not empty.
func (g *Ground) find(layer string, pos worlditem.Pos) (in *loaded, found *sheet, at place) {
	own := g.chunkAt(pos)
	if own != nil {
		if found, at = own.find(layer, pos.Vec()); found != nil {
			in = own
		}
	}
	for key := range g.cfg.Grid.Over(pos.Space, 0, g.around(layer, pos.Vec())) {
		c := g.chunk(key)
		if c == nil || c == own {
			continue
		}
		s, here := c.find(layer, pos.Vec())
		if s == nil {
			continue
		}
		if found == nil || found.index.slot(at) == 0 && (s.index.slot(here) != 0 || s.offCenter(pos.Vec()) < found.offCenter(pos.Vec())) {
			in, found, at = c, s, here
		}
	}
	return in, found, at
}

// Cells reads one layer by column and row; see world.Cells.
type Cells struct {
	Layer  *tile.Layer
	ground *Ground
	space  string
	// chunk and sheet had the last cell. They are set only if no other cell can lie over those of the sheet.
	chunk *loaded
	sheet *sheet
}

// Cells returns a reader on the grid that a layer has at pos.
func (g *Ground) Cells(layer string, pos worlditem.Pos) (Cells, error) {
	cells := Cells{ground: g, space: pos.Space}
	if _, s, _ := g.find(layer, pos); s != nil {
		cells.Layer = s.layer
		return cells, nil
	}
	switch {
	case g.chunkAt(pos) == nil:
		return cells, fmt.Errorf("it is %w", fault.ErrNotLoaded)
	case g.cfg.Anywhere[layer] != nil:
		cells.Layer = g.cfg.Anywhere[layer]
	case g.layers[layer] != nil:
		cells.Layer = g.layers[layer].layer
	default:
		return cells, g.noLayer(layer)
	}
	return cells, nil
}

// At returns what a cell holds, and whether that is known.
func (r *Cells) At(col, row int32) (fill tile.Fill, known bool) {
	at := place{col, row}
	if r.sheet != nil && r.chunk.group != nil {
		if fill = r.sheet.at(at); !isEmpty(&fill) {
			return fill, true
		}
	}
	center := r.Layer.Grid.Center(col, row)
	pos := worlditem.Pos{Space: r.space, X: center.X, Y: center.Y}
	if r.chunk == nil || r.chunk.group == nil || !r.chunk.bounds.Contains(center) {
		r.chunk = r.ground.chunkAt(pos)
		r.sheet = r.chunk.only(r.Layer)
	}
	return r.ground.At(r.Layer.Name, pos)
}

// only returns c's sheet of a layer's name, if it has just one and that is on the layer's grid.
func (c *loaded) only(l *tile.Layer) (found *sheet) {
	if c == nil {
		return nil
	}
	for _, s := range c.sheets {
		if s.layer.Name != l.Name {
			continue
		}
		if found != nil || s.layer.Grid != l.Grid {
			return nil
		}
		found = c.indexed(s)
	}
	return found
}

// noLayer names the layers that there are, to show up a misspelling.
func (g *Ground) noLayer(layer string) error {
	const most = 32
	if g.layers[layer] != nil {
		return fmt.Errorf("there is %w %.80q there, and Config.TileLayers does not declare it", fault.ErrNoLayer, layer)
	}
	names := slices.Sorted(maps.Keys(g.layers))
	return fmt.Errorf("there is %w %.80q there; the world has had %.80q", fault.ErrNoLayer, layer, names[:min(len(names), most)])
}

// In yields the box and content of each cell of a layer that overlaps an area. The loop may edit them.
func (g *Ground) In(layer, space string, area worlditem.Rect) iter.Seq2[worlditem.Rect, tile.Fill] {
	type found struct {
		box  worlditem.Rect
		fill tile.Fill
	}
	return func(yield func(worlditem.Rect, tile.Fill) bool) {
		var cells []found
		for c := range g.over(space, area.Grow(g.overhang(layer))) {
			for _, s := range c.sheets {
				if s.layer.Name != layer {
					continue
				}
				for at := range s.all() {
					if box := s.layer.Grid.Box(at.Col, at.Row); box.Overlaps(area) {
						cells = append(cells, found{box, at.Fill})
					}
				}
			}
		}
		for _, c := range cells {
			if !yield(c.box, c.fill) {
				return
			}
		}
	}
}

// Known reports whether the tiles of a whole area are loaded.
func (g *Ground) Known(space string, area worlditem.Rect) bool {
	if cmp.Or(worlditem.Pos{X: area.Min.X, Y: area.Min.Y}.Check(), worlditem.Pos{X: area.Max.X, Y: area.Max.Y}.Check()) != nil {
		return false
	}
	for key := range g.cfg.Grid.Over(space, 0, area) {
		if !g.Has(key) {
			return false
		}
	}
	return true
}
