package wire

import (
	"errors"
	"time"
)

// Messages go in two lanes, so that a copy of the profile never holds up play.
const (
	playLane = iota
	bulkLane
)

const (
	// pieceSize is the most of a message that is sent at once.
	pieceSize = 16 << 10
	// maxMessage bounds one that is being put together.
	maxMessage = 512 << 20
	// maxQueued is how much may wait in the play lane, besides the message that takes it past
	// this. Those who send in the bulk lane keep to bounds of their own.
	maxQueued = 256 << 20
	// playWindow is how much may be unacknowledged before play waits.
	playWindow = maxBulkWindow + 1<<20
)

// ErrFull is the error of Lanes whose peer has fallen too far behind.
var ErrFull = errors.New("over 256 MiB of messages are waiting for it")

// Lanes carries messages of any size to and from one peer, in pieces. Each piece
// begins with a byte: its lane times two, plus one if more pieces follow.
// Messages keep their order within a lane. The zero Lanes is ready to use.
type Lanes struct {
	lanes   [2]lane
	pacer   pacer
	changes int // the bytes of the Change messages that wait
	full    bool
	moved   int64
}

type lane struct {
	out     []outgoing
	size    int    // of out
	partial []byte // the pieces so far of an incoming message
}

type outgoing struct {
	data   []byte
	change bool
}

// Backlog is the bytes that wait to be sent to a peer.
type Backlog struct {
	// Play is all but copies of the profile, and Changes is the part of that in Change messages.
	Play, Changes int
}

// Backlog returns what is waiting for Flush.
func (l *Lanes) Backlog() Backlog {
	return Backlog{l.lanes[playLane].size, l.changes}
}

// Idle reports whether nothing is waiting for Flush.
func (l *Lanes) Idle() bool { return l.lanes[playLane].size+l.lanes[bulkLane].size == 0 }

// Moved counts the pieces of long messages that have gone either way. While it
// rises, a peer that has not answered is slow, and not stuck.
func (l *Lanes) Moved() int64 { return l.moved }

// Push queues a message. If too much is waiting it drops everything, and Flush fails from then on.
func (l *Lanes) Push(m Message) {
	lane := &l.lanes[playLane]
	if isBulk(m) {
		lane = &l.lanes[bulkLane]
	}
	if l.full || l.lanes[playLane].size > maxQueued {
		*l = Lanes{full: true}
		return
	}
	data := Encode(m)
	_, change := m.(*Change)
	lane.out = append(lane.out, outgoing{data, change})
	lane.size += len(data)
	if change {
		l.changes += len(data)
	}
}

func isBulk(m Message) bool {
	switch m.(type) {
	case *MergePart, *Digest, *CopyPart:
		return true
	}
	return false
}

// Channel is a reliable stream to one peer.
type Channel interface {
	Send(piece []byte) error
	// Unacked returns how much of what was sent has yet to be acknowledged.
	Unacked() int
}

// Flush sends pieces until the windows are full, or the channel is. Its only error is ErrFull.
func (l *Lanes) Flush(now time.Time, ch Channel) error {
	if l.full {
		return ErrFull
	}
	l.pacer.acknowledge(now, ch.Unacked(), len(l.lanes[bulkLane].out) == 0)
	for index, window := range [2]int{playLane: playWindow, bulkLane: l.pacer.window} {
		for len(l.lanes[index].out) > 0 && ch.Unacked() < window {
			before := ch.Unacked()
			if !l.sendPiece(index, ch) {
				return nil
			}
			l.pacer.note(now, before, ch.Unacked(), index == bulkLane)
		}
	}
	return nil
}

func (l *Lanes) sendPiece(index int, ch Channel) bool {
	lane := &l.lanes[index]
	next := &lane.out[0]
	n := min(len(next.data), pieceSize)
	piece := append([]byte{byte(2 * index)}, next.data[:n]...)
	if n < len(next.data) {
		piece[0]++
	}
	if ch.Send(piece) != nil {
		return false
	}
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
func (l *Lanes) Receive(piece []byte) (data []byte, whole bool, err error) {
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
	return data, true, nil
}
