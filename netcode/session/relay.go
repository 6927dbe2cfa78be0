package session

import (
	"errors"
	"slices"

	"github.com/hinterland/hinterland/netcode/session/internal/roster"
	"github.com/hinterland/hinterland/netcode/session/internal/wire"
)

// This file handles the links to a peer's children. The server shares it with
// relays: where a relay passes a message up, the server acts on it.

// fromChild takes a message from a child, or from a peer that may ask to be one.
func (s *Session) fromChild(l *link, message wire.Message) error {
	if m, ok := message.(*wire.Join); ok && m.Parent == 0 {
		return s.onJoin(l, m)
	}
	switch l.stage {
	case proven:
		return unexpected(message)
	case invited, pending:
		return nil // it speaks of a roster that we no longer share
	}
	// A child may speak only for its own part of the tree.
	switch m := message.(type) {
	case *wire.Join:
		if s.reachedVia(l, s.roster.BySerial(m.Parent)) {
			m.Addr = l.localAddr(m.Addr)
			s.passJoin(m)
		}
	case *wire.Gone:
		if gone := s.roster.BySerial(m.Serial); gone != nil && s.reachedVia(l, gone.Up) {
			s.reportGone(gone, m.Via, m.Left)
		}
	case *wire.Rival:
		s.onRival(&wire.Rival{Addr: l.localAddr(m.Addr)})
	case *wire.Stats:
		s.onStats(l, m)
	default:
		return unexpected(m)
	}
	return nil
}

// onJoin takes a neighbour's request to be our child.
func (s *Session) onJoin(l *link, m *wire.Join) error {
	if m.Claim.Key != l.key {
		return malformed(errors.New("a Join for another peer"))
	}
	if s.availability(l.peer) != wire.Open || !s.inTerm(m.Claim.Ticket) {
		return ErrBusy
	}
	if !s.isServer() && s.roster.ByID(l.peer) == nil && !allows(s.cfg.Accept, advertFrom(&m.Claim.Advert, l.addr)) {
		return ErrVetoed
	}
	for _, other := range s.links {
		if other != l && other.peer == l.peer && other.stage == pending {
			s.close(other, ErrBusy)
		}
	}
	l.stage, l.member, l.join, l.deadline = pending, nil, m.Claim.Nonce, s.now+s.cfg.handshake()
	m.Parent, m.Addr = s.self.Serial, l.addr
	s.passJoin(m)
	return nil
}

func (s *Session) passJoin(m *wire.Join) {
	if !s.isServer() {
		s.sendUp(m)
	} else if err := s.admit(m); err != nil {
		s.onRefusal(&wire.Refusal{Parent: m.Parent, Join: m.Claim.Nonce, Reason: err.Error()})
	}
}

func (s *Session) onRefusal(m *wire.Refusal) {
	if m.Parent != s.self.Serial {
		s.sendDown(m.Parent, m)
		return
	}
	for _, l := range s.links {
		if l.stage == pending && l.join == m.Join {
			s.closeWithReason(l, m.Reason)
		}
	}
}

// closeWithReason passes on the server's reason word for word.
func (s *Session) closeWithReason(l *link, reason string) {
	s.close(l, errors.New(reason))
	l.member, l.err = nil, parseReason(reason)
}

func (s *Session) onRival(m *wire.Rival) {
	if s.isServer() {
		s.search.refer(m.Addr, s.now+s.cfg.handshake())
	} else {
		s.sendUp(m)
	}
}

// reportGone tells the server that the link made by the Join via has ended.
func (s *Session) reportGone(m *roster.Member, via wire.Nonce, left bool) {
	switch {
	case s.roster.BySerial(m.Serial) != m || m.Via != via || m.Up == nil:
	case !s.isServer():
		s.sendUp(&wire.Gone{Serial: m.Serial, Via: via, Left: left})
	case left:
		s.remove(m, ErrLeft)
	default:
		u := s.roster.Next()
		u.Put = []wire.Entry{m.Entry}
		u.Put[0].Parent = 0
		s.publish(u)
	}
}

// reportMissing repeats any Gone that was lost while we had no path.
func (s *Session) reportMissing() {
	if !s.hasHostPath() || s.self.Children == 0 {
		return
	}
	for _, m := range s.roster.Members {
		if m.Up == s.self && !slices.ContainsFunc(s.links, func(l *link) bool { return l.isChild() && l.peer == m.ID }) {
			s.reportGone(m, m.Via, false)
		}
	}
}

func (s *Session) sendUp(m wire.Message) {
	if s.parent != nil && s.inTree(s.parent) {
		s.sendControl(s.parent, m)
	}
}

func (s *Session) sendDown(serial uint64, m wire.Message) {
	if l := s.nextHop(s.roster.BySerial(serial)); l != nil && l != s.parent {
		s.sendControl(l, m)
	}
}

// apply changes our roster, and then those of our children.
func (s *Session) apply(u *wire.Update) error {
	came, went, err := s.roster.Apply(u)
	if err == nil {
		s.emitChanges(came, went, u.Reason)
		s.updateChildren(u)
	}
	return err
}

// updateChildren brings each child's link into line with the roster that u has left us.
func (s *Session) updateChildren(u *wire.Update) {
	for _, l := range s.links {
		if !l.isChild() {
			continue
		}
		m := s.roster.ByID(l.peer)
		switch ours := m != nil && m.Up == s.self && m.Via == l.join; {
		case ours && l.stage == admitted:
			s.sendControl(l, u)
		case ours && l.stage == pending:
			l.stage, l.member, l.process, l.deadline = admitted, m, m.Process, 0
			s.measure(l)
			s.sendControl(l, s.roster.Whole())
		case l.stage == admitted && m != nil && m.Process != l.process:
			s.closeWithReason(l, ErrReplaced.Error())
		case u.Whole:
			l.stage, l.member, l.deadline = invited, nil, s.now+s.cfg.handshake()
			s.sendControl(l, &wire.Invite{Advert: s.advert().toWire(), Ticket: s.roster.Ticket()})
		case l.stage != admitted: // its Join is still to come, or to be answered
		case m == nil:
			s.closeWithReason(l, u.Reason)
		default:
			s.closeWithReason(l, errMoved.Error())
		}
	}
}
