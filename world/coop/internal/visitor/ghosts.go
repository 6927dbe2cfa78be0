package visitor

import (
	"slices"

	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// followedGhost is a ghost that an owner shows to this peer.
type followedGhost struct {
	id    worlditem.ID
	ghost *netcode.Ghost
	// moved and changed say what the world has yet to be given.
	moved, changed bool
	ended          bool
}

// reapply has an item's ghost given to the world again, if it has one.
func (p *peer) reapply(id worlditem.ID) {
	if g := p.byID[id]; g != nil {
		g.moved, g.changed = true, true
	}
}

// ReadSnapshot takes an owner's snapshot, and ignores a bad one.
func (r *Role) ReadSnapshot(frame int64, from session.PeerID, data []byte) {
	p := r.peer(from)
	if p == nil {
		return
	}
	if p.receiver == nil {
		p.receiver = netcode.NewReceiver(wire.GhostSchema(), netcode.ReceiverConfig{Buffer: 2 * wire.SnapshotEvery})
		p.byID, p.byGhost = make(map[worlditem.ID]*followedGhost), make(map[*netcode.Ghost]*followedGhost)
	}
	if p.receiver.Receive(frame, data) == nil {
		p.owesAck = true
	}
}

// AppendAck appends the acknowledgement of an owner's snapshots, if any have come since the last.
func (r *Role) AppendAck(b []byte, to session.PeerID) []byte {
	p := r.peer(to)
	if p == nil || !p.owesAck {
		return b
	}
	p.owesAck = false
	return p.receiver.Ack(b)
}

// followGhosts notes which of an owner's ghosts have begun, changed and ended.
func (r *Role) followGhosts(p *peer) {
	for _, e := range p.receiver.Update(r.frame) {
		switch g := p.byGhost[e.Ghost]; {
		case e.Kind == netcode.Spawned && len(e.Ghost.Tag()) == worlditem.IDSize:
			r.beginGhost(p, e.Ghost)
		case g == nil:
		case e.Kind == netcode.Changed:
			g.moved, g.changed = true, g.changed || e.Blob
			if e.Blob && len(e.Ghost.Blob()) == 0 { // it has grown too large for its ghost, whose state may have come last
				r.misplaced = append(r.misplaced, g.id)
			}
		case e.Kind == netcode.Despawned:
			r.endGhost(p, g)
		}
	}
}

func (r *Role) beginGhost(p *peer, ghost *netcode.Ghost) {
	g := &followedGhost{id: worlditem.IDFromBytes([worlditem.IDSize]byte(ghost.Tag())), ghost: ghost, moved: true, changed: true}
	if old := p.byID[g.id]; old != nil {
		p.forget(old)
	}
	p.byID[g.id], p.byGhost[ghost], p.ghosts = g, g, append(p.ghosts, g)
	r.release(p, g.id, false)
}

func (r *Role) endGhost(p *peer, g *followedGhost) {
	p.forget(g)
	r.release(p, g.id, true)
	if slices.ContainsFunc(r.listings[g.id], func(l listing) bool { return l.final }) {
		r.misplaced = append(r.misplaced, g.id)
	} else {
		r.ended = append(r.ended, endedGhost{g.id, r.frame + int64(r.cfg.TickRate)})
	}
}

func (p *peer) forget(g *followedGhost) {
	g.ended = true
	delete(p.byID, g.id)
	delete(p.byGhost, g.ghost)
}

// applyGhosts gives the world what the ghosts show. One that has come before its item waits for it.
func (r *Role) applyGhosts(p *peer) {
	p.ghosts = slices.DeleteFunc(p.ghosts, func(g *followedGhost) bool {
		if g.ended || !g.moved {
			return g.ended
		}
		shown := seam.Ghost{
			ID: g.id, Owner: p.text,
			At:   worlditem.Vec{X: g.ghost.Float(wire.FieldX), Y: g.ghost.Float(wire.FieldY)},
			Seat: worlditem.Vec{X: g.ghost.Float(wire.FieldSeatX), Y: g.ghost.Float(wire.FieldSeatY)},
		}
		if blob := g.ghost.Blob(); g.changed && len(blob) > 0 && wire.IsRow(blob) {
			shown.Blob = blob
		}
		if r.cfg.World.ApplyGhost(shown) {
			g.moved, g.changed = false, false
		}
		return false
	})
}

// Seen returns the time on the timeline of a mirror's owner that is on screen, or -1.
func (r *Role) Seen(key wigroup.Key) float64 {
	if c := r.claims[key]; c != nil && c.owner != nil && c.owner.receiver != nil {
		return c.owner.receiver.Time()
	}
	return -1
}
