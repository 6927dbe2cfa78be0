package world

import (
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// stir notes that an item which other players mirror may have changed.
func (w *World) stir(it *item) {
	if it.group.watched && !it.is(stirred|mirror) {
		it.flags |= stirred
		w.coop.stirs = append(w.coop.stirs, seam.ItemChange{ID: it.id})
	}
}

// stirOut notes that it is leaving its group, and how. If the group is unloading,
// its mirrors keep the item until they hear from the next owner.
func (w *World) stirOut(it *item, how seam.ItemChange) {
	if it.group.watched && !it.is(mirror) && it.group.State().Usable() {
		how.ID, how.From = it.id, it.group.Key()
		w.coop.stirs = append(w.coop.stirs, how)
	}
}

// noteTile keeps an owned group's edits, for the mirrors that it has and may get.
func (w *World) noteTile(g *group, edit record.TileEdit) {
	g.edits = append(slices.DeleteFunc(g.edits, func(e record.TileEdit) bool { return e.Layer == edit.Layer && e.Center == edit.Center }), edit)
	if g.watched {
		w.coop.tileStirs = append(w.coop.tileStirs, seam.TileChange{Group: g.Key(), Edit: edit})
	}
}

func (p peerSide) TakeChanges() ([]seam.ItemChange, []seam.TileChange) {
	c := p.coop
	stirs, tiles := c.stirs, c.tileStirs
	c.stirs, c.tileStirs = nil, nil
	for _, s := range stirs {
		if it := p.find(s.ID); it != nil {
			it.flags &^= stirred
		}
	}
	return stirs, tiles
}

func (p peerSide) Snapshot(key GroupKey) (grant seam.Grant, ok bool) {
	g := p.groups[key]
	if g == nil || !g.owned || !g.State().Usable() || g.load != nil {
		return grant, false
	}
	g.watched = true
	now := record.Group{Tiles: g.edits}
	for _, h := range g.Items() {
		switch it := p.items.At(h.Slot); {
		case it.is(mirror):
		case it.is(native) && !it.is(recorded) && it.epoch == 0:
			grant.Untouched = append(grant.Untouched, it.id)
		default:
			now.Items = append(now.Items, slices.Clone(p.encode(it, seam.Whole)))
		}
	}
	slices.SortFunc(now.Items, func(a, b codec.Row) int { return a.ID().Compare(b.ID()) })
	grant.Record = now.Append(nil)
	return grant, true
}

func (p peerSide) Unwatch(key GroupKey) {
	if g := p.groups[key]; g != nil {
		g.watched = false
	}
}

func (p peerSide) Describe(id ID, form seam.Form) (seam.Description, bool) {
	it := p.find(id)
	if it == nil || it.is(mirror) {
		return seam.Description{}, false
	}
	return seam.Description{Group: it.group.Key(), Pos: it.pos, Radius: it.radius(), Row: p.encode(it, form)}, true
}

// encode returns an item for a mirror, in the world's scratch memory.
func (w *World) encode(it *item, form seam.Form) codec.Row {
	var s StackItem
	if w.describe(it, &s); form == seam.Blob {
		s.Pos.X, s.Pos.Y, s.Stamp, s.Seen = 0, 0, 0, 0
	}
	row, mark := codec.BeginItem(w.scratch[:0], &s, 0)
	w.scratch = pack.EndExt(w.appendState(row, it), mark)
	return w.scratch
}

func (p peerSide) SetVisitors(eyes []Pos) { p.coop.visitors = append(p.coop.visitors[:0], eyes...) }
