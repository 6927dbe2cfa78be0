package world

import (
	"context"
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/road"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/world/internal/skip"
	"github.com/hinterland/hinterland/world/internal/wake"
)

// far wires together the parts that keep time passing out of sight. It implements
// behaviour.Far, skip.World and seam.FarWorld.
type far struct {
	w        *World
	road     *road.Road
	finder   *wake.Finder
	schedule *wake.Schedule
	skipper  *skip.Skipper
	// requests are those of other peers that have come before Keep.
	requests []func()
}

// wireFar makes the parts anew.
func (w *World) wireFar(changes *journal.Batch) {
	f, auth := &w.far, w.authority
	*f = far{w: w}
	f.road = road.New(road.Config{
		Catalog: w.catalog, Items: w.items, Scripts: w.scripts, Actions: w.actions, Clock: &w.clock, Log: &w.log,
		Changes: changes, Post: auth.Post, Leased: auth.Leased,
	})
	f.finder = wake.NewFinder(wake.Config{
		Items: w.items, Scripts: w.scripts, Clock: &w.clock, Log: &w.log, Loads: w.loader, Roads: f.road,
		Lookup: w.saver.Lookup, Leased: auth.Leased, Players: auth.Players,
	})
	f.schedule = wake.NewSchedule(f.finder)
	f.skipper = skip.New(&w.clock, f, auth.AnnounceSkip)
	w.scripts.Far, w.actions.Finder = f, f.finder
}

// read takes charge of what is out of sight in a profile that is this world's own.
func (f *far) read(ctx context.Context, profile *journal.Profile) error {
	saved, err := profile.Far(ctx)
	if err != nil {
		return fmt.Errorf("read the profile: %w", err)
	}
	f.Keep(saved)
	return nil
}

func (f *far) Keep(saved *journal.Far) {
	for _, damage := range saved.Damage {
		f.w.log.Warn(damage)
	}
	f.schedule.Keep() // first, since the roads add to it
	f.road.Keep(saved.Roads)
	f.NoteWakes(saved.Wakes)
	requests := f.requests
	f.requests = nil
	for _, answer := range requests {
		answer()
	}
}

// reset gives all that up, as an epoch begins.
func (f *far) reset() {
	f.skipper.Stop()
	f.schedule.Reset()
	f.finder.Reset()
	f.road.Reset()
}

func (f *far) whenKept(answer func()) {
	if f.road.Keeping() {
		answer()
	} else {
		f.requests = append(f.requests, answer)
	}
}

func (f *far) NoteWakes(wakes []record.Wake) {
	for _, w := range wakes {
		f.Note(w)
	}
}

func (f *far) Note(w record.Wake) {
	f.road.Note(w)
	if !w.Group.IsZero() {
		f.schedule.Note(w.Group, w.Due)
	}
}

func (f *far) NoteHidden(w record.Wake)        { f.schedule.NoteHidden(w.Group, w.Due) }
func (f *far) Horizon() int64                  { return f.schedule.Horizon() }
func (f *far) Park(s *StackItem, wake int64)   { f.road.Park(s, wake) }
func (f *far) Claimed(key wigroup.Key)         { f.road.Open(key) }
func (f *far) LeadSkip(until int64)            { f.whenKept(func() { f.skipper.Lead(until) }) }
func (f *far) FollowSkip(reached, until int64) { f.skipper.Follow(reached, until) }
func (f *far) ParkedIn(key GroupKey) []ID      { return f.road.ParkedIn(key) }
func (f *far) Expect(key GroupKey, ids []ID)   { f.road.Expect(key, ids) }
func (f *far) CatchingUp() bool                { return f.road.Busy() }

func (f *far) AnswerSurvey(q seam.Survey, done func([]seam.Traveller)) {
	f.whenKept(func() { done(f.road.Survey(q, nil)) })
}

func (f *far) NextStop() int64 {
	w, next := f.w, f.w.clock.Tick+1
	w.scripts.Review()
	ready, searching := w.actions.Pursue()
	due := min(w.scripts.NextAlarm(), f.road.Due())
	switch {
	case searching || w.saver.Paused() || w.skipHeld():
		return w.clock.Tick
	case ready || w.items.HasNewcomers():
		due = next
	}
	return min(max(due, next), f.schedule.Limit())
}

func (f *far) RunStop() (units int) {
	const perAlarm = 8
	before := f.w.scripts.Counts().Alarms
	f.w.runTick(false)
	return 1 + perAlarm*(f.w.scripts.Counts().Alarms-before)
}

// step follows the groups that have just loaded, and asks for those that will be needed.
func (f *far) step(b *budget.Meter, paused bool) {
	if !paused {
		f.schedule.SkipTo(f.skipper.Until())
		f.schedule.Step(b)
	}
	f.w.actions.Pursue()
	f.finder.EndFrame()
	if until := f.skipper.Until(); until <= f.w.clock.Tick || !f.skipper.Active() { // none who pass in mid-skip are seen
		f.road.Step(b)
	}
}

// working reports whether a frame would get further without waiting for anything.
func (f *far) working() bool {
	if f.skipper.Active() {
		return f.skipper.CanStep() || f.schedule.CanStart()
	}
	return f.road.Busy() || f.schedule.CanStart()
}

// waiting reports whether a worker or another peer has yet to answer.
func (f *far) waiting() bool { return f.w.loader.Searches() > 0 || f.skipper.AwaitsLeader() }
