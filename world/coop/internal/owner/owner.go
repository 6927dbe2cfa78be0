// Package owner keeps other peers' mirrors of this peer's groups true.
//
// A visitor gets a group's state. An item that then changes becomes a ghost for as long as it
// keeps changing, which is encoded once for all visitors (ghosts.go). Each is sent the ghosts
// that its link has room for, the nearest most often (snapshots.go). What must arrive, such as
// an item's coming, going and final state, waits in a list that never has an item twice (notes.go).
package owner

import (
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// World is what an owner asks of its world. Package seam describes the methods.
type World interface {
	Watch(wigroup.Key) (_ seam.Grant, moving []seam.Touch, ok bool)
	Unwatch(wigroup.Key)
	TakeChanges() seam.Changes
	Describe(worlditem.ID, seam.Form) (seam.Description, bool)
	SetVisitors([]worlditem.Pos)
}

// Network is how an owner reaches its visitors.
type Network interface {
	// Send encodes m at once, and delivers it reliably unless that member leaves.
	Send(to session.PeerID, m wire.Message)
	SendSnapshot(to session.PeerID, snapshot []byte)
	Backlog(to session.PeerID) wire.Backlog
}

// Config is what an owner works with.
type Config struct {
	World    World
	Net      Network
	TickRate int
	// SnapshotRate is the bytes a second of snapshots to all visitors together.
	SnapshotRate int
}

const (
	// maxBacklog is how many bytes of tile edits may wait for a visitor, and maxNotes how many
	// items. Past that it is sent none, and gets its groups afresh once it has caught up.
	maxBacklog, maxNotes = 8 << 20, 1 << 17
	// stateBacklog is how many bytes may wait for a visitor before the next group's state does.
	stateBacklog = 1 << 20
	// maxWatches bounds the groups that one visitor watches.
	maxWatches = 1 << 18
)

// Role is one peer as an owner.
type Role struct {
	world    World
	net      Network
	tickRate int
	rate     int

	visitors []*visitor // oldest first
	joined   int64
	ghosts   ghosts
	frame    int64 // of the last update
	// hurried is set if a ghost has begun or ended in this frame.
	hurried bool

	rows     map[worlditem.ID]codec.Row // the whole states that this frame has needed
	snapshot []byte
	eyes     []worlditem.Pos
	ranks    []rank
}

// visitor is another member, and its subscriptions.
type visitor struct {
	id      session.PeerID
	turn    int64 // spreads the visitors' work over the frames
	sight   seam.Sight
	link    *netcode.Link          // nil until its first watch
	watches map[wigroup.Key]uint64 // tokens
	synced  map[wigroup.Key]bool   // the groups whose state it has been sent
	waiting []wigroup.Key          // the others, and some that are no longer watched
	notes   notes
	detail  detail
}

// token returns 0 for a group whose state the visitor does not have.
func (v *visitor) token(key wigroup.Key) uint64 {
	if v.synced[key] {
		return v.watches[key]
	}
	return 0
}

// New returns an owner that has no visitors.
func New(cfg Config) *Role {
	return &Role{
		world: cfg.World, net: cfg.Net, tickRate: cfg.TickRate, rate: cfg.SnapshotRate,
		ghosts: newGhosts(), rows: make(map[worlditem.ID]codec.Row), snapshot: make([]byte, 0, 2*netcode.MaxSnapshot),
	}
}

// Join adds a member, which may then watch groups.
func (r *Role) Join(id session.PeerID) {
	r.joined++
	r.visitors = append(r.visitors, &visitor{
		id: id, turn: r.joined, watches: make(map[wigroup.Key]uint64), synced: make(map[wigroup.Key]bool), detail: detail{near: maxNear},
	})
}

// Leave forgets a member.
func (r *Role) Leave(id session.PeerID) {
	v := r.visitor(id)
	r.visitors = slices.DeleteFunc(r.visitors, func(other *visitor) bool { return other == v })
	if v == nil || v.link == nil {
		return
	}
	for _, key := range wire.SortedKeys(v.synced) {
		r.unsync(v, key)
		r.unwatchIfUnseen(key)
	}
	v.link.Close()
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
			v.link = r.ghosts.sender.NewLink()
		}
		if _, watched := v.watches[m.Group]; !watched || v.synced[m.Group] {
			v.waiting = append(v.waiting, m.Group)
		}
		v.watches[m.Group] = m.Token
		r.unsync(v, m.Group)
	case *wire.Unwatch:
		delete(v.watches, m.Group)
		r.unsync(v, m.Group)
		r.unwatchIfUnseen(m.Group)
	case *wire.Resend:
		for _, id := range m.Items[:min(len(m.Items), wire.MaxItems)] {
			v.notes.add(id, false).whole = true
		}
	}
	return nil
}

// mirrored reports whether any visitor has a group's state.
func (r *Role) mirrored(key wigroup.Key) bool {
	return slices.ContainsFunc(r.visitors, func(v *visitor) bool { return v.synced[key] })
}

// unsync stops telling a visitor about a group.
func (r *Role) unsync(v *visitor, key wigroup.Key) {
	if v.synced[key] {
		delete(v.synced, key)
		for g := range r.ghosts.in(key) {
			v.hide(g)
		}
	}
}

func (r *Role) unwatchIfUnseen(key wigroup.Key) {
	if !r.mirrored(key) {
		r.world.Unwatch(key)
		r.endGhostsIn(key)
	}
}

// Release stops serving a group. Its visitors will hear from the host who has it next.
func (r *Role) Release(key wigroup.Key) {
	if !r.mirrored(key) {
		return
	}
	r.endGhostsIn(key)
	for _, v := range r.visitors {
		if v.synced[key] {
			delete(v.synced, key)
			v.waiting = append(v.waiting, key)
		}
	}
}

// Reset releases every group, as an epoch begins.
func (r *Role) Reset() {
	for _, v := range r.visitors {
		for _, key := range wire.SortedKeys(v.synced) {
			r.Release(key)
		}
		v.notes = notes{}
	}
}

// Update sends what has changed. Call it at the end of each frame.
func (r *Role) Update(frame int64) {
	fresh := frame > r.frame
	if !fresh && len(r.ghosts.byID) > 0 {
		return // a ghost has one state a frame
	}
	r.frame = frame
	r.ghosts.begin(frame)
	for _, v := range r.visitors {
		if r.net.Backlog(v.id).Changes > maxBacklog || len(v.notes.byID) > maxNotes {
			r.suspend(v)
		}
	}
	r.takeChanges()
	if fresh && frame%wire.SnapshotEvery == 0 {
		r.sampleWaiting()
		r.ghosts.record(frame)
	}
	if fresh && frame%reviewEvery == 0 {
		r.reviewGhosts()
	}
	r.eyes = r.eyes[:0]
	for _, v := range r.visitors {
		r.sendNotes(v)
		r.sendStates(v)
		if len(v.synced) > 0 {
			r.eyes = append(r.eyes, v.sight.Eyes...)
		}
	}
	r.world.SetVisitors(r.eyes)
	clear(r.rows)
	if fresh {
		r.sendSnapshots()
	}
}

// suspend stops the changes to a visitor, which must then be sent each group's state again.
func (r *Role) suspend(v *visitor) {
	for _, key := range wire.SortedKeys(v.synced) {
		r.unsync(v, key)
		v.waiting = append(v.waiting, key)
		r.unwatchIfUnseen(key)
	}
	v.notes = notes{}
}

func (r *Role) takeChanges() {
	changes := r.world.TakeChanges()
	for i := range changes.Left {
		r.depart(&changes.Left[i])
	}
	for i := range changes.Touched {
		r.touch(&changes.Touched[i])
	}
	for _, t := range changes.Tiles {
		for _, v := range r.visitors {
			if v.synced[t.Group] {
				r.net.Send(v.id, &wire.Change{Token: v.watches[t.Group], Group: t.Group, Tile: t.Edit})
			}
		}
	}
}

// sendStates answers the watches of groups that are now in use here, as fast as the visitor takes them.
func (r *Role) sendStates(v *visitor) {
	v.waiting = slices.DeleteFunc(v.waiting, func(key wigroup.Key) bool {
		token, watched := v.watches[key]
		if !watched || v.synced[key] {
			return true
		}
		if r.net.Backlog(v.id).Mirrors > stateBacklog {
			return false
		}
		now, moving, ok := r.world.Watch(key)
		if !ok {
			return false
		}
		// As ghosts before the visitor is counted in, these need not be sent to it a second time.
		for i := range moving {
			if r.ghosts.byID[moving[i].ID] == nil {
				d, _ := r.world.Describe(moving[i].ID, seam.Blob)
				r.beginGhost(&moving[i], d)
			}
		}
		for g := range r.ghosts.in(key) {
			if g.unsampled {
				r.sample(g)
			}
		}
		r.net.Send(v.id, &wire.State{Token: token, Group: key, Record: now.Record, Untouched: now.Untouched})
		v.synced[key] = true
		for g := range r.ghosts.in(key) {
			if !g.resting {
				r.show(v, g)
			}
		}
		return true
	})
}
