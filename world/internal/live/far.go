package live

import (
	"slices"

	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/worlditem"
)

// farState is what an item needs for time to pass for it out of sight.
type farState struct {
	elapsedFrom int64

	journey  *worlditem.Journey
	arrives  int64
	leg      worlditem.Leg
	followed bool // it is among the travellers

	held      heldWakes
	reviewing bool // it is among those to review
}

// far lists the items that have a farState to look after.
type far struct {
	travellers []worlditem.Handle
	review     []worlditem.Handle
	// loose is set if an item with a wake may have gone into any changed item since the last review.
	loose bool
}

// noFar stands in for the farState of an item that has none. It is never written.
var noFar farState

func (it *Item) readFar() *farState {
	if it.extra == nil || it.extra.far == nil {
		return &noFar
	}
	return it.extra.far
}

func (it *Item) writeFar() *farState {
	if x := it.writeExtra(); x.far == nil {
		x.far = new(farState)
	}
	return it.extra.far
}

// restoreFar gives an item the count of ticks and the journey that it was saved or sent with.
func (t *Table) restoreFar(it *Item, s *worlditem.StackItem) {
	from := s.ElapsedFrom
	if from == 0 && it.kind.Hooks&catalog.OnElapsed != 0 { // it is as authored, or was saved before it had the hook
		from = max(s.Seen, s.Stamp) + 1
	}
	if from != 0 || s.Journey != nil || it.readFar() != &noFar {
		it.writeFar().elapsedFrom = from
		t.setJourney(it, s.Journey)
	}
}

// ElapsedFrom returns the first tick that its scripts have not been told of.
func (it *Item) ElapsedFrom() int64 { return it.readFar().elapsedFrom }

// SetElapsedFrom changes that. It is saved in one commit with whatever the ticks before it caused.
func (t *Table) SetElapsedFrom(it *Item, tick int64) {
	t.touch(it)
	it.writeFar().elapsedFrom = tick
}

// Journey returns the one that it is on, or nil.
func (it *Item) Journey() *worlditem.Journey { return it.readFar().journey }

// Arrives returns the tick in which its Journey is to end.
func (it *Item) Arrives() int64 { return it.readFar().arrives }

// SetJourney starts a journey, which ends no sooner than the next tick, or with nil ends one.
// A traveller leaves any content layer, as an item that is taken does.
func (t *Table) SetJourney(it *Item, j *worlditem.Journey) {
	t.touch(it)
	if t.layers.conditions[it.handle.Slot] != "" {
		it.extra.props, t.layers.conditions[it.handle.Slot] = condition.Free(it.extra.props), ""
	}
	t.setJourney(it, j)
	it.extra.far.arrives = max(it.extra.far.arrives, t.cfg.Clock.Tick+1)
}

func (t *Table) setJourney(it *Item, j *worlditem.Journey) {
	f := it.writeFar()
	f.journey, f.leg = j, worlditem.Leg{}
	if j == nil {
		return
	}
	f.arrives = j.End()
	if !f.followed {
		f.followed = true
		t.far.travellers = append(t.far.travellers, it.handle)
	}
}

// Travellers returns the items that are on journeys, mirrors included. More may be added to it, until the next call.
func (t *Table) Travellers() []worlditem.Handle {
	t.far.travellers = slices.DeleteFunc(t.far.travellers, func(h worlditem.Handle) bool {
		it := t.Resolve(h)
		if it != nil && it.Journey() == nil {
			it.extra.far.followed = false
		}
		return it == nil || it.Journey() == nil
	})
	return t.far.travellers
}

// JourneyPos returns where a traveller should now be.
func (t *Table) JourneyPos(it *Item) (pos worlditem.Pos) {
	f := it.extra.far
	pos, f.leg = f.journey.Follow(f.leg, t.cfg.Clock.Tick)
	return pos
}

// CarriesPlayer reports whether an avatar rides on an item, or on something that it carries.
func (t *Table) CarriesPlayer(it *Item) bool {
	return slices.ContainsFunc(t.riders[it.id], func(rider *Item) bool { return rider.boarded() || t.CarriesPlayer(rider) })
}
