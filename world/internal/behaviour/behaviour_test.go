package behaviour

import (
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/world/internal/state"
	"github.com/hinterland/hinterland/worlditem"
)

type bell struct{ Rung int }

// rig has one loaded chunk, and a kind whose every hook notes its name.
type rig struct {
	*Runner
	actions *Actions
	clock   live.Clock
	log     event.Log
	changes journal.Batch
	minter  worlditem.Minter
	calls   []string
	posts   []seam.Post
}

func (*rig) Origin(wigroup.Key) record.Origin { return record.Origin{Peer: "me"} }
func (*rig) Reply(seam.Result)                {}
func (*rig) Players() []string                { return []string{"friend"} }

var home = wigroup.ChunkKey("", 0, 0, 0)

func newRig(t *testing.T) *rig {
	r := &rig{minter: worlditem.NewMinter(1), clock: live.Clock{Rate: 60}}
	script := catalog.Script{Def: state.Define("bell", bell{}), Hooks: ^(catalog.OnReturn | catalog.OnElapsed | catalog.OnBounce | catalog.ReadyToUnload)}
	for i, name := range catalog.HookNames {
		script.Plain[i] = func(unsafe.Pointer, any) { r.calls = append(r.calls, name) }
	}
	script.OnTimer = func(_, _ any, name string) { r.calls = append(r.calls, name) }
	script.Actions = []catalog.Action{{
		Name: "ring", Args: reflect.TypeFor[int](), Result: reflect.TypeFor[int](),
		Run: func(script, _ any, args unsafe.Pointer) (any, error) {
			script.(*bell).Rung += *(*int)(args)
			return script.(*bell).Rung, nil
		},
	}}
	kinds, err := catalog.New([]catalog.Kind{{Name: "Bell", Scripts: []catalog.Script{script}}}, grid.Grid{Size: 256, Levels: 1})
	require.NoError(t, err)
	items := live.New(live.Config{Catalog: kinds, Clock: &r.clock, Log: &r.log, Changes: &r.changes, AlwaysOurs: func(wigroup.Key) bool { return true }})
	g := items.EnsureRoot(home)
	g.Hold("a test")
	g.FinishLoading()
	r.Runner = NewRunner(Config{
		Items: items, Catalog: kinds, Clock: &r.clock, Log: &r.log, Minter: &r.minter,
		NewCtx: func() (any, *Call) { return nil, new(Call) }, Post: func(p seam.Post) { r.posts = append(r.posts, p) },
	})
	r.actions = NewActions(r.Runner, &r.changes, r)
	return r
}

func (r *rig) spawn() *live.Item {
	it := r.Put(home, &worlditem.StackItem{ID: r.minter.Next(), Kind: "Bell"}, event.Spawned)
	r.WakeNewcomers()
	return it
}

func (r *rig) results() (done []event.Event) {
	r.log.Publish()
	return slices.DeleteFunc(slices.Collect(r.log.Published()), func(e event.Event) bool { return e.Type != event.ActionDone })
}

func TestHooksNestAroundAnItemsLife(t *testing.T) {
	r := newRig(t)
	it := r.spawn()
	r.UpdateStates([]worlditem.Pos{{}}, 4)
	r.Tick()
	r.Destroy(it)
	r.Tick()
	assert.Equal(t, []string{"OnLoad", "OnVisible", "OnActive", "Tick", "OnInactive", "OnInvisible", "OnDestroy"}, r.calls)
}

func TestTimersFireInOrderAndOnlyForLiveItems(t *testing.T) {
	r := newRig(t)
	a, b, c := r.spawn(), r.spawn(), r.spawn()
	r.SetTimer(a, 0, "third", 1)
	r.SetTimer(a, 0, "third", 9)
	r.SetTimer(a, 0, "first", 2)
	r.SetTimer(b, 0, "second", 5)
	r.SetTimer(c, 0, "never", 3)
	r.Take(c)
	r.calls, r.clock.Tick = nil, 10
	r.FireTimers()
	assert.Equal(t, []string{"first", "second", "third"}, r.calls)
}

func TestASavedActionIsDeliveredOnce(t *testing.T) {
	r := newRig(t)
	it := r.spawn()
	request := r.actions.Send(Call{}, it.ID(), 3)
	r.actions.Save()
	assert.True(t, r.actions.SavedIn(home) && r.actions.Awaits(it.Handle()))
	r.actions.Deliver()
	r.actions.Deliver()
	done := r.results()
	require.Len(t, done, 1)
	assert.Equal(t, []any{request, 3}, []any{done[0].Request, done[0].Result})
	assert.False(t, r.actions.SavedIn(home) || r.actions.Awaits(it.Handle()))
}

func TestAnotherPeersSilenceEndsARequest(t *testing.T) {
	r := newRig(t)
	r.actions.Send(Call{}, live.AvatarID("friend"), 3)
	require.Len(t, r.posts, 1)
	assert.Equal(t, wigroup.PlayerKey("friend"), r.posts[0].Group)
	r.clock.Frame = r.clock.FrameIn(answerWithin)
	r.actions.Expire()
	done := r.results()
	require.Len(t, done, 1)
	assert.ErrorIs(t, done[0].Err, fault.ErrInterrupted)
}
