package inspect

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Repaired says what Repair had to do, besides dropping what was unreadable.
type Repaired struct {
	// NewHeader says that the header was lost. The new one names no world.
	NewHeader bool `json:"newHeader"`
	// Restored counts lost authored items, which are back as the Source has them.
	Restored int `json:"restored"`
	// Players have lost their avatars. A game makes them new ones.
	Players []string `json:"players,omitempty"`
	// Lost counts lost items that were made in play and tracked. Others leave no trace.
	Lost int `json:"lost"`
	// Dropped counts items that were put on the ground, having lost their owner.
	Dropped int `json:"dropped"`
	// Doubles counts the copies that were removed of items saved twice.
	Doubles int `json:"doubles"`
}

// Repair makes what can be read of a profile consistent, and leaves in Problems
// what could not be read. It takes several commits, and is for a copy.
func (p *Profile) Repair(ctx context.Context) (Repaired, error) {
	m := repairer{Profile: p, rule: orphanConsumed}
	h, found, err := p.Header(ctx)
	if err != nil {
		return m.done, err
	}
	var broken []*group
	var newest int64
	err = p.eachGroup(ctx, func(g *group) error {
		newest = max(newest, g.Stamp)
		if g.damaged || g.overflowed {
			broken = append(broken, g)
		}
		return nil
	})
	if err != nil {
		return m.done, err
	}
	leftovers, err := p.leftovers(ctx)
	if err != nil {
		return m.done, err
	}
	w := p.writer(ctx)
	for _, key := range leftovers {
		w.remove(key)
	}
	for _, g := range broken {
		w.rewrite(g)
	}
	if !found && p.Problems.Count() > 0 {
		h = record.Header{ChunkSize: 256, Levels: 4, Tick: newest, SavedAt: time.Unix(0, 0)}
		w.remove(record.LineageKey)
		m.done.NewHeader = true
	}
	m.header = forked(h)
	if found || m.done.NewHeader {
		w.header(m.header)
	}
	if err := w.flush(); err != nil {
		return m.done, err
	}
	err = m.restoreInvariants(ctx, make(map[worlditem.ID]bool))
	return m.done, err
}

// repairer restores the rules that hold between records, after some have changed.
type repairer struct {
	*Profile
	// header is that of the changed profile.
	header record.Header
	rule   consumedRule
	done   Repaired
}

// restoreInvariants repairs the index, doubles and orphans. Released has authored items that
// have no index row any more, and are to come back; it adds those it finds lost.
func (m *repairer) restoreInvariants(ctx context.Context, released map[worlditem.ID]bool) error {
	for again := true; again; {
		doubles := m.done.Doubles
		if err := m.removeDoubles(ctx); err != nil {
			return err
		}
		again = m.done.Doubles > doubles
	}
	lost := func(id worlditem.ID, row record.Place) record.Fate {
		switch {
		case released[id]:
			return 0
		case row.Fate != record.Kept:
			return record.Consumed // only its tombstone was lost
		case row.Group.Class == wigroup.Player && id == avatarOf(row.Group):
			released[id] = true
			m.done.Players = append(m.done.Players, row.Group.Name)
			return 0
		case id.Authored():
			released[id] = true
			m.done.Restored++
			return 0
		}
		m.done.Lost++
		return record.Destroyed
	}
	if err := m.reindex(ctx, lost); err != nil {
		return err
	}
	dropped := m.done.Dropped
	if err := m.dropOrphans(ctx, released); err != nil || m.done.Dropped == dropped {
		return err
	}
	return m.reindex(ctx, lost)
}

// change rewrites one group.
func (m *repairer) change(ctx context.Context, key wigroup.Key, change func(*group)) error {
	g, err := m.readGroup(ctx, key)
	if err != nil {
		return err
	}
	change(g)
	w := m.writer(ctx)
	w.rewrite(g)
	return w.flush()
}

// removeDoubles keeps a copy that something holds, or else the one that the
// index names. What the other copies held drops to the ground.
func (m *repairer) removeDoubles(ctx context.Context) error {
	c, err := m.buildIDTable(ctx, func(*group) error { return nil })
	if err != nil {
		return err
	}
	surplus := make(map[wigroup.Key][]worlditem.ID)
	err = m.eachID(ctx, c, func(s idUses) {
		keep := slices.IndexFunc(s.items, func(x idUse) bool { return x.holder != 0 })
		if keep < 0 {
			keep = max(slices.IndexFunc(s.items, func(x idUse) bool { return c.place(x) == s.row }), 0)
		}
		for i, x := range s.items {
			if i != keep && x.holder == 0 {
				surplus[c.group(x.group)] = append(surplus[c.group(x.group)], s.id)
			}
		}
	})
	var spilled []codec.Row
	for key, ids := range surplus {
		if err != nil {
			return err
		}
		err = m.change(ctx, key, func(g *group) {
			g.Items = slices.DeleteFunc(g.Items, func(row codec.Row) bool {
				_, doubled := slices.BinarySearchFunc(ids, row.ID(), worlditem.ID.Compare)
				if doubled {
					m.done.Doubles++
					spilled = appendHeld(spilled, row.ID(), row.Nested)
				}
				return doubled
			})
		})
	}
	if err != nil {
		return err
	}
	return m.drop(ctx, spilled)
}

// appendHeld appends the items of a walk that holder itself holds.
func appendHeld(rows []codec.Row, holder worlditem.ID, walk func(func(codec.Row, worlditem.ID))) []codec.Row {
	walk(func(row codec.Row, heldBy worlditem.ID) {
		if heldBy == holder {
			rows = append(rows, row)
		}
	})
	return rows
}

// dropOrphans empties unreachable groups onto the ground, and lets released
// items back into the groups that they had left.
func (m *repairer) dropOrphans(ctx context.Context, released map[worlditem.ID]bool) error {
	isReleased := func(id worlditem.ID) bool { return released[id] }
	var homes []wigroup.Key
	c, err := m.buildIDTable(ctx, func(g *group) error {
		if slices.ContainsFunc(g.Gone, isReleased) {
			homes = append(homes, g.key)
		}
		return nil
	})
	if err != nil {
		return err
	}
	owners := c.owners()
	if err := m.eachID(ctx, c, owners.note); err != nil {
		return err
	}
	for _, key := range homes {
		if err := m.change(ctx, key, func(g *group) { g.Gone = slices.DeleteFunc(g.Gone, isReleased) }); err != nil {
			return err
		}
	}
	orphans, err := m.orphans(ctx, c, owners, m.rule)
	if err != nil {
		return err
	}
	var ownerless []codec.Row
	for _, orphan := range orphans {
		err := m.change(ctx, orphan.Group, func(g *group) {
			ownerless = append(ownerless, g.Items...)
			for _, a := range g.Actions {
				ownerless = appendHeld(ownerless, a.ID, g.Walk)
			}
			g.Group = record.Group{}
		})
		if err != nil {
			return err
		}
	}
	return m.drop(ctx, ownerless)
}

// drop posts items to the chunks where they last stood. A world moves each to
// the level that suits its radius when it loads.
func (m *repairer) drop(ctx context.Context, rows []codec.Row) error {
	var decoder codec.ItemDecoder
	arrivals := make(map[wigroup.Key][]codec.Row)
	for _, row := range rows {
		var it Item
		if err := it.decode(&decoder, row); err != nil {
			m.Problems.Add(Problem{Class: Damage, Item: row.ID(), Text: fmt.Sprintf("it had lost its owner, and is unreadable: %v", err)})
			continue
		}
		key := gridOf(m.header).Key(it.Pos, 0)
		arrivals[key] = append(arrivals[key], codec.AppendItem(nil, &it.StackItem, codec.Posted))
		m.done.Dropped++
	}
	for key, rows := range arrivals {
		err := m.change(ctx, key, func(g *group) {
			g.Items = append(g.Items, rows...)
			for _, row := range rows {
				g.SetRevision(row.ID(), m.header.Revision())
			}
			slices.SortStableFunc(g.Items, func(a, b codec.Row) int { return a.ID().Compare(b.ID()) })
			g.Items = slices.CompactFunc(g.Items, func(a, b codec.Row) bool { return a.ID() == b.ID() })
		})
		if err != nil {
			return err
		}
	}
	return nil
}
