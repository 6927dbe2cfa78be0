package quic

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode/transport"
)

const (
	messageCost  = 64  // counted for each unpolled message, so that empty ones fill the queue too
	maxDatagrams = 256 // waiting on a link, in each direction
	// A datagram that congestion has held this long is not worth sending.
	datagramLife = 100 * time.Millisecond
	writeSize    = 32 << 10
)

type datagram struct {
	data   []byte
	queued time.Time
}

// queueMessage needs endpoint.mu.
func (l *link) queueMessage(data []byte) error {
	if l.info.Queued+headerSize+len(data) > maxQueued {
		return transport.ErrFull
	}
	l.frames = appendFrame(l.frames, messageFrame, data)
	l.info.Queued += headerSize + len(data)
	l.info.Sent += uint64(len(data))
	wake(l.messagesWaiting)
	return nil
}

// queueDatagram needs endpoint.mu. In a full queue the oldest gives way.
func (l *link) queueDatagram(data []byte) {
	if len(l.datagrams) == maxDatagrams {
		l.datagrams = l.datagrams[1:]
	}
	l.datagrams = append(l.datagrams, datagram{slices.Clone(data), time.Now()})
	l.info.Sent += uint64(len(data))
	wake(l.datagramsWaiting)
}

// await reports whether c was woken before the connection ended.
func (l *link) await(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	case <-l.conn.Context().Done():
		return false
	}
}

func (l *link) writeMessages(failed chan<- error) {
	stream, err := l.conn.OpenUniStream()
	for err == nil && l.await(l.messagesWaiting) {
		var frames []byte
		l.locked(func() { frames, l.frames = l.frames, nil })
		for piece := range slices.Chunk(frames, writeSize) {
			if _, err = stream.Write(piece); err != nil {
				break
			}
			l.locked(func() { l.info.Queued -= len(piece) })
		}
	}
	if err != nil {
		select {
		case <-l.conn.Context().Done():
		case <-time.After(linger):
			failed <- fmt.Errorf("%w: it refuses our stream", transport.ErrMalformed)
		}
	}
}

func (l *link) writeDatagrams() {
	for l.await(l.datagramsWaiting) {
		var batch []datagram
		l.locked(func() { batch, l.datagrams = l.datagrams, nil })
		for _, d := range batch {
			if time.Since(d.queued) < datagramLife {
				_ = l.conn.SendDatagram(d.data) // a datagram may be lost
			}
		}
	}
}

func (l *link) readMessages() error {
	stream, err := l.conn.AcceptUniStream(l.conn.Context())
	if err != nil {
		<-l.conn.Context().Done()
		return context.Cause(l.conn.Context())
	}
	r := bufio.NewReader(stream)
	for {
		data, err := readMessage(r)
		if err != nil {
			return err
		}
		l.locked(func() {
			l.unpolledBytes += len(data) + messageCost
			l.report(transport.Message, data, nil)
		})
		for l.backedUp() {
			select {
			case <-l.polled:
			case <-l.ctx.Done():
			case <-l.conn.Context().Done():
				return context.Cause(l.conn.Context())
			}
		}
	}
}

// backedUp reports whether the game must poll before we read any more.
func (l *link) backedUp() (full bool) {
	l.locked(func() { full = l.unpolledBytes >= maxQueued && !l.ended })
	return full
}

func (l *link) readDatagrams(failed chan<- error) {
	for {
		data, err := l.conn.ReceiveDatagram(l.conn.Context())
		if err != nil {
			return
		}
		if err := transport.Unreliable.Check(len(data)); err != nil {
			failed <- fmt.Errorf("%w: %w", transport.ErrMalformed, err)
			return
		}
		l.locked(func() {
			if l.unpolledDatagrams < maxDatagrams {
				l.unpolledDatagrams++
				l.report(transport.Datagram, data, nil)
			}
		})
	}
}
