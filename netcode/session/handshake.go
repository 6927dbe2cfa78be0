package session

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/hinterland/hinterland/netcode/session/internal/roster"
	"github.com/hinterland/hinterland/netcode/session/internal/trust"
	"github.com/hinterland/hinterland/netcode/session/internal/wire"
	"github.com/hinterland/hinterland/netcode/transport"
)

const maxReferrals = 3

// A handshake is four messages: the dialler's Hello, the listener's Hello, the
// dialler's Proof and the listener's Proof. Each then knows who the other is and
// whether it has room, and the dialler sends a Join or hangs up.

func (s *Session) onConnected(id transport.Link, l *link) {
	info, ok := s.cfg.Transport.Info(id)
	if l != nil {
		if ok && l.stage == dialling {
			l.stage, l.hello, l.inProcess = helloDue, s.nonce(), info.InProcess
			s.sendHello(l)
		}
		return
	}
	if !ok || !info.Inbound || s.state == stopped {
		s.cfg.Transport.Disconnect(id, "not in a session")
		return
	}
	// Drop the oldest handshake, so that idle connections cannot lock real peers out.
	var waiting []*link
	for _, l := range s.links {
		if l.inbound && l.stage <= proven {
			waiting = append(waiting, l)
		}
	}
	if len(waiting) >= maxHandshakes {
		s.close(waiting[0], ErrBusy)
	}
	s.addLink(&link{id: id, stage: awaitingHello, inbound: true, addr: info.Remote, hello: s.nonce(), inProcess: info.InProcess})
}

// sendHellos goes on with the handshakes that were waiting for the stretched code.
func (s *Session) sendHellos() {
	for _, l := range s.links {
		if l.stage == helloDue {
			s.sendHello(l)
		}
	}
}

// sendHello waits for the stretched code, so that it is at hand for the proofs that follow.
func (s *Session) sendHello(l *link) {
	if s.codeKey(l) == nil {
		return
	}
	l.stage = awaitingHello
	if l.inbound {
		l.stage = awaitingProof
	}
	s.sendControl(l, &wire.Hello{Protocol: wire.Protocol, Key: s.keys.Public, Nonce: l.hello})
}

func (s *Session) onHandshake(l *link, message wire.Message) error {
	if m, ok := message.(*wire.Hello); ok && l.stage == awaitingHello {
		return s.onHello(l, m)
	}
	if m, ok := message.(*wire.Proof); ok && l.stage == awaitingProof {
		return s.onProof(l, m)
	}
	return unexpected(message)
}

func (s *Session) onHello(l *link, m *wire.Hello) error {
	if m.Protocol != wire.Protocol {
		return fmt.Errorf("%w: %d is not %d", ErrProtocol, m.Protocol, wire.Protocol)
	}
	if m.Key == s.keys.Public {
		return ErrSameKey
	}
	info, ok := s.cfg.Transport.Info(l.id)
	if !ok {
		return nil // its Disconnected is next
	}
	l.key, l.stage = m.Key, awaitingProof
	if !l.inbound {
		l.transcript = trust.Transcript(l.hello, m.Nonce, info.Binding)
		return s.prove(l)
	}
	l.transcript = trust.Transcript(m.Nonce, l.hello, info.Binding)
	l.stage = helloDue
	s.sendHello(l)
	return nil
}

func (s *Session) prove(l *link) error {
	ofCode, ofKey, err := s.keys.Prove(s.codeKey(l), l.key, l.transcript)
	if err != nil {
		return malformed(err)
	}
	m := &wire.Proof{
		OfCode: ofCode, OfKey: ofKey, Version: s.cfg.Version, Listens: s.addr != "",
		Availability: s.availability(l.peer), Advert: s.advert().toWire(),
	}
	// The dialler speaks to a stranger, so only the listener names others.
	if l.inbound && s.hasHostPath() {
		m.Ticket = s.roster.Ticket()
		if m.Availability == wire.Full {
			m.Referrals = s.referrals(l.peer)
		}
	}
	s.sendControl(l, m)
	return nil
}

// checkProof does not even look at the code from an address that has had too many wrong.
func (s *Session) checkProof(l *link, m *wire.Proof) error {
	if l.inbound && !s.guesses.allows(l.addr, s.now) {
		return errThrottled
	}
	err := s.keys.Verify(s.codeKey(l), l.key, l.transcript, m.OfCode, m.OfKey)
	switch {
	case err == nil && m.Advert.ID == trust.IDOf(l.key):
		return nil
	case !errors.Is(err, ErrCode):
		return malformed(trust.ErrKey)
	}
	s.guesses.noteWrong(l.addr, s.now)
	if m.Advert.Session != s.cfg.Session { // which salts the code
		return fmt.Errorf("%w: Config.Session is %q for one peer and %q for the other", ErrSession, m.Advert.Session, s.cfg.Session)
	}
	return err
}

func (s *Session) onProof(l *link, m *wire.Proof) error {
	if err := s.checkProof(l, m); err != nil {
		return err
	}
	l.stage, l.peer = proven, m.Advert.ID
	// The reply goes first, so that the dialler can name a mismatch too.
	if l.inbound {
		if err := s.prove(l); err != nil {
			return err
		}
	}
	theirs := advertFrom(&m.Advert, l.addr)
	switch {
	case theirs.Session != s.cfg.Session:
		return fmt.Errorf("%w: the peer is in %q, and we are in %q", ErrSession, theirs.Session, s.cfg.Session)
	case m.Version != s.cfg.Version:
		return fmt.Errorf("%w: the peer has %q, and we have %q", ErrVersion, m.Version, s.cfg.Version)
	case !l.inbound:
		return s.onDialAnswer(l, &theirs, m)
	}
	// It may be that only the dialler knows of the other, yet should be the host.
	ours := s.advert()
	if m.Listens && theirs.leader() == theirs.ID && m.Availability <= wire.Full && s.hasHostPath() && theirs.compare(&ours) > 0 {
		s.onRival(&wire.Rival{Addr: l.addr})
	}
	return nil
}

// availability is our answer to a peer who might want to be our child.
func (s *Session) availability(to PeerID) wire.Availability {
	switch {
	case s.state == detached && s.outranks(to):
		return wire.Candidate
	case !s.hasHostPath():
		return wire.Hostless
	// A server that is joining another admits nobody, or two could join each other.
	case s.joining != nil && (s.isServer() || s.joining == s.parent):
		return wire.Busy
	case !s.hasRoom(to):
		return wire.Full
	}
	return wire.Open
}

// hasRoom does not count a peer's own old link against it.
func (s *Session) hasRoom(peer PeerID) bool {
	children := 0
	for _, l := range s.links {
		if l.isChild() && l.peer != peer {
			children++
		}
	}
	return children < s.cfg.FanOut
}

// referrals returns the addresses of some members with room, nearest the host
// first, and shuffled within a depth so that a crowd spreads out.
func (s *Session) referrals(to PeerID) []string {
	open, asker := s.roster.WithRoom(), s.roster.ByID(to)
	if asker != nil && asker.Rooted && asker.Up != nil && asker.Up.Full() {
		open = append(open, asker.Up) // where it can take its own old place
	}
	open = slices.DeleteFunc(open, func(m *roster.Member) bool {
		return m == s.self || m == asker || m.Addr == "" || asker != nil && m.Below(asker) != nil
	})
	rand.New(s.random).Shuffle(len(open), func(i, j int) { open[i], open[j] = open[j], open[i] })
	slices.SortStableFunc(open, func(a, b *roster.Member) int { return a.Depth - b.Depth })
	var addrs []string
	for _, m := range open[:min(len(open), maxReferrals)] {
		addrs = append(addrs, m.Addr)
	}
	return addrs
}

// noteRefusal tells the game of a link that ended in a refusal. A peer that
// dials its own address from a list is not reported.
func (s *Session) noteRefusal(l *link) {
	if isRefusal(l.err) && !errors.Is(l.err, ErrSameKey) {
		s.emit(Event{Kind: Refused, Peer: l.peer, Addr: l.addr, Err: l.err})
	}
}
