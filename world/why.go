package world

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/internal/plain"
	"github.com/hinterland/hinterland/unloader"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/live"
)

// GroupInfo describes a group that is in memory, or wanted there.
type GroupInfo struct {
	Key GroupKey
	// Label is its name for people, within its parent.
	Label string
	Depth int
	State LoadState
	// Items counts its live items, and Waiting those that wait for it to load.
	Items, Waiting int
	// Space and Bounds are a chunk's region, or the bounds of a child group's owner.
	Space  string
	Bounds Rect
	// In co-op, Owner and OwnerName are the ID and name of the peer that has it, and
	// Mirror is set if that is not this one.
	Owner, OwnerName string
	Mirror           bool
	// Err says why its last load failed.
	Err error
}

// UnloaderInfo describes an unload in progress.
type UnloaderInfo struct {
	// Root is the group whose unload was requested, and Depth that which goes next.
	Root  GroupKey
	Depth int
	// BlockedIn is the group that it waits for, if any; BlockedBy is the item
	// there that refuses, if that is the cause.
	BlockedIn GroupKey
	BlockedBy Item
	Reason    string
}

// Groups describes the tree: parents before their children, and siblings by label.
func (w *World) Groups() []GroupInfo {
	infos := make([]GroupInfo, 0, w.items.Tree().Len())
	var visit func(siblings []*wigroup.Group)
	visit = func(siblings []*wigroup.Group) {
		slices.SortFunc(siblings, func(a, b *wigroup.Group) int { return cmp.Compare(a.Label(), b.Label()) })
		for _, g := range siblings {
			infos = append(infos, w.describeGroup(w.items.Group(g.Key())))
			visit(slices.Collect(g.Children()))
		}
	}
	visit(slices.Collect(w.items.Tree().Roots()))
	return infos
}

// LoadState returns a group's state. One that the world has forgotten is Uninitialized.
func (w *World) LoadState(key GroupKey) LoadState {
	if g := w.items.Group(key); g != nil {
		return g.State()
	}
	return wigroup.Uninitialized
}

// ChunkAt names the chunk of a level that contains pos.
func (w *World) ChunkAt(pos Pos, level int) GroupKey {
	return w.catalog.Grid.Key(pos, uint8(min(max(level, 0), w.catalog.Grid.Levels-1)))
}

func (w *World) describeGroup(g *live.Group) GroupInfo {
	key := g.Key()
	info := GroupInfo{Key: key, Label: g.Label(), Depth: g.Depth(), State: g.State(), Items: len(g.Items()), Waiting: g.Waiting(), Err: w.loader.Err(g)}
	info.Owner, info.OwnerName, info.Mirror = g.Peer, g.PeerName, g.Peer != "" && !g.Owned
	if key.Class == wigroup.Chunk {
		info.Space, info.Bounds = key.Name, w.catalog.Grid.Bounds(key)
	} else if owner, ok := w.Item(key.Owner); ok {
		info.Space, info.Bounds = owner.Pos().Space, owner.Bounds()
	}
	return info
}

// Unloaders describes the unloads in progress, oldest first.
func (w *World) Unloaders() []UnloaderInfo {
	var infos []UnloaderInfo
	for u := range w.loader.Unloaders.Unloaders() {
		infos = append(infos, w.describeUnloader(u))
	}
	return infos
}

func (w *World) describeUnloader(u *unloader.Unloader) UnloaderInfo {
	info := UnloaderInfo{Root: u.Root().Key(), Depth: u.Depth()}
	if r := u.Refusal(); r != nil {
		info.BlockedIn, info.BlockedBy, info.Reason = r.Group.Key(), w.itemOf(w.items.Resolve(r.Item)), r.Reason
	}
	return info
}

// Explanation says why a group is in the state that it is in.
type Explanation struct {
	GroupInfo
	// Path is its label with those of its ancestors.
	Path string
	// Holds are the reasons for it to be loaded: its own, and those beneath it that keep it so.
	Holds []HoldInfo
	// Unloader is in charge of unloading it, or nil.
	Unloader *UnloaderInfo
	// Paused is set while streaming waits for the store.
	Paused bool
}

// HoldInfo describes one hold.
type HoldInfo struct {
	// Group is the one held.
	Group  GroupKey
	Reason string
	// Grace is the frames for which a viewer that has left will still hold it, or 0.
	Grace int
}

// Why tells what holds a group loaded, or blocks its unload.
func (w *World) Why(key GroupKey) Explanation {
	g := w.items.Group(key)
	if g == nil {
		return Explanation{GroupInfo: GroupInfo{Key: key, Label: key.String()}, Path: key.String()}
	}
	e := Explanation{GroupInfo: w.describeGroup(g), Path: g.Path(), Paused: w.saver.Paused()}
	for below := range g.Subtree() {
		for h := range below.Holds() {
			if below == g.Group || h.KeepsAncestors() {
				e.Holds = append(e.Holds, HoldInfo{below.Key(), h.Reason(), w.graceOf(h)})
			}
		}
	}
	if u := w.loader.Unloaders.For(g.Group); u != nil {
		e.Unloader = new(w.describeUnloader(u))
	}
	return e
}

func (w *World) graceOf(h *wigroup.Hold) int {
	for _, v := range w.viewers.list {
		if until, ok := v.cover.Lingers(h); ok {
			return int(max(until-w.clock.Frame, 1))
		}
	}
	return 0
}

// String explains in a few lines, with any control characters escaped.
func (e Explanation) String() string {
	lines := []string{fmt.Sprintf("%s is %v", e.Path, e.State)}
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	if e.Mirror {
		add("a mirror of %q's", e.OwnerName)
	} else if e.Owner != "" {
		add("owned here")
	}
	for _, h := range e.Holds {
		switch {
		case h.Group != e.Key:
			add("held from below: %s", h.Reason)
		case h.Grace > 0:
			add("held for %d more frames, since lately %s", h.Grace, h.Reason)
		default:
			add("held: %s", h.Reason)
		}
	}
	if len(e.Holds) == 0 {
		add("nothing holds it")
	}
	if u := e.Unloader; u != nil {
		add("the unloader of %v takes depth %d next", u.Root, u.Depth)
		if u.BlockedBy.Live() {
			add("blocked by %s: %s", u.BlockedBy.Name(), u.Reason)
		} else if u.Reason != "" {
			add("blocked by %v: %s", u.BlockedIn, u.Reason)
		}
	}
	if e.Err != nil {
		add("%v", e.Err)
	}
	if e.Paused {
		add("streaming is paused: %v", ErrBacklog)
	}
	for i := range lines {
		lines[i] = plain.Text(lines[i])
	}
	return strings.Join(lines, "\n")
}
