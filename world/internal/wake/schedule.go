// Package wake loads groups that no viewer is near: in time for their items' wakes
// (schedule.go), and to reach the target of a far action (finder.go).
//
// It only takes holds. The timer or the action is the item's own, and is used up by whoever
// owns that, in the commit that has its effect. So a mistake here can waste a load, but no more.
package wake

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/agenda"
	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/fault"
)

const (
	// leadSeconds is how long before a wake its group is asked for.
	leadSeconds = 2
	// maxVisits bounds the groups that are held for wakes at once. The rest are late.
	maxVisits = 512
	// maxGroupsInSkip is the size of the tree above which a skip no longer loads or keeps groups ahead of time.
	maxGroupsInSkip = 4096
)

// Schedule knows by when each group that is not in memory must be. Only the peer that is told to Keep it does.
type Schedule struct {
	finder *Finder
	// skipTo is the end of the skip under way, if any.
	skipTo  int64
	entries map[wigroup.Key]*entry // nil unless it is kept
	queue   agenda.Queue[*entry]
	retries agenda.Queue[*entry] // by frame
	visits  []*visit
	// hidden has the wakes of the items that are hidden while these layers are on.
	hidden []entry
	layers condition.On
}

// entry is a group's earliest wake. It may be out of date, but is never too late.
type entry struct {
	key            wigroup.Key
	due            int64
	failures       int
	queued, parked agenda.Place
}

// visit is a group that is held for a wake.
type visit struct {
	*entry
	approach
	// until is the tick after which it is let go. It is 0 until the group has loaded.
	until int64
}

// NewSchedule returns one that is not kept.
func NewSchedule(f *Finder) *Schedule { return &Schedule{finder: f} }

// Keep makes this peer the one that wakes groups.
func (s *Schedule) Keep() { s.entries = make(map[wigroup.Key]*entry) }

// Reset undoes Keep.
func (s *Schedule) Reset() {
	for _, v := range s.visits {
		v.release()
	}
	*s = Schedule{finder: s.finder}
}

// Note has a group loaded by a tick.
func (s *Schedule) Note(key wigroup.Key, due int64) {
	if s.entries != nil {
		e := s.entry(key, due)
		s.retries.Remove(&e.parked)
		s.queue.Set(&e.queued, e, e.due)
	}
}

// NoteHidden is Note, as soon as a content layer has been switched.
func (s *Schedule) NoteHidden(key wigroup.Key, due int64) {
	s.unhide()
	if s.entries != nil && !slices.ContainsFunc(s.hidden, func(e entry) bool { return e.key == key && e.due <= due }) {
		s.hidden, s.layers = append(s.hidden, entry{key: key, due: due}), s.finder.cfg.Items.LayersOn()
	}
}

func (s *Schedule) unhide() {
	if len(s.hidden) == 0 || maps.Equal(s.layers, s.finder.cfg.Items.LayersOn()) {
		return
	}
	for _, e := range s.hidden {
		s.Note(e.key, e.due)
	}
	s.hidden = nil
}

func (s *Schedule) entry(key wigroup.Key, due int64) *entry {
	e := s.entries[key]
	if e == nil {
		e = &entry{key: key, due: due}
		s.entries[key] = e
	}
	e.due = min(e.due, due)
	return e
}

// retry has a group looked at again in some frames. Time does not wait for it meanwhile.
func (s *Schedule) retry(old *entry, frames int64) {
	e := s.entry(old.key, old.due)
	e.failures = old.failures
	if e.queued == (agenda.Place{}) {
		s.retries.Set(&e.parked, e, s.finder.cfg.Clock.Frame+frames)
	}
}

// SkipTo tells of the end of a skip, or with 0 that there is none.
func (s *Schedule) SkipTo(tick int64) { s.skipTo = tick }

func (s *Schedule) lead() int64 {
	c := s.finder.cfg.Clock
	return c.Tick + int64(leadSeconds*c.Rate)
}

// Horizon returns the tick up to which wakes should have their groups in memory.
func (s *Schedule) Horizon() int64 {
	if s.finder.cfg.Items.Tree().Len() < maxGroupsInSkip {
		return max(s.lead(), s.skipTo)
	}
	return s.lead()
}

// CanStart reports whether Step would ask for another group.
func (s *Schedule) CanStart() bool {
	due := s.queue.Due()
	return due <= s.lead() && len(s.visits) < maxVisits || due <= s.Horizon() && len(s.visits) < maxVisits/2
}

// Step holds the groups whose wakes are near, and lets go of those whose wakes have fired.
func (s *Schedule) Step(b *budget.Meter) {
	s.unhide()
	if len(s.entries)+len(s.visits) == 0 {
		return
	}
	for s.retries.Due() <= s.finder.cfg.Clock.Frame {
		e := s.retries.First()
		s.Note(e.key, e.due)
	}
	s.visits = slices.DeleteFunc(s.visits, s.finish)
	for s.CanStart() && b.Left() {
		e := s.queue.First()
		s.queue.Remove(&e.queued)
		delete(s.entries, e.key) // its items will be noted again as they unload
		if v := (&visit{entry: e, approach: approach{key: e.key, reason: reasonFor(e.due)}}); !s.finish(v) {
			s.visits = append(s.visits, v)
		}
		b.Spend(8)
	}
}

func reasonFor(due int64) string {
	if due == 0 {
		return "a traveller or a posted action waits here"
	}
	return fmt.Sprintf("a wake is due here at tick %d", due)
}

// finish takes a visit as far as it can go, and reports whether it is over.
func (s *Schedule) finish(v *visit) bool {
	const othersTurn = 30 // frames
	c := &s.finder.cfg
	switch {
	case v.until != 0:
		if c.Clock.Tick < v.until {
			return false
		}
	case c.Leased(v.entry.key): // that peer fires it, unless it lets go first
		s.retry(v.entry, othersTurn)
	case !v.step(s.finder):
		return false
	case errors.Is(v.err, fault.ErrGone):
	case v.err != nil || !v.elsewhere.IsZero() || !c.Items.Group(v.entry.key).Owned:
		if errors.Is(v.err, fault.ErrNotFound) {
			c.Log.Warn(fmt.Errorf("a wake in group %v waits until that is next loaded: %w", v.entry.key, v.err))
		}
		v.failures++
		s.retry(v.entry, 15<<min(v.failures, 8))
	default:
		v.until = max(v.due, c.Clock.Tick+1)
		return false
	}
	v.release()
	return true
}

// Limit returns the last tick that can run before a wake would be late, as far as that can be helped.
func (s *Schedule) Limit() int64 {
	limit, freed := int64(agenda.Never), int64(agenda.Never)
	for _, v := range s.visits {
		switch {
		case v.until != 0:
			freed = min(freed, v.until)
		case v.nextTick:
			limit = min(limit, v.askedAt+1)
		default:
			limit = min(limit, v.due-1)
		}
	}
	if len(s.visits) < maxVisits {
		return min(limit, s.queue.Due()-1)
	}
	return min(limit, max(freed, s.queue.Due()-1))
}
