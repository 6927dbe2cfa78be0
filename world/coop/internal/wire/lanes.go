package wire

import "errors"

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

// Lanes carries messages of any size to and from one peer, in pieces. Each piece
// begins with a byte: its lane times two, plus one if more pieces follow.
// Messages keep their order within a lane. The zero Lanes is ready to use.
type Lanes struct{ lanes [2]lane }

type lane struct {
	out     [][]byte
	size    int    // of out
	partial []byte // the pieces so far of an incoming message
}

// Queued returns the bytes that are waiting for Flush.
func (l *Lanes) Queued() int { return l.lanes[playLane].size + l.lanes[bulkLane].size }

// Push queues a message.
func (l *Lanes) Push(m Message) {
	lane := &l.lanes[playLane]
	if _, bulk := m.(*Part); bulk {
		lane = &l.lanes[bulkLane]
	}
	data := Encode(m)
	lane.out = append(lane.out, data)
	lane.size += len(data)
}

// Flush sends pieces until the windows are full, or send fails. Unacked returns
// how many of the bytes given to send have yet to be acknowledged.
func (l *Lanes) Flush(unacked func() int, send func(piece []byte) error) {
	for index := range l.lanes {
		lane := &l.lanes[index]
		for len(lane.out) > 0 && unacked() < window[index] {
			n := min(len(lane.out[0]), pieceSize)
			piece := append([]byte{byte(2 * index)}, lane.out[0][:n]...)
			if n < len(lane.out[0]) {
				piece[0]++
			}
			if send(piece) != nil {
				return
			}
			lane.size -= n
			lane.out[0] = lane.out[0][n:]
			if len(lane.out[0]) == 0 {
				lane.out[0] = nil // or the queue would keep the message in memory
				lane.out = lane.out[1:]
			}
		}
	}
}

// Receive takes a piece, and returns the encoded message that it completes, if any.
func (l *Lanes) Receive(piece []byte) (data []byte, whole bool, err error) {
	if len(piece) == 0 || int(piece[0]/2) >= len(l.lanes) {
		return nil, false, errors.New("a message is in no lane")
	}
	lane := &l.lanes[piece[0]/2]
	data, lane.partial = append(lane.partial, piece[1:]...), nil
	if len(data) > maxMessage {
		return nil, false, errors.New("a message is over 512 MiB")
	}
	if piece[0]%2 == 1 {
		lane.partial = data
		return nil, false, nil
	}
	return data, true, nil
}
