// Package wigroup keeps the tree of groups that items live in: who holds each
// group loaded, its LoadState, and the unique names of its items.
//
// Groups never decide anything. A group is wanted while it has a Hold, and
// every other fact follows from the holds: the first one is the request to
// load, and releasing the last is the request to unload, which therefore
// stands until it is honoured or another hold cancels it.
//
// The package does no I/O. Its user watches for groups that become Loading,
// fills them and calls FinishLoading; package unloader takes them down. All of
// a Tree belongs to one goroutine.
package wigroup

import (
	"iter"
	"slices"

	"github.com/hinterland/hinterland/internal/paged"
)

// Tree holds the groups that are in memory or wanted there. The zero Tree is
// empty and ready to use.
type Tree struct {
	groups      map[Key]*Group
	roots       []*Group
	memberships paged.Array[membership] // by handle slot
	observers   []func(Change)
	recent      recentBases
}

// Change tells an observer that a group's state went From one value To another.
// The two are equal when only its requests or its place changed, and both are
// absent states when it has left the tree.
type Change struct {
	Group    *Group
	From, To LoadState
}

// Observe has every Change passed to f as it happens. f must not change the tree.
func (t *Tree) Observe(f func(Change)) { t.observers = append(t.observers, f) }

func (t *Tree) notify(g *Group, from LoadState) {
	for _, f := range t.observers {
		f(Change{g, from, g.state})
	}
}

// Ensure returns the group with the given key, adding it under parent (nil for
// a root) if it is not in the tree. The label is its part of a Path.
//
// A group leaves the tree once it is unloaded and nothing holds it, so keep its
// Key rather than the pointer unless you hold it.
func (t *Tree) Ensure(key Key, parent *Group, label string) *Group {
	if g := t.groups[key]; g != nil {
		return g
	}
	if t.groups == nil {
		t.groups = make(map[Key]*Group)
	}
	g := &Group{tree: t, key: key, label: label, leaving: true}
	t.groups[key] = g
	g.attach(parent)
	return g
}

// Find returns the group with the given key, or nil.
func (t *Tree) Find(key Key) *Group { return t.groups[key] }

// Len returns the number of groups.
func (t *Tree) Len() int { return len(t.groups) }

// Roots yields the groups that have no parent. The tree must not change meanwhile.
func (t *Tree) Roots() iter.Seq[*Group] { return slices.Values(t.roots) }

// siblings returns the list that g is, or is to be, an element of.
func (g *Group) siblings() *[]*Group {
	if g.parent == nil {
		return &g.tree.roots
	}
	return &g.parent.children
}

func (g *Group) attach(parent *Group) {
	g.parent = parent
	list := g.siblings()
	g.index = len(*list)
	*list = append(*list, g)
	for d := range g.Subtree() {
		d.depth = 0
		if d.parent != nil {
			d.depth = d.parent.depth + 1
		}
	}
}

func (g *Group) detach() {
	list := g.siblings()
	last := len(*list) - 1
	moved := (*list)[last]
	(*list)[g.index], moved.index = moved, g.index
	(*list)[last] = nil
	*list = (*list)[:last]
}

// MoveUnder hangs g and its subtree from another parent, as when its owner
// changes group. The new parent must be Loading or usable, and outside g's subtree.
func (g *Group) MoveUnder(parent *Group) {
	old := g.parent
	if old == parent {
		return
	}
	if !parent.hostsChildren() || parent.Within(g) {
		panic("wigroup: cannot move " + g.Path() + " under " + parent.Path())
	}
	g.detach()
	g.attach(parent)
	parent.addPins(g.pins)
	old.addPins(-g.pins)
	parent.updateAndPrune()
	g.updateState()
	g.tree.notify(g, g.state)
	old.updateAndPrune()
}

// prune removes g, and then its ancestors, if nothing needs them.
func (g *Group) prune() {
	for ; g != nil && g.unused(); g = g.parent {
		g.detach()
		delete(g.tree.groups, g.key)
		g.gone = true
		g.tree.notify(g, g.state)
	}
}

func (g *Group) unused() bool {
	return !g.gone && g.state.Absent() && len(g.holds)+len(g.children)+g.waitingCount == 0
}
