package behaviour

import (
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/worlditem"
)

// An item with OnElapsed is told of each tick once: by Tick, or else before anything next looks at it.

// idler is a live item with OnElapsed, and the tick at which to see whether it is being watched.
type idler struct {
	handle worlditem.Handle
	due    int64
}

// CatchUp tells an item of the ticks that it has missed. It reports whether the item is still live.
func (r *Runner) CatchUp(it *live.Item) bool {
	return it.Kind().Hooks&catalog.OnElapsed == 0 || r.catchUp(it)
}

func (r *Runner) catchUp(it *live.Item) bool {
	next := r.cfg.Clock.Tick + 1
	if r.cfg.Clock.Ticking { // it may yet get a Tick
		next--
	}
	h, ticks := it.Handle(), next-it.ElapsedFrom()
	if ticks <= 0 || !it.Awake() || it.Mirror() || r.items.Frozen() != nil {
		return true
	}
	r.items.SetElapsedFrom(it, next)
	r.each(it, catalog.OnElapsed, func(def *catalog.Script, script, ctx any) { def.OnElapsed(script, ctx, ticks) })
	return it.Is(h)
}

// tickCounted is a Tick of an item with OnElapsed. Its scripts that have no Tick are told that one has elapsed.
func (r *Runner) tickCounted(it *live.Item) {
	now := r.cfg.Clock.Tick
	if !r.catchUp(it) || it.ElapsedFrom() > now { // a guest's clock can be set back
		return
	}
	r.items.SetElapsedFrom(it, now+1)
	if !r.call(it, catalog.Tick) {
		return
	}
	r.each(it, catalog.OnElapsed, func(def *catalog.Script, script, ctx any) {
		if def.Hooks&catalog.Tick == 0 {
			def.OnElapsed(script, ctx, 1)
		}
	})
}

// CatchUpWatched catches up, once a second, the items that a viewer can see. Their looks and mirrors then follow.
func (r *Runner) CatchUpWatched() {
	for len(r.idlers) > 0 && r.idlers[0].due <= r.cfg.Clock.Tick {
		it := r.items.Resolve(r.idlers[0].handle)
		r.idlers = r.idlers[1:]
		if it != nil && !it.Mirror() && !it.Dormant() && (it.State == worlditem.Inactive || r.catchUp(it)) {
			r.watchIdler(it)
		}
	}
}

func (r *Runner) watchIdler(it *live.Item) {
	r.idlers = append(r.idlers, idler{it.Handle(), r.cfg.Clock.Tick + int64(r.cfg.Clock.Rate)})
}
