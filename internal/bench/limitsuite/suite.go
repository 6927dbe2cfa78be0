// Package limitsuite looks for cliffs: it plays worlds of ten times the usual
// size, in one respect at a time, and reports their worst frames.
package limitsuite

import (
	"fmt"
	"slices"
	"time"

	"github.com/hinterland/hinterland/internal/bench/farsuite"
	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/internal/bench/navsuite"
	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/world"
)

// Run measures the suite.
func Run(o measure.Options) ([]measure.Figure, error) {
	var figures []measure.Figure
	for _, c := range []struct {
		name   string
		config world.Config
		play   func(*trial) error
	}{
		{"big_group", bare(), bigGroup}, {"siblings", bare(), siblings}, {"deep_tree", bare(), deepTree}, {"million", bare(), million},
		{"voyage", moving(), voyage}, {"barrage", moving(), barrage}, {"search", moving(), searches},
		{"journeys", world.Config{Kinds: farsuite.Kinds()}, journeys},
		{"viewers", demo(), manyViewers}, {"jumps", demo(), jumps}, {"hour", demo(), hourOfTravel},
		{"chasers", navsuite.ChaseConfig(rooms()), manyChasers}, {"long_way", demo(), longWay},
	} {
		o.Progress(c.name)
		t := &trial{Options: o, name: c.name}
		err := o.Play(c.name, c.config, func(w *world.World, saves *bolt.Store) error {
			t.w, t.saves = w, saves
			return c.play(t)
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.name, err)
		}
		figures = append(figures, t.figures...)
	}
	return figures, nil
}

// trial is one world, on bbolt and with the default budget.
type trial struct {
	measure.Options
	name    string
	w       *world.World
	saves   *bolt.Store
	figures []measure.Figure
}

func (t *trial) note(key string, value float64) {
	t.figures = append(t.figures, measure.Figure{Key: t.name + "_" + key, Value: value})
}

// frames plays for as long as next, which comes before each Update, returns true.
// It rests between frames, as a game does while it draws.
func (t *trial) frames(phase string, next func(frame int) bool) error {
	const most, rest = 20_000, 4 * time.Millisecond
	var ms []float64
	for len(ms) < most {
		start := time.Now()
		if !next(len(ms)) {
			t.note(phase+"_frames", float64(len(ms)))
			t.note(phase+"_median_ms", measure.Median(ms))
			t.note(phase+"_worst_ms", slices.Max(ms))
			return nil
		}
		if err := t.w.Update(); err != nil {
			return err
		}
		ms = append(ms, time.Since(start).Seconds()*1000)
		time.Sleep(rest)
	}
	return fmt.Errorf("%s has not ended after %d frames", phase, most)
}

// until plays at least one frame, and on until done.
func (t *trial) until(phase string, done func() bool) error {
	return t.frames(phase, func(frame int) bool { return frame == 0 || !done() })
}
