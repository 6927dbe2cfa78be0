package journal

import (
	"context"
	"errors"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Cycle is an item that lies within a group of its own, where nobody can reach it.
// The zero Cycle is none.
type Cycle struct {
	Group wigroup.Key
	Item  worlditem.StackItem
	how   Removal
}

// Cycle returns the owner of a child group, or what holds it, if that lies within
// the group. What is damaged is taken to be in no cycle.
func (p *Profile) Cycle(ctx context.Context, child wigroup.Key) (Cycle, error) {
	var first wigroup.Key
	seen := make(map[worlditem.ID]bool)
	for key := child; key.Class == wigroup.Child && !seen[key.Owner]; {
		seen[key.Owner] = true
		place, err := p.place(ctx, key.Owner)
		if errors.Is(err, store.ErrDamaged) {
			break
		} else if err != nil || place.Fate != record.Kept {
			return Cycle{}, err
		}
		key = place.Group
		if first.IsZero() {
			first = key
		}
		if key.Class == wigroup.Child && key.Owner == child.Owner {
			return p.cycleIn(ctx, first, child.Owner)
		}
	}
	return Cycle{}, nil
}

func (p *Profile) cycleIn(ctx context.Context, group wigroup.Key, id worlditem.ID) (Cycle, error) {
	saved, err := p.Group(ctx, group, nil)
	for _, row := range saved.Items {
		holds := row.ID() == id
		row.Nested(func(held codec.Row, _ worlditem.ID) { holds = holds || held.ID() == id })
		if !holds {
			continue
		}
		k := Cycle{Group: group}
		if flags, err := new(codec.ItemDecoder).Decode(row, &k.Item); err == nil {
			k.how = Removal{Native: flags&codec.Native != 0, Indexed: row.Indexed()}
			return k, nil
		}
	}
	return Cycle{}, err
}

// BreakCycle moves a cycle's item to another group, and returns the post that takes it there.
func (b *Batch) BreakCycle(k Cycle, to wigroup.Key) codec.Row {
	row := codec.AppendItem(nil, &k.Item, codec.Posted)
	b.Remove(k.Group, k.Item.ID, k.how)
	b.Put(to, k.Item.ID, row)
	return row
}
