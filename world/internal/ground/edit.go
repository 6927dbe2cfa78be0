package ground

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// Spot is a cell of a loaded chunk. It is good until a chunk loads or unloads.
type Spot struct {
	chunk *loaded
	layer string
	point worlditem.Vec
}

// ChunkOf returns the chunk that has pos in it.
func (g *Ground) ChunkOf(pos worlditem.Pos) wigroup.Key { return g.cfg.Grid.Key(pos, 0) }

// Around yields the chunks that must be loaded to be sure of the cell at pos. There may be more once those are.
func (g *Ground) Around(layer string, pos worlditem.Pos) iter.Seq[wigroup.Key] {
	return g.cfg.Grid.Over(pos.Space, 0, g.around(layer, pos.Vec()))
}

// Locate returns the cell of a layer at pos.
func (g *Ground) Locate(layer string, pos worlditem.Pos) (Spot, error) {
	if c, s, at := g.find(layer, pos); s != nil {
		return Spot{c, layer, s.center(at)}, nil
	}
	if !g.Known(pos.Space, g.around(layer, pos.Vec())) {
		return Spot{}, fmt.Errorf("it is %w", fault.ErrNotLoaded)
	}
	l := g.cfg.Anywhere[layer]
	if l == nil {
		return Spot{}, g.noLayer(layer)
	}
	center := l.Grid.Center(l.Grid.CellAt(pos.Vec()))
	c := g.chunkAt(worlditem.Pos{Space: pos.Space, X: center.X, Y: center.Y})
	if c == nil || !l.Grid.Box(l.Grid.CellAt(center)).Grow(1).Contains(pos.Vec()) {
		return Spot{}, fmt.Errorf("the columns and rows of layer %.80q do not reach so far", layer)
	}
	if s, at := c.find(layer, center); s != nil {
		center = s.center(at)
	}
	return Spot{c, layer, center}, nil
}

// Group returns the chunk that has the cell.
func (s Spot) Group() *live.Group { return s.chunk.group }

// Pos returns the cell's centre.
func (s Spot) Pos() worlditem.Pos {
	return worlditem.Pos{Space: s.chunk.group.Key().Name, X: s.point.X, Y: s.point.Y}
}

// Fill returns what the cell holds, and whether that is an edit.
func (s Spot) Fill() (fill tile.Fill, edited bool) {
	if in, at := s.chunk.find(s.layer, s.point); in != nil {
		_, edited = in.edits[at]
	}
	return s.chunk.at(s.layer, s.point), edited
}

// CheckFill returns an error unless a Fill can be saved.
func CheckFill(fill tile.Fill) error {
	if sum := float64(fill.Fade + fill.OffsetX + fill.OffsetY); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return errors.New("its fade or offset is not a number")
	}
	return nil
}

// Set replaces what a cell of one of our chunks holds, and notes the edit for the profile.
func (g *Ground) Set(at Spot, fill tile.Fill) {
	g.note(at.chunk, g.apply(at.chunk, record.TileEdit{Layer: at.chunk.keyAt(at.layer, at.point), Center: at.point, Fill: fill}))
}

// Restore gives such a cell back what the Source has there, and takes its edit out of the profile.
func (g *Ground) Restore(at Spot) {
	g.note(at.chunk, g.apply(at.chunk, record.TileEdit{Layer: at.chunk.keyAt(at.layer, at.point), Center: at.point, Restored: true}))
}

// ApplyEdit changes a mirrored chunk as its owner says.
func (g *Ground) ApplyEdit(change seam.TileChange) {
	if c := g.chunk(change.Group); c != nil {
		g.apply(c, change.Edit)
	}
}

// apply changes a chunk, and returns what the profile must be told: nothing, if the cell was so already.
func (g *Ground) apply(c *loaded, e record.TileEdit) (saved []record.TileEdit) {
	anywhere := g.cfg.Anywhere
	if e.Fill == (tile.Fill{}) { // an empty cell needs no sheet
		anywhere = nil
	}
	s, at := c.editable(e.Layer, e.Center, anywhere)
	if s == nil {
		return nil
	}
	was := c.at(s.layer.Name, e.Center)
	if e.Restored {
		for _, center := range s.restore(at) {
			saved = append(saved, record.TileEdit{Layer: e.Layer, Center: center, Restored: true})
			if s.formerKey != "" {
				saved = append(saved, record.TileEdit{Layer: s.formerKey, Center: center, Restored: true})
			}
		}
	} else if !s.holds(at, e.Fill) {
		s.set(at, e.Fill, s.center(at))
		saved = append(saved, e)
	}
	if saved != nil && slices.Contains(c.sheets, s) {
		g.revision++
		c.revision = g.revision
		g.noteChange(c.group.Key(), s.layer.Name, e.Center, was, c.at(s.layer.Name, e.Center))
	}
	return saved
}

func (g *Ground) note(c *loaded, edits []record.TileEdit) {
	for _, e := range edits {
		g.cfg.Changes.EditTile(c.group.Key(), e)
		if c.group.Watched {
			g.feed = append(g.feed, seam.TileChange{Group: c.group.Key(), Edit: e})
		}
	}
}

// TakeFeed returns the edits to Watched groups since the last call.
func (g *Ground) TakeFeed() []seam.TileChange {
	feed := g.feed
	g.feed = nil
	return feed
}
