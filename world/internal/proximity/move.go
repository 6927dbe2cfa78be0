package proximity

import (
	"math"

	"github.com/hinterland/hinterland/worlditem"
)

// Step changes an item's position within its space. The buckets catch up at the
// next query or Update, for all the items that have stepped at once.
func (x *Index) Step(slot uint32, to worlditem.Vec) {
	e := x.entries.Known(slot)
	e.travel = roundUp(float64(e.travel) + math.Abs(to.X-e.x) + math.Abs(to.Y-e.y))
	e.x, e.y = to.X, to.Y
	if !e.stepped {
		e.stepped = true
		x.stepped = append(x.stepped, slot)
	}
}

// Move changes an item's position, to any space.
func (x *Index) Move(slot uint32, pos worlditem.Pos) {
	e := x.entries.Known(slot)
	class := x.buckets.Known(e.bucket).cell.class
	x.extract(e)
	x.insert(slot, e, pos, class)
}

// catchUp puts the items that have stepped into the right buckets. An item's own travel brings it nearer
// to being due, as a viewer's does.
func (x *Index) catchUp() {
	for _, slot := range x.stepped {
		e := x.entries.Known(slot)
		if !e.stepped {
			continue
		}
		b := x.buckets.Known(e.bucket)
		due := float64(b.members[e.index].due) - float64(e.travel)
		e.stepped, e.travel = false, 0
		if !b.box.Contains(worlditem.Vec{X: e.x, Y: e.y}) {
			space, class := b.cell.space, b.cell.class
			x.extract(e)
			b = x.join(slot, e, space, class)
		}
		if due <= x.odometer {
			x.markStale(slot, e)
			continue
		}
		m := &b.members[e.index]
		m.due = roundDown(due)
		x.noteDue(b, m)
	}
	x.stepped = x.stepped[:0]
}

func roundUp(travel float64) float32 { return float32(travel * (1 + 1.0/(1<<23))) }
