package play

import "github.com/hinterland/hinterland/world"

const (
	// slowness is the frames to a tick in slow motion.
	slowness = 4
	// slowUnloadPause is the frames that an unloader rests at each depth, in slow motion.
	slowUnloadPause = 60
)

// Clock decides in which frames a world ticks. A pause stops its streaming too,
// so that an unload can be looked at and stepped through, but not in co-op, where
// a world that fell silent would be given up for lost.
type Clock struct {
	Paused, Slow bool

	stepping bool
	phase    int // frames since the last tick
}

// Step pauses, after one more tick.
func (c *Clock) Step() { c.Paused, c.stepping = true, true }

// Run runs a frame of a world, which ticks if it is due, and reports whether it has new Events.
func (c *Clock) Run(w *world.World, due, coop bool) (ran bool, err error) {
	switch {
	case !c.Slow:
		w.SetUnloadPause(0)
	case coop:
		w.SetUnloadPause(slowUnloadPause)
	default: // the world sees only the frames that tick
		w.SetUnloadPause(slowUnloadPause / slowness)
	}
	switch {
	case due:
		return true, w.Update()
	case coop:
		return true, w.Stream()
	}
	return false, nil
}

// Due counts a frame, and reports whether worlds should tick in it.
func (c *Clock) Due() bool {
	due := c.stepping
	c.stepping = false
	if !c.Paused {
		c.phase = (c.phase + 1) % slowness
		due = !c.Slow || c.phase == 0
	}
	return due
}

// Fraction says how far through the last tick's movement to draw things.
func (c *Clock) Fraction() float64 {
	if c.Paused || !c.Slow {
		return 1
	}
	return float64(c.phase+1) / slowness
}
