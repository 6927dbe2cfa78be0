package coop

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// peerConn is this peer's connection to one member, from its joining to its leaving.
type peerConn struct {
	session *session.Session
	id      session.PeerID
	lanes   wire.Lanes
	name    string
	quality linkQuality
	busy    bool // its game has stalled
	// hello came while this peer was not the host. Its sender may have heard of an election first.
	hello *wire.Hello
}

func (c *peerConn) Send(piece []byte) error { return c.session.Send(c.id, transport.Reliable, piece) }
func (c *peerConn) Unacked() int            { return c.session.Queued(c.id) }

func (l *link) conn(id session.PeerID) *peerConn {
	if i := slices.IndexFunc(l.conns, func(c *peerConn) bool { return c.id == id }); i >= 0 {
		return l.conns[i]
	}
	return nil
}

// Send queues a message, which leaves at the end of the frame.
func (l *link) Send(to session.PeerID, m wire.Message) {
	if to == l.self {
		data := wire.Encode(m)
		l.local = append(l.local, func() { l.read(l.self, data) })
	} else if c := l.conn(to); c != nil {
		c.lanes.Push(m)
	}
}

func (l *link) SendDatagram(to session.PeerID, data []byte) {
	_ = l.session.Send(to, transport.Unreliable, data) // one that cannot be sent is as good as lost
}

// Backlog returns what waits to be sent to a member.
func (l *link) Backlog(to session.PeerID) wire.Backlog { return l.conn(to).lanes.Backlog() }

// flush sends what each connection has room for, and gives up a member that has fallen too far behind.
// If it is not paced, what can wait does not.
func (l *link) flush(paced bool) {
	for _, c := range l.conns {
		err := c.lanes.Flush(c, paced)
		if err != nil && l.host != nil {
			l.reject(c.id, err)
		} else if err != nil {
			l.world.Fail(fmt.Errorf("co-op: peer %q: %w", c.name, err))
		}
	}
}

func (l *link) readPiece(c *peerConn, piece []byte) {
	data, whole, err := c.lanes.Receive(l.lastFrameAt, piece)
	if err != nil {
		l.reject(c.id, err)
	} else if whole {
		l.read(c.id, data)
	}
}

// read acts on a whole message.
func (l *link) read(from session.PeerID, data []byte) {
	m, err := wire.Decode(data)
	if err == nil {
		err = l.route(from, m)
	}
	if err != nil {
		l.reject(from, err)
	}
}

// route gives a message to the role that it is for.
func (l *link) route(from session.PeerID, m wire.Message) error {
	switch m := m.(type) {
	case *wire.Sight, *wire.Watch, *wire.Unwatch, *wire.State, *wire.Change, *wire.Items, *wire.Resend:
		return errors.Join(l.owner.Handle(from, m), l.visitor.Handle(from, m))
	case *wire.Expected:
		if l.member.Hears(from) {
			l.world.Expect(m.Group, m.Travellers)
		}
	case *wire.AskSkip, *wire.Survey:
		l.askOwnWorld(from, m)
	case *wire.Quality:
		if c := l.conn(from); c != nil {
			l.setQuality(c, linkQuality{c.quality.poorOut, m.Poor})
		}
	case *wire.Chat:
		l.hearChat(from, m)
	case *wire.Grant:
		if l.member.Hears(from) {
			l.visitor.Grant(m)
		}
	case *wire.Standbys:
		if from == l.member.Host() {
			l.noteStandbys(m.Addrs)
		}
	case *wire.Handover:
		if l.member.Hears(from) {
			l.world.Reclaim(m.Group)
		}
	case *wire.Surrender:
		if l.member.Hears(from) {
			l.world.Surrender(m.Group)
		}
	case *wire.Outdated:
		if l.member.Hears(from) && m.All {
			l.world.OutdateAll()
		} else if l.member.Hears(from) {
			l.world.Outdate(m.Group, m.Tiles)
		}
	case *wire.Working:
		if from == l.member.Host() {
			l.heardWorking++
			return l.member.Handle(m)
		}
	case *wire.Hello, *wire.Claim, *wire.Peek, *wire.Commit, *wire.MergePart, *wire.Digest, *wire.Decline:
		return l.toHost(from, m)
	default:
		if from == l.member.Host() {
			return l.member.Handle(m)
		}
		return l.toHost(from, m) // an Ack goes either way
	}
	return nil
}

// readDatagram acts on a datagram, or drops a bad one.
func (l *link) readDatagram(c *peerConn, kind byte, data []byte) {
	switch from := c.id; {
	case kind == wire.SnapshotDatagram && len(data) > 0:
		l.readSnapshot(c, data[0], data[1:])
	case kind == wire.ReportDatagram:
		l.readReport(c, data)
	case kind == wire.PingDatagram && len(data) == 8 && l.host != nil:
		l.SendDatagram(from, l.pong(data))
	case kind == wire.PongDatagram && l.member.Hears(from):
		l.member.ReadPong(l.frame, data)
	}
}

// reject deals with a peer that has sent what no correct one would.
func (l *link) reject(id session.PeerID, err error) {
	name := l.opts.Session.Name
	if c := l.conn(id); c != nil {
		name = c.name
	}
	l.warn(fmt.Errorf("peer %q: %w", name, err))
	if l.host != nil && id != l.self {
		l.carryOut(l.host.Leave(id))
		_ = l.session.Kick(id, err.Error()) // it may have left already
	} else if id == l.member.Host() {
		l.member.Greet(id)
	}
}
