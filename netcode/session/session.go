// Package session joins peers into a game: it gives each a host, a list of
// members, and messages between any two of them.
//
// Members form a tree with the host at its root, and the session repairs the tree
// as they come and go. It reads no clock, and on a simulated network starts no
// goroutine, so a seed replays exactly. A Session belongs to one goroutine.
package session

import (
	crand "crypto/rand"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"github.com/hinterland/hinterland/netcode/session/internal/roster"
	"github.com/hinterland/hinterland/netcode/session/internal/trust"
	"github.com/hinterland/hinterland/netcode/session/internal/wire"
	"github.com/hinterland/hinterland/netcode/transport"
)

// state is a peer's place in the protocol. A Mode is what the game sees of it.
type state uint8

const (
	stopped  state = iota
	seeking        // after Join, until it is admitted
	alone          // pairing: the server of a roster that has nobody else
	hosting        // the server
	attached       // it has a path to the host
	detached       // it has lost that path
)

// Session is one peer.
type Session struct {
	cfg     Config
	id      PeerID
	addr    string
	keys    *trust.Keyring
	random  *rand.ChaCha8
	process wire.Nonce // tells this process from another with the same key

	stretched stretchedCode
	guesses   throttle

	clock                          time.Time     // as last given to Update
	now                            time.Duration // since the first Update, less any stalls
	heartbeatAt, statsAt, searchAt time.Duration

	state     state
	pairs     bool // it was started by Pair
	choice    Choice
	host      PeerID
	roster    *roster.Roster
	self      *roster.Member // nil while stopped or seeking
	hostState *hostState     // while alone or hosting
	outage    outage         // while detached
	search    search
	standbys  []string

	links   []*link
	byID    map[transport.Link]*link
	parent  *link
	joining *link // where our one Join is waiting for its answer
	ended   []*link

	channels map[*roster.Member]*channel
	active   []*channel // those with something to flush
	counter  uint64     // of sealed frames

	advertised     Advert
	mode           Mode // as last reported
	events, spare  []Event
	polled         []transport.Event
	buf            []byte
	sent, received uint64
}

// New returns a stopped session. Start it with Pair, Serve or Join.
func New(cfg Config) (*Session, error) {
	if err := cfg.check(); err != nil {
		return nil, fmt.Errorf("session: %w", err)
	}
	cfg.fillDefaults()
	if cfg.Rand == nil {
		cfg.Rand = crand.Reader
	}
	var seed [64]byte
	if _, err := io.ReadFull(cfg.Rand, seed[:]); err != nil {
		return nil, fmt.Errorf("session: read Rand: %w", err)
	}
	if cfg.Key.private == nil {
		cfg.Key = KeyFrom([32]byte(seed[32:]))
	}
	s := &Session{
		cfg: cfg, id: cfg.Key.ID(), addr: cfg.Transport.Addr(), choice: cfg.OnHostLoss,
		keys: trust.New(cfg.Key.private), random: rand.NewChaCha8([32]byte(seed[:32])),
		roster: &roster.Roster{}, byID: map[transport.Link]*link{}, channels: map[*roster.Member]*channel{},
	}
	s.process, s.guesses = s.nonce(), throttle{}
	return s, nil
}

// Pair looks for others through the Discovery, and joins them or hosts them.
// Like Serve and Join, it first stops whatever was running.
func (s *Session) Pair() error {
	if s.cfg.Discovery == nil {
		return errors.New("session: pairing needs a Discovery")
	}
	s.Stop()
	s.pairs = true
	s.startPairing(nil)
	return nil
}

// Serve makes this peer a dedicated host: it stays one with no clients, and
// never yields to another server.
func (s *Session) Serve() error {
	if s.addr == "" {
		return errors.New("session: a host needs a Transport that listens")
	}
	s.Stop()
	s.becomeHost(wire.Dedicated, Start)
	return nil
}

// Join joins the session of the member at addr. If that is refused, or takes
// five times the Timeout, a ModeChanged event says Stopped and why.
func (s *Session) Join(addr string) error {
	if addr == "" || len(addr) > wire.MaxText {
		return fmt.Errorf("session: the address to join has %d bytes, and needs 1 to %d", len(addr), wire.MaxText)
	}
	s.Stop()
	s.state = seeking
	s.search.joinAddr, s.search.giveUpAt = addr, s.now+s.cfg.joinTimeout()
	s.noteMode(nil)
	return nil
}

// Stop says goodbye and leaves. Messages still [Session.Queued] may be lost.
// The session can be started again.
func (s *Session) Stop() { s.stop(nil) }

func (s *Session) stop(why error) {
	s.closeAll(ErrLeft)
	s.changeRoster(&roster.Roster{}, PeerID{}, End, why)
	s.state, s.pairs, s.hostState, s.search = stopped, false, nil, search{}
	s.noteMode(why)
	s.advertise()
}

// Update does the session's work and returns what has happened since the last
// call, in a slice that is valid until the next. Call it every frame.
func (s *Session) Update(now time.Time) []Event {
	// A stall of our own must not look like everyone else's silence.
	if !s.clock.IsZero() {
		s.now += min(max(now.Sub(s.clock), 0), s.cfg.Timeout/4)
	}
	s.clock = now

	s.polled = s.cfg.Transport.Poll(s.polled[:0])
	for _, ev := range s.polled {
		s.handle(ev)
		s.handleClosed()
	}
	clear(s.polled)
	s.sendHellos()
	if s.now >= s.heartbeatAt {
		s.heartbeatAt = max(s.heartbeatAt+s.cfg.heartbeatEvery(), s.now) // keeps the pace when frames do not divide it
		s.sendHeartbeats()
		s.handleClosed()
	}
	if s.now >= s.searchAt {
		s.searchAt = s.now + s.cfg.round()
		s.reportMissing()
		s.updateHost()
		s.checkHostLoss()
		s.searchRound()
		s.leaveStalledRelay()
		s.handleClosed()
		s.advertise()
	}
	if s.now >= s.statsAt {
		s.statsAt = s.now + s.cfg.statsEvery()
		s.shareStats()
	}
	s.flush()
	s.noteMode(nil)

	clear(s.spare)
	s.events, s.spare = s.spare[:0], s.events
	return s.spare
}

func (s *Session) emit(ev Event) { s.events = append(s.events, ev) }

func (s *Session) noteMode(why error) {
	if mode := s.Mode(); mode != s.mode {
		s.mode = mode
		s.emit(Event{Kind: ModeChanged, Mode: mode, Err: why})
	}
}

func (s *Session) nonce() (n wire.Nonce) {
	_, _ = s.random.Read(n[:]) // it cannot fail
	return n
}

// isServer reports whether this peer writes its roster.
func (s *Session) isServer() bool { return s.state == alone || s.state == hosting }

// hasHostPath reports whether this peer has a path to whoever writes its roster.
func (s *Session) hasHostPath() bool { return s.isServer() || s.state == attached }
