package cluster

import (
	"fmt"

	"github.com/hinterland/hinterland/world"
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
