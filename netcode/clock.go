package netcode

import (
	"math"

	"github.com/hinterland/hinterland/netcode/internal/timing"
)

// Clock estimates another peer's tick from round trips to it. All its times are
// in ticks. Local ones come from any count that rises by one each frame. The
// zero Clock is ready to use.
type Clock struct{ offset, rtt timing.Estimate }

// Observe takes one round trip: a message left at local time sent, the peer
// answered at once with its tick, and the answer came at local time received.
// If the peer held the message first, add that time to sent.
func (c *Clock) Observe(sent, remote, received int64) {
	rtt := float64(max(received-sent, 0))
	c.rtt.Add(rtt)
	c.offset.Add(float64(remote-received) + rtt/2)
}

// Synced reports whether there has been a round trip.
func (c *Clock) Synced() bool { return c.rtt.Known() }

// Remote returns the peer's tick at a local time.
func (c *Clock) Remote(now int64) float64 { return float64(now) + c.offset.Mean }

// RTT returns the smoothed round trip.
func (c *Clock) RTT() float64 { return c.rtt.Mean }

// Jitter returns the mean distance of a round trip from RTT.
func (c *Clock) Jitter() float64 { return c.rtt.Jitter }

// Steps returns how many ticks to run at local time now, so that a simulation
// standing at tick keeps lead ticks ahead of the peer. It is nearly always 1,
// and 0 or 2 to correct drift. A caller that is far from Remote should jump.
func (c *Clock) Steps(now, tick int64, lead float64) int {
	behind := c.Remote(now) + lead - float64(tick+1)
	if !c.Synced() || math.Abs(behind) < 1 {
		return 1
	}
	if behind > 0 {
		return 2
	}
	return 0
}
