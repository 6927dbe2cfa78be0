package coop

import (
	"cmp"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// sendChat passes on what this peer's players have said.
func (l *link) sendChat() {
	for _, m := range l.world.TakeMessages() {
		m.Name = "" // the receiver knows it
		for _, c := range l.conns {
			if m.To == "" || l.visitor.HasPlayer(c.id, m.To) {
				l.Send(c.id, &wire.Chat{Message: m})
			}
		}
	}
}

func (l *link) hearChat(from session.PeerID, m *wire.Chat) {
	if c := l.conn(from); c != nil {
		m.Name = cmp.Or(c.name, m.From)
		l.world.Hear(m.Message)
	}
}
