// Package streamsuite measures what frames cost while a dense world streams.
package streamsuite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/world"
)

// density keeps about 100,000 items resident during fast travel.
const density = 28

// Run measures the suite.
func Run(o measure.Options) ([]measure.Figure, error) {
	dir, err := os.MkdirTemp("", "hinterland-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	s := &suite{Options: o, demo: assets.New(assets.Options{Seed: 1, Density: float64(o.Size(density))}), samples: make(map[string][]float64)}
	small, large := filepath.Join(dir, "small.db"), filepath.Join(dir, "large.db")

	o.Progress("walking")
	if err := s.with(filepath.Join(dir, "walk.db"), stillKinds(), s.walk); err != nil {
		return nil, err
	}
	o.Progress("filling the profiles")
	if err := errors.Join(s.fill(small, o.Size(100_000)), s.fill(large, o.Size(1_000_000))); err != nil {
		return nil, err
	}
	var trips []trip
	for round := range o.Rounds() {
		o.Progress(fmt.Sprint("fast travel, round ", round+1))
		a, errSmall := s.travel(small)
		b, errLarge := s.travel(large)
		if err := errors.Join(errSmall, errLarge); err != nil {
			return nil, err
		}
		s.noteTrips(a, b)
		trips = append(trips, a, b)
	}
	if o.Plot != "" {
		if err := os.WriteFile(o.Plot, plot(trips), 0o666); err != nil {
			return nil, err
		}
	}
	return s.figures(), nil
}

type suite struct {
	measure.Options
	demo    *assets.Demo
	samples map[string][]float64
}

func (s *suite) note(key string, value float64) { s.samples[key] = append(s.samples[key], value) }

func (s *suite) figures() []measure.Figure {
	figures := []measure.Figure{
		{Key: "p99_budget_ratio", Target: "≤ 1.1"}, {Key: "walk_scan_ratio", Target: "≤ 0.2"}, {Key: "idle_allocs", Target: "0"},
		{Key: "scale_time_ratio", Target: "≤ 1.15"}, {Key: "scale_heap_ratio", Target: "≤ 1.15"},
		{Key: "heap_bytes_per_item", Target: "≤ 300"}, {Key: "late_groups", Target: "0"},
		{Key: "resident_items"}, {Key: "moving_items"}, {Key: "streamed_items_per_s"}, {Key: "median_update_ms"}, {Key: "worst_update_ms"},
		{Key: "walk_resident_items"}, {Key: "walk_us"}, {Key: "scan_us"},
	}
	for i, f := range figures {
		if figures[i].Value = measure.Median(s.samples[f.Key]); f.Key == "late_groups" {
			figures[i].Value = slices.Max(s.samples[f.Key]) // a median could hide some
		}
	}
	return figures
}

// with plays on a profile, with the default budget and an autosave every second.
func (s *suite) with(path string, kinds []world.Kind, play func(w *world.World, heapBefore float64) error) error {
	before := measure.LiveHeap()
	saves, err := bolt.Open(path)
	if err != nil {
		return err
	}
	defer saves.Close()
	w, err := world.Open(world.Config{Source: s.demo, Store: saves, Kinds: kinds, Autosave: 60})
	if err != nil {
		return err
	}
	return errors.Join(play(w, before), w.Close())
}

// fill saves items that have index rows, a hundred to a chunk, in rows of chunks
// from the route outwards. So profiles of any size agree on what lies along it.
func (s *suite) fill(path string, items int) error {
	const perChunk, rowLength = 100, 64
	return s.with(path, assets.Kinds(), func(w *world.World, _ float64) error {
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
