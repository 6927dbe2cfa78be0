package road

import (
	"math"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/agenda"
	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/worlditem"
)

// A parked traveller is filed in a region, and looked at again when it leaves that. In a
// region where some chunk is loaded, it is looked at whenever it leaves a chunk.

// regionShift makes a region 16 chunks wide.
const regionShift = 4

type regionKey struct {
	space string
	level uint8
	x, y  int64
}

// regionOf returns a chunk's region, and its number there.
func regionOf(chunk wigroup.Key) (regionKey, uint8) {
	const mask = 1<<regionShift - 1
	return regionKey{chunk.Name, chunk.Level, chunk.X >> regionShift, chunk.Y >> regionShift}, uint8(chunk.X&mask<<regionShift | chunk.Y&mask)
}

type region struct {
	key        regionKey
	travellers []*traveller
	// open has a bit for each chunk that some peer has loaded, and for some that none has any more.
	open   [4]uint64
	opened bool // it is among those with newly open chunks
}

func (g *region) isOpen(chunk uint8) bool { return g.open[chunk/64]&(1<<(chunk%64)) != 0 }
func (g *region) anyOpen() bool           { return g.open != [4]uint64{} }

// position is how a traveller is filed.
type position struct {
	level    uint8
	leg      worlditem.Leg
	region   *region
	index    int32 // among the region's travellers
	near     bool  // it will be looked at as it leaves its chunk
	chunk    uint8
	inChecks agenda.Place
}

type regions struct {
	byKey  map[regionKey]*region
	opened []*region
	checks agenda.Queue[*traveller]
}

func (rs *regions) ensure(key regionKey) *region {
	g := rs.byKey[key]
	if g == nil {
		if rs.byKey == nil {
			rs.byKey = make(map[regionKey]*region)
		}
		g = &region{key: key}
		rs.byKey[key] = g
	}
	return g
}

func (rs *regions) prune(g *region) {
	if len(g.travellers) == 0 && !g.anyOpen() {
		delete(rs.byKey, g.key)
	}
}

// file puts a traveller in a region, or with nil in none.
func (rs *regions) file(t *traveller, to *region) {
	if from := t.region; from != nil {
		end := len(from.travellers) - 1
		last := from.travellers[end]
		from.travellers[t.index], last.index = last, t.index
		from.travellers[end], from.travellers = nil, from.travellers[:end]
		rs.prune(from)
	}
	t.region = to
	if to != nil {
		t.index, to.travellers = int32(len(to.travellers)), append(to.travellers, t)
	}
}

func (rs *regions) remove(t *traveller) {
	rs.file(t, nil)
	rs.checks.Remove(&t.inChecks)
}

// empty forgets the travellers, but not which chunks are open.
func (rs *regions) empty() {
	for _, g := range rs.byKey {
		g.travellers, g.opened = nil, false
		rs.prune(g)
	}
	rs.opened, rs.checks = nil, agenda.Queue[*traveller]{}
}

func (rs *regions) close(chunk wigroup.Key) {
	key, bit := regionOf(chunk)
	if g := rs.byKey[key]; g != nil {
		g.open[bit/64] &^= 1 << (bit % 64)
		rs.prune(g)
	}
}

// Open tells that some peer has loaded a group.
func (r *Road) Open(chunk wigroup.Key) {
	if chunk.Class != wigroup.Chunk {
		return
	}
	key, bit := regionOf(chunk)
	g := r.regions.ensure(key)
	g.open[bit/64] |= 1 << (bit % 64)
	if len(g.travellers) > 0 && !g.opened {
		g.opened = true
		r.regions.opened = append(r.regions.opened, g)
	}
}

func (r *Road) followChunks(c wigroup.Change) {
	switch key := c.Group.Key(); {
	case c.From == c.To || key.Class != wigroup.Chunk:
	case c.To == wigroup.Loaded:
		r.Open(key)
	case c.To == wigroup.Unloaded && !r.cfg.Leased(key):
		r.regions.close(key)
	}
}

// Busy reports whether a traveller may be parked where it should be live.
func (r *Road) Busy() bool {
	return len(r.regions.opened) > 0 || r.regions.checks.Due() <= r.cfg.Clock.Tick
}

// Step makes live the parked travellers that are in loaded chunks, while the budget lasts.
func (r *Road) Step(b *budget.Meter) {
	rs, now := &r.regions, r.cfg.Clock.Tick
	for ; len(rs.opened) > 0 && b.Left(); rs.opened = rs.opened[1:] {
		g := rs.opened[0]
		g.opened = false
		for _, t := range g.travellers {
			if !t.near || g.isOpen(t.chunk) {
				rs.checks.Set(&t.inChecks, t, now)
			}
		}
		b.Spend(1 + len(g.travellers)/8)
	}
	for rs.checks.Due() <= now && b.Left() {
		b.Spend(r.check(rs.checks.First()))
	}
}

// check makes a traveller live or files it where it now is, and returns what that cost.
func (r *Road) check(t *traveller) (units int) {
	rs, now, cells := &r.regions, r.cfg.Clock.Tick, r.cfg.Catalog.Grid
	var pos worlditem.Pos
	pos, t.leg = t.journey.Follow(t.leg, now)
	chunk := cells.Key(pos, t.level)
	key, bit := regionOf(chunk)
	if t.region == nil || t.region.key != key {
		rs.file(t, rs.ensure(key))
	}
	if t.region.isOpen(bit) {
		if g := r.cfg.Items.Group(chunk); g != nil && g.State() == wigroup.Loaded || r.cfg.Leased(chunk) {
			s := r.unpark(t)
			r.cfg.Scripts.Put(r.cfg.Catalog.ChunkFor(&s), &s, event.Streamed)
			return 8
		}
		rs.close(chunk)
	}
	t.near, t.chunk = t.region.anyOpen(), bit
	box := cells.Bounds(chunk)
	if !t.near {
		box = r.bounds(key)
	}
	rs.checks.Set(&t.inChecks, t, max(leaves(t.journey, t.leg, box), now+1))
	return 2
}

func (r *Road) bounds(key regionKey) worlditem.Rect {
	side := r.cfg.Catalog.Grid.Side(key.level) * (1 << regionShift)
	return worlditem.XYWH(float64(key.x)*side, float64(key.y)*side, side, side)
}

// leaves returns the first tick at which a traveller, who is on a leg and in a box, is outside it.
func leaves(j *worlditem.Journey, leg worlditem.Leg, box worlditem.Rect) int64 {
	for ; leg.Index < len(j.Route)-1; leg.Index++ {
		a, b := j.Route[leg.Index], j.Route[leg.Index+1]
		dx, dy := b.X-a.X, b.Y-a.Y
		length := math.Sqrt(dx*dx + dy*dy)
		if !box.Contains(b) {
			part := min(exit(a.X, dx, box.Min.X, box.Max.X), exit(a.Y, dy, box.Min.Y, box.Max.Y))
			return j.Start + int64(math.Ceil((leg.From+part*length)/j.Speed))
		}
		leg.From += length
	}
	return agenda.Never
}

// exit returns the part of a move along one axis that stays between two bounds.
func exit(from, move, low, high float64) float64 {
	switch {
	case move > 0:
		return min((high-from)/move, 1)
	case move < 0:
		return min((low-from)/move, 1)
	}
	return 1
}
