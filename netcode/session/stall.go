package session

import (
	"math/rand/v2"

	"github.com/hinterland/hinterland/netcode/session/internal/roster"
)

// A game that stops calling Update sends no heartbeats, but its transport still
// acknowledges ours. That tells a stalled game from a dead or frozen process.
// Its neighbours mark it busy, and the mark reaches the others with the stats.

// checkAlive reports whether a neighbour may keep its link. It is called once for each heartbeat.
func (s *Session) checkAlive(l *link) bool {
	if info, _ := s.cfg.Transport.Info(l.id); info.Packets > l.packets {
		// They came since the last call. The earliest time keeps a crash from being found late.
		l.packets, l.alive = info.Packets, s.now-s.cfg.heartbeatEvery()
	}
	if s.inTree(l) {
		s.setBusy(s.roster.ByID(l.peer), l.alive-l.heard >= s.cfg.busyAfter())
	}
	return s.now-max(l.alive, l.heard) < s.cfg.Timeout && s.now-l.heard < s.cfg.MaxStall
}

func (s *Session) setBusy(m *roster.Member, busy bool) {
	if m == nil || m.Stats.Busy == busy {
		return
	}
	m.Stats.Busy, s.statsAt = busy, s.now
	kind := Resumed
	if busy {
		kind = Busy
	}
	s.emit(Event{Kind: kind, Peer: m.ID, Name: m.Name})
}

// leaveStalledRelay looks for another parent while ours forwards nothing. The
// old link is kept until a new one works, so with no room elsewhere we just wait.
func (s *Session) leaveStalledRelay() {
	if s.state != attached || s.parent.peer == s.host || s.now-s.parent.heard < s.cfg.Timeout {
		return
	}
	// Any will do, and our roster is too old to say which still has room. The host flattens the tree later.
	if open := s.roster.WithRoom(); len(open) > 0 {
		s.moveTo(open[rand.New(s.random).IntN(len(open))])
	}
}
