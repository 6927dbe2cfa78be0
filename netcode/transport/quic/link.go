package quic

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	quicgo "github.com/quic-go/quic-go"

	"github.com/hinterland/hinterland/netcode/transport"
)

// link is one connection. The game's goroutine touches only its queues, and
// the pumps move data between those and the network.
type link struct {
	endpoint *Endpoint
	id       transport.Link
	ctx      context.Context // done once the game has disconnected it
	cancel   context.CancelFunc

	// Each wakes one pump.
	messagesWaiting, datagramsWaiting, polled chan struct{}

	// Guarded by endpoint.mu.
	conn              *quicgo.Conn
	info              transport.Info
	announced         bool // Poll has reported it Connected
	ended             bool // it has had its last event
	closeReason       string
	frames            []byte
	datagrams         []datagram
	unpolledBytes     int
	unpolledDatagrams int
}

// newLink needs e.mu.
func (e *Endpoint) newLink() *link {
	e.lastLink++
	l := &link{
		endpoint: e, id: e.lastLink,
		messagesWaiting: make(chan struct{}, 1), datagramsWaiting: make(chan struct{}, 1), polled: make(chan struct{}, 1),
	}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	e.links[l.id] = l
	return l
}

// report needs endpoint.mu.
func (l *link) report(kind transport.EventKind, data []byte, err error) {
	if !l.ended {
		l.endpoint.inbox = append(l.endpoint.inbox, transport.Event{Kind: kind, Link: l.id, Data: data, Err: err})
		l.ended = kind == transport.Disconnected
	}
}

// disconnect needs endpoint.mu.
func (l *link) disconnect(reason string) {
	delete(l.endpoint.links, l.id)
	l.ended, l.closeReason = true, reason[:min(len(reason), transport.MaxReason)]
	l.frames = appendFrame(l.frames, goodbyeFrame, []byte(l.closeReason))
	wake(l.messagesWaiting)
	l.cancel()
}

func (l *link) end(err error) {
	l.locked(func() { l.report(transport.Disconnected, nil, err) })
	l.cancel()
}

func (l *link) locked(f func()) {
	l.endpoint.mu.Lock()
	defer l.endpoint.mu.Unlock()
	f()
}

// run serves a connection until it ends.
func (l *link) run(conn *quicgo.Conn) {
	state := conn.ConnectionState()
	binding, err := state.TLS.ExportKeyingMaterial("EXPORTER-hinterland-link", nil, 32)
	if err != nil {
		l.end(err)
		_ = conn.CloseWithError(0, "no key to bind to") // it fails only if already closed
		return
	}
	l.locked(func() {
		l.conn, l.info.Remote, l.info.Binding = conn, conn.RemoteAddr().String(), binding
		l.report(transport.Connected, nil, nil)
	})

	// Only readMessages reports a lost connection, so that the news cannot
	// overtake the messages before it. The others report a peer's misconduct.
	failed := make(chan error, 3)
	var pumps sync.WaitGroup
	pumps.Go(func() { failed <- translateError(l.readMessages()) })
	pumps.Go(func() { l.readDatagrams(failed) })
	pumps.Go(func() { l.writeMessages(failed) })
	pumps.Go(l.writeDatagrams)

	var reason string
	select {
	case err := <-failed:
		l.end(err)
		reason = err.Error()
	case <-l.ctx.Done():
		// Closing a connection discards what is in flight, so the peer does it
		// on reading our goodbye.
		select {
		case <-failed:
		case <-time.After(linger):
		case <-l.endpoint.ctx.Done():
		}
		l.locked(func() { reason = l.closeReason })
	}
	_ = conn.CloseWithError(0, reason[:min(len(reason), transport.MaxReason)]) // as above
	pumps.Wait()
}

// translateError turns an error of quic-go into one of package transport.
func translateError(err error) error {
	if closed, ok := errors.AsType[*quicgo.ApplicationError](err); ok {
		return &transport.ClosedError{Reason: closed.ErrorMessage[:min(len(closed.ErrorMessage), transport.MaxReason)]}
	}
	if broken, ok := errors.AsType[*quicgo.TransportError](err); ok {
		// Its text may be the peer's, so only the code is passed on.
		switch broken.ErrorCode {
		case quicgo.NoError, quicgo.InternalError, quicgo.ConnectionRefused, quicgo.ApplicationErrorErrorCode, quicgo.NoViablePathError:
			// Nobody misbehaved, so dialling again may work.
			return fmt.Errorf("%w: QUIC error %s", transport.ErrTimeout, broken.ErrorCode)
		default:
			return fmt.Errorf("%w: QUIC error %s", transport.ErrMalformed, broken.ErrorCode)
		}
	}
	_, reset := errors.AsType[*quicgo.StreamError](err)
	_, goodbye := errors.AsType[*transport.ClosedError](err)
	switch {
	case goodbye, errors.Is(err, transport.ErrMalformed):
		return err
	case reset, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%w: its stream ended without a goodbye", transport.ErrMalformed)
	}
	return fmt.Errorf("%w: %w", transport.ErrTimeout, err)
}

func wake(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
