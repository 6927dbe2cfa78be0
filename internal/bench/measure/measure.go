// Package measure has what the benchmark suites share: their options, their
// results, and medians of interleaved rounds.
package measure

import (
	"runtime"
	"slices"
)

// Options choose how a suite runs.
type Options struct {
	// Quick shrinks the workload, to see that the suite works. Its figures mean nothing.
	Quick bool
	// Progress is told of each phase as it starts.
	Progress func(phase string)
	// Plot, if set, names a file for the suite's picture.
	Plot string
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

// Figure is one result.
type Figure struct {
	Key   string
	Value float64
	// Target is for people, such as "≥ 2". A figure given for orientation has none.
	Target string
}

// Median returns the middle of some samples.
func Median(samples []float64) float64 { return Quantile(samples, 0.5) }

// Quantile returns the sample that a share q of them do not exceed.
func Quantile(samples []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return sorted[min(int(q*float64(len(sorted))), len(sorted)-1)]
}

// LiveHeap returns the bytes that are in use.
func LiveHeap() float64 {
	runtime.GC()
	runtime.GC() // the first leaves what pools held
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}
