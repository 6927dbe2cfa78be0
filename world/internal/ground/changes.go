package ground

import (
	"maps"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// changeLog gathers the cells that change in one frame, while the game reads those of the last.
type changeLog struct {
	open, published []tile.Change
	index           map[cellName]int // in open
	told            map[wigroup.Key]bool
}

type cellName struct {
	layer string
	pos   worlditem.Pos
}

func (g *Ground) noteChange(chunk wigroup.Key, layer string, center worlditem.Vec, was, now tile.Fill) {
	l := &g.changed
	if l.told == nil {
		l.told, l.index = make(map[wigroup.Key]bool), make(map[cellName]int)
	}
	if !l.told[chunk] {
		l.told[chunk] = true
		g.cfg.Log.Emit(event.Event{Type: event.TilesChanged, Group: chunk})
	}
	name := cellName{layer, worlditem.Pos{Space: chunk.Name, X: center.X, Y: center.Y}}
	if i, again := l.index[name]; again {
		l.open[i].Now = now
		return
	}
	l.index[name] = len(l.open)
	l.open = append(l.open, tile.Change{Layer: layer, Pos: name.pos, Was: was, Now: now})
}

// noteDifferences compares the tiles that a chunk had with those that replace them.
func (g *Ground) noteDifferences(chunk wigroup.Key, old, now *Chunk) {
	for _, s := range slices.Concat(old.all(), now.all()) {
		for cell := range s.all() {
			name, center := s.layer.Name, s.center(place{cell.Col, cell.Row})
			if was, is := old.at(name, center), now.at(name, center); was != is {
				g.noteChange(chunk, name, center, was, is)
			}
		}
	}
}

// Publish ends a frame.
func (g *Ground) Publish() { g.changed = changeLog{published: g.changed.open} }

// Changed returns the cells that changed in the last frame, to read.
func (g *Ground) Changed() []tile.Change { return g.changed.published }

// ForgetStaleChanges bounds the changes of a world that streams without ending a frame. It drops those of unloaded chunks.
func (g *Ground) ForgetStaleChanges() {
	l := &g.changed
	maps.DeleteFunc(l.told, func(key wigroup.Key, _ bool) bool { return !g.Has(key) })
	l.open = slices.DeleteFunc(l.open, func(c tile.Change) bool { return g.chunkAt(c.Pos) == nil })
	clear(l.index)
	for i, c := range l.open {
		l.index[cellName{c.Layer, c.Pos}] = i
	}
}
