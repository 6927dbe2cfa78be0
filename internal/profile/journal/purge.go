package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// purge deletes the child groups of destroyed items, at any depth. What is in them is
// destroyed too, unless the batch also puts it elsewhere. What their actions carry drops to the
// ground, as does an item that is posted to one of them after its owner's commit.
func (c *commit) purge(ctx context.Context) error {
	earlier, err := c.ownersDestroyedEarlier(ctx)
	if err != nil {
		return err
	}
	p := purger{commit: c, earlier: make(map[worlditem.ID]bool), owners: earlier}
	for _, id := range earlier {
		p.earlier[id] = true
	}
	for _, id := range c.batch.destroyed {
		if c.ledger.now[id].Fate != record.Kept {
			p.destroy(id, true)
		}
	}
	for ; len(p.owners) > 0; p.owners = p.owners[1:] {
		if err := p.purgeChildren(ctx, p.owners[0]); err != nil {
			return fmt.Errorf("child groups of item %v: %w", p.owners[0], err)
		}
	}
	return c.applyAll(ctx, p.drops.deltas)
}

// ownersDestroyedEarlier returns those whose child groups the batch changes all the same.
func (c *commit) ownersDestroyedEarlier(ctx context.Context) (destroyed []worlditem.ID, err error) {
	var owners []worlditem.ID
	for _, d := range c.batch.deltas {
		if _, placed := c.ledger.now[d.key.Owner]; d.key.Class == wigroup.Child && !placed {
			owners = append(owners, d.key.Owner)
		}
	}
	rows, err := c.framer.ReadIndex(ctx, c.store, owners...)
	for _, row := range rows {
		if row.Fate == record.Destroyed { // a damaged row destroys nothing
			destroyed = append(destroyed, row.ID)
		}
	}
	return destroyed, err
}

type purger struct {
	*commit
	// owners are the items whose child groups are still to be deleted, and earlier those that another commit destroyed.
	owners  []worlditem.ID
	earlier map[worlditem.ID]bool
	drops   Batch
	// placed has every place that the batch gives an item, outside the groups deleted so far. It is made when needed.
	placed map[worlditem.ID][]record.Place
}

func (p *purger) destroy(id worlditem.ID, indexed bool) {
	if indexed && p.ledger.now[id].Fate != record.Destroyed {
		p.owners = append(p.owners, id)
	}
	p.ledger.destroyed(id, indexed)
}

func (p *purger) purgeChildren(ctx context.Context, owner worlditem.ID) error {
	var groups []wigroup.Key
	for _, family := range [...]string{record.GroupPrefix, record.OverflowPrefix} {
		err := p.staged.Scan(ctx, family+record.ChildrenOf(owner), func(e store.Entry) error {
			if key, ok := record.GroupOf(e.Key); ok && !slices.Contains(groups[max(len(groups)-1, 0):], key) {
				groups = append(groups, key)
			}
			return nil
		})
		if err != nil && !errors.Is(err, store.ErrDamaged) {
			return err
		}
	}
	for _, key := range groups {
		if err := p.purgeGroup(ctx, key); err != nil {
			return err
		}
	}
	return nil
}

// purgeGroup leaves what it cannot read for a repair.
func (p *purger) purgeGroup(ctx context.Context, key wigroup.Key) error {
	own, overflow, err := p.readGroup(ctx, p.staged, key, record.Contents)
	if err != nil {
		return err
	}
	whole, _ := p.assemble(own, overflow)
	for _, s := range [...]record.Stored{own, overflow} {
		_ = p.framer.EachPage(s, record.Contents, func(key string, _ record.Page) { p.staged.put(key, nil) })
	}
	for _, w := range whole.Wakes(key) {
		p.ledger.schedule.replaced(w, true)
	}
	for _, row := range whole.Items {
		if p.earlier[key.Owner] && row.Is(codec.Posted) && p.drop(&p.drops, Drop{Item: row, From: key}) {
			continue
		}
		p.destroyIn(key, row)
		row.Nested(func(held codec.Row, _ worlditem.ID) { p.destroyIn(key, held) })
	}
	for _, a := range whole.Actions {
		p.dropCargo(&p.drops, a, Drop{From: key})
	}
	return nil
}

// destroyIn destroys an item of a deleted group, unless the batch also has it in another,
// as when a game spills a doomed chest without emptying it.
func (p *purger) destroyIn(group wigroup.Key, row codec.Row) {
	if p.placed == nil {
		p.placed = p.batch.places()
	}
	id := row.ID()
	others := slices.DeleteFunc(p.placed[id], func(place record.Place) bool { return place.Group == group })
	p.placed[id] = others
	if len(others) == 0 {
		p.destroy(id, row.Indexed())
	} else if row.Indexed() {
		p.ledger.now[id] = others[0]
	}
}

// places returns where b leaves each item that it writes, at any depth.
func (b *Batch) places() map[worlditem.ID][]record.Place {
	places := make(map[worlditem.ID][]record.Place)
	for _, d := range b.deltas {
		var written record.Page
		d.apply(&written, edit{})
		written.Walk(func(row codec.Row, holder worlditem.ID) {
			places[row.ID()] = append(places[row.ID()], record.Place{Fate: record.Kept, Group: d.key, Holder: holder})
		})
	}
	return places
}
