package coop

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// aloneAfter is how long a pairing peer looks for others before it plays on its own.
const aloneAfter = 3 * time.Second

// hear acts on an event of the session.
func (l *link) hear(e *session.Event) {
	c := l.conn(e.Peer)
	switch e.Kind {
	case session.Message:
		if c != nil {
			l.readPiece(c, e.Data)
		}
	case session.Datagram:
		if c != nil && len(e.Data) > 0 {
			l.readDatagram(c, e.Data[0], e.Data[1:])
		}
	case session.Left:
		l.leave(c, e.Err)
	case session.Joined, session.Replaced:
		l.leave(c, session.ErrReplaced)
		l.join(e.Peer, e.Name)
	case session.Busy:
		c.busy = true
		l.world.Tell(seam.News{Kind: seam.PeerBusy, Peer: e.Peer.String()})
	case session.Resumed:
		c.busy = false
		l.world.Tell(seam.News{Kind: seam.PeerResumed, Peer: e.Peer.String()})
	case session.DiscoveryFailed:
		l.warn(fmt.Errorf("cannot look for other players: %w", e.Err))
	case session.HostLost:
		l.hostLost = true
		l.rememberAddrs()
		l.world.Tell(seam.News{Kind: seam.HostLost, Peer: e.Peer.String()})
	case session.HostBack:
		l.hostLost = false
		l.world.Tell(seam.News{Kind: seam.HostChanged, Peer: e.Peer.String()})
	case session.HostChanged:
		l.hostLost = false
	case session.ModeChanged:
		if e.Mode == session.Stopped && e.Err != nil {
			l.stopped(e.Err)
		}
	}
}

func (l *link) join(id session.PeerID, name string) {
	l.conns = append(l.conns, &peerConn{session: l.session, id: id, name: name})
	l.owner.Join(id)
	l.visitor.Join(id, name)
	if l.host != nil {
		l.host.Join(id, name)
	}
	l.world.Tell(seam.News{Kind: seam.PeerJoined, Peer: id.String()})
}

// leave ends every conversation with a member, unless c is nil.
func (l *link) leave(c *peerConn, why error) {
	if c == nil {
		return
	}
	l.conns = slices.DeleteFunc(l.conns, func(other *peerConn) bool { return other == c })
	l.owner.Leave(c.id)
	l.visitor.Leave(c.id)
	if l.host != nil {
		l.carryOut(l.host.Leave(c.id))
	}
	if c.id == l.member.Host() {
		l.member.Greet(session.PeerID{})
	}
	l.world.Tell(seam.News{Kind: seam.PeerLeft, Peer: c.id.String(), Err: why})
}

// rememberAddrs notes where the others are, in case this peer must find them again.
func (l *link) rememberAddrs() {
	for _, m := range l.session.Members() {
		if m.Addr != "" && m.ID != l.self && !slices.Contains(l.addrs, m.Addr) && len(l.addrs) < session.MaxMembers {
			l.addrs = append(l.addrs, m.Addr)
		}
	}
}

// stopped decides whether a session that has given up is worth trying again.
func (l *link) stopped(err error) {
	final := []error{session.ErrCode, session.ErrProtocol, session.ErrVersion, session.ErrSameKey, session.ErrKicked, session.ErrReplaced, session.ErrVetoed}
	if !l.everJoined || l.opts.Session.OnHostLoss == session.Leave || slices.ContainsFunc(final, func(f error) bool { return errors.Is(err, f) }) {
		l.world.Fail(fmt.Errorf("co-op: %w", err))
		return
	}
	l.joinAgain = l.opts.Now().Add(time.Second)
}

// followHost keeps this peer's roles in step with who the host is.
func (l *link) followHost(now time.Time) {
	if !l.joinAgain.IsZero() && now.After(l.joinAgain) {
		l.joinAgain = time.Time{}
		l.addrs = append(l.addrs[1:], l.addrs[0])
		if err := l.session.Join(l.addrs[0]); err != nil {
			l.stopped(err)
		}
	}
	l.hostID = l.session.Host()
	if l.hostID.IsZero() && l.approach == pairing && (l.host != nil || now.Sub(l.connectedAt) >= aloneAfter) {
		l.hostID = l.self
	}
	if l.hostID == l.self && l.host == nil {
		l.startHosting()
	} else if l.hostID != l.self && l.host != nil {
		l.host, l.profile, l.local = nil, nil, nil
	}
	var reachable session.PeerID
	if l.hostID == l.self || l.conn(l.hostID) != nil {
		reachable = l.hostID
	}
	if reachable != l.member.Host() {
		l.member.Greet(reachable)
	}
	if l.host != nil {
		l.updateHost()
	}
}
