package wire

import (
	"errors"
	"time"

	"github.com/hinterland/hinterland/world/coop/internal/delta"
	"github.com/hinterland/hinterland/world/coop/internal/flow"
)

// Messages go in three lanes, in this order of urgency. Play is sent at once. The others are sent
// only as fast as the link carries them, so that they never stand in front of an action or a commit.
const (
	playLane   = iota
	mirrorLane // what owners tell visitors
	bulkLane   // copies of the profile
	laneCount
)

const (
	// A piece is the part of a message that is sent at once.
	minPiece, maxPiece = 400, 16 << 10
	// maxMessage bounds one that is being put together.
	maxMessage = 512 << 20
	// maxQueued is how much may wait in the first two lanes, besides the message that takes it past
	// this. Those who send in the bulk lane keep to bounds of their own.
	maxQueued = 256 << 20
	// How much may be unacknowledged before play waits, and before the others do.
	playWindow, pacedWindow = 3 << 20, 2 << 20
)

// ErrFull is the error of Lanes whose peer has fallen too far behind.
var ErrFull = errors.New("over 256 MiB of messages are waiting for it")

// Lanes carries messages of any size to and from one peer, in pieces. Each piece
// begins with a byte: its lane times two, plus one if more pieces follow.
// Messages keep their order within a lane. The zero Lanes is ready to use.
type Lanes struct {
	// Out and In pace the link. Lanes tells them of its pieces, and its user of datagrams.
	Out flow.Sender
	In  flow.Receiver

	lanes   [laneCount]lane
	changes int // the bytes of the Change messages that wait
	full    bool
	moved   int64
	piece   []byte
}

type lane struct {
	out            []outgoing
	size           int    // of out
	partial        []byte // the pieces so far of an incoming message
	sent, received delta.Cache
}

type outgoing struct {
	data   []byte
	change bool
}

// Backlog is the state of the link to a peer, for an owner to send by. All is in bytes.
type Backlog struct {
	// Mirrors is what waits of owners' messages, and Changes is the part of that in Change messages.
	Mirrors, Changes int
	// Rate is what the link carries in a second, and Snapshots how much of those may be sent now.
	Rate, Snapshots int
}

// Backlog returns what is waiting for Flush, and what more there is room for.
func (l *Lanes) Backlog() Backlog {
	return Backlog{l.lanes[mirrorLane].size, l.changes, l.Out.Rate(), l.Out.SnapshotCredit()}
}

// Idle reports whether nothing is waiting for Flush.
func (l *Lanes) Idle() bool {
	return l.lanes[playLane].size+l.lanes[mirrorLane].size+l.lanes[bulkLane].size == 0
}

// Moved counts the pieces of long messages that have gone either way. While it
// rises, a peer that has not answered is slow, and not stuck.
func (l *Lanes) Moved() int64 { return l.moved }

// Advance comes between a frame's receiving and its sending. It shares the link between snapshots and the lanes that are waiting.
func (l *Lanes) Advance(now time.Time) {
	l.In.EndFrame(now)
	switch waiting := l.lanes[playLane].size + l.lanes[mirrorLane].size; {
	case waiting > l.Out.Rate()/2: // as while a visitor loads
		l.Out.Advance(now, 0.2)
	case waiting > 0:
		l.Out.Advance(now, 0.5)
	case l.lanes[bulkLane].size > 0:
		l.Out.Advance(now, 0.7)
	default:
		l.Out.Advance(now, 1)
	}
}

// Push queues a message. If too much is waiting it drops everything, and Flush fails from then on.
func (l *Lanes) Push(m Message) {
	if l.full || l.lanes[playLane].size+l.lanes[mirrorLane].size > maxQueued {
		*l = Lanes{full: true}
		return
	}
	lane := &l.lanes[laneOf(m)]
	data := shrink(&lane.sent, m)
	_, change := m.(*Change)
	lane.out = append(lane.out, outgoing{data, change})
	lane.size += len(data)
	if change {
		l.changes += len(data)
	}
}

func laneOf(m Message) int {
	switch m.(type) {
	case *State, *Change, *Items:
		return mirrorLane
	case *MergePart, *Digest, *CopyPart:
		return bulkLane
	}
	return playLane
}

func isBulk(m Message) bool { return laneOf(m) == bulkLane }

// Channel is a reliable stream to one peer.
type Channel interface {
	// Send must not keep the piece.
	Send(piece []byte) error
	// Unacked returns how much of what was sent has yet to be acknowledged.
	Unacked() int
}

// Flush sends what the link has room for, or if it is not paced all that the channel takes. Its only error is ErrFull.
func (l *Lanes) Flush(ch Channel, paced bool) error {
	if l.full {
		return ErrFull
	}
	for index := range l.lanes {
		for len(l.lanes[index].out) > 0 {
			size, window := maxPiece, playWindow
			if paced && index != playLane {
				size, window = min(l.Out.Credit(), maxPiece), pacedWindow
			}
			if size <= 0 || ch.Unacked() >= window || !l.sendPiece(index, max(size, minPiece), ch) {
				return nil
			}
		}
	}
	return nil
}

func (l *Lanes) sendPiece(index, size int, ch Channel) bool {
	lane := &l.lanes[index]
	next := &lane.out[0]
	n := min(len(next.data), size)
	l.piece = append(append(l.piece[:0], byte(2*index)), next.data[:n]...)
	if n < len(next.data) {
		l.piece[0]++
	}
	if ch.Send(l.piece) != nil {
		return false
	}
	l.Out.SentPiece(len(l.piece))
	lane.size -= n
	if next.change {
		l.changes -= n
	}
	next.data = next.data[n:]
	if len(next.data) > 0 {
		l.moved++
	} else {
		next.data = nil // or the queue would keep the message in memory
		lane.out = lane.out[1:]
	}
	return true
}

// Receive takes a piece, and returns the encoded message that it completes, if any.
func (l *Lanes) Receive(now time.Time, piece []byte) (data []byte, whole bool, err error) {
	l.In.Piece(now, len(piece))
	if len(piece) == 0 || int(piece[0]/2) >= len(l.lanes) {
		return nil, false, errors.New("a message is in no lane")
	}
	lane := &l.lanes[piece[0]/2]
	lane.partial = append(lane.partial, piece[1:]...)
	if len(lane.partial) > maxMessage {
		lane.partial = nil
		return nil, false, errors.New("a message is over 512 MiB")
	}
	if piece[0]%2 == 1 {
		l.moved++
		return nil, false, nil
	}
	data, lane.partial = lane.partial, nil
	data, err = expand(&lane.received, data)
	return data, err == nil, err
}
