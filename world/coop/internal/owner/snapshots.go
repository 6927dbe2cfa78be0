package owner

import (
	"math"
	"slices"

	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// A ghost's pace on a link is the logarithm of the frames between its entries. The nearest ghosts have
// the first pace, twice as many the next, and so on, so each pace costs the same and a crowd
// twice as large costs only one more. How many count as near follows what the link carries.
const (
	hidden, firstPace, lastPace = 0, 1, 7
	// minNear bounds the near ghosts of one visitor, and maxNear those of all together, which the time for a frame follows.
	minNear, maxNear = 8, 640
	// maxRate is the most bytes of snapshots that one visitor is sent in a second.
	maxRate = 240_000
	// An avatar is sent at the first pace to the nearPlayers that are nearest to it. Each takes a datagram.
	nearPlayers = 4
)

// rank orders ghosts by how little they matter to a visitor. Sixteen steps double a distance.
type rank uint8

// detail is how well one visitor follows the ghosts.
type detail struct {
	paces []uint8 // by a ghost's index
	near  int
	// limits has, for each pace, the first rank that does not get it, once there has been a review.
	limits   [lastPace]int
	reviewed bool
	credit   int // bytes
	// Since the last review.
	turns, starved int
}

func (d *detail) shows(g *ghost) bool {
	return int(g.index) < len(d.paces) && d.paces[g.index] != hidden
}

func (d *detail) isNear(g *ghost) bool { return d.shows(g) && d.paces[g.index] == firstPace }

// maxLag returns how many frames behind its timeline the visitor may be showing a ghost.
func (d *detail) maxLag(g *ghost) int {
	if !d.shows(g) {
		return 0
	}
	pace := d.paces[g.index]
	if d.limits[firstPace] <= math.MaxUint8 && d.reviewed { // in a crowd it may still be catching up
		pace++
	}
	return 1<<pace - wire.SnapshotEvery
}

func (d *detail) paceOf(r int) uint8 {
	pace := uint8(firstPace)
	for d.reviewed && pace < lastPace && r >= d.limits[pace] {
		pace++
	}
	return pace
}

// rankOf puts a ghost that is large or fast as if it were nearer.
func (r *Role) rankOf(v *visitor, g *ghost) rank {
	if g.avatar {
		return 0
	}
	squared := math.MaxFloat32
	for _, eye := range v.sight.Eyes {
		if dx, dy := eye.X-g.pos.X, eye.Y-g.pos.Y; eye.Space == g.pos.Space {
			squared = min(squared, dx*dx+dy*dy)
		}
	}
	const usualReach = 16
	weight := min(max(g.speed, 0.5), 8) * max(g.reach/usualReach, 1)
	const one, mantissa = 127 << 3, 20 // as a float32's bits have them
	return rank(min(max(int(math.Float32bits(float32(squared/(weight*weight)))>>mantissa)-one, 1), math.MaxUint8))
}

func (r *Role) show(v *visitor, g *ghost) {
	d := &v.detail
	if d.shows(g) || v.link.Show(g.original) != nil { // past netcode.MaxGhosts it stands still
		return
	}
	g.shown++
	v.setPace(g, d.paceOf(int(r.rankOf(v, g))))
	r.hurried = r.hurried || d.isNear(g)
}

func (v *visitor) hide(g *ghost) {
	if v.detail.shows(g) {
		v.link.Hide(g.original)
		v.detail.paces[g.index] = hidden
		g.shown--
	}
}

func (v *visitor) setPace(g *ghost, pace uint8) {
	d := &v.detail
	d.paces = append(d.paces, make([]uint8, max(int(g.index)+1-len(d.paces), 0))...)
	if d.paces[g.index] != pace {
		d.paces[g.index] = pace
		v.link.SetInterval(g.original, 1<<pace)
	}
}

// reviewPaces ranks a visitor's ghosts, and gives each its pace.
func (r *Role) reviewPaces(v *visitor, visitors int) {
	d := &v.detail
	d.adapt(max(maxNear/visitors, minNear))
	var counts [math.MaxUint8 + 1]int
	r.ranks = slices.Grow(r.ranks[:0], len(r.ghosts.all))[:len(r.ghosts.all)]
	for i, g := range r.ghosts.all {
		if !g.ended && d.shows(g) {
			r.ranks[i] = r.rankOf(v, g)
			if r.frame-g.touchedAt < reviewEvery { // one that is idle costs nothing
				counts[r.ranks[i]]++
			}
		}
	}
	d.setLimits(counts[:])
	for i, g := range r.ghosts.all {
		if g.ended || !d.shows(g) {
			continue
		}
		// A ghost near a limit keeps its pace, and slows by steps so as not to be seen to stop.
		const margin = 2
		now, rank := d.paces[g.index], int(r.ranks[i])
		switch {
		case g.avatar:
			v.setPace(g, r.avatarPace(v, g))
		case d.paceOf(max(rank-margin, 1)) > now:
			v.setPace(g, now+1)
		case d.paceOf(min(rank+margin, math.MaxUint8)) < now:
			v.setPace(g, d.paceOf(rank))
		}
	}
}

// adapt has fewer ghosts count as near if snapshots have had to leave some out, and otherwise more.
func (d *detail) adapt(most int) {
	switch {
	case d.starved == d.turns:
		d.near = d.near * 3 / 4
	case 3*d.starved > 2*d.turns:
		d.near = d.near * 15 / 16
	case 3*d.starved < d.turns:
		d.near += d.near/8 + 1
	}
	d.near, d.turns, d.starved = min(max(d.near, minNear), most), 0, 0
}

func (d *detail) setLimits(counts []int) {
	at, total, room := 0, 0, 0
	for pace := firstPace; pace < lastPace; pace++ {
		room += d.near << (pace - firstPace)
		for ; at < len(counts) && total+counts[at] <= room; at++ {
			total += counts[at]
		}
		d.limits[pace] = at
	}
	d.reviewed = true
}

func (r *Role) avatarPace(v *visitor, g *ghost) uint8 {
	distance := func(v *visitor) float64 {
		if len(v.sight.Eyes) == 0 {
			return math.Inf(1)
		}
		return v.sight.Eyes[0].Dist(g.pos)
	}
	nearer, own := 0, distance(v)
	for _, other := range r.visitors {
		if d := distance(other); other.detail.shows(g) && (d < own || d == own && other.turn < v.turn) {
			nearer++
		}
	}
	switch {
	case nearer < nearPlayers:
		return firstPace
	case nearer < 3*nearPlayers:
		return firstPace + 1
	}
	return firstPace + 2
}

func (r *Role) sendSnapshots() {
	if r.hurried {
		r.ghosts.placeAll()
	}
	visitors := 0
	for _, v := range r.visitors {
		if len(v.synced) > 0 {
			visitors++
		}
	}
	visitors = max(visitors, 1)
	perFrame := min(r.rate/visitors, maxRate) / r.tickRate
	for _, v := range r.visitors {
		if v.link == nil {
			continue
		}
		v.detail.credit = min(v.detail.credit+perFrame, max(2*wire.SnapshotEvery*perFrame, netcode.MinBudget))
		if (r.frame+v.turn)%reviewEvery == 0 {
			r.reviewPaces(v, visitors)
		}
		if r.hurried || r.frame%wire.SnapshotEvery == 0 {
			r.sendBurst(v)
		}
	}
	r.hurried = false
}

func (r *Role) sendBurst(v *visitor) {
	d := &v.detail
	budget, sent := min(d.credit, r.net.Backlog(v.id).Snapshots), 0
	if budget >= netcode.MinBudget {
		v.link.Burst(r.snapshot[:0], budget, func(snapshot []byte) {
			sent += len(snapshot)
			r.net.SendSnapshot(v.id, snapshot)
		})
	}
	d.credit, d.turns = d.credit-sent, d.turns+1
	if sent+netcode.MinBudget > budget/2 && v.link.Pending() {
		d.starved++
	}
}

// ReadAck takes a visitor's acknowledgement of snapshots.
func (r *Role) ReadAck(from session.PeerID, ack []byte) {
	if v := r.visitor(from); v != nil && v.link != nil {
		_ = v.link.Ack(ack) // a bad one has no effect
	}
}
