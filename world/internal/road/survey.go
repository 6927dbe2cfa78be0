package road

import (
	"iter"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// Survey returns the travellers in an area, in order of ID. Others is what the keeper
// of the roads has said, if that is another peer; what is live here is more recent.
func (r *Road) Survey(q seam.Survey, others []seam.Traveller) []seam.Traveller {
	now, items := r.cfg.Clock.Tick, r.cfg.Items
	found := slices.DeleteFunc(others, func(t seam.Traveller) bool { return items.Find(t.ID) != nil })
	add := func(id worlditem.ID, kind string, pos worlditem.Pos, j *worlditem.Journey) {
		if pos.Space == q.Space && q.Area.Contains(pos.Vec()) {
			found = append(found, seam.Traveller{ID: id, Kind: kind, Pos: pos, Destination: j.Destination(), Arrives: j.End()})
		}
	}
	for _, h := range items.Travellers() {
		if it := items.Resolve(h); !r.Has(it.ID()) {
			add(it.ID(), it.Kind().Name, it.Pos(), it.Journey())
		}
	}
	for id, w := range r.abroad {
		if items.Find(id) == nil {
			add(id, w.Kind, w.Journey.At(now), w.Journey)
		}
	}
	for t := range r.mayBeIn(q) {
		if t.journey != nil {
			pos, _ := t.journey.Follow(t.leg, now)
			add(t.id, t.kind, pos, t.journey)
		}
	}
	slices.SortFunc(found, func(a, b seam.Traveller) int { return a.ID.Compare(b.ID) })
	return found
}

// mayBeIn yields the parked travellers of an area, and some others.
func (r *Road) mayBeIn(q seam.Survey) iter.Seq[*traveller] {
	if r.regions.checks.Due() <= r.cfg.Clock.Tick { // some are not where they are filed
		return maps.Values(r.parked)
	}
	return func(yield func(*traveller) bool) {
		for key, g := range r.regions.byKey {
			if key.space != q.Space || !r.bounds(key).Grow(1).Overlaps(q.Area) {
				continue
			}
			for _, t := range g.travellers {
				if !yield(t) {
					return
				}
			}
		}
	}
}
