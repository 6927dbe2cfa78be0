package load

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/authority"
	"github.com/hinterland/hinterland/world/internal/behaviour"
	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/ground"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/worker"
	"github.com/hinterland/hinterland/worlditem"
)

// rig is a Loader whose Source has three rocks in each chunk, and whose one viewer stands at the origin.
type rig struct {
	*Loader
	items   *live.Table
	clock   live.Clock
	asked   []int64 // the chunks' columns
	failure error
}

func (*rig) Eyes() ([]worlditem.Pos, float64)  { return []worlditem.Pos{{}}, 4 }
func (*rig) WillSee(wigroup.Key, float64) bool { return false }

func (*rig) DropStale(_ *live.Group, content []live.Arrival) []live.Arrival { return content }
func (r *rig) Restore(a *live.Arrival, g *live.Group) *live.Item            { return r.items.Restore(a, g) }

func (r *rig) source(_ context.Context, key wigroup.Key, _ live.Owner) (a Authored, err error) {
	r.asked = append(r.asked, key.X)
	for i := range 3 {
		a.Items = append(a.Items, &catalog.Spec{ID: worlditem.AuthoredID(fmt.Sprint(key, i)), Kind: "Rock", Pos: worlditem.Pos{X: float64(key.X * 256)}})
	}
	return a, r.failure
}

func newRig(t *testing.T) *rig {
	kinds, err := catalog.New(nil, grid.Grid{Size: 256, Levels: 1})
	require.NoError(t, err)
	r, log, changes, workers := new(rig), new(event.Log), new(journal.Batch), worker.NewPool(true)
	local := authority.NewLocal(journal.NewProfile(store.NewMemory()), workers, changes)
	r.items = live.New(live.Config{Catalog: kinds, Clock: &r.clock, Log: log, Changes: changes, AlwaysOurs: local.AlwaysOurs})
	runner := behaviour.NewRunner(behaviour.Config{Items: r.items, Catalog: kinds, Clock: &r.clock, Log: log})
	r.Loader = New(Config{
		Catalog: kinds, Items: r.items, Ground: ground.New(ground.Config{Grid: kinds.Grid, Changes: changes, Log: log}), Scripts: runner, Actions: behaviour.NewActions(runner, changes, local),
		Leases: local, Source: r.source, Viewers: r, Clock: &r.clock, Log: log, Workers: workers,
	})
	r.Mirrors = r
	return r
}

func (r *rig) hold(column int64) *live.Group {
	g := r.items.EnsureRoot(wigroup.ChunkKey("", 0, column, 0))
	g.Hold("a test")
	return g
}

func TestTheNearestLoadsFirstAndWithinTheBudget(t *testing.T) {
	r := newRig(t)
	far, near := r.hold(9), r.hold(1)
	r.hold(5)
	r.Start()
	assert.Equal(t, []int64{1, 5, 9}, r.asked)
	r.Admit(new(budget.Units(2)), false)
	assert.Equal(t, 2, r.items.Len())
	assert.Equal(t, wigroup.Loading, near.State())
	r.Admit(new(budget.Meter), false)
	assert.Equal(t, 9, r.items.Len())
	assert.Equal(t, wigroup.Loaded, far.State())
	assert.Zero(t, r.Pending())
}

func TestAFailedLoadIsTriedAgain(t *testing.T) {
	r := newRig(t)
	r.failure = errors.New("the disc is scratched")
	g := r.hold(0)
	r.Start()
	r.Admit(new(budget.Meter), false)
	assert.ErrorIs(t, r.Err(g), r.failure)
	assert.Zero(t, r.items.Len())

	r.failure, r.clock.Frame = nil, r.clock.RetryAt(0)
	r.Start()
	r.Admit(new(budget.Meter), false)
	assert.NoError(t, r.Err(g))
	assert.Equal(t, 3, r.items.Len())
}

func TestEveryItemIsKeptBeforeItIsEvicted(t *testing.T) {
	r := newRig(t)
	g := r.hold(0)
	r.Start()
	r.Admit(new(budget.Meter), false)
	kept := 0
	r.cfg.Scripts.Keep = func(*live.Item) { kept++ }
	assert.True(t, (&evictor{loader: r.Loader}).Evict(g.Group, new(budget.Meter)))
	assert.Equal(t, 3, kept)
	assert.Zero(t, r.items.Len())
}
