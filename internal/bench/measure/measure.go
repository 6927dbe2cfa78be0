// Package measure has what the benchmark suites share: their options, their
// results, and ways to take them.
package measure

import (
	"errors"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/world"
)

// Options choose how a suite runs.
type Options struct {
	// Quick shrinks the workload, to see that the suite works. Its figures mean nothing.
	Quick bool
	// Large adds the measurements that take minutes.
	Large bool
	// Progress is told of each phase as it starts.
	Progress func(phase string)
	// Plot, if set, names a file for the suite's picture.
	Plot string
	// Grids, if set, names the maps on which paths are measured.
	Grids string
	// Dir is an empty folder for the suite's profiles.
	Dir string
}

// Rounds returns how many times to repeat each measurement.
func (o Options) Rounds() int {
	if o.Quick {
		return 1
	}
	return 5
}

// Size returns n, or a twentieth of it in a quick run.
func (o Options) Size(n int) int {
	if o.Quick {
		return max(n/20, 1)
	}
	return n
}

// Play opens a world on a bbolt profile in Dir, and closes it after play.
func (o Options) Play(profile string, cfg world.Config, play func(*world.World, *bolt.Store) error) error {
	saves, err := bolt.Open(filepath.Join(o.Dir, profile))
	if err != nil {
		return err
	}
	defer saves.Close()
	cfg.Store = saves
	w, err := world.Open(cfg)
	if err != nil {
		return err
	}
	return errors.Join(play(w, saves), w.Close())
}

// Figure is one result.
type Figure struct {
	Key   string
	Value float64
	// Target is for people, such as "≥ 2". A figure given for orientation has none.
	Target string
}

// Sum returns the total of some samples.
func Sum(samples []float64) (total float64) {
	for _, v := range samples {
		total += v
	}
	return total
}

// Median returns the middle of some samples.
func Median(samples []float64) float64 { return Quantile(samples, 0.5) }

// Quantile returns the sample that a share q of them do not exceed.
func Quantile(samples []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return sorted[min(int(q*float64(len(sorted))), len(sorted)-1)]
}

// Allocations returns how many times the process has allocated so far.
func Allocations() float64 {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.Mallocs)
}

// SeesHole reports whether any ground is missing from a screen of 880 by 500
// units around a viewer. Its corners are just within the default sight.
func SeesHole(w *world.World, v *world.Viewer) bool {
	corner := v.Pos().Add(-440, -250)
	return !w.TilesLoaded(corner.Space, world.Rect{Min: corner.Vec(), Max: corner.Add(880, 500).Vec()})
}

// LiveHeap returns the bytes that are in use.
func LiveHeap() float64 {
	runtime.GC()
	runtime.GC() // the first leaves what pools held
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}
