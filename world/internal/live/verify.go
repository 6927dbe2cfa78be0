package live

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Verify checks the invariants of one group and its items. Loading tells that its content is being read.
func (t *Table) Verify(g *Group, loading bool) error {
	now, parent := g.State(), g.Parent()
	switch owner := t.Find(g.Key().Owner); {
	case now.Absent() && len(g.Items()) > 0:
		return fmt.Errorf("it is %v, but has items", now)
	case now.Usable() && g.Waiting() > 0:
		return fmt.Errorf("it is %v, but items wait for it", now)
	case now == wigroup.Loading && !loading:
		return errors.New("it is Loading, but nothing reads it")
	case now.Usable() && g.Leaving() != (now == wigroup.PreparingToUnload):
		return fmt.Errorf("it is %v, which does not suit its holds", now)
	case parent != nil && !now.Absent() && !t.groups[parent.Key()].Present():
		return fmt.Errorf("it is %v beneath a group that is %v", now, parent.State())
	case owner != nil && owner.is(awake) && owner.group.State().Usable() && parent != owner.group.Group && !slices.Contains(t.adopters, owner.handle):
		return errors.New("it does not hang from its owner's group")
	}
	names := make(map[worlditem.Name]bool, len(g.Items()))
	for _, h := range g.Items() {
		it, name := t.Resolve(h), t.tree.Name(h)
		if it == nil || it.group != g || t.Find(it.id) != it || names[name] {
			return fmt.Errorf("item %v is stale, misfiled or shares its name", name)
		}
		names[name] = true
		if err := t.verifyItem(it, loading); err != nil {
			return fmt.Errorf("item %v: %w", name, err)
		}
	}
	return nil
}

// VerifyCounts checks that every item is in a group, and every group in the tree.
func (t *Table) VerifyCounts() error {
	inGroups := 0
	for g := range t.Groups() {
		inGroups += len(g.Items()) + g.Waiting()
	}
	if inGroups != t.Len() || len(t.groups) != t.tree.Len() {
		return fmt.Errorf("%d items are in %d groups, but %d are live in %d", inGroups, t.tree.Len(), t.Len(), len(t.groups))
	}
	return nil
}

func (t *Table) verifyItem(it *Item, loading bool) error {
	bound := it.readExtra().boundFor != nil
	switch {
	case !it.is(awake):
		return nil
	case it.is(mirror) == it.group.Owned && !bound && !loading:
		return errors.New("it and its group disagree on whether they are mirrors")
	case t.Strays(it) && !bound:
		return fmt.Errorf("it is at %v, outside its chunk", it.pos)
	case !t.inSeat(it):
		return fmt.Errorf("it is at %v, away from its seat", it.pos)
	case t.nearby.Stale(it.handle.Slot):
		return nil // it has moved since the last Update
	}
	eyes, viewDistance := t.nearby.Viewers()
	nearest := math.Inf(1)
	for _, eye := range eyes {
		nearest = min(nearest, eye.Dist(it.pos))
	}
	const rounding = 1e-3 // on a boundary, either state will do
	nearer, _ := it.State.Next(nearest-rounding, it.Radius(), viewDistance)
	farther, _ := it.State.Next(nearest+rounding, it.Radius(), viewDistance)
	if it.State != nearer && it.State != farther {
		return fmt.Errorf("it is %v at a distance of %g, and should be %v", it.State, nearest, nearer)
	}
	return nil
}

func (t *Table) inSeat(it *Item) bool {
	carrier := t.CarrierOf(it)
	if carrier == nil {
		return true
	}
	const rounding = 1e-3
	offset := it.extra.seat.Offset
	want := carrier.pos.Add(offset.X, offset.Y)
	return want.Check() != nil || want.Dist(it.pos) < rounding
}
