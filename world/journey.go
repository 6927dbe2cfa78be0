package world

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/world/internal/road"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// MaxTravellers bounds the items that are on journeys out of sight. Package worlditem has the limits of one journey.
const MaxTravellers = road.MaxParked

// Journey is an item's walk along straight legs at a steady speed.
type Journey = worlditem.Journey

// StartJourney has the item walk from where it stands through some points of its space, at a
// speed in units a tick, and then calls OnJourneyEnd. It walks on whether or not anyone is near.
// Wherever its chunk is loaded it is live, and the world moves it; elsewhere it costs next to nothing.
//
// The item leaves any child group and any content layer. In a late OnTimer or OnJourneyEnd it
// sets out as of the tick at which that was due. Nothing checks that the way is clear.
func (i Item) StartJourney(via []Vec, speed float64) error {
	it, err := i.writable()
	if err != nil {
		return err
	}
	if it.Avatar() != nil {
		return errors.New("an avatar can make no journey; use Viewer.Travel, or have it Board a carrier that makes one")
	}
	j, err := i.w.planJourney(it.Pos(), via, speed, i.w.scripts.Departure(it))
	if err != nil {
		return fmt.Errorf("start a journey of %s: %w", it.Kind().Name, err)
	}
	return i.w.scripts.StartJourney(it, j)
}

// PlaceOnJourney is Place and StartJourney in one, for a StackItem that sets out from
// where it last stood, or where NewStack put it. That place need not be loaded.
func (w *World) PlaceOnJourney(s StackItem, via []Vec, speed float64) error {
	j, err := w.planJourney(s.Pos, via, speed, w.clock.Tick)
	if err = cmp.Or(w.items.Frozen(), w.checkPlace(&s), err); err != nil {
		return fmt.Errorf("start a journey of item %v: %w", s.ID, err)
	}
	if w.saver.Backlog() > 2*w.cfg.MaxBacklog {
		return fmt.Errorf("start a journey of item %v: %w", s.ID, ErrBacklog)
	}
	w.catalog.RebaseHeld(&s)
	s.Journey, s.Stamp, s.Props = j, w.clock.Tick, condition.Free(s.Props)
	w.far.road.Place(&s)
	return nil
}

func (w *World) planJourney(from Pos, via []Vec, speed float64, start int64) (*Journey, error) {
	switch most := w.catalog.Grid.Size; {
	case len(via) > worlditem.MaxRoutePoints:
		return nil, fmt.Errorf("%w: it has %d points, and may have %d", ErrLimit, len(via), worlditem.MaxRoutePoints)
	case speed > most:
		return nil, fmt.Errorf("%w: its speed is %g, and may be %g, one chunk a tick", ErrLimit, speed, most)
	case w.far.road.Len() >= MaxTravellers:
		return nil, fmt.Errorf("%w: %d travellers are out of sight already", ErrLimit, MaxTravellers)
	}
	j := &Journey{Space: from.Space, Route: slices.Concat([]Vec{from.Vec()}, via), Speed: speed, Start: start}
	return j, j.Check()
}

// Journey returns the one that the item is on. Its Route must not be written to.
func (i Item) Journey() (Journey, bool) {
	if it := i.live(); it != nil && it.Journey() != nil {
		return *it.Journey(), true
	}
	return Journey{}, false
}

// StopJourney leaves the item where it stands, without calling OnJourneyEnd. MoveTo, MoveInto and Take do so too.
func (i Item) StopJourney() error {
	it, err := i.writable()
	if err == nil {
		i.w.scripts.Halt(it)
	}
	return err
}

// Traveller is an item on a journey, which need not be live.
type Traveller struct {
	ID   ID
	Kind string
	// Pos is where it was when the survey was made.
	Pos Pos
	// Destination is where its journey ends, in the tick Arrives.
	Destination Pos
	Arrives     int64
}

// Survey is a request for the travellers of an area.
type Survey struct {
	travellers []Traveller
	done       bool
}

// Done reports whether the answer has come.
func (s *Survey) Done() bool { return s.done }

// Result returns the travellers in order of ID. It has none until the Survey is Done.
func (s *Survey) Result() []Traveller { return s.travellers }

// Travellers lists the items on journeys in an area, live or not, and loads nothing.
// The answer is there at once, except that a guest must wait for its host's.
func (w *World) Travellers(space string, area Rect) *Survey {
	s, q := new(Survey), seam.Survey{Space: space, Area: area}
	answer := func(others []seam.Traveller) {
		found := w.far.road.Survey(q, others)
		s.travellers, s.done = make([]Traveller, len(found)), true
		for i, t := range found {
			s.travellers[i] = Traveller(t)
		}
	}
	if w.far.road.Keeping() {
		answer(nil)
	} else {
		w.authority.Survey(q, answer)
	}
	return s
}
