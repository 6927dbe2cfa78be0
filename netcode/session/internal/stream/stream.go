// Package stream keeps messages between two members whole, single and in order
// while the path between them changes.
//
// A path is a chain of reliable links, so frames are lost only when a link ends
// or a relay is swamped, and never overtake each other on one path. Nothing is
// therefore sent again on a guess: a sender that hears nothing sends a probe,
// and goes back only when the receiver reports a gap.
package stream

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode/transport"
)

const (
	// MaxMessage leaves room for a header around the longest message of a transport.
	MaxMessage = transport.MaxMessage + 64
	// MaxQueued is how many bytes may wait to be acknowledged.
	MaxQueued = 4 * transport.MaxMessage

	pieceSize  = 16 << 10
	pieceCost  = 48 // added to each size, so that empty messages count too
	window     = 2 << 20
	ackBytes   = pieceSize
	ackAfter   = 100 * time.Millisecond
	probeAfter = 300 * time.Millisecond
)

// A frame is a kind, in one byte. For a datagram the data follows at once. The
// others have three varints first: the round, the number of this piece (or, with
// no data, of the next one), and the number of the piece awaited from the peer.
const (
	datagram byte = iota
	piece         // of a message, with more to come
	lastPiece
	probe
	ack
	gap // its round is the peer's, in which a piece went missing
)

// ErrMalformed says that the peer has broken the protocol.
var ErrMalformed = errors.New("malformed frame or oversized message")

// Stream is one end. The zero value is ready.
type Stream struct {
	// Sending.
	pieces   []outgoing // not yet acknowledged
	first    uint64     // the number of pieces[0]
	sent     int        // how many of them have left in this round
	round    uint64     // how often we have gone back
	queued   int
	inFlight int
	probeAt  time.Duration

	// Receiving.
	awaited  uint64
	partial  []byte
	unacked  int
	ackAt    time.Duration
	gapRound uint64 // one more than the round last reported
	owesGap  bool

	frame []byte
}

type outgoing struct {
	kind byte
	data []byte
}

func (p outgoing) cost() int { return len(p.data) + pieceCost }

// Queued returns about how many bytes the peer has yet to acknowledge.
func (s *Stream) Queued() int { return s.queued }

// Idle reports whether Flush has nothing to do, now or later.
func (s *Stream) Idle() bool { return len(s.pieces) == 0 && s.unacked == 0 && !s.owesGap }

// Write queues a copy of a message, and reports whether there was room.
func (s *Stream) Write(message []byte) bool {
	if s.queued+len(message) > MaxQueued {
		return false
	}
	for rest, kind := slices.Clone(message), piece; kind == piece; {
		n := min(len(rest), pieceSize)
		if n == len(rest) {
			kind = lastPiece
		}
		s.pieces = append(s.pieces, outgoing{kind, rest[:n]})
		s.queued += n + pieceCost
		rest = rest[n:]
	}
	return true
}

// Datagram returns the frame for a datagram, which is valid until the next call.
func (s *Stream) Datagram(data []byte) []byte {
	s.frame = append(append(s.frame[:0], datagram), data...)
	return s.frame
}

// Flush passes what is due to send, which must not keep a frame, and which
// returns false if it has no path or no room.
func (s *Stream) Flush(now time.Duration, send func(frame []byte) bool) {
	emit := func(kind byte, round uint64, data []byte) bool {
		s.frame = append(s.frame[:0], kind)
		for _, field := range []uint64{round, s.first + uint64(s.sent), s.awaited} {
			s.frame = binary.AppendUvarint(s.frame, field)
		}
		s.frame = append(s.frame, data...)
		if !send(s.frame) {
			return false
		}
		s.unacked = 0
		return true
	}
	if s.owesGap && emit(gap, s.gapRound-1, nil) {
		s.owesGap = false
	}
	for s.sent < len(s.pieces) && s.inFlight < window {
		p := s.pieces[s.sent]
		if !emit(p.kind, s.round, p.data) {
			break
		}
		if s.sent == 0 {
			s.probeAt = now + probeAfter
		}
		s.sent++
		s.inFlight += p.cost()
	}
	if s.sent > 0 && now >= s.probeAt && emit(probe, s.round, nil) {
		s.probeAt = now + probeAfter
	}
	if s.unacked >= ackBytes || s.unacked > 0 && now >= s.ackAt {
		emit(ack, s.round, nil)
	}
}

// Receive takes a frame from the peer, and returns the datagram or message that
// it completes, if kind is not zero. The data may share the frame's memory.
func (s *Stream) Receive(now time.Duration, frame []byte) (kind transport.EventKind, data []byte, err error) {
	if len(frame) == 0 || frame[0] > gap {
		return 0, nil, ErrMalformed
	}
	data = frame[1:]
	if frame[0] == datagram {
		return transport.Datagram, data, nil
	}
	var round, number, awaited uint64
	for _, field := range []*uint64{&round, &number, &awaited} {
		value, n := binary.Uvarint(data)
		if n <= 0 {
			return 0, nil, ErrMalformed
		}
		*field, data = value, data[n:]
	}
	if awaited > s.first+uint64(len(s.pieces)) {
		return 0, nil, ErrMalformed
	}
	s.acknowledge(now, awaited)

	switch what := frame[0]; {
	case what == ack:
	case what == gap:
		if round == s.round {
			s.round, s.sent, s.inFlight = round+1, 0, 0
		}
	case number > s.awaited:
		// A probe asks again, since our report may have been lost as well.
		if round >= s.gapRound || what == probe && round+1 == s.gapRound {
			s.gapRound, s.owesGap = round+1, true
		}
	case what == probe:
		s.unacked = ackBytes
	case number == s.awaited:
		return s.accept(now, what, data)
	}
	return 0, nil, nil
}

func (s *Stream) acknowledge(now time.Duration, awaited uint64) {
	for ; s.first < awaited; s.first++ {
		cost := s.pieces[0].cost()
		s.queued -= cost
		if s.sent > 0 {
			s.sent--
			s.inFlight -= cost
		}
		s.pieces[0] = outgoing{}
		s.pieces, s.probeAt = s.pieces[1:], now+probeAfter
	}
}

func (s *Stream) accept(now time.Duration, what byte, data []byte) (transport.EventKind, []byte, error) {
	if len(s.partial)+len(data) > MaxMessage {
		return 0, nil, ErrMalformed
	}
	if s.unacked == 0 {
		s.ackAt = now + ackAfter
	}
	s.awaited++
	s.unacked += len(data) + pieceCost
	if what == piece {
		s.partial = append(s.partial, data...)
		return 0, nil, nil
	}
	if s.partial != nil {
		data, s.partial = append(s.partial, data...), nil
	}
	return transport.Message, data, nil
}
