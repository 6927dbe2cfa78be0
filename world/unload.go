package world

import (
	"slices"

	"github.com/hinterland/hinterland/unloader"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/idmap"
)

// consentRetry is the frames that an unloader rests after a refusal.
const consentRetry = 5

// SetUnloadPause changes Config.UnloadPause.
func (w *World) SetUnloadPause(frames int) { w.unloaders.Pause = max(frames, 0) }

// evictor is how the unloaders reach the world's items.
type evictor struct{ w *World }

func (e evictor) Consent(wg *wigroup.Group, b unloader.Budget) *unloader.Refusal {
	w, asked := e.w, e.w.handles[:0]
	if g := w.groups[wg.Key()]; g.load != nil && g.load.restored > 0 {
		return &unloader.Refusal{Group: wg, Reason: "it is still loading"}
	}
	if slices.ContainsFunc(w.actions, func(a action) bool { return a.postedTo == wg.Key() }) {
		return &unloader.Refusal{Group: wg, Reason: "it holds an action that is yet to be delivered"}
	}
	for _, h := range wg.Items() {
		if it := w.items.At(h.Slot); it.kind.hooks&(onPrepare|onReady) != 0 || !it.is(awake) || it.extra != nil && it.extra.actions > 0 {
			asked = append(asked, h)
		}
	}
	w.handles = asked
	b.Spend(len(wg.Items())/16 + len(asked))
	for _, h := range asked {
		if it := w.resolve(h); it != nil {
			w.call(it, onPrepare)
		}
	}
	for _, h := range asked {
		if it := w.resolve(h); it != nil && it.group.Group == wg {
			if reason, refuses := w.refusal(it); refuses {
				return &unloader.Refusal{Group: wg, Item: h, Reason: reason}
			}
		}
	}
	return nil
}

func (w *World) refusal(it *item) (reason string, refuses bool) {
	switch {
	case !it.is(awake):
		return "it has only just arrived", true
	case it.extra != nil && it.extra.actions > 0:
		return "an action is on its way to it", true
	}
	w.eachScript(it, onReady, func(script any, ctx *Ctx) {
		if err := script.(interface{ ReadyToUnload(*Ctx) error }).ReadyToUnload(ctx); err != nil && !refuses {
			reason, refuses = err.Error(), true
		}
	})
	return reason, refuses
}

func (e evictor) Evict(g *wigroup.Group, b unloader.Budget) bool {
	for n, items := 0, g.Items(); len(items) > 0; n, items = n+1, g.Items() {
		if n%idmap.Batch == 0 {
			e.warm(items[max(len(items)-idmap.Batch, 0):])
		}
		e.w.evict(e.w.items.At(items[len(items)-1].Slot))
		if b.Spend(1); !b.Left() {
			break
		}
	}
	return len(g.Items()) == 0
}

func (e evictor) warm(next []Handle) {
	ids := make([]ID, 0, idmap.Batch)
	for _, h := range next {
		ids = append(ids, e.w.items.At(h.Slot).id)
	}
	e.w.byID.Warm(ids)
}

// evict unloads an item. Its changes wait in a batch until they are durable.
func (w *World) evict(it *item) {
	if !w.sendOff(it, onUnload) {
		return
	}
	if it.kind.hooks&onReturn != 0 && !it.is(mirror) {
		w.touch(it)
	}
	if it.epoch != 0 && w.strays(it) { // it has moved in its last moments
		w.touch(it)
		s := w.stack(it)
		w.unrecord(it, false)
		w.free(it, Streamed)
		w.drop(&s)
		return
	}
	if w.inCut(it) {
		w.capture(it, w.saver.cut, w.saver.header.Tick)
	} else if it.epoch != 0 || it.is(copied) { // its group could load again before the copy is in the cut
		w.capture(it, w.saver.open, w.tick)
	}
	w.free(it, Streamed)
}
