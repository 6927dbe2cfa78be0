package save

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/authority"
	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/worlditem"
)

// rig is a Saver with one item, and an authority that finishes a commit when it is told to.
type rig struct {
	*Saver
	authority.Commits
	items  *live.Table
	item   *live.Item
	clock  live.Clock
	cut    *journal.Batch
	finish func(authority.Outcome)
}

func (*rig) SavedIn(wigroup.Key) bool { return false }
func (*rig) Save()                    {}
func (*rig) Queued() int              { return 0 }
func (*rig) Reset()                   {}

func (r *rig) Cut(changes *journal.Batch) { r.cut = changes }

func (r *rig) Commit(_ authority.Commit, done func(authority.Outcome)) { r.finish = done }

func newRig(t *testing.T) *rig {
	kinds, err := catalog.New(nil, grid.Grid{Size: 256, Levels: 1})
	require.NoError(t, err)
	r, log, changes := &rig{clock: live.Clock{Rate: 60}}, new(event.Log), new(journal.Batch)
	r.items = live.New(live.Config{Catalog: kinds, Clock: &r.clock, Log: log, Changes: changes, AlwaysOurs: func(wigroup.Key) bool { return true }})
	r.item = r.items.Insert(&worlditem.StackItem{ID: worlditem.AuthoredID("gem"), Kind: "Gem"}, r.items.EnsureRoot(wigroup.SharedKey()), event.Spawned)
	r.Saver = New(Config{Items: r.items, Actions: r, Authority: r, Clock: &r.clock, Log: log, Changes: changes, MaxBacklog: 1 << 20})
	return r
}

// savedX returns where the cut has the item.
func (r *rig) savedX(t *testing.T) float64 {
	key := wigroup.SharedKey()
	saved, err := journal.NewProfile(store.NewMemory()).Group(t.Context(), key, journal.Pending(key, r.cut))
	require.NoError(t, err)
	require.Len(t, saved.Items, 1)
	var s worlditem.StackItem
	_, err = new(codec.ItemDecoder).Decode(saved.Items[0], &s)
	require.NoError(t, err)
	return s.Pos.X
}

func TestACommitHasTheWorldAsItWasAtTheCut(t *testing.T) {
	r := newRig(t)
	r.items.MoveTo(r.item, worlditem.Pos{X: 1})
	r.Saver.Save()
	r.CutIfDue()
	r.items.MoveTo(r.item, worlditem.Pos{X: 2})
	r.Step(new(budget.Meter))
	assert.InDelta(t, 1, r.savedX(t), 0)
	r.finish(authority.Outcome{})
	assert.True(t, r.Unsaved(), "the second move waits for the next commit")
}

func TestAnItemThatUnloadsIsInTheCutAtOnce(t *testing.T) {
	r := newRig(t)
	r.items.MoveTo(r.item, worlditem.Pos{X: 1})
	r.Saver.Save()
	r.CutIfDue()
	r.items.Return(r.items.Borrow(r.item)) // so that it is only a copy
	r.Unloading(r.item)
	assert.InDelta(t, 1, r.savedX(t), 0)
}

func TestAFailedCommitIsTriedAgainAfterAWhile(t *testing.T) {
	r := newRig(t)
	receipt := r.Saver.Save()
	r.CutIfDue()
	r.Step(new(budget.Meter))
	r.finish(authority.Outcome{Err: store.ErrFull})
	done, err := receipt.Result()
	assert.False(t, done)
	assert.ErrorIs(t, err, store.ErrFull)

	r.finish = nil
	r.CutIfDue()
	assert.Nil(t, r.finish)
	r.clock.Frame = r.clock.RetryAt(0)
	r.CutIfDue()
	r.finish(authority.Outcome{})
	done, err = receipt.Result()
	assert.True(t, done)
	assert.NoError(t, err)
}
