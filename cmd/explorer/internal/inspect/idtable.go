package inspect

import (
	"cmp"
	"context"
	"sort"

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// idTable says where the records use each ID, in 28 bytes a use.
type idTable struct {
	// uses are in order of ID, and then of role.
	uses pagedList[idUse]
	// groups has each key's text, which is much smaller than the key.
	groups  pagedList[string]
	holders pagedList[worlditem.ID]
	// wakes is the schedule that the records call for.
	wakes map[worlditem.ID]record.Wake
}

type idUse struct {
	id            [worlditem.IDSize]byte
	group, holder uint32 // indexes in the idTable
	role          role
}

type role uint8

const (
	indexedItem role = iota
	plainItem
	goneItem // in its first group's list of those that have left
)

func (m *idUse) ID() worlditem.ID { return worlditem.IDFromBytes(m.id) }

// pagedList is a list that grows without leaving old copies of itself as garbage.
type pagedList[T any] struct {
	values paged.Array[T]
	count  uint32
}

func (p *pagedList[T]) add(v T) (index uint32) {
	*p.values.At(p.count) = v
	p.count++
	return p.count - 1
}

func (p *pagedList[T]) at(i uint32) *T { return p.values.At(i) }

// sort orders the list in place.
func (p *pagedList[T]) sort(compare func(a, b *T) int) { sort.Sort(listSorter[T]{p, compare}) }

// find returns the first value of a sorted list that is the target, or nil. Compare orders the target and a value.
func (p *pagedList[T]) find(compare func(*T) int) *T {
	i, found := sort.Find(int(p.count), func(i int) int { return compare(p.at(uint32(i))) })
	if !found {
		return nil
	}
	return p.at(uint32(i))
}

type listSorter[T any] struct {
	*pagedList[T]
	compare func(a, b *T) int
}

func (s listSorter[T]) Len() int           { return int(s.count) }
func (s listSorter[T]) Less(i, j int) bool { return s.compare(s.at(uint32(i)), s.at(uint32(j))) < 0 }

func (s listSorter[T]) Swap(i, j int) {
	a, b := s.at(uint32(i)), s.at(uint32(j))
	*a, *b = *b, *a
}

// buildIDTable reads every group, and passes each to visit.
func (p *Profile) buildIDTable(ctx context.Context, visit func(*group) error) (*idTable, error) {
	c := &idTable{wakes: make(map[worlditem.ID]record.Wake)}
	c.holders.add(worlditem.ID{})
	err := p.eachGroup(ctx, func(g *group) error {
		at := c.groups.add(g.key.String())
		for _, id := range g.Gone {
			if id.Authored() {
				c.uses.add(idUse{id: id.Bytes(), group: at, role: goneItem})
			}
		}
		g.Walk(func(row codec.Row, holder worlditem.ID) {
			m := idUse{id: row.ID().Bytes(), group: at, holder: c.holderIndex(holder), role: plainItem}
			if row.Indexed() {
				m.role = indexedItem
			}
			c.uses.add(m)
		})
		for _, w := range g.Wakes(g.key) {
			c.wakes[w.ID] = w
		}
		return visit(g)
	})
	c.uses.sort(func(a, b *idUse) int {
		return cmp.Or(a.ID().Compare(b.ID()), cmp.Compare(a.role, b.role), cmp.Compare(a.group, b.group))
	})
	return c, err
}

func (c *idTable) holderIndex(id worlditem.ID) uint32 {
	switch last := c.holders.count - 1; id {
	case worlditem.ID{}:
		return 0
	case *c.holders.at(last):
		return last
	}
	return c.holders.add(id)
}

func (c *idTable) group(index uint32) wigroup.Key {
	key, _ := wigroup.ParseKey(*c.groups.at(index)) // it was written from a key
	return key
}

func (c *idTable) place(m idUse) record.Place {
	return record.Place{Fate: record.Kept, Group: c.group(m.group), Holder: *c.holders.at(m.holder)}
}

// find returns where an item is saved.
func (c *idTable) find(id worlditem.ID) (idUse, bool) {
	use := c.uses.find(func(m *idUse) int { return id.Compare(m.ID()) })
	if use == nil {
		return idUse{}, false
	}
	return *use, use.role != goneItem
}

// idUses is all that a profile says of one ID.
type idUses struct {
	id worlditem.ID
	// first is the index of its first use in the idTable.
	first uint32
	// items has more than one entry only if the ID is doubled.
	items, gone []idUse
	// row is zero if the index has none, or if that is unreadable.
	row        record.Place
	rowDamaged bool
}

// eachID visits, in order, every ID that the records or the index use.
// The lists in an idUses are reused.
func (p *Profile) eachID(ctx context.Context, c *idTable, visit func(idUses)) error {
	var s idUses
	var next uint32
	more := func() bool { return next < c.uses.count }
	nextID := func() worlditem.ID { return c.uses.at(next).ID() }
	gather := func(id worlditem.ID) {
		for s = (idUses{id: id, first: next, items: s.items[:0], gone: s.gone[:0]}); more() && nextID() == id; next++ {
			if m := *c.uses.at(next); m.role == goneItem {
				s.gone = append(s.gone, m)
			} else {
				s.items = append(s.items, m)
			}
		}
	}
	err := p.eachPlace(ctx, func(id worlditem.ID, row record.Place, _ int) error {
		for more() && nextID().Compare(id) < 0 {
			gather(nextID())
			visit(s)
		}
		gather(id)
		s.row, s.rowDamaged = row, row.Fate == 0
		visit(s)
		return nil
	})
	for err == nil && more() {
		gather(nextID())
		visit(s)
	}
	return err
}

// reindex makes the index and the schedule agree with the records. For an item that no record
// holds, and that has no tombstone, lost chooses a fate from the row that it
// has, if any: a tombstone, or 0 to have no row.
func (p *Profile) reindex(ctx context.Context, lost func(id worlditem.ID, row record.Place) record.Fate) error {
	c, err := p.buildIDTable(ctx, func(*group) error { return nil })
	if err != nil {
		return err
	}
	return p.reindexFrom(ctx, c, lost)
}

func (p *Profile) reindexFrom(ctx context.Context, c *idTable, lost func(id worlditem.ID, row record.Place) record.Fate) error {
	type lostItem struct {
		id   worlditem.ID
		fate record.Fate
	}
	var misfiled pagedList[uint32] // indexes in c.uses
	var absent []lostItem
	err := p.eachID(ctx, c, func(s idUses) {
		switch {
		case len(s.items) > 0:
			m := s.items[0]
			if (m.role == indexedItem || s.row.Fate != 0 || s.rowDamaged) && s.row != c.place(m) {
				misfiled.add(s.first)
			}
		case tombstone(s.row.Fate) == "":
			absent = append(absent, lostItem{s.id, lost(s.id, s.row)})
		}
	})
	if err != nil {
		return err
	}
	w := p.writer(ctx)
	for i := range misfiled.count {
		m := c.uses.at(*misfiled.at(i))
		w.place(m.ID(), c.place(*m))
	}
	for _, v := range absent {
		w.place(v.id, record.Place{Fate: v.fate})
	}
	return cmp.Or(p.reschedule(ctx, c, w), w.flush())
}
