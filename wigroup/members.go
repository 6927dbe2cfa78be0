package wigroup

import (
	"slices"

	"github.com/hinterland/hinterland/worlditem"
)

// membership is an item's place in its group.
type membership struct {
	name    worlditem.Name // only a wish while it waits
	index   uint32         // in members, or in waiting
	waiting bool
}

// Add puts a new item into g, under the name it wants or, if that is taken, the
// lowest free number. Unless g is usable the item waits instead, so that it
// cannot take a name that a saved item is about to claim; Add then returns false.
func (g *Group) Add(item worlditem.Handle, want worlditem.Name) bool {
	if !g.state.Usable() {
		g.wait(item, want)
		return false
	}
	g.addMember(item, g.claim(want))
	return true
}

// Expect makes room for some more items.
func (g *Group) Expect(items int) { g.members = slices.Grow(g.members, items) }

// Restore puts a saved item back into g under its own name. If that is taken,
// it is treated as new.
func (g *Group) Restore(item worlditem.Handle, name worlditem.Name) bool {
	if !g.ordinalsOf(name.Base).take(name.Ordinal) {
		return g.Add(item, name)
	}
	g.addMember(item, name)
	return true
}

// Admit names the item that has waited longest, and returns it. Call it once
// the saved items are restored, to spread the work of FinishLoading over frames.
func (g *Group) Admit() (item worlditem.Handle, ok bool) {
	for g.waitingCount > 0 {
		item = g.waiting[g.waitingFrom]
		g.waitingFrom++
		if item != (worlditem.Handle{}) {
			g.stopWaiting()
			g.addMember(item, g.claim(g.tree.Name(item)))
			return item, true
		}
	}
	return worlditem.Handle{}, false
}

// Remove takes one of g's items out, and frees its name.
func (g *Group) Remove(item worlditem.Handle) {
	s := g.tree.memberships.At(item.Slot)
	if s.waiting {
		g.waiting[s.index] = worlditem.Handle{}
		g.stopWaiting()
		*s = membership{}
		g.prune()
		return
	}
	last := len(g.members) - 1
	moved := g.members[last]
	g.members[s.index], g.tree.memberships.At(moved.Slot).index = moved, s.index
	g.members = g.members[:last]
	g.ordinalsOf(s.name.Base).free(s.name.Ordinal)
	*s = membership{}
}

// Items returns the items that have names. The slice is g's own, and is good
// until g next changes.
func (g *Group) Items() []worlditem.Handle { return g.members }

// Waiting returns the number of items that wait for g to load.
func (g *Group) Waiting() int { return g.waitingCount }

// Name returns the name of an item in one of t's groups. That of an item that
// is waiting may yet change.
func (t *Tree) Name(item worlditem.Handle) worlditem.Name { return t.memberships.At(item.Slot).name }

// Waits reports whether an item in one of t's groups is waiting for it to load.
func (t *Tree) Waits(item worlditem.Handle) bool { return t.memberships.At(item.Slot).waiting }

func (g *Group) addMember(item worlditem.Handle, name worlditem.Name) {
	*g.tree.memberships.At(item.Slot) = membership{name: name, index: uint32(len(g.members))}
	g.members = append(g.members, item)
}

func (g *Group) wait(item worlditem.Handle, want worlditem.Name) {
	*g.tree.memberships.At(item.Slot) = membership{name: want, index: uint32(len(g.waiting)), waiting: true}
	g.waiting = append(g.waiting, item)
	g.waitingCount++
}

func (g *Group) stopWaiting() {
	g.waitingCount--
	if g.waitingCount == 0 {
		g.waiting, g.waitingFrom = nil, 0
	}
}
