package session

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/netcode/session/internal/roster"
	"github.com/hinterland/hinterland/netcode/session/internal/trust"
	"github.com/hinterland/hinterland/netcode/session/internal/wire"
)

// This file handles the link to a peer's parent. Joining for the first time,
// coming back, moving up the tree and following a parent to another server are
// all one thing: a Join goes up, and a whole roster comes down.

// sendJoin asks to be the child of l's peer, whose advert and ticket are given.
func (s *Session) sendJoin(l *link, theirs *Advert, ticket wire.Ticket) error {
	if theirs.leader() != trust.IDOf(ticket.Server) {
		return malformed(errors.New("a ticket for another server"))
	}
	join := wire.Join{Claim: wire.Claim{
		Key: s.keys.Public, ParentKey: l.key, Ticket: ticket, Process: s.process, Nonce: s.nonce(),
		FanOut: s.cfg.FanOut, Dialled: l.addr, Advert: s.advert().toWire(),
	}}
	if s.inTerm(ticket) {
		join.Claim.Resume = s.self.Serial
	}
	var err error
	if join.MAC, err = s.keys.Sign(&join.Claim); err != nil {
		return malformed(err)
	}
	s.joining = l
	l.stage, l.join, l.ticket, l.deadline = toParent, join.Claim.Nonce, ticket, s.now+s.cfg.handshake()
	s.sendControl(l, &join)
	return nil
}

func (s *Session) inTerm(t wire.Ticket) bool {
	return s.self != nil && t.Term == s.roster.Ticket().Term && t.Server == s.roster.Server().Key
}

// fromParent takes a message from our parent, or from a peer we have asked to be it.
func (s *Session) fromParent(l *link, message wire.Message) error {
	switch m := message.(type) {
	case *wire.Update:
		for i := range m.Put {
			m.Put[i].Addr = l.localAddr(m.Put[i].Addr)
		}
		return s.onUpdate(l, m)
	case *wire.Invite:
		return s.onInvite(l, m)
	}
	if l == s.joining {
		return nil // it was sent before our Join arrived
	}
	switch m := message.(type) {
	case *wire.Detached:
		s.onDetached(m)
	case *wire.Refusal:
		s.onRefusal(m)
	case *wire.Move:
		s.onMove(m)
	case *wire.Stats:
		s.onStats(l, m)
	default:
		return unexpected(m)
	}
	return nil
}

func (s *Session) onInvite(l *link, m *wire.Invite) error {
	if l != s.parent && l != s.joining {
		return unexpected(m)
	}
	theirs := advertFrom(&m.Advert, l.addr)
	if theirs.Server != s.host {
		waiting := s.state == detached && s.outage.lost && s.choice == Wait && l.peer != s.host
		if l != s.parent || waiting {
			return errDone
		}
		if !allows(s.cfg.Connect, theirs) {
			return ErrVetoed
		}
	}
	if s.joining != nil && s.joining != l {
		s.close(s.joining, errDone)
	}
	return s.sendJoin(l, &theirs, m.Ticket)
}

func (s *Session) onUpdate(l *link, u *wire.Update) error {
	i := slices.IndexFunc(u.Put, func(e wire.Entry) bool { return e.Key == s.keys.Public && e.Via == l.join })
	switch {
	case l == s.joining && u.Whole && i >= 0:
		return s.setParent(l, u, &u.Put[i])
	case l == s.joining:
		return nil // it answers a Join that we have since replaced
	case u.Remove == s.self.Serial, u.Whole && (i < 0 || u.Put[i].Serial != s.self.Serial):
		return malformed(errors.New("a roster without us"))
	}
	if err := s.apply(u); err != nil {
		return malformed(err)
	}
	if u.Whole {
		s.reattach()
	}
	return nil
}

// setParent makes l our parent, now that the server has granted our Join.
func (s *Session) setParent(l *link, u *wire.Update, us *wire.Entry) error {
	if u.Term != l.ticket.Term || u.Put[0].Key != l.ticket.Server {
		return malformed(errors.New("the roster of another server"))
	}
	reason := errMoved
	if s.inTerm(l.ticket) && us.Serial == s.self.Serial {
		if err := s.apply(u); err != nil {
			return malformed(err)
		}
	} else {
		if err := s.enterRoster(u, us, l.join); err != nil {
			return malformed(err)
		}
		reason = ErrLeft
	}
	if s.parent != nil && s.parent != l {
		s.close(s.parent, reason)
	}
	if l.target != nil {
		l.target.link = nil
	}
	s.parent, s.joining, l.target, l.deadline = l, nil, nil, 0
	s.measure(l)
	s.reattach()
	return nil
}

// enterRoster makes us a new member of the roster that u gives.
func (s *Session) enterRoster(u *wire.Update, us *wire.Entry, join wire.Nonce) error {
	r := &roster.Roster{}
	if _, _, err := r.Apply(u); err != nil {
		return err
	}
	if us.Admission != join {
		return fmt.Errorf("serial %d answers a Join that we did not send", us.Serial)
	}
	host, cause := PeerID(r.Server().ID), Merge
	switch {
	case s.host.IsZero():
		cause = Start
	case s.host == host:
		cause = Readmission
	case s.state == detached && s.outage.lost:
		cause = Election
	}
	s.changeRoster(r, host, cause, nil)
	s.state, s.hostState = attached, nil
	s.updateChildren(u)
	return nil
}

// onMove passes a Move on, or obeys it. The old link serves until the new one does.
func (s *Session) onMove(m *wire.Move) {
	if m.Serial != s.self.Serial {
		s.sendDown(m.Serial, m)
		return
	}
	s.moveTo(s.roster.BySerial(m.Parent))
}

// moveTo dials a member to make it our parent, unless a move is under way.
func (s *Session) moveTo(to *roster.Member) {
	dialling := slices.ContainsFunc(s.links, func(l *link) bool { return !l.inbound && l != s.parent })
	if to != nil && to.Addr != "" && s.state == attached && !dialling {
		s.dial(to.Addr)
	}
}
