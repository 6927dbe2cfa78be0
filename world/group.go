package world

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/tilemap"
)

// MaxDepth bounds how deeply groups nest.
const MaxDepth = 2048

// group is what the world keeps beside a group of the tree.
type group struct {
	*wigroup.Group
	limits   Rect // how far a chunk's items may stray
	tiles    *tilemap.Chunk
	revision uint64 // of its tiles; 0 until they are known

	load     *load
	err      error // why its last load failed
	failures int
	begun    bool          // something has been read for it since it was last absent
	arrivals *wigroup.Hold // for the items that moved in while it was absent
	waiters  []newcomer
	owner    Owner // of a child group, as it was last seen
	home     bool  // it is the group of a player of this world

	// In co-op: whether it is ours, and then whether others mirror it; and who has it.
	owned, watched bool
	peer, peerName string
	edits          []record.TileEdit

	void bool // its owner is destroyed
}

// present reports whether g is in use or on its way in.
func (g *group) present() bool { return g.State().Usable() || g.State() == wigroup.Loading }

// ensure returns a group, adding it to the tree if need be. The caller must hold it.
func (w *World) ensure(key GroupKey) (*group, error) {
	owner, err := w.ownerOf(key)
	if err != nil {
		return nil, err
	}
	if owner != nil {
		w.track(owner)
	}
	if g := w.groups[key]; g != nil {
		return g, nil
	}
	if owner == nil {
		return w.ensureRoot(key), nil
	}
	label := w.tree.Name(owner.handle).String()
	if key.Name != "" {
		label += ":" + key.Name
	}
	g := &group{Group: w.tree.Ensure(key, owner.group.Group, label), owner: owner.asOwner()}
	w.groups[key], w.children[key.Owner] = g, append(w.children[key.Owner], g)
	return g, nil
}

// ensureRoot is ensure for a sound key that has no owner.
func (w *World) ensureRoot(key GroupKey) *group {
	g := w.groups[key]
	if g == nil {
		g = &group{Group: w.tree.Ensure(key, nil, key.String())}
		if key.Class == wigroup.Chunk {
			g.limits = w.catalog.grid.Bounds(key).Grow(w.catalog.grid.Margin(key.Level))
		}
		w.groups[key] = g
	}
	return g
}

// ownerOf checks that a group can be used, and returns its owner if it has one.
func (w *World) ownerOf(key GroupKey) (*item, error) {
	if err := key.Check(); err != nil {
		return nil, err
	}
	if key.Class == wigroup.Chunk && key.Level > w.catalog.grid.Top() {
		return nil, fmt.Errorf("group %v: the world has only %d levels", key, w.catalog.grid.Levels)
	}
	if key.Class != wigroup.Child {
		return nil, nil
	}
	owner := w.find(key.Owner)
	switch {
	case owner == nil:
		return nil, fmt.Errorf("the owner of group %v is %w", key, ErrNotLoaded)
	case owner.group.Depth() >= MaxDepth:
		return nil, fmt.Errorf("group %v would be nested over %d deep", key, MaxDepth)
	}
	return owner, nil
}

// childrenOf returns a copy of the list of an item's groups that are in the tree.
func (w *World) childrenOf(id ID) []*group { return slices.Clone(w.children[id]) }

// adoptChildren hangs an item's groups from the group that it is now in.
func (w *World) adoptChildren(it *item) {
	if len(w.children[it.id]) == 0 || !it.group.present() {
		return
	}
	for _, g := range w.childrenOf(it.id) {
		switch {
		case g.Removed():
		case it.group.Within(g.Group):
			// It has gone into a group whose own owner has left g, but waits to be
			// let in elsewhere and so has yet to take that group along.
			w.adopters = append(w.adopters, it.handle)
		default:
			g.MoveUnder(it.group.Group)
		}
	}
}

// adoptAgain retries the adoptions that had to wait.
func (w *World) adoptAgain() {
	n := len(w.adopters)
	for i := range n {
		if it := w.resolve(w.adopters[i]); it != nil && !slices.Contains(w.adopters[:i], it.handle) {
			w.adoptChildren(it)
		}
	}
	w.adopters = shrink(w.adopters, n)
}

// everyone returns a copy of the list of g's items, and maybe some that have left.
func (g *group) everyone() []Handle {
	handles := slices.Clone(g.Items())
	for _, c := range g.waiters {
		handles = append(handles, c.handle)
	}
	return handles
}

// groupChanged follows the tree. It must not change it.
func (w *World) groupChanged(c wigroup.Change) {
	if c.From == c.To && !c.Group.Removed() {
		return
	}
	key := c.Group.Key()
	switch g := w.groups[key]; {
	case g.Removed():
		delete(w.groups, key)
		if key.Class == wigroup.Child {
			w.disown(g)
		}
	case c.To == wigroup.Loading:
		w.request(g)
	case c.To == wigroup.Unloading:
		w.abort(g)
		g.err, g.failures = nil, 0
	case c.To == wigroup.Unloaded && g.begun:
		if g.tiles, g.revision, g.begun = nil, 0, false; w.coop != nil {
			w.release(g)
		}
		w.stats.GroupsUnloaded++
		w.emit(Event{Type: GroupUnloaded, Group: key})
	}
}

func (w *World) disown(g *group) {
	owner := g.Key().Owner
	if w.children[owner] = slices.DeleteFunc(w.children[owner], func(c *group) bool { return c == g }); len(w.children[owner]) == 0 {
		delete(w.children, owner)
	}
}

// maxPinned bounds the chunks of one PinArea.
const maxPinned = 1 << 16

// Pin keeps groups loaded for the game, whether or not a viewer is near.
type Pin struct {
	w     *World
	holds []*wigroup.Hold
}

// Pin loads a group and its ancestors, and keeps them until Release. Why shows
// the reason. The owner of a child group must be live.
func (w *World) Pin(key GroupKey, reason string) (*Pin, error) {
	g, err := w.ensure(key)
	if err != nil {
		return nil, err
	}
	return &Pin{w, []*wigroup.Hold{g.Hold(reason)}}, nil
}

// PinArea pins the chunks of every level that touch an area, up to 65,536 of them.
func (w *World) PinArea(space string, area Rect, reason string) (*Pin, error) {
	err := cmp.Or(Pos{Space: space, X: area.Min.X, Y: area.Min.Y}.Check(), Pos{X: area.Max.X, Y: area.Max.Y}.Check())
	if err != nil {
		return nil, fmt.Errorf("pin an area: %w", err)
	}
	grid := w.catalog.grid
	if size := area.Size(); size.X < 0 || size.Y < 0 || (size.X/grid.Size+1)*(size.Y/grid.Size+1) > maxPinned {
		return nil, fmt.Errorf("pin an area: %g by %g is negative, or over %d chunks", size.X, size.Y, maxPinned)
	}
	p := &Pin{w: w}
	for level := range uint8(grid.Levels) {
		for key := range grid.Over(space, level, area) {
			p.holds = append(p.holds, w.ensureRoot(key).Hold(reason))
		}
	}
	return p, nil
}

// Ready reports whether all that is pinned has loaded, with the groups beneath it.
func (p *Pin) Ready() bool {
	return !slices.ContainsFunc(p.holds, func(h *wigroup.Hold) bool { return !loadedThrough(h.Group()) })
}

// Release ends the pin. Releasing it again does nothing.
func (p *Pin) Release() {
	for _, h := range p.holds {
		h.Release()
	}
	p.holds = nil
}

// loadedThrough reports whether g is usable, and nothing beneath it is on its way in.
func loadedThrough(g *wigroup.Group) bool {
	if !g.State().Usable() {
		return false
	}
	for child := range g.Children() {
		if !child.Leaving() && !loadedThrough(child) {
			return false
		}
	}
	return true
}

func (it *item) asOwner() Owner {
	return Owner{ID: it.id, Kind: it.kind.name, Pos: it.pos, Props: it.props()}
}
