package page

import (
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/world"
)

// fakeBrowser is a tab that the test hides and shows.
type fakeBrowser struct {
	isHidden, awake atomic.Bool
	changed         func()
}

func (b *fakeBrowser) hidden() bool { return b.isHidden.Load() }

func (b *fakeBrowser) watch(changed func()) func() {
	b.changed = changed
	return func() {}
}

func (b *fakeBrowser) keepAwake() func() {
	b.awake.Store(true)
	return func() { b.awake.Store(false) }
}

// set hides or shows the tab, and lets a second pass.
func (b *fakeBrowser) set(hidden bool) {
	synctest.Wait()
	b.isHidden.Store(hidden)
	b.changed()
	time.Sleep(time.Second)
	synctest.Wait()
}

func play(t *testing.T, shared bool, step func(*wt.Game) error) (*wt.Game, *world.Viewer, *Tab, *fakeBrowser) {
	cfg := wt.Config(&wt.Land{})
	cfg.Autosave = -1
	g, b := wt.Open(t, cfg), &fakeBrowser{}
	me := g.Play(wt.At(0, 0))
	tab := watch(Options{World: func() (*world.World, bool) { return g.World, shared }, Step: func() error { return step(g) }}, b)
	t.Cleanup(tab.Close)
	return g, me, tab, b
}

func TestHidingASoloGameSavesItAndThenCostsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, me, tab, b := play(t, false, nil)
		for hidings := 1; hidings <= 2; hidings++ {
			tab.Draw(func() { g.Make("Chest", wt.At(1, 1)) })
			b.set(true)
			assert.Len(t, wt.Saved(t, g.Config.Store, "Chest"), hidings)
			assert.False(t, b.awake.Load())
			b.set(false)
		}
		assert.True(t, me.Ready())
	})
}

func TestAHiddenGameInASessionTicksWithItsViewersAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, me, tab, b := play(t, true, func(g *wt.Game) error { return g.Update() })
		before := g.Tick()
		b.set(true)
		tab.Draw(func() {
			assert.InDelta(t, 60, g.Tick()-before, 1)
			assert.Equal(t, 2, g.Stats().Groups, "the shared group and the player's")
		})
		b.set(false)
		assert.InDelta(t, 60, g.Tick()-before, 2)
		require.NoError(t, g.Settle(t.Context()))
		assert.True(t, me.Ready())
	})
}

func TestAPlayerReturnsThoughTheBrowserDoesNotSaySo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, _, tab, b := play(t, true, func(g *wt.Game) error { return g.Update() })
		b.set(true)
		b.isHidden.Store(false)
		time.Sleep(time.Second)
		require.NoError(t, tab.Update(g.Update))
		synctest.Wait()
		require.NoError(t, g.Settle(t.Context()))
		assert.Greater(t, g.Stats().Groups, 2)
	})
}

func TestAFailedStepEndsTheNextUpdate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failure := errors.New("failure")
		_, _, tab, b := play(t, true, func(*wt.Game) error { return failure })
		b.set(true)
		assert.ErrorIs(t, tab.Update(func() error { return nil }), failure)
	})
}
