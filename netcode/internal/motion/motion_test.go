package motion

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

// misses follows a path, sampled every six ticks, and returns by how much each guess was wrong.
func misses(samples int, path func(tick float64) float64) (off []int64) {
	var track Track
	for i := 1; i <= samples; i++ {
		v := int64(math.Round(path(float64(6 * i))))
		off = append(off, abs(v-track.Value-track.Guess(Over(6))))
		track = track.Next(Over(6), v, v-track.Value)
	}
	return off
}

func TestSteadyAndAcceleratingMotionAreGuessedToWithinRounding(t *testing.T) {
	for _, path := range []func(float64) float64{
		func(t float64) float64 { return -7.31 * t },
		func(t float64) float64 { return 20*t + 0.1*t*t },
	} {
		for _, miss := range misses(60, path)[20:] {
			require.LessOrEqual(t, miss, int64(2))
		}
	}
}

func TestOneLeapIsNotTakenForASpeed(t *testing.T) {
	require.Equal(t, []int64{90, 0, 0}, misses(3, func(float64) float64 { return 90 }))
}
