package wigroup

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/worlditem"
)

// Group is a set of items that load and unload together.
type Group struct {
	tree     *Tree
	key      Key
	label    string
	parent   *Group
	children []*Group
	index    int // among its siblings
	depth    int
	gone     bool // no longer in the tree

	state     LoadState
	holds     []*Hold
	pins      int  // holds here or below that keep ancestors loaded
	leaving   bool // asked to unload, or beneath a group that is
	heldAgain bool // held anew since it last began to load or unload

	members      []worlditem.Handle
	waiting      []worlditem.Handle // in order of arrival; zero where one has left
	waitingFrom  int
	waitingCount int
	names        names
}

// Key returns the group's lasting name.
func (g *Group) Key() Key { return g.key }

// Label returns the last part of its Path.
func (g *Group) Label() string { return g.label }

// State returns its LoadState.
func (g *Group) State() LoadState { return g.state }

// Parent returns the group above it, or nil.
func (g *Group) Parent() *Group { return g.parent }

// Depth returns the number of groups above it.
func (g *Group) Depth() int { return g.depth }

// Removed reports whether it has left its tree, after which it must not be used.
func (g *Group) Removed() bool { return g.gone }

// Children yields the groups directly below. The tree must not change meanwhile.
func (g *Group) Children() iter.Seq[*Group] { return slices.Values(g.children) }

// Subtree yields g and every group below it, parents first.
func (g *Group) Subtree() iter.Seq[*Group] {
	return func(yield func(*Group) bool) { g.walk(yield) }
}

func (g *Group) walk(yield func(*Group) bool) bool {
	if !yield(g) {
		return false
	}
	for _, child := range g.children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Within reports whether g is top or lies beneath it.
func (g *Group) Within(top *Group) bool {
	for g != nil && g.depth > top.depth {
		g = g.parent
	}
	return g == top
}

// Path joins the labels from its root down, such as "Town1/Inn". It is for
// people: kinship is decided by Within, never by comparing paths.
func (g *Group) Path() string {
	labels := make([]string, g.depth+1)
	for ; g != nil; g = g.parent {
		labels[g.depth] = g.label
	}
	return strings.Join(labels, "/")
}

// UnloadRequested reports whether nothing holds g. A hold beneath it counts,
// unless it is a HoldForOwner.
func (g *Group) UnloadRequested() bool { return len(g.holds) == 0 && g.pins == 0 }

// Leaving reports whether g, or a group above it, has been asked to unload.
func (g *Group) Leaving() bool { return g.leaving }

// FinishLoading makes a Loading group Loaded, and names the items still waiting.
// If an unload was requested meanwhile, it goes on to PreparingToUnload.
func (g *Group) FinishLoading() {
	g.become(Loaded)
	for g.waitingCount > 0 {
		g.Admit()
	}
	g.updateState()
}

// CanBeginUnloading reports whether g is PreparingToUnload with nothing in
// memory beneath it.
func (g *Group) CanBeginUnloading() bool {
	return g.state == PreparingToUnload &&
		!slices.ContainsFunc(g.children, func(c *Group) bool { return !c.state.Absent() })
}

// BeginUnloading takes g past the point of no return. CanBeginUnloading must be true.
func (g *Group) BeginUnloading() {
	if !g.CanBeginUnloading() {
		panic("wigroup: " + g.Path() + " cannot begin unloading")
	}
	g.heldAgain = false
	g.become(Unloading)
}

// FinishUnloading makes an Unloading group Unloaded; its items must have been
// removed. If it was held meanwhile, it goes on to Loading.
func (g *Group) FinishUnloading() {
	if len(g.members) > 0 {
		panic("wigroup: " + g.Path() + " still has items")
	}
	g.members, g.names = nil, nil
	g.tree.recent = recentBases{}
	g.become(Unloaded)
	g.updateState()
	g.prune()
}

func (g *Group) become(next LoadState) {
	from := g.state
	if !from.CanBecome(next) {
		panic(fmt.Sprintf("wigroup: %s cannot go from %v to %v", g.Path(), from, next))
	}
	g.state = next
	g.tree.notify(g, from)
}

func (g *Group) hostsChildren() bool { return g.state == Loading || g.state.Usable() }

// updateState brings g's state in line with the holds, given that its parent's is,
// and passes any news down.
func (g *Group) updateState() {
	was, from := g.leaving, g.state
	g.leaving = g.UnloadRequested() || g.parent != nil && g.parent.leaving

	switch {
	case from == Loaded && g.leaving:
		g.become(PreparingToUnload)
	case from == PreparingToUnload && !g.leaving:
		g.become(Loaded)
	case from.Absent() && g.shouldLoad():
		g.heldAgain = false
		g.become(Loading)
	}

	if g.leaving != was || from.Absent() && g.state == Loading {
		for _, child := range g.children {
			child.updateState()
			g.tree.notify(child, child.state)
		}
	}
}

// shouldLoad reports whether an absent group is due to load. One that an
// ancestor's unloader took down stays down, although its owner still holds it,
// until the unload is cancelled or a new hold asks for it.
func (g *Group) shouldLoad() bool {
	return !g.UnloadRequested() && (!g.leaving || g.heldAgain) && (g.parent == nil || g.parent.hostsChildren())
}

// updateAndPrune settles g's ancestors, root first, and then g.
func (g *Group) updateAndPrune() {
	g.updateFromRoot()
	g.prune()
}

func (g *Group) updateFromRoot() {
	if g == nil {
		return
	}
	g.parent.updateFromRoot()
	g.updateState()
	g.tree.notify(g, g.state)
}
