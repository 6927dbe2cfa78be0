package road

import (
	"maps"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// A guest is granted a chunk a moment before the host has sent the travellers that were parked
// there. The host names them first, so that a viewer is not Ready, nor a Jump over, without them.

// patience is the seconds for which they are waited for. One may have walked out of the chunk meanwhile.
const patience = 2

type expectation struct {
	ids   []worlditem.ID
	until int64 // the frame
}

// ParkedIn returns the parked travellers that are in a chunk.
func (r *Road) ParkedIn(chunk wigroup.Key) (ids []worlditem.ID) {
	key, _ := regionOf(chunk)
	g := r.regions.byKey[key]
	if g == nil || chunk.Class != wigroup.Chunk {
		return nil
	}
	bounds := r.cfg.Catalog.Grid.Bounds(chunk)
	for _, t := range g.travellers {
		if pos, _ := t.journey.Follow(t.leg, r.cfg.Clock.Tick); bounds.Contains(pos.Vec()) {
			ids = append(ids, t.id)
		}
	}
	return ids
}

// Expect takes what the host's ParkedIn has returned.
func (r *Road) Expect(chunk wigroup.Key, ids []worlditem.ID) {
	if r.expected == nil {
		r.expected = make(map[wigroup.Key]expectation)
	}
	maps.DeleteFunc(r.expected, func(_ wigroup.Key, e expectation) bool { return e.until <= r.cfg.Clock.Frame })
	r.expected[chunk] = expectation{ids, r.cfg.Clock.FrameIn(patience)}
}

// Expects reports whether some of those have yet to come.
func (r *Road) Expects(chunk wigroup.Key) bool {
	if len(r.expected) == 0 {
		return false
	}
	e := r.expected[chunk]
	if e.until > r.cfg.Clock.Frame && slices.ContainsFunc(e.ids, func(id worlditem.ID) bool { return r.cfg.Items.Find(id) == nil }) {
		return true
	}
	delete(r.expected, chunk)
	return false
}
