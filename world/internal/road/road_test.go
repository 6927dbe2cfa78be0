package road

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/behaviour"
	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// rig is a Road of a peer that has no chunk loaded.
type rig struct {
	*Road
	clock  live.Clock
	leased map[wigroup.Key]bool
	posts  []seam.Post
}

func newRig(t *testing.T) *rig {
	r, log, changes := &rig{clock: live.Clock{Rate: 60}, leased: make(map[wigroup.Key]bool)}, new(event.Log), new(journal.Batch)
	kinds, err := catalog.New(nil, grid.Grid{Size: 16, Levels: 1})
	require.NoError(t, err)
	items := live.New(live.Config{Catalog: kinds, Clock: &r.clock, Log: log, Changes: changes, AlwaysOurs: func(wigroup.Key) bool { return false }})
	post := func(p seam.Post) { r.posts = append(r.posts, p) }
	scripts := behaviour.NewRunner(behaviour.Config{Items: items, Catalog: kinds, Clock: &r.clock, Log: log, Post: post})
	r.Road = New(Config{
		Catalog: kinds, Items: items, Scripts: scripts, Actions: behaviour.NewActions(scripts, changes, nil), Clock: &r.clock, Log: log,
		Changes: changes, Post: post, Leased: func(key wigroup.Key) bool { return r.leased[key] },
	})
	scripts.Far = far{r.Road}
	return r
}

type far struct{ *Road }

func (far) NoteHidden(record.Wake) {}
func (far) Horizon() int64         { return 0 }

func walker(n uint64, speed float64, route ...worlditem.Vec) *worlditem.StackItem {
	return &worlditem.StackItem{ID: worlditem.AuthoredID("walker").Sub(n), Kind: "Walker", Journey: &worlditem.Journey{Route: route, Speed: speed}}
}

func TestATravellerIsHandedOverInTheTickThatSheEntersALeasedChunk(t *testing.T) {
	r, random := newRig(t), rand.New(rand.NewPCG(1, 1))
	r.Keep(nil)
	point := func() worlditem.Vec {
		return worlditem.Vec{X: random.NormFloat64() * 200, Y: random.NormFloat64() * 200}
	}
	cells, parked := r.cfg.Catalog.Grid, make(map[worlditem.ID]*worlditem.Journey)
	for n := range uint64(300) {
		s := walker(n, 0.2+random.Float64(), point(), point(), point(), point(), point())
		parked[s.ID] = s.Journey
		r.Park(s, codec.Never)
	}
	for ; r.clock.Tick < 600; r.clock.Tick++ {
		if r.clock.Tick%20 == 0 {
			at := point()
			chunk := cells.Key(worlditem.Pos{X: at.X, Y: at.Y}, 0)
			r.leased[chunk] = !r.leased[chunk]
			r.Open(chunk)
		}
		r.posts = nil
		r.Step(new(budget.Meter))
		for _, p := range r.posts {
			require.True(t, r.leased[p.Group])
			delete(parked, p.Item.ID())
		}
		for _, j := range parked {
			require.False(t, r.leased[cells.Key(j.At(r.clock.Tick), 0)], "tick %d", r.clock.Tick)
		}
	}
	assert.Equal(t, len(parked), r.Len())
	assert.Less(t, r.Len(), 280)
}

func TestAPeerThatDoesNotKeepTheRoadsPostsToThem(t *testing.T) {
	guest, host := newRig(t), newRig(t)
	host.Keep(nil)
	s := walker(1, 1, worlditem.Vec{}, worlditem.Vec{X: 1000})
	guest.Park(s, 300)
	require.Len(t, guest.posts, 1)
	assert.Equal(t, wigroup.RoadKey(300/span, 0), guest.posts[0].Group)
	host.Receive(guest.posts[0])
	assert.Equal(t, []int{0, 1}, []int{guest.Len(), host.Len()})
	host.Reset()
	assert.Empty(t, host.Survey(seam.Survey{Area: worlditem.XYWH(-1, -1, 9, 9)}, nil))
}
