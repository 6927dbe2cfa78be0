package world

import (
	"container/heap"
	"math"
	"slices"

	"github.com/hinterland/hinterland/worlditem"
)

// After has the script's OnTimer called with name, in the given number of ticks
// and no sooner than the next, whatever the item's ActiveState. It replaces the
// script's timer of that name. Timers are saved: one that falls due while its
// item is not live fires in the first tick after it returns.
func (c *Ctx) After(ticks int64, name string) {
	it, err := c.item.writable()
	if err != nil {
		return
	}
	w := c.item.w
	c.CancelTimer(name)
	w.touch(it)
	t := worlditem.Timer{Script: it.kind.table.Name(c.script), Name: name, Due: w.tick + min(max(ticks, 1), math.MaxInt64-w.tick)}
	x := it.more()
	x.timers = append(x.timers, t)
	w.arm(it)
}

// TimerDue returns the tick at which the script's timer of that name will fire.
func (c *Ctx) TimerDue(name string) (tick int64, ok bool) {
	it := c.item.live()
	if i := c.timerIndex(it, name); i >= 0 {
		return it.extra.timers[i].Due, true
	}
	return 0, false
}

// CancelTimer removes the script's timer of that name, if it has one.
func (c *Ctx) CancelTimer(name string) {
	it, err := c.item.writable()
	if i := c.timerIndex(it, name); i >= 0 && err == nil {
		c.item.w.removeTimer(it, i)
	}
}

func (c *Ctx) timerIndex(it *item, name string) int {
	if it == nil || it.extra == nil {
		return -1
	}
	script := it.kind.table.Name(c.script)
	return slices.IndexFunc(it.extra.timers, func(t worlditem.Timer) bool { return t.Script == script && t.Name == name })
}

func (w *World) removeTimer(it *item, i int) {
	w.touch(it)
	it.extra.timers = slices.Delete(it.extra.timers, i, i+1)
	w.arm(it)
}

// nextTimer returns the index of the item's earliest timer, or -1. The timers of
// scripts that this build lacks are kept, but never fire.
func (it *item) nextTimer() int {
	next := -1
	for i, t := range it.extra.timers {
		script := it.kind.table.Named(t.Script)
		if script >= 0 && it.kind.table.Value(script, it.row) != nil && (next < 0 || t.Due < it.extra.timers[next].Due) {
			next = i
		}
	}
	return next
}

// arm files an item under its earliest timer.
func (w *World) arm(it *item) {
	if it.extra == nil || !it.is(awake) || it.is(mirror) {
		return
	}
	w.disarm(it)
	if i := it.nextTimer(); i >= 0 {
		w.alarms = append(w.alarms, alarm{it.extra.timers[i].Due, it})
		it.extra.alarm = len(w.alarms)
		heap.Fix(&w.alarms, len(w.alarms)-1)
	}
}

func (w *World) disarm(it *item) {
	if it.extra.alarm > 0 {
		heap.Remove(&w.alarms, it.extra.alarm-1)
	}
}

func (w *World) fireTimers() {
	for len(w.alarms) > 0 && w.alarms[0].due <= w.tick {
		it := w.alarms[0].item
		i := it.nextTimer()
		t := it.extra.timers[i]
		w.removeTimer(it, i)
		script := it.kind.table.Named(t.Script)
		w.eachScript(it, onTimer, func(value any, ctx *Ctx) {
			if ctx.script == script {
				value.(interface{ OnTimer(*Ctx, string) }).OnTimer(ctx, t.Name)
			}
		})
	}
}

type alarm struct {
	due  int64
	item *item
}

// alarms is a heap with an entry for each item that has a timer.
type alarms []alarm

func (a alarms) Len() int { return len(a) }

func (a alarms) Less(i, j int) bool {
	return a[i].due < a[j].due || a[i].due == a[j].due && a[i].item.id.Compare(a[j].item.id) < 0
}

func (a alarms) Swap(i, j int) {
	a[i], a[j] = a[j], a[i]
	a[i].item.extra.alarm, a[j].item.extra.alarm = i+1, j+1
}

// Push is not used: arm appends, which spares an allocation.
func (a *alarms) Push(v any) { *a = append(*a, v.(alarm)) }

func (a *alarms) Pop() any {
	last := len(*a) - 1
	(*a)[last].item.extra.alarm = 0
	*a = (*a)[:last]
	return nil
}
