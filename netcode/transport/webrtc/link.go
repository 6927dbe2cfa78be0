package webrtc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hinterland/hinterland/netcode/internal/signal"
	"github.com/hinterland/hinterland/netcode/transport"
)

const (
	maxDatagrams = 256 // waiting for Poll, on one link
	maxSignals   = 160
	statsEvery   = 250 * time.Millisecond
)

// link is one connection, from its introduction on. Its goroutine does all that can block.
type link struct {
	endpoint *Endpoint
	id       transport.Link
	call     string
	signals  chan signal.Message
	opened   chan struct{}
	ctx      context.Context // done once it has had its last event
	cancel   context.CancelFunc
	gone     context.Context // done once the peer can hear no more
	peerGone context.CancelFunc

	ours, theirs signal.Description // its goroutine's alone
	candidates   candidates

	// Guarded by endpoint.mu.
	conn              *conn
	stream            stream
	info              transport.Info
	connected         bool
	announced         bool // Poll has reported it Connected
	ended             bool
	relaySpent        bool
	unpolledDatagrams int
}

// newLink needs e.mu.
func (e *Endpoint) newLink(call, remote string, inbound bool) *link {
	e.lastLink++
	l := &link{
		endpoint: e, id: e.lastLink, call: call, info: transport.Info{Remote: remote, Inbound: inbound},
		signals: make(chan signal.Message, maxSignals), opened: make(chan struct{}),
	}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	l.gone, l.peerGone = context.WithCancel(context.Background())
	e.links[l.id] = l
	return l
}

func (l *link) locked(f func()) {
	l.endpoint.mu.Lock()
	defer l.endpoint.mu.Unlock()
	f()
}

// report needs endpoint.mu.
func (l *link) report(ev transport.Event) {
	if l.ended {
		return
	}
	ev.Link = l.id
	l.endpoint.inbox = append(l.endpoint.inbox, ev)
	if ev.Kind == transport.Disconnected {
		l.ended = true
		l.peerGone()
		l.cancel()
	}
}

// fail needs endpoint.mu. The game never hears of a peer that failed to dial in.
func (l *link) fail(why error) {
	if l.relaySpent && errors.Is(why, ErrNoPath) {
		why = ErrRelayLimit
	}
	switch {
	case l.connected:
		l.report(transport.Event{Kind: transport.Disconnected, Err: fmt.Errorf("%w: %w", transport.ErrTimeout, why)})
	case l.info.Inbound:
		l.disconnect("")
	default:
		l.report(transport.Event{Kind: transport.Disconnected, Err: fmt.Errorf("%w: %w", transport.ErrUnreachable, why)})
	}
}

// disconnect needs endpoint.mu.
func (l *link) disconnect(reason string) {
	delete(l.endpoint.links, l.id)
	if !l.connected {
		l.peerGone()
	} else if !l.ended {
		l.stream.sendGoodbye(reason)
	}
	l.ended = true
	l.cancel()
}

func (l *link) onOpen() { l.locked(l.open) }

// open needs endpoint.mu.
func (l *link) open() {
	if !l.connected && !l.ended {
		l.connected = true
		close(l.opened)
		l.report(transport.Event{Kind: transport.Connected})
	}
}

func (l *link) onData(how transport.Delivery, frame []byte) {
	l.endpoint.mu.Lock()
	defer l.endpoint.mu.Unlock()
	if how == transport.Reliable {
		l.open() // a first message can overtake the news that its channel is open
	}
	if !l.connected {
		return
	}
	ev := l.stream.receive(how, frame)
	switch {
	case ev.Kind == 0, ev.Kind == transport.Datagram && l.unpolledDatagrams >= maxDatagrams:
		return
	case ev.Kind == transport.Datagram:
		l.unpolledDatagrams++
	case ev.Kind == transport.Disconnected:
		l.peerGone() // both may have said goodbye at once
	}
	l.report(ev)
}

func (l *link) onClose() {
	l.locked(func() {
		if l.connected {
			l.report(transport.Event{Kind: transport.Disconnected, Err: transport.ErrTimeout})
		} else {
			l.fail(ErrNoPath)
		}
	})
	l.peerGone()
}

// run serves the link from its first signal to its end.
func (l *link) run() {
	e := l.endpoint
	if err := l.serve(); err != nil {
		l.locked(func() { l.fail(err) })
	}
	// Closing a connection discards what is in flight, so the peer does it on reading our goodbye.
	select {
	case <-l.gone.Done():
	case <-time.After(linger):
	case <-e.ctx.Done():
	}
	select {
	case <-l.opened:
	default:
		l.signal(signal.Message{Kind: signal.End, Reason: signal.Declined})
	}
	if l.conn != nil {
		l.conn.close()
	}
	l.locked(func() { delete(e.calls, l.call) })
}

func (l *link) signal(m signal.Message) {
	m.Call = l.call
	l.endpoint.server.send(m)
}

// serve returns nil if the link has had its last event, or else why it must.
func (l *link) serve() error {
	server := l.endpoint.server
	if !l.info.Inbound {
		if err := server.err(); err != nil {
			return err
		}
		l.signal(signal.Message{Kind: signal.Dial, Peer: l.info.Remote})
	}
	deadline, opened := time.After(dialTimeout), l.opened
	var measure <-chan time.Time
	for {
		var err error
		select {
		case m := <-l.signals:
			err = l.hear(m)
		case <-deadline:
			err = l.whyLate()
		case <-opened:
			deadline, opened, measure = nil, nil, time.Tick(statsEvery)
			err = l.measure()
		case <-measure:
			err = l.measure()
		case <-l.ctx.Done():
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (l *link) whyLate() error {
	switch {
	case l.conn == nil:
		return cmp.Or(l.endpoint.server.err(), ErrNoRendezvous)
	case !l.theirs.Valid():
		return ErrGone
	}
	return ErrNoPath
}

func (l *link) measure() (broken error) {
	stats, ok := l.conn.stats(l.ctx)
	l.locked(func() {
		if ok {
			l.info.RTT, l.info.Packets, l.info.Relayed = stats.rtt, max(l.info.Packets, stats.received), stats.relayed
		}
		broken = l.stream.broken
	})
	return broken
}
