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

// talk is what passes between this peer and one member, while both stay.
type talk struct {
	with   *roster.Member
	seal   *trust.Seal // nil if the member's key or conduct rules out talking
	stream stream.Stream
	listed bool // in Session.busy
}

// Send sends a copy of data to another member, by whatever path there is.
// Reliable messages arrive once and in order until that member has Left or is
// Replaced, and wait while the path is being mended.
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
	t := s.talkWith(m)
	if how != transport.Reliable {
		s.sendSealed(t, how, t.stream.Datagram(data))
		return nil
	}
	if !t.stream.Write(data) {
		return transport.ErrFull
	}
	s.flushTalk(t)
	s.list(t)
	return nil
}

// Queued returns about how many bytes of reliable messages a member has yet to
// acknowledge. At zero, it has them all.
func (s *Session) Queued(to PeerID) int {
	if t := s.talks[s.roster.ByID(to)]; t != nil {
		return t.stream.Queued()
	}
	return 0
}

func (s *Session) talkWith(m *roster.Member) *talk {
	t := s.talks[m]
	if t == nil {
		t = &talk{with: m}
		if seal, err := s.keys.Seal(&s.self.Entry, &m.Entry); err == nil {
			t.seal = seal
		}
		s.talks[m] = t
	}
	return t
}

func (s *Session) endTalk(m *roster.Member) {
	delete(s.talks, m)
	s.busy = slices.DeleteFunc(s.busy, func(t *talk) bool { return t.with == m })
}

func (s *Session) list(t *talk) {
	if !t.listed && !t.stream.Idle() {
		t.listed, s.busy = true, append(s.busy, t)
	}
}

func (s *Session) flush() {
	s.busy = slices.DeleteFunc(s.busy, func(t *talk) bool {
		s.flushTalk(t)
		t.listed = !t.stream.Idle()
		return !t.listed
	})
}

func (s *Session) flushTalk(t *talk) {
	t.stream.Flush(s.now, func(frame []byte) bool { return s.sendSealed(t, transport.Reliable, frame) })
}

func (s *Session) sendSealed(t *talk, how transport.Delivery, frame []byte) bool {
	l := s.toward(t.with)
	if l == nil || t.seal == nil {
		return false
	}
	s.counter++
	s.buf = wire.Append(s.buf[:0], &wire.Sealed{From: s.self.Serial, To: t.with.Serial, Counter: s.counter})
	s.buf = t.seal.Close(s.buf, s.counter, frame)
	return s.offer(l, how, s.buf)
}

// onSealed forwards a frame or opens it. One that cannot go on is dropped
// without blame, since rosters differ for a moment after every change; its
// sender finds out and sends it again.
func (s *Session) onSealed(l *link, how transport.Delivery, m *wire.Sealed, raw []byte) {
	from, to := s.roster.BySerial(m.From), s.roster.BySerial(m.To)
	if from == nil || to == nil || from == s.self {
		return
	}
	if to != s.self {
		if next := s.toward(to); next != nil && next != l {
			s.offer(next, how, raw)
		}
		return
	}
	t := s.talkWith(from)
	if t.seal == nil {
		return
	}
	frame, genuine := t.seal.Open(m.Counter, m.Box)
	if !genuine {
		return
	}
	switch kind, data, err := t.stream.Receive(s.now, frame); {
	case err != nil:
		s.shun(t, malformed(err))
		return
	case kind == transport.Message:
		s.emit(Event{Kind: Message, Peer: from.ID, Data: data})
	case kind == transport.Datagram:
		s.emit(Event{Kind: Datagram, Peer: from.ID, Data: data})
	}
	s.list(t)
}

// shun stops listening to a member that sealed nonsense. Only the host can
// remove it.
func (s *Session) shun(t *talk, why error) {
	t.seal = nil
	s.emit(Event{Kind: Refused, Peer: t.with.ID, Addr: t.with.Addr, Err: why})
	if s.leading() {
		s.remove(t.with, why)
	}
}
