package journal

import (
	"context"
	"errors"

	"github.com/hinterland/hinterland/internal/codec"
	"github.com/hinterland/hinterland/internal/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Knot is an item that lies within a group of its own, where nobody can reach it.
// The zero Knot is none.
type Knot struct {
	Group wigroup.Key
	Item  worlditem.StackItem
	how   Removal
}

// Knot returns the owner of a child group, or what holds it, if that lies within
// the group. What is damaged is taken to be in no knot.
func (p *Profile) Knot(ctx context.Context, child wigroup.Key) (Knot, error) {
	var first wigroup.Key
	seen := make(map[worlditem.ID]bool)
	for key := child; key.Class == wigroup.Child && !seen[key.Owner]; {
		seen[key.Owner] = true
		place, err := p.place(ctx, key.Owner)
		if errors.Is(err, store.ErrDamaged) {
			break
		} else if err != nil || place.Fate != record.Kept {
			return Knot{}, err
		}
		if key = place.Group; first.IsZero() {
			first = key
		}
		if key.Class == wigroup.Child && key.Owner == child.Owner {
			return p.knotIn(ctx, first, child.Owner)
		}
	}
	return Knot{}, nil
}

func (p *Profile) knotIn(ctx context.Context, group wigroup.Key, id worlditem.ID) (Knot, error) {
	saved, err := p.Group(ctx, group, nil)
	for _, row := range saved.Items {
		holds := row.ID() == id
		row.Nested(func(held codec.Row, _ worlditem.ID) { holds = holds || held.ID() == id })
		if !holds {
			continue
		}
		k := Knot{Group: group}
		if flags, err := new(codec.ItemDecoder).Decode(row, &k.Item); err == nil {
			k.how = Removal{Native: flags&codec.Native != 0, Indexed: row.Indexed()}
			return k, nil
		}
	}
	return Knot{}, err
}

// Untie moves a knot's item to another group, and returns the post that takes it there.
func (b *Batch) Untie(k Knot, to wigroup.Key) codec.Row {
	row := codec.AppendItem(nil, &k.Item, codec.Posted)
	b.Remove(k.Group, k.Item.ID, k.how)
	b.Put(to, k.Item.ID, row)
	return row
}
