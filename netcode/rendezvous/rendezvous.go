// Package rendezvous is the server at which peers of package webrtc meet. It introduces
// them over WebSocket, tells them their public addresses by STUN, and relays by TURN for
// those who cannot reach each other. It keeps nothing on disk. See docs/internet.md.
package rendezvous

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/coder/websocket"

	"github.com/hinterland/hinterland/netcode/internal/signal"
)

// Config describes a Server. The zero Config only introduces, which is enough on one network.
type Config struct {
	// UDP is the socket for STUN and TURN, which the Server takes over. It is the only
	// port that the relay needs.
	UDP net.PacketConn
	// UDPAddr is the host:port at which players reach that socket. The default is its
	// port, at the host by which each has reached the Server.
	UDPAddr string

	// TURN has the URLs of up to six other servers to name to the peers, such as
	// "turns:turn.example.com:443". TURNSecret is what coturn calls its static-auth-secret.
	TURN       []string
	TURNSecret string

	// ClientIP returns whom a request counts against. The default is its RemoteAddr,
	// which behind a proxy would be everybody.
	ClientIP func(*http.Request) netip.Addr
	Limits   Limits
}

// Server is a rendezvous. As an [http.Handler] it takes WebSocket connections from any origin, at any path.
type Server struct {
	cfg     Config
	relay   *relay // nil without a UDP socket
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	arrivals, dials *rateBySource

	mu      sync.Mutex
	rooms   map[string]*room
	sockets map[netip.Prefix]int
	total   int // of sockets
	closed  bool
}

// New starts a Server. It listens on nothing but Config.UDP: give it to an [http.Server].
func New(cfg Config) (*Server, error) {
	if err := cfg.check(); err != nil {
		return nil, fmt.Errorf("rendezvous: %w", err)
	}
	cfg.Limits.fillDefaults()
	if cfg.ClientIP == nil {
		cfg.ClientIP = remoteIP
	}
	s := &Server{
		cfg: cfg, rooms: map[string]*room{}, sockets: map[netip.Prefix]int{},
		arrivals: newRateBySource(arrivalRate, arrivalBurst), dials: newRateBySource(dialRate, dialBurst),
	}
	if cfg.UDP != nil {
		var err error
		if s.relay, err = newRelay(cfg.UDP, cfg.Limits); err != nil {
			return nil, fmt.Errorf("rendezvous: %w", err)
		}
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	return s, nil
}

// serverURL is the form in RFC 7064 and RFC 7065. Given one server in another, WebRTC makes no link at all.
var serverURL = regexp.MustCompile(`^(stuns?:` + hostAndPort + `|turns?:` + hostAndPort + `(\?transport=(udp|tcp))?)$`)

const hostAndPort = `([\w.-]+|\[[[:xdigit:]:.]+\])(:\d{1,5})?`

func (c *Config) check() error {
	const maxTURN = 6
	if _, _, err := net.SplitHostPort(c.UDPAddr); c.UDPAddr != "" && (err != nil || !signal.IsServer("turn:"+c.UDPAddr)) {
		return fmt.Errorf("the UDP address %.300q is not host:port", c.UDPAddr)
	}
	if i := slices.IndexFunc(c.TURN, func(url string) bool { return !signal.IsServer(url) || !serverURL.MatchString(url) }); i >= 0 {
		return fmt.Errorf("%.300q is not a URL such as turn:example.com:3478", c.TURN[i])
	}
	switch {
	case len(c.TURN) > maxTURN:
		return fmt.Errorf("%d other servers are named, and the limit is %d", len(c.TURN), maxTURN)
	case c.TURNSecret == "" && slices.ContainsFunc(c.TURN, func(url string) bool { return strings.HasPrefix(url, "turn") }):
		return errors.New("another TURN server needs its secret")
	}
	return c.Limits.check()
}

func remoteIP(r *http.Request) netip.Addr {
	addr, _ := netip.ParseAddrPort(r.RemoteAddr) // those that have none count as one
	return addr.Addr()
}

// ServeHTTP serves one peer, for as long as it stays.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A peer proves nothing with cookies, so another site has nothing to gain by connecting.
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return // Accept has answered
	}
	defer socket.CloseNow() //nolint:errcheck // the peer has gone, or has been told to
	source := sourceOf(s.cfg.ClientIP(r))
	if reason := s.admit(source); reason != "" {
		refuse(s.ctx, socket, reason)
		return
	}
	defer s.dismiss(source)
	p := newPeer(s.ctx, socket, source, s.udpAddr(r))
	p.serve(s)
}

func (s *Server) udpAddr(r *http.Request) string {
	if s.relay == nil {
		return ""
	}
	host, _, err := net.SplitHostPort(r.Host)
	if err != nil {
		host = strings.Trim(r.Host, "[]")
	}
	_, port, _ := net.SplitHostPort(s.cfg.UDP.LocalAddr().String())
	return cmp.Or(s.cfg.UDPAddr, net.JoinHostPort(host, port))
}

func (s *Server) admit(source netip.Prefix) signal.Reason {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed, s.total >= s.cfg.Limits.Peers:
		return signal.ServerFull
	case s.sockets[source] >= s.cfg.Limits.PeersPerIP, !s.arrivals.allow(source):
		return signal.TooFast
	}
	s.sockets[source]++
	s.total++
	s.running.Add(1)
	return ""
}

func (s *Server) dismiss(source netip.Prefix) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.total--
	s.sockets[source]--
	if s.sockets[source] == 0 {
		delete(s.sockets, source)
	}
	s.running.Done()
}

// Stats are a Server's figures.
type Stats struct {
	// Rooms and Peers are there now.
	Rooms, Peers int
	// RelayedBytes have passed through the relay, and DroppedBytes were over its limits.
	RelayedBytes, DroppedBytes int64
}

// Stats returns the figures as they stand.
func (s *Server) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	stats := Stats{Rooms: len(s.rooms), Peers: s.total}
	if s.relay != nil {
		stats.RelayedBytes, stats.DroppedBytes = s.relay.relayed.Load(), s.relay.dropped.Load()
	}
	return stats
}

// Close drops every peer and stops the relay. Direct links go on without it.
func (s *Server) Close() error {
	s.mu.Lock()
	again := s.closed
	s.closed = true
	s.mu.Unlock()
	s.stop()
	s.running.Wait()
	if again || s.relay == nil {
		return nil
	}
	return s.relay.turn.Close()
}
