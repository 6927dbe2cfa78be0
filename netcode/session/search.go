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

// dialsPerRound bounds how fast a peer works through its leads.
const dialsPerRound = 8

// look is one round of the search for a host, or for a better one.
func (s *Session) look() {
	switch {
	case s.state == seeking && s.now >= s.search.giveUpAt && s.joining == nil:
		s.failJoin(cmp.Or(s.search.lastErr, transport.ErrUnreachable))
		return
	case s.state == stopped, s.state == attached, s.joining != nil:
		return
	case s.state == adrift && s.parent != nil && !s.drift.lost:
		return // the top of our tree is seeing to it
	}
	s.browse()
	var due []*lead
	for _, ld := range s.search.leads {
		if ld.link == nil && (s.now >= ld.nextAt || ld.referred) && s.worthDialling(ld) {
			due = append(due, ld)
		}
	}
	slices.SortStableFunc(due, s.sooner)
	budget := s.dialBudget()
	for _, ld := range due {
		if !ld.hope && !ld.referred {
			if budget <= 0 {
				break
			}
			budget--
		}
		if ld.advertised && s.leading() {
			budget = 0 // a crowd that all dial only the best of them makes one server
		}
		if !ld.tried {
			ld.tried, ld.triedAt = true, s.now
		}
		ld.link, ld.referred = s.dial(ld.addr), false
		ld.link.lead = ld
	}
}

func (s *Session) failJoin(why error) { s.stop(fmt.Errorf("join %q: %w", s.search.target, why)) }

// dialBudget is how many new leads to try in this round. The first few usually
// answer, and then the rest need not be troubled.
func (s *Session) dialBudget() int {
	switch {
	case s.state != adrift:
		return dialsPerRound
	case s.search.hopeful() && s.parent != nil:
		return 0
	case s.search.hopeful():
		return 1
	case s.now-s.drift.since < 2*s.cfg.round():
		return 2
	}
	return dialsPerRound
}

func (s *Session) browse() {
	soon := s.now + 2*s.cfg.round()
	switch s.state {
	case seeking:
		s.search.remember(s.search.target, soon)
	case adrift:
		for _, m := range s.roster.Members {
			if m != s.self {
				s.search.remember(m.Addr, soon)
			}
		}
	}
	for _, ld := range s.search.leads {
		ld.advertised = false
	}
	if s.cfg.Discovery != nil && s.state != seeking {
		s.search.found = s.cfg.Discovery.Browse(s.search.found[:0])
		for _, a := range s.search.found {
			if a.ID.IsZero() {
				s.search.remember(a.Addr, soon)
			} else if a.ID != s.id && a.Session == s.cfg.Session {
				if ld := s.search.lead(a.Addr); ld != nil {
					ld.advert, ld.advertised = a, true
				}
			}
		}
	}
	s.search.prune(s.now)
}

func (s *Session) worthDialling(ld *lead) bool {
	switch {
	case ld.advertised && s.wants(&ld.advert):
		return true
	case s.now > ld.until, ld.advertised && s.leading() && !ld.referred:
		ld.hope = false
		return false
	case !s.leading():
		return true
	}
	return !slices.ContainsFunc(s.roster.Members, func(m *roster.Member) bool {
		return m.Rooted && (m.Addr == ld.addr || m.ID == ld.advert.ID)
	})
}

// sooner orders leads for dialling.
func (s *Session) sooner(a, b *lead) int {
	if order := trueFirst(a.hope || a.referred, b.hope || b.referred); order != 0 || !s.leading() {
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
	case adrift:
		electing := s.drift.lost && s.choice == Elect
		switch {
		case leader == s.host:
			return !electing || !s.drift.left // the game has agreed to this host already
		case a.ID == s.host, leader == s.drift.heir: // it has merged with another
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

// consider acts on the answer of a peer that we dialled. An error hangs up.
func (s *Session) consider(l *link, theirs *Advert, m *wire.Proof) error {
	ld := l.lead
	if ld == nil { // the server asked us to move here
		if s.state != attached || s.joining != nil || m.Standing != wire.Open || !s.inTerm(m.Ticket) {
			return errDone
		}
		return s.sendJoin(l, theirs, m.Ticket)
	}
	ld.advert = *theirs
	if m.Standing >= wire.Hostless {
		ld.hope = s.state == adrift && m.Standing == wire.Candidate && s.defersTo(theirs.ID)
		return errDone
	}
	ld.hope = s.wants(theirs)
	if !ld.hope {
		if s.state == seeking {
			return ErrVetoed
		}
		return errDone
	}
	// Give the top of our tree time to bring us along.
	following := s.parent != nil && (!s.drift.lost || s.now-s.drift.lostAt < 2*s.cfg.Timeout)
	switch {
	case following, s.joining != nil, m.Standing == wire.Busy:
		return ErrBusy
	case m.Standing == wire.Full:
		s.drift.heir = theirs.leader()
		for _, addr := range m.Referrals[:min(len(m.Referrals), maxReferrals)] {
			s.search.refer(addr, s.now+s.cfg.handshake())
		}
		s.search.lastErr = fmt.Errorf("%w: no member that can be reached has room", ErrFull)
		if !ld.finished {
			s.lookAt = s.now
		}
		return errDone
	}
	return s.sendJoin(l, theirs, m.Ticket)
}

// followUp decides when to dial a lead again, now that its link has closed.
func (s *Session) followUp(l *link) {
	ld := l.lead
	ld.link, ld.finished, ld.refused = nil, true, isRefusal(l.err)
	if ld.refused || l.peer.IsZero() {
		ld.hope = false
	}
	if s.state == seeking {
		target, connected := ld.addr == s.search.target, l.hello != wire.Nonce{}
		if ld.refused && (target || !l.peer.IsZero()) || target && errors.Is(l.err, transport.ErrUnreachable) {
			s.failJoin(l.err)
			return
		}
		if target && connected && !errors.Is(l.err, errDone) {
			s.search.lastErr = l.err
		}
	}
	var wait time.Duration
	switch {
	case ld.refused:
		wait = s.cfg.joinPatience()
	case ld.hope:
		// At random, so that two servers that are busy with each other fall out of step.
		ld.failures, wait = 0, time.Duration(s.random.Uint64()%uint64(s.cfg.round()+1))
	default:
		ld.failures++
		wait = s.cfg.round() << min(ld.failures-1, 3)
	}
	ld.nextAt = s.now + wait
}
