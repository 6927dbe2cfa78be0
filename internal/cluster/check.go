package cluster

import (
	"fmt"
	"reflect"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

// Writers watches that no two peers of one host both get commits accepted while
// they both think that they own a group. It looks only at what a game can see.
type Writers struct {
	overlaps map[[2]*Node]*overlap
}

// overlap is two peers, each in one epoch, that have been seen to own one group.
type overlap struct {
	group           world.GroupKey
	epochs, commits [2]int
}

// Check is to be called every few Steps.
func (w *Writers) Check(c *Cluster) error {
	for pair, o := range w.overlaps {
		switch a, b := pair[0], pair[1]; {
		case a.World == nil || b.World == nil || [2]int{a.Totals().Epochs, b.Totals().Epochs} != o.epochs:
			delete(w.overlaps, pair)
		// The first commit of each may have been cut before the overlap.
		case a.World.Stats().Commits > o.commits[0]+1 && b.World.Stats().Commits > o.commits[1]+1:
			return fmt.Errorf("%v and %v both own %v, and both commit", a, b, o.group)
		}
	}
	type claim struct {
		host  [16]byte
		group world.GroupKey
	}
	owners := make(map[claim]*Node)
	for _, n := range c.Nodes {
		if n.World == nil || !n.Peer.Connected() {
			continue
		}
		for _, g := range n.World.Groups() {
			if key := (claim{n.Peer.HostID(), g.Key}); g.State.Usable() && g.Owner != "" && !g.Mirror {
				w.note(owners[key], n, g.Key)
				owners[key] = n
			}
		}
	}
	return nil
}

func (w *Writers) note(a, b *Node, group world.GroupKey) {
	if a == nil || w.overlaps[[2]*Node{a, b}] != nil {
		return
	}
	if w.overlaps == nil {
		w.overlaps = make(map[[2]*Node]*overlap)
	}
	w.overlaps[[2]*Node{a, b}] = &overlap{group, [2]int{a.Totals().Epochs, b.Totals().Epochs}, [2]int{a.World.Stats().Commits, b.World.Stats().Commits}}
}

// Agree returns an error unless every mirror equals its owner's group, item for
// item. That holds once nothing has changed for a while; ignore names the kinds
// that never rest.
func (c *Cluster) Agree(ignore func(kind string) bool) error {
	for _, n := range c.Nodes {
		if n.World == nil {
			continue
		}
		for _, g := range n.World.Groups() {
			if !g.Mirror || !g.State.Usable() {
				continue
			}
			if err := c.compare(n, g, ignore); err != nil {
				return fmt.Errorf("the mirror of %v on %v: %w", g.Key, n, err)
			}
		}
	}
	return nil
}

func (c *Cluster) compare(visitor *Node, g world.GroupInfo, ignore func(string) bool) error {
	var owner *Node
	for _, n := range c.Nodes {
		if n.ID().String() == g.Owner {
			owner = n
		}
	}
	if owner == nil || owner.World == nil || !owner.World.LoadState(g.Key).Usable() {
		return fmt.Errorf("its owner, %q, does not have it", g.OwnerName)
	}
	theirs, ours := contents(owner.World, g.Key, ignore), contents(visitor.World, g.Key, ignore)
	for id, want := range theirs {
		if got, ok := ours[id]; !ok || got.pos.Dist(want.pos) > 0.02 || got.name != want.name || !reflect.DeepEqual(got.fields, want.fields) {
			return fmt.Errorf("%v has %+v, and the mirror has %+v", owner, want, got)
		}
	}
	if len(ours) != len(theirs) {
		return fmt.Errorf("it has %d items, and %v has %d", len(ours), owner, len(theirs))
	}
	return nil
}

type summary struct {
	name   string
	pos    world.Pos
	fields world.Props
}

func contents(w *world.World, key world.GroupKey, ignore func(string) bool) map[worlditem.ID]summary {
	items := make(map[worlditem.ID]summary)
	for item := range w.ItemsIn(key) {
		if ignore == nil || !ignore(item.Kind()) {
			items[item.ID()] = summary{item.Name(), item.Pos(), item.Fields()}
		}
	}
	return items
}
