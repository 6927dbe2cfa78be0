package owner

import (
	"bytes"
	"iter"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/netcode/lagcomp"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// restAfter is the frames without a change after which an item is no longer a ghost.
	restAfter = 300
	// reviewEvery is the frames between looks at which ghosts rest, and at how often each is sent.
	reviewEvery = 16
	// rewindLimit is the most frames that an attack is judged in the past.
	rewindLimit = 120
	// maxBlob is the longest state that travels with a ghost. A longer one is sent reliably, as it changes.
	maxBlob = 2 * wire.LargeItem
	// An item that is busy with its scripts may or may not have changed, and only encoding it tells. That is
	// done for about sampleBytes of such items a frame, with sampleCost for each, and for largeBytes of one.
	sampleBytes, sampleCost, largeBytes = 48 << 10, 64, 32 << 10
)

// ghost is an item that is changing.
type ghost struct {
	id       worlditem.ID
	original *netcode.Original
	index    uint32 // that of the original
	slot     uint32 // that of the item's handle
	pos      worlditem.Pos
	speed    float64 // in its last move

	touchedAt, movedAt, sampledAt int64
	ended                         bool
	resting                       bool // its final state is on its way to those who still follow it
	unplaced, unsampled, queued   bool
	avatar                        bool
	shown                         int // to how many visitors

	radius, reach float64
	group         wigroup.Key
	// state is its last sample. Visitors have the first from a reliable message, so
	// the original has no blob until that changes, nor any once it has been large.
	state []byte
	large bool
}

// ghosts are all that an owner has.
type ghosts struct {
	sender   *netcode.Sender
	history  *lagcomp.History[*ghost]
	all      []*ghost // oldest first, with some that have ended
	byID     map[worlditem.ID]*ghost
	bySlot   []*ghost // spares a search of byID for each move
	waiting  []*ghost // to be sampled, in turn
	unplaced []*ghost // that have moved since the last snapshot
	ending   []*ghost // to be despawned in the next frame
}

func newGhosts() ghosts {
	return ghosts{
		sender:  netcode.NewSender(wire.GhostSchema(), netcode.SenderConfig{}),
		history: lagcomp.New[*ghost](lagcomp.Config{Ticks: rewindLimit / wire.SnapshotEvery}),
		byID:    make(map[worlditem.ID]*ghost),
	}
}

// Ghosts returns how many items are being sent as ghosts.
func (r *Role) Ghosts() int { return len(r.ghosts.byID) }

func (gs *ghosts) begin(frame int64) {
	if frame == gs.sender.Tick() {
		return
	}
	_ = gs.sender.Begin(frame) // frames never go back
	for _, g := range gs.ending {
		g.original.Despawn()
	}
	gs.ending = slices.Delete(gs.ending, 0, len(gs.ending))
}

func (gs *ghosts) record(frame int64) {
	gs.placeAll()
	_ = gs.history.Record(frame) // it is later than the last
}

func (gs *ghosts) in(key wigroup.Key) iter.Seq[*ghost] {
	return func(yield func(*ghost) bool) {
		for _, g := range gs.all {
			if !g.ended && g.group == key && !yield(g) {
				return
			}
		}
	}
}

func (gs *ghosts) of(t *seam.Touch) *ghost {
	if int(t.Slot) < len(gs.bySlot) {
		if g := gs.bySlot[t.Slot]; g != nil && g.id == t.ID {
			return g
		}
	}
	return gs.byID[t.ID]
}

// touch brings an item's ghost up to date, making one if need be.
func (r *Role) touch(t *seam.Touch) {
	g := r.ghosts.of(t)
	if g == nil || g.resting {
		r.endGhost(g)
		if d, owned := r.world.Describe(t.ID, seam.Blob); owned && r.mirrored(d.Group) {
			r.beginGhost(t, d)
		}
		return
	}
	quiet := r.frame-g.touchedAt > wire.SnapshotEvery
	r.move(g, t, quiet)
	g.unsampled = true
	switch {
	case (quiet || g.avatar) && r.maySample(g):
		r.sample(g)
	case !g.queued:
		g.queued, r.ghosts.waiting = true, append(r.ghosts.waiting, g)
	}
}

func (r *Role) beginGhost(t *seam.Touch, d seam.Description) {
	gs, tag := &r.ghosts, t.ID.Bytes()
	original, err := gs.sender.Spawn(0, tag[:])
	if err != nil {
		panic(err) // the type and the tag are always sound
	}
	g := &ghost{
		id: t.ID, original: original, index: original.ID().Index, slot: t.Slot, pos: t.Pos, speed: d.Speed, movedAt: r.frame, sampledAt: r.frame,
		avatar: d.Avatar, radius: d.Radius, reach: d.Reach, group: d.Group, state: slices.Clone(d.Row), large: len(d.Row) > maxBlob,
	}
	gs.bySlot = append(gs.bySlot, make([]*ghost, max(int(t.Slot)+1-len(gs.bySlot), 0))...)
	gs.all, gs.byID[g.id], gs.bySlot[g.slot] = append(gs.all, g), g, g
	r.move(g, t, true)
	for _, v := range r.visitors {
		if v.synced[g.group] {
			r.show(v, g)
			v.notes.add(g.id, v.detail.isNear(g)).whole = true
		}
	}
}

// move notes where a ghost's item is. Unless it has just set off, that need not be passed on until the next snapshot.
func (r *Role) move(g *ghost, t *seam.Touch, atOnce bool) {
	gs := &r.ghosts
	g.touchedAt = r.frame
	if t.Seated {
		g.original.SetFloat(wire.FieldSeatX, t.Seat.X)
		g.original.SetFloat(wire.FieldSeatY, t.Seat.Y)
	}
	if t.Pos != g.pos {
		g.speed, g.movedAt, g.pos = t.Pos.Dist(g.pos), r.frame, t.Pos
		if g.speed > g.radius {
			g.speed, atOnce = 0, true
			g.original.Teleport()
			_ = gs.history.Teleport(g, g.point()) // positions are finite
		}
	}
	if atOnce || r.frame%wire.SnapshotEvery == 0 {
		gs.place(g)
	} else if !g.unplaced {
		g.unplaced, gs.unplaced = true, append(gs.unplaced, g)
	}
}

func (g *ghost) point() lagcomp.Shape { return lagcomp.Circle(lagcomp.Vec{X: g.pos.X, Y: g.pos.Y}, 0) }

func (gs *ghosts) place(g *ghost) {
	g.unplaced = false
	_ = gs.history.Set(g, g.point()) // positions are finite
	g.original.SetFloat(wire.FieldX, g.pos.X)
	g.original.SetFloat(wire.FieldY, g.pos.Y)
}

func (gs *ghosts) placeAll() {
	for _, g := range gs.unplaced {
		if g.unplaced {
			gs.place(g)
		}
	}
	gs.unplaced = slices.Delete(gs.unplaced, 0, len(gs.unplaced))
}

func (r *Role) maySample(g *ghost) bool { return r.frame-g.sampledAt >= int64(len(g.state)/largeBytes) }

// sampleWaiting samples the ghosts that have waited longest.
func (r *Role) sampleWaiting() {
	gs, budget, n := &r.ghosts, sampleBytes*wire.SnapshotEvery, 0
	for count := len(gs.waiting); n < count && budget > 0; n++ {
		switch g := gs.waiting[n]; {
		case g.ended || !g.unsampled:
			g.queued = false
		case r.maySample(g):
			g.queued, budget = false, budget-len(g.state)-sampleCost
			r.sample(g)
		default:
			gs.waiting = append(gs.waiting, g)
		}
	}
	gs.waiting = slices.Delete(gs.waiting, 0, n)
}

// sample passes on any change to a ghost's state.
func (r *Role) sample(g *ghost) {
	g.unsampled, g.sampledAt = false, r.frame
	d, owned := r.world.Describe(g.id, seam.Blob)
	if !owned || bytes.Equal(d.Row, g.state) {
		return
	}
	g.radius, g.reach, g.large = d.Radius, d.Reach, g.large || len(d.Row) > maxBlob
	g.state = append(g.state[:0], d.Row...)
	if !g.large {
		_ = g.original.SetBlob(g.state) // it fits
		return
	}
	_ = g.original.SetBlob(nil)
	for _, v := range r.visitors {
		if v.synced[g.group] {
			v.notes.add(g.id, true).whole = true
		}
	}
}

// depart tells of an item that has left a group, for another of this peer's or for good.
func (r *Role) depart(c *seam.ItemChange) {
	g := r.ghosts.byID[c.ID]
	d, owned := r.world.Describe(c.ID, seam.Place)
	stays := g != nil && owned && !g.resting && r.mirrored(d.Group)
	lively := g != nil && r.frame-g.movedAt < reviewEvery
	for _, v := range r.visitors {
		had, has := v.synced[c.From], owned && v.synced[d.Group]
		if !had && !has {
			continue
		}
		followed := g != nil && v.detail.shows(g)
		n := v.notes.add(c.ID, !has)
		n.leave(c)
		n.withGhost = n.withGhost || followed && lively
		n.whole = n.whole || !followed || !stays || d.Pos.Space != g.pos.Space
		if stays && has {
			r.show(v, g)
		} else if stays {
			v.hide(g)
		}
	}
	if stays {
		g.group = d.Group
	} else {
		r.endGhost(g)
	}
}

func (r *Role) endGhostsIn(key wigroup.Key) {
	for g := range r.ghosts.in(key) {
		r.endGhost(g)
	}
}

// endGhost sends a ghost's last position at once, and despawns it a frame later, so that it is seen to get there.
func (r *Role) endGhost(g *ghost) {
	if g == nil {
		return
	}
	gs := &r.ghosts
	gs.place(g)
	for _, v := range r.visitors {
		if v.detail.shows(g) {
			v.link.Hurry(g.original)
			r.hurried = r.hurried || v.detail.isNear(g)
			v.detail.paces[g.index] = hidden
		}
	}
	if gs.bySlot[g.slot] == g {
		gs.bySlot[g.slot] = nil
	}
	g.ended, gs.ending = true, append(gs.ending, g)
	delete(gs.byID, g.id)
	gs.history.Remove(g)
}

// reviewGhosts has the final states sent of the ghosts that rest, and ends them once that is done.
func (r *Role) reviewGhosts() {
	r.ghosts.all = slices.DeleteFunc(r.ghosts.all, func(g *ghost) bool {
		if g.ended || r.frame-g.touchedAt <= restAfter {
			return g.ended
		}
		for _, v := range r.visitors {
			if !g.resting && v.detail.shows(g) {
				v.notes.add(g.id, false).whole = true
			}
		}
		g.resting = true
		if g.shown == 0 {
			r.endGhost(g)
		}
		return g.ended
	})
}

// Saw reports whether an item was within a distance of pos when an action's
// sender looked. Known is false if it has not moved for long.
func (r *Role) Saw(by record.Origin, id worlditem.ID, pos worlditem.Vec, distance float64) (within, known bool) {
	i, g := slices.IndexFunc(r.visitors, func(v *visitor) bool { return v.id.String() == by.Peer }), r.ghosts.byID[id]
	if i < 0 || r.visitors[i].link == nil || g == nil || by.Seen < 0 {
		return false, false
	}
	// Besides its own round trip, the action has waited for a commit and crossed the host.
	v := r.visitors[i]
	seen := v.link.Plausible(by.Seen, 2*v.link.RTT()+float64(r.tickRate)/2)
	for lag := range v.detail.maxLag(g) + 1 {
		for c := range r.ghosts.history.At(seen - float64(lag)).Overlap(lagcomp.Circle(lagcomp.Vec{X: pos.X, Y: pos.Y}, distance)) {
			if c.Key == g {
				return true, true
			}
		}
	}
	return false, true
}
