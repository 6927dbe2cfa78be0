package world_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

func TestALeapEveryTickLeavesNoBacklog(t *testing.T) {
	const places = 20
	land := new(wt.Land)
	place := func(n int) world.Pos { return wt.At(float64(n%places)*100_000, 0) }
	for n := range places {
		land.Add("Bread", fmt.Sprint(n), place(n))
	}
	cfg := wt.Config(land)
	cfg.Grace, cfg.WorkBudget = 0, 100
	w := wt.Open(t, cfg)
	v := w.Watch(home)
	usual := w.Stats().Groups
	for tick := range 300 {
		require.NoError(t, v.MoveTo(place(tick).Add(0, float64(tick/places%3)*100_000)))
		w.Run(1)
		require.Less(t, w.Stats().Loading, 4*usual)
	}
	for n := range places {
		w.Go(v, place(n))
		require.NotEmpty(t, slices.Collect(w.Near(place(n), 1)), "a chunk that was passed over loads when it is wanted")
	}
	loaded := make(map[world.GroupKey]bool)
	for _, e := range w.Log {
		if e.Type == world.GroupLoaded || e.Type == world.GroupUnloaded {
			require.NotEqual(t, e.Type == world.GroupLoaded, loaded[e.Group], "the events of %v pair up", e.Group)
			loaded[e.Group] = e.Type == world.GroupLoaded
		}
	}
}

// herds is a Source with mules in every chunk. They are asked before they
// unload, so they take longer to go than to come.
type herds struct{ *wt.Land }

func (herds) Load(_ context.Context, req world.Request) (c world.Content, err error) {
	if req.Group.Class == wigroup.Chunk && req.Takes("Mule", 0) {
		for n := range uint64(10) {
			id := worlditem.AuthoredID(req.Group.String()).Sub(n)
			c.Items = append(c.Items, world.Spec{ID: id, Kind: "Mule", Pos: wt.At(req.Bounds.Min.X, req.Bounds.Min.Y)})
		}
	}
	return c, nil
}

func TestUnloadingKeepsUpWithALeapEveryTick(t *testing.T) {
	cfg := wt.Config(nil)
	cfg.Source, cfg.Grace, cfg.WorkBudget, cfg.Check = herds{new(wt.Land)}, -1, 600, false
	w := wt.Open(t, cfg)
	v := w.Watch(home)
	for tick := range 400 {
		require.NoError(t, v.MoveTo(wt.At(float64(tick)*10_000, 0)))
		require.NoError(t, w.Update())
		require.Less(t, w.Stats().Groups, 1200, "tick %d", tick)
	}
}

func TestAVastPinDoesNotKeepAViewerWaiting(t *testing.T) {
	cfg := wt.Config(nil)
	cfg.WorkBudget = 200
	w := wt.Open(t, cfg)
	v, err := w.AddViewer("early", home)
	require.NoError(t, err)
	w.Run(1)
	pin, err := w.PinArea("", worlditem.XYWH(1e6, 1e6, 100*256, 100*256), "a survey")
	require.NoError(t, err)
	w.Until("the viewer is ready", v.Ready)
	assert.Less(t, w.Stats().GroupsLoaded, 2000)
	w.Until("all is loaded", pin.Ready)
	assert.Greater(t, w.Stats().GroupsLoaded, 10_000)
}

func TestAVastGroupKeepsEveryChangeInOrder(t *testing.T) {
	const count = 3000
	cfg := wt.Config(nil)
	cfg.Autosave = -1
	w := wt.Open(t, cfg)
	v := w.Watch(home)
	for n := range count {
		_, err := w.Spawn(world.Spec{Kind: "Bread", Name: fmt.Sprint("loaf", n), Pos: home})
		require.NoError(t, err)
	}
	away := home.Add(100_000, 0)
	w.Go(v, away) // none of this is committed, so the changes pile up behind each other
	w.Go(v, home)
	loaves := slices.Collect(w.Near(home, 1))
	require.Len(t, loaves, count)
	for _, loaf := range loaves[:count/2] {
		require.NoError(t, loaf.Destroy())
	}
	w.Go(v, away)
	require.NoError(t, w.Flush(t.Context()))
	assert.Len(t, wt.Saved(t, cfg.Store, "Bread"), count/2)
}
