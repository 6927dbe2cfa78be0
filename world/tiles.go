package world

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/hinterland/hinterland/world/internal/ground"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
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

// TileAt returns what a layer has at pos, in constant time. Loaded is false if that
// is not known, which tells an empty cell from one that has not streamed in.
func (w *World) TileAt(layer string, pos Pos) (fill tile.Fill, loaded bool) {
	return w.ground.At(layer, pos)
}

// TilesIn yields the box and content of each loaded cell of a layer that overlaps an area.
func (w *World) TilesIn(layer, space string, area Rect) iter.Seq2[Rect, tile.Fill] {
	return w.ground.In(layer, space, area)
}

// TilesLoaded reports whether the tiles of a whole area are known.
func (w *World) TilesLoaded(space string, area Rect) bool { return w.ground.Known(space, area) }

// Cells reads one layer by column and row.
type Cells struct{ cells ground.Cells }

// Cells returns a reader of a layer, on the grid that it has at pos. Unlike TileAt it tells a
// misspelt name from an empty cell: it fails with ErrNoLayer if the layer is not declared and
// no chunk so far has had it, and with ErrNotLoaded if pos is not loaded.
func (w *World) Cells(layer string, pos Pos) (*Cells, error) {
	if err := pos.Check(); err != nil {
		return nil, fmt.Errorf("read cells: %w", err)
	}
	cells, err := w.ground.Cells(layer, pos)
	if err != nil {
		return nil, fmt.Errorf("read cells at %v: %w", pos, err)
	}
	return &Cells{cells}, nil
}

// Layer returns the layer, whose Grid places the cells.
func (c *Cells) Layer() *tile.Layer { return c.cells.Layer }

// At is TileAt for the centre of a cell. It reaches any chunk, and is never out of date.
func (c *Cells) At(col, row int32) (fill tile.Fill, loaded bool) { return c.cells.At(col, row) }

// TileLayers returns the layers that can be built on anywhere, by name: those of the Config, and the Source's others.
func (w *World) TileLayers() []*tile.Layer { return w.ground.Anywhere() }

// ChangedTiles yields each cell that changed in the time that Events covers, once.
// Cells that come or go with their chunks are not among them.
func (w *World) ChangedTiles() iter.Seq[tile.Change] { return slices.Values(w.ground.Changed()) }

// SetTile replaces what a layer has in the cell at pos, at once, and saves the edit. The zero
// Fill clears the cell. Its chunk must be loaded and ours; EditTiles needs neither.
func (w *World) SetTile(layer string, pos Pos, fill tile.Fill) error {
	if err := cmp.Or(w.items.Frozen(), pos.Check()); err != nil {
		return err
	}
	at, err := w.ground.Locate(layer, pos)
	if err == nil && !at.Group().Owned {
		err = ErrMirror
	}
	if err = cmp.Or(ground.CheckFill(fill), err); err != nil {
		return fmt.Errorf("set a tile at %v: %w", pos, err)
	}
	w.ground.Set(at, fill)
	return nil
}

// layersAnywhere returns the layers that the game declares, and the Source's others.
func (w *World) layersAnywhere() ground.Layers {
	layers := make(ground.Layers)
	for _, l := range w.cfg.TileLayers {
		layers[l.Name] = &l
	}
	for _, l := range w.info.TileLayers {
		if l == nil || l.Grid.Check() != nil {
			w.log.Warn(errors.New("one of the Source's TileLayers is nil or has no sound grid, and is left out"))
		} else if layers[l.Name] == nil {
			layers[l.Name] = l
		}
	}
	for name, l := range layers {
		if l.ContentLayer != "" {
			layers[name] = new(*l)
			layers[name].ContentLayer = ""
		}
	}
	return layers
}

func checkLayers(layers []tile.Layer) error {
	for i, l := range layers {
		err := l.Grid.Check()
		switch {
		case l.Name == "" || len(l.Name) > worlditem.MaxNameSize:
			err = fmt.Errorf("its name must have 1 to %d bytes", worlditem.MaxNameSize)
		case slices.ContainsFunc(layers[:i], func(other tile.Layer) bool { return other.Name == l.Name }):
			err = errors.New("it is declared twice")
		}
		if err != nil {
			return fmt.Errorf("tile layer %.80q: %w", l.Name, err)
		}
	}
	return nil
}

// describeLayers gives what peers must agree on, a line for each.
func describeLayers(layers []tile.Layer) (lines []string) {
	for _, l := range layers {
		lines = append(lines, fmt.Sprintf("the tile layer %q on the grid %v", l.Name, l.Grid))
	}
	slices.Sort(lines)
	return lines
}
