// Package owner keeps other peers' mirrors of this peer's groups true.
//
// A visitor gets a group's state, and then a reliable message for each item that
// comes or goes. An item that changes becomes a ghost for as long as it keeps
// changing, which those near enough follow smoothly. When it rests, or they leave,
// they get its final state.
package owner

import (
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/netcode/lagcomp"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// World is what an owner asks of its world. Package seam describes the methods.
type World interface {
	Watch(wigroup.Key) (seam.Grant, bool)
	Unwatch(wigroup.Key)
	TakeChanges() ([]seam.ItemChange, []seam.TileChange)
	Describe(worlditem.ID, seam.Form) (seam.Description, bool)
	SetVisitors([]worlditem.Pos)
}

// Network is how an owner reaches its visitors.
type Network interface {
	wire.Sender
	Backlog(to session.PeerID) wire.Backlog
}

const (
	// maxBacklog is how many bytes of changes may wait for a visitor. Past that it is
	// sent none, and gets its groups afresh once it has caught up.
	maxBacklog = 8 << 20
	// maxWatches bounds the groups that one visitor watches.
	maxWatches = 1 << 18
)

// Role is one peer as an owner.
type Role struct {
	world    World
	net      Network
	tickRate int
	minReach float64

	visitors []*visitor // oldest first
	sender   *netcode.Sender
	history  *lagcomp.History[worlditem.ID]
	ghosts   []*ghost
	byID     map[worlditem.ID]*ghost
	frame    int64 // of the last update
	buffer   []byte
	eyes     []worlditem.Pos
}

// visitor is another member, and its subscriptions.
type visitor struct {
	id      session.PeerID
	sight   seam.Sight
	link    *netcode.Link          // nil until its first watch
	watches map[wigroup.Key]uint64 // tokens
	synced  map[wigroup.Key]bool   // the groups whose state it has been sent
	waiting []wigroup.Key          // the others, and some that are no longer watched
}

// New returns an owner that has no visitors.
func New(w World, net Network, tickRate int) *Role {
	return &Role{
		world: w, net: net, tickRate: tickRate,
		sender:  netcode.NewSender(wire.GhostSchema(), netcode.SenderConfig{}),
		history: lagcomp.New[worlditem.ID](lagcomp.Config{Ticks: rewindLimit}),
		byID:    make(map[worlditem.ID]*ghost),
	}
}

// Join adds a member, which may then watch groups.
func (r *Role) Join(id session.PeerID) {
	r.visitors = append(r.visitors, &visitor{id: id, watches: make(map[wigroup.Key]uint64), synced: make(map[wigroup.Key]bool)})
}

// Leave forgets a member.
func (r *Role) Leave(id session.PeerID) {
	v := r.visitor(id)
	r.visitors = slices.DeleteFunc(r.visitors, func(other *visitor) bool { return other == v })
	if v == nil || v.link == nil {
		return
	}
	v.link.Close()
	for _, g := range r.ghosts {
		delete(g.known, v)
	}
	for _, key := range wire.SortedKeys(v.synced) {
		r.unwatchIfUnseen(key)
	}
}

func (r *Role) visitor(id session.PeerID) *visitor {
	if i := slices.IndexFunc(r.visitors, func(v *visitor) bool { return v.id == id }); i >= 0 {
		return r.visitors[i]
	}
	return nil
}

// Handle acts on a visitor's message. An error means that no correct peer would have sent it.
func (r *Role) Handle(from session.PeerID, m wire.Message) error {
	v := r.visitor(from)
	if v == nil {
		return nil
	}
	switch m := m.(type) {
	case *wire.Sight:
		v.sight = m.Sight
	case *wire.Watch:
		if len(v.watches) >= maxWatches {
			return fmt.Errorf("it watches over %d groups", maxWatches)
		}
		if v.link == nil {
			v.link = r.sender.NewLink()
		}
		if _, watched := v.watches[m.Group]; !watched || v.synced[m.Group] {
			v.waiting = append(v.waiting, m.Group)
		}
		v.watches[m.Group] = m.Token
		delete(v.synced, m.Group)
	case *wire.Unwatch:
		delete(v.watches, m.Group)
		delete(v.synced, m.Group)
		r.unwatchIfUnseen(m.Group)
	}
	return nil
}

// mirrored reports whether any visitor has a group's state.
func (r *Role) mirrored(key wigroup.Key) bool {
	return slices.ContainsFunc(r.visitors, func(v *visitor) bool { return v.synced[key] })
}

func (r *Role) unwatchIfUnseen(key wigroup.Key) {
	if !r.mirrored(key) {
		r.world.Unwatch(key)
		r.endGhostsIn(key)
	}
}

// Release stops serving a group. Its visitors will hear from the host who has it next.
func (r *Role) Release(key wigroup.Key) {
	for _, v := range r.visitors {
		if v.synced[key] {
			delete(v.synced, key)
			v.waiting = append(v.waiting, key)
		}
	}
	r.endGhostsIn(key)
}

// Reset releases every group, as an epoch begins.
func (r *Role) Reset(chunkSize float64) {
	r.minReach = wire.MinReach(chunkSize)
	for _, v := range r.visitors {
		for _, key := range wire.SortedKeys(v.synced) {
			r.Release(key)
		}
	}
}

// Update sends what has changed. Call it at the end of each frame.
func (r *Role) Update(frame int64) {
	fresh := frame > r.frame
	if !fresh && len(r.ghosts) > 0 {
		return // a ghost has one state a frame
	}
	r.frame = frame
	_ = r.sender.Begin(frame) // frames never go back
	for _, v := range r.visitors {
		if r.net.Backlog(v.id).Changes > maxBacklog {
			r.suspend(v)
		}
	}
	r.sendChanges()
	r.eyes = r.eyes[:0]
	for _, v := range r.visitors {
		r.sendStates(v)
		if len(v.synced) > 0 {
			r.eyes = append(r.eyes, v.sight.Eyes...)
		}
	}
	r.world.SetVisitors(r.eyes)
	if !fresh {
		return
	}
	if frame%reviewEvery == 0 {
		r.reviewGhosts()
	}
	_ = r.history.Record(frame) // it is later than the last
	if frame%wire.SnapshotEvery == 0 {
		r.sendSnapshots()
	}
}

// suspend stops the changes to a visitor, which must then be sent each group's state again.
func (r *Role) suspend(v *visitor) {
	for _, key := range wire.SortedKeys(v.synced) {
		delete(v.synced, key)
		v.waiting = append(v.waiting, key)
		r.unwatchIfUnseen(key)
	}
}

// sendChanges tells of arrivals before departures, so that an item that moves
// between two groups of one owner is never missing from a mirror.
func (r *Role) sendChanges() {
	items, tiles := r.world.TakeChanges()
	for _, c := range items {
		r.updateGhost(c.ID, !c.From.IsZero())
	}
	for _, c := range items {
		if g := r.byID[c.ID]; !c.From.IsZero() && (g == nil || g.group != c.From) {
			r.broadcast(wire.Change{Group: c.From, Removal: &c})
		}
	}
	for _, t := range tiles {
		r.broadcast(wire.Change{Group: t.Group, Tile: &t.Edit})
	}
}

// broadcast sends a change to all that mirror its group.
func (r *Role) broadcast(c wire.Change) {
	for _, v := range r.visitors {
		r.sendChange(v, c)
	}
}

func (r *Role) sendChange(v *visitor, c wire.Change) {
	if v.synced[c.Group] {
		c.Token = v.watches[c.Group]
		r.net.Send(v.id, &c)
	}
}

// sendStates answers the watches of groups that are now in use here, as fast as the visitor takes them.
func (r *Role) sendStates(v *visitor) {
	v.waiting = slices.DeleteFunc(v.waiting, func(key wigroup.Key) bool {
		token, watched := v.watches[key]
		if !watched || v.synced[key] {
			return true
		}
		if r.net.Backlog(v.id).Play > maxBacklog/8 {
			return false
		}
		now, ok := r.world.Watch(key)
		if !ok {
			return false
		}
		r.net.Send(v.id, &wire.State{Token: token, Group: key, Record: now.Record, Untouched: now.Untouched})
		v.synced[key] = true
		for _, g := range r.ghosts {
			if g.group == key {
				g.known[v] = g.pos
			}
		}
		return true
	})
}
