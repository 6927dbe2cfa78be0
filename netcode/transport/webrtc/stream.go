package webrtc

import (
	"encoding/binary"
	"fmt"

	"github.com/hinterland/hinterland/netcode/transport"
)

// Each message on a data channel is a frame: a byte for its kind, and a body.
const (
	pieceFrame    = 1 // part of a message, with more to come
	messageFrame  = 2 // a message, or the last part of one
	creditFrame   = 3 // 4 bytes, big-endian: the cost of the messages that the game has taken since the last
	goodbyeFrame  = 4 // the reason
	datagramFrame = 5 // the only kind on the unreliable channel

	// maxFrame is what every browser can send and receive.
	maxFrame = 16 << 10
)

const (
	// window is the cost of the messages that may be sent and not yet polled. A page cannot
	// stop reading a data channel, so back-pressure is ours to provide.
	window      = 4 * transport.MaxMessage
	messageCost = 64 // beyond its bytes, so that empty ones fill the window too
	creditEvery = window / 16
	// maxUnsentDatagrams is the bytes that may wait behind congestion. More would only arrive stale.
	maxUnsentDatagrams = 32 << 10
)

// channels are a conn's two data channels.
type channels interface {
	send(how transport.Delivery, frame []byte) error
	buffered(how transport.Delivery) int
}

// stream turns a link's messages into frames, and back.
type stream struct {
	channels channels
	frame    []byte
	// broken is why a reliable frame could not be sent. None is sent after it.
	broken error

	inFlight int // cost of what we have sent, and had no credit for
	owed     int // cost of what we have received, and given no credit for
	taken    int // the part of owed that the game has polled
	partial  []byte
}

func (s *stream) write(how transport.Delivery, kind byte, body []byte) {
	s.frame = append(append(s.frame[:0], kind), body...)
	if how == transport.Unreliable {
		_ = s.channels.send(how, s.frame) // a datagram may be lost
	} else if s.broken == nil {
		s.broken = s.channels.send(how, s.frame)
	}
}

func (s *stream) sendMessage(data []byte) error {
	if s.inFlight+len(data)+messageCost > window {
		return transport.ErrFull
	}
	s.inFlight += len(data) + messageCost
	for ; len(data) >= maxFrame; data = data[maxFrame-1:] {
		s.write(transport.Reliable, pieceFrame, data[:maxFrame-1])
	}
	s.write(transport.Reliable, messageFrame, data)
	return nil
}

func (s *stream) sendDatagram(data []byte) {
	if s.channels.buffered(transport.Unreliable) < maxUnsentDatagrams {
		s.write(transport.Unreliable, datagramFrame, data)
	}
}

func (s *stream) sendGoodbye(reason string) {
	s.write(transport.Reliable, goodbyeFrame, []byte(reason[:min(len(reason), transport.MaxReason)]))
}

// polled notes that the game has taken a message.
func (s *stream) polled(size int) {
	s.taken += size + messageCost
	if s.taken >= creditEvery {
		s.write(transport.Reliable, creditFrame, binary.BigEndian.AppendUint32(nil, uint32(s.taken)))
		s.owed, s.taken = s.owed-s.taken, 0
	}
}

// receive returns the event that a frame completes, whose Kind is zero if there is none.
func (s *stream) receive(how transport.Delivery, frame []byte) transport.Event {
	if len(frame) == 0 {
		return malformed("an empty frame")
	}
	switch kind, body := frame[0], frame[1:]; {
	case how == transport.Unreliable:
		if kind == datagramFrame && len(body) <= transport.MaxDatagram {
			return transport.Event{Kind: transport.Datagram, Data: body}
		}
	case kind == pieceFrame, kind == messageFrame:
		return s.receivePiece(body, kind == messageFrame)
	case kind == creditFrame && len(body) == 4:
		if credit := int64(binary.BigEndian.Uint32(body)); credit <= int64(s.inFlight) {
			s.inFlight -= int(credit)
			return transport.Event{}
		}
	case kind == goodbyeFrame && len(body) <= transport.MaxReason:
		return transport.Event{Kind: transport.Disconnected, Err: &transport.ClosedError{Reason: string(body)}}
	}
	return malformed(fmt.Sprintf("a frame of kind %d and %d bytes", frame[0], len(frame)))
}

func (s *stream) receivePiece(piece []byte, last bool) transport.Event {
	size := len(s.partial) + len(piece)
	switch {
	case size > transport.MaxMessage:
		return malformed("a message that is too large")
	case s.owed+size+messageCost > window:
		return malformed("more than it had credit for")
	case !last || s.partial != nil:
		s.partial = append(s.partial, piece...)
		piece = s.partial
	}
	if !last {
		return transport.Event{}
	}
	s.owed, s.partial = s.owed+size+messageCost, nil
	return transport.Event{Kind: transport.Message, Data: piece}
}

func malformed(what string) transport.Event {
	return transport.Event{Kind: transport.Disconnected, Err: fmt.Errorf("%w: %s", transport.ErrMalformed, what)}
}
