package timing

import "math"

const (
	// Fractions is how many parts of a tick a Timeline tells apart.
	Fractions = 256
	// slew is how much faster or slower than real time a Timeline runs to
	// correct itself unnoticed.
	slew = 0.05
	// maxError is the error beyond which a Timeline leaps or waits instead, and how
	// far it runs past the newest snapshot.
	maxError = 12
)

// Timeline is a sender's time, delayed until its snapshots have surely
// arrived. It never runs backwards.
type Timeline struct {
	lateness    Estimate
	running     bool
	now, newest int64
	// at is where the timeline would be if it could go back and never had to wait.
	at, shown float64
	unpaused  float64
}

// Observe notes that the snapshot of a tick arrived at local time now.
func (t *Timeline) Observe(now, tick int64) {
	late := float64(now - tick)
	// The network can hold a snapshot up but not hurry it, so one that is far too
	// early shows that a clock has slipped. Another may not come for a while.
	if late < t.lateness.Mean-4*t.lateness.Jitter-maxError {
		t.lateness.Mean, t.lateness.last = late, late
	}
	t.lateness.Add(late)
	t.newest = max(t.newest, tick)
}

// Advance moves to local time now, staying a margin behind the latest arrivals.
// It is never less than -1, which it is until something has been observed.
func (t *Timeline) Advance(now int64, margin float64) float64 {
	if !t.lateness.Known() {
		return -1
	}
	target := float64(now) - t.lateness.High() - margin
	elapsed := float64(max(now-t.now, 0))
	off := target - (t.at + elapsed)
	// With nothing left to show, there is no smoothness to keep.
	starved := off < -2*margin && t.at >= float64(t.newest)
	if !t.running {
		t.shown = -1
	}
	if !t.running || starved || math.Abs(off) > maxError {
		t.at = target
	} else {
		t.at += elapsed * (1 + min(max(off/8, -slew), slew))
	}
	t.running, t.now, t.unpaused = true, now, max(t.unpaused, t.at)
	t.shown = max(t.shown, math.Floor(min(t.at, float64(t.newest+maxError))*Fractions)/Fractions)
	return t.shown
}

// Unpaused returns where the last Advance would have gone if it did not wait for snapshots.
func (t *Timeline) Unpaused() float64 { return t.unpaused }
