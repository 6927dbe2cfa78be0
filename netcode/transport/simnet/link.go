package simnet

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/internal/netem"
)

// end is one node's half of a link.
type end struct {
	node        *Node
	id          transport.Link
	remote      string
	peer        *end // nil until the dial arrives
	inbound     bool
	established bool // the network has connected it
	announced   bool // and Poll has said so
	leaving     bool // disconnected here, with messages still on their way
	gone        bool
	deadline    time.Duration // of the Timeout; zero while healthy
	binding     []byte

	path           netem.Path
	stream         []segment // reliable and not yet delivered
	queued         int
	inFlight       int     // datagrams that it has sent
	unpolled       int     // datagrams in the node's inbox
	acks           float64 // of its datagrams, less the share that the way back loses
	sent, received uint64
}

type kind uint8

const (
	dial kind = iota
	accept
	message
	goodbye
	datagram
	flush // the head of a stream is due
	timer
)

// segment is a dial, accept, message or goodbye.
type segment struct {
	kind kind
	at   time.Duration
	data []byte
}

// packet is a datagram, flush or timer.
type packet struct {
	kind kind
	from *end
	data []byte
}

func (n *Network) sendReliably(e *end, k kind, data []byte) {
	at := e.path.Message(n.conditions(e.node.addr, e.remote), n.rng, n.now, len(data))
	e.stream = append(e.stream, segment{k, at, data})
	if len(e.stream) == 1 {
		n.inFlight.Push(at, packet{kind: flush, from: e})
	}
}

func (n *Network) sendDatagram(e *end, data []byte) {
	if n.blocked(e) || e.inFlight >= maxDatagramsInFlight {
		return
	}
	at, copies := e.path.Datagram(n.conditions(e.node.addr, e.remote), n.rng, n.now, len(data))
	e.inFlight += copies
	for _, at := range at[:copies] {
		n.inFlight.Push(at, packet{datagram, e, slices.Clone(data)})
	}
}

func (n *Network) blocked(e *end) bool { return n.cuts[route{e.node.addr, e.remote}] }

func (n *Network) arrive(p packet) {
	e := p.from
	switch {
	case p.kind == datagram:
		n.deliverDatagram(e, p.data)
	case e.gone:
	case p.kind == flush:
		n.flush(e)
	case e.deadline == 0 || e.deadline > n.now: // a timer that was called off
	case e.established:
		n.fail(e, transport.ErrTimeout)
	default:
		n.fail(e, fmt.Errorf("dial %q: %w", e.remote, transport.ErrUnreachable))
	}
}

func (n *Network) deliverDatagram(from *end, data []byte) {
	from.inFlight--
	to := from.peer
	if !to.established || to.gone || n.blocked(from) {
		return
	}
	if !to.node.suspended && !n.blocked(to) {
		from.acks += max(1-n.conditions(from.remote, from.node.addr).Loss, 0)
	}
	if to.unpolled < maxUnpolledDatagrams {
		to.unpolled++
		to.report(transport.Datagram, data, nil)
	}
}

func (n *Network) accepts(addr string) bool {
	node := n.nodes[addr]
	return node != nil && len(node.links) < maxLinks
}

func (n *Network) flush(e *end) {
	for !e.gone && len(e.stream) > 0 {
		next := e.stream[0]
		if next.at <= n.now && (n.blocked(e) || next.kind == dial && !n.accepts(e.remote)) {
			next.at = n.now + retryEvery
		}
		if next.at > n.now {
			n.inFlight.Push(next.at, packet{kind: flush, from: e})
			return
		}
		e.stream[0] = segment{}
		e.stream = e.stream[1:]
		n.deliver(e, next)
	}
}

func (n *Network) deliver(from *end, s segment) {
	to := from.peer
	switch {
	case s.kind == dial:
		to = n.nodes[from.remote].newEnd(from.node.addr)
		to.inbound, to.peer, from.peer = true, from, to
		from.binding = binary.BigEndian.AppendUint64(nil, n.rng.Uint64())
		to.binding = from.binding
		n.establish(to)
		n.sendReliably(to, accept, nil)
	case s.kind == goodbye:
		from.gone = true
		n.fail(to, &transport.ClosedError{Reason: string(s.data)})
	case to.gone:
	case s.kind == accept:
		n.establish(to)
	default:
		to.report(transport.Message, s.data, nil)
	}
}

func (n *Network) establish(e *end) {
	e.established = true
	n.checkLink(e)
	e.report(transport.Connected, nil, nil)
}

func (n *Network) fail(e *end, err error) {
	if e.gone {
		return
	}
	e.report(transport.Disconnected, nil, err)
	e.gone, e.stream = true, nil
	if e.peer != nil && !e.peer.gone {
		n.checkLink(e.peer)
	}
}

func (e *end) report(k transport.EventKind, data []byte, err error) {
	if !e.leaving {
		e.node.inbox = append(e.node.inbox, transport.Event{Kind: k, Link: e.id, Data: data, Err: err})
	}
}
