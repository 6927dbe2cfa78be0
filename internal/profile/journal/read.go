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

// Profile reads and commits a store's records. Its methods block. Any number of
// goroutines may read, while one commits.
type Profile struct {
	store  store.Store
	framer *record.Framer
	// maxItem is record.MaxItemSize, except in tests.
	maxItem     int
	unconfirmed *attempt
	witness     Witness
	directory   directory
}

// NewProfile wraps a store.
func NewProfile(s store.Store) *Profile {
	return &Profile{store: s, framer: record.NewFramer(), maxItem: record.MaxItemSize}
}

// Header returns the profile's header. Found is false if the store is empty.
func (p *Profile) Header(ctx context.Context) (h record.Header, found bool, err error) {
	return p.framer.ReadHeader(ctx, p.store)
}

// Saved is what can be read of one group.
type Saved struct {
	record.Group
	// Damage says why some of the group is unreadable, if it is. Group then
	// holds the pages that are sound, and the changes made since.
	Damage error
	// Elsewhere is filled by Untouched.
	Elsewhere []Stray
}

// Stray is an authored item that stands in one group, although the content has it in
// another that it has never left. A patch has moved it.
type Stray struct {
	ID worlditem.ID
	In wigroup.Key
}

// Group returns a group's record with the pending changes applied.
func (p *Profile) Group(ctx context.Context, key wigroup.Key, pending []Delta) (Saved, error) {
	own, overflow, err := p.readGroup(ctx, p.store, key, record.Contents)
	if err != nil {
		return Saved{}, err
	}
	whole, damage := p.assemble(own, overflow)
	for i := range pending {
		pending[i].apply(&whole, edit{})
	}
	return Saved{Group: whole.Group, Damage: damage}, nil
}

// assemble returns the contents of a group's record with its overflow folded in, and any damage.
func (p *Profile) assemble(own, overflow record.Stored) (record.Page, error) {
	whole, ownDamage := p.framer.Assemble(own, record.Contents)
	since, overflowDamage := p.framer.Assemble(overflow, record.Contents)
	Fold(&whole, since)
	return whole, errors.Join(ownDamage, overflowDamage)
}

// Untouched reports, for each of a group's authored items, whether it still
// belongs to the Source. An item whose index row is unreadable is taken not to,
// since showing it could double it, and is added to s.Damage.
func (p *Profile) Untouched(ctx context.Context, s *Saved, ids []worlditem.ID) ([]bool, error) {
	untouched := make([]bool, len(ids))
	keys := make([]string, 0, len(ids))
	for i, id := range ids {
		_, here := s.Find(id)
		_, gone := slices.BinarySearchFunc(s.Gone, id, worlditem.ID.Compare)
		untouched[i] = !here && !gone
		if untouched[i] {
			keys = append(keys, record.IndexKey(id))
		}
	}
	if len(keys) == 0 {
		return untouched, nil
	}
	entries, err := p.store.Read(ctx, keys)
	if err != nil {
		return nil, err
	}
	for i := range ids {
		if !untouched[i] {
			continue
		}
		e := entries[0]
		entries = entries[1:]
		untouched[i] = e.Value == nil && e.Err == nil
		if place, _ := p.framer.OpenPlace(e); place.Fate == record.Kept && place.Holder.IsZero() {
			s.Elsewhere = append(s.Elsewhere, Stray{ids[i], place.Group})
		}
		if e.Err != nil && s.Damage == nil {
			s.Damage = fmt.Errorf("index row of item %v: %w", ids[i], e.Err)
		}
	}
	return untouched, nil
}

// Void reports whether a group is the child of a destroyed item. A damaged row of the index destroys nothing.
func (p *Profile) Void(ctx context.Context, group wigroup.Key) (bool, error) {
	if group.Class != wigroup.Child {
		return false, nil
	}
	rows, err := p.framer.ReadIndex(ctx, p.store, group.Owner)
	return err == nil && rows[0].Fate == record.Destroyed, err
}

// Found is the answer to a look-up. Its Place is zero if the index has no row.
type Found struct {
	record.Place
	Item worlditem.StackItem // if the Fate is Kept
	Hits *Hits               // if it answers a Search
	Err  error
}

// Find looks an item up as of the last commit.
// One that rides is given the position of its seat.
func (p *Profile) Find(ctx context.Context, id worlditem.ID) Found {
	f := p.find(ctx, id)
	if f.Item.Seat != nil {
		h, _, err := p.Header(ctx)
		f.Item.Pos, f.Err = p.whereNow(ctx, f.Item.Pos, nil, f.Item.Seat, h.Tick, make(map[worlditem.ID]Found)), err
	}
	return f
}

func (p *Profile) find(ctx context.Context, id worlditem.ID) (f Found) {
	f.Place, f.Err = p.place(ctx, id)
	if f.Fate == record.Kept && f.Err == nil {
		f.Item, f.Err = p.item(ctx, f.Group, id)
	}
	if f.Err != nil {
		f.Err = fmt.Errorf("look up item %v: %w", id, f.Err)
	}
	return f
}

func (p *Profile) place(ctx context.Context, id worlditem.ID) (record.Place, error) {
	rows, err := p.framer.ReadIndex(ctx, p.store, id)
	if err != nil {
		return record.Place{}, err
	}
	return rows[0].Place, rows[0].Err
}

func (p *Profile) item(ctx context.Context, group wigroup.Key, id worlditem.ID) (item worlditem.StackItem, err error) {
	saved, err := p.Group(ctx, group, nil)
	if err != nil {
		return item, err
	}
	if err = saved.Damage; err == nil {
		err = fmt.Errorf("%w: the index lists the item, but the record does not", store.ErrDamaged)
	}
	saved.Walk(func(row codec.Row, _ worlditem.ID) {
		if row.ID() == id {
			_, err = new(codec.ItemDecoder).Decode(slices.Clone(row), &item)
		}
	})
	if err != nil {
		return item, fmt.Errorf("group %v: %w", group, err)
	}
	return item, nil
}
