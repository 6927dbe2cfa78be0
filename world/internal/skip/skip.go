// Package skip moves a world's clock on by many ticks in a few frames. It stops at
// every tick in which something is due, so that all of it happens in order and on time.
package skip

import (
	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/live"
)

// World is what a Skipper moves on.
type World interface {
	// NextStop returns the farthest tick that can run next with nothing missed. It is no later
	// than the present one while something that is due has yet to load.
	NextStop() int64
	// RunStop runs the tick after the present one, without calling Tick, and returns what that cost.
	RunStop() (units int)
	// CatchingUp reports whether what is in sight has yet to be brought up to the present tick.
	CatchingUp() bool
}

// Skipper runs the skips of one world. One peer leads, and tells the others how far they may follow.
type Skipper struct {
	clock    *live.Clock
	world    World
	announce func(reached, until int64)

	active bool
	leads  bool
	until  int64
	// allowed is how far the leader has got.
	allowed int64
	// asked is the end of a skip that the leader has been asked for, until it answers.
	asked int64
}

// New returns a Skipper at rest. Announce tells the other peers of a skip that it leads.
func New(clock *live.Clock, w World, announce func(reached, until int64)) *Skipper {
	return &Skipper{clock: clock, world: w, announce: announce}
}

// Lead starts a skip, or gives the one under way another end. An end that has passed stops it.
func (s *Skipper) Lead(until int64) {
	s.until = max(until, s.clock.Tick)
	s.active, s.leads, s.allowed = s.active || s.until > s.clock.Tick, true, s.until
	s.announce(s.clock.Tick, s.until)
}

// Ask notes that the leader has been asked for a skip.
func (s *Skipper) Ask(until int64) { s.asked = until }

// Follow takes the leader's news.
func (s *Skipper) Follow(reached, until int64) {
	s.leads, s.asked, s.allowed, s.until = false, 0, reached, until
	s.active = until > s.clock.Tick
}

// Stop ends any skip where it is.
func (s *Skipper) Stop() {
	if s.active && s.leads {
		s.announce(s.clock.Tick, s.clock.Tick)
	}
	s.active, s.asked = false, 0
}

// Active reports whether the clock is the Skipper's to move.
func (s *Skipper) Active() bool { return s.active }

// Until returns the end of the skip that is under way or asked for, or 0.
func (s *Skipper) Until() int64 {
	if s.asked > s.clock.Tick {
		return s.asked
	}
	if s.active {
		return s.until
	}
	return 0
}

// AwaitsLeader reports whether a skip can go on only with news from another peer.
func (s *Skipper) AwaitsLeader() bool {
	return s.asked > s.clock.Tick || s.active && s.clock.Tick >= s.allowed && s.allowed < s.until
}

// CanStep reports whether Step would get any further.
func (s *Skipper) CanStep() bool {
	return s.active && (s.clock.Tick >= s.until || min(s.allowed, s.world.NextStop()) > s.clock.Tick)
}

// Step skips while the budget lasts.
func (s *Skipper) Step(b *budget.Meter) {
	if !s.active {
		return
	}
	from := s.clock.Tick
	for b.Left() {
		next := min(s.allowed, s.world.NextStop())
		if next <= s.clock.Tick {
			break
		}
		s.clock.Tick = next - 1
		b.Spend(s.world.RunStop())
	}
	if s.leads && s.clock.Tick > from {
		s.announce(s.clock.Tick, s.until)
	}
	s.active = s.active && (s.clock.Tick < s.until || s.world.CatchingUp())
}
