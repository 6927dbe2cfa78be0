package mirror

import (
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/live"
)

// A carrier's groups follow it from owner to owner. Its new owner demands them of
// the host, which asks their last owner to surrender them.

// demandCargo claims the groups of a carrier that has become ours.
func (m *Mirrors) demandCargo(carrier *live.Item) {
	for _, g := range m.items.CarriedGroups(carrier) {
		m.cfg.Groups.Reclaim(g.Key())
	}
}

// Surrender gives up a carried group, unless its carrier is ours again.
func (m *Mirrors) Surrender(key wigroup.Key) {
	if g := m.items.Group(key); g != nil && !slices.Contains(m.demanded, g) {
		m.demanded = append(m.demanded, g)
	}
}

// surrender reports whether it is finished with a demanded group. The group's last state
// goes in the commit that releases it, as if it had unloaded, but its items stay as mirrors.
func (m *Mirrors) surrender(g *live.Group) bool {
	if g.Present() && m.cfg.Groups.Loading(g) { // its grant may be on the way
		return false
	}
	if !g.Owned || !g.State().Usable() || m.items.OwnsCarrier(g) {
		return true
	}
	if m.cfg.Actions.SavedIn(g.Key()) || m.items.HasNewcomers() {
		return false
	}
	for _, h := range g.Items() {
		if it := m.items.Resolve(h); !it.Mirror() {
			m.items.MarkSeen(it)
			m.scripts.Keep(it)
			m.scripts.Demote(it)
		}
	}
	m.cfg.Groups.Release(g)
	return true
}
