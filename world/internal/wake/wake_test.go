package wake

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/worlditem"
)

// rig has groups that load only when a test says so, and are empty.
type rig struct {
	*Schedule
	clock  live.Clock
	items  *live.Table
	leased bool
	saved  journal.Found
}

func (*rig) Loading(*live.Group) bool                          { return false }
func (*rig) Err(*live.Group) error                             { return nil }
func (*rig) Search(_ worlditem.ID, f func(wigroup.Key, error)) { f(wigroup.Key{}, nil) }
func (*rig) Keeping() bool                                     { return false }
func (*rig) Lend(worlditem.ID, journal.Found) *live.Item       { return nil }

var mill = wigroup.ChunkKey("", 0, 3, 4)

func newRig(t *testing.T) *rig {
	r, log := &rig{clock: live.Clock{Rate: 60}}, new(event.Log)
	kinds, err := catalog.New(nil, grid.Grid{Size: 256, Levels: 1})
	require.NoError(t, err)
	r.items = live.New(live.Config{Catalog: kinds, Clock: &r.clock, Log: log, Changes: new(journal.Batch), AlwaysOurs: func(wigroup.Key) bool { return true }})
	r.Schedule = NewSchedule(NewFinder(Config{
		Items: r.items, Clock: &r.clock, Log: log, Loads: r, Roads: r, Players: func() []string { return nil },
		Leased: func(wigroup.Key) bool { return r.leased }, Lookup: func(_ worlditem.ID, f func(journal.Found)) { f(r.saved) },
	}))
	r.Keep()
	return r
}

func (r *rig) stepAt(tick int64) {
	r.clock.Tick, r.clock.Frame = tick, tick
	r.Step(new(budget.Meter))
}

func (r *rig) held(key wigroup.Key) bool {
	return r.items.Group(key) != nil && !r.items.Group(key).UnloadRequested()
}

func TestAGroupIsHeldFromJustBeforeItsFirstWakeUntilThatHasFired(t *testing.T) {
	r := newRig(t)
	r.Note(mill, 900)
	r.Note(mill, 500)
	r.stepAt(379)
	assert.False(t, r.held(mill))
	r.stepAt(380)
	require.True(t, r.held(mill))
	assert.EqualValues(t, 499, r.Limit(), "a skip waits for it")
	r.items.Group(mill).FinishLoading()
	r.stepAt(499)
	assert.True(t, r.held(mill))
	assert.Greater(t, r.Limit(), int64(1e9))
	r.stepAt(500)
	assert.False(t, r.held(mill))
}

func TestAGroupThatAnotherPeerHasIsLeftToItUntilItLetsGo(t *testing.T) {
	r := newRig(t)
	r.leased = true
	r.Note(mill, 10)
	r.stepAt(100)
	assert.False(t, r.held(mill))
	assert.Greater(t, r.Limit(), int64(1e9), "a skip does not wait for it")
	r.leased = false
	r.stepAt(130)
	assert.True(t, r.held(mill))
}

func TestOnlySoManyGroupsAreHeldAtOnce(t *testing.T) {
	r := newRig(t)
	for x := range int64(2 * maxVisits) {
		r.Note(wigroup.ChunkKey("", 0, x, 0), 5)
	}
	r.stepAt(1)
	assert.Equal(t, maxVisits, r.items.Tree().Len())
}

func TestASearchEndsWithAnAnswerWhateverTheProfileSays(t *testing.T) {
	id, away := worlditem.AuthoredID("miller"), wigroup.PlayerKey("away")
	for place, want := range map[record.Place]any{
		{}:                               fault.ErrNotFound,
		{Fate: record.Destroyed}:         fault.ErrGone,
		{Fate: record.Kept, Group: mill}: fault.ErrNotFound, // the record lacks it
		{Fate: record.Kept, Group: away}: away,
		{Fate: record.Kept, Group: wigroup.RoadKey(1, 2)}:    wigroup.RoadKey(1, 2),
		{Fate: record.Kept, Group: wigroup.ChildKey(id, "")}: fault.ErrCycle,
	} {
		r := newRig(t)
		r.saved.Place = place
		g := r.items.EnsureRoot(mill)
		g.Hold("a test")
		g.FinishLoading()
		for r.finder.Find(id, nil).Searching {
			r.clock.Tick++
			require.Less(t, r.clock.Tick, int64(20))
		}
		if err, fails := want.(error); fails {
			assert.ErrorIs(t, r.finder.Find(id, nil).Err, err)
		} else {
			assert.Equal(t, want, r.finder.Find(id, nil).Elsewhere)
		}
	}
}
