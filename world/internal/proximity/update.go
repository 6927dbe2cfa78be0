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
	x.odometer += step
	if all {
		x.odometer = 0
	}
	x.catchUp()
	if step > 0 {
		for i, due := range x.due {
			if all || due <= x.odometer {
				x.review(x.buckets.Known(uint32(i)), all)
			}
		}
	}
	for _, slot := range x.stale {
		if e := x.entries.Known(slot); e.stale {
			x.refresh(e)
		}
	}
	x.stale = x.stale[:0]
	return x.changes
}

// Refresh returns an item's state for the viewers of the last Update, which
// will not report it again.
func (x *Index) Refresh(slot uint32) worlditem.ActiveState {
	e, reported := x.entryOf(slot), len(x.changes)
	x.refresh(e)
	x.changes = x.changes[:reported]
	if n := len(x.stale); n > 0 && x.stale[n-1] == slot {
		x.stale = x.stale[:n-1]
	}
	return e.state
}

// Stale reports whether an item has changed since its state was last worked out.
func (x *Index) Stale(slot uint32) bool { return x.entryOf(slot).stale }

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
	x.viewers, x.viewDistance, x.gathered = append(x.viewers[:0], viewers...), viewDistance, false
	return step
}

func (x *Index) refresh(e *entry) {
	b := x.buckets.Known(e.bucket)
	m := &b.members[e.index]
	x.judge(b, m, e, x.gather(b.cell.space))
	x.noteDue(b, m)
}

func (x *Index) noteDue(b *bucket, m *member) {
	if due := float64(m.due); due < x.due[b.number] {
		x.due[b.number] = due
	}
}

func roundUp(v float64) float32 { return float32(v * (1 + 1.0/(1<<23))) }

func roundDown(due float64) float32 { return float32(due * (1 - 1.0/(1<<23))) }

// review looks at the members of b that are due, or at all of them.
func (x *Index) review(b *bucket, all bool) {
	if len(b.members) == 0 {
		return
	}
	for i := 0; all && i < len(b.members); i++ {
		b.members[i].due = 0
	}
	viewers, gap := x.gather(b.cell.space), math.Inf(1)
	for _, v := range viewers {
		dx, dy := outside(v.X, b.box.Min.X, b.box.Max.X), outside(v.Y, b.box.Min.Y, b.box.Max.Y)
		if dx*dx+dy*dy < gap {
			gap = dx*dx + dy*dy
		}
	}
	// A bucket that is wholly out of sight needs no closer look. Without this, walk_scan_ratio is 3.4 times as high.
	gap = math.Sqrt(gap) - b.radius*x.viewDistance
	if gap > 0 && b.awake == 0 {
		x.due[b.number] = x.odometer + gap
		return
	}
	first := float32(math.Inf(1))
	for i := range b.members {
		m := &b.members[i]
		if float64(m.due) <= x.odometer {
			x.judge(b, m, x.entries.Known(m.slot), viewers)
		}
		if m.due < first {
			first = m.due
		}
	}
	x.due[b.number] = float64(first)
}

// outside returns how far v is from a range.
func outside(v, low, high float64) float64 {
	switch {
	case v < low:
		return low - v
	case v > high:
		return v - high
	}
	return 0
}

// gather returns the viewers in a space.
func (x *Index) gather(space string) []worlditem.Vec {
	if x.gathered && space == x.nearIn {
		return x.near
	}
	x.near, x.nearIn, x.gathered = x.near[:0], space, true
	for i := range x.viewers {
		if v := &x.viewers[i]; v.Space == space {
			x.near = append(x.near, v.Vec())
		}
	}
	return x.near
}

// judge works out one member's state.
func (x *Index) judge(b *bucket, m *member, e *entry, viewers []worlditem.Vec) {
	nearest := math.Inf(1)
	for _, v := range viewers {
		if dx, dy := e.x-v.X, e.y-v.Y; dx*dx+dy*dy < nearest {
			nearest = dx*dx + dy*dy
		}
	}
	next, slack := e.state.Next(math.Sqrt(nearest), e.radius, x.viewDistance)
	m.due, e.stale = roundDown(x.odometer+slack), false
	if next == e.state {
		return
	}
	if e.state == worlditem.Inactive {
		b.awake++
	} else if next == worlditem.Inactive {
		b.awake--
	}
	e.state = next
	x.changes = append(x.changes, Change{m.slot, next})
}
