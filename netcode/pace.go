package netcode

import "math/bits"

const (
	// MaxInterval is the most ticks that Link.SetInterval can put between a ghost's entries.
	MaxInterval = 1 << maxPace
	maxPace     = 7
	// spread steps through the phases so that any number of them lie about evenly in any interval.
	spread = 39
	// lagSlew is the share of its speed that a ghost gives up or gains while its lag changes.
	lagSlew = 0.25
)

// pacing says which of a link's slots must wait for their turn. A slot's pace is the
// logarithm of its interval. Sets spare a snapshot from visiting the slots that wait.
type pacing struct {
	byPace  [maxPace + 1]bitset // the first is not used
	resting bitset              // those that have been sent since their last turn
	tick    int64               // up to which turns have been given
}

// SetInterval has a ghost sent only once in some ticks, rounded down to a power of two and
// at most MaxInterval, for as long as it stays relevant. It is for what is far away or slow,
// and costs nothing in the ticks between. Under a tight budget, each doubling also takes
// three quarters of the ghost's priority.
//
// The receiver shows such a ghost further in the past, so that it still glides; see Ghost.Lag.
func (l *Link) SetInterval(o *Original, ticks int) {
	s, pace := o.slotOn(l), uint8(bits.Len(uint(min(max(ticks, 1), MaxInterval)))-1)
	if s != nil && s.pace != pace {
		l.pacing.set(s, pace)
	}
}

// Hurry lets a ghost's next change go without waiting for its interval.
func (l *Link) Hurry(o *Original) {
	if s := o.slotOn(l); s != nil {
		l.pacing.resting.remove(s.number)
	}
}

// set gives a slot a turn at once, so that the receiver learns of its pace in good time.
func (p *pacing) set(s *slot, pace uint8) {
	p.byPace[s.pace].remove(s.number)
	p.resting.remove(s.number)
	s.pace = pace
	if pace > 0 {
		p.byPace[pace].add(s.number)
	}
}

// advance gives their turns to the slots that are due by a tick. Each 64 slots have their
// own phase, which keeps runs of entries together. Phases are even, for a sender that skips odd ticks.
func (p *pacing) advance(tick int64) {
	for pace := 1; pace <= maxPace && tick > p.tick; pace++ {
		for i, word := range p.byPace[pace][:min(len(p.byPace[pace]), len(p.resting))] {
			if phase := 2 * int64(i*spread); (tick+phase)>>pace != (p.tick+phase)>>pace {
				p.resting[i] &^= word
			}
		}
	}
	p.tick = tick
}

// Lag returns how many ticks behind Receiver.Time an interpolated ghost is shown. It is
// zero unless the sender has used Link.SetInterval, and tends to that interval less half the Buffer.
func (g *Ghost) Lag() float64 { return g.lag }

// timeOf returns the tick at which to show a ghost, now that the timeline has gone on by elapsed.
// That of a ghost which lags runs on when no snapshots come, or it would never reach the last.
func (r *Receiver) timeOf(g *Ghost, elapsed float64) float64 {
	newest := &g.frames[len(g.frames)-1]
	if newest.pace == 0 && g.lag == 0 {
		return r.time
	}
	time, want := r.timeline.Unpaused(), r.wantedLag(g)
	switch {
	case g.stage != spawned:
		g.lag = want
	case g.lag < want: // better to fall behind at once than to stand still and then leap
		g.lag = min(max(g.lag+lagSlew*elapsed, time-float64(newest.tick)), g.lag+elapsed, want)
	default: // one that has come near from far off must catch up sooner
		g.lag = max(g.lag-max(lagSlew, (g.lag-want)/16)*elapsed, want)
	}
	return min(time-g.lag, r.time)
}

func (r *Receiver) wantedLag(g *Ghost) float64 {
	if pace := g.frames[len(g.frames)-1].pace; pace > 0 && !g.predicted {
		return float64(max(1<<pace-r.config.Buffer/2, 0))
	}
	return 0
}
