package coop

import (
	"slices"
	"time"
)

// minStall is the shortest time between two frames that counts as a stall.
const minStall = time.Second

// allowForStalls keeps a stall, of this peer or another, from counting against any time-out.
// It is called at the start of each frame.
func (l *link) allowForStalls(now time.Time) {
	gap := now.Sub(l.lastFrameAt)
	l.lastFrameAt = now
	otherIsBusy := l.connected() && slices.ContainsFunc(l.conns, func(c *peerConn) bool { return c.busy })
	if otherIsBusy {
		l.world.ExtendDeadlines()
	}
	if otherIsBusy || gap >= minStall {
		l.committedAt, l.connectedAt = l.committedAt.Add(gap), l.connectedAt.Add(gap)
	}
	// The guests have played on, and would have to stand still until we caught up. After
	// a much longer gap, as when a laptop sleeps, they have gone.
	if l.host != nil && len(l.conns) > 0 && gap >= minStall && gap <= max(l.opts.Session.MaxStall, time.Minute) {
		l.world.Skip(l.world.Tick() + int64(gap.Seconds()*float64(l.setup.TickRate)))
	}
}
