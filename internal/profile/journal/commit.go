package journal

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// readAtOnce bounds how many old records a commit holds in memory.
const readAtOnce = 128

// Commit makes a batch durable, with a header, in one transaction of the store.
// After an error it may be called again with the same batch.
func (p *Profile) Commit(ctx context.Context, b *Batch, h record.Header) error {
	return p.commit(ctx, b, h, newSealer(p.framer, 1))
}

// CommitParallel is Commit for a game that is waiting, and so has processors to spare.
// On two cores, Commit takes 20% longer.
func (p *Profile) CommitParallel(ctx context.Context, b *Batch, h record.Header) error {
	const sizePerLane, mostLanes = 1 << 20, 4
	return p.commit(ctx, b, h, newSealer(p.framer, min(1+b.size/sizePerLane, runtime.GOMAXPROCS(0), mostLanes)))
}

func (p *Profile) commit(ctx context.Context, b *Batch, h record.Header, s *sealer) error {
	c := commit{Profile: p, batch: b, tick: h.Tick, index: newIndexer(), sealer: s, written: make(map[string]int)}
	for deltas := range slices.Chunk(b.deltas, readAtOnce) {
		if err := c.merge(ctx, deltas); err != nil {
			return err
		}
	}
	if err := c.purge(ctx); err != nil {
		return err
	}
	c.put(record.HeaderKey, p.framer.Seal(record.HeaderKey, h.Encode()))
	return p.store.Commit(ctx, append(c.writes, c.index.writes(p.framer)...))
}

// commit is one attempt at a transaction.
type commit struct {
	*Profile
	batch   *Batch
	tick    int64
	index   *indexer
	writes  []store.Write
	written map[string]int // index in writes, by key
	sealer  *sealer
}

func (c *commit) merge(ctx context.Context, deltas []*Delta) error {
	keys := make([]string, 0, 2*len(deltas))
	for _, d := range deltas {
		keys = appendKeys(keys, d.key)
	}
	entries, err := c.store.Read(ctx, keys)
	if err != nil {
		return err
	}
	for i, d := range deltas {
		if err := c.mergeGroup(d, entries[2*i], entries[2*i+1]); err != nil {
			return fmt.Errorf("group %v: %w", d.key, err)
		}
	}
	return c.sealer.finish(c.put)
}

// mergeGroup writes a group's new record. A damaged one is never overwritten:
// the changes go to its overflow instead.
func (c *commit) mergeGroup(d *Delta, own, overflow store.Entry) error {
	saved, key := c.decode(own, overflow), own.Key
	switch {
	case saved.Damage != nil && saved.overflowDamage != nil && overflow.Err == nil:
		// An overflow that the store has lost leaves nothing to overwrite, but this one is there.
		return errors.Join(saved.Damage, saved.overflowDamage)
	case saved.Damage != nil:
		key = overflow.Key
	case saved.hasOverflow:
		c.put(overflow.Key, nil)
	}
	d.apply(&saved.Group, saved.Damage != nil, c.index)
	if saved.Empty() {
		c.put(key, nil)
		return nil
	}
	saved.Stamp = c.tick
	c.sealer.add(d.key, key, saved.Group)
	return nil
}

// put writes a sealed value, or deletes the key if it is nil.
func (c *commit) put(key string, value []byte) {
	w := store.Write{Key: key, Value: value}
	if i, ok := c.written[key]; ok {
		c.writes[i] = w
		return
	}
	c.written[key] = len(c.writes)
	c.writes = append(c.writes, w)
}

// purge deletes the child groups of destroyed items, and destroys what is in them.
func (c *commit) purge(ctx context.Context) error {
	if len(c.batch.destroyed) == 0 {
		return nil
	}
	changed := make(map[worlditem.ID][]string)
	for _, d := range c.batch.deltas {
		if d.key.Class == wigroup.Child {
			changed[d.key.Owner] = appendKeys(changed[d.key.Owner], d.key)
		}
	}
	for doomed := slices.Clone(c.batch.destroyed); len(doomed) > 0; doomed = doomed[1:] {
		id := doomed[0]
		if c.index.now[id].Fate == record.Destroyed {
			continue
		}
		c.index.now[id] = record.Place{Fate: record.Destroyed}
		children, err := c.childRecords(ctx, id, changed[id])
		if err != nil {
			return fmt.Errorf("child groups of item %v: %w", id, err)
		}
		for _, e := range children {
			g, err := c.framer.OpenGroup(e)
			if err != nil {
				continue // damaged, so left for a repair
			}
			g.Walk(func(row codec.Row, _ worlditem.ID) {
				if row.Indexed() {
					doomed = append(doomed, row.ID())
				}
			})
			c.put(e.Key, nil)
		}
	}
	return nil
}

// childRecords returns the records of an item's child groups as this commit
// would leave them. Changed has the keys that it may have written.
func (c *commit) childRecords(ctx context.Context, owner worlditem.ID, changed []string) ([]store.Entry, error) {
	var entries []store.Entry
	for _, key := range changed {
		if i, ok := c.written[key]; ok {
			entries = append(entries, store.Entry{Key: key, Value: c.writes[i].Value})
		}
	}
	for _, family := range [...]string{record.GroupPrefix, record.OverflowPrefix} {
		prefix := family + record.ChildrenOf(owner)
		err := c.store.Scan(ctx, prefix, func(e store.Entry) error {
			if _, replaced := c.written[e.Key]; !replaced && strings.HasPrefix(e.Key, prefix) {
				entries = append(entries, e)
			}
			return nil
		})
		if err != nil && !errors.Is(err, store.ErrDamaged) {
			return nil, err
		}
	}
	return entries, nil
}
