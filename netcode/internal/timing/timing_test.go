package timing

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnEstimateShrugsOffASpikeButFollowsAStep(t *testing.T) {
	var e Estimate
	for range 100 {
		e.Add(10)
	}
	e.Add(500)
	require.InDelta(t, 10, e.High(), 1)
	for range maxOutliers {
		e.Add(80)
	}
	require.InDelta(t, 80, e.Mean, 0.01)
}

func TestATimelineWaitsForASenderThatStalled(t *testing.T) {
	var line Timeline
	at := line.Advance(0, 2)
	require.Equal(t, -1.0, at)
	for now := range int64(400) {
		tick := now
		if now > 100 {
			tick = max(now-50, 100)
		}
		line.Observe(now, tick)
		next := line.Advance(now, 2)
		require.GreaterOrEqual(t, next, at)
		at = next
	}
	require.InDelta(t, 399-50-2, at, 0.5)
}

func TestATimelineCatchesUpOnASingleSnapshotAfterALocalStall(t *testing.T) {
	var line Timeline
	for now := range int64(100) {
		line.Observe(now, now)
		line.Advance(now, 2)
	}
	line.Observe(100, 400)
	require.InDelta(t, 398, line.Advance(100, 2), 0.5)
}
