package behaviour

import (
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/live"
)

// Hide makes an item dormant. To its scripts and to the game, that is as if it had unloaded.
func (r *Runner) Hide(it *live.Item) {
	if it.Dormant() || !r.CallLastHooks(it, catalog.OnUnload) {
		return
	}
	if it.Awake() {
		r.items.MarkSeen(it)
		r.emit(event.ItemRemoved, it, event.Switched)
	}
	r.stop(it)
	r.items.Hide(it)
	r.releaseAll(it.Handle())
}
