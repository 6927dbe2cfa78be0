// Package tunnel is a [transport.Transport] over a session, so that code written
// for a server and its clients runs peer to peer unchanged.
//
// An address is a member's ID, as text. A link outlives changes of relay, and
// ends when either member leaves. A peer can dial itself, which is how a
// host plays on its own server.
package tunnel

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
)

const (
	maxInbound = 64 // links that one member may have dialled to us at once
	// maxLinks bounds the links, counting ended ones that Poll has yet to report, and the unsent controls.
	maxLinks  = maxInbound * session.MaxMembers
	maxLooped = 4 * transport.MaxMessage

	// The session has already acknowledged what a link holds for Poll, so its sender
	// cannot be made to wait. Past these, datagrams are lost and a message ends the link.
	maxUnpolledDatagrams = 256
	maxUnpolledBytes     = 16 * transport.MaxMessage
	messageCost          = 64 // added to each size, so that empty messages count too
)

// Each message and datagram of the session starts with a kind, in one byte, and
// the dialler's number for the link, as a varint.
const (
	open byte = iota
	accept
	data
	goodbye // the rest is the reason

	fromDialler = 0x80 // added to the kind
)

// Tunnel takes all of a session's messages and datagrams for its own.
type Tunnel struct {
	*shared
	inbox  []transport.Event
	closed bool
}

// shared is what a tunnel shares with its Clients.
type shared struct {
	listener *Tunnel
	session  *session.Session
	links    map[transport.Link]*link
	routes   map[route]*link
	lastLink transport.Link
	unsent   []control
	buf      []byte

	looped     []session.Event // from this peer to itself
	loopedSize int
}

var _ transport.Transport = (*Tunnel)(nil)

// route is what both ends know a link by.
type route struct {
	peer    session.PeerID
	number  uint64
	inbound bool
}

type link struct {
	route
	owner          *Tunnel
	id             transport.Link
	connected      bool
	announced      bool // Poll has said so
	sent, received uint64

	unpolledBytes, unpolledDatagrams int
}

// control is an open, accept or goodbye, which waits if the session has no room.
type control struct {
	route
	kind   byte
	reason string
}

// New returns a tunnel through s. Closing it leaves s running.
func New(s *session.Session) *Tunnel {
	t := &Tunnel{shared: &shared{session: s, links: map[transport.Link]*link{}, routes: map[route]*link{}}}
	t.listener = t
	return t
}

// Client returns another endpoint in the same tunnel, which dials but does not
// listen. It needs no Feed of its own.
func (t *Tunnel) Client() transport.Transport { return &Tunnel{shared: t.shared} }

// Feed takes the events of each Update of the session, before any other call.
func (t *Tunnel) Feed(events []session.Event) {
	looped := t.looped
	t.looped, t.loopedSize = nil, 0
	for _, ev := range looped {
		t.receive(ev)
	}
	for _, ev := range events {
		switch ev.Kind {
		case session.Message, session.Datagram:
			t.receive(ev)
		case session.Left:
			t.endLinksTo(ev.Peer, ev.Err)
		case session.Replaced:
			t.endLinksTo(ev.Peer, session.ErrReplaced)
		}
	}
	t.flush()
}

func (t *Tunnel) receive(ev session.Event) {
	number, n := binary.Uvarint(ev.Data[min(1, len(ev.Data)):])
	if n <= 0 || ev.Data[0]&^fromDialler > goodbye {
		t.dropMalformed(ev.Peer)
		return
	}
	kind, body := ev.Data[0]&^fromDialler, ev.Data[1+n:]
	r := route{ev.Peer, number, ev.Data[0]&fromDialler != 0}
	l := t.routes[r]
	switch {
	case ev.Kind == session.Datagram:
		if l != nil && l.connected && kind == data && l.unpolledDatagrams < maxUnpolledDatagrams {
			l.unpolledDatagrams++
			l.report(transport.Datagram, body)
		}
	case l == nil && kind == open && r.inbound:
		t.answer(r)
	case l == nil: // it has ended here
	case kind == accept && !l.connected:
		l.connected = true
		l.report(transport.Connected, nil)
	case kind == data && l.connected && len(body) <= transport.MaxMessage:
		t.deliver(l, body)
	case kind == goodbye:
		t.end(l, &transport.ClosedError{Reason: string(body[:min(len(body), transport.MaxReason)])})
	default:
		t.dropMalformed(ev.Peer)
	}
}

var errNotPolled = fmt.Errorf("%w: the receiver has not polled %d MiB of messages", transport.ErrFull, maxUnpolledBytes>>20)

func (t *Tunnel) deliver(l *link, message []byte) {
	l.unpolledBytes += len(message) + messageCost
	if l.unpolledBytes > maxUnpolledBytes {
		t.drop(l, errNotPolled)
		return
	}
	l.report(transport.Message, message)
}

func (t *Tunnel) answer(r route) {
	inbound := slices.DeleteFunc(t.linksTo(r.peer), func(l *link) bool { return !l.inbound })
	if t.listener.closed || len(inbound) >= maxInbound || max(len(t.links), len(t.unsent)) >= maxLinks {
		if len(t.unsent) < maxLinks {
			t.unsent = append(t.unsent, control{r, goodbye, "not accepting links"})
		}
		return
	}
	l := t.listener.add(r)
	l.connected = true
	l.report(transport.Connected, nil)
	t.unsent = append(t.unsent, control{route: r, kind: accept})
}

func (t *Tunnel) add(r route) *link {
	t.lastLink++
	l := &link{route: r, owner: t, id: t.lastLink}
	t.links[l.id], t.routes[r] = l, l
	return l
}

func (l *link) report(kind transport.EventKind, body []byte) {
	l.owner.inbox = append(l.owner.inbox, transport.Event{Kind: kind, Link: l.id, Data: body})
}

func (t *Tunnel) end(l *link, why error) {
	if !l.connected {
		why = fmt.Errorf("%w: %w", transport.ErrUnreachable, why)
	}
	delete(t.routes, l.route)
	l.owner.inbox = append(l.owner.inbox, transport.Event{Kind: transport.Disconnected, Link: l.id, Err: why})
}

// linksTo returns the open links to a member, oldest first.
func (t *Tunnel) linksTo(peer session.PeerID) (links []*link) {
	for r, l := range t.routes {
		if r.peer == peer {
			links = append(links, l)
		}
	}
	slices.SortFunc(links, func(a, b *link) int { return cmp.Compare(a.id, b.id) })
	return links
}

func (t *Tunnel) endLinksTo(peer session.PeerID, why error) {
	t.unsent = slices.DeleteFunc(t.unsent, func(s control) bool { return s.peer == peer })
	for _, l := range t.linksTo(peer) {
		t.end(l, why)
	}
}

func (t *Tunnel) dropMalformed(peer session.PeerID) {
	for _, l := range t.linksTo(peer) {
		t.drop(l, transport.ErrMalformed)
	}
}

// drop ends a link, and tells both ends why.
func (t *Tunnel) drop(l *link, why error) {
	t.end(l, why)
	t.unsent = append(t.unsent, control{l.route, goodbye, why.Error()})
}

func (t *Tunnel) send(r route, how transport.Delivery, kind byte, body []byte) error {
	if !r.inbound {
		kind |= fromDialler
	}
	t.buf = append(binary.AppendUvarint(append(t.buf[:0], kind), r.number), body...)
	if r.peer == t.session.ID() {
		return t.loop(how)
	}
	if err := t.session.Send(r.peer, how, t.buf); !errors.Is(err, session.ErrNoMember) {
		return err
	}
	return nil // the link's end is about to be reported
}

// loop keeps buf for the next Feed.
func (t *Tunnel) loop(how transport.Delivery) error {
	ev := session.Event{Kind: session.Datagram, Peer: t.session.ID()}
	if how == transport.Reliable {
		ev.Kind = session.Message
	}
	if size := t.loopedSize + len(t.buf) + messageCost; size <= maxLooped {
		ev.Data = slices.Clone(t.buf)
		t.looped, t.loopedSize = append(t.looped, ev), size
	} else if how == transport.Reliable {
		return transport.ErrFull
	}
	return nil
}

// flush sends the signals for each member in order, until one finds no room.
func (t *Tunnel) flush() {
	full := map[session.PeerID]bool{}
	t.unsent = slices.DeleteFunc(t.unsent, func(s control) bool {
		sent := !full[s.peer] && t.send(s.route, transport.Reliable, s.kind, []byte(s.reason)) == nil
		full[s.peer] = !sent
		return sent
	})
}
