// Package worldtest has what the tests of world and the packages around it share.
package worldtest

import (
	"context"
	"slices"
	"sync"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// Land is a Source that a test fills by hand, before a world reads it.
type Land struct {
	ID string
	// Paved gives every chunk the layer "ground", with the value 1 in each cell of 16.
	Paved bool

	mu     sync.Mutex
	items  map[world.GroupKey][]world.Spec // the zero key has those on the ground
	reads  map[world.GroupKey]int
	broken error
}

// At returns a position in the default space.
func At(x, y float64) world.Pos { return world.Pos{X: x, Y: y} }

// Add puts an item on the ground. Its ID follows from its name.
func (l *Land) Add(kind, name string, pos world.Pos, scripts ...any) world.ID {
	return l.AddIn(world.GroupKey{}, kind, name, pos, scripts...)
}

// AddIn puts an item in a group.
func (l *Land) AddIn(group world.GroupKey, kind, name string, pos world.Pos, scripts ...any) world.ID {
	return l.AddSpec(group, world.Spec{ID: worlditem.AuthoredID(name), Kind: kind, Name: name, Pos: pos, Scripts: scripts})
}

// AddSpec puts an item in a group just as it is given.
func (l *Land) AddSpec(group world.GroupKey, spec world.Spec) world.ID {
	if l.items == nil {
		l.items = make(map[world.GroupKey][]world.Spec)
	}
	l.items[group] = append(l.items[group], spec)
	return spec.ID
}

// Reads returns how often a group has been asked for.
func (l *Land) Reads(group world.GroupKey) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.reads[group]
}

// Break makes every Load fail, until it is called with nil.
func (l *Land) Break(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.broken = err
}

// Describe implements world.Source.
func (l *Land) Describe(context.Context) (world.Info, error) { return world.Info{ID: l.ID}, nil }

// Tileset implements world.Source.
func (*Land) Tileset(string) tile.Set { return nil }

// Find implements world.Finder, with every item.
func (l *Land) Find(context.Context, string, string, world.Rect) (found []world.Listing, _ error) {
	for group, specs := range l.items {
		for _, spec := range specs {
			listing := world.Listing{Spec: spec}
			if !group.Owner.IsZero() {
				listing.Owners = []world.ID{group.Owner}
			}
			found = append(found, listing)
		}
	}
	slices.SortFunc(found, func(a, b world.Listing) int { return a.ID.Compare(b.ID) })
	return found, nil
}

// Load implements world.Source.
func (l *Land) Load(_ context.Context, req world.Request) (c world.Content, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.reads == nil {
		l.reads = make(map[world.GroupKey]int)
	}
	l.reads[req.Group]++
	if c.Items = l.items[req.Group]; req.Group.Class == wigroup.Chunk {
		c.Items = l.items[world.GroupKey{}]
	}
	if l.Paved && req.TakesTiles() {
		c.Tiles = []tile.Patch{pave(req.Bounds)}
	}
	return c, l.broken
}

func pave(bounds world.Rect) tile.Patch {
	const side = 16
	cell := world.Vec{X: side, Y: side}
	p := tile.Patch{Layer: &tile.Layer{Name: "ground", Grid: tile.Grid{CellSize: cell}}}
	for row := int32(bounds.Min.Y / side); row < int32(bounds.Max.Y/side); row++ {
		for col := int32(bounds.Min.X / side); col < int32(bounds.Max.X/side); col++ {
			p.Cells = append(p.Cells, tile.Cell{Col: col, Row: row, Fill: tile.Fill{Value: 1}})
		}
	}
	return p
}
