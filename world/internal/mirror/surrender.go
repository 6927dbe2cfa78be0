package mirror

import (
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/live"
)

// A carrier's groups follow it from owner to owner. Its new owner demands them of
// the host, which asks their last owner to surrender them. It asks for the groups of destroyed items too.

// followCarriers claims the groups of the carriers that have become ours, and gives up those that are demanded.
func (m *Mirrors) followCarriers() {
	for _, g := range m.items.TakeUnclaimed() {
		m.cfg.Groups.Reclaim(g.Key())
	}
	m.demanded = slices.DeleteFunc(m.demanded, m.surrender)
}

// Surrender gives up a group, unless it is on a carrier that is ours.
func (m *Mirrors) Surrender(key wigroup.Key) {
	if g := m.items.Group(key); g != nil && !slices.Contains(m.demanded, g) {
		m.demanded = append(m.demanded, g)
	}
}

// surrender reports whether it is finished with a demanded group.
func (m *Mirrors) surrender(g *live.Group) bool {
	if g.Present() && m.cfg.Groups.Loading(g) { // its grant may be on the way
		return false
	}
	if !g.Owned || !g.State().Usable() || m.items.OwnsCarrier(g) {
		return true
	}
	return m.giveUp(g)
}

// reload has a group loaded again, unless it must wait.
func (m *Mirrors) reload(g *live.Group) bool {
	if g.Present() && m.cfg.Groups.Loading(g) {
		return false
	}
	if g.Owned && g.State().Usable() {
		return m.giveUp(g)
	}
	m.cfg.Groups.Reclaim(g.Key())
	return true
}

// giveUp releases a group and claims it again, unless it must wait. The group's last state
// goes in the commit that releases it, as if it had unloaded, but its items stay as mirrors.
func (m *Mirrors) giveUp(g *live.Group) bool {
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
