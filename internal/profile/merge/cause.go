package merge

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/worlditem"
)

// Time passes in both branches, so both fire the same wakes. An item keeps the state of one of
// them, and that alone says which of its wakes have fired. So where the guest's state of an item
// is overruled, what its wakes made and posted there goes too: the host's has made its own, or will.

// overruled has the items whose states in the guest's branch are not kept. The steps of a merge share it.
type overruled map[record.Cause]bool

func (o overruled) caused(id worlditem.ID) bool {
	cause, ok := record.CauseOf(id)
	return ok && o[cause]
}

// hasCaused reports whether a wake has made any of the items or actions.
func (in *incoming) hasCaused() bool {
	caused := func(id worlditem.ID) bool {
		_, ok := record.CauseOf(id)
		return ok
	}
	for id := range in.items {
		if caused(id) {
			return true
		}
	}
	return slices.ContainsFunc(in.pages, func(p groupPage) bool {
		return slices.ContainsFunc(p.Actions, func(a record.Action) bool { return caused(a.ID) })
	})
}

// upholdHosts follows decideAbsent. A merge of the host's that left out what an item caused counts as a change
// to that item. Otherwise two copies that had each overruled the other would end with the effects of neither.
func (s *step) upholdHosts(past hostPast) error {
	upheld := make(map[record.Cause]bool)
	err := past.store.Scan(past.ctx, record.RemovalPrefix, func(e store.Entry) error {
		id, _ := record.IDOfKey(record.RemovalPrefix, e.Key)
		cause, caused := record.CauseOf(id)
		if !caused {
			return nil
		}
		removal, err := past.framer.OpenRemoval(e)
		if removal.Overruled && !s.guestHas.Has(removal.Revision) {
			upheld[cause] = true
		}
		return inRecord(e.Key, err)
	})
	if len(upheld) > 0 {
		for id, it := range s.items {
			it.taken = it.taken && (!it.inHost || !upheld[record.CauseFor(id)])
		}
	}
	return err
}

// weighOverruled follows upholdHosts. What an earlier merge left out of the guest's profile
// stays in the host's, unless the host takes the guest's state of its cause.
func (s *step) weighOverruled(past hostPast) error {
	doubtful := slices.Collect(maps.Keys(s.contested))
	if len(doubtful) == 0 {
		return nil
	}
	plain := slices.DeleteFunc(slices.Collect(maps.Keys(s.removals)), func(id worlditem.ID) bool { return s.removals[id].Overruled })
	taken := make(map[record.Cause]bool)
	for id, it := range s.items {
		taken[record.CauseFor(id)] = it.taken
	}
	err := past.each(plain, func(id worlditem.ID, ours record.Removal) error {
		taken[record.CauseFor(id)] = ours.Branch == ""
		return nil
	})
	for before := -1; before != len(doubtful); {
		before = len(doubtful)
		doubtful = slices.DeleteFunc(doubtful, func(id worlditem.ID) bool {
			cause, _ := record.CauseOf(id)
			taken[record.CauseFor(id)] = taken[cause]
			return taken[cause]
		})
	}
	for _, id := range doubtful {
		delete(s.removals, id)
		delete(s.destroyed, id)
		s.renewed[s.contested[id]] = true
	}
	return err
}

// followCauses follows weighOverruled. It leaves out the guest's new items whose causes are overruled.
func (s *step) followCauses(past hostPast) error {
	if s.overruled == nil {
		return nil
	}
	var fresh []worlditem.ID
	for id, it := range s.items {
		if _, caused := record.CauseOf(id); caused && it.taken && !it.inHost {
			fresh = append(fresh, id)
		}
		if !it.taken {
			s.overruled[record.CauseFor(id)] = true
		}
	}
	slices.SortFunc(fresh, worlditem.ID.Compare)
	err := past.each(slices.SortedFunc(maps.Keys(s.removals), worlditem.ID.Compare), func(id worlditem.ID, ours record.Removal) error {
		if s.overruled.caused(id) || ours.Branch != "" && !s.guestHas.Has(ours.Revision) {
			s.overruled[record.CauseFor(id)] = true
		}
		return nil
	})
	for before := -1; before != len(fresh); {
		before = len(fresh)
		fresh = slices.DeleteFunc(fresh, s.leaveOutIfOverruled)
	}
	return err
}

func (s *step) leaveOutIfOverruled(id worlditem.ID) bool {
	if !s.overruled.caused(id) {
		return false
	}
	it := s.items[id]
	it.taken, s.destroyed[id], s.overruled[record.CauseFor(id)] = false, true, true
	s.batch.Remove(s.pages[it.page].group, id, journal.Removal{Indexed: it.indexed}) // so that no other copy brings it back
	s.batch.KeepRemoval(id, record.Removal{Overruled: true})
	return true
}

// decideFarActions finds the guest's far actions that the host has neither got nor delivered. One of
// the host's that the guest has delivered is delivered, unless its effect is lost with its target's state.
func (s *step) decideFarActions(past hostPast) error {
	for id, a := range s.hostFar {
		if s.overruled[record.CauseFor(a.Target)] {
			delete(s.removals, id)
		}
	}
	var fresh []worlditem.ID
	for _, p := range s.pages {
		for _, a := range p.Actions {
			if _, inHost := s.hostFar[a.ID]; a.Far && !inHost && !s.overruled.caused(a.ID) {
				fresh = append(fresh, a.ID)
			}
		}
	}
	return past.each(fresh, func(id worlditem.ID, removal record.Removal) error {
		s.takenActions[id] = removal == record.Removal{}
		return nil
	})
}

// removeDelivered follows rewriteHosts. It takes out the host's far actions that the guest has delivered.
func (s *step) removeDelivered() {
	for _, id := range slices.SortedFunc(maps.Keys(s.hostFar), worlditem.ID.Compare) {
		if _, delivered := s.removals[id]; delivered {
			a := s.hostFar[id]
			s.batch.Delivered(a.group, id)
			s.dropCargo(a.Action, a.revision, s.staysHosts)
		}
	}
}

// keepAction saves an action with those of its items that are to be kept.
func (s *step) keepAction(a hostAction, keep func(worlditem.ID) bool) {
	args, err := codec.Rewrite(nil, a.Args, func(row codec.Row) codec.Row { return s.sift(row, a.revision, keep) })
	a.Args, s.err = args, cmp.Or(s.err, refusal(a.ID, err))
	s.batch.Post(a.group, a.Action)
	s.batch.KeepRevision(a.group, a.ID, a.revision)
}

// dropCargo drops those of an action's items that are to be kept.
func (s *step) dropCargo(a record.Action, revision record.Revision, keep func(worlditem.ID) bool) {
	codec.FindItems(a.Args, a.ID, func(row codec.Row, holder worlditem.ID) {
		if holder == a.ID {
			s.drop(s.sift(row, revision, keep), revision)
		}
	})
}
