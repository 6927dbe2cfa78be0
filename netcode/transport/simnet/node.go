package simnet

import (
	"maps"
	"slices"

	"github.com/hinterland/hinterland/netcode/transport"
)

// Node is one process on a Network, and its [transport.Transport].
type Node struct {
	net       *Network
	addr      string
	links     map[transport.Link]*end
	lastLink  transport.Link
	inbox     []transport.Event
	suspended bool
	stopped   bool
	traffic   Traffic
}

var _ transport.Transport = (*Node)(nil)

// Traffic counts what a node has handed to Send, lost or not, and had from Poll.
type Traffic struct {
	BytesSent, BytesReceived         uint64
	MessagesSent, MessagesReceived   uint64
	DatagramsSent, DatagramsReceived uint64
}

// Traffic returns the totals over all of the node's links, past and present.
func (n *Node) Traffic() Traffic { return n.traffic }

// Crash ends the node without a word to its peers, who notice after the
// [Timeout]. Its reliable messages that have not arrived never will.
func (n *Node) Crash() {
	for _, e := range n.net.ends {
		if e.node == n {
			e.gone = true
		}
	}
	n.stop()
	n.net.checkLinks()
}

// Suspend freezes the node with its links open: they never time out, it
// acknowledges nothing, and Poll reports nothing until Resume. A test should stop
// stepping a node that is not Running. To stall a game whose process is alive,
// stop stepping it without Suspend.
func (n *Node) Suspend() { n.suspended = true }

// Resume undoes Suspend. The next Poll reports what arrived meanwhile, with at
// most 256 datagrams a link.
func (n *Node) Resume() { n.suspended = false }

// Running reports whether the node is neither crashed, closed nor suspended.
func (n *Node) Running() bool { return !n.stopped && !n.suspended }

// Addr implements [transport.Transport].
func (n *Node) Addr() string { return n.addr }

// Dial implements [transport.Transport].
func (n *Node) Dial(addr string) transport.Link {
	e := n.newEnd(addr)
	if n.stopped {
		n.net.fail(e, transport.ErrUnreachable)
		return e.id
	}
	n.net.checkLink(e)
	n.net.sendReliably(e, dial, nil)
	return e.id
}

func (n *Node) newEnd(remote string) *end {
	n.lastLink++
	e := &end{node: n, id: n.lastLink, remote: remote}
	n.links[e.id] = e
	if len(n.net.ends) == cap(n.net.ends) {
		n.net.dropGoneEnds()
	}
	n.net.ends = append(n.net.ends, e)
	return e
}

// Send implements [transport.Transport].
func (n *Node) Send(link transport.Link, how transport.Delivery, data []byte) error {
	e := n.links[link]
	if e == nil || !e.announced {
		return transport.ErrNoLink
	}
	if err := how.Check(len(data)); err != nil {
		return err
	}
	if how == transport.Reliable {
		if e.queued+len(data)+messageCost > maxQueued {
			return transport.ErrFull
		}
		e.queued += len(data) + messageCost
		n.traffic.MessagesSent++
	} else {
		n.traffic.DatagramsSent++
	}
	e.sent += uint64(len(data))
	n.traffic.BytesSent += uint64(len(data))
	switch {
	case e.gone:
	case how == transport.Reliable:
		n.net.sendReliably(e, message, slices.Clone(data))
	default:
		n.net.sendDatagram(e, data)
	}
	return nil
}

// Poll implements [transport.Transport].
func (n *Node) Poll(events []transport.Event) []transport.Event {
	if n.suspended {
		return events
	}
	for _, ev := range n.inbox {
		e := n.links[ev.Link]
		if e == nil {
			continue
		}
		switch ev.Kind {
		case transport.Connected:
			e.announced = true
		case transport.Message:
			e.peer.queued -= len(ev.Data) + messageCost
			n.traffic.MessagesReceived++
		case transport.Datagram:
			e.unpolled--
			n.traffic.DatagramsReceived++
		case transport.Disconnected:
			delete(n.links, ev.Link)
		}
		e.received += uint64(len(ev.Data))
		n.traffic.BytesReceived += uint64(len(ev.Data))
		events = append(events, ev)
	}
	clear(n.inbox)
	n.inbox = n.inbox[:0]
	return events
}

// Info implements [transport.Transport].
func (n *Node) Info(link transport.Link) (transport.Info, bool) {
	e := n.links[link]
	if e == nil || !e.announced {
		return transport.Info{}, false
	}
	out, back := n.net.conditions(n.addr, e.remote), n.net.conditions(e.remote, n.addr)
	return transport.Info{
		Remote: e.remote, Inbound: e.inbound, Binding: e.binding,
		RTT:    out.Delay + back.Delay + (out.Jitter+back.Jitter)/2,
		Queued: e.queued, Sent: e.sent, Received: e.received, Packets: uint64(e.acks), InProcess: true,
	}, true
}

// Disconnect implements [transport.Transport].
func (n *Node) Disconnect(link transport.Link, reason string) {
	e := n.links[link]
	if e == nil {
		return
	}
	delete(n.links, link)
	e.leaving = true
	switch {
	case e.peer == nil:
		e.gone = true
	case !e.gone:
		n.net.sendReliably(e, goodbye, []byte(reason[:min(len(reason), transport.MaxReason)]))
	}
}

// Close implements [transport.Transport].
func (n *Node) Close() error {
	for _, link := range slices.Sorted(maps.Keys(n.links)) {
		n.Disconnect(link, "shut down")
	}
	n.stop()
	return nil
}

func (n *Node) stop() {
	if n.net.nodes[n.addr] == n {
		delete(n.net.nodes, n.addr)
	}
	clear(n.links)
	n.stopped, n.inbox = true, nil
}
