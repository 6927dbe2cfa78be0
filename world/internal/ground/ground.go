// Package ground holds the tiles of the loaded chunks, with their edits and revisions.
package ground

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// Config is what a Ground needs.
type Config struct {
	Grid     grid.Grid
	Anywhere Layers
	// Changes is where it notes its edits.
	Changes *journal.Batch
	Log     *event.Log
}

// Ground is the tiles of one world.
type Ground struct {
	cfg    Config
	spaces map[string]space
	// nearby has the chunks that were last asked about, by their column and row. Without it and sheet.slotAt, TileAt takes three times as long.
	nearby    [nearbySide][nearbySide]*loaded
	perUnit   float64           // chunks to a unit
	overhangs bool              // some layer's cells do
	layers    map[string]*named // all that it has had
	revision  uint64            // of the tiles that changed last
	on        condition.On      // the content layers
	changed   changeLog
	feed      []seam.TileChange // of the watched groups
}

// space has the loaded chunks, by their column and row.
type space map[[2]int64]*loaded

const nearbySide = 32

// named is what the layers of one name have in common.
type named struct {
	layer    *tile.Layer // the first
	overhang float64     // how far a cell has reached beyond its chunk
}

// loaded is a chunk whose tiles are known.
type loaded struct {
	Chunk
	space    string
	group    *live.Group // nil once it has gone
	revision uint64
}

// New returns a Ground with no tiles.
func New(cfg Config) *Ground {
	g := &Ground{cfg: cfg, perUnit: 1 / cfg.Grid.Size, spaces: make(map[string]space), layers: make(map[string]*named)}
	for _, l := range cfg.Anywhere {
		g.noteLayer(l, cfg.Grid.Bounds(wigroup.ChunkKey("", 0, 0, 0)))
	}
	return g
}

// Pack makes a chunk's tiles from its authored patches and saved edits. Any goroutine may call it.
func (g *Ground) Pack(key wigroup.Key, patches []tile.Patch, edits []record.TileEdit) (*Chunk, error) {
	return newChunk(g.cfg.Grid.Bounds(key), patches, edits, g.cfg.Anywhere)
}

// Anywhere returns the layers of Config.Anywhere, in order of name.
func (g *Ground) Anywhere() []*tile.Layer {
	return slices.SortedFunc(maps.Values(g.cfg.Anywhere), func(a, b *tile.Layer) int { return cmp.Compare(a.Name, b.Name) })
}

// Holds reports whether a group is a chunk of level 0, where tiles live.
func Holds(key wigroup.Key) bool { return key.Class == wigroup.Chunk && key.Level == 0 }

// Install makes a group's tiles known. If the game has seen the group, it hears how they differ from those before.
func (g *Ground) Install(group *live.Group, tiles *Chunk) {
	key := group.Key()
	if !Holds(key) {
		return
	}
	g.revision++
	c := &loaded{Chunk{bounds: g.cfg.Grid.Bounds(key)}, key.Name, group, g.revision}
	if tiles != nil {
		c.Chunk = *tiles.Show(g.on)
	}
	for _, s := range c.every() {
		g.noteLayer(s.layer, c.bounds)
	}
	if old := g.chunk(key); old != nil {
		g.noteDifferences(key, &old.Chunk, &c.Chunk)
		g.retire(old)
	} else if group.State().Usable() {
		g.noteDifferences(key, nil, &c.Chunk)
	}
	if g.spaces[key.Name] == nil {
		g.spaces[key.Name] = make(space)
	}
	g.spaces[key.Name][[2]int64{key.X, key.Y}] = c
}

func (g *Ground) noteLayer(l *tile.Layer, chunk worlditem.Rect) {
	n := g.layers[l.Name]
	if n == nil {
		n = &named{layer: l}
		g.layers[l.Name] = n
	}
	n.overhang = max(n.overhang, overhang(&l.Grid, chunk))
	g.overhangs = g.overhangs || n.overhang > 0
}

// Remove forgets a group's tiles.
func (g *Ground) Remove(key wigroup.Key) {
	c := g.chunk(key)
	if c == nil {
		return
	}
	g.retire(c)
	chunks := g.spaces[key.Name]
	delete(chunks, [2]int64{key.X, key.Y})
	if len(chunks) == 0 {
		delete(g.spaces, key.Name)
	}
}

func (g *Ground) retire(c *loaded) {
	key := c.group.Key()
	g.nearby[key.Y&(nearbySide-1)][key.X&(nearbySide-1)], c.group = nil, nil
}

func (g *Ground) chunk(key wigroup.Key) *loaded {
	if !Holds(key) {
		return nil
	}
	return g.spaces[key.Name][[2]int64{key.X, key.Y}]
}

// Has reports whether a chunk's tiles are known.
func (g *Ground) Has(key wigroup.Key) bool { return g.chunk(key) != nil }

// Chunks yields the key and revision of each loaded chunk that touches an area, row by row.
func (g *Ground) Chunks(space string, area worlditem.Rect) iter.Seq2[wigroup.Key, uint64] {
	return func(yield func(wigroup.Key, uint64) bool) {
		for c := range g.over(space, area) {
			if c.group != nil && !yield(c.group.Key(), c.revision) {
				return
			}
		}
	}
}

func (g *Ground) over(space string, area worlditem.Rect) iter.Seq[*loaded] {
	return func(yield func(*loaded) bool) {
		chunks, size, side := g.spaces[space], area.Size(), g.cfg.Grid.Size
		cells := (size.X/side + 1) * (size.Y/side + 1)
		if cells <= float64(4*len(chunks)) && (worlditem.Pos{X: area.Min.X, Y: area.Min.Y}).Check() == nil {
			for key := range g.cfg.Grid.Over(space, 0, area) {
				if c := g.chunk(key); c != nil && !yield(c) {
					return
				}
			}
			return
		}
		var list []*loaded // a vast area has more cells than there are chunks
		for _, c := range chunks {
			if c.bounds.Overlaps(area) {
				list = append(list, c)
			}
		}
		slices.SortFunc(list, func(a, b *loaded) int {
			return cmp.Or(cmp.Compare(a.bounds.Min.Y, b.bounds.Min.Y), cmp.Compare(a.bounds.Min.X, b.bounds.Min.X))
		})
		slices.Values(list)(yield)
	}
}

// Patches returns a copy of a chunk's tiles, in drawing order.
func (g *Ground) Patches(key wigroup.Key) []tile.Patch {
	if c := g.chunk(key); c != nil {
		return c.Patches()
	}
	return nil
}

// Edits returns how a chunk differs from the Source.
func (g *Ground) Edits(key wigroup.Key) []record.TileEdit {
	if c := g.chunk(key); c != nil {
		return c.edits()
	}
	return nil
}
