package mirror

import (
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// Watch implements seam.Owner.
func (m *Mirrors) Watch(key wigroup.Key) (grant seam.Grant, moving []seam.Touch, ok bool) {
	g := m.items.Group(key)
	if g == nil || !g.Owned || !g.State().Usable() || m.cfg.Groups.Loading(g) {
		return grant, nil, false
	}
	g.Watched = true
	now := record.Group{Tiles: m.cfg.Ground.Edits(key)}
	for _, h := range g.Items() {
		switch it := m.items.Resolve(h); {
		case it.Mirror():
		case it.Untouched():
			grant.Untouched = append(grant.Untouched, it.ID())
		default:
			now.Items = append(now.Items, slices.Clone(m.encode(it, seam.Whole)))
			if it.Seat() == nil && m.speed(it) > 0 {
				moving = append(moving, it.Touch())
			}
		}
	}
	slices.SortFunc(now.Items, func(a, b codec.Row) int { return a.ID().Compare(b.ID()) })
	grant.Record = now.Append(nil)
	return grant, moving, true
}

// Unwatch implements seam.Owner.
func (m *Mirrors) Unwatch(key wigroup.Key) {
	if g := m.items.Group(key); g != nil {
		g.Watched = false
	}
}

// TakeChanges implements seam.Owner.
func (m *Mirrors) TakeChanges() (c seam.Changes) {
	c.Left, m.touched = m.items.TakeFeed(m.touched[:0])
	c.Touched, c.Tiles = m.touched, m.cfg.Ground.TakeFeed()
	return c
}

// Describe implements seam.Owner.
func (m *Mirrors) Describe(id worlditem.ID, form seam.Form) (seam.Description, bool) {
	it := m.items.Find(id)
	if it == nil || it.Mirror() {
		return seam.Description{}, false
	}
	d := seam.Description{
		Group: it.Group().Key(), Pos: it.Pos(), Radius: it.Radius(), Reach: it.Reach(), Speed: m.speed(it), Avatar: it.Avatar() != nil,
	}
	if form == seam.Place {
		d.Ordinal = m.items.Name(it).Ordinal
	} else {
		d.Row = m.encode(it, form)
	}
	return d, true
}

func (m *Mirrors) speed(it *live.Item) float64 { return m.items.SmoothPos(it, 0).Dist(it.Pos()) }

func (m *Mirrors) encode(it *live.Item, form seam.Form) codec.Row {
	var s worlditem.StackItem
	m.items.Describe(it, &s)
	s.Tracked = s.Tracked && !it.Unconfirmed()
	if form == seam.Blob {
		s.Pos.X, s.Pos.Y, s.Stamp, s.Seen, s.Origin, s.Name.Ordinal = 0, 0, 0, 0, nil, 0
		s.ElapsedFrom = 0
		if s.Seat != nil {
			s.Seat = &worlditem.Seat{Carrier: s.Seat.Carrier}
		}
	}
	return m.cfg.Catalog.Public(m.items.Encode(it, &s, 0))
}

// SetVisitors implements seam.Owner.
func (m *Mirrors) SetVisitors(eyes []worlditem.Pos) { m.visitors = append(m.visitors[:0], eyes...) }

// Visitors returns the viewers of other peers that this world simulates for.
func (m *Mirrors) Visitors() []worlditem.Pos { return m.visitors }
