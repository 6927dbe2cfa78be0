package timing

import "math"

const (
	// Fractions is how many parts of a tick a Timeline tells apart.
	Fractions = 256
	// slew is how much faster or slower than real time a Timeline runs to
	// correct itself unnoticed.
	slew = 0.05
	// lost is the error beyond which a Timeline leaps ahead, or waits, instead.
	lost = 12
)

// Timeline is a sender's time, delayed until its snapshots have surely
// arrived. It never runs backwards.
type Timeline struct {
	lateness Estimate
	running  bool
	now      int64
	at       float64
}

// Observe notes that the snapshot of a tick arrived at local time now.
func (t *Timeline) Observe(now, tick int64) { t.lateness.Add(float64(now - tick)) }

// Advance moves to local time now, staying a margin behind the latest arrivals.
// It returns -1 until something has been observed.
func (t *Timeline) Advance(now int64, margin float64) float64 {
	if !t.lateness.Known() {
		return -1
	}
	target := float64(now) - t.lateness.High() - margin
	elapsed := float64(max(now-t.now, 0))
	switch off := target - (t.at + elapsed); {
	case !t.running || off > lost:
		t.at = target
	case off > -lost:
		t.at += elapsed * (1 + min(max(off/8, -slew), slew))
	}
	t.running, t.now = true, now
	return math.Floor(t.at*Fractions) / Fractions
}
