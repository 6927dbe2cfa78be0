package tour

import (
	"slices"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/world"
)

// verifyEvery is the ticks between looks at every item.
const verifyEvery = 16

// check reads the events of an Update, and records violations.
func (b *bot) check() {
	r, tick := b.report, b.w.Tick()
	for _, e := range b.w.Events() {
		switch e.Type {
		case world.ItemAdded, world.ItemRemoved:
			if b.live[e.Handle] == (e.Type == world.ItemAdded) {
				r.violate("tick %d: %v of %s %v does not pair up", tick, e.Type, e.Kind, e.ID)
			}
			if e.Type == world.ItemAdded {
				b.live[e.Handle] = true
			} else {
				delete(b.live, e.Handle)
			}
			if e.Kind == assets.Caravan {
				r.caravans[e.ID] = true
			}
			if e.Kind == assets.Relic && e.Cause == world.Destroyed {
				r.violate("tick %d: relic %v was destroyed", tick, e.ID)
			}
		case world.ActionDone:
			if b.pending[e.Request] && e.Err == nil {
				r.RelicMoves++
			}
			delete(b.pending, e.Request)
			if e.Err != nil {
				b.disruptions++
			}
		case world.HostChanged, world.OwnerChanged:
			b.disruptions++
		case world.LoadFailed, world.SaveFailed:
			r.violate("tick %d: %v", tick, e.Err)
		case world.Warning:
			if !slices.Contains(r.Warnings, e.Err.Error()) {
				r.Warnings = append(r.Warnings, e.Err.Error())
			}
		}
	}
	if tick%verifyEvery == 0 {
		if err := b.w.Verify(); err != nil {
			r.violate("tick %d: %v", tick, err)
		}
		b.checkRelics()
		if b.partyRun == nil && b.Config.Coop == nil { // a guest would have to wait for the list
			b.checkCaravans()
		}
	}
}

// checkRelics looks for a relic that is in two places in memory.
func (b *bot) checkRelics() {
	seen := make(map[world.ID]bool)
	for item := range b.w.All() {
		if item.Mirror() { // it may lag
			continue
		}
		ids := relicsIn(item)
		if item.Kind() == assets.Relic {
			ids = append(ids, item.ID())
		}
		for _, id := range ids {
			if seen[id] {
				b.report.violate("tick %d: relic %v is in two places", b.w.Tick(), id)
			}
			seen[id] = true
		}
	}
}
