package world

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/hinterland/hinterland/world/tile"
)

// Chunk describes a loaded chunk of level 0, where tiles live.
type Chunk struct {
	Key    GroupKey
	Bounds Rect
	// Revision changes whenever its tiles do, and never repeats, so it can key a cached picture.
	Revision uint64
}

// Chunks yields the chunks of level 0 that touch an area and whose tiles are loaded, row by row.
func (w *World) Chunks(space string, area Rect) iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) {
		for key, revision := range w.ground.Chunks(space, area) {
			if !yield(Chunk{key, w.catalog.Grid.Bounds(key), revision}) {
				return
			}
		}
	}
}

// ChunkSize returns the side of a chunk of level 0.
func (w *World) ChunkSize() float64 { return w.catalog.Grid.Size }

// Patches returns a copy of a chunk's tiles, with the saved edits, in drawing order.
func (w *World) Patches(chunk GroupKey) []tile.Patch { return w.ground.Patches(chunk) }

// TileAt returns what a layer has at pos. Loaded is false if that is not known,
// which tells an empty cell from one that has not streamed in.
func (w *World) TileAt(layer string, pos Pos) (fill tile.Fill, loaded bool) {
	return w.ground.At(layer, pos)
}

// TilesIn yields the box and content of each loaded cell of a layer that overlaps an area.
func (w *World) TilesIn(layer, space string, area Rect) iter.Seq2[Rect, tile.Fill] {
	return w.ground.In(layer, space, area)
}

// TilesLoaded reports whether the tiles of a whole area are known.
func (w *World) TilesLoaded(space string, area Rect) bool { return w.ground.Known(space, area) }

// SetTile replaces what a layer has in the cell at pos, and saves the edit. The
// zero Fill clears the cell.
func (w *World) SetTile(layer string, pos Pos, fill tile.Fill) error {
	if err := cmp.Or(w.items.Frozen(), pos.Check()); err != nil {
		return err
	}
	if err := w.ground.Set(layer, pos, fill); err != nil {
		return fmt.Errorf("set a tile at %v: %w", pos, err)
	}
	return nil
}
