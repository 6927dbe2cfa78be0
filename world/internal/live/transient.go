package live

import (
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/worlditem"
)

// A transient item is in no commit, so it cannot be posted, and stays with the peer that made
// it. Over another's chunk it stays in the last of ours, or else in our player's group.

// Transient reports whether it is never saved. An item that was saved before its kind became transient is not.
func (it *Item) Transient() bool { return it.is(transient) }

// GroupForTransient returns the group that takes a new transient item that is meant for key.
func (t *Table) GroupForTransient(key wigroup.Key) (*Group, error) {
	g := t.groups[key]
	switch {
	case g == nil || !g.Present():
		return nil, fmt.Errorf("it is transient, and %v is %w", key, fault.ErrNotLoaded)
	case t.Receiving(key) != nil:
		return g, nil
	case key.Class == wigroup.Chunk:
		for _, player := range t.players {
			if player.Home && t.Receiving(player.Key()) != nil {
				return player, nil
			}
		}
	}
	return nil, fmt.Errorf("it is transient, and %v: %w", key, fault.ErrMirror)
}

// rehomeTransient moves an item to the chunk beneath it if that is ours, and otherwise has TakeLeavers watch it.
func (t *Table) rehomeTransient(it *Item) {
	if !t.roams(it) {
		return
	}
	if g := t.Receiving(t.chunkFor(it)); g != nil && g.State().Usable() {
		t.transfer(it, g)
	} else if !it.is(roaming) {
		it.flags |= roaming
		t.moves.roamers = append(t.moves.roamers, it.handle)
	}
}

// roams reports whether a transient item is on the ground, and not in the chunk that suits it.
func (t *Table) roams(it *Item) bool {
	return it.is(transient) && !it.is(mirror|departing) && (it.group.Key().Class == wigroup.Player || t.outside(it))
}

// TakeLeavers returns the transient items that have left the loaded land. It is called between hooks.
func (t *Table) TakeLeavers() (leavers []worlditem.Handle) {
	t.moves.roamers = slices.DeleteFunc(t.moves.roamers, func(h worlditem.Handle) bool {
		it := t.Resolve(h)
		if it == nil {
			return true
		}
		t.rehomeTransient(it)
		it.set(roaming, t.roams(it))
		if g := t.groups[t.chunkFor(it)]; it.is(roaming) && (g == nil || !g.Present()) {
			leavers = append(leavers, h)
		}
		return !it.is(roaming)
	})
	return leavers
}
