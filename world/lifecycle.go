package world

import "github.com/hinterland/hinterland/worlditem"

// wake tells an item's scripts, and the game, that it is live.
func (w *World) wake(it *item, cause Cause) {
	if it.is(awake) {
		return
	}
	h := it.handle
	it.flags |= awake
	w.locate(it)
	w.adoptChildren(it)
	w.emitItem(ItemAdded, it, cause)
	if w.start(it); w.resolve(h) != nil {
		w.setState(it, w.nearby.Refresh(h.Slot))
	}
}

// start sets an item's scripts going.
func (w *World) start(it *item) {
	h := it.handle
	w.arm(it)
	if w.call(it, onLoad); w.resolve(h) == nil || it.kind.hooks&onReturn == 0 || it.is(mirror) || it.extra.seen == neverSeen {
		return
	}
	away := max(w.tick-it.extra.seen, 0)
	w.eachScript(it, onReturn, func(script any, ctx *Ctx) {
		script.(interface{ OnReturn(*Ctx, int64) }).OnReturn(ctx, away)
	})
}

// newcomer is a spawned or placed item that is yet to be woken.
type newcomer struct {
	handle Handle
	cause  Cause
}

// wakeNewcomers wakes the items made so far. Those that their hooks make wait
// for the next call, so a script that spawns its like cannot hang a frame.
func (w *World) wakeNewcomers() {
	n := len(w.newcomers)
	for i := range n {
		c := w.newcomers[i]
		switch it := w.resolve(c.handle); {
		case it == nil:
		case w.tree.Waits(c.handle): // its group wakes it on loading
		default:
			w.wake(it, c.cause)
		}
	}
	w.newcomers = shrink(w.newcomers, n)
}

// shrink drops the first n elements of a queue, and the room left by a burst.
func shrink[T any](queue []T, n int) []T {
	const keptRoom = 1 << 12
	if n == len(queue) && cap(queue) > keptRoom {
		return nil
	}
	left := copy(queue, queue[n:])
	clear(queue[left:])
	return queue[:left]
}

// setState takes an item to a state by way of those between, calling its hooks.
func (w *World) setState(it *item, target worlditem.ActiveState) {
	for h := it.handle; w.resolve(h) != nil && it.state != target; {
		var step hook
		switch {
		case it.state == worlditem.Inactive:
			it.state, step = worlditem.Visible, onVisible
		case it.state == worlditem.Active:
			it.state, step = worlditem.Visible, onInactive
			w.stopTicking(it)
		case target == worlditem.Active:
			it.state, step = worlditem.Active, onActive
			w.startTicking(it)
		default:
			it.state, step = worlditem.Inactive, onInvisible
		}
		w.emitItem(ItemStateChanged, it, 0)
		w.call(it, step)
	}
}

// sendOff calls an item's last hooks, and reports whether it is still there to remove.
func (w *World) sendOff(it *item, last hook) bool {
	if !it.is(awake) || it.is(departing) {
		return true
	}
	h := it.handle
	it.flags |= departing
	if w.setState(it, worlditem.Inactive); w.resolve(h) != nil {
		w.call(it, last)
	}
	return w.resolve(h) != nil
}

// updateStates follows the viewers and the items that have moved.
func (w *World) updateStates() {
	changes := w.nearby.Update(w.eyes, w.viewDistance)
	// Hooks may free slots and fill them again, so note whose each change is first.
	w.handles = w.handles[:0]
	for _, c := range changes {
		w.handles = append(w.handles, w.items.At(c.Slot).handle)
	}
	for i, h := range w.handles {
		if it := w.resolve(h); it != nil && it.is(awake) {
			w.setState(it, changes[i].State)
		}
	}
}

func (w *World) startTicking(it *item) {
	if it.kind.hooks&onTick != 0 && !it.is(mirror) {
		w.tickers = append(w.tickers, it.handle)
		it.ticker = uint32(len(w.tickers))
	}
}

func (w *World) stopTicking(it *item) {
	if it.ticker == 0 {
		return
	}
	last := w.tickers[len(w.tickers)-1]
	w.tickers[it.ticker-1], w.items.At(last.Slot).ticker = last, it.ticker
	w.tickers, it.ticker = w.tickers[:len(w.tickers)-1], 0
}

// tickScripts ticks the items that are Active as it begins.
func (w *World) tickScripts() {
	w.handles = append(w.handles[:0], w.tickers...)
	for _, h := range w.handles {
		if it := w.resolve(h); it != nil {
			w.call(it, onTick)
		}
	}
}
