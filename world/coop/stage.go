package coop

import (
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// stage is a member as an owner.
type stage struct {
	receiver *netcode.Receiver
	owesAck  bool
	ghosts   map[worlditem.ID]*shade
	shades   []*shade // in order of arrival
	told     seam.Sight
	toldAt   int64
}

// shade is a ghost that is being followed.
type shade struct {
	id    worlditem.ID
	ghost *netcode.Ghost
	// moved and changed say what the world has yet to be given.
	moved, changed bool
}

func (s *stage) refresh(id worlditem.ID) {
	if sh := s.ghosts[id]; sh != nil {
		sh.moved, sh.changed = true, true
	}
}

func (v *visitor) readSnapshot(from *stay, data []byte) {
	s := &from.stage
	if s.receiver == nil {
		s.receiver, s.ghosts = netcode.NewReceiver(v.owner.schema, netcode.ReceiverConfig{Buffer: 2 * sendEvery}), make(map[worlditem.ID]*shade)
	}
	if s.receiver.Receive(v.frame, data) == nil {
		s.owesAck = true
	}
}

func (v *visitor) watchGhosts(from *stay) {
	s := &from.stage
	for _, e := range s.receiver.Update(v.frame) {
		if len(e.Ghost.Tag()) != worlditem.IDSize {
			continue
		}
		id := worlditem.IDFromBytes([worlditem.IDSize]byte(e.Ghost.Tag()))
		switch sh := s.ghosts[id]; {
		case e.Kind == netcode.Spawned:
			s.ghosts[id] = &shade{id: id, ghost: e.Ghost, moved: true, changed: true}
			s.shades = append(s.shades, s.ghosts[id])
		case sh == nil || sh.ghost != e.Ghost:
		case e.Kind == netcode.Changed:
			sh.moved, sh.changed = true, sh.changed || e.Blob
		case e.Kind == netcode.Despawned:
			if delete(s.ghosts, id); slices.ContainsFunc(v.listings[id], func(l listing) bool { return l.final }) {
				v.strays = append(v.strays, id)
			} else {
				v.unsettled = append(v.unsettled, unsettled{id, v.frame + int64(v.setup.TickRate)})
			}
		}
	}
	s.shades = slices.DeleteFunc(s.shades, func(sh *shade) bool { return s.ghosts[sh.id] != sh })
}

// ownerOf returns the peer that an item is mirrored from, if it is ready for news.
func (v *visitor) ownerOf(id worlditem.ID) *stay {
	if key, ok := v.world.Mirrored(id); ok && v.claims[key] != nil {
		return v.claims[key].owner
	}
	return nil
}

// haunt gives the world what the ghosts show. One that has outrun its item waits for it.
func (v *visitor) haunt(from *stay) {
	for _, sh := range from.stage.shades {
		if !sh.moved || v.ownerOf(sh.id) != from {
			continue
		}
		var blob codec.Row
		if sh.changed && checkRow(sh.ghost.Blob()) == nil {
			blob = sh.ghost.Blob()
		}
		sh.moved, sh.changed = false, false
		v.world.ApplyGhost(sh.id, worlditem.Vec{X: sh.ghost.Float(fieldX), Y: sh.ghost.Float(fieldY)}, blob)
	}
}

func (l *link) Seen(key wigroup.Key) float64 {
	if c := l.visitor.claims[key]; c != nil && c.owner != nil && c.owner.stage.receiver != nil {
		return c.owner.stage.receiver.Time()
	}
	return -1
}
