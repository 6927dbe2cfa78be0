package flow

import "time"

// frames tells a stall from a game's usual pace. Packets are seen only once a frame, so after
// a stall nothing is known of when they arrived.
type frames struct {
	last  time.Time
	gap   time.Duration // before the last
	usual time.Duration // the mean gap of about the last second, weighted by its length
}

func (f *frames) stalled(now time.Time) bool {
	const shortest = 120 * time.Millisecond
	return now.Sub(f.last) > max(shortest, 2*f.gap)
}

// slowness returns how much longer a packet may wait to be seen than at 60 frames a second.
func (f *frames) slowness() time.Duration { return max(f.usual-time.Second/50, 0) }

func (f *frames) add(now time.Time) {
	f.gap = min(max(now.Sub(f.last), 0), time.Second)
	if !f.last.IsZero() {
		f.usual += time.Duration(float64(min(f.gap, time.Second/4)-f.usual) * min(f.gap.Seconds(), 0.25))
	}
	f.last = now
}
