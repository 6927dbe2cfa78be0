package live

import (
	"fmt"
	"iter"
	"slices"

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/worlditem"
)

// MaxDepth bounds how deeply groups nest.
const MaxDepth = 2048

// Group is a group of the tree, with what the Table knows of it besides.
type Group struct {
	*wigroup.Group
	// Limits is how far a chunk's items may stray.
	Limits worlditem.Rect
	// Owner is the item that a child group belongs to, as it was last seen.
	Owner Owner
	// Carried is set if its items move with that one.
	Carried bool
	// Home is set for the group of a player of this world.
	Home bool

	// Owned is set while this peer has its lease, and Watched while others mirror it.
	Owned, Watched bool
	// Peer and PeerName say who has the lease. They are empty in solo play.
	Peer, PeerName string

	key      wigroup.Key // Key, to read in place: copying it for each item stalls the processor
	void     bool
	filled   bool          // an item in it has changed; see TakeFilled
	arrivals *wigroup.Hold // for the items that moved in while it was absent
	waiters  []Newcomer
	left     map[worlditem.ID]bool // nil unless it is being read
	reading  bool
}

// Owner is world.Owner, which converts from it.
type Owner struct {
	ID    worlditem.ID
	Kind  string
	Pos   worlditem.Pos
	Props worlditem.Props
}

// AsOwner describes an item to the Source of its child groups. A carrier is
// described where it was authored, so that its cargo's offsets are always the same.
func (it *Item) AsOwner() Owner {
	if it.kind.Carries {
		return Owner{it.id, it.kind.Name, *it.extra.start, it.Props()}
	}
	return Owner{it.id, it.kind.Name, it.pos, it.Props()}
}

// Present reports whether g is in use or on its way in.
func (g *Group) Present() bool { return g.State().Usable() || g.State() == wigroup.Loading }

// Void reports whether g's owner has been destroyed.
func (g *Group) Void() bool { return g.void }

// Everyone returns a copy of the list of g's items, and maybe some that have left.
func (g *Group) Everyone() []worlditem.Handle {
	handles := slices.Clone(g.Items())
	for _, c := range g.waiters {
		handles = append(handles, c.Handle)
	}
	return handles
}

// Tree returns the tree, to observe and walk. Groups enter it through Ensure.
func (t *Table) Tree() *wigroup.Tree { return &t.tree }

// Group returns a group that is in the tree, or nil.
func (t *Table) Group(key wigroup.Key) *Group { return t.groups[key] }

// Groups yields the groups, parents first. The tree must not change meanwhile.
func (t *Table) Groups() iter.Seq[*Group] {
	return func(yield func(*Group) bool) {
		for root := range t.tree.Roots() {
			for g := range root.Subtree() {
				if !yield(t.groups[g.Key()]) {
					return
				}
			}
		}
	}
}

// Receiving returns a group if it is ours and in memory, and so can take live items.
func (t *Table) Receiving(key wigroup.Key) *Group {
	if g := t.groups[key]; g != nil && g.Present() && g.Owned && t.UnsureOwner(key) == nil {
		return g
	}
	return nil
}

// UnsureOwner returns the owner of a child group if that is a mirror which the profile may
// not know of. What enters the group must then go by way of that item.
func (t *Table) UnsureOwner(key wigroup.Key) *Item {
	if key.Class == wigroup.Child {
		if owner := t.Find(key.Owner); owner != nil && owner.is(mirror) && !owner.Indexed() {
			return owner
		}
	}
	return nil
}

// AlwaysOurs reports whether a group is this peer's without being claimed.
func (t *Table) AlwaysOurs(key wigroup.Key) bool { return t.cfg.AlwaysOurs(key) }

// Ours reports whether a group is this peer's, or will be as soon as it is wanted.
func (t *Table) Ours(key wigroup.Key) bool { return t.cfg.AlwaysOurs(key) || t.Receiving(key) != nil }

// Ensure returns a group, adding it to the tree if need be. The caller must hold it.
func (t *Table) Ensure(key wigroup.Key) (*Group, error) {
	owner, err := t.OwnerOf(key)
	if err != nil {
		return nil, err
	}
	if owner == nil {
		return t.EnsureRoot(key), nil
	}
	t.Track(owner) // so that destroying it takes its groups along
	if g := t.groups[key]; g != nil {
		return g, nil
	}
	label := t.Name(owner).String()
	if key.Name != "" {
		label += ":" + key.Name
	}
	g := &Group{Group: t.tree.Ensure(key, owner.group.Group, label), key: key, Owner: owner.AsOwner(), Carried: owner.kind.Carries, Owned: t.cfg.AlwaysOurs(key)}
	t.groups[key] = g
	t.children[key.Owner] = append(t.children[key.Owner], g)
	return g, nil
}

// EnsureRoot is Ensure for a sound key that has no owner.
func (t *Table) EnsureRoot(key wigroup.Key) *Group {
	g := t.groups[key]
	if g == nil {
		g = &Group{Group: t.tree.Ensure(key, nil, key.String()), key: key, Owned: t.cfg.AlwaysOurs(key)}
		if cells := t.cfg.Catalog.Grid; key.Class == wigroup.Chunk {
			g.Limits = cells.Bounds(key).Grow(cells.Margin(key.Level))
		} else if key.Class == wigroup.Player {
			t.players = append(t.players, g)
		}
		t.groups[key] = g
	}
	return g
}

// OwnerOf checks that a group can be used, and returns its owner if it has one.
func (t *Table) OwnerOf(key wigroup.Key) (*Item, error) {
	if err := key.Check(); err != nil {
		return nil, err
	}
	if levels := t.cfg.Catalog.Grid.Levels; key.Class == wigroup.Chunk && int(key.Level) >= levels {
		return nil, fmt.Errorf("group %v: the world has only %d levels", key, levels)
	}
	if key.Class == wigroup.Road {
		return nil, fmt.Errorf("group %v has travellers, and cannot be loaded", key)
	}
	if key.Class != wigroup.Child {
		return nil, nil
	}
	owner := t.Find(key.Owner)
	switch {
	case owner == nil:
		return nil, fmt.Errorf("the owner of group %v is %w", key, fault.ErrNotLoaded)
	case owner.kind.Transient && !owner.Indexed():
		return nil, fmt.Errorf("the owner of group %v is transient, and so can have none", key)
	case owner.group.Depth() >= MaxDepth:
		return nil, fmt.Errorf("group %v would be nested over %d deep", key, MaxDepth)
	}
	return owner, nil
}

// Disown notes that a group's lease has been given back, or lost.
func (t *Table) Disown(g *Group) { g.Owned, g.Watched = t.cfg.AlwaysOurs(g.Key()), false }

func (t *Table) forgetRemoved(c wigroup.Change) {
	if !c.Group.Removed() {
		return
	}
	key := c.Group.Key()
	delete(t.groups, key)
	if key.Class == wigroup.Player {
		t.players = slices.DeleteFunc(t.players, func(g *Group) bool { return g.Group == c.Group })
	}
	if key.Class != wigroup.Child {
		return
	}
	t.children[key.Owner] = slices.DeleteFunc(t.children[key.Owner], func(g *Group) bool { return g.Group == c.Group })
	if len(t.children[key.Owner]) == 0 {
		delete(t.children, key.Owner)
	}
}

// AdoptChildren hangs an item's groups from the group that it is now in.
func (t *Table) AdoptChildren(it *Item) {
	if len(t.children[it.id]) == 0 || !it.group.Present() {
		return
	}
	for _, g := range slices.Clone(t.children[it.id]) {
		if g.void && !t.AlwaysOurs(g.key) {
			t.revived = append(t.revived, g)
		}
		switch {
		case g.Removed():
		case it.group.Within(g.Group):
			// The item's new group still hangs beneath g: that group's owner has left g,
			// but waits for another to load, and so has yet to take its groups along.
			t.adopters = append(t.adopters, it.handle)
		default:
			g.MoveUnder(it.group.Group)
		}
	}
}

// AdoptAgain retries the adoptions that had to wait.
func (t *Table) AdoptAgain() {
	n := len(t.adopters)
	for i := range n {
		if it := t.Resolve(t.adopters[i]); it != nil && !slices.Contains(t.adopters[:i], it.handle) {
			t.AdoptChildren(it)
		}
	}
	t.adopters = paged.DropFirst(t.adopters, n)
}
