package netcode

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnIDIsAReusableIndexAndTheSpawnTick(t *testing.T) {
	r := newRig(t)
	r.run(7)
	first := r.spawn(wolf)
	require.Equal(t, ID{Index: 1, Tick: 7}, first.ID())
	r.run(1)
	first.Despawn()
	second := r.spawn(wolf)
	require.Equal(t, ID{Index: 1, Tick: 8}, second.ID())
	require.Nil(t, r.sender.Ghost(first.ID()))
	require.Same(t, second, r.sender.Ghost(second.ID()))
}

func TestGhostsMadeAndDestroyedInOneTickNeverShareAnID(t *testing.T) {
	r, ids := newRig(t), map[ID]bool{}
	for range 10 {
		o := r.spawn(wolf)
		ids[o.ID()] = true
		o.Despawn()
	}
	require.Len(t, ids, 10)
}

func TestAReferenceResolvesToItsGhostAndNeverToASuccessor(t *testing.T) {
	r := newRig(t)
	hunter, prey := r.spawn(wolf), r.spawn(wolf)
	hunter.SetRef(target, prey.ID())
	r.run(5)
	require.Same(t, r.ghost(prey), r.receiver.Ghost(r.ghost(hunter).Ref(target)))

	prey.Despawn()
	require.Equal(t, prey.ID().Index, r.spawn(wolf).ID().Index)
	r.run(5)
	require.Nil(t, r.receiver.Ghost(r.ghost(hunter).Ref(target)))
	require.Nil(t, r.receiver.Ghost(ID{}))
}

func TestIDsAndTicksWrapSafely(t *testing.T) {
	r := newRig(t)
	require.NoError(t, r.sender.Begin(math.MaxUint32-5))
	old := r.spawn(wolf)
	for i := range 12 {
		young := r.spawn(wolf)
		young.SetRef(target, old.ID())
		old.SetFloat(posX, float64(i))
		r.run(1)
	}
	r.run(5)
	require.NotNil(t, r.receiver.Ghost(ID{Index: 13, Tick: 5}))
	requireSame(t, r.link, r.receiver)
}

func TestAGhostThatIdlesWhileTheWiresTickWrapsStillUpdates(t *testing.T) {
	for name, idle := range map[string]func(*rig){
		"with a snapshot every tick": func(r *rig) { r.run(40_000) },
		"in silence":                 func(r *rig) { must(t, r.sender.Begin(r.sender.Tick()+40_000)) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			o := r.spawn(wolf)
			r.run(5)
			for lap := range 2 {
				idle(r)
				o.SetFloat(posX, float64(lap+1))
				r.run(5)
				require.Equal(t, float64(lap+1), r.ghost(o).Float(posX))
			}
		})
	}
}

func TestAnIndexFreedAndReusedInOneTickIsADespawnThenAFreshSpawn(t *testing.T) {
	for name, lost := range map[string]int{"together": 0, "with the despawn lost": 1} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			old := r.spawn(wolf)
			old.SetInt(health, 9)
			r.run(5)
			old.Despawn()
			fresh := r.spawn(boss)
			r.loseSnapshots = true
			r.run(lost)
			r.loseSnapshots = false
			r.run(3)
			require.Equal(t, []string{"spawn 1@0", "destroy 1@0", "spawn 1@5"}, r.story())
			require.Zero(t, r.ghost(fresh).Int(health))
			r.run(10)
			require.Empty(t, r.story())
		})
	}
}

func TestAGhostHiddenAndShownAgainAtOnceIsOneLiveGhost(t *testing.T) {
	r := newRig(t)
	o := r.spawn(wolf)
	r.run(5)
	r.link.Hide(o)
	require.NoError(t, r.link.Show(o))
	r.run(10)
	require.Equal(t, []string{"spawn 1@0"}, r.story(), "within a tick, nothing is sent")

	r.link.Hide(o)
	r.loseSnapshots = true
	r.run(1)
	r.loseSnapshots = false
	require.NoError(t, r.link.Show(o))
	r.run(10)
	require.Equal(t, []string{"hide 1@0", "spawn 1@0"}, r.story(), "the repeated despawn spares the new ghost")
	requireSame(t, r.link, r.receiver)
}

func TestABulletThatDiesAtOnceIsSeenWholeOrNotAtAll(t *testing.T) {
	r := newRig(t)
	r.spawn(wolf).Despawn()
	r.run(10)
	require.Empty(t, r.story(), "it died before the snapshot")

	o := r.spawn(wolf)
	r.exchange()
	o.Despawn()
	r.run(10)
	require.Equal(t, []string{"spawn 1@10", "destroy 1@10"}, r.story(), "it died after the snapshot")

	o, r.loseSnapshots = r.spawn(wolf), true
	r.exchange()
	r.loseSnapshots = false
	o.Despawn()
	r.run(10)
	require.Empty(t, r.story(), "its spawn was lost")
}

func TestTicksCannotGoBack(t *testing.T) {
	r := newRig(t)
	r.run(5)
	require.ErrorContains(t, r.sender.Begin(4), "tick 4")
	require.Error(t, r.sender.Begin(MaxTick+1))
	require.EqualValues(t, 5, r.sender.Tick())
}
