package world

import (
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// remember notes an item's scripts as the world knows them, for Config.Check.
func (w *World) remember(it *item) {
	if w.checksums != nil {
		w.checksums[it.handle] = w.checksum(it)
	}
}

func (w *World) checksum(it *item) uint64 {
	w.scratch = w.appendState(w.scratch[:0], it)
	sum := fnv.New64a()
	sum.Write(w.scratch)
	return sum.Sum64()
}

// checkScripts finds a script that has changed since it was last lent.
func (w *World) checkScripts() error {
	for item := range w.All() {
		if it := item.live(); w.checksums[it.handle] != w.checksum(it) {
			return fmt.Errorf("a script of %s (%v) changed outside Edit, a hook or an action, so the change might never be saved; "+
				"look for a write through a slice, map or pointer from Get, or a kept *T", item.Name(), it.id)
		}
	}
	return nil
}

// Verify checks the engine's own invariants, and returns those that are broken.
// It looks at every item, and is for tests and tools, between Updates.
func (w *World) Verify() error {
	var problems []error
	seated := 0
	for top := range w.tree.Roots() {
		for g := range top.Subtree() {
			seated += len(g.Items()) + g.Waiting()
			if err := w.verifyGroup(w.groups[g.Key()]); err != nil {
				problems = append(problems, fmt.Errorf("group %s: %w", g.Path(), err))
			}
		}
	}
	if seated != w.byID.Len() || len(w.groups) != w.tree.Len() {
		problems = append(problems, fmt.Errorf("%d items are seated in %d groups, but %d are live in %d", seated, w.tree.Len(), w.byID.Len(), len(w.groups)))
	}
	for _, h := range w.tickers {
		if it := w.resolve(h); it == nil || it.state != worlditem.Active {
			problems = append(problems, fmt.Errorf("handle %v ticks, but is stale or not Active", h))
		}
	}
	return errors.Join(problems...)
}

func (w *World) verifyGroup(g *group) error {
	state, parent := g.State(), g.Parent()
	switch owner := w.find(g.Key().Owner); {
	case state.Absent() && len(g.Items()) > 0:
		return fmt.Errorf("it is %v, but has items", state)
	case state.Usable() && g.Waiting() > 0:
		return fmt.Errorf("it is %v, but items wait for it", state)
	case state == wigroup.Loading && g.load == nil:
		return errors.New("it is Loading, but nothing reads it")
	case state.Usable() && g.Leaving() != (state == wigroup.PreparingToUnload):
		return fmt.Errorf("it is %v, which does not suit its holds", state)
	case state == wigroup.PreparingToUnload && (parent == nil || !parent.Leaving()) && w.unloaders.For(g.Group) == nil:
		return errors.New("it is to unload, but has no unloader")
	case parent != nil && !state.Absent() && !w.groups[parent.Key()].present():
		return fmt.Errorf("it is %v beneath a group that is %v", state, parent.State())
	case owner != nil && owner.is(awake) && owner.group.State().Usable() && parent != owner.group.Group && !slices.Contains(w.adopters, owner.handle):
		return errors.New("it does not hang from its owner's group")
	}
	names := make(map[worlditem.Name]bool, len(g.Items()))
	for _, h := range g.Items() {
		it, name := w.resolve(h), w.tree.Name(h)
		if it == nil || it.group != g || w.find(it.id) != it || names[name] {
			return fmt.Errorf("item %v is stale, misfiled or shares its name", name)
		}
		names[name] = true
		if err := w.verifyItem(it); err != nil {
			return fmt.Errorf("item %v: %w", name, err)
		}
	}
	return nil
}

func (w *World) verifyItem(it *item) error {
	if !it.is(awake) {
		return nil
	}
	if _, crossing := w.crossing(it); w.coop != nil && it.is(mirror) == it.group.owned && !crossing && it.group.load == nil {
		return errors.New("it and its group disagree on whether they are mirrors")
	}
	if w.strays(it) && !it.is(emigrating) {
		return fmt.Errorf("it is at %v, outside its chunk", it.pos)
	}
	if w.nearby.Stale(it.handle.Slot) {
		return nil // it has moved since the last Update
	}
	eyes, viewDistance := w.nearby.Viewers()
	nearest := math.Inf(1)
	for _, eye := range eyes {
		nearest = min(nearest, eye.Dist(it.pos))
	}
	const rounding = 1e-3 // on a boundary, either state will do
	nearer, _ := it.state.Next(nearest-rounding, it.radius(), viewDistance)
	farther, _ := it.state.Next(nearest+rounding, it.radius(), viewDistance)
	if it.state != nearer && it.state != farther {
		return fmt.Errorf("it is %v at a distance of %g, and should be %v", it.state, nearest, nearer)
	}
	return nil
}
