package journal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// schedule is the part of a ledger that follows wakes. Its methods take the results of record.WakeOfItem.
type schedule struct{ was, now map[worlditem.ID]record.Wake }

func (s *schedule) replaced(w record.Wake, ok bool) {
	switch {
	case !ok:
	case s.now[w.ID].Group == w.Group: // this commit wrote it
		delete(s.now, w.ID)
	default:
		s.was[w.ID] = w
	}
}

func (s *schedule) written(w record.Wake, ok bool) {
	if ok {
		s.now[w.ID] = w
	}
}

// writeSchedule writes and reports the rows that have changed.
func (c *commit) writeSchedule() {
	s := &c.ledger.schedule
	for id := range s.was {
		if _, stays := s.now[id]; !stays {
			s.now[id] = record.Wake{ID: id}
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(s.now), worlditem.ID.Compare) {
		w, key := s.now[id], record.WakeKey(id)
		switch old, had := s.was[id]; {
		case had && w.Equal(old):
			continue
		case w.Group.IsZero():
			c.staged.putLast(key, nil)
		default:
			c.staged.putLast(key, c.framer.Seal(key, w.Encode()))
		}
		c.report.Wakes = append(c.report.Wakes, w)
	}
}

// Far is all that goes on in a profile out of sight.
type Far struct {
	Wakes []record.Wake
	Roads []Road
	// Damage says what could not be read.
	Damage []error
}

// Road is a group of travellers.
type Road struct {
	Key wigroup.Key
	record.Group
}

// Far reads the schedule and the roads. Nothing may be committed meanwhile.
func (p *Profile) Far(ctx context.Context) (*Far, error) {
	far := new(Far)
	err := p.store.Scan(ctx, record.WakePrefix, func(e store.Entry) error {
		w, err := p.framer.OpenWake(e)
		if err != nil {
			far.Damage = append(far.Damage, fmt.Errorf("the wake of item %v waits until its group is loaded: %w", w.ID, err))
		} else {
			far.Wakes = append(far.Wakes, w)
		}
		return nil
	})
	if err = far.tolerate(err); err != nil {
		return nil, err
	}
	records := make(map[wigroup.Key][2]record.Stored) // each road's own, and its overflow
	var keys []wigroup.Key
	for i, family := range [...]string{record.GroupPrefix, record.OverflowPrefix} {
		scan := func(visit func(store.Entry) error) error { return p.store.Scan(ctx, family+record.Roads, visit) }
		err := record.ScanRecords(scan, func(s record.Stored) error {
			key, ok := record.GroupOf(s.Head.Key)
			if !ok {
				return far.tolerate(s.Head.Err)
			}
			both, seen := records[key]
			if !seen {
				keys = append(keys, key)
			}
			both[i] = s
			records[key] = both
			return nil
		})
		if err = far.tolerate(err); err != nil {
			return nil, err
		}
	}
	for _, key := range keys {
		whole, damage := p.assemble(records[key][0], records[key][1])
		if damage != nil {
			far.Damage = append(far.Damage, fmt.Errorf("the travellers of group %v: %w", key, damage))
		}
		far.Roads = append(far.Roads, Road{key, whole.Group})
	}
	return far, nil
}

// tolerate notes damage, and returns any other error.
func (f *Far) tolerate(err error) error {
	if errors.Is(err, store.ErrDamaged) {
		f.Damage = append(f.Damage, fmt.Errorf("some wakes or travellers cannot be read: %w", err))
		return nil
	}
	return err
}
