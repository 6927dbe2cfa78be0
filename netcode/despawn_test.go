package netcode

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// despawnsSent ends a tick, and returns the slots that its snapshot despawned.
func (r *rig) despawnsSent() (slots []int) {
	r.run(1)
	for _, d := range r.receiver.parsed.despawns {
		slots = append(slots, d.slot)
	}
	return slots
}

func count(from, to int) (numbers []int) {
	for n := from; n < to; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

func TestASnapshotHoldsAtMostAHundredDespawnsInRoundRobin(t *testing.T) {
	r := newRig(t)
	crowd := r.spawnMany(650)
	r.run(30)
	for _, o := range crowd {
		o.Despawn()
	}
	r.loseAcks = true
	// The first hundred are due again in the sixth tick, but wait their turn.
	for from := 0; from < 600; from += 100 {
		require.Equal(t, count(from, from+100), r.despawnsSent())
	}
	require.Equal(t, append(count(600, 650), count(0, 50)...), r.despawnsSent())
}

func TestADespawnRepeatsUntilAcknowledged(t *testing.T) {
	for config, want := range map[SenderConfig][]int{
		{}:                                  {3, 0, 0, 0, 0, 3, 0, 0, 0, 0, 3},
		{DespawnsPerSnapshot: 2, Repeat: 3}: {2, 1, 0, 2, 1, 0, 2},
	} {
		r := rigFor(t, NewSender(testSchema(t), config), ReceiverConfig{})
		crowd := r.spawnMany(3)
		r.run(5)
		for _, o := range crowd {
			o.Despawn()
		}
		r.loseAcks = true
		for tick, n := range want {
			require.Len(t, r.despawnsSent(), n, "tick %d with %+v", tick, config)
		}
		r.loseAcks = false
		r.run(1)
		for range 10 {
			require.Empty(t, r.despawnsSent())
		}
	}
}

func TestDestructionIsSentBeforeRelevancy(t *testing.T) {
	r := newRig(t)
	crowd := r.spawnMany(200)
	r.run(10)
	for _, o := range crowd[:140] {
		r.link.Hide(o)
	}
	for _, o := range crowd[140:] {
		o.Despawn()
	}
	require.Equal(t, append(count(140, 200), count(0, 40)...), r.despawnsSent())
}

func TestAHiddenGhostThatIsThenDestroyedMovesUpTheQueue(t *testing.T) {
	r := newRig(t)
	crowd := r.spawnMany(300)
	r.run(10)
	for _, o := range crowd {
		r.link.Hide(o)
	}
	r.run(1)
	crowd[299].Despawn()
	require.Equal(t, 299, r.despawnsSent()[0])
	r.run(5)
	require.Contains(t, r.story(), "destroy 300@0")
}

func TestARelevancyDespawnGoesOutInItsOwnTick(t *testing.T) {
	r := newRig(t)
	o := r.spawn(wolf)
	r.run(5)
	r.link.Hide(o)
	require.Equal(t, []int{0}, r.despawnsSent())
}

func TestNoDespawnIsSentForAGhostThatNeverWas(t *testing.T) {
	r := newRig(t)
	unseen, err := r.sender.Spawn(wolf, nil)
	require.NoError(t, err)
	r.run(5)
	unseen.Despawn()
	r.spawn(wolf).Despawn()
	require.Empty(t, r.despawnsSent())
}

func TestADespawnOutlastsLostSnapshots(t *testing.T) {
	r := newRig(t)
	o := r.spawn(wolf)
	r.run(5)
	o.Despawn()
	r.loseSnapshots = true
	r.run(500)
	r.loseSnapshots = false
	r.run(10)
	require.Equal(t, []string{"spawn 1@0", "destroy 1@0"}, r.story())
}

func TestASilentReceiverCannotPinMemory(t *testing.T) {
	r := newRig(t)
	r.loseAcks = true
	survivor := r.spawn(boss)
	for range 5000 {
		o := r.spawn(wolf)
		r.run(1)
		o.Despawn()
	}
	require.LessOrEqual(t, len(r.sender.originals), 3, "indexes are freed without the receiver's leave")
	require.LessOrEqual(t, len(r.link.slots), window+2)
	require.False(t, slices.ContainsFunc(r.link.despawning, func(s *slot) bool { return s.ghost != nil }))

	r.loseAcks = false
	survivor.SetInt(health, 1)
	r.run(10)
	requireSame(t, r.link, r.receiver)
	require.Empty(t, r.link.despawning)
}
