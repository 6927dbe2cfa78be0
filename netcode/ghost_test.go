package netcode

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

// sparse returns a rig and a function that ends four ticks, of which only the
// first has a snapshot, and returns what is shown at each.
func sparse(t *testing.T) (*rig, *Original, func(read func(*Ghost) float64) []float64) {
	r := rigFor(t, NewSender(testSchema(t), SenderConfig{}), ReceiverConfig{Buffer: 4})
	o := r.spawn(wolf)
	r.run(6)
	return r, o, func(read func(*Ghost) float64) (shown []float64) {
		for i := range 4 {
			r.loseSnapshots = i > 0
			r.run(1)
			shown = append(shown, read(r.ghost(o)))
		}
		return shown
	}
}

func readX(g *Ghost) float64 { return g.Float(posX) }

// keepBusy changes a ghost in the tick before the present, so that it has not rested.
func keepBusy(o *Original) { o.changed = o.sender.tick - 1 }

func TestFieldsThatInterpolateGlideAndOthersStep(t *testing.T) {
	_, o, beat := sparse(t)
	o.SetFloat(posX, 4)
	beat(readX)
	keepBusy(o)
	o.SetFloat(posX, 8)
	o.SetInt(health, 1000)
	require.Equal(t, []float64{4, 5, 6, 7}, beat(func(g *Ghost) float64 { return g.Float(posX) + float64(g.Int(health)) }))
	require.Equal(t, 1000.0, beat(func(g *Ghost) float64 { return float64(g.Int(health)) })[0])
}

func TestAnAngleTurnsTheShortWay(t *testing.T) {
	_, o, beat := sparse(t)
	read := func(g *Ghost) float64 { return g.Float(heading) / math.Pi * 16 }
	o.SetFloat(heading, -2*math.Pi/16)
	beat(read)
	keepBusy(o)
	o.SetFloat(heading, 2*math.Pi/16)
	require.InDeltaSlice(t, []float64{30, 31, 0, 1}, beat(read), 1e-9)
}

func TestATeleportIsNotInterpolated(t *testing.T) {
	r, o, beat := sparse(t)
	o.SetFloat(posX, 4)
	beat(readX)
	keepBusy(o)
	o.SetFloat(posX, 400)
	o.Teleport()
	require.Equal(t, []float64{4, 4, 4, 4}, beat(readX))
	require.Equal(t, []float64{400, 400, 400, 400}, beat(readX))
	require.True(t, r.seen[len(r.seen)-1].Teleported)
}

func TestAGhostThatWakesDoesNotSlideFromWhenItFellAsleep(t *testing.T) {
	r, o, beat := sparse(t)
	r.run(100)
	o.SetFloat(posX, 50)
	require.Equal(t, []float64{0, 0, 0, 0}, beat(readX))
	require.Equal(t, 50.0, beat(readX)[0])
}

func TestAGhostWaitsAtItsLastSnapshot(t *testing.T) {
	r := newRig(t)
	o := r.spawn(wolf)
	for i := range 30 {
		r.loseSnapshots = i > 10
		o.SetFloat(posX, float64(i))
		r.run(1)
	}
	require.Equal(t, 10.0, r.ghost(o).Float(posX))
	latest, tick := r.ghost(o).Latest()
	require.Equal(t, 10.0, latest.Float(posX))
	require.EqualValues(t, 10, tick)
}
