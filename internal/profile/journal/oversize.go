package journal

import (
	"context"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/worlditem"
)

// withoutOversized returns the batch's deltas without what is too large to save, and keeps
// the profile's list of such items, whose stored entry is given, up to date.
func (c *commit) withoutOversized(ctx context.Context, stored store.Entry) ([]*Delta, error) {
	if c.batch.largest <= c.maxItem && stored.Value == nil {
		return c.batch.deltas, nil
	}
	unsaved, _ := c.framer.OpenUnsaved(stored) // a list that is damaged starts afresh
	for _, d := range c.batch.deltas {
		for _, change := range d.changes() {
			unsaved = slices.DeleteFunc(unsaved, func(u record.Unsaved) bool { return u.Item == change.id })
		}
	}
	deltas := make([]*Delta, len(c.batch.deltas))
	for i, d := range c.batch.deltas {
		fitting, left, err := c.fit(ctx, d)
		if err != nil {
			return nil, err
		}
		deltas[i], unsaved = fitting, append(unsaved, left...)
	}
	var value []byte
	if len(unsaved) > 0 {
		value = c.framer.Seal(record.UnsavedKey, pack.Marshal(unsaved))
	}
	c.staged.putLast(record.UnsavedKey, value)
	return deltas, nil
}

// fit returns a copy of d in which each oversized item has its last saved state, if any,
// and the items whose newest states are left out.
func (c *commit) fit(ctx context.Context, d *Delta) (_ *Delta, unsaved []record.Unsaved, _ error) {
	fitting := &Delta{key: d.key, tiles: d.tiles, revisions: d.revisions}
	for _, change := range d.changes() {
		unsaved = slices.DeleteFunc(unsaved, func(u record.Unsaved) bool { return u.Item == change.id })
		if len(change.row) <= c.maxItem {
			fitting.items = append(fitting.items, change)
			continue
		}
		unsaved = append(unsaved, record.Unsaved{Item: change.id, Group: d.key, Size: len(change.row)})
		last, err := c.lastSaved(ctx, change.row)
		if err != nil {
			return nil, nil, err
		}
		if last != nil {
			change.row = last
			fitting.items = append(fitting.items, change)
		}
	}
	for _, u := range unsaved {
		c.report.SetAside = append(c.report.SetAside, fmt.Errorf("item %v in group %v: %w: %w", u.Item, u.Group, store.ErrTooLarge, u))
	}
	for _, a := range d.actions {
		if len(a.Args) <= c.maxItem {
			fitting.actions = append(fitting.actions, a)
			continue
		}
		c.report.SetAside = append(c.report.SetAside, fmt.Errorf("action %q to item %v is not saved: %w: it takes %d MiB, and the limit is %d",
			a.Name, a.Target, store.ErrTooLarge, len(a.Args)>>20, record.MaxItemSize>>20))
	}
	return fitting, unsaved, nil
}

// lastSaved returns the saved state of an item that the batch changes, or nil. It leaves
// out what the newest state no longer holds, which has gone elsewhere or been used up.
func (c *commit) lastSaved(ctx context.Context, newest codec.Row) (last codec.Row, _ error) {
	id := newest.ID()
	for _, d := range c.batch.deltas {
		if !slices.ContainsFunc(d.changes(), func(c change) bool { return c.id == id }) {
			continue
		}
		saved, err := c.Group(ctx, d.key, nil)
		if err != nil {
			return nil, err
		}
		if i, found := saved.Find(id); found {
			last = saved.Items[i]
		}
	}
	if last == nil {
		return nil, nil
	}
	held := make(map[worlditem.ID]bool)
	newest.Nested(func(row codec.Row, _ worlditem.ID) { held[row.ID()] = true })
	var stillHeld func(codec.Row) codec.Row
	stillHeld = func(row codec.Row) codec.Row {
		if !held[row.ID()] {
			return nil
		}
		return row.MapHeld(stillHeld)
	}
	return last.MapHeld(stillHeld), nil
}
