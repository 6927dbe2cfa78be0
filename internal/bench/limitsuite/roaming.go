package limitsuite

import (
	"context"
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/world"
)

func demo() world.Config {
	return world.Config{Source: assets.New(assets.Options{Seed: 1}), Kinds: assets.Kinds()}
}

// manyViewers walks 64 viewers, far apart, for 30 seconds of ticks.
func manyViewers(t *trial) error {
	for n := range t.Size(64) {
		if _, err := t.w.AddViewer(fmt.Sprint(n), scattered(n, 200_000)); err != nil {
			return err
		}
	}
	if err := errors.Join(t.w.Settle(context.Background()), t.w.Update(), t.w.Update()); err != nil {
		return err
	}
	holes := 0.0
	err := t.frames("walk", func(frame int) bool {
		for v := range t.w.Viewers() {
			if measure.SeesHole(t.w, v) {
				holes++
			}
			_ = v.MoveTo(v.Pos().Add(2, 0)) // far from the edge of the world
		}
		return frame < t.Size(1800)
	})
	t.note("hole_frames", holes)
	t.note("items", float64(t.w.Stats().Items))
	t.note("late_groups", float64(t.w.Stats().LateGroups))
	return err
}

// jumps sends a viewer somewhere new on every tick, first by Jump and then at once.
func jumps(t *trial) error {
	v, err := t.w.AddViewer("jumper", world.Pos{})
	if err != nil {
		return err
	}
	groups := 0
	play := func(phase string, leap func(world.Pos) error) {
		err = errors.Join(err, t.frames(phase, func(frame int) bool {
			err = errors.Join(err, leap(scattered(frame, 1e6)))
			groups = max(groups, t.w.Stats().Groups)
			return frame < t.Size(600)
		}))
	}
	play("jump", func(to world.Pos) error {
		_, err := v.Jump(to)
		return err
	})
	play("move", v.MoveTo)
	t.note("most_groups", float64(groups))
	return errors.Join(err, t.until("recover", v.Ready))
}

// hourOfTravel rides round one loop for an hour of ticks, as fast as it will go.
func hourOfTravel(t *trial) error {
	const side, speed, ticksPerLap, laps = 4200, 14, 1200, 180
	w, ctx := t.w, context.Background()
	v, err := w.AddViewer("rider", world.Pos{})
	if err != nil {
		return err
	}
	for lap, last := 1, t.Size(laps); lap <= last; lap++ {
		_, err := v.Travel(world.Route{Via: []world.Pos{{X: side}, {X: side, Y: side}, {Y: side}, {}}, Speed: speed})
		for tick := 0; tick < ticksPerLap && err == nil; tick++ {
			err = w.Update()
			if tick%20 == 0 {
				err = errors.Join(err, w.Settle(ctx))
			}
		}
		if err = errors.Join(err, w.Settle(ctx), w.Flush(ctx)); err != nil {
			return err
		}
		if lap%(last/3) == 0 {
			third := fmt.Sprint("minute_", 60*lap/last)
			t.note(third+"_heap_mb", measure.LiveHeap()/(1<<20))
			t.note(third+"_profile_kb", float64(t.saves.Size())/(1<<10))
		}
	}
	return nil
}
