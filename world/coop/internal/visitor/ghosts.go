package visitor

import (
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/worlditem"
)

// followedGhost is a ghost that an owner shows to this peer.
type followedGhost struct {
	id    worlditem.ID
	ghost *netcode.Ghost
	// moved and changed say what the world has yet to be given.
	moved, changed bool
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
		p.byID = make(map[worlditem.ID]*followedGhost)
	}
	if p.receiver.Receive(frame, data) == nil {
		p.owesAck = true
	}
}

// followGhosts notes which of an owner's ghosts have begun, changed and ended.
func (r *Role) followGhosts(frame int64, p *peer) {
	for _, e := range p.receiver.Update(frame) {
		if len(e.Ghost.Tag()) != worlditem.IDSize {
			continue
		}
		id := worlditem.IDFromBytes([worlditem.IDSize]byte(e.Ghost.Tag()))
		switch g := p.byID[id]; {
		case e.Kind == netcode.Spawned:
			p.byID[id] = &followedGhost{id: id, ghost: e.Ghost, moved: true, changed: true}
			p.ghosts = append(p.ghosts, p.byID[id])
		case g == nil || g.ghost != e.Ghost:
		case e.Kind == netcode.Changed:
			g.moved, g.changed = true, g.changed || e.Blob
		case e.Kind == netcode.Despawned:
			delete(p.byID, id)
			if slices.ContainsFunc(r.listings[id], func(l listing) bool { return l.final }) {
				r.misplaced = append(r.misplaced, id)
			} else {
				r.ended = append(r.ended, endedGhost{id, frame + int64(r.cfg.TickRate)})
			}
		}
	}
	p.ghosts = slices.DeleteFunc(p.ghosts, func(g *followedGhost) bool { return p.byID[g.id] != g })
}

// ownerOf returns the peer that an item is mirrored from, or nil if its group is not ready.
func (r *Role) ownerOf(id worlditem.ID) *peer {
	if key, ok := r.cfg.World.Mirrored(id); ok && r.claims[key] != nil {
		return r.claims[key].owner
	}
	return nil
}

// applyGhosts gives the world what the ghosts show. One that has come before its item waits for it.
func (r *Role) applyGhosts(p *peer) {
	for _, g := range p.ghosts {
		if !g.moved || r.ownerOf(g.id) != p {
			continue
		}
		var blob codec.Row
		if g.changed && wire.CheckRow(g.ghost.Blob()) == nil {
			blob = g.ghost.Blob()
		}
		g.moved, g.changed = false, false
		r.cfg.World.ApplyGhost(g.id, worlditem.Vec{X: g.ghost.Float(wire.FieldX), Y: g.ghost.Float(wire.FieldY)}, blob)
	}
}

// Seen returns the time on the timeline of a mirror's owner that is on screen, or -1.
func (r *Role) Seen(key wigroup.Key) float64 {
	if c := r.claims[key]; c != nil && c.owner != nil && c.owner.receiver != nil {
		return c.owner.receiver.Time()
	}
	return -1
}
