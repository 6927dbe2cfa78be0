// Package quic implements [transport.Transport] on UDP, through quic-go.
//
// Links are encrypted, but certificates are not checked: who is at the other
// end is for package session to prove, using [transport.Info.Binding].
package quic

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	quicgo "github.com/quic-go/quic-go"

	"github.com/hinterland/hinterland/netcode/transport"
)

const (
	// idleTimeout is how long a link outlasts its peer's silence.
	idleTimeout = 10 * time.Second
	// maxQueued is how many bytes of reliable messages may wait on a link, in
	// each direction. Past it Send fails, and a sending peer is made to wait.
	maxQueued = 4 * transport.MaxMessage
	// maxInbound is how many peers may have dialled in at once, counting those
	// still shaking hands. Any more are refused.
	maxInbound = 1024
	// maxLinks also counts links that have ended since the last Poll, and so
	// bounds the inbox of a game that has stalled. Past it no peer can dial in.
	maxLinks = 2 * maxInbound

	linger      = 2 * time.Second // for a goodbye to get through
	closeLinger = 500 * time.Millisecond
)

// Endpoint is a QUIC [transport.Transport]. docs/transport.md gives its limits.
type Endpoint struct {
	socket   *quicgo.Transport // nil on a client, whose links have a socket each
	listener *quicgo.Listener
	ctx      context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup
	inbound  atomic.Int32

	mu       sync.Mutex // guards the rest, and each link's queues; never held across I/O
	links    map[transport.Link]*link
	lastLink transport.Link
	inbox    []transport.Event
	closed   bool
}

var _ transport.Transport = (*Endpoint)(nil)

// NewClient returns an endpoint that dials but does not listen.
func NewClient() *Endpoint {
	e := &Endpoint{links: map[transport.Link]*link{}}
	e.ctx, e.stop = context.WithCancel(context.Background())
	return e
}

// Listen returns an endpoint that accepts links at a UDP address and dials from
// it. "127.0.0.1:0" is a free port on loopback; ":7777" is open to the network.
func Listen(addr string) (*Endpoint, error) {
	if addr == "" {
		return nil, errors.New("listen: the address is empty; give host:port")
	}
	conn, err := net.ListenPacket("udp", addr)
	if err != nil {
		return nil, fmt.Errorf("listen on %q: %w", addr, err)
	}
	return Serve(conn)
}

// Serve is [Listen] on a socket of the caller's, which the endpoint takes over.
func Serve(conn net.PacketConn) (*Endpoint, error) {
	e := NewClient()
	if err := e.listen(conn); err != nil {
		e.stop()
		return nil, errors.Join(fmt.Errorf("listen on %s: %w", conn.LocalAddr(), err), conn.Close())
	}
	e.running.Go(e.accept)
	return e, nil
}

// Addr implements [transport.Transport].
func (e *Endpoint) Addr() string {
	if e.socket == nil {
		return ""
	}
	return e.socket.Conn.LocalAddr().String()
}

// Dial implements [transport.Transport]. The address is host:port.
func (e *Endpoint) Dial(addr string) transport.Link {
	e.mu.Lock()
	defer e.mu.Unlock()
	l := e.newLink()
	if e.closed {
		l.report(transport.Disconnected, nil, fmt.Errorf("dial %q: %w: %w", addr, transport.ErrUnreachable, net.ErrClosed))
	} else {
		e.running.Go(func() { e.dial(l, addr) })
	}
	return l.id
}

// Send implements [transport.Transport].
func (e *Endpoint) Send(id transport.Link, how transport.Delivery, data []byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	l := e.links[id]
	if l == nil || !l.announced {
		return transport.ErrNoLink
	}
	if err := how.Check(len(data)); err != nil {
		return err
	}
	if how == transport.Reliable {
		return l.queueMessage(data)
	}
	l.queueDatagram(data)
	return nil
}

// Poll implements [transport.Transport].
func (e *Endpoint) Poll(events []transport.Event) []transport.Event {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, ev := range e.inbox {
		l := e.links[ev.Link]
		if l == nil {
			continue
		}
		switch ev.Kind {
		case transport.Connected:
			l.announced = true
		case transport.Message:
			l.unpolledBytes -= len(ev.Data) + messageCost
			wake(l.polled)
		case transport.Datagram:
			l.unpolledDatagrams--
		case transport.Disconnected:
			delete(e.links, ev.Link)
		}
		l.info.Received += uint64(len(ev.Data))
		events = append(events, ev)
	}
	clear(e.inbox)
	e.inbox = e.inbox[:0]
	return events
}

// Info implements [transport.Transport].
func (e *Endpoint) Info(id transport.Link) (transport.Info, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	l := e.links[id]
	if l == nil || !l.announced {
		return transport.Info{}, false
	}
	info, stats := l.info, l.conn.ConnectionStats()
	info.RTT, info.Window, info.Packets = stats.SmoothedRTT, int(stats.CongestionWindow), stats.PacketsReceived
	return info, true
}

// Disconnect implements [transport.Transport].
func (e *Endpoint) Disconnect(id transport.Link, reason string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if l := e.links[id]; l != nil {
		l.disconnect(reason)
	}
}

// Close implements [transport.Transport]. It gives peers half a second to take
// their last messages, and leaves no goroutine behind.
func (e *Endpoint) Close() error {
	e.mu.Lock()
	again := e.closed
	e.closed, e.inbox = true, nil
	for _, l := range e.links {
		l.disconnect("shut down")
	}
	e.mu.Unlock()
	if again {
		return nil
	}
	var err error
	if e.listener != nil {
		err = e.listener.Close()
	}
	deadline := time.AfterFunc(closeLinger, e.stop)
	e.running.Wait()
	deadline.Stop()
	e.stop()
	if e.socket != nil {
		err = errors.Join(err, closeSocket(e.socket))
	}
	return err
}
