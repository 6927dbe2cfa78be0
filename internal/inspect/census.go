package inspect

import (
	"cmp"
	"context"
	"slices"

	"github.com/hinterland/hinterland/internal/codec"
	"github.com/hinterland/hinterland/internal/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// census says where the records mention each ID, in 28 bytes a mention.
type census struct {
	// mentions are in order of ID, and then of role.
	mentions []mention
	groups   []wigroup.Key
	holders  []worlditem.ID
	// damaged has the groups that could not be read in full.
	damaged map[wigroup.Key]bool
}

type mention struct {
	id            [worlditem.IDSize]byte
	group, holder uint32 // indexes in the census
	role          role
}

type role uint8

const (
	indexedItem role = iota
	plainItem
	goneItem // in its first group's list of those that have left
)

func (m mention) ID() worlditem.ID { return worlditem.IDFromBytes(m.id) }

// takeCensus reads every group, and lends each to visit.
func (p *Profile) takeCensus(ctx context.Context, visit func(*group) error) (*census, error) {
	c := &census{holders: []worlditem.ID{{}}, damaged: make(map[wigroup.Key]bool)}
	err := p.eachGroup(ctx, func(g *group) error {
		at := uint32(len(c.groups))
		c.groups = append(c.groups, g.key)
		if g.damaged {
			c.damaged[g.key] = true
		}
		c.mentions = slices.Grow(c.mentions, len(g.Items)+len(g.Gone))
		for _, id := range g.Gone {
			if id.Authored() {
				c.mentions = append(c.mentions, mention{id: id.Bytes(), group: at, role: goneItem})
			}
		}
		g.Walk(func(row codec.Row, holder worlditem.ID) {
			m := mention{id: row.ID().Bytes(), group: at, holder: c.holderIndex(holder), role: plainItem}
			if row.Indexed() {
				m.role = indexedItem
			}
			c.mentions = append(c.mentions, m)
		})
		return visit(g)
	})
	slices.SortFunc(c.mentions, func(a, b mention) int {
		if order := a.ID().Compare(b.ID()); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.role, b.role), cmp.Compare(a.group, b.group))
	})
	return c, err
}

func (c *census) holderIndex(id worlditem.ID) uint32 {
	if id.IsZero() {
		return 0
	}
	if c.holders[len(c.holders)-1] != id {
		c.holders = append(c.holders, id)
	}
	return uint32(len(c.holders) - 1)
}

func (c *census) place(m mention) record.Place {
	return record.Place{Fate: record.Kept, Group: c.groups[m.group], Holder: c.holders[m.holder]}
}

// find returns where an item is saved.
func (c *census) find(id worlditem.ID) (mention, bool) {
	i, found := slices.BinarySearchFunc(c.mentions, id, func(m mention, id worlditem.ID) int { return m.ID().Compare(id) })
	if !found || c.mentions[i].role == goneItem {
		return mention{}, false
	}
	return c.mentions[i], true
}

// standing is all that a profile says of one ID.
type standing struct {
	id worlditem.ID
	// items has more than one mention only if the ID is doubled.
	items, gone []mention
	// row is zero if the index has none, or if that is unreadable.
	row        record.Place
	rowDamaged bool
}

// eachStanding visits, in order, every ID that the records or the index mention.
func (p *Profile) eachStanding(ctx context.Context, c *census, visit func(standing)) error {
	rest := c.mentions
	next := func(id worlditem.ID) standing {
		items, all := 0, 0
		for ; all < len(rest) && rest[all].ID() == id; all++ {
			if rest[all].role != goneItem {
				items++
			}
		}
		s := standing{id: id, items: rest[:items], gone: rest[items:all]}
		rest = rest[all:]
		return s
	}
	err := p.eachPlace(ctx, func(id worlditem.ID, row record.Place, _ int) error {
		for len(rest) > 0 && rest[0].ID().Compare(id) < 0 {
			visit(next(rest[0].ID()))
		}
		s := next(id)
		s.row, s.rowDamaged = row, row.Fate == 0
		visit(s)
		return nil
	})
	for err == nil && len(rest) > 0 {
		visit(next(rest[0].ID()))
	}
	return err
}

// reindex makes the index agree with the records. For an item that no record
// holds, and that has no tombstone, lost chooses a fate from the row that it
// has, if any: a tombstone, Kept to leave the row alone, or 0 to have none.
func (p *Profile) reindex(ctx context.Context, lost func(id worlditem.ID, row record.Place) record.Fate) error {
	c, err := p.takeCensus(ctx, func(*group) error { return nil })
	if err != nil {
		return err
	}
	type change struct {
		id    worlditem.ID
		found *mention // nil for a fate alone
		fate  record.Fate
	}
	var changes []change
	err = p.eachStanding(ctx, c, func(s standing) {
		switch {
		case len(s.items) > 0:
			m := &s.items[0]
			if (m.role == indexedItem || s.row.Fate != 0 || s.rowDamaged) && s.row != c.place(*m) {
				changes = append(changes, change{id: s.id, found: m})
			}
		case tombstone(s.row.Fate) == "":
			if fate := lost(s.id, s.row); fate != record.Kept {
				changes = append(changes, change{id: s.id, fate: fate})
			}
		}
	})
	if err != nil {
		return err
	}
	w := p.writer(ctx)
	for _, change := range changes {
		if change.found != nil {
			w.place(change.id, c.place(*change.found))
		} else {
			w.place(change.id, record.Place{Fate: change.fate})
		}
	}
	return w.flush()
}
