// Package ground holds the tiles of the loaded chunks, with their edits and revisions.
package ground

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// Ground is the tiles of one world.
type Ground struct {
	grid     grid.Grid
	changes  *journal.Batch
	chunks   map[wigroup.Key]*loaded
	revision uint64            // of the tiles that changed last
	overhang float64           // how far any tile has reached beyond its chunk
	feed     []seam.TileChange // of the watched groups
}

// loaded is a chunk whose tiles are known.
type loaded struct {
	group    *live.Group
	tiles    *Chunk
	edits    []record.TileEdit // oldest first
	distinct int               // how many there were when no two were of one cell
	revision uint64
}

// New returns a Ground with no tiles, which notes its edits in changes.
func New(g grid.Grid, changes *journal.Batch) *Ground {
	return &Ground{grid: g, changes: changes, chunks: make(map[wigroup.Key]*loaded)}
}

// Holds reports whether a group is a chunk of level 0, where tiles live.
func Holds(key wigroup.Key) bool { return key.Class == wigroup.Chunk && key.Level == 0 }

// Install makes a group's tiles known. They already have the edits.
func (g *Ground) Install(group *live.Group, tiles *Chunk, edits []record.TileEdit) {
	if key := group.Key(); Holds(key) {
		g.revision++
		g.chunks[key] = &loaded{group, tiles, edits, len(edits), g.revision}
		g.overhang = max(g.overhang, tiles.overhang())
	}
}

// Remove forgets a group's tiles.
func (g *Ground) Remove(key wigroup.Key) { delete(g.chunks, key) }

// Chunks yields the key and revision of each loaded chunk that touches an area, row by row.
func (g *Ground) Chunks(space string, area worlditem.Rect) iter.Seq2[wigroup.Key, uint64] {
	return func(yield func(wigroup.Key, uint64) bool) {
		for c := range g.over(space, area) {
			if !yield(c.group.Key(), c.revision) {
				return
			}
		}
	}
}

func (g *Ground) over(space string, area worlditem.Rect) iter.Seq[*loaded] {
	return func(yield func(*loaded) bool) {
		size := area.Size()
		cells := (size.X/g.grid.Size + 1) * (size.Y/g.grid.Size + 1)
		if cells <= float64(4*len(g.chunks)) && (worlditem.Pos{X: area.Min.X, Y: area.Min.Y}).Check() == nil {
			for key := range g.grid.Over(space, 0, area) {
				if c := g.chunks[key]; c != nil && !yield(c) {
					return
				}
			}
			return
		}
		var list []*loaded // a vast area has more cells than there are chunks
		for key, c := range g.chunks {
			if key.Name == space && g.grid.Bounds(key).Overlaps(area) {
				list = append(list, c)
			}
		}
		slices.SortFunc(list, func(a, b *loaded) int {
			return cmp.Or(cmp.Compare(a.group.Key().Y, b.group.Key().Y), cmp.Compare(a.group.Key().X, b.group.Key().X))
		})
		slices.Values(list)(yield)
	}
}

// around returns the area in which the centre of a cell that covers pos can lie.
func (g *Ground) around(pos worlditem.Pos) worlditem.Rect {
	return worlditem.Rect{Min: pos.Vec(), Max: pos.Vec()}.Grow(g.overhang)
}

// Patches returns a copy of a chunk's tiles, in drawing order.
func (g *Ground) Patches(key wigroup.Key) []tile.Patch {
	if c := g.chunks[key]; c != nil {
		return c.tiles.patches()
	}
	return nil
}

// Edits returns how a chunk differs from the Source, to read.
func (g *Ground) Edits(key wigroup.Key) []record.TileEdit {
	if c := g.chunks[key]; c != nil {
		c.dropOldEdits()
		return c.edits
	}
	return nil
}

// At returns what a layer has at pos, and whether that is known.
func (g *Ground) At(layer string, pos worlditem.Pos) (fill tile.Fill, known bool) {
	if pos.Check() != nil {
		return fill, false
	}
	for c := range g.over(pos.Space, g.around(pos)) {
		if fill = c.tiles.at(layer, pos.Vec()); fill != (tile.Fill{}) {
			return fill, true
		}
	}
	return fill, g.chunks[g.grid.Key(pos, 0)] != nil
}

// In yields the box and content of each cell of a layer that overlaps an area. The loop may edit them.
func (g *Ground) In(layer, space string, area worlditem.Rect) iter.Seq2[worlditem.Rect, tile.Fill] {
	type found struct {
		box  worlditem.Rect
		fill tile.Fill
	}
	return func(yield func(worlditem.Rect, tile.Fill) bool) {
		var cells []found
		for c := range g.over(space, area.Grow(g.overhang)) {
			c.tiles.overlapping(layer, area, func(box worlditem.Rect, fill tile.Fill) { cells = append(cells, found{box, fill}) })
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
	for key := range g.grid.Over(space, 0, area) {
		if g.chunks[key] == nil {
			return false
		}
	}
	return true
}

// Set replaces what a layer has in the cell at pos, and notes the edit for the profile.
func (g *Ground) Set(layer string, pos worlditem.Pos, fill tile.Fill) error {
	if sum := float64(fill.Fade + fill.OffsetX + fill.OffsetY); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return errors.New("its fade or offset is not a number")
	}
	for c := range g.over(pos.Space, g.around(pos)) {
		if c.tiles.has(layer, pos.Vec()) {
			return g.edit(c, layer, pos.Vec(), fill)
		}
	}
	if !g.Known(pos.Space, g.around(pos)) {
		return fmt.Errorf("it is %w", fault.ErrNotLoaded)
	}
	return fmt.Errorf("there is no layer %.80q there", layer)
}

func (g *Ground) edit(c *loaded, layer string, at worlditem.Vec, fill tile.Fill) error {
	if !c.group.Owned {
		return fault.ErrMirror
	}
	center, changed := g.set(c, layer, at, fill)
	if !changed {
		return nil
	}
	edit := record.TileEdit{Layer: layer, Center: center, Fill: fill}
	c.edits = append(c.edits, edit)
	if len(c.edits) > 2*c.distinct {
		c.dropOldEdits()
	}
	g.changes.EditTile(c.group.Key(), edit)
	if c.group.Watched {
		g.feed = append(g.feed, seam.TileChange{Group: c.group.Key(), Edit: edit})
	}
	return nil
}

// dropOldEdits keeps only the last edit of each cell.
func (c *loaded) dropOldEdits() {
	seen := make(map[record.TileEdit]bool, len(c.edits))
	slices.Reverse(c.edits)
	c.edits = slices.DeleteFunc(c.edits, func(e record.TileEdit) bool {
		cell := record.TileEdit{Layer: e.Layer, Center: e.Center}
		old := seen[cell]
		seen[cell] = true
		return old
	})
	slices.Reverse(c.edits)
	c.distinct = len(c.edits)
}

func (g *Ground) set(c *loaded, layer string, at worlditem.Vec, fill tile.Fill) (center worlditem.Vec, changed bool) {
	center, changed = c.tiles.set(layer, at, fill)
	if changed {
		g.revision++
		c.revision = g.revision
	}
	return center, changed
}

// ApplyEdit changes a mirrored chunk as its owner says.
func (g *Ground) ApplyEdit(change seam.TileChange) {
	if c := g.chunks[change.Group]; c != nil {
		g.set(c, change.Edit.Layer, change.Edit.Center, change.Edit.Fill)
	}
}

// TakeFeed returns the edits to Watched groups since the last call.
func (g *Ground) TakeFeed() []seam.TileChange {
	feed := g.feed
	g.feed = nil
	return feed
}
