package behaviour

import (
	"errors"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/worlditem"
)

// Departure returns the tick at which an item would set out. In a hook that is
// late it is the tick at which that was due, so that a schedule does not drift.
func (r *Runner) Departure(it *live.Item) int64 { return r.cfg.Clock.Tick - r.Late(it.Handle()) }

// StartJourney sets an item out on a sound journey, in place of any that it is on.
func (r *Runner) StartJourney(it *live.Item, j *worlditem.Journey) error {
	if it.Transient() {
		return errors.New("a transient item ends when it leaves the loaded land, and so can make no journey")
	}
	if !live.OnGround(it.Place()) {
		if err := r.items.MoveInto(it, wigroup.Key{}); err != nil {
			return err
		}
	}
	r.items.SetJourney(it, j)
	r.arm(it)
	return nil
}

// Halt ends an item's journey where it stands, if it is on one.
func (r *Runner) Halt(it *live.Item) {
	if it.Journey() != nil {
		r.items.SetJourney(it, nil)
		r.arm(it)
	}
}

func (r *Runner) arrive(it *live.Item) {
	j := it.Journey()
	r.Halt(it)
	r.items.MoveTo(it, j.Destination())
	r.counts.Arrivals++
	r.whileFiring(it, worlditem.Timer{Due: j.End(), Wake: true}, func() { r.Call(it, catalog.OnJourneyEnd) })
}

// SendAway takes an item out of memory and out of its group, after its last hooks.
// A traveller goes on its way, and any other item to where it stands.
func (r *Runner) SendAway(it *live.Item) {
	if r.CallLastHooks(it, catalog.OnUnload) {
		r.Review()
		r.sendAway(it)
	}
}

func (r *Runner) sendAway(it *live.Item) {
	to, bound := r.items.Destination(it)
	wake := nextWake(it)
	s := r.items.Withdraw(it, false)
	r.Remove(it, event.Streamed)
	switch {
	case s.Journey != nil:
		r.Far.Park(&s, wake)
	case bound:
		r.Put(to, &s, event.Stacked)
	default:
		r.Put(r.cfg.Catalog.ChunkFor(&s), &s, event.Streamed)
	}
}
