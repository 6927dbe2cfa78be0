// Package netem decides when packets arrive under [transport.Conditions].
package netem

import (
	"math/rand/v2"
	"time"

	"github.com/hinterland/hinterland/netcode/transport"
)

const (
	packetSize  = 1200
	maxRepeats  = 20 // keeps a loss of 1 from looping for ever
	maxBacklog  = 100 * time.Millisecond
	reorderHold = 50 * time.Millisecond
)

// Path is one direction of one link.
type Path struct {
	lastMessage   time.Duration // when the latest reliable message arrives
	messagesLeft  time.Duration // when the wire has taken everything
	datagramsLeft time.Duration // when it has taken the datagrams
}

// Message returns when a reliable message sent now arrives, which is never
// before the previous one.
func (p *Path) Message(c transport.Conditions, rng *rand.Rand, now time.Duration, size int) time.Duration {
	p.messagesLeft = max(p.messagesLeft, now) + onWire(c, size)
	worst := 0
	for sent := 0; c.Loss > 0 && sent <= size; sent += packetSize {
		repeats := 0
		for repeats < maxRepeats && rng.Float64() < c.Loss {
			repeats++
		}
		worst = max(worst, repeats)
	}
	timeout := 2*c.Delay + c.Jitter + 10*time.Millisecond
	p.lastMessage = max(p.lastMessage, p.messagesLeft+latency(c, rng)+time.Duration(worst)*timeout)
	return p.lastMessage
}

// Datagram returns when each of the n copies of a datagram sent now arrives.
func (p *Path) Datagram(c transport.Conditions, rng *rand.Rand, now time.Duration, size int) (at [2]time.Duration, n int) {
	if p.datagramsLeft > now+maxBacklog {
		return at, 0
	}
	p.datagramsLeft = max(p.datagramsLeft, now) + onWire(c, size)
	p.messagesLeft = max(p.messagesLeft, now) + onWire(c, size)
	if chance(rng, c.Loss) {
		return at, 0
	}
	n = 1
	if chance(rng, c.Duplicate) {
		n = 2
	}
	for i := range n {
		at[i] = p.datagramsLeft + latency(c, rng)
		if chance(rng, c.Reorder) {
			at[i] += upTo(rng, c.Delay+reorderHold)
		}
	}
	return at, n
}

func onWire(c transport.Conditions, size int) time.Duration {
	if c.Bandwidth <= 0 {
		return 0
	}
	return time.Duration(size) * time.Second / time.Duration(c.Bandwidth)
}

func latency(c transport.Conditions, rng *rand.Rand) time.Duration {
	return max(c.Delay, 0) + upTo(rng, c.Jitter)
}

func chance(rng *rand.Rand, p float64) bool { return p > 0 && rng.Float64() < p }

func upTo(rng *rand.Rand, d time.Duration) time.Duration {
	if d <= 0 {
		return 0
	}
	return time.Duration(rng.Int64N(int64(d) + 1))
}
