package netsuite

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/bench/measure"
)

func TestAQuickRunGivesEveryFigure(t *testing.T) {
	figures, err := Run(measure.Options{Quick: true, Progress: func(string) {}})
	require.NoError(t, err)
	var keys []string
	for _, f := range figures {
		keys = append(keys, f.Key)
	}
	require.Subset(t, keys, []string{"walking_bits", "steering_bits", "walking_encode_ms", "encode_allocs", "rewind_scale_ratio"})
}

// Unlike a timing, the count of bits is the same on every machine.
func TestBandwidthStaysWithinItsTargets(t *testing.T) {
	for steering, most := range map[bool]float64{false: 7, true: 11} {
		tape, err := record(film(1000, warmUp+200, steering))
		require.NoError(t, err)
		require.LessOrEqual(t, tape.bits, most)
	}
}
