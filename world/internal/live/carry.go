package live

import (
	"fmt"
	"math"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/origin"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/worlditem"
)

// An item that rides on a carrier is saved and mirrored with its offset, and its position
// follows from that. So a voyage changes nothing but the carrier, and nothing can be left
// behind, whichever of them is loaded and whoever owns it.

// seat is a live item's place on a carrier, which need not be live.
type seat struct {
	worlditem.Seat
	index   int           // among the carrier's riders
	told    worlditem.Pos // where a mirror's owner last said that it was
	carried bool          // it has been moved, so the position in its row is out of date
}

// Seat returns where it rides, or nil.
func (it *Item) Seat() *worlditem.Seat {
	if !it.is(seated) {
		return nil
	}
	return new(it.extra.seat.Seat)
}

// CarrierOf returns what an item rides on, if that is live.
func (t *Table) CarrierOf(it *Item) *Item {
	if !it.is(seated) {
		return nil
	}
	return t.Find(it.extra.seat.Carrier)
}

// SeatIn returns the seat of an item that enters a group at pos. It has none unless
// the group's owner carries it, and is in the same space.
func (t *Table) SeatIn(key wigroup.Key, pos worlditem.Pos) *worlditem.Seat {
	if key.Class == wigroup.Child {
		if owner := t.Find(key.Owner); owner != nil && owner.kind.Carries {
			return seatOn(owner.id, owner.pos, pos)
		}
	}
	return nil
}

func seatOn(carrier worlditem.ID, from, pos worlditem.Pos) *worlditem.Seat {
	if pos.Space != from.Space {
		return nil
	}
	return &worlditem.Seat{Carrier: carrier, Offset: worlditem.Vec{X: pos.X - from.X, Y: pos.Y - from.Y}}
}

// Board has an avatar ride on a carrier, where it stands.
func (t *Table) Board(it, carrier *Item) error {
	s := seatOn(carrier.id, carrier.pos, it.pos)
	switch {
	case s == nil || !carrier.reaches(s.Offset):
		return fmt.Errorf("it is further away than %g, the carrier's radius or size", carrier.deck())
	case t.ridesOn(carrier.id, it.id):
		return fault.ErrCycle
	}
	t.touch(it)
	t.setSeat(it, s)
	return nil
}

// Alight undoes Board.
func (t *Table) Alight(it *Item) {
	if it.is(seated) {
		t.touchOwned(it)
		t.setSeat(it, nil)
	}
}

// CatchUp moves an avatar to its seat on a carrier that is not live, and was last at pos.
func (t *Table) CatchUp(it *Item, pos worlditem.Pos) {
	if it.is(seated) {
		t.moveToSeat(it, pos)
	}
}

func (t *Table) touchOwned(it *Item) {
	if !it.is(mirror) {
		t.touch(it)
	}
}

// deck is how far from a carrier an avatar can be and still ride on it.
func (it *Item) deck() float64 { return max(it.Radius(), it.Reach()) }

func (it *Item) reaches(offset worlditem.Vec) bool {
	return math.Hypot(offset.X, offset.Y) <= it.deck()
}

// boarded reports whether an item rides without being in its carrier's group, as only an avatar can.
func (it *Item) boarded() bool { return it.is(seated) && it.Place().Class == wigroup.Player }

// ridesOn reports whether one item is another, or is moved by it.
func (t *Table) ridesOn(rider, carrier worlditem.ID) bool {
	for rider != carrier {
		it := t.Find(rider)
		if it == nil || !it.is(seated) {
			return false
		}
		rider = it.extra.seat.Carrier
	}
	return true
}

// setSeat changes an item's seat, and leaves it where it stands. Mirrors that lag can
// seem to ride on each other; the last to try then gets none.
func (t *Table) setSeat(it *Item, s *worlditem.Seat) {
	if it.is(seated) {
		old := it.extra.seat
		if s != nil && s.Carrier == old.Carrier {
			old.Offset = s.Offset
			return
		}
		riders := t.riders[old.Carrier]
		last := len(riders) - 1
		riders[old.index], riders[last].extra.seat.index = riders[last], old.index
		t.riders[old.Carrier] = riders[:last]
		if last == 0 {
			delete(t.riders, old.Carrier)
		}
		it.flags &^= seated
		it.extra.seat = nil
	}
	if s != nil && !t.ridesOn(s.Carrier, it.id) {
		it.flags |= seated
		it.writeExtra().seat = &seat{Seat: *s, index: len(t.riders[s.Carrier])}
		t.riders[s.Carrier] = append(t.riders[s.Carrier], it)
	}
}

// restoreSeat gives an item the seat that it was saved or sent with, and puts it there.
// Cargo that has none is where the Source put it if it is authored, and otherwise where it stands.
func (t *Table) restoreSeat(it *Item, s *worlditem.StackItem, authored bool) {
	g, saved := it.group, s.Seat
	switch {
	case g.Key().Class == wigroup.Player:
	case !g.Carried:
		saved = nil
	case saved != nil && saved.Carrier == g.Owner.ID:
	case authored:
		saved = seatOn(g.Owner.ID, g.Owner.Pos, s.Pos)
	default:
		saved = t.SeatIn(g.Key(), s.Pos)
	}
	t.setSeat(it, saved)
	it.noteTold(s.Pos)
	if carrier := t.CarrierOf(it); carrier != nil {
		t.moveToSeat(it, carrier.pos)
	} else if it.is(seated) && it.extra.seat.index == 0 {
		t.absent = append(t.absent, saved.Carrier)
	}
}

func (it *Item) noteTold(pos worlditem.Pos) {
	if it.is(seated) {
		it.extra.seat.told = pos
	}
}

// stepAboard follows an item's own move, from an earlier position, with its seat.
func (t *Table) stepAboard(it *Item, from worlditem.Pos) {
	carrier := t.CarrierOf(it)
	var s *worlditem.Seat
	switch {
	case carrier != nil:
		s = seatOn(carrier.id, carrier.pos, it.pos)
		if s != nil && it.boarded() && !carrier.reaches(s.Offset) {
			s = nil
		}
	case !it.is(seated):
		s = t.SeatIn(it.Place(), it.pos)
	case !it.boarded() || it.pos.Dist(from) <= it.Radius():
		old := it.extra.seat
		s = seatOn(old.Carrier, from.Add(-old.Offset.X, -old.Offset.Y), it.pos)
	}
	t.setSeat(it, s)
}

// carry brings a carrier's riders to it.
func (t *Table) carry(carrier *Item) {
	riders := t.riders[carrier.id]
	for i := len(riders) - 1; i >= 0; i-- { // backwards, since one may alight
		it := riders[i]
		if it.boarded() && !it.is(mirror) && !carrier.reaches(it.extra.seat.Offset) {
			t.Alight(it)
		} else {
			t.moveToSeat(it, carrier.pos)
		}
	}
}

// FollowAbsent brings cargo to the carriers that are not live, where locate knows their places.
func (t *Table) FollowAbsent(locate func(carrier worlditem.ID) (worlditem.Pos, bool)) {
	t.absent = slices.DeleteFunc(t.absent, func(id worlditem.ID) bool { return len(t.riders[id]) == 0 || t.Find(id) != nil })
	for _, id := range t.absent {
		pos, known := locate(id)
		for _, it := range t.riders[id] {
			if known && !it.boarded() {
				t.moveToSeat(it, pos)
			}
		}
	}
}

func (t *Table) moveToSeat(it *Item, carrier worlditem.Pos) {
	s := it.extra.seat
	pos := carrier.Add(s.Offset.X, s.Offset.Y)
	if pos == it.pos || pos.Check() != nil {
		return
	}
	if it.boarded() {
		t.touchOwned(it) // so that its player comes back near the carrier
	}
	s.carried = true
	if it.is(located) {
		t.setPos(it, pos)
	} else {
		it.pos = pos
		t.carry(it)
	}
}

// setDown sees to the avatars on a carrier that is about to be freed. They alight if it
// has been taken or destroyed, and other players' go by what their owners say again.
func (t *Table) setDown(carrier *Item, forGood bool) {
	riders := t.riders[carrier.id]
	for i := len(riders) - 1; i >= 0; i-- {
		switch it := riders[i]; {
		case !it.boarded():
		case it.is(mirror) && it.Avatar() == nil:
			t.setPos(it, it.extra.seat.told)
		case forGood:
			t.Alight(it)
		}
	}
	if len(t.riders[carrier.id]) > 0 {
		t.absent = append(t.absent, carrier.id)
	}
}

// noteStart remembers where the content has a new carrier, or else where it stands.
func (it *Item) noteStart() {
	start := it.pos
	if o, _ := origin.Decode(it.origin()); o.Home != nil {
		start = o.Home.Pos
	}
	it.writeExtra().start = &start
}

// authoredPos returns where the content has an Untouched item.
func (it *Item) authoredPos() worlditem.Pos {
	if it.is(seated) {
		offset := it.extra.seat.Offset
		return it.group.Owner.Pos.Add(offset.X, offset.Y)
	}
	return it.pos
}

// noteCarrier follows a carrier that has just become live, or changed owner.
func (t *Table) noteCarrier(it *Item) {
	if it.kind.Carries {
		t.unclaimed = append(t.unclaimed, t.children[it.id]...)
	}
}

// TakeUnclaimed returns the groups in memory whose carriers have become ours, though they have not.
func (t *Table) TakeUnclaimed() []*Group {
	groups := t.unclaimed
	t.unclaimed = nil
	return slices.DeleteFunc(groups, func(g *Group) bool { return g.Owned || !t.OwnsCarrier(g) })
}

// OwnsCarrier reports whether a group moves with an item that this peer owns, and so should be this peer's too.
func (t *Table) OwnsCarrier(g *Group) bool { return g.Carried && t.Owned(g.Owner.ID) }
