package proximity

import (
	"math"

	"github.com/hinterland/hinterland/worlditem"
)

// odometerLimit is where the odometer starts again, before it loses precision.
const odometerLimit = 1e7

// Change is an item's new state.
type Change struct {
	Slot  uint32
	State worlditem.ActiveState
}

// Update brings every state up to date, and returns those that changed. The
// slice is good until the next Update.
func (x *Index) Update(viewers []worlditem.Pos, viewDistance float64) []Change {
	x.changes = x.changes[:0]
	step := x.follow(viewers, viewDistance)
	all := x.odometer+step > odometerLimit
	if x.odometer += step; all {
		x.odometer = 0
	}
	if step > 0 {
		for i, due := range x.due {
			if all || due <= x.odometer {
				x.review(x.buckets[i], all)
			}
		}
	}
	for _, slot := range x.stale {
		if at := x.where.At(slot); at.bucket != nil && at.bucket.entries[at.index].stale {
			x.refresh(at)
		}
	}
	x.stale = x.stale[:0]
	return x.changes
}

// Refresh returns an item's state for the viewers of the last Update, which
// will not report it again.
func (x *Index) Refresh(slot uint32) worlditem.ActiveState {
	at, reported := x.where.At(slot), len(x.changes)
	x.refresh(at)
	x.changes = x.changes[:reported]
	if n := len(x.stale); n > 0 && x.stale[n-1] == slot {
		x.stale = x.stale[:n-1]
	}
	return at.bucket.entries[at.index].state
}

// Stale reports whether an item has changed since its state was last worked out.
func (x *Index) Stale(slot uint32) bool {
	at := x.where.At(slot)
	return at.bucket.entries[at.index].stale
}

// Viewers returns the viewers and view distance of the last Update.
func (x *Index) Viewers() ([]worlditem.Pos, float64) { return x.viewers, x.viewDistance }

// follow returns the most that any distance to a viewer can have changed.
func (x *Index) follow(viewers []worlditem.Pos, viewDistance float64) float64 {
	step := 0.0
	if len(viewers) != len(x.viewers) || viewDistance != x.viewDistance {
		step = math.Inf(1)
	} else {
		for i, v := range viewers {
			step = max(step, v.Dist(x.viewers[i]))
		}
	}
	x.viewers, x.viewDistance = append(x.viewers[:0], viewers...), viewDistance
	return step
}

func (x *Index) refresh(at *position) {
	b := at.bucket
	x.gather(b.cell.space)
	x.judge(b, int(at.index))
	x.due[b.index] = min(x.due[b.index], b.due[at.index])
}

// review looks at the entries of b that are due, or at all of them.
func (x *Index) review(b *bucket, all bool) {
	x.gather(b.cell.space)
	if all {
		clear(b.due)
	}
	if b.awake == 0 {
		// A bucket that is wholly out of sight needs no closer look.
		gap := math.Inf(1)
		for _, v := range x.near {
			gap = min(gap, b.box.Dist(v))
		}
		if gap -= b.radius * x.viewDistance; gap > 0 {
			x.due[b.index] = x.odometer + gap
			return
		}
	}
	first := math.Inf(1)
	for i := range b.due {
		if b.due[i] <= x.odometer {
			x.judge(b, i)
		}
		if b.due[i] < first {
			first = b.due[i]
		}
	}
	x.due[b.index] = first
}

func (x *Index) gather(space string) {
	x.near = x.near[:0]
	for i := range x.viewers {
		if v := &x.viewers[i]; v.Space == space {
			x.near = append(x.near, v.Vec())
		}
	}
}

// judge works out one entry's state, for the viewers gathered.
func (x *Index) judge(b *bucket, i int) {
	e := &b.entries[i]
	nearest := math.Inf(1)
	for _, v := range x.near {
		if dx, dy := e.x-v.X, e.y-v.Y; dx*dx+dy*dy < nearest {
			nearest = dx*dx + dy*dy
		}
	}
	next, slack := e.state.Next(math.Sqrt(nearest), e.radius, x.viewDistance)
	b.due[i], e.stale = x.odometer+slack, false
	if next == e.state {
		return
	}
	if e.state == worlditem.Inactive {
		b.awake++
	} else if next == worlditem.Inactive {
		b.awake--
	}
	e.state = next
	x.changes = append(x.changes, Change{e.slot, next})
}
