package coop

import (
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/world/coop/internal/flow"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// linkQuality is what each end of a connection makes of the way that it sends.
type linkQuality struct{ poorOut, poorIn bool }

func (q linkQuality) poor() bool { return q.poorOut || q.poorIn }

// SendSnapshot sends a datagram that counts against the link. With no snapshot it is only a probe.
func (l *link) SendSnapshot(to session.PeerID, snapshot []byte) {
	mark := l.conn(to).lanes.Out.SentDatagram(len(snapshot))
	l.datagram = append(append(l.datagram[:0], wire.SnapshotDatagram, mark), snapshot...)
	l.SendDatagram(to, l.datagram)
}

func (l *link) readSnapshot(c *peerConn, mark byte, snapshot []byte) {
	c.lanes.In.Datagram(l.lastFrameAt, len(snapshot), mark)
	if len(snapshot) > 0 {
		l.visitor.ReadSnapshot(l.frame, c.id, snapshot)
	}
}

func (l *link) readReport(c *peerConn, data []byte) {
	report, ack, ok := flow.ParseReport(data)
	if ok {
		c.lanes.Out.Read(l.lastFrameAt, report)
	}
	if len(ack) > 0 {
		l.owner.ReadAck(c.id, ack)
	}
}

// pace tells each member what has arrived from it, and the game of links that are poor.
func (l *link) pace() {
	for _, c := range l.conns {
		if in := &c.lanes.In; in.Due(l.lastFrameAt) {
			l.datagram = in.AppendReport(append(l.datagram[:0], wire.ReportDatagram), l.lastFrameAt)
			l.datagram = l.visitor.AppendAck(l.datagram, c.id)
			l.SendDatagram(c.id, l.datagram)
		}
		if c.lanes.Out.WantsProbe() {
			l.SendSnapshot(c.id, nil)
		}
		if poor := c.lanes.Out.Poor(); poor != c.quality.poorOut {
			c.lanes.Push(&wire.Quality{Poor: poor})
			l.setQuality(c, linkQuality{poor, c.quality.poorIn})
		}
	}
}

func (l *link) setQuality(c *peerConn, now linkQuality) {
	switch {
	case now.poor() == c.quality.poor():
	case now.poor():
		l.world.Tell(seam.News{Kind: seam.LinkPoor, Peer: c.id.String()})
	default:
		l.world.Tell(seam.News{Kind: seam.LinkRecovered, Peer: c.id.String()})
	}
	c.quality = now
}
