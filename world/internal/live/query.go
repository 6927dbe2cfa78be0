package live

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/proximity"
	"github.com/hinterland/hinterland/worlditem"
)

// found is an item that a query will yield, with what it is sorted by.
type found struct {
	layer  int32
	rank   float64
	item   *Item
	handle worlditem.Handle
}

// query yields what gather finds, in order. It takes a copy first, so the loop may
// change the world: items that go meanwhile are passed over, and new ones are not seen.
func (t *Table) query(gather func(add func(it *Item, layer int32, rank float64))) iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		var list []found
		if n := len(t.queries); n > 0 {
			list, t.queries = t.queries[n-1], t.queries[:n-1]
		}
		gather(func(it *Item, layer int32, rank float64) { list = append(list, found{layer, rank, it, it.handle}) })
		slices.SortFunc(list, compareFound)
		for _, f := range list {
			if f.item.Is(f.handle) && !yield(f.item) {
				break
			}
		}
		t.queries = append(t.queries, list[:0])
	}
}

func compareFound(a, b found) int {
	switch {
	case a.layer != b.layer:
		return cmp.Compare(a.layer, b.layer)
	case a.rank != b.rank:
		return cmp.Compare(a.rank, b.rank)
	}
	return a.item.id.Compare(b.item.id)
}

// Overlapping yields the items whose bounds overlap an area, or that stand in it, in drawing order.
func (t *Table) Overlapping(space string, area worlditem.Rect) iter.Seq[*Item] {
	return t.query(func(add func(*Item, int32, float64)) {
		t.nearby.Around(space, area, proximity.AnyTag, func(slot uint32) {
			it := t.items.At(slot)
			if look, at := it.Look(), it.pos.Vec(); area.Contains(at) || look.Extent().Add(at).Overlaps(area) {
				add(it, look.Layer, at.Y)
			}
		})
	})
}

// Near yields the items within a distance of pos, nearest first. Unless script is nil, they must have it.
func (t *Table) Near(pos worlditem.Pos, distance float64, script reflect.Type) iter.Seq[*Item] {
	return t.query(func(add func(*Item, int32, float64)) {
		tags := uint64(proximity.AnyTag)
		if script != nil {
			tags = t.cfg.Catalog.TagsWith(script)
		}
		t.nearby.Around(pos.Space, worlditem.Rect{Min: pos.Vec(), Max: pos.Vec()}.Grow(distance), tags, func(slot uint32) {
			it := t.items.At(slot)
			if d := it.pos.Dist(pos); d <= distance && (script == nil || it.Runs(it.kind.Table.Typed(script))) {
				add(it, 0, d)
			}
		})
	})
}

// In yields the items of one group by ID, even those that are not yet Located.
func (t *Table) In(key wigroup.Key) iter.Seq[*Item] {
	return t.query(func(add func(*Item, int32, float64)) {
		if g := t.groups[key]; g != nil {
			for _, h := range g.Items() {
				add(t.items.At(h.Slot), 0, 0)
			}
		}
	})
}

func (t *Table) locate(it *Item) {
	if !it.is(located | dormant) {
		it.flags |= located
		t.nearby.Add(it.handle.Slot, it.pos, it.Radius(), t.checkedReach(it), it.kind.Tag)
	}
}

func (t *Table) resize(it *Item) {
	if it.is(located) {
		t.nearby.Resize(it.handle.Slot, it.Radius(), t.checkedReach(it))
	}
}

// checkedReach returns an item's reach, and warns if the grid is too small for it.
func (t *Table) checkedReach(it *Item) float64 {
	reach := it.Reach()
	if most := t.cfg.MaxReach; reach > most && most > 0 && !it.is(anchored) && it.group.Key().Class == wigroup.Chunk {
		t.cfg.Log.Warn(fmt.Errorf("an item of kind %q reaches over %g from its position, so it may be missing while its far end is in sight; raise Config.Levels", it.kind.Name, most))
	}
	return reach
}

// StateChange is the ActiveState that an item should now have.
type StateChange struct {
	Handle worlditem.Handle
	State  worlditem.ActiveState
}

// AppendStateChanges follows the viewers and the items that have moved.
func (t *Table) AppendStateChanges(list []StateChange, eyes []worlditem.Pos, viewDistance float64) []StateChange {
	for _, c := range t.nearby.Update(eyes, viewDistance) {
		list = append(list, StateChange{t.items.At(c.Slot).handle, c.State})
	}
	return list
}

// StateFor returns the ActiveState that an item should have, for the viewers as they last were.
func (t *Table) StateFor(it *Item) worlditem.ActiveState { return t.nearby.Refresh(it.handle.Slot) }
