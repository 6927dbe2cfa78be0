// Package webrtc implements [transport.Transport] on WebRTC's data channels, for play across
// the internet and in a browser. It uses pion natively, and on js/wasm the browser's own.
//
// Peers meet in a room of a rendezvous (package rendezvous), and then talk directly if
// their routers allow, or else through its relay. Links are encrypted end to end. Who is at
// the other end is for package session to prove, using [transport.Info.Binding].
package webrtc

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/hinterland/hinterland/netcode/internal/signal"
	"github.com/hinterland/hinterland/netcode/transport"
)

// SessionTimeout is the Timeout to give a session on this transport. With the default, a session
// gives up on a link before a slow one has formed, and cannot say why it failed.
const SessionTimeout = 6 * time.Second

const (
	// dialTimeout is how long a link may take to form.
	dialTimeout = 10 * time.Second
	// maxForming is how many peers may be dialling in at once, and maxLinks how many links
	// there may be for another to do so. Any more are declined.
	maxForming, maxLinks = 32, 320

	linger      = 2 * time.Second // for a goodbye to get through
	closeLinger = 500 * time.Millisecond
)

// Config describes an endpoint. Rendezvous and Room are needed.
type Config struct {
	// Rendezvous is the server's URL: https or wss, or on a network that you trust http or ws.
	Rendezvous string
	// Room says whom to meet there. Use session.Room, which hides the join code.
	Room [32]byte
	// Identity is a secret that keeps this peer's address in a room the same from run to run, so
	// that guests find a host that has restarted. The text of a session.Key will do. It is
	// never sent. If it is empty, the address is random.
	Identity []byte

	// ICEServers are the game's own, used besides those that the rendezvous names.
	ICEServers []ICEServer
	// RelayOnly makes no direct links, so that other players do not learn this one's IP address.
	RelayOnly bool
}

// ICEServer is a STUN or TURN server. One for TURN needs a Username and a Password.
type ICEServer struct {
	// URL is like "stun:example.com:3478" or "turns:example.com:443".
	URL                string
	Username, Password string
}

// check asks WebRTC itself, since one server that it refuses would keep every link from forming.
func (s ICEServer) check() error {
	if strings.HasPrefix(s.URL, "turn") && (s.Username == "" || s.Password == "") {
		return errors.New("needs a username and a password")
	}
	c, err := newConn(connOptions{servers: []signal.Server{signal.Server(s)}, onClose: func() {}})
	if err != nil {
		return fmt.Errorf("needs a URL such as turn:example.com:3478: %w", err)
	}
	c.close()
	return nil
}

// Endpoint is a WebRTC [transport.Transport]. Its addresses mean something only within its room.
type Endpoint struct {
	cfg      Config
	addr     string
	others   []string
	server   *signaller
	loopback bool // the rendezvous is on this machine, so the links are too
	ctx      context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup

	mu       sync.Mutex // guards the rest, and each link's state; never held across I/O
	links    map[transport.Link]*link
	calls    map[string]*link
	lastLink transport.Link
	inbox    []transport.Event
	closed   bool
}

var _ transport.Transport = (*Endpoint)(nil)

// Listen blocks until it has entered its room. If the rendezvous is lost later, direct links
// go on, and the endpoint keeps trying to return.
func Listen(ctx context.Context, cfg Config) (*Endpoint, error) {
	at, err := socketURL(cfg.Rendezvous)
	if err != nil {
		return nil, err
	}
	if err := checkPlatform(at); err != nil {
		return nil, err
	}
	for i, s := range cfg.ICEServers {
		if err := s.check(); err != nil {
			return nil, fmt.Errorf("ICEServers[%d] %w", i, err)
		}
	}
	hello := signal.Message{Kind: signal.Hello, Version: signal.Version, Room: hex.EncodeToString(cfg.Room[:]), Token: token(cfg)}
	e := &Endpoint{
		cfg: cfg, addr: signal.AddrOf(hello.Token), server: &signaller{url: at.String(), hello: hello}, loopback: isLoopback(at),
		links: map[transport.Link]*link{}, calls: map[string]*link{},
	}
	if e.others, err = e.server.connect(ctx); err != nil {
		return nil, fmt.Errorf("%.300s: %w", at.Host, err)
	}
	e.ctx, e.stop = context.WithCancel(context.Background())
	go e.server.run(e.ctx, e.hear)
	return e, nil
}

// token differs from room to room, so that a rendezvous cannot follow a player by it.
func token(cfg Config) string {
	if len(cfg.Identity) == 0 {
		return randomHex(sha256.Size)
	}
	mac := hmac.New(sha256.New, cfg.Identity)
	mac.Write(append([]byte("hinterland token\x00"), cfg.Room[:]...))
	return hex.EncodeToString(mac.Sum(nil))
}

func randomHex(bytes int) string {
	b := make([]byte, bytes)
	rand.Read(b)
	return hex.EncodeToString(b)
}

// FirstPeer returns the address to join: that of the peer who had been in the room longest when
// this one came. It fails with [ErrRoomEmpty] if the room was empty.
func (e *Endpoint) FirstPeer() (string, error) {
	if len(e.others) == 0 {
		return "", ErrRoomEmpty
	}
	return e.others[0], nil
}

// Err returns why the rendezvous is out of reach, or nil while it is not. Until it is
// back, no new link can be made. Any goroutine may call it.
func (e *Endpoint) Err() error { return e.server.err() }

// Addr implements [transport.Transport].
func (e *Endpoint) Addr() string { return e.addr }

// Dial implements [transport.Transport]. It fails with ErrUnreachable and one of this package's errors.
func (e *Endpoint) Dial(addr string) transport.Link {
	e.mu.Lock()
	defer e.mu.Unlock()
	l := e.newLink(randomHex(16), addr, false)
	switch {
	case e.closed:
		l.fail(net.ErrClosed)
	case !signal.IsAddr(addr):
		l.fail(fmt.Errorf("%.40q is not the address of a peer at a rendezvous", addr))
	default:
		e.start(l)
	}
	return l.id
}

// start needs mu.
func (e *Endpoint) start(l *link) {
	e.calls[l.call] = l
	e.running.Go(l.run)
}

// hear takes a message from the rendezvous.
func (e *Endpoint) hear(m signal.Message) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.calls[m.Call] == nil && m.Kind == signal.Introduce && m.Inbound {
		if !e.hasRoom() {
			e.server.send(signal.Message{Kind: signal.End, Call: m.Call, Reason: signal.Declined})
			return
		}
		e.start(e.newLink(m.Call, m.Peer, true))
	}
	if l := e.calls[m.Call]; l != nil {
		select {
		case l.signals <- m:
		default: // more than an introduction can need
		}
	}
}

// hasRoom needs mu.
func (e *Endpoint) hasRoom() bool {
	forming := 0
	for _, l := range e.calls {
		if l.info.Inbound && !l.connected {
			forming++
		}
	}
	return !e.closed && forming < maxForming && len(e.links) < maxLinks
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
	if how == transport.Unreliable {
		l.stream.sendDatagram(data)
	} else if err := l.stream.sendMessage(data); err != nil {
		return err
	}
	l.info.Sent += uint64(len(data))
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
			l.stream.polled(len(ev.Data))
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

// Info implements [transport.Transport]. It leaves Window zero, since a browser does not tell it.
func (e *Endpoint) Info(id transport.Link) (transport.Info, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	l := e.links[id]
	if l == nil || !l.announced {
		return transport.Info{}, false
	}
	info := l.info
	info.Queued = l.conn.buffered(transport.Reliable)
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

// Close implements [transport.Transport]. It gives peers half a second to take their last messages.
func (e *Endpoint) Close() error {
	e.mu.Lock()
	e.closed, e.inbox = true, nil
	for _, l := range e.links {
		l.disconnect("shut down")
	}
	e.mu.Unlock()
	deadline := time.AfterFunc(closeLinger, e.stop)
	e.running.Wait()
	deadline.Stop()
	e.stop()
	return nil
}
