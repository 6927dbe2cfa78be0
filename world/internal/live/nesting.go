package live

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/worlditem"
)

// An item lies within the owner of its group, and within whatever holds it as a
// StackItem. Nothing may lie within itself, since nobody could then reach it.

// Place returns the group that an item is in, or is on its way to.
func (it *Item) Place() wigroup.Key {
	if bound := it.readExtra().boundFor; bound != nil {
		return *bound
	}
	return it.group.Key()
}

// CheckOutside returns an error unless a group is known to lie outside every item that matches.
func (t *Table) CheckOutside(key wigroup.Key, matches func(worlditem.ID) bool) error {
	for depth := 0; key.Class == wigroup.Child; depth++ {
		if matches(key.Owner) || depth > 2*MaxDepth { // mirrors that lag can seem to be in a cycle
			return fmt.Errorf("item %v: %w", key.Owner, fault.ErrCycle)
		}
		owner := t.Find(key.Owner)
		if owner == nil { // it was taken, and where it is now is not known
			return fmt.Errorf("the owner of group %v is %w", key, fault.ErrNotLoaded)
		}
		key = owner.Place()
	}
	return nil
}

// Rooted reports whether all the items that a group lies within are live.
func (t *Table) Rooted(key wigroup.Key) bool {
	return t.CheckOutside(key, func(worlditem.ID) bool { return false }) == nil
}

// CheckCargo returns an error unless an item can safely be handed some encoded
// values: it must not lie within any StackItem among them.
func (t *Table) CheckCargo(to *Item, values []byte) error {
	if to.Place().Class != wigroup.Child {
		return nil
	}
	owners := mayOwnGroups(values)
	if len(owners) == 0 {
		return nil
	}
	return t.CheckOutside(to.Place(), func(id worlditem.ID) bool { return slices.Contains(owners, id) })
}

// mayOwnGroups returns the items among some values, at any depth, that can have child groups.
func mayOwnGroups(values []byte) (ids []worlditem.ID) {
	codec.FindItems(values, worlditem.ID{}, func(row codec.Row, _ worlditem.ID) {
		if row.Indexed() {
			ids = append(ids, row.ID())
		}
	})
	return ids
}

// Destroy takes an item out of the profile for good, with what is stacked in it.
// The caller frees it, and then destroys its Contents.
func (t *Table) Destroy(it *Item) {
	if it.is(mirror) {
		return
	}
	t.touch(it)
	t.unrecord(it, true)
	// The commit spares those that the game has put elsewhere by then.
	doomed := slices.DeleteFunc(mayOwnGroups(t.encodeScripts(it)), t.Owned)
	if it.Indexed() {
		doomed = append(doomed, it.id)
	}
	for _, id := range doomed {
		t.cfg.Changes.Destroy(id)
		t.marks.destroyed = true
	}
}

// Contents marks the child groups of a destroyed item as Void, and yields the live items that go with it.
func (t *Table) Contents(owner worlditem.ID) iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		var inside []worlditem.Handle
		for _, g := range t.children[owner] {
			g.void = true
			inside = append(inside, g.Everyone()...)
		}
		for _, h := range append(inside, t.moves.emigrants...) {
			if it := t.Resolve(h); it != nil && it.Place().Owner == owner && !yield(it) {
				return
			}
		}
	}
}

// Revive offers reload each Void group whose owner is back, as after a crash of the peer that had
// destroyed it. The group stops being Void once that returns true.
func (t *Table) Revive(reload func(*Group) bool) {
	t.revived = slices.DeleteFunc(t.revived, func(g *Group) bool {
		if !g.void || g.Removed() || t.Find(g.key.Owner) == nil {
			return true
		}
		g.void = !reload(g)
		return !g.void
	})
}

// TakeOrphans returns the items that have groups in memory but are not live, if
// something has been destroyed since the last call. They may have been inside it.
func (t *Table) TakeOrphans() (owners []worlditem.ID) {
	if !t.marks.destroyed {
		return nil
	}
	t.marks.destroyed = false
	for id, groups := range t.children {
		if !groups[0].void && t.Find(id) == nil {
			owners = append(owners, id)
		}
	}
	slices.SortFunc(owners, worlditem.ID.Compare)
	return owners
}

func (t *Table) noteFilled(g *Group) {
	if g.key.Class == wigroup.Child && !g.filled {
		g.filled = true
		t.marks.filled = append(t.marks.filled, g.key)
	}
}

// TakeFilled passes visit each child group in memory once an item in it has first changed, even through visit.
func (t *Table) TakeFilled(visit func(wigroup.Key)) {
	for m := &t.marks; len(m.filled) > 0; m.filled = m.filled[1:] {
		visit(m.filled[0])
	}
}

// GroupsOf yields those of an item's child groups that are in memory.
func (t *Table) GroupsOf(owner worlditem.ID) iter.Seq[wigroup.Key] {
	return func(yield func(wigroup.Key) bool) {
		for _, g := range t.children[owner] {
			if !yield(g.Key()) {
				return
			}
		}
	}
}

// VerifyNesting returns an error if an owned item lies within itself, as far as the live items tell.
func (t *Table) VerifyNesting() error {
	within := make(map[worlditem.ID]worlditem.ID)
	for it := range t.All() {
		if owner := it.Place().Owner; !owner.IsZero() && !it.is(mirror) {
			within[it.id] = owner
			for _, held := range mayOwnGroups(t.encodeScripts(it)) {
				within[held] = it.id
			}
		}
	}
	for _, start := range slices.SortedFunc(maps.Keys(within), worlditem.ID.Compare) {
		id := within[start]
		for steps := 0; !id.IsZero() && id != start && steps < len(within); steps++ {
			id = within[id]
		}
		if id == start {
			return fmt.Errorf("item %v: %w", id, fault.ErrCycle)
		}
	}
	return nil
}
