package rendezvous

import (
	"context"
	"errors"
	"net/netip"
	"sync"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/hinterland/hinterland/netcode/internal/signal"
)

const outboxSize = 512

// peer is one WebSocket connection.
type peer struct {
	socket  *websocket.Conn
	source  netip.Prefix
	udpAddr string // where it reaches the relay
	ctx     context.Context
	drop    context.CancelFunc
	outbox  chan signal.Message

	// Set as it enters a room.
	addr string
	room *room
}

func newPeer(ctx context.Context, socket *websocket.Conn, source netip.Prefix, udpAddr string) *peer {
	p := &peer{socket: socket, source: source, udpAddr: udpAddr, outbox: make(chan signal.Message, outboxSize)}
	p.ctx, p.drop = context.WithCancel(ctx)
	return p
}

// send does not wait. A peer that has stopped reading is dropped.
func (p *peer) send(m signal.Message) {
	select {
	case p.outbox <- m:
	default:
		p.drop()
	}
}

// refuse gives a peer the reason, and time to read it: closing a socket with unread data would reset it.
func refuse(ctx context.Context, socket *websocket.Conn, reason signal.Reason) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	err := signal.Write(ctx, socket, signal.Message{Kind: signal.Refuse, Reason: reason})
	for err == nil {
		_, err = signal.Read(ctx, socket)
	}
}

func (p *peer) serve(s *Server) {
	var pumps sync.WaitGroup
	defer pumps.Wait()
	defer p.drop()
	reason := p.greet(s)
	if p.room != nil {
		pumps.Go(p.write)
		pumps.Go(p.beat)
		reason = p.read(s)
		s.leave(p)
	}
	if reason != "" {
		refuse(p.ctx, p.socket, reason)
	}
}

func (p *peer) greet(s *Server) signal.Reason {
	ctx, cancel := context.WithTimeout(p.ctx, signal.BeatEvery)
	defer cancel()
	switch m, err := signal.Read(ctx, p.socket); {
	case err != nil, m.Kind != signal.Hello:
		return signal.Malformed
	case m.Version != signal.Version:
		return signal.OtherVersion
	default:
		return s.enter(p, m.Room, signal.AddrOf(m.Token))
	}
}

// read returns why the peer must go, or "" if it has gone.
func (p *peer) read(s *Server) signal.Reason {
	limit := rate.NewLimiter(messageRate, messageBurst)
	for {
		m, err := signal.Read(p.ctx, p.socket)
		switch {
		case errors.Is(err, signal.ErrMalformed):
			return signal.Malformed
		case err != nil, m.Kind == signal.Refuse: // which is how a page leaves
			return ""
		case !limit.Allow():
			return signal.TooFast
		case m.Kind == signal.Dial:
			s.introduce(p, m.Call, m.Peer)
		case m.Kind == signal.Describe, m.Kind == signal.Candidate, m.Kind == signal.End:
			s.passOn(p, m)
		default:
			return signal.Malformed
		}
	}
}

func (p *peer) write() {
	defer p.drop()
	for {
		select {
		case m := <-p.outbox:
			if signal.Write(p.ctx, p.socket, m) != nil || m.Kind == signal.Refuse {
				return
			}
		case <-p.ctx.Done():
			return
		}
	}
}

// beat lets each end find that the other has vanished. A page cannot see pings, so it needs a message too.
func (p *peer) beat() {
	defer p.drop()
	for {
		select {
		case <-time.After(signal.BeatEvery):
		case <-p.ctx.Done():
			return
		}
		p.send(signal.Message{Kind: signal.Beat})
		ctx, cancel := context.WithTimeout(p.ctx, 2*signal.BeatEvery)
		err := p.socket.Ping(ctx)
		cancel()
		if err != nil {
			return
		}
	}
}
