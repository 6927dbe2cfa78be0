// Package timing turns noisy arrival times into steady clocks. Times are in ticks.
package timing

import "math"

const (
	// memory is about how many samples an Estimate averages.
	memory = 48
	// patience is how many outliers in a row show that things have changed.
	patience = 6
)

// Estimate follows the mean and the scatter of a measurement. It ignores a few
// outliers, and starts afresh when they persist.
type Estimate struct {
	Mean float64
	// Jitter is the mean distance of a sample from Mean.
	Jitter            float64
	samples, outliers int
}

// Known reports whether there has been a sample.
func (e *Estimate) Known() bool { return e.samples > 0 }

// Add takes a sample.
func (e *Estimate) Add(sample float64) {
	off, usual := sample-e.Mean, 4*e.Jitter+4
	if math.Abs(off) <= usual {
		e.outliers = 0
	} else {
		e.outliers++
		off = math.Copysign(usual, off)
	}
	if e.samples == 0 || e.outliers >= patience {
		*e = Estimate{Mean: sample, Jitter: e.Jitter, samples: 1}
		return
	}
	e.samples = min(e.samples+1, memory)
	e.Mean += off / float64(e.samples)
	e.Jitter += (math.Abs(off) - e.Jitter) / float64(e.samples)
}

// High returns a value that few samples exceed.
func (e *Estimate) High() float64 { return e.Mean + 3*e.Jitter }
