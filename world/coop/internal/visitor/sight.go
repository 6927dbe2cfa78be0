package visitor

import (
	"math"
	"slices"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// Announce tells the others where this peer is looking from, and
// tells the world which of their players are near. Call it at the end of each frame.
func (r *Role) Announce(frame int64) {
	if r.playersMoved {
		r.listPlayers()
	}
	if len(r.peers)+len(r.neighbours) == 0 {
		return
	}
	now := r.cfg.World.Sight()
	now.Eyes = now.Eyes[:min(len(now.Eyes), wire.MaxEyes)]
	now.Players = now.Players[:min(len(now.Players), wire.MaxEyes)]
	var neighbours []string
	for _, p := range r.peers {
		if r.worthTelling(frame, p, now) {
			p.told, p.toldAt = now, frame
			p.told.Eyes = slices.Clone(now.Eyes)
			r.cfg.Net.Send(p.id, &wire.Sight{Sight: now})
		}
		for i, id := range p.sight.Players {
			reach := 1.5 * max(now.Range(p.sight.AvatarRadius, p.sight.AvatarReach), wire.MinReach(r.chunkSize))
			if slices.Contains(r.neighbours, id) {
				reach *= 1.5
			}
			if id != "" && wire.Near(now.Eyes, p.sight.Eyes[i], reach) {
				neighbours = append(neighbours, id)
			}
		}
	}
	if !slices.Equal(neighbours, r.neighbours) {
		r.neighbours = neighbours
		r.cfg.World.SetNeighbours(neighbours)
	}
}

// worthTelling reports whether a peer's idea of this one's sight is too far out.
// The farther away it is, the less it needs to know.
func (r *Role) worthTelling(frame int64, p *peer, now seam.Sight) bool {
	const every = 6 // frames
	// In a large session the distant hear less often, or the host's traffic would grow as the square of the players.
	atLeastEvery := int64(max(60, 3*len(r.peers)))
	told, chunk := &p.told, r.chunkSize
	if len(told.Eyes) != len(now.Eyes) || told.ViewDistance != now.ViewDistance || !slices.Equal(told.Players, now.Players) {
		return true
	}
	if frame-p.toldAt >= atLeastEvery && !slices.Equal(told.Eyes, now.Eyes) {
		return true
	}
	// These may change on every frame of a zoom or an animation.
	differs := func(a, b float64) bool { return math.Abs(a-b) > max(a, b)/16+chunk/32 }
	if differs(told.Distance, now.Distance) || differs(told.AvatarRadius, now.AvatarRadius) || differs(told.AvatarReach, now.AvatarReach) {
		return true
	}
	for i, eye := range now.Eyes {
		apart := math.Inf(1)
		for _, theirs := range p.sight.Eyes {
			apart = min(apart, eye.Dist(theirs), told.Eyes[i].Dist(theirs))
		}
		if eye.Dist(told.Eyes[i]) > min(max(chunk/8, apart/8), 16*chunk) && frame-p.toldAt >= every {
			return true
		}
	}
	return false
}

func (r *Role) listPlayers() {
	r.players, r.playersMoved = r.players[:0], false
	for _, p := range r.peers {
		for i, id := range p.sight.Players {
			if id != "" && wigroup.PlayerKey(id).Check() == nil {
				r.players = append(r.players, seam.Player{ID: id, Peer: p.text, Name: p.name, Pos: p.sight.Eyes[i]})
			}
		}
	}
	r.cfg.World.SetPlayers(r.players)
}

// Players returns the IDs of the other peers' players.
func (r *Role) Players() (ids []string) {
	for _, p := range r.players {
		ids = append(ids, p.ID)
	}
	return ids
}

// HasPlayer reports whether a player is one of a member's.
func (r *Role) HasPlayer(member session.PeerID, player string) bool {
	p := r.peer(member)
	return p != nil && slices.Contains(p.sight.Players, player)
}
