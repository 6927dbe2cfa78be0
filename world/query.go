package world

import (
	"iter"
	"reflect"

	"github.com/hinterland/hinterland/world/internal/live"
)

func (w *World) itemsOf(found iter.Seq[*live.Item]) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		found(func(it *live.Item) bool { return !it.Located() || yield(w.itemOf(it)) })
	}
}

// Items yields the live items whose bounds overlap an area, or that stand in it,
// in drawing order: by layer, then from top to bottom, then by ID. Like every
// query, it lets the loop change the world.
func (w *World) Items(space string, area Rect) iter.Seq[Item] {
	return w.itemsOf(w.items.Overlapping(space, area))
}

// Near yields the live items that stand within a distance of pos, nearest first.
func (w *World) Near(pos Pos, distance float64) iter.Seq[Item] {
	return w.itemsOf(w.items.Near(pos, distance, nil))
}

// Near is World.Near for the items that have the script T.
func Near[T any](w *World, pos Pos, distance float64) iter.Seq[Item] {
	return w.itemsOf(w.items.Near(pos, distance, reflect.TypeFor[T]()))
}

// ItemsIn yields the live items of one group, by ID.
func (w *World) ItemsIn(key GroupKey) iter.Seq[Item] { return w.itemsOf(w.items.In(key)) }

// All yields every live item, in no useful order.
func (w *World) All() iter.Seq[Item] { return w.itemsOf(w.items.All()) }
