package session

import (
	"errors"
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode/session/internal/roster"
	"github.com/hinterland/hinterland/netcode/session/internal/wire"
	"github.com/hinterland/hinterland/netcode/transport"
)

// drift is a time without a path to the host. The peer at the top of a cut-off
// tree looks for a way back, and those beneath it keep their links and follow.
type drift struct {
	since  time.Duration
	lost   bool // the game has been told
	lostAt time.Duration
	left   bool   // the host said goodbye
	heir   PeerID // the host of a peer that we would follow, whose other relays will do as well
}

// Choose replaces Config.OnHostLoss. It also applies to a host that is lost
// now, so a game can Wait, ask its player, and then Choose.
func (s *Session) Choose(c Choice) {
	if c != s.choice {
		s.choice, s.drift.lostAt = c, s.now
		s.search.askAgain() // the others may have changed their minds too
	}
}

// departed reports whether a link ended because its peer quit.
func departed(err error) bool {
	_, closed := errors.AsType[*transport.ClosedError](err)
	return closed || errors.Is(err, ErrLeft)
}

func (s *Session) loseParent(l *link) {
	s.parent = nil
	if errors.Is(l.err, ErrKicked) || errors.Is(l.err, ErrReplaced) {
		s.stop(l.err)
		return
	}
	left := l.peer == s.host && departed(l.err)
	s.onAdrift(&wire.Adrift{Left: left, Lost: left || l.peer == s.host && errors.Is(l.err, transport.ErrTimeout)})
}

// onAdrift takes the news that we have no path, or that the host is lost, and
// passes it down.
func (s *Session) onAdrift(m *wire.Adrift) {
	if s.state != adrift {
		s.state, s.drift = adrift, drift{since: s.now}
		// In this order, since they are tried in it.
		s.search.restart(slices.Concat(s.roster.Members[:1], s.roster.Successors(), s.roster.Members), s.self, s.now+s.cfg.memory())
	}
	if m.Lost && !s.drift.lost {
		s.drift.lost, s.drift.lostAt, s.drift.left = true, s.now, m.Left
		s.emit(Event{Kind: HostLost, Peer: s.host})
	}
	s.lookAt = s.now
	for _, l := range s.links {
		if l.stage == admitted {
			s.tell(l, m)
		} else if l.isChild() {
			s.close(l, ErrBusy)
		}
	}
}

// land ends a drift or a search, now that we have a path to a host.
func (s *Session) land() {
	if s.state == adrift && s.drift.lost {
		s.emit(Event{Kind: HostBack, Peer: s.host})
	}
	s.state, s.lookAt = attached, s.now
	for _, l := range s.links {
		if l.lead != nil {
			s.close(l, errDone)
		}
	}
}

// endDrift decides whether the time has come to do without the host.
func (s *Session) endDrift() {
	if s.state != adrift {
		return
	}
	hopeful := s.joining != nil || s.search.hopeful()
	if age := s.now - s.drift.since; !s.drift.lost && s.parent == nil && age >= s.cfg.Timeout && (!hopeful || age >= s.cfg.Grace) {
		s.onAdrift(&wire.Adrift{Lost: true})
	}
	switch {
	case !s.drift.lost, s.choice == Wait:
	case s.choice != Elect:
		s.giveUp(ErrHostLost)
	case !hopeful && s.nextInLine():
		if s.parent != nil {
			s.close(s.parent, errDone)
			s.parent = nil
		}
		s.takeOffice(wire.Established, Election)
	case s.now-s.drift.lostAt >= s.cfg.Patience:
		s.giveUp(ErrNoSuccessor)
	}
}

func (s *Session) giveUp(why error) {
	if s.pairs {
		s.standAlone(why)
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
		(s.drift.left || s.search.exhausted(s.roster.Server().Addr, s.now-s.cfg.confirmLoss())) &&
		!slices.ContainsFunc(seniors, func(m *roster.Member) bool {
			return !s.search.exhausted(m.Addr, s.now-s.cfg.awaitSenior())
		})
}

// defersTo reports whether we should wait for a candidate. Peers with different
// lists can wait for each other in a ring, so after a while only a lower ID counts.
func (s *Session) defersTo(candidate PeerID) bool {
	seniors, successor := s.seniors()
	stuck := successor && s.drift.lost && s.now-s.drift.lostAt >= s.cfg.deadlock()
	return slices.Contains(seniors, s.roster.ByID(candidate)) && (!stuck || candidate.Compare(s.id) < 0)
}

// standsAgainst reports whether a peer who thinks us its senior should wait for
// us. If we think the same of it, our lists differ, and the lower ID goes first.
func (s *Session) standsAgainst(peer PeerID) bool {
	seniors, successor := s.seniors()
	return successor && s.choice == Elect && (s.id.Compare(peer) < 0 || !slices.Contains(seniors, s.roster.ByID(peer)))
}
