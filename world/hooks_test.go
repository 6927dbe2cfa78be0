package world_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/worlditem"
)

// diarist writes down its hooks, and does what the test says in each.
type diarist struct{ diary *diary }

type diary struct {
	lines []string
	on    map[string]func(*world.Ctx)
}

func (d *diarist) note(ctx *world.Ctx, line string) {
	d.diary.lines = append(d.diary.lines, line)
	if f := d.diary.on[line]; f != nil {
		f(ctx)
	}
}

func (d *diarist) OnLoad(ctx *world.Ctx)               { d.note(ctx, "load") }
func (d *diarist) OnReturn(ctx *world.Ctx, away int64) { d.note(ctx, fmt.Sprint("return:", away)) }
func (d *diarist) OnVisible(ctx *world.Ctx)            { d.note(ctx, "visible") }
func (d *diarist) OnActive(ctx *world.Ctx)             { d.note(ctx, "active") }
func (d *diarist) OnInactive(ctx *world.Ctx)           { d.note(ctx, "inactive") }
func (d *diarist) OnInvisible(ctx *world.Ctx)          { d.note(ctx, "invisible") }
func (d *diarist) OnTimer(ctx *world.Ctx, name string) { d.note(ctx, "timer:"+name) }
func (d *diarist) OnUnload(ctx *world.Ctx)             { d.note(ctx, "unload") }
func (d *diarist) OnDestroy(ctx *world.Ctx)            { d.note(ctx, "destroy") }

// read returns what was written since it was last read.
func (d *diary) read() string {
	text := strings.Join(d.lines, " ")
	d.lines = nil
	return text
}

// withDiarist has one at home, with an active radius of 50 and so a visible one of 200.
func withDiarist(t *testing.T) (*wt.Game, *diary, world.ID) {
	land, d := new(wt.Land), &diary{on: make(map[string]func(*world.Ctx))}
	id := land.Add("Diarist", "Diarist", home)
	cfg := wt.Config(land)
	cfg.Kinds = append(cfg.Kinds, world.Kind{Name: "Diarist", ActiveRadius: 50, Scripts: []world.ScriptDef{world.Script("diarist", diarist{d})}})
	return wt.Open(t, cfg), d, id
}

func TestHooksFollowTheViewerWithHysteresis(t *testing.T) {
	w, d, _ := withDiarist(t)
	v := w.Watch(home.Add(201, 0))
	require.Equal(t, "load", d.read())
	for _, step := range []struct {
		dist float64
		want string
	}{
		{200, "visible"}, {51, ""}, {50, "active"}, {54, ""}, {56, "inactive"}, {219, ""}, {221, "invisible"},
		{0, "visible active"}, {1e5, "inactive invisible unload"},
	} {
		w.Go(v, home.Add(step.dist, 0))
		require.Equal(t, step.want, d.read(), "at %v", step.dist)
	}
}

func TestViewDistanceChangesWhilePlayingAndTheNearestViewerCounts(t *testing.T) {
	w, _, id := withDiarist(t)
	w.Watch(home.Add(1500, 0))
	require.False(t, w.IsLive(id))
	require.NoError(t, w.SetViewDistance(32))
	w.Rest()
	require.Equal(t, worlditem.Visible, w.Live(id).State())
	near := w.Watch(home)
	require.Equal(t, worlditem.Active, w.Live(id).State())
	near.Remove()
	w.Run(1)
	assert.Equal(t, worlditem.Visible, w.Live(id).State())
}

func TestTimersAreSavedAndAnItemLearnsHowLongItWasAway(t *testing.T) {
	w, d, id := withDiarist(t)
	v := w.Watch(home.Add(300, 0))
	require.NoError(t, world.Edit(w.Live(id), func(_ *diarist, ctx *world.Ctx) {
		ctx.After(5, "soon")
		ctx.After(50, "missed")
		ctx.After(20, "late")
		ctx.After(200, "late")
		ctx.After(1, "never")
		ctx.CancelTimer("never")
	}))
	w.Run(4)
	require.Equal(t, "load", d.read())
	w.Run(1)
	require.Equal(t, "timer:soon", d.read())
	w.Go(v, away)
	w.Run(100)

	w = w.Restart()
	w.Watch(home.Add(300, 0))
	w.Run(94)
	require.Equal(t, "unload load return:100 timer:missed", d.read())
	w.Run(1)
	require.Equal(t, "timer:late", d.read())
	w = w.Restart()
	w.Watch(home.Add(300, 0))
	assert.Equal(t, "load return:0", d.read())
}

func TestAnyHookMayRemoveOrMoveItsOwnItem(t *testing.T) {
	deeds := map[string]func(*world.Ctx){
		"destroy": func(ctx *world.Ctx) { _ = ctx.Item().Destroy() },
		"take":    func(ctx *world.Ctx) { _, _ = ctx.Item().Take() },
		"move":    func(ctx *world.Ctx) { _ = ctx.Item().MoveTo(wt.At(-5e4, 0)) },
	}
	for _, hook := range strings.Fields("load visible active inactive invisible unload") {
		for name, deed := range deeds {
			t.Run(hook+"/"+name, func(t *testing.T) {
				w, d, _ := withDiarist(t)
				d.on[hook] = deed
				w.Go(w.Watch(home), away)
				assert.Len(t, w.Heard(world.ItemRemoved), len(w.Heard(world.ItemAdded)))

				clear(d.on)
				w = w.Restart()
				w.Watch(home)
				require.Zero(t, w.Count("Diarist"))
				w.Watch(wt.At(-5e4, 0))
				assert.Equal(t, name == "move", w.Count("Diarist") == 1)
			})
		}
	}
}

func TestScriptHoldsEndWithTheirItem(t *testing.T) {
	w, d, id := withDiarist(t)
	far := w.ChunkAt(away, 0)
	d.on["load"] = func(ctx *world.Ctx) {
		require.NoError(t, ctx.Hold(far, "it watches from afar"))
		require.NoError(t, ctx.Hold(ctx.Item().ChildGroup(""), "it is mine"))
	}
	v := w.Watch(home)
	assert.Contains(t, w.Why(far).String(), "held: Diarist: it watches from afar")
	w.Go(v, wt.At(-1e5, 0))
	assert.False(t, w.IsLive(id), "its hold on its own group does not keep it")
	assert.True(t, w.LoadState(far).Absent())
}

func TestEachActionGetsExactlyOneResult(t *testing.T) {
	w := wt.Open(t, wt.Config(nil))
	w.Watch(home)
	chest, mule, far := w.Make("Chest", home, wt.Purse{Gold: 9}), w.Make("Mule", home), w.Make("Chest", away)
	want := map[world.ID]error{
		w.Send(chest.ID(), wt.Loot{}): nil,
		w.Send(chest.ID(), wt.Loot{}): wt.ErrEmpty,
		w.Send(mule.ID(), wt.Loot{}):  world.ErrNoScript,
		w.Send(chest.ID(), "shout"):   world.ErrNoScript,
		w.Send(far.ID(), wt.Loot{}):   world.ErrNotLoaded,
	}
	w.Run(1)
	require.Len(t, w.Heard(world.ActionDone), len(want))
	w.Run(5)
	require.Len(t, w.Heard(world.ActionDone), len(want))
	for _, e := range w.Heard(world.ActionDone) {
		assert.ErrorIs(t, e.Err, want[e.Request])
	}
	assert.Equal(t, 9, w.Heard(world.ActionDone)[0].Result)
}

func TestItemInAnActionSurvivesACrash(t *testing.T) {
	w := wt.Open(t, wt.Config(nil))
	w.Watch(home)
	chest, far := w.Make("Chest", home).ID(), w.Make("Chest", away).ID()
	for _, target := range []world.ID{chest, far} {
		gem, err := w.NewStack(world.Spec{Kind: "Gem", Pos: home})
		require.NoError(t, err)
		w.Send(target, scripts.Put{Item: gem})
	}
	w.Commit()

	for range 2 {
		w = w.Crash()
		w.Watch(home)
		w.Run(2)
		held := wt.Script[scripts.Container](w, chest)
		assert.Equal(t, []int{1, 1}, []int{held.Count("Gem"), w.Count("Gem")}, "one delivered, one dropped")
		w.Commit()
		assert.Len(t, wt.Saved(t, w.Config.Store, "Gem"), 2)
	}
}

// The public constants are converted from the parts' own, so the two lists must agree.
func TestEventTypesAreThoseOfTheLog(t *testing.T) {
	assert.EqualValues(t, event.PeerResumed, world.PeerResumed)
	assert.EqualValues(t, event.Warning, world.Warning)
	assert.EqualValues(t, event.Destroyed, world.Destroyed)
}
