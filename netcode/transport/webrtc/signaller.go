package webrtc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/hinterland/hinterland/netcode/internal/signal"
)

const (
	connectTimeout = 10 * time.Second
	// The wait before trying a lost rendezvous again doubles from one to the other.
	firstRetry, lastRetry = 250 * time.Millisecond, 8 * time.Second
	outboxSize            = 1024
)

// signaller keeps an endpoint in its room.
type signaller struct {
	url   string
	hello signal.Message

	mu     sync.Mutex
	socket *websocket.Conn
	outbox chan signal.Message
	lost   error // nil while it is connected
}

func socketURL(text string) (*url.URL, error) {
	if u, err := url.Parse(text); err == nil && u.Hostname() != "" {
		u.Scheme = map[string]string{"http": "ws", "https": "wss", "ws": "ws", "wss": "wss"}[u.Scheme]
		u.Fragment = ""
		if u.Scheme != "" {
			return u, nil
		}
	}
	return nil, fmt.Errorf("the rendezvous %.300q should look like https://play.example.com", text)
}

func isLoopback(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname())
	return ip.IsLoopback() || u.Hostname() == "localhost"
}

// connect enters the room, and returns who is there.
func (s *signaller) connect(ctx context.Context) (others []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	socket, _, err := websocket.Dial(ctx, s.url, nil)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrNoRendezvous, quotedError{err})
	}
	_ = signal.Write(ctx, socket, s.hello) // if that fails, the server may still have said why
	m, err := read(ctx, socket)
	if err != nil || m.Kind != signal.Welcome {
		hangUp(socket)
		return nil, cmp.Or(err, ErrVersion)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.socket, s.outbox, s.lost = socket, make(chan signal.Message, outboxSize), nil
	return m.Peers, nil
}

// quotedError is safe to print, though it may hold a server's own text.
type quotedError struct{ error }

func (q quotedError) Error() string { return fmt.Sprintf("%.300q", q.error.Error()) }
func (q quotedError) Unwrap() error { return q.error }

// read returns the next message, or a refusal as an error.
func read(ctx context.Context, socket *websocket.Conn) (signal.Message, error) {
	ctx, cancel := context.WithTimeout(ctx, 4*signal.BeatEvery)
	defer cancel()
	m, err := signal.Read(ctx, socket)
	switch {
	case errors.Is(err, signal.ErrMalformed):
		return m, fmt.Errorf("%w (%w)", ErrVersion, err)
	case err != nil:
		return m, fmt.Errorf("%w (%w)", ErrNoRendezvous, quotedError{err})
	case m.Kind == signal.Refuse:
		return m, errorFor(m.Reason)
	}
	return m, nil
}

// run passes on what the server says until ctx ends, and returns to the room whenever it can.
func (s *signaller) run(ctx context.Context, hear func(signal.Message)) {
	err := s.serve(ctx, hear)
	for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
		s.mu.Lock()
		s.lost = err
		s.mu.Unlock()
		if errors.Is(err, ErrReplaced) { // or the two would take turns for ever
			return
		}
		select {
		case <-time.After(wait + rand.N(wait)):
		case <-ctx.Done():
			return
		}
		if _, err = s.connect(ctx); err == nil {
			err, wait = s.serve(ctx, hear), firstRetry
		}
	}
}

// serve returns why the present connection has ended.
func (s *signaller) serve(ctx context.Context, hear func(signal.Message)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	socket, outbox := s.socket, s.outbox // only this goroutine changes them
	go func() {
		defer hangUp(socket)
		for {
			select {
			case m := <-outbox:
				if signal.Write(ctx, socket, m) != nil {
					return
				}
			case <-ctx.Done():
				return
			}
		}
	}()
	for {
		m, err := read(ctx, socket)
		if err != nil {
			return err
		}
		hear(m)
	}
}

// send does not wait. If the message is lost, its call times out.
func (s *signaller) send(m signal.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case s.outbox <- m:
	default:
	}
}

func (s *signaller) err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lost
}
