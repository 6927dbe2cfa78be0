package coop_test

import (
	"fmt"
	"reflect"

	"github.com/hinterland/hinterland/internal/cluster"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

// Agree returns an error unless every mirror equals its owner's group, item for
// item. That holds once nothing has changed for a while; ignore names the kinds
// that never rest.
func (p *party) Agree(ignore func(kind string) bool) error {
	for _, n := range p.Nodes {
		if n.World == nil {
			continue
		}
		for _, g := range n.World.Groups() {
			if !g.Mirror || !g.State.Usable() {
				continue
			}
			if err := p.compareMirror(n, g, ignore); err != nil {
				return fmt.Errorf("the mirror of %v on %v: %w", g.Key, n, err)
			}
		}
	}
	return nil
}

func (p *party) compareMirror(visitor *cluster.Node, g world.GroupInfo, ignore func(string) bool) error {
	var owner *cluster.Node
	for _, n := range p.Nodes {
		if n.ID().String() == g.Owner {
			owner = n
		}
	}
	if owner == nil || owner.World == nil || !owner.World.LoadState(g.Key).Usable() {
		return fmt.Errorf("its owner, %q, does not have it", g.OwnerName)
	}
	theirs, ours := summarise(owner.World, g.Key, ignore), summarise(visitor.World, g.Key, ignore)
	for id, want := range theirs {
		if got, ok := ours[id]; !ok || got.pos.Dist(want.pos) > 0.02 || got.name != want.name || !reflect.DeepEqual(got.fields, want.fields) {
			return fmt.Errorf("%v has %v %+v, and the mirror has %+v", owner, id, want, got)
		}
	}
	if len(ours) != len(theirs) {
		return fmt.Errorf("it has %d items, and %v has %d", len(ours), owner, len(theirs))
	}
	return nil
}

type itemSummary struct {
	name   string
	pos    world.Pos
	fields world.Props
}

func summarise(w *world.World, key world.GroupKey, ignore func(string) bool) map[worlditem.ID]itemSummary {
	items := make(map[worlditem.ID]itemSummary)
	for item := range w.ItemsIn(key) {
		if ignore == nil || !ignore(item.Kind()) {
			items[item.ID()] = itemSummary{item.Name(), item.Pos(), item.Fields()}
		}
	}
	return items
}
