// Package netsuite measures replication and rewinding: 1,000 entities at 60 Hz,
// sent to 16 clients that each see 100 m, over a round trip of 100 ms.
package netsuite

import (
	"errors"
	"fmt"
	"math"

	"github.com/hinterland/hinterland/internal/bench/measure"
)

// Run measures the suite.
func Run(o measure.Options) ([]measure.Figure, error) {
	progress := o.Progress
	if progress == nil {
		progress = func(string) {}
	}
	entities, ticks := o.Size(1000), warmUp+o.Size(600)

	progress("replicating and checking")
	walking, err1 := record(film(entities, ticks, false))
	steering, err2 := record(film(entities, ticks, true))
	few, err3 := newRewinder(o.Size(10_000))
	many, err4 := newRewinder(o.Size(100_000))
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return nil, fmt.Errorf("net suite: %w", err)
	}

	progress("timing")
	timings, err := medians(o.Rounds(), walking.encodeMillis, steering.encodeMillis,
		func() (float64, error) { return few.run(walking.frames) },
		func() (float64, error) { return many.run(walking.frames) })
	if err != nil {
		return nil, fmt.Errorf("net suite: %w", err)
	}

	progress("counting allocations")
	allocs, err := walking.replay(mallocs)
	if err != nil {
		return nil, fmt.Errorf("net suite: %w", err)
	}
	total := 0.0
	for _, n := range allocs {
		total += n
	}
	return []measure.Figure{
		{Key: "walking_bits", Value: walking.bits, Target: "≤ 9"},
		{Key: "steering_bits", Value: steering.bits, Target: "≤ 15"},
		{Key: "walking_encode_ms", Value: timings[0], Target: "≤ half of Colyseus's"},
		{Key: "steering_encode_ms", Value: timings[1]},
		// As in testing.AllocsPerRun, the mean is rounded down. The total shows
		// what is left: buffers growing when a client sees more than ever before.
		{Key: "encode_allocs", Value: math.Floor(total / float64(len(allocs))), Target: "0"},
		{Key: "encode_allocs_in_all_ticks", Value: total},
		{Key: "rewind_scale_ratio", Value: timings[3] / timings[2], Target: "≤ 1.5"},
		{Key: "rewind_us", Value: timings[3]},
	}, nil
}

// medians takes the measurements in turn for some rounds, and returns the median of each.
func medians(rounds int, measurements ...func() (float64, error)) ([]float64, error) {
	samples := make([][]float64, len(measurements))
	for range rounds {
		for i, take := range measurements {
			v, err := take()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], v)
		}
	}
	var out []float64
	for _, s := range samples {
		out = append(out, measure.Median(s))
	}
	return out, nil
}

// encodeMillis returns the time to encode the median tick.
func (t *tape) encodeMillis() (float64, error) {
	millis, err := t.replay(stopwatch())
	if err != nil {
		return 0, err
	}
	return measure.Median(millis), nil
}
