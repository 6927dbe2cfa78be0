// Package timing turns noisy arrival times into steady clocks. Times are in ticks.
package timing

import "math"

const (
	// window is about how many samples an Estimate averages.
	window = 48
	// maxOutliers is how many outliers in a row show that things have changed.
	maxOutliers = 6
)

// Estimate follows the mean and the scatter of a measurement. It ignores a few
// outliers, and starts afresh when they persist.
type Estimate struct {
	Mean float64
	// Jitter is the usual distance of a sample from Mean. It is judged from each
	// sample's distance to the one before, so a drift or a stall does not swell it.
	Jitter            float64
	last              float64
	samples, outliers int
}

// Known reports whether there has been a sample.
func (e *Estimate) Known() bool { return e.samples > 0 }

// Add takes a sample.
func (e *Estimate) Add(sample float64) {
	if e.samples == 0 {
		*e = Estimate{Mean: sample, last: sample, samples: 1}
		return
	}
	usual := 4*e.Jitter + 4
	e.samples = min(e.samples+1, window)
	// Two independent samples are about 4/3 as far apart as one is from the mean.
	e.Jitter += (min(0.75*math.Abs(sample-e.last), usual) - e.Jitter) / float64(e.samples)
	e.last = sample

	off := sample - e.Mean
	e.outliers++
	if math.Abs(off) <= usual {
		e.outliers = 0
	}
	if e.outliers == maxOutliers {
		e.Mean, e.outliers, e.samples = sample, 0, maxOutliers
		return
	}
	e.Mean += min(max(off, -usual), usual) / float64(e.samples)
}

// High returns a value that few samples exceed.
func (e *Estimate) High() float64 { return e.Mean + 3*e.Jitter }
