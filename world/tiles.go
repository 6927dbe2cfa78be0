package world

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/tilemap"
	"github.com/hinterland/hinterland/world/tile"
)

// Chunk describes a loaded chunk of level 0, where tiles live.
type Chunk struct {
	Key    GroupKey
	Bounds Rect
	// Revision changes whenever its tiles do, and never repeats, so it can key a cached picture.
	Revision uint64
}

func (w *World) installTiles(g *group, tiles *tilemap.Chunk) {
	w.revision++
	g.tiles, g.revision, w.overhang = tiles, w.revision, max(w.overhang, tiles.Overhang())
}

// ground yields the chunks with known tiles that touch an area, row by row.
func (w *World) ground(space string, area Rect) iter.Seq[*group] {
	return func(yield func(*group) bool) {
		grid, size := w.catalog.grid, area.Size()
		if (size.X/grid.Size+1)*(size.Y/grid.Size+1) <= float64(4*len(w.groups)) && (Pos{X: area.Min.X, Y: area.Min.Y}).Check() == nil {
			for key := range grid.Over(space, 0, area) {
				if g := w.groups[key]; g != nil && g.revision != 0 && !yield(g) {
					return
				}
			}
			return
		}
		var list []*group // a vast area has more cells than there are groups
		for key, g := range w.groups {
			if key == wigroup.ChunkKey(space, 0, key.X, key.Y) && g.revision != 0 && grid.Bounds(key).Overlaps(area) {
				list = append(list, g)
			}
		}
		slices.SortFunc(list, func(a, b *group) int {
			return cmp.Or(cmp.Compare(a.Key().Y, b.Key().Y), cmp.Compare(a.Key().X, b.Key().X))
		})
		slices.Values(list)(yield)
	}
}

// around returns the area in which the centre of a cell that covers pos can lie.
func (w *World) around(pos Pos) Rect { return Rect{Min: pos.Vec(), Max: pos.Vec()}.Grow(w.overhang) }

// Chunks yields the chunks of level 0 that touch an area and whose tiles are loaded, row by row.
func (w *World) Chunks(space string, area Rect) iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) {
		for g := range w.ground(space, area) {
			if !yield(Chunk{g.Key(), w.catalog.grid.Bounds(g.Key()), g.revision}) {
				return
			}
		}
	}
}

// ChunkSize returns the side of a chunk of level 0.
func (w *World) ChunkSize() float64 { return w.catalog.grid.Size }

// Patches returns a copy of a chunk's tiles, with the saved edits, in drawing order.
func (w *World) Patches(chunk GroupKey) []tile.Patch {
	if g := w.groups[chunk]; g != nil {
		return g.tiles.Patches()
	}
	return nil
}

// TileAt returns what a layer has at pos. Loaded is false if that is not known,
// which tells an empty cell from one that has not streamed in.
func (w *World) TileAt(layer string, pos Pos) (fill tile.Fill, loaded bool) {
	if pos.Check() != nil {
		return fill, false
	}
	here := w.catalog.grid.Key(pos, 0)
	for g := range w.ground(pos.Space, w.around(pos)) {
		if fill = g.tiles.At(layer, pos.Vec()); fill != (tile.Fill{}) {
			return fill, true
		}
		loaded = loaded || g.Key() == here
	}
	return fill, loaded
}

// TilesIn yields the box and content of each loaded cell of a layer that overlaps an area.
func (w *World) TilesIn(layer, space string, area Rect) iter.Seq2[Rect, tile.Fill] {
	type cell struct {
		box  Rect
		fill tile.Fill
	}
	return func(yield func(Rect, tile.Fill) bool) {
		var cells []cell
		for g := range w.ground(space, area.Grow(w.overhang)) {
			g.tiles.Overlapping(layer, area, func(box Rect, fill tile.Fill) { cells = append(cells, cell{box, fill}) })
		}
		for _, c := range cells {
			if !yield(c.box, c.fill) {
				return
			}
		}
	}
}

// TilesLoaded reports whether the tiles of a whole area are known.
func (w *World) TilesLoaded(space string, area Rect) bool {
	if cmp.Or(Pos{X: area.Min.X, Y: area.Min.Y}.Check(), Pos{X: area.Max.X, Y: area.Max.Y}.Check()) != nil {
		return false
	}
	for key := range w.catalog.grid.Over(space, 0, area) {
		if g := w.groups[key]; g == nil || g.revision == 0 {
			return false
		}
	}
	return true
}

// SetTile replaces what a layer has in the cell at pos, and saves the edit. The
// zero Fill clears the cell.
func (w *World) SetTile(layer string, pos Pos, fill tile.Fill) error {
	if err := cmp.Or(w.frozen(), pos.Check()); err != nil {
		return err
	}
	if sum := float64(fill.Fade + fill.OffsetX + fill.OffsetY); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return fmt.Errorf("set a tile at %v: its fade or offset is not a number", pos)
	}
	for g := range w.ground(pos.Space, w.around(pos)) {
		if g.tiles.Has(layer, pos.Vec()) {
			return w.editTile(g, layer, pos, fill)
		}
	}
	if !w.TilesLoaded(pos.Space, w.around(pos)) {
		return fmt.Errorf("set a tile at %v: it is %w", pos, ErrNotLoaded)
	}
	return fmt.Errorf("set a tile at %v: there is no layer %.80q there", pos, layer)
}

func (w *World) editTile(g *group, layer string, pos Pos, fill tile.Fill) error {
	if w.coop != nil && !g.owned {
		return fmt.Errorf("set a tile at %v: %w", pos, ErrMirror)
	}
	if center, changed, _ := g.tiles.Set(layer, pos.Vec(), fill); changed {
		edit := record.TileEdit{Layer: layer, Center: center, Fill: fill}
		w.installTiles(g, g.tiles)
		if w.saver.open.EditTile(g.Key(), edit); w.coop != nil {
			w.noteTile(g, edit)
		}
	}
	return nil
}
