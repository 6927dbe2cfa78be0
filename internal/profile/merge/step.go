package merge

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// step plans one commit of a merge. It holds some of the guest's changes, and of the
// host's profile only what those touch.
type step struct {
	*incoming
	header record.Header // the host's
	// guestHas is the guest's history. If that lacks the host's unrecorded commits,
	// the host's changes without a revision are told by being later than forkTick.
	guestHas   record.History
	unrecorded bool
	forkTick   int64

	// hostRows and hostActions are those that the changes touch.
	hostRows    []placedRow
	hostActions []hostAction
	// hostFar has all the host's far actions, and takenActions those of the guest's that are kept.
	hostFar      map[worlditem.ID]hostAction
	takenActions map[worlditem.ID]bool
	// overruled is nil unless the guest has changes that wakes or far actions may have made.
	overruled overruled
	// contested has the host's items that a merge has left out of the guest's profile, with the IDs of their rows.
	contested map[worlditem.ID]worlditem.ID
	// renewed has the rows of those that stay. They take this commit's revision, so that other copies take them back.
	renewed map[worlditem.ID]bool
	// hostEdits has the guest's tile edits, and whether the host has changed the cell too.
	hostEdits map[cell]bool
	// destroyed has the owners of groups with changes that are destroyed on either side.
	destroyed map[worlditem.ID]bool

	batch *journal.Batch
	// arrivals are written after all that leaves a group.
	arrivals []placedRow
	err      error
}

type placedRow struct {
	group    wigroup.Key
	row      codec.Row
	revision record.Revision
}

type hostAction struct {
	group wigroup.Key
	record.Action
	revision record.Revision
}

type cell struct {
	group wigroup.Key
	id    worlditem.ID
}

func newStep(host, guest record.Header, in *incoming) *step {
	s := &step{
		incoming: in, header: host, guestHas: guest.History(), batch: new(journal.Batch),
		hostEdits: make(map[cell]bool), destroyed: make(map[worlditem.ID]bool),
		hostFar: make(map[worlditem.ID]hostAction), takenActions: make(map[worlditem.ID]bool),
		contested: make(map[worlditem.ID]worlditem.ID), renewed: make(map[worlditem.ID]bool),
	}
	s.unrecorded = !s.guestHas.Has(host.Unrecorded)
	s.forkTick, _ = host.Lacks(guest)
	for _, p := range in.pages {
		for _, e := range p.Tiles {
			s.hostEdits[cell{p.group, e.ID()}] = false
		}
	}
	for id, removal := range in.removals {
		if in.items[id] != nil {
			delete(in.removals, id)
		} else if endsGroups(removal) {
			s.destroyed[id] = true
		}
	}
	return s
}

// endsGroups reports whether a removal takes an item's child groups along. One that had no row of
// the index had no groups either, so those that the other side has given it since are left with no owner.
func endsGroups(r record.Removal) bool {
	return r.Fate == record.Destroyed || r.Fate == 0 && r.Branch != ""
}

func (s *step) plan(ctx context.Context, host store.Store, f *record.Framer) error {
	if err := eachPage(ctx, host, f, s.readHostPage); err != nil {
		return err
	}
	past := hostPast{ctx, host, f}
	if err := s.decideAbsent(past); err != nil {
		return err
	}
	if err := s.upholdHosts(past); err != nil {
		return err
	}
	if err := s.weighOverruled(past); err != nil {
		return err
	}
	if s.overruled == nil && len(s.hostFar) > 0 {
		s.overruled = make(overruled)
	}
	if err := s.followCauses(past); err != nil {
		return err
	}
	if err := s.decideFarActions(past); err != nil {
		return err
	}
	if err := s.findDestroyedOwners(past); err != nil {
		return err
	}
	if err := s.keepRemovals(past); err != nil {
		return err
	}
	s.rewriteHosts()
	s.removeDelivered()
	s.takeGuests()
	for _, a := range s.arrivals {
		s.batch.Put(a.group, a.row.ID(), a.row)
		if !s.renewed[a.row.ID()] {
			s.batch.KeepRevision(a.group, a.row.ID(), a.revision)
		}
	}
	return s.err
}

// guestSaw reports whether the guest's branch has a change of the host's, given the tick
// of that change in case it has no revision.
func (s *step) guestSaw(r record.Revision, tick func() int64) bool {
	if r == (record.Revision{}) && s.unrecorded {
		return tick() <= s.forkTick
	}
	return s.guestHas.Has(r)
}

// readHostPage decides between the two states of what both sides have, and keeps what may have to change.
func (s *step) readHostPage(key string, p record.Page) {
	group, _ := record.GroupOf(key)
	pageTick := func() int64 { return p.Stamp }
	var touched bool
	var saw func() bool
	var topID worlditem.ID
	compare := func(row codec.Row, _ worlditem.ID) {
		if theirs := s.items[row.ID()]; theirs != nil {
			theirs.inHost, theirs.taken = true, saw()
			theirs.halfTracked = theirs.indexed != row.Indexed()
			touched = touched || theirs.taken || theirs.indexed && theirs.halfTracked
		} else if removal, removed := s.removals[row.ID()]; removed {
			touched = true
			if removal.Overruled {
				s.contested[row.ID()] = topID
			}
			if row.Indexed() && endsGroups(removal) {
				removal.Fate = record.Destroyed
				s.removals[row.ID()] = removal
			}
		}
	}
	var top codec.Row
	saw = func() bool { return s.guestSaw(p.Revisions[top.ID()], func() int64 { return stampOf(top) }) }
	for _, top = range p.Items {
		touched, topID = s.destroyed[group.Owner], top.ID()
		compare(top, worlditem.ID{})
		top.Nested(compare)
		if touched {
			s.hostRows = append(s.hostRows, placedRow{group, bytes.Clone(top), p.Revisions[top.ID()]})
		}
	}
	for _, a := range p.Actions {
		touched, topID, saw = false, a.ID, func() bool { return s.guestSaw(p.Revisions[a.ID], pageTick) }
		codec.FindItems(a.Args, a.ID, compare)
		a.Args = bytes.Clone(a.Args)
		if a.Far {
			s.hostFar[a.ID] = hostAction{group, a, p.Revisions[a.ID]}
		}
		if touched {
			s.hostActions = append(s.hostActions, hostAction{group, a, p.Revisions[a.ID]})
		}
	}
	for _, e := range p.Tiles {
		at := cell{group, e.ID()}
		if _, theirs := s.hostEdits[at]; theirs {
			s.hostEdits[at] = !s.guestSaw(p.Revisions[at.id], pageTick)
		}
	}
}

func stampOf(row codec.Row) int64 {
	var item worlditem.StackItem
	_, _ = new(codec.ItemDecoder).Decode(row, &item) // an unreadable item gives way to the guest's
	return item.Stamp
}

// decideAbsent takes the guest's items that the host lacks, unless the host has removed them since the fork.
func (s *step) decideAbsent(past hostPast) error {
	var absent []worlditem.ID
	for id, it := range s.items {
		if !it.inHost {
			absent = append(absent, id)
		}
	}
	slices.SortFunc(absent, worlditem.ID.Compare)
	return past.each(absent, func(id worlditem.ID, removal record.Removal) error {
		it := s.items[id]
		switch {
		case removal.Branch != "":
			it.taken = s.guestHas.Has(removal.Revision)
			if !it.taken && it.indexed && removal.Fate == 0 { // the guest's players may still send things into it
				removal.Fate = record.Destroyed
				s.batch.KeepRemoval(id, removal)
			}
		case removal.Fate != 0:
			it.taken = !s.unrecorded
		case s.unrecorded && !it.indexed:
			return fmt.Errorf("%w: the guest may have made item %v in %v, or the host may have destroyed it up to commit %d of branch %.40q, "+
				"which was saved in format 1 or has lost its lineage; join with another profile",
				ErrUndecidable, id, s.pages[it.page].group, s.header.Unrecorded.Commit, s.header.Unrecorded.Branch)
		default:
			it.taken = true
		}
		return nil
	})
}

// findDestroyedOwners looks up the owners of the groups that the guest has changed.
func (s *step) findDestroyedOwners(past hostPast) error {
	var owners []worlditem.ID
	for _, p := range s.pages {
		if p.group.Class == wigroup.Child && !s.isTaken(p.group.Owner) {
			owners = append(owners, p.group.Owner)
		}
	}
	return past.each(owners, func(id worlditem.ID, removal record.Removal) error {
		s.destroyed[id] = s.destroyed[id] || endsGroups(removal)
		return nil
	})
}

// keepRemovals notes the guest's removals, unless the host has its own.
func (s *step) keepRemovals(past hostPast) error {
	return past.each(slices.SortedFunc(maps.Keys(s.removals), worlditem.ID.Compare), func(id worlditem.ID, ours record.Removal) error {
		theirs := s.removals[id]
		if ours == (record.Removal{}) || ours.Fate != record.Destroyed && theirs.Fate == record.Destroyed {
			s.batch.KeepRemoval(id, theirs)
		}
		return nil
	})
}

func (s *step) isTaken(id worlditem.ID) bool { return s.items[id] != nil && s.items[id].taken }

// staysHosts reports whether the host's state of an item is the one to keep.
func (s *step) staysHosts(id worlditem.ID) bool {
	_, removed := s.removals[id]
	return !removed && !s.isTaken(id)
}

// rewriteHosts takes out of the host's rows and actions what the guest has changed or removed.
func (s *step) rewriteHosts() {
	for _, h := range s.hostRows {
		id := h.row.ID()
		kept := s.sift(h.row, h.revision, s.staysHosts)
		theirs := s.items[id]
		replaced := s.isTaken(id) && theirs.holders == 0 && s.pages[theirs.page].group == h.group
		if kept == nil && !replaced || s.destroyed[h.group.Owner] {
			s.batch.Remove(h.group, id, journal.Removal{Native: h.row.Is(codec.Native), Indexed: h.row.Indexed()})
		}
		s.place(h.group, kept, h.revision)
	}
	for _, a := range s.hostActions {
		if _, delivered := s.removals[a.ID]; !delivered {
			s.keepAction(a, s.staysHosts)
		}
	}
}

// takeGuests adds what is taken of the guest's changes. Only far actions are, and what the others carry drops.
func (s *step) takeGuests() {
	for _, p := range s.pages {
		for _, row := range p.Items {
			revision := p.Revisions[row.ID()]
			s.place(p.group, s.sift(row, revision, s.isTaken), revision)
		}
		for _, a := range p.Actions {
			if s.takenActions[a.ID] {
				s.keepAction(hostAction{p.group, a, p.Revisions[a.ID]}, s.isTaken)
			} else {
				s.dropCargo(a, p.Revisions[a.ID], s.isTaken)
			}
		}
		for _, e := range p.Tiles {
			if !s.hostEdits[cell{p.group, e.ID()}] {
				s.batch.EditTile(p.group, e)
				s.batch.KeepRevision(p.group, e.ID(), p.Revisions[e.ID()])
			}
		}
	}
}

// sift returns an item with only those of its contents that are to be kept, or nil if
// it is not kept itself. What is kept, and whose holder is not, drops.
func (s *step) sift(row codec.Row, revision record.Revision, keep func(worlditem.ID) bool) codec.Row {
	if keep(row.ID()) {
		if theirs := s.items[row.ID()]; theirs != nil && theirs.halfTracked {
			row = row.Track()
		}
		return row.MapHeld(func(held codec.Row) codec.Row { return s.sift(held, revision, keep) })
	}
	row.MapHeld(func(held codec.Row) codec.Row {
		s.drop(s.sift(held, revision, keep), revision)
		return nil
	})
	return nil
}

// place puts a row, unless it is nil, in its group, or on the ground if that group's owner is destroyed.
func (s *step) place(group wigroup.Key, row codec.Row, revision record.Revision) {
	if s.destroyed[group.Owner] {
		s.drop(row, revision)
	} else if row != nil {
		s.arrivals = append(s.arrivals, placedRow{group, row, revision})
	}
}

// drop puts a row, unless it is nil, on the ground. It keeps its revision, so
// that a later step can still give the item the place that the guest has for it.
func (s *step) drop(row codec.Row, revision record.Revision) {
	if row == nil {
		return
	}
	ground, posted, err := journal.Ground(s.header, row)
	if err != nil {
		s.err = cmp.Or(s.err, refusal(row.ID(), err))
		return
	}
	s.arrivals = append(s.arrivals, placedRow{ground, posted, revision})
}

func refusal(id worlditem.ID, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %v is unreadable: %w", ErrRefused, id, err)
}
