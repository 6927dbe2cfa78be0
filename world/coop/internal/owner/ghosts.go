package owner

import (
	"slices"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/netcode/lagcomp"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// restAfter is the frames without a change after which an item is no longer a ghost.
	restAfter = 300
	// reviewEvery is the frames between looks at who sees which ghost.
	reviewEvery = 8
	// maxSnapshots is the most that go to one visitor at once.
	maxSnapshots = 8
	// rewindLimit is the most frames that an attack is judged in the past.
	rewindLimit = 120
)

// ghost is an item that is changing.
type ghost struct {
	id            worlditem.ID
	original      *netcode.Original // nil once it has ended
	group         wigroup.Key
	pos           worlditem.Pos
	radius, reach float64
	changedAt     int64
	// known is where each visitor that is not following it last heard that it was.
	known map[*visitor]worlditem.Pos
}

// Ghosts returns how many items are being sent as ghosts.
func (r *Role) Ghosts() int { return len(r.ghosts) }

// updateGhost brings an item's ghost up to date, making one if need be.
func (r *Role) updateGhost(id worlditem.ID, leftGroup bool) {
	g := r.byID[id]
	d, owned := r.world.Describe(id, seam.Blob)
	if !owned || !r.mirrored(d.Group) {
		r.endGhost(g)
		return
	}
	if g == nil {
		tag := id.Bytes()
		original, err := r.sender.Spawn(0, tag[:])
		if err != nil {
			panic(err) // the type and the tag are always sound
		}
		g = &ghost{id: id, original: original, pos: d.Pos, known: make(map[*visitor]worlditem.Pos)}
		r.ghosts, r.byID[id] = append(r.ghosts, g), g
	}
	// A state too large for a ghost goes as a reliable message each time.
	tooLarge := g.original.SetBlob(d.Row) != nil
	if tooLarge {
		_ = g.original.SetBlob(nil) // that always fits
	}
	r.place(g, d)
	if tooLarge || leftGroup || g.group != d.Group {
		g.group = d.Group
		for _, v := range r.visitors {
			r.sendItem(v, g, false)
			r.showOrHide(v, g)
		}
	}
}

func (r *Role) place(g *ghost, d seam.Description) {
	set := r.history.Set
	if d.Pos.Dist(g.pos) > d.Radius {
		set = r.history.Teleport
		g.original.Teleport()
	}
	_ = set(g.id, lagcomp.Circle(lagcomp.Vec{X: d.Pos.X, Y: d.Pos.Y}, 0)) // positions are finite
	g.original.SetFloat(wire.FieldX, d.Pos.X)
	g.original.SetFloat(wire.FieldY, d.Pos.Y)
	g.pos, g.radius, g.reach, g.changedAt = d.Pos, d.Radius, d.Reach, r.frame
}

// sendItem sends the whole state of a ghost's item, reliably.
func (r *Role) sendItem(v *visitor, g *ghost, final bool) {
	if !v.synced[g.group] {
		return
	}
	if d, owned := r.world.Describe(g.id, seam.Whole); owned && d.Group == g.group {
		r.sendChange(v, wire.Change{Group: g.group, Item: d.Row, Final: final})
		g.known[v] = g.pos
	}
}

func (r *Role) endGhostsIn(key wigroup.Key) {
	for _, g := range r.ghosts {
		if g.group == key {
			r.endGhost(g)
		}
	}
}

func (r *Role) endGhost(g *ghost) {
	if g != nil && g.original != nil {
		g.original.Despawn()
		g.original = nil
		delete(r.byID, g.id)
		r.history.Remove(g.id)
	}
}

// reviewGhosts ends the ghosts that rest, and decides who follows the others.
func (r *Role) reviewGhosts() {
	r.ghosts = slices.DeleteFunc(r.ghosts, func(g *ghost) bool {
		if g.original == nil {
			return true
		}
		rests := r.frame-g.changedAt > restAfter
		for _, v := range r.visitors {
			if rests {
				r.sendItem(v, g, true)
			} else {
				r.showOrHide(v, g)
			}
		}
		if rests {
			r.endGhost(g)
		}
		return rests
	})
}

// showOrHide shows a ghost to a visitor that could see it, where it is or where it last heard that it was.
func (r *Role) showOrHide(v *visitor, g *ghost) {
	if v.link == nil {
		return
	}
	reach := max(v.sight.Range(g.radius, g.reach), r.minReach+g.reach) * 1.2
	shown := v.link.Shows(g.original)
	if shown {
		reach *= 1.2
	}
	inSight := g.group.Class == wigroup.Shared || wire.Near(v.sight.Eyes, g.pos, reach) || !shown && wire.Near(v.sight.Eyes, g.known[v], reach)
	switch sees := inSight && v.synced[g.group]; {
	case sees && !shown:
		_ = v.link.Show(g.original) // past netcode.MaxGhosts, it is seen only when it rests
	case !sees && shown:
		v.link.Hide(g.original)
		r.sendItem(v, g, true)
	}
}

func (r *Role) sendSnapshots() {
	for _, v := range r.visitors {
		for n := 0; v.link != nil && n < maxSnapshots && v.link.Pending(); n++ {
			r.buffer = v.link.Snapshot(append(r.buffer[:0], wire.SnapshotDatagram), netcode.MaxSnapshot)
			r.net.SendDatagram(v.id, r.buffer)
		}
	}
}

// ReadAck takes a visitor's acknowledgement of snapshots.
func (r *Role) ReadAck(from session.PeerID, ack []byte) {
	if v := r.visitor(from); v != nil && v.link != nil {
		_ = v.link.Ack(ack) // a bad one has no effect
	}
}

// Saw reports whether an item was within a distance of pos when an action's
// sender looked. Known is false if it has not moved for long.
func (r *Role) Saw(by record.Origin, id worlditem.ID, pos worlditem.Vec, distance float64) (within, known bool) {
	i := slices.IndexFunc(r.visitors, func(v *visitor) bool { return v.id.String() == by.Peer })
	if i < 0 || r.visitors[i].link == nil || r.byID[id] == nil || by.Seen < 0 {
		return false, false
	}
	// Besides its own round trip, the action has waited for a commit and crossed the host.
	link := r.visitors[i].link
	view := r.history.At(link.Plausible(by.Seen, 2*link.RTT()+float64(r.tickRate)/2))
	for c := range view.Overlap(lagcomp.Circle(lagcomp.Vec{X: pos.X, Y: pos.Y}, distance)) {
		if c.Key == id {
			return true, true
		}
	}
	return false, true
}
