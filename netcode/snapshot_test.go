package netcode

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRestingGhostsCostNothing(t *testing.T) {
	empty, full := newRig(t), newRig(t)
	for i, o := range full.spawnMany(1000) {
		o.SetFloat(posX, float64(i))
	}
	empty.run(40)
	full.run(40)
	require.Equal(t, empty.snapshot, full.snapshot)
	require.False(t, full.link.Pending())
	require.Empty(t, full.receiver.pending)
}

func TestSteadyMotionCostsAFewBits(t *testing.T) {
	r := newRig(t)
	crowd := r.spawnMany(100)
	for tick := range 30 {
		for i, o := range crowd {
			o.SetFloat(posX, 1e6+float64(tick*i))
		}
		r.run(1)
	}
	require.Less(t, 8*len(r.snapshot), 3*len(crowd))
}

func TestEncodingDoesNotAllocate(t *testing.T) {
	r := newRig(t)
	crowd, random := r.spawnMany(300), rand.New(rand.NewPCG(1, 1))
	var ack []byte
	for _, r.budget = range []int{MaxSnapshot, MinBudget} {
		tick := func() {
			must(t, r.sender.Begin(r.sender.Tick()+1))
			for _, o := range crowd {
				o.SetFloat(posX, random.Float64())
			}
			r.snapshot = r.link.Snapshot(r.snapshot[:0], r.budget)
			ack = (&Receiver{seq: r.link.seq}).Ack(ack[:0])
			must(t, r.link.Ack(ack))
		}
		for range 20 {
			tick()
		}
		require.Zero(t, testing.AllocsPerRun(20, tick))
	}
}

func TestATightBudgetIsSharedByPriorityAndStarvesNoOne(t *testing.T) {
	r := newRig(t)
	r.budget = MinBudget
	crowd, random := r.spawnMany(300), rand.New(rand.NewPCG(2, 2))
	chief, favourite, outcast := r.spawn(boss), r.spawn(wolf), r.spawn(wolf)
	r.link.SetPriority(favourite, 4)
	r.link.SetPriority(outcast, 0.1)
	sent := map[ID]float64{}
	for range 600 {
		for o := range r.sender.Ghosts() {
			o.SetFloat(posX, 100*random.Float64())
		}
		r.run(1)
		require.LessOrEqual(t, len(r.snapshot), MinBudget)
		for _, e := range r.receiver.parsed.entries {
			sent[e.ghost.ID()]++
		}
	}
	usual := sent[crowd[0].ID()]
	for _, o := range crowd {
		require.InEpsilon(t, usual, sent[o.ID()], 0.2)
	}
	require.InEpsilon(t, 4*usual, sent[chief.ID()], 0.25)
	require.InEpsilon(t, 4*usual, sent[favourite.ID()], 0.25)
	require.InEpsilon(t, usual/10, sent[outcast.ID()], 0.5)
}

func TestSeveralSnapshotsInATickCarryEachGhostOnce(t *testing.T) {
	r := newRig(t)
	r.spawnMany(500)
	entries := 0
	for r.link.Pending() {
		must(t, r.receiver.Receive(0, r.link.Snapshot(nil, MaxSnapshot)))
		entries += len(r.receiver.parsed.entries)
	}
	require.Equal(t, 500, entries)
}

func TestTheLargestGhostFitsTheLargestSnapshot(t *testing.T) {
	wide := Type{Name: "wide", Fields: make([]Field, MaxFields)}
	for i := range wide.Fields {
		wide.Fields[i].Kind = Int
	}
	schema, err := NewSchema([]Type{wide})
	require.NoError(t, err)
	for _, budget := range []int{0, MaxSnapshot, math.MaxInt} {
		r := rigFor(t, NewSender(schema, SenderConfig{DespawnsPerSnapshot: 1000}), ReceiverConfig{})
		doomed := r.spawnMany(500)
		r.run(40)
		r.budget = budget
		o, err := r.sender.Spawn(0, make([]byte, MaxTag))
		require.NoError(t, err)
		require.NoError(t, r.link.Show(o))
		for _, d := range doomed {
			d.Despawn()
		}
		for _, v := range []int64{math.MinInt64, 1, math.MaxInt64} {
			for i := range MaxFields {
				o.SetInt(i, v)
			}
			require.NoError(t, o.SetBlob(noise(uint64(v), maxPatch-5)))
			r.run(1)
			require.Len(t, r.receiver.parsed.entries, 1)
		}
		r.run(3)
		require.Equal(t, o.values, r.ghost(o).values)
	}
}

func TestStateIsSentWholeOnceItsBaselineIsTooOld(t *testing.T) {
	r := newRig(t)
	o := r.spawn(wolf)
	r.run(5)
	r.loseAcks = true
	for i := range window - 10 {
		o.SetFloat(posX, float64(i))
		r.run(1)
	}
	require.EqualValues(t, beforeStart, r.receiver.parsed.entries[0].baseline)
	require.Equal(t, float64(window-13), r.ghost(o).Float(posX))
	require.Equal(t, []string{"spawn 1@0"}, r.story())
}

func TestALateSnapshotIsUsedButUndoesNothing(t *testing.T) {
	r := rigFor(t, NewSender(testSchema(t), SenderConfig{}), ReceiverConfig{Buffer: 4})
	o := r.spawn(wolf)
	r.run(10)
	o.SetInt(health, 1)
	r.loseSnapshots = true
	r.run(1)
	late := append([]byte(nil), r.snapshot...)
	r.loseSnapshots = false
	o.SetInt(health, 2)
	r.run(1)
	for range 2 {
		require.NoError(t, r.receiver.Receive(11, late))
	}
	var shown []int64
	for range 6 {
		r.run(1)
		shown = append(shown, r.ghost(o).Int(health))
	}
	require.Equal(t, []int64{0, 1, 2}, slices.Compact(shown))
	require.EqualValues(t, 11, r.link.slots[0].base.tick)

	o.Despawn()
	r.run(5)
	require.NoError(t, r.receiver.Receive(20, late))
	r.run(5)
	require.Equal(t, []string{"spawn 1@0", "destroy 1@0"}, r.story())
}
