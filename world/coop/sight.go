package coop

import (
	"errors"
	"math"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// maxEyes bounds the viewers of one peer that others hear of.
const maxEyes = 256

// announce acknowledges snapshots, and tells the others where this peer is looking from.
func (v *visitor) announce() {
	if len(v.stays)+len(v.players) == 0 {
		return
	}
	now := v.world.Sight()
	now.Eyes, now.Players = now.Eyes[:min(len(now.Eyes), maxEyes)], now.Players[:min(len(now.Players), maxEyes)]
	var players []string
	for _, s := range v.stays {
		if st := &s.stage; st.owesAck {
			st.owesAck, v.buffer = false, st.receiver.Ack(append(v.buffer[:0], ackDatagram))
			v.sendDatagram(s, v.buffer)
		}
		if v.worthTelling(s, now) {
			s.stage.told, s.stage.toldAt = seam.Sight{Eyes: slices.Clone(now.Eyes), Players: now.Players, ViewDistance: now.ViewDistance}, v.frame
			v.send(s, &sight{now})
		}
		theirs := &s.audience.sight
		for i, id := range theirs.Players {
			reach := 1.5 * v.groundReach()
			if slices.Contains(v.players, id) {
				reach *= 1.5
			}
			if id != "" && near(now.Eyes, theirs.Eyes[i], reach) {
				players = append(players, id)
			}
		}
	}
	if !slices.Equal(players, v.players) {
		v.players = players
		v.world.SetNeighbours(players)
	}
}

// worthTelling reports whether a peer's idea of this one's sight is too far out.
// The farther away it is, the less it needs to know.
func (v *visitor) worthTelling(s *stay, now seam.Sight) bool {
	const every = 6 // frames
	told := &s.stage.told
	if len(told.Eyes) != len(now.Eyes) || told.ViewDistance != now.ViewDistance || !slices.Equal(told.Players, now.Players) {
		return true
	}
	for i, eye := range now.Eyes {
		apart := math.Inf(1)
		for _, theirs := range s.audience.sight.Eyes {
			apart = min(apart, eye.Dist(theirs), told.Eyes[i].Dist(theirs))
		}
		chunk := v.setup.Header.ChunkSize
		if eye.Dist(told.Eyes[i]) > min(max(chunk/32, apart/8), 16*chunk) && v.frame-s.stage.toldAt >= every {
			return true
		}
	}
	return false
}

func (s *sight) handle(_ *link, from *stay) error {
	if len(s.Eyes) > maxEyes || len(s.Players) > len(s.Eyes) || slices.ContainsFunc(s.Eyes, func(p worlditem.Pos) bool { return p.Check() != nil }) {
		return errors.New("its viewers are too many, or nowhere")
	}
	from.audience.sight = s.Sight
	return nil
}

func (l *link) Players() (players []string) {
	for _, s := range l.stays {
		for _, id := range s.audience.sight.Players {
			if id != "" && wigroup.PlayerKey(id).Check() == nil {
				players = append(players, id)
			}
		}
	}
	return players
}
