package journal

import (
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/worlditem"
)

// apply merges d into g, and tells index, unless it is nil, what moved. If g is
// an overflow record, every removal is listed in Gone, so that the damaged
// record behind it cannot bring an item back once it is repaired.
func (d *Delta) apply(g *record.Group, overflow bool, index *indexer) {
	changes := d.changes()
	for _, c := range changes {
		if c.row == nil && (c.Native || overflow) {
			g.Gone = append(g.Gone, c.id)
		}
		if c.row == nil && c.Indexed {
			index.left(c.id)
		}
	}
	slices.SortFunc(g.Gone, worlditem.ID.Compare)
	g.Gone = slices.Compact(g.Gone)

	g.Items = d.mergeItems(g.Items, changes, index)
	g.Tiles = mergeTiles(g.Tiles, d.tiles)
	d.mergeActions(g, index)
}

func (d *Delta) mergeItems(old []codec.Row, changes []change, index *indexer) []codec.Row {
	if len(changes) == 0 {
		return old
	}
	byID := func(a, b change) int { return a.id.Compare(b.id) }
	if !slices.IsSortedFunc(changes, byID) {
		changes = slices.Clone(changes) // others may be reading them
		slices.SortStableFunc(changes, byID)
	}
	merged := make([]codec.Row, 0, len(old)+len(changes))
	for i, c := range changes {
		if i+1 < len(changes) && changes[i+1].id == c.id {
			continue // a later change wins
		}
		for len(old) > 0 && old[0].ID().Compare(c.id) < 0 {
			merged, old = append(merged, old[0]), old[1:]
		}
		if len(old) > 0 && old[0].ID() == c.id {
			index.before(d.key, old[0])
			old = old[1:]
		}
		if c.row != nil {
			index.after(d.key, c.row)
			merged = append(merged, c.row)
		}
	}
	return append(merged, old...)
}

func mergeTiles(old, edits []record.TileEdit) []record.TileEdit {
	if len(edits) == 0 {
		return old
	}
	at := make(map[record.TileEdit]int, len(old)) // by place: the edit without its Fill
	var merged []record.TileEdit
	for _, e := range slices.Concat(old, edits) {
		place := record.TileEdit{Layer: e.Layer, Center: e.Center}
		if i, ok := at[place]; ok {
			merged[i] = e
		} else {
			at[place] = len(merged)
			merged = append(merged, e)
		}
	}
	return merged
}

func (d *Delta) mergeActions(g *record.Group, index *indexer) {
	if len(d.actions) == 0 {
		return
	}
	last := make(map[worlditem.ID]int, len(d.actions))
	for i, a := range d.actions {
		last[a.ID] = i
	}
	g.Actions = slices.DeleteFunc(g.Actions, func(a record.Action) bool {
		_, changed := last[a.ID]
		if changed {
			index.beforeAction(d.key, a)
		}
		return changed
	})
	for i, a := range d.actions {
		if last[a.ID] == i && a.Args != nil {
			index.afterAction(d.key, a)
			g.Actions = append(g.Actions, a)
		}
	}
}

// Fold merges an overflow record into the group's own, once that can be read.
func Fold(g *record.Group, overflow record.Group) {
	if overflow.Empty() {
		return
	}
	d := Delta{tiles: overflow.Tiles, actions: overflow.Actions}
	for _, id := range overflow.Gone {
		d.items = append(d.items, change{id: id, Removal: Removal{Native: id.Authored()}})
	}
	for _, row := range overflow.Items {
		d.items = append(d.items, change{id: row.ID(), row: row})
	}
	d.apply(g, false, nil)
	g.Stamp = max(g.Stamp, overflow.Stamp)
}
