package wake

import (
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/live"
)

// approach gets one group loaded, with all that it lies within.
type approach struct {
	key    wigroup.Key
	reason string
	hold   *wigroup.Hold

	// It has failed if either of these is set. Elsewhere is as behaviour.Found has it.
	err       error
	elsewhere wigroup.Key
	// nextTick is set if it can get no further until the tick after askedAt.
	nextTick bool
	askedAt  int64
}

// step reports whether the group has loaded, or the approach has failed.
func (a *approach) step(f *Finder) bool {
	if a.hold == nil && a.err == nil && a.elsewhere.IsZero() {
		a.takeHold(f)
	}
	if a.hold == nil {
		return a.err != nil || !a.elsewhere.IsZero()
	}
	g := f.cfg.Items.Group(a.key)
	if g.State().Usable() && !f.cfg.Loads.Loading(g) {
		a.err = nil
		return true
	}
	a.err = f.cfg.Loads.Err(g)
	return a.err != nil
}

// group returns the group, if step has found it loaded.
func (a *approach) group(f *Finder) *live.Group {
	if a.hold == nil || a.err != nil {
		return nil
	}
	return f.cfg.Items.Group(a.key)
}

func (a *approach) takeHold(f *Finder) {
	hold := func() {
		var g *live.Group
		if g, a.err = f.cfg.Items.Ensure(a.key); a.err == nil {
			a.hold = g.Hold(a.reason)
		}
	}
	switch a.key.Class {
	case wigroup.Player:
		if g := f.cfg.Items.Group(a.key); g != nil && g.Home || slices.Contains(f.cfg.Players(), a.key.Name) {
			hold()
		} else {
			a.elsewhere = a.key
		}
	case wigroup.Child:
		owner := f.find(a.key.Owner, nil, a.reason)
		a.err, a.elsewhere, a.nextTick, a.askedAt = owner.Err, owner.Elsewhere, owner.NextTick, f.cfg.Clock.Tick
		switch {
		case owner.Holder != nil:
			if !f.cfg.Scripts.Reach(owner.Holder, a.key.Owner, hold) {
				hold() // for its error
			}
		case !owner.Searching && a.err == nil && a.elsewhere.IsZero():
			hold()
		}
	default:
		hold()
	}
}

func (a *approach) release() {
	if a.hold != nil {
		a.hold.Release()
		a.hold = nil
	}
}
