package behaviour

import (
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// A far action is one that waits in the queue, and so in every commit, until its target has been found.

// MaxFarActions bounds those that wait in one world.
const MaxFarActions = 1 << 12

// Finder loads what it takes to reach an item.
type Finder interface {
	// Find says how far it has got. It keeps what it has loaded for as long as it is asked in every frame.
	Find(id worlditem.ID, via []wigroup.Key) Found
}

// Found is the answer to a Find. If it is zero, the item is live.
type Found struct {
	// Searching is set while there is no answer, and NextTick too if none can come before a tick has run.
	Searching, NextTick bool
	// Holder is the owned item that holds it, at some depth.
	Holder *live.Item
	// Elsewhere is a group that leads to it, and that only another player can load.
	Elsewhere wigroup.Key
	Err       error
}

// SendFar is Send for an item that need not be live. Via has groups in which to look for it.
func (q *Actions) SendFar(from Call, target worlditem.ID, via []wigroup.Key, args any) worlditem.ID {
	a := q.newActionFrom(from, target, args)
	a.Far, a.Via = true, slices.Clone(via)
	if a.err == nil {
		a.err = q.checkFar(&a)
	}
	if a.err != nil {
		a.Far, a.Via = false, nil
	}
	if !q.forward(&a) {
		q.enqueue(a)
	}
	return a.ID
}

func (q *Actions) checkFar(a *action) error {
	if q.far >= MaxFarActions {
		return fmt.Errorf("action %q: %w: %d may be on their way at once", a.Name, fault.ErrLimit, MaxFarActions)
	}
	if len(a.Via) > 2*live.MaxDepth {
		return fmt.Errorf("action %q: %w: an address may have %d groups", a.Name, fault.ErrLimit, 2*live.MaxDepth)
	}
	for _, key := range a.Via {
		if err := key.Check(); err != nil {
			return fmt.Errorf("action %q: its address: %w", a.Name, err)
		}
	}
	return nil
}

// find looks for the target of any action. All but a far one are ready as they are.
func (q *Actions) find(a *action) Found {
	if !a.Far || a.Name == "" || a.err != nil {
		return Found{}
	}
	if _, remote := q.remoteGroup(a.Target); remote {
		return Found{}
	}
	return q.Finder.Find(a.Target, a.Via)
}

// Pursue looks for the targets of the far actions. It reports whether a tick would
// deliver any action, and whether one waits for a group or for the profile.
func (q *Actions) Pursue() (ready, searching bool) {
	if q.far == 0 {
		return len(q.queue) > 0, false
	}
	for i := range len(q.queue) { // hooks may add to it
		a := q.queue[i]
		if found := q.find(&a); found.Searching && !found.NextTick {
			searching = true
		} else {
			ready = true
		}
	}
	return ready, searching
}

// deliverFar acts on what has been found of a target that is not live.
func (q *Actions) deliverFar(a *action, found Found) {
	switch {
	case found.Err != nil:
		a.err = fmt.Errorf("action %q: %w", a.Name, found.Err)
		q.deliver(a)
	case found.Holder != nil:
		if !q.runner.Reach(found.Holder, a.Target, func() { q.deliver(a) }) {
			q.deliver(a) // the hooks of what it lay in have done away with it
		}
	case q.items.AlwaysOurs(found.Elsewhere): // it is delivered, and answered, when that player returns
		q.runner.cfg.Post(seam.Post{Group: found.Elsewhere, Action: a.Action})
	case a.Origin.Hops >= maxHops:
		a.err = fmt.Errorf("action %q: item %v has changed owner too often to be reached", a.Name, a.Target)
		q.deliver(a)
	default:
		q.dispatch(a, found.Elsewhere)
	}
}
