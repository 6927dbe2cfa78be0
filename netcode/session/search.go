package session

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode/session/internal/roster"
	"github.com/hinterland/hinterland/netcode/session/internal/wire"
	"github.com/hinterland/hinterland/netcode/transport"
)

// dialsPerRound bounds how fast a peer works through its targets.
const dialsPerRound = 8

// searchRound is one round of the search for a host, or for a better one.
func (s *Session) searchRound() {
	switch {
	case s.state == seeking && s.now >= s.search.giveUpAt && s.joining == nil:
		s.failJoin(cmp.Or(s.search.lastErr, transport.ErrUnreachable))
		return
	case s.state == stopped, s.state == attached, s.joining != nil:
		return
	case s.state == detached && s.parent != nil && !s.outage.lost:
		return // the top of our tree is searching for us
	}
	s.browse()
	var due []*target
	for _, t := range s.search.targets {
		if t.link == nil && (s.now >= t.nextAt || t.referred) && s.worthDialling(t) {
			due = append(due, t)
		}
	}
	slices.SortStableFunc(due, s.dialOrder)
	budget := s.dialBudget()
	for _, t := range due {
		if !t.promising && !t.referred {
			if budget <= 0 {
				break
			}
			budget--
		}
		if t.advertised && s.isServer() {
			budget = 0 // a crowd that all dial only the best of them makes one server
		}
		if !t.tried {
			t.tried, t.triedAt = true, s.now
		}
		t.link, t.referred = s.dial(t.addr), false
		t.link.target = t
	}
}

func (s *Session) failJoin(why error) { s.stop(fmt.Errorf("join %q: %w", s.search.joinAddr, why)) }

// dialBudget is how many new targets to try in this round. The first few usually
// answer, and then the rest need not be troubled.
func (s *Session) dialBudget() int {
	switch {
	case s.state != detached:
		return dialsPerRound
	case s.search.promising() && s.parent != nil:
		return 0
	case s.search.promising(), len(s.standbys) > 0:
		return 1
	case s.now-s.outage.since < 2*s.cfg.round():
		return 2
	}
	return dialsPerRound
}

func (s *Session) browse() {
	soon := s.now + 2*s.cfg.round()
	switch s.state {
	case seeking:
		s.search.remember(s.search.joinAddr, soon)
	case detached:
		for _, m := range s.roster.Members {
			if m != s.self {
				s.search.remember(m.Addr, soon)
			}
		}
	}
	if !s.isServer() {
		s.dialStandbys(soon)
	}
	for _, t := range s.search.targets {
		t.advertised = false
	}
	if s.cfg.Discovery != nil && s.state != seeking {
		s.search.found = s.cfg.Discovery.Browse(s.search.found[:0])
		s.checkDiscovery()
		for _, a := range s.search.found {
			if a.ID.IsZero() {
				s.search.remember(a.Addr, soon)
			} else if a.ID != s.id && a.Session == s.cfg.Session {
				if t := s.search.target(a.Addr); t != nil {
					t.advert, t.advertised = a, true
				}
			}
		}
	}
	s.search.prune(s.now)
}

// checkDiscovery reports a Discovery's failure, once until it has worked again.
func (s *Session) checkDiscovery() {
	d, canFail := s.cfg.Discovery.(interface{ Err() error })
	if !canFail {
		return
	}
	err := d.Err()
	if err != nil && !s.search.failing {
		s.emit(Event{Kind: DiscoveryFailed, Err: err})
	}
	s.search.failing = err != nil
}

func (s *Session) worthDialling(t *target) bool {
	switch {
	case t.advertised && s.wants(&t.advert):
		return true
	case s.now > t.until, t.advertised && s.isServer() && !t.referred:
		t.promising = false
		return false
	case !s.isServer():
		return true
	}
	return !slices.ContainsFunc(s.roster.Members, func(m *roster.Member) bool {
		return m.Rooted && (m.Addr == t.addr || m.ID == t.advert.ID)
	})
}

// dialOrder orders targets for dialling.
func (s *Session) dialOrder(a, b *target) int {
	if order := trueFirst(a.promising || a.referred, b.promising || b.referred); order != 0 || !s.isServer() {
		return cmp.Or(order, cmp.Compare(a.nextAt, b.nextAt))
	}
	if a.advertised && b.advertised {
		return cmp.Or(b.advert.compare(&a.advert), a.advert.depth-b.advert.depth)
	}
	return cmp.Or(trueFirst(b.advertised, a.advertised), cmp.Compare(a.nextAt, b.nextAt))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// wants reports whether we would join the host of the peer that a describes.
func (s *Session) wants(a *Advert) bool {
	leader := a.leader()
	switch s.state {
	case detached:
		electing := s.outage.lost && s.choice == Elect
		switch {
		case leader == s.host:
			return !electing || !s.outage.left || len(s.standbys) > 0 // the game has agreed to this host already
		case a.ID == s.host, leader == s.outage.newHost: // it has merged with another
		case !electing, a.Server.IsZero(), s.roster.ByID(leader) == nil && s.roster.ByID(a.ID) == nil:
			return false
		}
	case alone, hosting:
		ours := s.advert()
		if leader == s.id || ours.rank.Tier == wire.Dedicated || s.addr != "" && a.compare(&ours) <= 0 {
			return false
		}
		if ours.rank.Tier == wire.Established && !allows(s.cfg.Merge, *a) {
			return false
		}
	case stopped, attached:
		return false
	}
	return allows(s.cfg.Connect, *a)
}

// onDialAnswer acts on the answer of a peer that we dialled. An error hangs up.
func (s *Session) onDialAnswer(l *link, theirs *Advert, m *wire.Proof) error {
	t := l.target
	if t == nil { // the server asked us to move here
		if s.state != attached || s.joining != nil || m.Availability != wire.Open || !s.inTerm(m.Ticket) {
			return errDone
		}
		return s.sendJoin(l, theirs, m.Ticket)
	}
	t.advert = *theirs
	if m.Availability >= wire.Hostless {
		t.promising = s.state == detached && m.Availability == wire.Candidate && s.defersTo(theirs.ID)
		return errDone
	}
	t.promising = s.wants(theirs)
	if !t.promising {
		if s.state == seeking {
			return ErrVetoed
		}
		return errDone
	}
	// Give the top of our tree time to bring us along.
	following := s.parent != nil && (!s.outage.lost || s.now-s.outage.lostAt < 2*s.cfg.Timeout)
	switch {
	case following, s.joining != nil, m.Availability == wire.Busy:
		return ErrBusy
	case m.Availability == wire.Full:
		s.outage.newHost = theirs.leader()
		for _, addr := range m.Referrals[:min(len(m.Referrals), maxReferrals)] {
			s.search.refer(l.localAddr(addr), s.now+s.cfg.handshake())
		}
		s.search.lastErr = fmt.Errorf("%w: no member that can be reached has room", ErrFull)
		if !t.finished {
			s.searchAt = s.now
		}
		return errDone
	}
	return s.sendJoin(l, theirs, m.Ticket)
}

// onTargetClosed decides when to dial a target again, now that its link has closed.
func (s *Session) onTargetClosed(l *link) {
	t := l.target
	t.link, t.finished, t.refused = nil, true, isRefusal(l.err)
	if t.refused || l.peer.IsZero() {
		t.promising = false
	}
	if s.state == seeking {
		target, connected := t.addr == s.search.joinAddr, l.hello != wire.Nonce{}
		if t.refused && (target || !l.peer.IsZero()) || target && errors.Is(l.err, transport.ErrUnreachable) && len(s.standbys) == 0 {
			s.failJoin(l.err)
			return
		}
		if target && connected && !errors.Is(l.err, errDone) {
			s.search.lastErr = l.err
		}
	}
	var wait time.Duration
	switch {
	case t.refused:
		wait = s.cfg.joinTimeout()
	case t.promising:
		// At random, so that two servers that are busy with each other fall out of step.
		t.failures, wait = 0, time.Duration(s.random.Uint64()%uint64(s.cfg.round()+1))
	default:
		t.failures++
		wait = s.cfg.round() << min(t.failures-1, 3)
	}
	t.nextAt = s.now + wait
}
