package netcode

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNewGhostsStartIrrelevant(t *testing.T) {
	r := newRig(t)
	o, err := r.sender.Spawn(wolf, nil)
	require.NoError(t, err)
	r.run(10)
	require.False(t, r.link.Shows(o))
	require.Empty(t, r.story())
}

func TestRelevancyIsSeenAsSpawnAndDespawnOnItsOwnLinkOnly(t *testing.T) {
	r := newRig(t)
	other := rigFor(t, r.sender, ReceiverConfig{})
	o := r.spawn(wolf)
	require.NoError(t, other.link.Show(o))
	both := func() {
		for range 5 {
			other.exchange()
			r.run(1)
		}
	}
	both()
	r.link.Hide(o)
	o.SetInt(health, 3)
	both()
	require.NoError(t, r.link.Show(o))
	both()
	require.Equal(t, []string{"spawn 1@0", "hide 1@0", "spawn 1@0"}, r.story())
	require.Equal(t, []string{"spawn 1@0"}, other.story())
	require.EqualValues(t, 3, r.ghost(o).Int(health))
}

func TestANewGhostGoesOutInTheTickItWasMade(t *testing.T) {
	r := newRig(t)
	r.run(5)
	o := r.spawn(ball)
	r.exchange()
	require.True(t, r.ghost(o).Live())
}

func TestSpawnsAreQueuedUntilUpdate(t *testing.T) {
	r := newRig(t)
	o := r.spawn(ball)
	require.NoError(t, r.receiver.Receive(0, r.link.Snapshot(nil, MaxSnapshot)))
	require.Nil(t, r.receiver.Ghost(o.ID()))
	require.Equal(t, []Event{{Kind: Spawned, Ghost: r.receiver.slots[0].ghost}}, r.receiver.Update(0))
}

func TestGhostsAreClassifiedByTheirTypeAndOwner(t *testing.T) {
	r := newRig(t)
	mine, theirs, shared, pet := r.spawn(avatar), r.spawn(avatar), r.spawn(ball), r.spawn(wolf)
	require.NoError(t, mine.SetOwner(r.link))
	require.NoError(t, pet.SetOwner(r.link))
	r.run(5)
	for o, want := range map[*Original]bool{mine: true, theirs: false, shared: true, pet: false} {
		require.Equal(t, want, r.ghost(o).Predicted(), "ghost %v", o.ID())
	}
	require.True(t, r.ghost(pet).Owned())
}

func TestTheGameClassifiesAfterTheDefault(t *testing.T) {
	defaults := map[int]bool{}
	r := rigFor(t, NewSender(testSchema(t), SenderConfig{}), ReceiverConfig{Classify: func(g *Ghost, predicted bool) bool {
		defaults[g.Type()] = predicted
		return g.Int(health) == 7
	}})
	near, far, never := r.spawn(avatar), r.spawn(ball), r.spawn(wolf)
	near.SetInt(health, 7)
	never.SetInt(health, 7)
	r.run(5)
	require.Equal(t, map[int]bool{avatar: false, ball: true}, defaults)
	require.True(t, r.ghost(near).Predicted())
	require.False(t, r.ghost(far).Predicted())
	require.False(t, r.ghost(never).Predicted())
}

func TestAChangeOfOwnerSpawnsTheGhostAfreshOnItsNewTimeline(t *testing.T) {
	r := newRig(t)
	o := r.spawn(avatar)
	r.run(5)
	require.NoError(t, o.SetOwner(r.link))
	r.run(5)
	require.Equal(t, []string{"spawn 1@0", "hide 1@0", "spawn 1@0"}, r.story())
	require.True(t, r.ghost(o).Predicted())
}

func TestGhostsSpawnAndDespawnAtTheSendersTickOnTheirTimeline(t *testing.T) {
	// The interpolated timeline is two ticks behind the newest snapshot.
	for typ, early := range map[int]float64{wolf: 0, ball: 2} {
		r := newRig(t)
		r.run(10)
		o := r.spawn(typ)
		r.run(10)
		o.Despawn()
		r.run(10)
		require.Equal(t, 10-early, r.when(Spawned))
		require.Equal(t, 20-early, r.when(Despawned))
	}
}

func TestAPlaceholderKeepsTheSnapshotsThatComeBeforeItSpawns(t *testing.T) {
	r := rigFor(t, NewSender(testSchema(t), SenderConfig{}), ReceiverConfig{Buffer: 8})
	r.run(20)
	o := r.spawn(wolf)
	for i := range int64(8) {
		o.SetInt(health, i)
		r.run(1)
		require.Nil(t, r.receiver.Ghost(o.ID()))
	}
	for i := range int64(8) {
		r.run(1)
		require.Equal(t, i, r.ghost(o).Int(health))
	}
}

func TestADespawnedGhostMovesUntilItsTimelineReachesTheEnd(t *testing.T) {
	r := newRig(t)
	o := r.spawn(wolf)
	for i := range 10 {
		o.SetFloat(posX, float64(i))
		r.run(1)
	}
	g := r.ghost(o)
	o.Despawn()
	r.run(2)
	require.True(t, g.Live())
	require.Equal(t, 9.0, g.Float(posX))
	r.run(1)
	require.False(t, g.Live())
}

func door(x float64) Prespawn {
	return Prespawn{Type: wolf, Init: func(s *State) { s.SetFloat(posX, x) }}
}

func TestPrespawnedGhostsCostNothingUntilTheyChange(t *testing.T) {
	r := newRig(t, door(1), door(2))
	require.False(t, r.link.Pending())
	require.Len(t, r.receiver.Update(0), 2)
	requireSame(t, r.link, r.receiver)

	r.sender.Ghost(r.sender.schema.Prespawned(1)).SetInt(health, 4)
	r.run(5)
	requireSame(t, r.link, r.receiver)
}

func TestALateJoinerConverges(t *testing.T) {
	r := newRig(t, door(1), door(2), door(3))
	crowd := r.spawnMany(500)
	for i, o := range crowd {
		o.SetFloat(posX, float64(i))
	}
	r.run(100)
	r.sender.Ghost(r.sender.schema.Prespawned(0)).Despawn()
	r.sender.Ghost(r.sender.schema.Prespawned(1)).SetFloat(posX, 20)
	r.run(100)
	crowd = append(crowd, r.spawn(boss)) // It takes the first door's index.

	late := rigFor(t, r.sender, ReceiverConfig{})
	for _, o := range crowd {
		require.NoError(t, late.link.Show(o))
	}
	late.run(30)
	requireSame(t, late.link, late.receiver)
}

func TestShowRefusesWhatItCannotSend(t *testing.T) {
	r := newRig(t)
	dead, alive := r.spawn(wolf), r.spawn(wolf)
	dead.Despawn()
	require.ErrorContains(t, r.link.Show(dead), "despawned")
	require.ErrorContains(t, newRig(t).link.Show(alive), "another sender")
	r.spawnMany(MaxGhosts - 1)
	extra, err := r.sender.Spawn(wolf, nil)
	require.NoError(t, err)
	require.ErrorContains(t, r.link.Show(extra), "at most 131072")
	r.link.Close()
	require.ErrorContains(t, r.link.Show(alive), "closed")
	require.Empty(t, alive.slots)
	require.Empty(t, r.link.Snapshot(nil, MaxSnapshot))
}
