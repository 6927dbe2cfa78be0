package webrtc

import (
	"slices"
	"sync"

	"github.com/hinterland/hinterland/netcode/internal/signal"
)

// hear takes a link's introduction a step further. What comes out of turn is ignored:
// above all a second description, which could change the certificate behind the binding.
func (l *link) hear(m signal.Message) error {
	switch {
	case m.Kind == signal.End:
		return l.hearEnd(m.Reason)
	case m.Kind == signal.Introduce && l.conn == nil:
		return l.begin(m.Servers)
	case m.Kind == signal.Describe && l.conn != nil && !l.theirs.Valid():
		return l.accept(m.Description)
	case m.Kind == signal.Candidate && l.theirs.Valid():
		_ = l.conn.addCandidate(l.ctx, m.Candidate) // another may do
	}
	return nil
}

// hearEnd lets the rendezvous end a link that has formed only if that depends on its relay.
func (l *link) hearEnd(reason signal.Reason) (err error) {
	l.locked(func() {
		switch {
		case reason == signal.RelaySpent && !l.connected:
			l.relaySpent = true // a direct way may yet be found
		case !l.connected, reason == signal.RelaySpent && l.info.Relayed:
			err = errorFor(reason)
		}
	})
	return err
}

func (l *link) begin(servers []signal.Server) error {
	e := l.endpoint
	for _, own := range e.cfg.ICEServers {
		servers = append(slices.Clip(servers), signal.Server(own))
	}
	c, err := newConn(connOptions{
		servers: servers, relayOnly: e.cfg.RelayOnly, loopback: e.loopback,
		onCandidate: func(found string) { l.candidates.add(l, found) }, onOpen: l.onOpen, onData: l.onData, onClose: l.onClose,
	})
	if err != nil {
		return err
	}
	l.locked(func() { l.conn, l.stream.channels = c, c })
	if l.info.Inbound {
		return nil
	}
	if err := l.describe(offer); err != nil {
		return err
	}
	l.sendDescription()
	return nil
}

// accept takes the other end's description. The binding is set before the link can open.
func (l *link) accept(theirs signal.Description) error {
	l.theirs = theirs
	if !l.info.Inbound {
		l.locked(func() { l.info.Binding = binding(l.ours, theirs) })
		return l.conn.accept(l.ctx, answer, writeSDP(answer, theirs))
	}
	if err := l.conn.accept(l.ctx, offer, writeSDP(offer, theirs)); err != nil {
		return err
	}
	if err := l.describe(answer); err != nil {
		return err
	}
	l.locked(func() { l.info.Binding = binding(theirs, l.ours) })
	l.sendDescription()
	return nil
}

func (l *link) describe(kind sdpType) error {
	sdp, err := l.conn.describe(l.ctx, kind)
	if err == nil {
		l.ours, err = readSDP(sdp)
	}
	return err
}

func (l *link) sendDescription() {
	l.signal(signal.Message{Kind: signal.Describe, Description: l.ours})
	l.candidates.release(l)
}

// candidates holds back this end's candidates until its description has been sent.
type candidates struct {
	mu       sync.Mutex
	waiting  []string
	released bool
}

func (c *candidates) add(l *link, found string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.released {
		l.signal(signal.Message{Kind: signal.Candidate, Candidate: found})
	} else {
		c.waiting = append(c.waiting, found)
	}
}

func (c *candidates) release(l *link) {
	c.mu.Lock()
	waiting := c.waiting
	c.waiting, c.released = nil, true
	c.mu.Unlock()
	for _, found := range waiting {
		c.add(l, found)
	}
}
