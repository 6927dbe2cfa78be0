package world

import (
	"cmp"
	"iter"
	"slices"
)

// found is an item that a query will yield, with what it is sorted by.
type found struct {
	layer int32
	rank  float64
	item  Item
}

// query yields what gather finds. It takes a copy first, so the loop may change
// the world: items that go meanwhile are passed over, and new ones are not seen.
func (w *World) query(sorted bool, gather func(add func(it *item, layer int32, rank float64))) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		var list []found
		if n := len(w.found); n > 0 {
			list, w.found = w.found[n-1], w.found[:n-1]
		}
		gather(func(it *item, layer int32, rank float64) { list = append(list, found{layer, rank, w.itemOf(it)}) })
		if sorted {
			slices.SortFunc(list, compareFound)
		}
		for i := range list {
			if item := list[i].item; item.Live() && !yield(item) {
				break
			}
		}
		w.found = append(w.found, list[:0])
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

// Items yields the live items whose bounds overlap an area, or that stand in it,
// in drawing order: by layer, then from top to bottom, then by ID. Like every
// query, it lets the loop change the world.
func (w *World) Items(space string, area Rect) iter.Seq[Item] {
	return w.query(true, func(add func(*item, int32, float64)) {
		w.nearby.Around(space, area, func(slot uint32) {
			it := w.items.At(slot)
			if look, at := it.currentLook(), it.pos.Vec(); area.Contains(at) || look.Extent().Add(at).Overlaps(area) {
				add(it, look.Layer, at.Y)
			}
		})
	})
}

// Near yields the live items that stand within a distance of pos, nearest first.
func (w *World) Near(pos Pos, distance float64) iter.Seq[Item] {
	return w.near(pos, distance, func(*item) bool { return true })
}

// Near is World.Near for the items that have the script T.
func Near[T any](w *World, pos Pos, distance float64) iter.Seq[Item] {
	return w.near(pos, distance, func(it *item) bool {
		script, _ := scriptOf[T](it)
		return script != nil
	})
}

func (w *World) near(pos Pos, distance float64, wanted func(*item) bool) iter.Seq[Item] {
	return w.query(true, func(add func(*item, int32, float64)) {
		w.nearby.Around(pos.Space, Rect{Min: pos.Vec(), Max: pos.Vec()}.Grow(distance), func(slot uint32) {
			it := w.items.At(slot)
			if d := it.pos.Dist(pos); d <= distance && wanted(it) {
				add(it, 0, d)
			}
		})
	})
}

// ItemsIn yields the live items of one group, by ID.
func (w *World) ItemsIn(key GroupKey) iter.Seq[Item] {
	return w.query(true, func(add func(*item, int32, float64)) {
		if g := w.groups[key]; g != nil {
			for _, h := range g.Items() {
				if it := w.items.At(h.Slot); it.is(located) {
					add(it, 0, 0)
				}
			}
		}
	})
}

// All yields every live item, in no useful order.
func (w *World) All() iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for slot := range w.slots.Limit() {
			if it := w.items.At(slot); it.is(located) && !yield(w.itemOf(it)) {
				return
			}
		}
	}
}
