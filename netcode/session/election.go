package session

import (
	"errors"
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode/session/internal/roster"
	"github.com/hinterland/hinterland/netcode/session/internal/wire"
	"github.com/hinterland/hinterland/netcode/transport"
)

// outage is a time without a path to the host. The peer at the top of a cut-off
// tree looks for a way back, and those beneath it keep their links and follow.
type outage struct {
	since   time.Duration
	lost    bool // the game has been told
	lostAt  time.Duration
	left    bool   // the host said goodbye
	newHost PeerID // the host of a peer that we would follow, whose other relays will do as well
}

// Choose replaces Config.OnHostLoss. It also applies to a host that is lost
// now, so a game can Wait, ask its player, and then Choose.
func (s *Session) Choose(c Choice) {
	if c != s.choice {
		s.choice, s.outage.lostAt = c, s.now
		s.search.askAgain() // the others may have changed their minds too
	}
}

// leftOnPurpose reports whether a link ended because its peer quit.
func leftOnPurpose(err error) bool {
	_, closed := errors.AsType[*transport.ClosedError](err)
	return closed || errors.Is(err, ErrLeft)
}

func (s *Session) loseParent(l *link) {
	s.parent = nil
	if errors.Is(l.err, ErrKicked) || errors.Is(l.err, ErrReplaced) {
		s.stop(l.err)
		return
	}
	left := l.peer == s.host && leftOnPurpose(l.err)
	s.onDetached(&wire.Detached{Left: left, Lost: left || l.peer == s.host && errors.Is(l.err, transport.ErrTimeout)})
}

// onDetached records that we have no path, or that the host is lost, and tells
// our children.
func (s *Session) onDetached(m *wire.Detached) {
	if s.state != detached {
		s.state, s.outage = detached, outage{since: s.now}
		// In this order, since they are tried in it.
		s.search.restart(slices.Concat(s.roster.Members[:1], s.roster.Successors(), s.roster.Members), s.self, s.now+s.cfg.redialFor())
	}
	if m.Lost && !s.outage.lost {
		s.outage.lost, s.outage.lostAt, s.outage.left = true, s.now, m.Left
		s.emit(Event{Kind: HostLost, Peer: s.host})
	}
	s.searchAt = s.now
	for _, l := range s.links {
		if l.stage == admitted {
			s.sendControl(l, m)
		} else if l.isChild() {
			s.close(l, ErrBusy)
		}
	}
}

// reattach ends an outage or a search, now that we have a path to a host.
func (s *Session) reattach() {
	if s.state == detached && s.outage.lost {
		s.emit(Event{Kind: HostBack, Peer: s.host})
	}
	s.state, s.searchAt = attached, s.now
	for _, l := range s.links {
		if l.target != nil {
			s.close(l, errDone)
		}
	}
}

// checkHostLoss declares the host lost after long enough, and then takes over or gives up.
func (s *Session) checkHostLoss() {
	if s.state != detached {
		return
	}
	promising := s.joining != nil || s.search.promising()
	if age := s.now - s.outage.since; !s.outage.lost && s.parent == nil && age >= s.cfg.Timeout && (!promising || age >= s.cfg.Grace) {
		s.onDetached(&wire.Detached{Lost: true})
	}
	switch {
	case !s.outage.lost, s.choice == Wait:
	case s.choice != Elect:
		s.giveUp(ErrHostLost)
	case !promising && s.nextInLine():
		if s.parent != nil {
			s.close(s.parent, errDone)
			s.parent = nil
		}
		s.becomeHost(wire.Established, Election)
	case s.now-s.outage.lostAt >= s.cfg.Patience:
		s.giveUp(ErrNoSuccessor)
	}
}

func (s *Session) giveUp(why error) {
	if s.pairs {
		s.startPairing(why)
	} else {
		s.stop(why)
	}
}

// seniors returns the successors ahead of us, which is all of them if we are none.
func (s *Session) seniors() (seniors []*roster.Member, successor bool) {
	list := s.roster.Successors()
	if i := slices.Index(list, s.self); i >= 0 {
		return list[:i], true
	}
	return list, false
}

// nextInLine reports whether we are a successor, and the host and everyone
// ahead of us have had their chance to answer.
func (s *Session) nextInLine() bool {
	seniors, successor := s.seniors()
	return successor &&
		(s.outage.left || s.search.exhausted(s.roster.Server().Addr, s.now-s.cfg.confirmLoss())) &&
		!slices.ContainsFunc(seniors, func(m *roster.Member) bool {
			return !s.search.exhausted(m.Addr, s.now-s.cfg.seniorWait())
		})
}

// defersTo reports whether we should wait for a candidate. Peers with different
// lists can wait for each other in a ring, so after a while only a lower ID counts.
func (s *Session) defersTo(candidate PeerID) bool {
	seniors, successor := s.seniors()
	stuck := successor && s.outage.lost && s.now-s.outage.lostAt >= s.cfg.deadlock()
	return slices.Contains(seniors, s.roster.ByID(candidate)) && (!stuck || candidate.Compare(s.id) < 0)
}

// outranks reports whether a peer who thinks us its senior should wait for
// us. If we think the same of it, our lists differ, and the lower ID goes first.
func (s *Session) outranks(peer PeerID) bool {
	seniors, successor := s.seniors()
	return successor && s.choice == Elect && (s.id.Compare(peer) < 0 || !slices.Contains(seniors, s.roster.ByID(peer)))
}
