package origin

import "github.com/hinterland/hinterland/worlditem"

// Stands reports whether an item is where it was authored. Cargo is, wherever its carrier has gone, if its offset is.
func (h *Home) Stands(s *worlditem.StackItem) bool {
	if s.Seat == nil {
		return s.Pos == h.Pos
	}
	const rounding = 1e-3
	return h.OwnerPos.Add(s.Seat.Offset.X, s.Seat.Offset.Y).Dist(h.Pos) < rounding
}

// Put moves an item to where it is authored.
func (h *Home) Put(s *worlditem.StackItem) {
	s.Pos = h.Pos
	if s.Seat != nil {
		s.Seat = &worlditem.Seat{Carrier: h.Group.Owner, Offset: worlditem.Vec{X: h.Pos.X - h.OwnerPos.X, Y: h.Pos.Y - h.OwnerPos.Y}}
	}
}
