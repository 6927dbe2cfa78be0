package journal

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// breakCycles finds each item that the commit leaves within a child group of its own,
// where nobody could reach it, and drops it to the ground with whatever holds it.
//
// Every owner of a child group is indexed, so a new cycle runs through an indexed
// item that this commit has moved into a child group.
func (c *commit) breakCycles(ctx context.Context) error {
	var moved []worlditem.ID
	for id, place := range c.ledger.now {
		if place.Group.Class == wigroup.Child && place.Group != c.ledger.was[id].Group {
			moved = append(moved, id)
		}
	}
	slices.SortFunc(moved, worlditem.ID.Compare)
	f := cycleFinder{commit: c, rooted: make(map[worlditem.ID]bool)}
	for _, id := range moved {
		found, err := f.liesWithinItself(ctx, id)
		if err == nil && found {
			err = c.dropWithHolders(ctx, id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type cycleFinder struct {
	*commit
	// rooted has the items that are known to hang from a group with no owner.
	rooted map[worlditem.ID]bool
}

// liesWithinItself climbs from owner to owner. What is damaged is taken to be in no cycle.
func (f *cycleFinder) liesWithinItself(ctx context.Context, start worlditem.ID) (bool, error) {
	climbed := make(map[worlditem.ID]bool)
	for id := start; !f.rooted[id]; {
		if climbed[id] {
			return id == start, nil
		}
		climbed[id] = true
		place, changed := f.ledger.now[id]
		if _, consumed := f.ledger.was[id]; !changed && !consumed {
			var err error
			if place, err = f.place(ctx, id); err != nil && !errors.Is(err, store.ErrDamaged) {
				return false, err
			}
		}
		if place.Group.Class != wigroup.Child {
			break
		}
		id = place.Group.Owner
	}
	maps.Copy(f.rooted, climbed)
	return false, nil
}

// dropWithHolders drops the outermost item around an indexed one, or the cargo of the action that carries it.
func (c *commit) dropWithHolders(ctx context.Context, id worlditem.ID) error {
	from := c.ledger.now[id].Group
	own, overflow, err := c.readGroup(ctx, c.staged, from, record.Contents)
	if err != nil {
		return err
	}
	whole, _ := c.assemble(own, overflow) // this commit wrote the item, so that much is sound
	var changes Batch
	var found bool
	look := func(row codec.Row, _ worlditem.ID) { found = found || row.ID() == id }
	for _, row := range whole.Items {
		found = row.ID() == id
		row.Nested(look)
		if found && c.drop(&changes, Drop{Item: row, From: from, Cycle: true}) {
			changes.Remove(from, row.ID(), Removal{Native: row.Is(codec.Native), Indexed: row.Indexed()})
		}
	}
	for _, a := range whole.Actions {
		found = false
		codec.FindItems(a.Args, a.ID, look)
		if found {
			c.dropCargo(&changes, a, Drop{From: from, Cycle: true})
			changes.Delivered(from, a.ID)
		}
	}
	return c.applyAll(ctx, changes.deltas)
}
