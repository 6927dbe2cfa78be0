package proximity

import (
	"math"

	"github.com/hinterland/hinterland/worlditem"
)

// maxSteps bounds the steps that wait.
const maxSteps = 1 << 13

// step is an item's new position in the same space.
type step struct {
	slot uint32
	to   worlditem.Vec
}

// Step changes an item's position within its space. It only makes a note, and the
// Index catches up with all the notes at once, before it next reads a position.
func (x *Index) Step(slot uint32, to worlditem.Vec) {
	if len(x.steps) == maxSteps {
		x.catchUp()
	}
	x.steps = append(x.steps, step{slot, to})
}

// Move changes an item's position, to any space.
func (x *Index) Move(slot uint32, pos worlditem.Pos) {
	e := x.entryOf(slot)
	class := x.buckets.Known(e.bucket).cell.class
	x.extract(e)
	x.insert(slot, e, pos, class)
}

// entryOf returns an item's entry, up to date.
func (x *Index) entryOf(slot uint32) *entry {
	if len(x.steps) > 0 {
		x.catchUp()
	}
	return x.entries.Known(slot)
}

func (x *Index) catchUp() {
	for _, s := range x.steps {
		e := x.entries.Known(s.slot)
		b := x.buckets.Known(e.bucket)
		// Its own travel brings it nearer to being due, as a viewer's does. Looking at it
		// after every step would make ticking movers and updating states take 10% longer.
		due := float64(b.members[e.index].due) - math.Abs(s.to.X-e.x) - math.Abs(s.to.Y-e.y)
		e.x, e.y = s.to.X, s.to.Y
		if !b.box.Contains(s.to) {
			space, class := b.cell.space, b.cell.class
			x.extract(e)
			b = x.join(s.slot, e, space, class)
		}
		if due <= x.odometer {
			x.markStale(s.slot, e)
			continue
		}
		m := &b.members[e.index]
		m.due = roundDown(due)
		x.noteDue(b, m)
	}
	x.steps = x.steps[:0]
}
