// Package netsuite measures replication and rewinding: 1,000 entities at 60 Hz,
// sent to 16 clients that each see 100 m, over a round trip of 100 ms.
package netsuite

import (
	"errors"

	"github.com/hinterland/hinterland/internal/bench/measure"
)

// Run measures the suite.
func Run(o measure.Options) ([]measure.Figure, error) {
	entities, ticks := o.Size(1000), warmUp+o.Size(600)

	o.Progress("replicating and checking")
	walking, err1 := record(film(entities, ticks, false))
	steering, err2 := record(film(entities, ticks, true))
	few, err3 := newRewinder(o.Size(10_000))
	many, err4 := newRewinder(o.Size(100_000))
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return nil, err
	}

	o.Progress("timing")
	var walkingMs, steeringMs, fewUs, manyUs []float64 // of every tick of every round
	for range o.Rounds() {
		walkingMs, err1 = walking.replay(walkingMs, stopwatch())
		steeringMs, err2 = steering.replay(steeringMs, stopwatch())
		fewUs, err3 = few.run(fewUs, walking.frames)
		manyUs, err4 = many.run(manyUs, walking.frames)
		if err := errors.Join(err1, err2, err3, err4); err != nil {
			return nil, err
		}
	}

	o.Progress("counting allocations")
	allocs, err := walking.replay(nil, measure.Allocations)
	if err != nil {
		return nil, err
	}
	return []measure.Figure{
		{Key: "walking_bits", Value: walking.bits, Target: "≤ 7"},
		{Key: "steering_bits", Value: steering.bits, Target: "≤ 11"},
		{Key: "walking_encode_ms", Value: measure.Median(walkingMs), Target: "≤ half of Colyseus's"},
		{Key: "steering_encode_ms", Value: measure.Median(steeringMs)},
		{Key: "encode_allocs", Value: measure.Sum(allocs), Target: "0"},
		{Key: "encode_allocs_in_all_ticks", Value: measure.Sum(allocs)},
		{Key: "rewind_scale_ratio", Value: measure.Median(manyUs) / measure.Median(fewUs), Target: "≤ 1.5"},
		{Key: "rewind_us", Value: measure.Median(manyUs)},
	}, nil
}
