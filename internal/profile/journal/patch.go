package journal

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// What package patch needs. None of it crosses the wire.

// Witness returns further writes for the commit of a batch, and may read the store as it was before.
type Witness func(ctx context.Context, s store.Store, f *record.Framer, b *Batch) ([]store.Write, error)

// WithWitness gives p's commits a Witness, unless that is nil, and returns p.
func (p *Profile) WithWitness(w Witness) *Profile {
	p.witness = w
	return p
}

// askWitness returns a function that waits for the witness's writes. If the commit has processors
// to spare, they are worked out meanwhile.
func (c *commit) askWitness(ctx context.Context) func() ([]store.Write, error) {
	answer := sync.OnceValues(func() ([]store.Write, error) {
		if c.witness == nil {
			return nil, nil
		}
		return c.witness(ctx, c.store, c.framer, c.batch)
	})
	if len(c.sealer.helpers) > 0 {
		c.asking.Go(func() { _, _ = answer() }) // the caller gets both
	}
	return answer
}

// Whole returns all that can be read of a group, with its revisions.
func (p *Profile) Whole(ctx context.Context, key wigroup.Key) (whole record.Page, damage, err error) {
	own, overflow, err := p.readGroup(ctx, p.store, key, record.Everything)
	whole, ownDamage := p.framer.Assemble(own, record.Everything)
	since, overflowDamage := p.framer.Assemble(overflow, record.Everything)
	Fold(&whole, since)
	return whole, errors.Join(ownDamage, overflowDamage), err
}

// ForgetTileEdit takes a saved edit away, before any that b makes.
func (b *Batch) ForgetTileEdit(group wigroup.Key, edit record.TileEdit) {
	d := b.delta(group, 0)
	d.forgotten = append(d.forgotten, edit.ID())
}

// NoteGone lists an authored item as gone from a group, without removing it from anywhere.
func (b *Batch) NoteGone(group wigroup.Key, id worlditem.ID) {
	d := b.delta(group, 0)
	d.gone = append(d.gone, id)
}

// applyPatch does what ForgetTileEdit and NoteGone have asked.
func (d *Delta) applyPatch(p *record.Page, e edit) {
	if !e.overflow { // where gone means removed
		p.Gone = append(p.Gone, d.gone...)
	}
	if len(d.forgotten) == 0 {
		return
	}
	forgotten := slices.SortedFunc(slices.Values(d.forgotten), worlditem.ID.Compare)
	p.Tiles = slices.DeleteFunc(p.Tiles, func(t record.TileEdit) bool {
		_, found := slices.BinarySearchFunc(forgotten, t.ID(), worlditem.ID.Compare)
		return found
	})
}

// Walk visits what b writes.
func (b *Batch) Walk(item func(codec.Row), tileEdit func(record.TileEdit), action func(record.Action)) {
	for _, d := range b.deltas {
		for _, block := range append(slices.Clip(d.earlier), d.items) {
			for _, c := range block {
				if c.row != nil {
					item(c.row)
				}
			}
		}
		for _, e := range d.tiles {
			tileEdit(e)
		}
		for _, a := range d.actions {
			action(a)
		}
	}
}
