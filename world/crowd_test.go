package world_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/worldtest"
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
