package behaviour

import (
	"container/heap"
	"math"
	"slices"

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/worlditem"
)

// SetTimer has one of an item's scripts called in some ticks, and no sooner than
// the next. It replaces the script's timer of that name.
func (r *Runner) SetTimer(it *live.Item, script int, name string, ticks int64) {
	r.setTimer(it, script, worlditem.Timer{Name: name, Due: later(r.cfg.Clock.Tick, max(ticks, 1))})
}

func later(tick, by int64) int64 { return tick + min(by, math.MaxInt64-max(tick, 0)) }

func (r *Runner) setTimer(it *live.Item, script int, t worlditem.Timer) {
	r.CancelTimer(it, script, t.Name)
	t.Script = it.Kind().Scripts[script].Name
	r.items.AddTimer(it, t)
	r.arm(it)
}

// Late returns how long ago the timer or the arrival was due that an item is being called for, or 0.
func (r *Runner) Late(h worlditem.Handle) int64 {
	if r.firing.handle != h || h == (worlditem.Handle{}) {
		return 0
	}
	return r.cfg.Clock.Tick - max(r.firing.Due, 0)
}

// Repeat sets the timer that a script is being called for again, at the first multiple
// of a period that is still to come. It returns that multiple, or 0 if there is no such timer.
func (r *Runner) Repeat(it *live.Item, script int, period int64) (times int64) {
	t := r.firing.Timer
	if r.firing.handle != it.Handle() || t.Script != it.Kind().Scripts[script].Name {
		return 0
	}
	period = max(period, 1)
	late := r.Late(it.Handle())
	t.Due = later(r.cfg.Clock.Tick-late%period, period)
	r.setTimer(it, script, t)
	return late/period + 1
}

// CancelTimer removes a script's timer, if it has one of that name.
func (r *Runner) CancelTimer(it *live.Item, script int, name string) {
	if i := FindTimer(it, script, name); i >= 0 {
		r.items.RemoveTimer(it, i)
		r.arm(it)
	}
}

// FindTimer returns the index of a script's timer among its item's, or -1.
func FindTimer(it *live.Item, script int, name string) int {
	return slices.IndexFunc(it.Timers(), func(t worlditem.Timer) bool { return t.Name == name && t.Script == it.Kind().Scripts[script].Name })
}

// FireTimers calls OnTimer and OnJourneyEnd for those that are due, earliest first.
func (r *Runner) FireTimers() {
	r.Review()
	for r.NextAlarm() <= r.cfg.Clock.Tick {
		r.fire(r.alarms.heap[0].item)
	}
}

// NextAlarm returns the first tick at which a live item has a timer or an arrival, or codec.Never.
func (r *Runner) NextAlarm() int64 {
	if len(r.alarms.heap) == 0 {
		return codec.Never
	}
	return r.alarms.heap[0].due
}

// fire acts on an item's earliest alarm, if that is due.
func (r *Runner) fire(it *live.Item) {
	if !r.CatchUp(it) {
		return
	}
	r.counts.Alarms++
	switch next := nextAlarm(it); {
	case next.due > r.cfg.Clock.Tick:
		r.arm(it)
	case next.timer == arrival:
		r.arrive(it)
	case next.timer == heldWake:
		r.fireHeld(it)
	default:
		r.fireTimer(it, next.timer)
	}
}

func (r *Runner) fireTimer(it *live.Item, index int) {
	t := it.Timers()[index]
	r.items.RemoveTimer(it, index)
	r.arm(it)
	if t.Wake {
		r.counts.Wakes++
	}
	r.whileFiring(it, t, func() {
		r.each(it, catalog.OnTimer, func(def *catalog.Script, script, ctx any) {
			if def.Name == t.Script {
				def.OnTimer(script, ctx, t.Name)
			}
		})
	})
}

// firing is the timer whose hook is in progress. That of an arrival has no script.
type firing struct {
	handle worlditem.Handle
	worlditem.Timer
}

func (r *Runner) whileFiring(it *live.Item, t worlditem.Timer, call func()) {
	outer, outerCause := r.firing, r.cause
	r.firing = firing{it.Handle(), t}
	if t.Wake {
		r.cause = it.ID()
	}
	call()
	r.firing, r.cause = outer, outerCause
}

// pending is one of an item's alarms.
type pending struct {
	due   int64
	timer int // an index of its timers, or one of the following
}

const (
	arrival = -1 - iota
	heldWake
)

// nextAlarm returns an item's earliest, which is due at codec.Never if it has none.
func nextAlarm(it *live.Item) pending {
	next := pending{it.HeldWake(), heldWake}
	if it.Journey() != nil && it.Arrives() <= next.due {
		next = pending{it.Arrives(), arrival}
	}
	for i, t := range slices.Backward(it.Timers()) {
		if t.Due <= next.due && canFire(it, t) {
			next = pending{t.Due, i}
		}
	}
	return next
}

// canFire is false for the timer of a script that this build lacks. That is kept as it is.
func canFire(it *live.Item, t worlditem.Timer) bool { return it.Runs(it.Kind().Table.Named(t.Script)) }

// arm files an item under its earliest alarm.
func (r *Runner) arm(it *live.Item) {
	if !it.Awake() || it.Mirror() {
		return
	}
	r.disarm(it)
	if due := nextAlarm(it).due; due != codec.Never {
		a := &r.alarms
		a.heap = append(a.heap, alarm{due, it}) // heap.Push would allocate
		a.note(len(a.heap) - 1)
		heap.Fix(a, len(a.heap)-1)
	}
}

func (r *Runner) disarm(it *live.Item) {
	if at := *r.alarms.at.At(it.Handle().Slot); at > 0 {
		heap.Remove(&r.alarms, int(at-1))
	}
}

type alarm struct {
	due  int64
	item *live.Item
}

// alarms is a heap with an entry for each item that has a timer, a journey or a held wake.
type alarms struct {
	heap []alarm
	at   paged.Array[int32] // by slot: one more than its index in heap, or 0
}

func (a *alarms) note(i int) { *a.at.At(a.heap[i].item.Handle().Slot) = int32(i + 1) }

func (a *alarms) Len() int { return len(a.heap) }

func (a *alarms) Less(i, j int) bool {
	x, y := a.heap[i], a.heap[j]
	return x.due < y.due || x.due == y.due && x.item.ID().Compare(y.item.ID()) < 0
}

func (a *alarms) Swap(i, j int) {
	a.heap[i], a.heap[j] = a.heap[j], a.heap[i]
	a.note(i)
	a.note(j)
}

func (a *alarms) Push(v any) { a.heap = append(a.heap, v.(alarm)) }

func (a *alarms) Pop() any {
	last := len(a.heap) - 1
	*a.at.At(a.heap[last].item.Handle().Slot) = 0
	a.heap = a.heap[:last]
	return nil
}
