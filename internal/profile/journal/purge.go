package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// purge deletes the child groups of destroyed items, at any depth, and those in the stored list of doomed groups.
// What is in them is destroyed too, unless the batch also puts it elsewhere. What their actions carry drops to the ground.
func (c *commit) purge(ctx context.Context, list store.Entry) error {
	listed, damage := c.framer.OpenDoomed(list)
	if damage != nil {
		c.setAside(list, damage) // its groups are left for a repair
	}
	p := purger{commit: c, spared: make(map[wigroup.Key]bool)}
	if err := p.findEarlierOwners(ctx, listed); err != nil {
		return err
	}
	if err := p.dropLatePosts(ctx); err != nil {
		return err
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
	if damage != nil || !slices.Equal(listed, c.report.Doomed) {
		p.writeDoomed()
	}
	return c.applyAll(ctx, p.drops.deltas)
}

type purger struct {
	*commit
	// owners are the items whose child groups are still to be deleted.
	owners []worlditem.ID
	spared map[wigroup.Key]bool
	drops  Batch
	// placed has every place that the batch gives an item, outside the groups deleted so far. It is made when needed.
	placed map[worlditem.ID][]record.Place
}

// findEarlierOwners finds those that another commit destroyed, and whose child groups are listed as doomed or are in the batch all the same.
func (p *purger) findEarlierOwners(ctx context.Context, listed []wigroup.Key) error {
	var owners []worlditem.ID
	consider := func(group wigroup.Key) {
		if _, placed := p.ledger.now[group.Owner]; group.Class == wigroup.Child && !placed {
			owners = append(owners, group.Owner)
		}
	}
	for _, group := range listed {
		if !p.spare(group) {
			consider(group)
		}
	}
	for _, d := range p.batch.deltas {
		consider(d.key)
	}
	rows, err := p.framer.ReadIndex(ctx, p.store, owners...)
	for _, row := range rows {
		if row.Fate == record.Destroyed { // a damaged row destroys nothing
			p.owners = append(p.owners, row.ID)
		}
	}
	return err
}

// dropLatePosts drops the items that the batch posts to a group of one of those earlier owners.
func (p *purger) dropLatePosts(ctx context.Context) error {
	if len(p.owners) == 0 {
		return nil
	}
	gone := make(map[worlditem.ID]bool, len(p.owners))
	for _, id := range p.owners {
		gone[id] = true
	}
	var changes Batch
	for _, d := range p.batch.deltas {
		if !gone[d.key.Owner] {
			continue
		}
		for _, row := range d.written().Items {
			if row.Is(codec.Posted) && p.drop(&changes, Drop{Item: row, From: d.key}) {
				changes.Remove(d.key, row.ID(), Removal{Indexed: row.Indexed()})
			}
		}
	}
	return p.applyAll(ctx, changes.deltas)
}

// spare reports whether a group must stay for now, and if so lists it as doomed.
func (p *purger) spare(group wigroup.Key) bool {
	if !p.spared[group] && p.batch.spares(group) {
		p.spared[group] = true
		p.report.Doomed = append(p.report.Doomed, group)
	}
	return p.spared[group]
}

func (p *purger) writeDoomed() {
	var value []byte
	if len(p.report.Doomed) > 0 {
		value = p.framer.Seal(record.DoomedKey, pack.Marshal(p.report.Doomed))
	}
	p.staged.putLast(record.DoomedKey, value)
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
	for _, key := range slices.DeleteFunc(groups, p.spare) {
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
		p.destroyIn(key, row)
		row.Nested(func(held codec.Row, _ worlditem.ID) { p.destroyIn(key, held) })
	}
	for _, a := range whole.Actions {
		p.dropCargo(&p.drops, a, Drop{From: key})
		if err := p.destroyUntouched(ctx, a); err != nil {
			return err
		}
	}
	return nil
}

// destroyUntouched destroys the target of a deleted group's action, if that asks for it to be saved and it never was.
func (p *purger) destroyUntouched(ctx context.Context, a record.Action) error {
	if _, placed := p.ledger.now[a.Target]; placed || !a.IsSaveRequest() {
		return nil
	}
	rows, err := p.framer.ReadIndex(ctx, p.store, a.Target)
	if err == nil && rows[0].Fate == 0 && rows[0].Err == nil {
		p.destroy(a.Target, true)
	}
	return err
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
		d.written().Walk(func(row codec.Row, holder worlditem.ID) {
			places[row.ID()] = append(places[row.ID()], record.Place{Fate: record.Kept, Group: d.key, Holder: holder})
		})
	}
	return places
}

// written returns what d would make of an empty group.
func (d *Delta) written() *record.Page {
	page := new(record.Page)
	d.apply(page, edit{})
	return page
}
