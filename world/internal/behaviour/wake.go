package behaviour

import (
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// MaxWakes bounds those of one item.
const MaxWakes = 256

// Far looks after what is out of sight.
type Far interface {
	// Note tells of something in a group that is not, or soon will not be, in memory.
	Note(record.Wake)
	// NoteHidden is Note for an item that the content layers hide. Its wake waits until they change.
	NoteHidden(record.Wake)
	// Horizon returns the tick up to which wakes keep their items loaded.
	Horizon() int64
	// Park takes a traveller that is no longer live, and the tick of its first wake.
	Park(s *worlditem.StackItem, wake int64)
}

// SetWake is SetTimer for one that fires on time while its item is not live.
func (r *Runner) SetWake(it *live.Item, script int, name string, ticks int64) error {
	if it.Transient() {
		return fmt.Errorf("wake %.80q: the item is transient, and ends when it unloads; use After", name)
	}
	replaced, others := FindTimer(it, script, name), 0
	for i, t := range it.Timers() {
		if t.Wake && i != replaced {
			others++
		}
	}
	if others >= MaxWakes {
		return fmt.Errorf("wake %.80q: %w: an item may have %d wakes", name, fault.ErrLimit, MaxWakes)
	}
	r.setTimer(it, script, worlditem.Timer{Name: name, Due: later(r.cfg.Clock.Tick, max(ticks, 1)), Wake: true})
	r.recordOwners(it.Place())
	return nil
}

// nextWake returns the tick of an item's first wake that can fire, or of one that it holds, or codec.Never.
func nextWake(it *live.Item) int64 {
	due := it.HeldWake()
	for _, t := range it.Timers() {
		if t.Wake && canFire(it, t) {
			due = min(due, t.Due)
		}
	}
	return due
}

// WakeRefusal returns an error if an item's wake is too near for it to unload and be back in time.
func (r *Runner) WakeRefusal(it *live.Item) error {
	if !it.HasWake() || it.Mirror() || it.Journey() != nil {
		return nil
	}
	root := it.Group().Group
	for root.Parent() != nil {
		root = root.Parent()
	}
	playerLeft := root.Key().Class == wigroup.Player && !r.items.Group(root.Key()).Home
	if due := nextWake(it); due <= r.Far.Horizon() && !playerLeft {
		return fmt.Errorf("its wake is due at tick %d", due)
	}
	return nil
}

// noteUnloading tells Far of what an item will need its group for.
func (r *Runner) noteUnloading(it *live.Item) {
	w := record.Wake{ID: it.ID(), Group: it.Group().Key(), Due: nextWake(it)}
	if j := it.Journey(); j != nil {
		w.Due, w.Kind, w.Journey = 0, it.Kind().Name, j
	}
	switch {
	case w.Due == codec.Never || !record.Scheduled(w.Group) || it.Mirror():
	case it.Dormant():
		r.Far.NoteHidden(w)
	default:
		r.Far.Note(w)
	}
}

// notePost is noteUnloading for what is sent to a group.
func (r *Runner) notePost(p *seam.Post) {
	var w record.Wake
	var ok bool
	if p.Item != nil {
		w, ok = record.WakeOfItem(p.Group, p.Item)
	} else {
		w, ok = record.WakeOfAction(p.Group, p.Action)
	}
	if ok {
		r.Far.Note(w)
		r.recordOwners(p.Group)
	}
}

// Review follows the wakes that scripts have moved, and the groups that they have changed, since it was last called. It is called between hooks.
func (r *Runner) Review() {
	r.items.Review(func(it *live.Item) {
		r.arm(it)
		if it.HasWake() {
			r.recordOwners(it.Place())
		}
	})
	r.items.TakeFilled(r.recordNestedOwner)
}

// hasWake reports whether an item that is not live has a wake, or holds one that has.
func hasWake(s *worlditem.StackItem) bool {
	return slices.ContainsFunc(s.Timers, func(t worlditem.Timer) bool { return t.Wake }) || codec.NextWakeIn(s.State) != codec.Never
}

// NewID mints the ID of an item or an action. One that is made by a wake, an arrival or a far action tells its cause.
func (r *Runner) NewID() worlditem.ID {
	id := r.cfg.Minter.Next()
	if r.cause.IsZero() {
		return id
	}
	return record.CauseFor(r.cause).Mark(id)
}
