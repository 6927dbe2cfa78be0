package journal

import (
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/worlditem"
)

// edit says how a Delta is applied. The zero edit is for reading.
type edit struct {
	ledger *ledger
	// revision marks what changes.
	revision record.Revision
	// overflow lists every removal and delivery in Gone, so that the damaged
	// record behind an overflow cannot bring anything back.
	overflow bool
}

// apply merges d into p.
func (d *Delta) apply(p *record.Page, e edit) {
	d.applyPatch(p, e)
	changes := d.changes()
	for _, c := range changes {
		if c.row != nil {
			d.mark(p, c.id, e)
			continue
		}
		e.ledger.left(c.id, c.Indexed)
		if c.Native || e.overflow {
			p.Gone = append(p.Gone, c.id)
		}
	}
	for _, t := range d.tiles {
		d.mark(p, t.ID(), e)
	}
	for _, a := range d.actions {
		d.mark(p, a.ID, e)
		if a.Args == nil && e.overflow {
			p.Gone = append(p.Gone, a.ID)
		}
	}
	slices.SortFunc(p.Gone, worlditem.ID.Compare)
	p.Gone = slices.Compact(p.Gone)

	p.Items = d.mergeItems(p.Items, changes, e.ledger)
	p.Tiles = mergeTiles(p.Tiles, d.tiles)
	if len(d.tiles) > 0 && !e.overflow { // only a merge needs to know of a restored cell
		p.Tiles = slices.DeleteFunc(p.Tiles, func(t record.TileEdit) bool { return t.Restored && p.Revisions[t.ID()] == record.Revision{} })
	}
	d.mergeActions(&p.Group, e.ledger)
}

// mark gives an entry of p the revision of its change.
func (d *Delta) mark(p *record.Page, id worlditem.ID, e edit) {
	if kept, ok := d.revisions[id]; ok {
		p.SetRevision(id, kept)
	} else if e.revision.Branch != "" {
		p.SetRevision(id, e.revision)
	}
}

// byPage splits d by the index of the page that each change belongs in. It also
// returns the record.Page.Order of d's tile edits and actions, in the given commit.
func (d *Delta) byPage(head *record.Page, commit int64) (parts map[int]*Delta, order map[worlditem.ID]int64) {
	parts, order = make(map[int]*Delta), make(map[worlditem.ID]int64)
	partOf := func(id worlditem.ID) *Delta {
		i := head.PageOf(id)
		if parts[i] == nil {
			parts[i] = &Delta{key: d.key, revisions: d.revisions}
		}
		return parts[i]
	}
	for _, c := range d.changes() {
		part := partOf(c.id)
		part.items = append(part.items, c)
	}
	for i, t := range d.tiles {
		part := partOf(t.ID())
		part.tiles, order[t.ID()] = append(part.tiles, t), commit<<24+int64(i)
	}
	for i, a := range d.actions {
		part := partOf(a.ID)
		part.actions, order[a.ID] = append(part.actions, a), commit<<24+int64(i)
	}
	for _, id := range d.forgotten {
		part := partOf(id)
		part.forgotten = append(part.forgotten, id)
	}
	for _, id := range d.gone {
		part := partOf(id)
		part.gone = append(part.gone, id)
	}
	return parts, order
}

func (d *Delta) mergeItems(old []codec.Row, changes []change, l *ledger) []codec.Row {
	if len(changes) == 0 {
		return old
	}
	byID := func(a, b change) int { return a.id.Compare(b.id) }
	if !slices.IsSortedFunc(changes, byID) {
		changes = slices.Clone(changes) // others may be reading them
		slices.SortStableFunc(changes, byID)
	}
	merged := make([]codec.Row, 0, max(len(old), len(changes)))
	for i, c := range changes {
		if i+1 < len(changes) && changes[i+1].id == c.id {
			continue // a later change wins
		}
		for len(old) > 0 && old[0].ID().Compare(c.id) < 0 {
			merged, old = append(merged, old[0]), old[1:]
		}
		saved := len(old) > 0 && old[0].ID() == c.id
		switch {
		case saved && c.row != nil:
			l.rewritten(d, old[0], c.row)
		case saved:
			l.replaced(d.key, old[0])
		case c.row != nil:
			l.written(d.key, c.row)
		}
		if saved {
			old = old[1:]
		}
		if c.row != nil {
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

func (d *Delta) mergeActions(g *record.Group, l *ledger) {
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
			l.replacedAction(d.key, a)
		}
		return changed
	})
	for i, a := range d.actions {
		if last[a.ID] == i && a.Args != nil {
			l.writtenAction(d.key, a)
			g.Actions = append(g.Actions, a)
		}
	}
}

// Fold merges an overflow record into what can be read of the group's own.
func Fold(p *record.Page, overflow record.Page) {
	if overflow.Empty() {
		return
	}
	d := Delta{tiles: overflow.Tiles, revisions: overflow.Revisions}
	for _, id := range overflow.Gone {
		d.items = append(d.items, change{id: id, Removal: Removal{Native: id.Authored()}})
		d.actions = append(d.actions, record.Action{ID: id})
	}
	for _, row := range overflow.Items {
		d.items = append(d.items, change{id: row.ID(), row: row})
	}
	d.actions = append(d.actions, overflow.Actions...)
	d.apply(p, edit{})
	p.Stamp = max(p.Stamp, overflow.Stamp)
}
