package mirror

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/behaviour"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/ground"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// rig has two loaded chunks: ours, and to its right another peer's.
type rig struct {
	*Mirrors
	clock live.Clock
	posts []seam.Post
}

var ours, theirs = wigroup.ChunkKey("", 0, 0, 0), wigroup.ChunkKey("", 0, 1, 0)

func (*rig) Loading(*live.Group) bool { return false }

func (r *rig) WhenLoaded(key wigroup.Key, owned bool, f func(*live.Group)) {
	if g := r.items.Group(key); g.Owned == owned {
		f(g)
	}
}

func newRig(t *testing.T) (*rig, *live.Item) {
	kinds, err := catalog.New(nil, grid.Grid{Size: 256, Levels: 1})
	require.NoError(t, err)
	r, log, changes := &rig{clock: live.Clock{Rate: 60}}, new(event.Log), new(journal.Batch)
	items := live.New(live.Config{Catalog: kinds, Clock: &r.clock, Log: log, Changes: changes, AlwaysOurs: func(wigroup.Key) bool { return false }})
	runner := behaviour.NewRunner(behaviour.Config{Items: items, Catalog: kinds, Clock: &r.clock, Log: log, Post: func(p seam.Post) { r.posts = append(r.posts, p) }})
	r.Mirrors = New(Config{Catalog: kinds, Items: items, Ground: ground.New(ground.Config{Grid: kinds.Grid, Changes: changes, Log: log}), Scripts: runner, Groups: r, Clock: &r.clock, Log: log})
	for _, key := range []wigroup.Key{ours, theirs} {
		g := items.EnsureRoot(key)
		g.Hold("a test")
		g.Owned = key == ours
		g.FinishLoading()
	}
	wolf := runner.Put(ours, &worlditem.StackItem{ID: worlditem.AuthoredID("wolf"), Kind: "Wolf"}, event.Spawned)
	runner.WakeNewcomers()
	return r, wolf
}

func TestAnItemThatCrossesToAnotherOwnerKeepsItsHandle(t *testing.T) {
	r, wolf := newRig(t)
	h := wolf.Handle()
	r.items.MoveTo(wolf, worlditem.Pos{X: 300})
	r.Emigrate()
	require.Len(t, r.posts, 1)
	assert.True(t, wolf.Mirror())

	r.Upsert(theirs, r.posts[0].Item)
	r.clock.Frame += 1000
	r.Expire()
	require.True(t, wolf.Is(h))
	assert.Equal(t, theirs, wolf.Group().Key())
}

func TestAMirrorGoesIfItsItemNeverTurnsUp(t *testing.T) {
	r, wolf := newRig(t)
	r.items.MoveTo(wolf, worlditem.Pos{X: 300})
	r.Emigrate()
	r.Expire()
	assert.Equal(t, 1, r.items.Len())
	r.clock.Frame += 1000
	r.Expire()
	assert.Zero(t, r.items.Len())
}

func TestOnlyAWatchedGroupIsFed(t *testing.T) {
	r, wolf := newRig(t)
	changed := func(x float64) []seam.Touch {
		r.items.MoveTo(wolf, worlditem.Pos{X: x})
		return r.TakeChanges().Touched
	}
	assert.Empty(t, changed(1))
	_, _, ok := r.Watch(ours)
	require.True(t, ok)
	assert.Equal(t, []seam.Touch{{ID: wolf.ID(), Slot: wolf.Handle().Slot, Pos: worlditem.Pos{X: 2}}}, changed(2))
	r.Unwatch(ours)
	assert.Empty(t, changed(3))
}

func (*rig) Reclaim(wigroup.Key) {}
func (*rig) Release(*live.Group) {}
