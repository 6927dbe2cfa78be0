package session

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode/session/internal/roster"
	"github.com/hinterland/hinterland/netcode/session/internal/trust"
	"github.com/hinterland/hinterland/netcode/session/internal/wire"
	"github.com/hinterland/hinterland/netcode/transport"
)

const maxRemembered = 16 * MaxMembers

// hostState is what only the server knows.
type hostState struct {
	// settledAt is when a new pair becomes established, or when a successor
	// stops expecting the others.
	settledAt time.Duration
	expiry    map[*roster.Member]time.Duration // of members with no path
	moves     map[*roster.Member]move

	// A Join must quote a roster no older than the peer's previous Join made,
	// so that a relay cannot play one again. Past maxRemembered peers, floor
	// stands in for them all.
	joined map[PeerID]uint64
	floor  uint64
}

// newTerm makes this peer the server of a roster of one, and returns it whole.
func (s *Session) newTerm(tier wire.Tier, host PeerID, cause Cause, why error) *wire.Update {
	u := &wire.Update{
		Whole: true, Term: s.nonce(), Version: roster.ServerSerial,
		Rank: wire.Rank{Tier: tier, Priority: s.cfg.Priority}, BySeniority: !s.cfg.NamedSuccessors,
		Put: []wire.Entry{{
			Serial: roster.ServerSerial, Key: s.keys.Public, Process: s.process, Admission: s.nonce(),
			FanOut: s.cfg.FanOut, Name: s.cfg.Name, Addr: s.addr,
		}},
	}
	r := &roster.Roster{}
	if _, _, err := r.Apply(u); err != nil {
		panic(err)
	}
	s.changeRoster(r, host, cause, why)
	s.hostState = &hostState{
		expiry: map[*roster.Member]time.Duration{}, moves: map[*roster.Member]move{}, joined: map[PeerID]uint64{},
	}
	return u
}

// startPairing starts pairing, or goes back to it.
func (s *Session) startPairing(why error) {
	s.closeAll(ErrLeft)
	s.newTerm(wire.Forming, PeerID{}, End, why)
	s.state = alone
	s.noteMode(why)
}

// becomeHost makes this peer the host, and invites any children it has.
func (s *Session) becomeHost(tier wire.Tier, cause Cause) {
	u := s.newTerm(tier, s.id, cause, nil)
	s.state, s.hostState.settledAt = hosting, s.now+s.cfg.Timeout+s.cfg.Grace
	s.updateChildren(u)
	s.noteMode(nil)
}

func (s *Session) publish(u *wire.Update) {
	if err := s.apply(u); err != nil {
		panic(fmt.Errorf("session: the server broke its own roster: %w", err))
	}
}

// admit grants a Join, or says why not.
func (s *Session) admit(join *wire.Join) error {
	c := &join.Claim
	theirs := advertFrom(&c.Advert, join.Addr)
	old := s.roster.ByID(theirs.ID)
	if err := s.verify(join, old); err != nil {
		return err
	}
	u := s.roster.Next()
	entry := wire.Entry{Serial: u.Version, Key: c.Key, Process: c.Process, Admission: c.Nonce, FanOut: c.FanOut, Name: theirs.Name}
	merging := theirs.Mode == Server && theirs.rank.Tier > wire.Forming
	if old != nil && old.Serial == c.Resume && old.Process == c.Process {
		entry = old.Entry
	} else if err := s.checkAdmission(theirs, merging, old != nil); err != nil {
		return err
	} else if old != nil {
		u.Remove = old.Serial
	}
	entry.Parent, entry.Via = join.Parent, c.Nonce
	if entry.FanOut > 0 {
		entry.Addr = join.Addr
	}
	// Only those who dial us know an address at which we can be reached.
	if join.Parent == s.self.Serial && c.Dialled != s.self.Addr {
		u.Put = append(u.Put, s.self.Entry)
		u.Put[0].Addr = c.Dialled
	}
	u.Put = append(u.Put, entry)

	if len(s.hostState.joined) == maxRemembered {
		clear(s.hostState.joined)
		s.hostState.floor = u.Version
	}
	s.hostState.joined[theirs.ID] = u.Version
	if s.state == alone {
		s.state, s.hostState.settledAt = hosting, s.now+s.cfg.forming()
		s.changeHost(s.id, Start, nil)
		s.noteMode(nil)
	}
	delete(s.hostState.moves, old)
	s.publish(u)
	if merging {
		s.emit(Event{Kind: Merged, Peer: theirs.ID})
	}
	return nil
}

// verify checks that a Join is genuine and fresh, and keeps the tree a tree.
func (s *Session) verify(join *wire.Join, old *roster.Member) error {
	c, parent := &join.Claim, s.roster.BySerial(join.Parent)
	switch version := c.Ticket.Version; {
	case c.Key == s.keys.Public:
		return ErrSameKey
	case c.Advert.ID != trust.IDOf(c.Key) || !s.keys.Signed(join):
		return malformed(trust.ErrKey)
	case s.joining != nil, !s.inTerm(c.Ticket),
		version < max(s.hostState.joined[c.Advert.ID], s.hostState.floor), version > s.roster.Ticket().Version,
		!parent.Rooted, parent.Key != c.ParentKey,
		old != nil && (parent == old || parent.Below(old) != nil):
		return ErrBusy
	}
	return nil
}

// checkAdmission decides whether a peer may become a member.
func (s *Session) checkAdmission(theirs Advert, merging, replacing bool) error {
	size := len(s.roster.Members)
	if !replacing {
		size++
	}
	if theirs.Mode == Server {
		size += theirs.Clients
	}
	switch {
	case size > s.cfg.MaxMembers:
		return fmt.Errorf("%w: the limit is %d members", ErrFull, s.cfg.MaxMembers)
	case !allows(s.cfg.Accept, theirs), merging && !allows(s.cfg.Merge, theirs):
		return ErrVetoed
	}
	return nil
}

func (s *Session) remove(m *roster.Member, why error) {
	delete(s.hostState.expiry, m)
	delete(s.hostState.moves, m)
	u := s.roster.Next()
	u.Remove, u.Reason = m.Serial, why.Error()
	s.publish(u)
}

// updateHost removes lost members, raises the tier of a new pair, and flattens the tree.
func (s *Session) updateHost() {
	if s.state != hosting {
		return
	}
	s.expire()
	tier, settled := s.roster.Rank().Tier, s.now >= s.hostState.settledAt
	switch empty := len(s.roster.Members) == 1; {
	case empty && s.pairs && s.joining == nil && (settled || tier == wire.Forming):
		s.startPairing(nil)
		return
	case tier == wire.Forming && settled:
		u := s.roster.Next()
		u.Rank.Tier = wire.Established
		s.publish(u)
	}
	s.flatten()
}

// expire removes the members that have had no path for the Grace.
func (s *Session) expire() {
	expiry := s.hostState.expiry
	maps.DeleteFunc(expiry, func(m *roster.Member, _ time.Duration) bool {
		return m.Rooted || s.roster.BySerial(m.Serial) != m
	})
	for _, m := range slices.Clone(s.roster.Members) {
		switch at, counting := expiry[m]; {
		case m.Rooted:
		case !counting:
			expiry[m] = s.now + s.cfg.Grace
		case s.now >= at:
			// It may be on the far side of a partition, and soon have a host to merge with.
			s.search.remember(m.Addr, s.now+s.cfg.redialFor())
			s.remove(m, transport.ErrTimeout)
		}
	}
}

// Kick removes a member, which stops with [ErrKicked] and the reason. To keep
// it from coming back, refuse it in Config.Accept.
func (s *Session) Kick(id PeerID, reason string) error {
	m := s.roster.ByID(id)
	switch {
	case s.state != hosting:
		return ErrNotHost
	case m == nil || m == s.self:
		return ErrNoMember
	}
	s.remove(m, fmt.Errorf("%w: %s", ErrKicked, reason))
	return nil
}

// SetSuccessors says who may follow this host, in order, for the rest of its
// time as host. It skips IDs that are not members. A member that has Left or is
// Replaced drops off the list.
func (s *Session) SetSuccessors(ids ...PeerID) error {
	if s.state != hosting {
		return ErrNotHost
	}
	var serials []uint64
	for _, id := range ids {
		if m := s.roster.ByID(id); m != nil && !slices.Contains(serials, m.Serial) {
			serials = append(serials, m.Serial)
		}
	}
	if u := s.roster.Next(); u.BySeniority || !slices.Equal(u.Successors, serials) {
		u.Successors, u.BySeniority = serials, false
		s.publish(u)
	}
	return nil
}
