package session

import (
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/netcode/session/internal/roster"
	"github.com/hinterland/hinterland/netcode/session/internal/stream"
	"github.com/hinterland/hinterland/netcode/session/internal/trust"
	"github.com/hinterland/hinterland/netcode/session/internal/wire"
	"github.com/hinterland/hinterland/netcode/transport"
)

// channel is the encrypted stream between this peer and one other member.
type channel struct {
	member *roster.Member
	cipher *trust.Cipher // nil if the member has a bad key, or is blocked
	stream stream.Stream
	active bool // in Session.active
}

// Send sends a copy of data to another member, by whatever path there is.
// Reliable messages arrive once and in order until that member has Left or is
// Replaced, and wait while the path is being repaired.
//
// It fails with [ErrNoMember], [transport.ErrTooLarge] or, once 4 MiB of
// messages are waiting for that member, [transport.ErrFull].
func (s *Session) Send(to PeerID, how transport.Delivery, data []byte) error {
	m := s.roster.ByID(to)
	if m == nil || m == s.self {
		return ErrNoMember
	}
	limit := MaxDatagram
	if how == transport.Reliable {
		limit = MaxMessage
	}
	if len(data) > limit {
		return fmt.Errorf("%d bytes is %w: the limit is %d", len(data), transport.ErrTooLarge, limit)
	}
	ch := s.channelTo(m)
	if how != transport.Reliable {
		s.sendSealed(ch, how, ch.stream.Datagram(data))
		return nil
	}
	if !ch.stream.Write(data) {
		return transport.ErrFull
	}
	s.flushChannel(ch)
	s.markActive(ch)
	return nil
}

// Queued returns about how many bytes of reliable messages a member has yet to
// acknowledge. At zero, it has them all.
func (s *Session) Queued(to PeerID) int {
	if ch := s.channels[s.roster.ByID(to)]; ch != nil {
		return ch.stream.Queued()
	}
	return 0
}

func (s *Session) channelTo(m *roster.Member) *channel {
	ch := s.channels[m]
	if ch == nil {
		ch = &channel{member: m}
		if cipher, err := s.keys.Cipher(&s.self.Entry, &m.Entry); err == nil {
			ch.cipher = cipher
		}
		s.channels[m] = ch
	}
	return ch
}

func (s *Session) closeChannel(m *roster.Member) {
	delete(s.channels, m)
	s.active = slices.DeleteFunc(s.active, func(ch *channel) bool { return ch.member == m })
}

func (s *Session) markActive(ch *channel) {
	if !ch.active && !ch.stream.Idle() {
		ch.active, s.active = true, append(s.active, ch)
	}
}

func (s *Session) flush() {
	s.active = slices.DeleteFunc(s.active, func(ch *channel) bool {
		s.flushChannel(ch)
		ch.active = !ch.stream.Idle()
		return !ch.active
	})
}

func (s *Session) flushChannel(ch *channel) {
	ch.stream.Flush(s.now, func(frame []byte) bool { return s.sendSealed(ch, transport.Reliable, frame) })
}

func (s *Session) sendSealed(ch *channel, how transport.Delivery, frame []byte) bool {
	l := s.nextHop(ch.member)
	if l == nil || ch.cipher == nil {
		return false
	}
	s.counter++
	s.buf = wire.Append(s.buf[:0], &wire.Sealed{From: s.self.Serial, To: ch.member.Serial, Counter: s.counter})
	s.buf = ch.cipher.Encrypt(s.buf, s.counter, frame)
	return s.trySend(l, how, s.buf)
}

// onSealed forwards a frame or opens it. One that cannot go on is dropped
// and the link is kept, since rosters differ for a moment after every change; its
// sender finds out and sends it again.
func (s *Session) onSealed(l *link, how transport.Delivery, m *wire.Sealed, raw []byte) {
	from, to := s.roster.BySerial(m.From), s.roster.BySerial(m.To)
	if from == nil || to == nil || from == s.self {
		return
	}
	if to != s.self {
		if next := s.nextHop(to); next != nil && next != l {
			s.trySend(next, how, raw)
		}
		return
	}
	ch := s.channelTo(from)
	if ch.cipher == nil {
		return
	}
	frame, genuine := ch.cipher.Decrypt(m.Counter, m.Box)
	if !genuine {
		return
	}
	switch kind, data, err := ch.stream.Receive(s.now, frame); {
	case err != nil:
		s.blockMember(ch, malformed(err))
		return
	case kind == transport.Message:
		s.emit(Event{Kind: Message, Peer: from.ID, Data: data})
	case kind == transport.Datagram:
		s.emit(Event{Kind: Datagram, Peer: from.ID, Data: data})
	}
	s.markActive(ch)
}

// blockMember stops listening to a member that sent a malformed frame. Only the host can
// remove it.
func (s *Session) blockMember(ch *channel, why error) {
	ch.cipher = nil
	s.emit(Event{Kind: Refused, Peer: ch.member.ID, Addr: ch.member.Addr, Err: why})
	if s.isServer() {
		s.remove(ch.member, why)
	}
}
