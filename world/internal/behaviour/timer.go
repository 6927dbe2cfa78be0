package behaviour

import (
	"container/heap"
	"math"
	"slices"

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/worlditem"
)

// SetTimer has one of an item's scripts called in some ticks, and no sooner than
// the next. It replaces the script's timer of that name.
func (r *Runner) SetTimer(it *live.Item, script int, name string, ticks int64) {
	r.CancelTimer(it, script, name)
	now := r.cfg.Clock.Tick
	due := now + min(max(ticks, 1), math.MaxInt64-now)
	r.items.AddTimer(it, worlditem.Timer{Script: it.Kind().Scripts[script].Name, Name: name, Due: due})
	r.arm(it)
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

// FireTimers calls OnTimer for those that are due, earliest first.
func (r *Runner) FireTimers() {
	for len(r.alarms.heap) > 0 && r.alarms.heap[0].due <= r.cfg.Clock.Tick {
		it := r.alarms.heap[0].item
		i := nextTimer(it)
		t := it.Timers()[i]
		r.items.RemoveTimer(it, i)
		r.arm(it)
		r.each(it, catalog.OnTimer, func(def *catalog.Script, script, ctx any) {
			if def.Name == t.Script {
				def.OnTimer(script, ctx, t.Name)
			}
		})
	}
}

// nextTimer returns the index of an item's earliest timer, or -1. The timers of
// scripts that this build lacks are kept, but never fire.
func nextTimer(it *live.Item) int {
	timers, next := it.Timers(), -1
	for i, t := range timers {
		if it.Runs(it.Kind().Table.Named(t.Script)) && (next < 0 || t.Due < timers[next].Due) {
			next = i
		}
	}
	return next
}

// arm files an item under its earliest timer.
func (r *Runner) arm(it *live.Item) {
	if !it.Awake() || it.Mirror() {
		return
	}
	r.disarm(it)
	if i := nextTimer(it); i >= 0 {
		a := &r.alarms
		a.heap = append(a.heap, alarm{it.Timers()[i].Due, it}) // heap.Push would allocate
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

// alarms is a heap with an entry for each item that has a timer.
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
