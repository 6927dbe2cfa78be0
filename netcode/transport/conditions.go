package transport

import "time"

// Conditions describe one direction of an imperfect network, for packages
// simnet and lag. The zero value is a perfect one.
type Conditions struct {
	// Delay is the least time a packet takes: half of the round trip.
	Delay time.Duration
	// Jitter is the most that is added to Delay, at random for each packet.
	Jitter time.Duration
	// Loss is the chance, from 0 to 1, that a packet is lost. A reliable
	// message is sent again a round trip later, and those behind it wait.
	Loss float64
	// Duplicate is the chance that a datagram arrives twice.
	Duplicate float64
	// Reorder is the chance that a datagram is held back by up to another
	// Delay plus 50 ms, so that later ones overtake it.
	Reorder float64
	// Bandwidth is each link's capacity in bytes a second; zero is unlimited.
	// Datagrams go ahead of waiting messages, but are lost rather than wait
	// 100 ms behind each other.
	Bandwidth int
}
