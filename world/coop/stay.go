package coop

import (
	"errors"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
)

// stay is this peer's talk with one member, from its joining to its leaving.
type stay struct {
	id   session.PeerID
	name string
	gone bool

	lanes [2]lane
	local [][]byte // messages to oneself

	guest    guest    // as the host knows it
	audience audience // as a visitor of this peer's groups
	stage    stage    // as an owner of groups that this peer mirrors
}

// Messages go in two lanes, so that a copy of the profile never holds up play.
const (
	playLane = iota
	bulkLane
)

const (
	// pieceSize is the most of a message that is sent at once.
	pieceSize = 32 << 10
	// maxMessage bounds one that is being put together.
	maxMessage = 512 << 20
)

// window is how much may be unacknowledged before each lane waits.
var window = [2]int{playLane: 2 << 20, bulkLane: 2 * pieceSize}

// lane is an ordered stream of messages of any size. Each piece of one begins
// with a byte: the lane times two, plus one if more pieces follow.
type lane struct {
	out     [][]byte
	size    int
	partial []byte
}

func (s *stay) queued() int { return s.lanes[playLane].size + s.lanes[bulkLane].size }

// send queues a message. It leaves at the end of the frame.
func (l *link) send(to *stay, m message) {
	data, index := l.wire.encode(m), playLane
	if _, bulk := m.(*part); bulk {
		index = bulkLane
	}
	switch lane := &to.lanes[index]; {
	case to == l.home:
		to.local = append(to.local, data)
	case !to.gone:
		lane.out, lane.size = append(lane.out, data), lane.size+len(data)
	}
}

func (s *stay) flush(through *session.Session) {
	for index := range s.lanes {
		for lane := &s.lanes[index]; len(lane.out) > 0 && through.Queued(s.id) < window[index]; {
			n := min(len(lane.out[0]), pieceSize)
			piece := append([]byte{byte(2 * index)}, lane.out[0][:n]...)
			if n < len(lane.out[0]) {
				piece[0]++
			}
			if through.Send(s.id, transport.Reliable, piece) != nil {
				return // it is full, or about to be told as Left
			}
			if lane.out[0], lane.size = lane.out[0][n:], lane.size-n; len(lane.out[0]) == 0 {
				lane.out = lane.out[1:]
			}
		}
	}
}

func (l *link) receivePiece(s *stay, piece []byte) {
	if len(piece) == 0 || int(piece[0]/2) >= len(s.lanes) {
		l.reject(s, errors.New("a message is in no lane"))
		return
	}
	lane := &s.lanes[piece[0]/2]
	switch lane.partial = append(lane.partial, piece[1:]...); {
	case len(lane.partial) > maxMessage:
		lane.partial = nil
		l.reject(s, errors.New("a message is over 512 MiB"))
	case piece[0]%2 == 0:
		l.read(s, take(&lane.partial))
	}
}

// read acts on a whole message.
func (l *link) read(from *stay, data []byte) {
	m, err := l.wire.decode(data)
	if err == nil {
		err = m.handle(l, from)
	}
	if err != nil {
		l.reject(from, err)
	}
}

// The first byte of a datagram.
const (
	snapshotDatagram = iota
	ackDatagram
	pingDatagram
	pongDatagram
)

// readDatagram acts on a datagram, or drops a bad one.
func (l *link) readDatagram(from *stay, kind byte, data []byte) {
	switch kind {
	case snapshotDatagram:
		l.visitor.readSnapshot(from, data)
	case ackDatagram:
		if from.audience.link != nil {
			_ = from.audience.link.Ack(data) // a bad one has no effect
		}
	case pingDatagram:
		l.answerPing(from, data)
	case pongDatagram:
		l.member.readPong(from, data)
	}
}
