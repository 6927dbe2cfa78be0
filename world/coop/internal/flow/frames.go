package flow

import "time"

// frames tells a stall from a game's usual pace. Packets are seen only once a frame, so after
// a stall nothing is known of when they arrived.
type frames struct {
	last time.Time
	gap  time.Duration // before the last
}

func (f *frames) stalled(now time.Time) bool {
	const shortest = 120 * time.Millisecond
	return now.Sub(f.last) > max(shortest, 2*f.gap)
}

func (f *frames) add(now time.Time) { f.last, f.gap = now, min(now.Sub(f.last), time.Second) }
