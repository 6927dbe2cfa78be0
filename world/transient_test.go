package world_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/world"
)

func TestABulletFliesToTheEdgeOfTheLoadedLandAndLeavesNoTrace(t *testing.T) {
	w := wt.Open(t, wt.Config(new(wt.Land)))
	w.Watch(quay)
	groups := len(w.Groups())
	bullet := w.Make("Bullet", quay, wt.Walker{DX: 20})
	bullet.Ref()
	var last world.Pos
	w.Until("it has gone", func() bool {
		if bullet.Live() {
			last = bullet.Pos()
			w.Commit()
			assert.Len(t, w.Groups(), groups)
		}
		return !bullet.Live()
	})
	assert.True(t, w.LoadState(w.ChunkAt(last.Add(-16, 0), 0)).Usable(), "it may stray a sixteenth of a chunk")
	assert.False(t, w.LoadState(w.ChunkAt(last.Add(20, 0), 0)).Usable())
	assert.Equal(t, bullet.ID(), w.Heard(world.ItemRemoved)[0].ID)

	w.Make("Bullet", quay)
	w = w.Restart()
	assert.Empty(t, wt.Locations(t, w.Config.Store))
}

func TestAnAuthoredTransientComesBackWithItsChunk(t *testing.T) {
	land := new(wt.Land)
	spark := land.Add("Bullet", "Spark", quay)
	w := wt.Open(t, wt.Config(land))
	w.Watch(quay)
	require.NoError(t, w.Live(spark).Destroy())
	w = w.Restart()
	w.Watch(quay)
	assert.True(t, w.IsLive(spark))
}

func TestATransientRefusesWhatWouldSaveIt(t *testing.T) {
	w := wt.Open(t, wt.Config(new(wt.Land)))
	w.Watch(quay)
	bullet := w.Make("Bullet", quay)
	_, err := bullet.Take()
	assert.ErrorContains(t, err, "transient")
	_, err = w.NewStack(world.Spec{Kind: "Bullet"})
	assert.ErrorContains(t, err, "transient")
	_, err = w.SpawnIn(bullet.ChildGroup(""), world.Spec{Kind: "Gem"})
	assert.ErrorContains(t, err, "transient")
	_, err = w.Spawn(world.Spec{Kind: "Bullet", Pos: wt.At(1e6, 0)})
	assert.ErrorIs(t, err, world.ErrNotLoaded)
	assert.ErrorIs(t, bullet.MoveInto(w.Make("Chest", quay).ChildGroup("")), world.ErrNotLoaded)

	cfg := w.Config
	cfg.Kinds = []world.Kind{{Name: "Ghost ship", Carries: true, Transient: true}}
	_, err = world.Open(cfg)
	assert.ErrorContains(t, err, "both carry and be transient")
}

func TestItemsSavedBeforeTheirKindBecameTransientAreKeptUntilDestroyed(t *testing.T) {
	w := wt.Open(t, wt.Config(new(wt.Land)))
	w.Config.Kinds = []world.Kind{{Name: "Bullet"}}
	w = w.Restart()
	w.Watch(quay)
	old := w.Make("Bullet", quay).Ref().ID
	w.Config.Kinds = wt.Kinds()
	w = w.Restart()
	w.Watch(quay)
	require.NoError(t, w.Live(old).Destroy())
	w = w.Restart()
	assert.Empty(t, wt.Saved(t, w.Config.Store, "Bullet"))
}
