package coop

import (
	"encoding/binary"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/host"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// The host's own world keeps what is out of sight: it wakes the groups that nobody
// has, owns the roads and leads skips. These carry what it must hear and say.

func (w worldLink) Leased(key wigroup.Key) bool {
	return w.l.host != nil && w.l.host.LeasedToGuest(key)
}
func (w worldLink) AskSkip(until int64) bool { return w.l.connected() && w.l.member.AskSkip(until) }

func (w worldLink) Survey(q seam.Survey, done func([]seam.Traveller)) { w.l.member.Survey(q, done) }

func (w worldLink) AnnounceSkip(reached, until int64) {
	if l := w.l; l.host != nil {
		l.carryOut(l.host.AnnounceSkip(reached, until))
	}
}

// tellOwnWorld passes on the host's news, behind the messages that it has sent to its own member.
func (l *link) tellOwnWorld(news host.FarNews) {
	if news.Keep == nil && len(news.Wakes)+len(news.Claimed) == 0 {
		return
	}
	role := l.host
	l.local = append(l.local, func() {
		if l.host != role || !l.member.Welcomed() {
			return
		}
		if news.Keep != nil {
			l.world.Keep(news.Keep)
		}
		l.world.NoteWakes(news.Wakes)
		for _, key := range news.Claimed {
			l.world.Claimed(key)
		}
	})
}

// askOwnWorld gives the host's world a member's request.
func (l *link) askOwnWorld(from session.PeerID, m wire.Message) {
	if l.host == nil {
		return
	}
	switch m := m.(type) {
	case *wire.AskSkip:
		l.world.LeadSkip(m.Until)
	case *wire.Survey:
		l.world.AnswerSurvey(m.Survey, func(found []seam.Traveller) { l.Send(from, &wire.Surveyed{Token: m.Token, Travellers: found}) })
	}
}

func (l *link) promiseTravellers(to session.PeerID, key wigroup.Key) {
	if ids := l.world.ParkedIn(key); len(ids) > 0 {
		l.Send(to, &wire.Expected{Group: key, Travellers: ids})
	}
}

// pong returns the answer to a ping: that, the tick, and the tick of the last skip if there has been one.
func (l *link) pong(ping []byte) []byte {
	b := binary.BigEndian.AppendUint64(append([]byte{wire.PongDatagram}, ping...), uint64(l.host.Tick()))
	if skipped := l.host.Skipped(); skipped != 0 {
		b = binary.BigEndian.AppendUint64(b, uint64(skipped))
	}
	return b
}
