package rendezvous

import (
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pion/turn/v5"
	"golang.org/x/time/rate"

	"github.com/hinterland/hinterland/netcode/internal/signal"
)

const (
	// callTime is how long two peers have to make their link.
	callTime = 30 * time.Second
	// otherTURNTime is how long a password for another server lasts, and so a link through it.
	otherTURNTime = 24 * time.Hour
)

// room is the peers that have one join code. Server.mu guards its peers and calls.
type room struct {
	name  string
	peers []*peer // in the order they came
	calls map[string]*call

	rate    *rate.Limiter
	relayed atomic.Int64
}

// call is an introduction that is under way.
type call struct {
	ends     [2]*peer
	started  time.Time
	messages int
}

func (r *room) find(addr string) *peer {
	if i := slices.IndexFunc(r.peers, func(p *peer) bool { return p.addr == addr }); i >= 0 {
		return r.peers[i]
	}
	return nil
}

// enter welcomes a peer to a room, or says why not. One that is there already has lost its
// old connection without our knowing, and keeps its place.
func (s *Server) enter(p *peer, name, addr string) signal.Reason {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, limits := s.rooms[name], &s.cfg.Limits
	if r == nil {
		if len(s.rooms) >= limits.Rooms {
			return signal.ServerFull
		}
		r = &room{name: name, calls: map[string]*call{}, rate: byteRate(limits.RoomRate)}
		s.rooms[name] = r
	}
	switch old := r.find(addr); {
	case old != nil:
		old.send(signal.Message{Kind: signal.Refuse, Reason: signal.Replaced})
		r.peers[slices.Index(r.peers, old)] = p
	case len(r.peers) >= limits.PeersPerRoom:
		return signal.RoomFull
	default:
		r.peers = append(r.peers, p)
	}
	p.addr, p.room = addr, r
	welcome := signal.Message{Kind: signal.Welcome}
	for _, other := range r.peers {
		if other != p {
			welcome.Peers = append(welcome.Peers, other.addr)
		}
	}
	p.send(welcome)
	return ""
}

func (s *Server) leave(p *peer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := p.room
	r.peers = slices.DeleteFunc(r.peers, func(other *peer) bool { return other == p })
	maps.DeleteFunc(r.calls, func(_ string, c *call) bool { return slices.Contains(c.ends[:], p) })
	if len(r.peers) == 0 && s.rooms[r.name] == r {
		delete(s.rooms, r.name)
	}
}

// introduce tells two peers of one room about each other, and about the servers that can help them.
func (s *Server) introduce(from *peer, id, addr string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := from.room
	maps.DeleteFunc(r.calls, func(_ string, c *call) bool { return time.Since(c.started) > callTime })
	end := func(reason signal.Reason) { from.send(signal.Message{Kind: signal.End, Call: id, Reason: reason}) }
	to := r.find(addr)
	switch {
	case r.calls[id] != nil, !s.dials.allow(from.source):
		end(signal.TooFast)
		return
	case to == nil, to == from:
		end(signal.Absent)
		return
	}
	c := &call{ends: [2]*peer{from, to}, started: time.Now()}
	r.calls[id] = c
	var passes [2]*pass
	if s.relay != nil {
		passes = s.relay.admit(r, from.source, func() { s.tellSpent(r, id, from.addr, to.addr) })
	}
	for i, p := range c.ends {
		p.send(signal.Message{Kind: signal.Introduce, Call: id, Peer: c.ends[1-i].addr, Inbound: p == to, Servers: s.serversFor(p, passes[i], id)})
	}
}

func (s *Server) serversFor(p *peer, relay *pass, call string) (servers []signal.Server) {
	if p.udpAddr != "" {
		servers = append(servers, signal.Server{URL: "stun:" + p.udpAddr})
	}
	if relay != nil {
		servers = append(servers, signal.Server{URL: "turn:" + p.udpAddr + "?transport=udp", Username: relay.username, Password: relay.password})
	}
	for _, url := range s.cfg.TURN {
		other := signal.Server{URL: url}
		if strings.HasPrefix(url, "turn") {
			other.Username, other.Password, _ = turn.GenerateLongTermTURNRESTCredentials(s.cfg.TURNSecret, call, otherTURNTime) // hashing cannot fail
		}
		servers = append(servers, other)
	}
	return servers
}

// passOn gives a message to the other end of its call, if that is still on.
func (s *Server) passOn(from *peer, m signal.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := from.room.calls[m.Call]
	if c == nil || !slices.Contains(c.ends[:], from) || c.messages >= maxCallMessages {
		return
	}
	c.messages++
	if m.Kind == signal.End {
		m.Reason = signal.Declined // the other reasons are the server's to give
		delete(from.room.calls, m.Call)
	}
	c.ends[1-slices.Index(c.ends[:], from)].send(m)
}

// tellSpent tells the ends of a link why its relay has stopped.
func (s *Server) tellSpent(r *room, call string, addrs ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, addr := range addrs {
		if p := r.find(addr); p != nil {
			p.send(signal.Message{Kind: signal.End, Call: call, Reason: signal.RelaySpent})
		}
	}
}
