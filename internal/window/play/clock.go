package play

import "github.com/hinterland/hinterland/world"

const (
	// slowness is the frames to a tick in slow motion.
	slowness = 4
	// slowUnloadPause has an unloader rest for a second at each depth, in slow motion.
	slowUnloadPause = 60 / slowness
)

// Clock decides in which frames a world ticks. A pause stops its streaming too,
// so that an unload can be looked at and stepped through.
type Clock struct {
	Paused, Slow bool

	stepping bool
	phase    int // frames since the last tick
}

// Step pauses, after one more tick.
func (c *Clock) Step() { c.Paused, c.stepping = true, true }

// Due counts a frame, and reports whether w should tick in it.
func (c *Clock) Due(w *world.World) bool {
	if c.Slow {
		w.SetUnloadPause(slowUnloadPause)
	} else {
		w.SetUnloadPause(0)
	}
	due := c.stepping
	if c.stepping = false; !c.Paused {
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
