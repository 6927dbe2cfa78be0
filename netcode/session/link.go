package session

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode/session/internal/roster"
	"github.com/hinterland/hinterland/netcode/session/internal/wire"
	"github.com/hinterland/hinterland/netcode/transport"
)

const (
	maxHandshakes    = 128  // inbound links that have not yet asked to join
	maxHandshakeSize = 4096 // bytes in a message from a peer that has proved nothing
	maxBacklog       = 1 << 20
)

// stage is how far a link has come.
type stage uint8

const (
	dialling stage = iota
	awaitingHello
	helloDue // we owe a Hello, which waits for the stretched code
	awaitingProof
	proven
	toParent // we have sent a Join on it; it is, or may become, our parent
	invited  // a child that must send a Join again
	pending  // a child whose Join we have passed up
	admitted // a child in our roster
	closed
)

// link is a connection to a neighbour, or to a peer that may become one.
type link struct {
	id       transport.Link
	stage    stage
	inbound  bool
	addr     string
	deadline time.Duration // for its present stage, or zero
	heard    time.Duration // when the peer's session last sent anything
	alive    time.Duration // when its transport last did
	packets  uint64        // of Info, at the last heartbeat
	target   *target       // what we dialled it for
	route    Route         // as last measured

	hello      wire.Nonce // ours
	inProcess  bool
	transcript []byte
	key        wire.Key
	peer       PeerID // zero until proven

	join    wire.Nonce     // of the latest Join sent on it
	ticket  wire.Ticket    // that it quoted, if it was ours
	member  *roster.Member // if admitted
	process wire.Nonce     // of that member's process

	backlog     [][]byte // of our own messages, which must not be lost
	backlogSize int
	err         error // why it closed
}

func (l *link) isChild() bool { return l.stage >= invited && l.stage <= admitted }

// localAddr converts an address that l's peer gave us. An IPv6 zone names one of the
// sender's interfaces, so it is replaced by the one through which we reach that peer.
func (l *link) localAddr(addr string) string {
	theirs, _ := netip.ParseAddrPort(addr) // one that does not parse has no zone
	via, _ := netip.ParseAddrPort(l.addr)
	if theirs.Addr().Zone() == "" || via.Addr().Zone() == "" {
		return addr
	}
	return netip.AddrPortFrom(theirs.Addr().WithZone(via.Addr().Zone()), theirs.Port()).String()
}

func (s *Session) addLink(l *link) *link {
	l.deadline, l.heard = s.now+s.cfg.handshake(), s.now
	s.links, s.byID[l.id] = append(s.links, l), l
	return l
}

func (s *Session) dial(addr string) *link {
	return s.addLink(&link{id: s.cfg.Transport.Dial(addr), addr: addr})
}

// close ends a link and tells the peer why. What follows from that waits for
// reap, so close is safe anywhere.
func (s *Session) close(l *link, why error) {
	if l.stage != closed {
		s.cfg.Transport.Disconnect(l.id, why.Error())
		l.stage, l.err, s.ended = closed, why, append(s.ended, l)
	}
}

// closeAll ends every link, with no consequences.
func (s *Session) closeAll(why error) {
	for _, l := range s.links {
		s.close(l, why)
		if l.target != nil {
			l.target.link = nil
		}
	}
	clear(s.byID)
	s.links, s.ended, s.parent, s.joining = nil, nil, nil, nil
}

// handleClosed acts on the links that have closed.
func (s *Session) handleClosed() {
	for len(s.ended) > 0 {
		l := s.ended[0]
		s.ended = s.ended[1:]
		s.links = slices.DeleteFunc(s.links, func(other *link) bool { return other == l })
		delete(s.byID, l.id)
		if l == s.joining {
			s.joining = nil
		}
		s.noteRefusal(l)
		switch {
		case l == s.parent:
			s.loseParent(l)
		case l.member != nil:
			s.reportGone(l.member, l.join, leftOnPurpose(l.err))
		case l.target != nil:
			s.onTargetClosed(l)
		}
	}
}

// handle takes one event of the transport.
func (s *Session) handle(ev transport.Event) {
	l := s.byID[ev.Link]
	switch {
	case ev.Kind == transport.Connected:
		s.onConnected(ev.Link, l)
	case l == nil || l.stage == closed:
	case ev.Kind == transport.Disconnected:
		if goodbye, ok := errors.AsType[*transport.ClosedError](ev.Err); ok {
			ev.Err = parseReason(goodbye.Reason)
		}
		s.close(l, cmp.Or(ev.Err, transport.ErrTimeout))
	default:
		l.heard = s.now
		s.received += uint64(len(ev.Data))
		if err := s.receive(l, ev); err != nil {
			s.close(l, err)
		}
	}
}

// receive returns an error to end the link.
func (s *Session) receive(l *link, ev transport.Event) error {
	if l.stage < proven && len(ev.Data) > maxHandshakeSize {
		return malformed(fmt.Errorf("a greeting of %d bytes", len(ev.Data)))
	}
	message, err := wire.Decode(ev.Data)
	if err != nil {
		return malformed(err)
	}
	how := transport.Reliable
	if ev.Kind == transport.Datagram {
		how = transport.Unreliable
	}
	switch m := message.(type) {
	case *wire.Heartbeat:
		return nil
	case *wire.Sealed:
		if s.inTree(l) {
			s.onSealed(l, how, m, ev.Data)
		}
		return nil
	}
	switch {
	case how != transport.Reliable:
		return unexpected(message)
	case l.stage < proven:
		return s.onHandshake(l, message)
	case l.stage == toParent:
		return s.fromParent(l, message)
	}
	return s.fromChild(l, message)
}

func unexpected(m wire.Message) error { return malformed(fmt.Errorf("%T out of turn", m)) }

// sendControl sends a message that must arrive, or else ends the link.
func (s *Session) sendControl(l *link, m wire.Message) {
	s.buf = wire.Append(s.buf[:0], m)
	if l.stage == closed || s.trySend(l, transport.Reliable, s.buf) {
		return
	}
	l.backlog = append(l.backlog, slices.Clone(s.buf))
	l.backlogSize += len(s.buf)
	if l.backlogSize > maxBacklog {
		s.close(l, ErrBusy)
	}
}

// trySend sends data if the link has room for it.
func (s *Session) trySend(l *link, how transport.Delivery, data []byte) bool {
	return (how != transport.Reliable || len(l.backlog) == 0) && s.transmit(l, how, data)
}

func (s *Session) transmit(l *link, how transport.Delivery, data []byte) bool {
	if s.cfg.Transport.Send(l.id, how, data) != nil {
		return false
	}
	s.sent += uint64(len(data))
	return true
}

// sendHeartbeats sends heartbeats, and ends the links that are silent or overdue.
func (s *Session) sendHeartbeats() {
	s.buf = wire.Append(s.buf[:0], &wire.Heartbeat{})
	for _, l := range s.links {
		beats := l.stage == toParent || l.isChild()
		if l.deadline > 0 && s.now >= l.deadline || beats && !s.checkAlive(l) {
			s.close(l, transport.ErrTimeout)
			continue
		}
		for len(l.backlog) > 0 && s.transmit(l, transport.Reliable, l.backlog[0]) {
			l.backlogSize -= len(l.backlog[0])
			l.backlog = l.backlog[1:]
		}
		if beats {
			s.transmit(l, transport.Unreliable, s.buf)
		}
	}
}

// inTree reports whether l joins us to a neighbour who shares our roster.
func (s *Session) inTree(l *link) bool {
	return l.stage == admitted || l == s.parent && l != s.joining && l.stage == toParent
}

// reachedVia reports whether the way to m starts with l, a link in the tree.
func (s *Session) reachedVia(l *link, m *roster.Member) bool {
	return m != nil && m != s.self && m.Below(s.self) == l.member
}

// nextHop returns the first link on the way to m, or nil.
func (s *Session) nextHop(m *roster.Member) *link {
	if m == nil || m == s.self {
		return nil
	}
	child := m.Below(s.self)
	for _, l := range s.links {
		if l.member == child && s.inTree(l) {
			return l
		}
	}
	return nil
}
