// Package simnet is a simulated network on a virtual clock, for tests.
//
// It starts no goroutine and reads no real clock: the same seed and the same
// calls give the same events. A Network and its Nodes belong to one goroutine.
package simnet

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/internal/netem"
)

const (
	// Timeout is how long a link, or a Dial, outlasts a crash or a cut in
	// either direction. Then each end sees [transport.ErrTimeout], or
	// [transport.ErrUnreachable] if it never connected.
	Timeout = 10 * time.Second
	// maxQueued is how many bytes of reliable messages may be sent on a link
	// and not yet polled by the peer.
	maxQueued = 4 * transport.MaxMessage

	maxLinks             = 2048 // of one node, counting ended ones that it has not polled; a dial waits for room
	maxDatagramsInFlight = 4096 // on one link; more are lost
	maxUnpolledDatagrams = 256
	retryEvery           = 100 * time.Millisecond
	messageCost          = 16 // counted against maxQueued, so that empty messages fill it too
)

// Network joins Nodes.
type Network struct {
	rng       *rand.Rand
	now       time.Duration
	nodes     map[string]*Node
	defaults  transport.Conditions
	overrides map[route]transport.Conditions
	cuts      map[route]bool
	ends      []*end // every end that may still be open, oldest first
	inFlight  netem.Queue[packet]
}

type route struct{ from, to string }

// New returns a perfect network with no nodes.
func New(seed uint64) *Network {
	return &Network{
		rng:       rand.New(rand.NewPCG(seed, 0x73696d6e6574)),
		nodes:     map[string]*Node{},
		overrides: map[route]transport.Conditions{},
		cuts:      map[route]bool{},
	}
}

// Listen returns a new node at addr, which is any text. A node already there
// crashes, so listening again is how a process restarts.
func (n *Network) Listen(addr string) *Node {
	if old := n.nodes[addr]; old != nil {
		old.Crash()
	}
	node := &Node{net: n, addr: addr, links: map[transport.Link]*end{}}
	n.nodes[addr] = node
	return node
}

// Now returns the virtual time, which starts at the Unix epoch.
func (n *Network) Now() time.Time { return time.Unix(0, int64(n.now)) }

// Advance moves the clock on and delivers what arrives meanwhile. Nothing
// arrives without it, even with no delay.
func (n *Network) Advance(d time.Duration) {
	until := n.now + max(d, 0)
	for p, at := range n.inFlight.Due(until) {
		n.now = max(n.now, at)
		n.arrive(p)
	}
	n.now = until
}

// SetConditions applies c to what is sent from now on, in every direction that
// SetPath has not set.
func (n *Network) SetConditions(c transport.Conditions) { n.defaults = c }

// SetPath applies c to what from sends to to.
func (n *Network) SetPath(from, to string, c transport.Conditions) { n.overrides[route{from, to}] = c }

func (n *Network) conditions(from, to string) transport.Conditions {
	if c, ok := n.overrides[route{from, to}]; ok {
		return c
	}
	return n.defaults
}

// Cut stops everything from one address to another, but not the other way.
// Datagrams are lost; reliable messages wait for Heal, or for the [Timeout].
func (n *Network) Cut(from, to string) {
	n.cuts[route{from, to}] = true
	n.checkLinks()
}

// Partition cuts, both ways, every address in a from every address in b.
func (n *Network) Partition(a, b []string) {
	for _, x := range a {
		for _, y := range b {
			n.cuts[route{x, y}], n.cuts[route{y, x}] = true, true
		}
	}
	n.checkLinks()
}

// Mend undoes the cut from one address to another.
func (n *Network) Mend(from, to string) {
	delete(n.cuts, route{from, to})
	n.checkLinks()
}

// Heal undoes every cut.
func (n *Network) Heal() {
	clear(n.cuts)
	n.checkLinks()
}

// Reaches reports whether a running node at from can send to a node at to.
func (n *Network) Reaches(from, to string) bool {
	sender := n.nodes[from]
	return sender != nil && sender.Running() && n.nodes[to] != nil && !n.cuts[route{from, to}]
}

// checkLinks starts or stops each link's countdown to its Timeout.
func (n *Network) checkLinks() {
	n.dropGoneEnds()
	for _, e := range n.ends {
		n.checkLink(e)
	}
}

func (n *Network) dropGoneEnds() {
	n.ends = slices.DeleteFunc(n.ends, func(e *end) bool { return e.gone })
}

func (n *Network) checkLink(e *end) {
	healthy := e.established && !e.peer.gone &&
		!n.cuts[route{e.node.addr, e.remote}] && !n.cuts[route{e.remote, e.node.addr}]
	switch {
	case healthy:
		e.deadline = 0
	case e.deadline == 0:
		e.deadline = n.now + Timeout
		n.inFlight.Push(e.deadline, packet{kind: timer, from: e})
	}
}
