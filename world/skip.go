package world

import (
	"fmt"

	"github.com/hinterland/hinterland/world/internal/seam"
)

// MaxSkip bounds the ticks of one skip: over a year, at 60 a second.
const MaxSkip = 1 << 31

// SkipTo moves the clock on to a tick, as for a night's sleep. The next Updates, Streams
// or Settle do that within their budgets, in place of ordinary ticks. Timers, wakes, actions
// and arrivals happen in order, each in its own tick, and the clock waits for what they must
// load. No Tick is called: OnElapsed is given those ticks.
//
// A later call replaces it, so SkipTo(w.Tick()) stops a skip. In co-op the host skips and all
// follow; a guest's call asks the host, and fails with ErrInterrupted if there is none.
func (w *World) SkipTo(tick int64) error {
	if err := w.items.Frozen(); err != nil {
		return err
	}
	if most := min(w.clock.Tick+MaxSkip, seam.MaxTick); tick > most {
		return fmt.Errorf("skip to tick %d: %w: the farthest is %d", tick, ErrLimit, most)
	}
	switch tick = max(tick, 0); {
	case w.far.road.Keeping():
		w.far.skipper.Lead(tick)
	case w.authority.AskSkip(tick):
		w.far.skipper.Ask(tick)
	default:
		return fmt.Errorf("skip to tick %d: %w", tick, ErrInterrupted)
	}
	return nil
}

// Skipping returns the tick that the clock is being skipped to, by this peer or another.
// Once it reports false, every traveller is where it should be.
func (w *World) Skipping() (until int64, ok bool) {
	until = w.far.skipper.Until()
	return until, until != 0
}
