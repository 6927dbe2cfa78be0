package world

import (
	"context"
	"fmt"
)

// Board has the item ride on a carrier, whose kind must have Carries set. It keeps its
// offset from now on, and MoveTo moves it about the deck.
//
// Any item but an avatar moves into the carrier's default child group. An avatar stays
// its player's own. It must be within the carrier's radius or bounds, and alights if it
// leaves them. A player who logs out aboard returns aboard, wherever the carrier has gone.
func (i Item) Board(carrier Item) error {
	it, err := i.writable()
	on := carrier.live()
	switch {
	case err != nil:
	case on == nil || carrier.w != i.w:
		err = ErrStale
	case !on.Kind().Carries:
		err = fmt.Errorf("the kind %q does not have Carries set", on.Kind().Name)
	case it.Avatar() == nil:
		err = i.MoveInto(carrier.ChildGroup(""))
	default:
		err = i.w.items.Board(it, on)
		if err == nil {
			i.w.actions.Track(on)
		}
	}
	if err != nil {
		return fmt.Errorf("board %v: %w", carrier, err)
	}
	return nil
}

// Alight has the item leave its carrier, where it stands. It does nothing if it has none.
func (i Item) Alight() error {
	it, err := i.writable()
	switch {
	case err != nil || it.Seat() == nil:
		return err
	case it.Avatar() == nil:
		return i.MoveInto(GroupKey{})
	}
	i.w.items.Alight(it)
	return nil
}

// Carrier returns what the item rides on. That is stale, but has its ID, while it is loading.
func (i Item) Carrier() (carrier Item, ok bool) {
	it := i.live()
	if it == nil || it.Seat() == nil {
		return Item{}, false
	}
	if on := i.w.items.CarrierOf(it); on != nil {
		return i.w.itemOf(on), true
	}
	return Item{w: i.w, id: it.Seat().Carrier}, true
}

// carrierSearch is how a viewer finds a carrier that has gone on without it: while
// its player was logged out, or by another owner's leap.
type carrierSearch struct {
	carrier ID
	lookup  *Lookup
	retryAt int64 // the frame
}

// seekCarrier takes the search a step further, and reports whether it waits for an answer.
func (v *Viewer) seekCarrier() (waiting bool) {
	s := &v.search
	carrier, rides := v.avatar.Carrier()
	if !rides || carrier.Live() || carrier.id != s.carrier {
		*s = carrierSearch{carrier: carrier.id}
	}
	if !rides || carrier.Live() || v.w.clock.Frame < s.retryAt {
		return false
	}
	if s.lookup == nil {
		s.lookup = v.w.Lookup(carrier.id)
	}
	switch found := s.lookup.Result(); {
	case found.Status == StatusSearching:
		return true
	case found.Err != nil, found.Status == StatusUntouched:
	case found.Status == StatusHeld, found.Status == StatusGone, found.Status == StatusUnknown:
		v.w.items.Alight(v.avatar.live())
	default:
		v.w.items.CatchUp(v.avatar.live(), found.Item.Pos)
	}
	s.lookup, s.retryAt = nil, v.w.clock.FrameIn(1)
	return false
}

// awaitCarrier blocks until a returning player is where their carrier has got to.
func (v *Viewer) awaitCarrier(ctx context.Context) error {
	if !v.seekCarrier() {
		return nil
	}
	return v.w.runUntil(ctx, false, func() (done, idle bool, err error) {
		return !v.seekCarrier() || !v.w.saver.LookingUp(), true, nil
	})
}
