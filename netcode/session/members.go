package session

import (
	"cmp"
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode/session/internal/roster"
	"github.com/hinterland/hinterland/netcode/session/internal/wire"
)

// Member is a peer in the session, and its place in the tree.
type Member struct {
	ID   PeerID
	Name string
	// Addr is where it can be dialled, or "".
	Addr string
	// Parent is zero for the host, and while the member's link is lost.
	Parent PeerID
	// Depth is how many links are between it and the host, or -1 while it has no path.
	Depth int
	Mode  Mode
	// RTT is the round trip to its parent. Sent and Received count bytes on all
	// its links, including what it forwards. Other members' figures are renewed
	// about once a second.
	RTT            time.Duration
	Sent, Received uint64
	// Busy is set from a [Busy] event until [Resumed].
	Busy bool
	// Route is how this peer's own link reaches it.
	Route Route
}

// Route is the way that a link takes.
type Route uint8

// The routes.
const (
	NoLink  Route = iota // this peer itself, or a member that it reaches through others
	Direct               // from one machine to the other
	Relayed              // by way of a server: see [transport.Info]
)

// String names the route.
func (r Route) String() string { return nameOf(r, "no link", "direct", "relayed") }

// ID returns this peer's ID.
func (s *Session) ID() PeerID { return s.id }

// Host returns the host, even while it is lost, or zero if there is none.
func (s *Session) Host() PeerID { return s.host }

// Mode returns this peer's mode.
func (s *Session) Mode() Mode {
	switch s.state {
	case stopped:
		return Stopped
	case seeking, alone:
		return Pairing
	}
	return modeOf(s.self)
}

func modeOf(m *roster.Member) Mode {
	switch {
	case m.Serial == roster.ServerSerial:
		return Server
	case m.Children > 0, m.FanOut > 0 && m.Up != nil && m.Up.Full():
		return Relay
	}
	return Client
}

// Members returns everyone, this peer included: the host and then the rest in
// the order they came. It is empty while there is no host.
func (s *Session) Members() []Member {
	if s.host.IsZero() {
		return nil
	}
	members := make([]Member, len(s.roster.Members))
	for i, m := range s.roster.Members {
		members[i] = s.describe(m)
	}
	return members
}

// Member returns one of the Members.
func (s *Session) Member(id PeerID) (Member, bool) {
	m := s.roster.ByID(id)
	if m == nil || s.host.IsZero() {
		return Member{}, false
	}
	return s.describe(m), true
}

func (s *Session) describe(m *roster.Member) Member {
	d := Member{
		ID: m.ID, Name: m.Name, Addr: m.Addr, Depth: -1, Mode: modeOf(m), Busy: m.Stats.Busy,
		RTT: time.Duration(m.Stats.Micros) * time.Microsecond, Sent: m.Stats.Sent, Received: m.Stats.Received,
	}
	if m.Up != nil {
		d.Parent = m.Up.ID
	}
	if m.Rooted {
		d.Depth = m.Depth
	}
	if m == s.self {
		d.Sent, d.Received = s.sent, s.received
	} else if l := s.nextHop(m); l != nil && l.peer == m.ID {
		d.Route = l.route
	}
	return d
}

// RTT returns the round trip to a member along the tree, as far as the
// transports have measured it, without the time that frames add.
func (s *Session) RTT(id PeerID) time.Duration {
	micros := 0
	for a, b := s.self, s.roster.ByID(id); a != b && a != nil && b != nil; a = a.Up {
		if a.Depth < b.Depth {
			a, b = b, a
		}
		micros += a.Stats.Micros
	}
	return time.Duration(micros) * time.Microsecond
}

// Successors returns who may follow the host, in order. Every member has the
// same list, give or take a change that is on its way.
func (s *Session) Successors() []PeerID {
	var ids []PeerID
	for _, m := range s.roster.Successors() {
		ids = append(ids, m.ID)
	}
	return ids
}

// shareStats tells each neighbour about the members that lie in our direction.
func (s *Session) shareStats() {
	if s.self == nil {
		return
	}
	s.self.Stats.Sent, s.self.Stats.Received = s.sent, s.received
	var stats wire.Stats
	for _, l := range s.links {
		if !s.inTree(l) {
			continue
		}
		s.measure(l)
		stats.Rows = stats.Rows[:0]
		for _, m := range s.roster.Members {
			if !s.reachedVia(l, m) {
				m.Stats.Serial = m.Serial
				stats.Rows = append(stats.Rows, m.Stats)
			}
		}
		s.sendControl(l, &stats)
	}
}

// measure takes the round trip and the route of a link in the tree from the transport.
func (s *Session) measure(l *link) {
	below := l.member
	if l == s.parent {
		below = s.self
	}
	info, ok := s.cfg.Transport.Info(l.id)
	l.route = Direct
	if info.Relayed {
		l.route = Relayed
	}
	if ok && info.RTT > 0 {
		below.Stats.Micros = int(min(info.RTT.Microseconds(), wire.MaxMicros))
	}
}

func (s *Session) onStats(l *link, stats *wire.Stats) {
	for _, row := range stats.Rows {
		if m := s.roster.BySerial(row.Serial); m != nil && s.reachedVia(l, m) {
			s.setBusy(m, row.Busy)
			m.Stats = row
		}
	}
}

// changeRoster reports every old member as Left, and every member of r as Joined.
func (s *Session) changeRoster(r *roster.Roster, host PeerID, cause Cause, why error) {
	reason := ErrHostChanged
	if cause == End {
		reason = cmp.Or(why, ErrLeft)
	}
	for _, m := range s.roster.Members {
		if m != s.self {
			s.emitLeft(m, Left, reason)
		}
	}
	for _, l := range s.links {
		if l.stage == admitted {
			l.stage, l.member = invited, nil // by the spread that follows
		}
	}
	s.roster, s.self = r, r.ByID(s.id)
	s.changeHost(host, cause, why)
	for _, m := range r.Members {
		if m != s.self {
			s.emit(Event{Kind: Joined, Peer: m.ID, Name: m.Name})
		}
	}
}

func (s *Session) changeHost(host PeerID, cause Cause, why error) {
	if !host.IsZero() || !s.host.IsZero() {
		s.emit(Event{Kind: HostChanged, Peer: host, Former: s.host, Cause: cause, Err: why})
	}
	s.host = host
}

// emitChanges reports a change within a roster.
func (s *Session) emitChanges(came, went []*roster.Member, reason string) {
	for _, m := range went {
		if i := slices.IndexFunc(came, func(c *roster.Member) bool { return c.ID == m.ID }); i >= 0 {
			s.emitLeft(m, Replaced, nil)
			s.events[len(s.events)-1].Name = came[i].Name
			came = slices.Delete(came, i, i+1)
		} else {
			s.emitLeft(m, Left, parseReason(cmp.Or(reason, ErrLeft.Error())))
		}
	}
	for _, m := range came {
		s.emit(Event{Kind: Joined, Peer: m.ID, Name: m.Name})
	}
}

func (s *Session) emitLeft(m *roster.Member, kind EventKind, why error) {
	s.closeChannel(m)
	s.emit(Event{Kind: kind, Peer: m.ID, Name: m.Name, Err: why})
}
