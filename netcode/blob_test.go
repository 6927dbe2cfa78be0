package netcode

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func noise(seed uint64, size int) []byte {
	b := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 56)}).Read(b)
	return b
}

func TestASmallBlobChangesInTheSameTickAsTheFields(t *testing.T) {
	r := newRig(t)
	o := r.spawn(wolf)
	for i := range 20 {
		o.SetInt(health, int64(i))
		require.NoError(t, o.SetBlob(noise(1, i)))
		r.run(1)
		if i > 2 {
			require.Len(t, r.ghost(o).Blob(), int(r.ghost(o).Int(health)))
			require.Equal(t, Event{Kind: Changed, Ghost: r.ghost(o), Fields: true, Blob: true}, r.seen[len(r.seen)-1].Event)
		}
	}
}

func TestASmallEditOfALargeBlobCostsAFewBytes(t *testing.T) {
	r := newRig(t)
	o, data := r.spawn(wolf), noise(1, 5000)
	require.NoError(t, o.SetBlob(data))
	r.run(20)
	for _, edit := range []func(){
		func() { data[10], data[4000] = ^data[10], ^data[4000] },
		func() { data = slices.Insert(data, 2000, 1, 2, 3) },
		func() { data = data[5:] },
	} {
		edit()
		require.NoError(t, o.SetBlob(data))
		r.run(1)
		require.Less(t, len(r.snapshot), 25)
		r.run(3)
		require.Equal(t, data, r.ghost(o).Blob())
	}
}

func TestAGhostSpawnsWithAllOfTheLargestBlob(t *testing.T) {
	r := newRig(t)
	o, data := r.spawn(wolf), noise(2, MaxBlob)
	require.NoError(t, o.SetBlob(data))
	for tick := 0; len(r.seen) == 0; tick++ {
		require.Less(t, tick, 600)
		r.loseSnapshots = tick%4 == 0
		r.run(1)
	}
	require.True(t, bytes.Equal(data, r.ghost(o).Blob()))

	require.ErrorContains(t, o.SetBlob(append(data, 0)), `262145 bytes on a "wolf"`)
	require.Len(t, o.Blob(), MaxBlob)
}

func TestALargeBlobThatNeverStopsChangingStillArrivesAndHoldsNothingUp(t *testing.T) {
	r := newRig(t)
	r.budget = 300
	o, crowd := r.spawn(boss), r.spawnMany(200)
	r.run(30)
	var versions []byte
	for tick := range 200 {
		data := noise(uint64(tick), 1000)
		data[0] = byte(tick)
		require.NoError(t, o.SetBlob(data))
		o.SetInt(health, int64(tick))
		for _, other := range crowd {
			other.SetInt(health, int64(tick*tick))
		}
		r.run(1)
		require.LessOrEqual(t, len(r.snapshot), r.budget)
		require.InDelta(t, tick, r.ghost(o).Int(health), 5)
		if got := r.ghost(o).Blob(); got != nil {
			require.Equal(t, noise(uint64(got[0]), 1000)[1:], got[1:])
			versions = append(versions, got[0])
		}
	}
	require.True(t, slices.IsSorted(versions))
	require.Greater(t, len(slices.Compact(versions)), 5)
}

func TestABlobNeverGoesBackWhileATransferIsUnderWay(t *testing.T) {
	r := newRig(t)
	o := r.spawn(wolf)
	require.NoError(t, o.SetBlob([]byte("first")))
	r.run(5)
	r.loseAcks = true
	require.NoError(t, o.SetBlob([]byte("second")))
	r.run(1)
	require.NoError(t, o.SetBlob(noise(3, 3000)))
	r.run(10)
	require.Equal(t, "second", string(r.ghost(o).Blob()))
	r.loseAcks = false
	r.run(10)
	requireSame(t, r.link, r.receiver)
}
