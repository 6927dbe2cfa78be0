// Package streamsuite measures what frames cost while a dense world streams.
package streamsuite

import (
	"context"
	"errors"
	"os"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/world"
)

// density keeps about 100,000 items resident during fast travel.
const density = 28

// Run measures the suite.
func Run(o measure.Options) ([]measure.Figure, error) {
	s := &suite{Options: o, demo: assets.New(assets.Options{Seed: 1, Density: float64(o.Size(density))})}
	const small, large = "small.db", "large.db"

	o.Progress("walking")
	if err := s.with("walk.db", stillKinds(), s.walk); err != nil {
		return nil, err
	}
	o.Progress("reading tiles")
	if err := s.with("tiles.db", stillKinds(), s.tiles); err != nil {
		return nil, err
	}
	o.Progress("filling the profiles")
	if err := errors.Join(s.fill(small, o.Size(100_000)), s.fill(large, o.Size(1_000_000))); err != nil {
		return nil, err
	}
	o.Progress("fast travel")
	long, err := s.travel(small, assets.Kinds(), longTrip)
	if err != nil {
		return nil, err
	}
	s.noteTravel(long)
	alone, err := s.travel("alone.db", stillKinds(), 2*shortTrip)
	if err != nil {
		return nil, err
	}
	s.note("ns_per_plain_mover", float64(alone.scripts)/alone.moving, "")
	o.Progress("fast travel in each profile")
	millis, heap := make(map[string]float64), make(map[string]float64)
	for _, profile := range []string{small, large, large, small} { // so that a drift in the machine's speed cancels
		t, err := s.travel(profile, assets.Kinds(), shortTrip)
		if err != nil {
			return nil, err
		}
		millis[profile] += measure.Sum(t.millis())
		heap[profile] += t.heap
	}
	s.note("scale_time_ratio", millis[large]/millis[small], "≤ 1.15")
	s.note("scale_heap_ratio", heap[large]/heap[small], "≤ 1.15")
	if o.Plot == "" {
		return s.figures, nil
	}
	return s.figures, os.WriteFile(o.Plot, plot(long.frames, long.budget), 0o666)
}

type suite struct {
	measure.Options
	demo    *assets.Demo
	figures []measure.Figure
}

func (s *suite) note(key string, value float64, target string) {
	s.figures = append(s.figures, measure.Figure{Key: key, Value: value, Target: target})
}

// with plays on a profile, with the default budget and an autosave every second.
func (s *suite) with(profile string, kinds []world.Kind, play func(w *world.World, heapBefore float64) error) error {
	before := measure.LiveHeap()
	cfg := world.Config{Source: s.demo, Kinds: kinds, Autosave: 60}
	return s.Play(profile, cfg, func(w *world.World, _ *bolt.Store) error { return play(w, before) })
}

// fill saves items that have index rows, a hundred to a chunk, in rows of chunks
// from the route outwards. So profiles of any size agree on what lies along it.
func (s *suite) fill(profile string, items int) error {
	const perChunk, rowLength = 100, 64
	return s.with(profile, assets.Kinds(), func(w *world.World, _ float64) error {
		for i := range items {
			chunk := i / perChunk
			row := (chunk/rowLength + 1) / 2 * (chunk/rowLength%2*2 - 1)
			pos := world.Pos{X: float64((chunk%rowLength-4)*256 + i%10*25), Y: float64(row*256 + i%perChunk/10*25)}
			if _, err := w.Spawn(world.Spec{Kind: assets.Relic, Pos: pos, Tracked: true}); err != nil {
				return err
			}
			if i%100_000 == 99_999 {
				if err := w.Flush(context.Background()); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
