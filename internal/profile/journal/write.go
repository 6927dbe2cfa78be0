package journal

import (
	"context"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/worlditem"
)

// readAtOnce bounds how many groups a commit holds the old pages of.
const readAtOnce = 128

// applyAll stages the records that some deltas change. Each is for a different group.
func (c *commit) applyAll(ctx context.Context, deltas []*Delta) error {
	defer c.sealer.wait()
	for some := range slices.Chunk(deltas, readAtOnce) {
		keys := make([]string, 0, keysPerGroup*len(some))
		for _, d := range some {
			keys = appendKeys(keys, d.key)
		}
		entries, err := c.staged.Read(ctx, keys)
		if err != nil {
			return err
		}
		for i, d := range some {
			if err := c.applyToGroup(ctx, d, headsOf(entries[keysPerGroup*i:])); err != nil {
				return err
			}
		}
	}
	c.sealer.finish(c.staged.put)
	return nil
}

// applyToGroup rewrites only the pages that d changes, unless it meets damage or an overflow.
func (c *commit) applyToGroup(ctx context.Context, d *Delta, h heads) error {
	head, damage := c.framer.OpenPage(h.own, record.Everything)
	switch {
	case damage != nil || h.overflow.Value != nil || h.ownIsLost():
		return c.applyAroundDamage(ctx, d)
	case len(head.Directory) > 0:
		return c.applyToPages(ctx, d, h, head)
	}
	d.apply(&head, c.edit())
	if head.Empty() {
		c.staged.put(h.own.Key, nil)
	}
	c.writeRecord(h.own.Key, head)
	return nil
}

func (c *commit) edit() edit { return edit{ledger: c.ledger, revision: c.header.Revision()} }

func (c *commit) writeRecord(key string, whole record.Page) {
	whole.Stamp = c.header.Tick
	whole.Layout(key, c.sealer.add)
}

func (c *commit) applyToPages(ctx context.Context, d *Delta, h heads, head record.Page) error {
	byPage, order := d.byPage(&head, c.header.Commit)
	touched := slices.Sorted(maps.Keys(byPage))
	keys := make([]string, len(touched))
	for n, i := range touched {
		keys[n] = record.PageKey(h.own.Key, head.Directory[i])
	}
	entries, err := c.staged.Read(ctx, keys)
	if err != nil {
		return err
	}
	pages := make([]record.Page, len(touched))
	for n, i := range touched {
		if pages[n], err = c.framer.OpenListed(&head, i, entries[n], record.Everything); err != nil {
			return c.applyAroundDamage(ctx, d)
		}
	}
	directory := slices.Clone(head.Directory)
	for _, page := range pages {
		for id, earlier := range page.Order {
			if _, changed := order[id]; !changed {
				order[id] = earlier
			}
		}
	}
	for n, i := range slices.Backward(touched) {
		page := pages[n]
		page.Order = order
		byPage[i].apply(&page, c.edit())
		directory = slices.Replace(directory, i, i+1, c.writePage(h.own.Key, head.Directory[i], page)...)
	}
	if !slices.Equal(directory, head.Directory) {
		return c.writeDirectory(ctx, h.own.Key, directory)
	}
	return nil
}

// writePage stages one page of a record, and returns the first IDs of the pages that it has become.
// The page at the zero ID stays even if it is empty, so that the loss of a record's head is noticed.
func (c *commit) writePage(key string, first worlditem.ID, page record.Page) []worlditem.ID {
	if page.Empty() && !first.IsZero() {
		c.staged.put(record.PageKey(key, first), nil)
		return nil
	}
	page.Stamp = c.header.Tick
	parts, firsts := page.Split(first)
	if parts == nil {
		parts, firsts = []record.Page{page}, []worlditem.ID{first}
	}
	for i, part := range parts {
		c.sealer.add(record.PageKey(key, firsts[i]), part)
	}
	return firsts
}

// writeDirectory stages a record's head. A record that is down to one page is stored as a small one again.
func (c *commit) writeDirectory(ctx context.Context, key string, directory []worlditem.ID) error {
	head := record.Page{Group: record.Group{Stamp: c.header.Tick}, Directory: directory}
	if len(directory) > 1 {
		c.sealer.add(key, head)
		return nil
	}
	c.sealer.finish(c.staged.put)
	entries, err := c.staged.Read(ctx, []string{record.PageKey(key, directory[0])})
	if err != nil {
		return err
	}
	stored := record.Stored{Head: store.Entry{Key: key, Value: c.framer.Seal(key, head.Append(nil))}, Pages: entries}
	if whole, damage := c.framer.Assemble(stored, record.Everything); damage == nil {
		c.replaceRecord(stored, whole)
	} else {
		c.staged.put(key, stored.Head.Value)
	}
	return nil
}

// applyAroundDamage rewrites a group whole. A record with any damage is never overwritten:
// the changes go to its overflow instead, until it can be read again.
func (c *commit) applyAroundDamage(ctx context.Context, d *Delta) error {
	own, overflow, err := c.readGroup(ctx, c.staged, d.key, record.Everything)
	if err != nil {
		return err
	}
	whole, ownDamage := c.framer.Assemble(own, record.Everything)
	since, overflowDamage := c.framer.Assemble(overflow, record.Everything)
	if overflowDamage != nil {
		c.setAsideDamaged(overflow, overflowDamage)
	}
	Fold(&whole, since)
	d.apply(&whole, c.edit())
	if ownDamage == nil {
		c.replaceRecord(own, whole)
		c.replaceRecord(overflow, record.Page{})
		return nil
	}
	e := c.edit()
	e.ledger, e.overflow = nil, true
	d.apply(&since, e)
	c.replaceRecord(overflow, since)
	return nil
}

// setAsideDamaged sets aside those entries of a damaged record that cannot be read.
func (c *commit) setAsideDamaged(s record.Stored, damage error) {
	read := make(map[string]bool)
	_ = c.framer.EachPage(s, record.Contents, func(key string, _ record.Page) { read[key] = true }) // it is the damage
	unread := slices.DeleteFunc(s.Entries(), func(e store.Entry) bool { return read[e.Key] })
	if len(unread) == 0 {
		unread = []store.Entry{{Key: s.Head.Key}}
	}
	for _, e := range unread {
		c.setAside(e, damage)
	}
}

func (c *commit) replaceRecord(old record.Stored, whole record.Page) {
	for _, e := range old.Entries() {
		c.staged.put(e.Key, nil)
	}
	c.writeRecord(old.Head.Key, whole)
}
