// Package merge joins two branches of a profile, item by item.
//
// An item takes the winner's state if that changed since the fork, and otherwise
// the loser's. One that has lost its container or its group's owner, or that lies
// within itself, drops where it last stood. No ID is doubled or lost. Quantities
// are not conserved: both sides may have spent the same gold.
package merge

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// lag is how many ticks before the fork a change may have been made and yet be
// saved after it, since each owner commits in its own time.
const lag = 1800

// Plan returns the batch that brings the loser's changes into the winner. It
// holds both profiles in memory, and refuses a damaged one.
func Plan(ctx context.Context, winner, loser store.Store, forkTick int64, g grid.Grid) (*journal.Batch, error) {
	w, err := readSide(ctx, winner)
	if err != nil {
		return nil, fmt.Errorf("the winning profile: %w", err)
	}
	l, err := readSide(ctx, loser)
	if err != nil {
		return nil, fmt.Errorf("the losing profile: %w", err)
	}
	m := &merger{winner: w, loser: l, fork: forkTick, grid: g, chosen: make(map[worlditem.ID]*version), batch: new(journal.Batch)}
	m.ids = slices.Concat(slices.Collect(maps.Keys(w.items)), slices.Collect(maps.Keys(l.items)))
	slices.SortFunc(m.ids, worlditem.ID.Compare)
	m.ids = slices.Compact(m.ids)
	for _, id := range m.ids {
		if v := m.choose(id); v != nil {
			m.chosen[id] = new(*v)
		}
	}
	m.dropOrphans()
	m.write()
	return m.batch, m.err
}

type merger struct {
	winner, loser *side
	fork          int64
	grid          grid.Grid
	ids           []worlditem.ID
	chosen        map[worlditem.ID]*version
	batch         *journal.Batch
	err           error
}

// choose returns the version of an item that stands, or nil if it is gone.
func (m *merger) choose(id worlditem.ID) *version {
	w, l := m.winner.items[id], m.loser.items[id]
	switch {
	case w == nil:
		return m.unlessRemoved(l, m.winner, true)
	case l == nil:
		return m.unlessRemoved(w, m.loser, w.changed <= m.fork)
	case w.changed > m.fork || w.changed >= l.changed:
		return w
	}
	return l
}

// unlessRemoved judges an item that only one side has: it is new there, or the
// other side has removed it. The index tells which, or failing that its age.
func (m *merger) unlessRemoved(v *version, other *side, removalStands bool) *version {
	indexed := v.Tracked || v.ID.Authored()
	if other.gone[v.ID] != 0 && removalStands || !indexed && v.changed < m.fork-lag {
		return nil
	}
	return v
}

// dropOrphans puts on the ground whatever no longer hangs from a root group.
func (m *merger) dropOrphans() {
	for _, id := range m.ids {
		if v := m.chosen[id]; v != nil && !m.supported(v) {
			m.drop(v)
		}
	}
	rooted := make(map[worlditem.ID]bool)
	for _, id := range m.ids {
		var path []worlditem.ID
		for v := m.chosen[id]; v != nil && !rooted[v.ID]; v = m.chosen[v.parent()] {
			if slices.Contains(path, v.ID) {
				m.drop(v)
				break
			}
			path = append(path, v.ID)
		}
		for _, on := range path {
			rooted[on] = true
		}
	}
}

// parent returns the item or action that holds v, or else the owner of its group.
func (v *version) parent() worlditem.ID {
	if v.holder.IsZero() {
		return v.group.Owner
	}
	return v.holder
}

// supported reports whether the place that v's side has it in is still there.
func (m *merger) supported(v *version) bool {
	parent := v.parent()
	switch {
	case parent.IsZero():
		return true
	case v.holder.IsZero(): // an owner that neither side has saved is untouched
		return m.chosen[parent] != nil || m.winner.items[parent] == nil && m.winner.gone[parent] == 0 && m.loser.gone[parent] == 0
	case m.chosen[parent] != nil:
		return holds(m.chosen[parent].State, v.ID)
	}
	g := m.winner.groups[v.group] // the loser's actions are not kept
	return g != nil && slices.ContainsFunc(g.Actions, func(a record.Action) bool { return a.ID == parent && holds(a.Args, v.ID) })
}

// holds reports whether an item is among some values, and not merely inside one that is.
func holds(values []byte, id worlditem.ID) (found bool) {
	codec.FindItems(values, worlditem.ID{}, func(row codec.Row, holder worlditem.ID) {
		found = found || holder.IsZero() && row.ID() == id
	})
	return found
}

// drop posts v to the lowest chunk; it finds its own level when that loads.
func (m *merger) drop(v *version) {
	v.group, v.holder, v.flags = m.grid.Key(v.Pos, 0), worlditem.ID{}, codec.Posted
}

// row encodes the chosen version of an item, with the chosen versions of what it holds.
func (m *merger) row(v *version) codec.Row {
	s := v.StackItem
	s.State = m.refill(v.ID, s.State)
	return codec.AppendItem(nil, &s, v.flags)
}

func (m *merger) refill(holder worlditem.ID, values []byte) []byte {
	out, err := codec.Rewrite(nil, values, func(held codec.Row) codec.Row {
		if v := m.chosen[held.ID()]; v != nil && v.holder == holder {
			return m.row(v)
		}
		return nil
	})
	if err != nil && m.err == nil {
		m.err = fmt.Errorf("item %v: %w", holder, err)
	}
	return out
}

// write notes how the winner's records must change.
func (m *merger) write() {
	for _, id := range m.ids {
		was, now := m.winner.items[id], m.chosen[id]
		if was != nil && was.holder.IsZero() && (now == nil || !now.holder.IsZero() || now.group != was.group) {
			m.batch.Remove(was.group, id, journal.Removal{Native: was.flags&codec.Native != 0, Indexed: was.Tracked || id.Authored()})
		}
		if now != nil && now.holder.IsZero() {
			if row := m.row(now); !m.winnerHas(now.group, row) {
				m.batch.Put(now.group, id, row)
			}
		}
	}
	for _, key := range m.winner.keys {
		for _, a := range m.winner.groups[key].Actions {
			if args := m.refill(a.ID, a.Args); !bytes.Equal(args, a.Args) {
				a.Args = args
				m.batch.Post(key, a)
			}
		}
	}
	for _, key := range m.loser.keys {
		m.mergeTiles(key)
	}
	for _, id := range slices.SortedFunc(maps.Keys(m.loser.gone), worlditem.ID.Compare) {
		if m.chosen[id] == nil && m.winner.gone[id] == 0 {
			m.batch.Destroy(id)
		}
	}
}

func (m *merger) winnerHas(key wigroup.Key, row codec.Row) bool {
	g := m.winner.groups[key]
	if g == nil {
		return false
	}
	i, found := g.Find(row.ID())
	return found && bytes.Equal(g.Items[i], row)
}

// mergeTiles takes the loser's edits, but not over those of a record that the winner has changed.
func (m *merger) mergeTiles(key wigroup.Key) {
	taken := make(map[record.TileEdit]bool)
	if g := m.winner.groups[key]; g != nil && g.Stamp > m.fork {
		for _, e := range g.Tiles {
			taken[record.TileEdit{Layer: e.Layer, Center: e.Center}] = true
		}
	}
	for _, e := range m.loser.groups[key].Tiles {
		if !taken[record.TileEdit{Layer: e.Layer, Center: e.Center}] {
			m.batch.EditTile(key, e)
		}
	}
}
