package wigroup

import (
	"iter"
	"slices"
)

// Hold is one reason for a group to be loaded.
type Hold struct {
	group  *Group // nil once released
	reason string
	index  int // in group.holds
	pins   int // 1 if it keeps the ancestors loaded too
}

// Hold keeps g and its ancestors loaded until the Hold is released. It starts
// a load, or rescues them if they are only preparing to unload. If g is already
// Unloading, it loads again once it has gone.
func (g *Group) Hold(reason string) *Hold { return g.hold(reason, 1) }

// HoldForOwner keeps g loaded only as long as its parent stays. It is the hold
// that an item takes on a group of its own, which must not keep that item loaded.
func (g *Group) HoldForOwner(reason string) *Hold { return g.hold(reason, 0) }

func (g *Group) hold(reason string, pins int) *Hold {
	if g.gone {
		panic("wigroup: hold on " + g.Path() + ", which has left the tree")
	}
	h := &Hold{group: g, reason: reason, index: len(g.holds), pins: pins}
	g.holds = append(g.holds, h)
	g.heldAgain = true
	g.addPins(pins)
	g.updateAndPrune()
	return h
}

// Release ends the hold. Releasing it again does nothing.
func (h *Hold) Release() {
	g := h.group
	if g == nil {
		return
	}
	h.group = nil
	last := len(g.holds) - 1
	g.holds[h.index], g.holds[last].index = g.holds[last], h.index
	g.holds[last] = nil
	g.holds = g.holds[:last]
	g.addPins(-h.pins)
	g.updateAndPrune()
}

// Group returns the group held, or nil after Release.
func (h *Hold) Group() *Group { return h.group }

// Reason returns the words that the hold was taken with.
func (h *Hold) Reason() string { return h.reason }

// KeepsAncestors reports whether it was taken by Hold rather than HoldForOwner.
func (h *Hold) KeepsAncestors() bool { return h.pins > 0 }

// Holds yields the holds on g itself. The tree must not change meanwhile.
func (g *Group) Holds() iter.Seq[*Hold] { return slices.Values(g.holds) }

func (g *Group) addPins(n int) {
	for ; g != nil && n != 0; g = g.parent {
		g.pins += n
	}
}
