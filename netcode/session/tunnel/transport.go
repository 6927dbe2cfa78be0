package tunnel

import (
	"fmt"
	"maps"
	"net"
	"slices"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
)

// Addr implements [transport.Transport].
func (t *Tunnel) Addr() string {
	if t != t.listener {
		return ""
	}
	return t.session.ID().String()
}

// link returns one of this endpoint's own links, or nil.
func (t *Tunnel) link(id transport.Link) *link {
	if l := t.links[id]; l != nil && l.owner == t {
		return l
	}
	return nil
}

// Dial implements [transport.Transport]. It fails unless addr is a member, or this peer.
func (t *Tunnel) Dial(addr string) transport.Link {
	var peer session.PeerID
	err := peer.UnmarshalText([]byte(addr))
	l := t.add(route{peer: peer, number: uint64(t.lastLink) + 1})
	switch _, member := t.session.Member(peer); {
	case err != nil:
		t.end(l, err)
	case t.closed:
		t.end(l, net.ErrClosed)
	case !member && peer != t.session.ID():
		t.end(l, session.ErrNoMember)
	case len(t.unsent) >= maxLinks:
		t.end(l, transport.ErrFull)
	default:
		t.unsent = append(t.unsent, control{route: l.route, kind: open})
		t.flush()
	}
	return l.id
}

// Send implements [transport.Transport]. A datagram may be no longer than
// [transport.SafeDatagram].
func (t *Tunnel) Send(id transport.Link, how transport.Delivery, body []byte) error {
	l := t.link(id)
	if l == nil || !l.announced {
		return transport.ErrNoLink
	}
	if err := how.Check(len(body)); err != nil {
		return err
	}
	switch {
	case how != transport.Reliable && len(body) > transport.SafeDatagram:
		return fmt.Errorf("datagram of %d bytes is %w: the limit in a tunnel is %d", len(body), transport.ErrTooLarge, transport.SafeDatagram)
	case t.routes[l.route] != l:
		return nil // it has ended, as Poll is about to say
	case how == transport.Reliable && slices.ContainsFunc(t.unsent, func(s control) bool { return s.route == l.route }):
		return transport.ErrFull
	}
	err := t.send(l.route, how, data, body)
	if err == nil {
		l.sent += uint64(len(body))
	}
	return err
}

// Poll implements [transport.Transport]. It reports what Feed was given.
func (t *Tunnel) Poll(events []transport.Event) []transport.Event {
	for _, ev := range t.inbox {
		l := t.links[ev.Link]
		if l == nil {
			continue
		}
		l.announced, l.unpolledBytes, l.unpolledDatagrams = true, 0, 0
		l.received += uint64(len(ev.Data))
		if ev.Kind == transport.Disconnected {
			delete(t.links, ev.Link)
		}
		events = append(events, ev)
	}
	clear(t.inbox)
	t.inbox = t.inbox[:0]
	return events
}

// Info implements [transport.Transport]. There is no Binding, since the session
// has proved who the peer is.
func (t *Tunnel) Info(id transport.Link) (transport.Info, bool) {
	l := t.link(id)
	if l == nil || !l.announced {
		return transport.Info{}, false
	}
	return transport.Info{
		Remote: l.peer.String(), Inbound: l.inbound, RTT: t.session.RTT(l.peer),
		Queued: t.session.Queued(l.peer), Sent: l.sent, Received: l.received,
	}, true
}

// Disconnect implements [transport.Transport].
func (t *Tunnel) Disconnect(id transport.Link, reason string) {
	l := t.link(id)
	if l == nil {
		return
	}
	delete(t.links, id)
	if t.routes[l.route] == l {
		delete(t.routes, l.route)
		t.unsent = append(t.unsent, control{l.route, goodbye, reason[:min(len(reason), transport.MaxReason)]})
		t.flush()
	}
}

// Close implements [transport.Transport].
func (t *Tunnel) Close() error {
	t.closed = true
	for _, id := range slices.Sorted(maps.Keys(t.links)) {
		t.Disconnect(id, "shut down")
	}
	return nil
}
