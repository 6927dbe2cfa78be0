package patch

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// parkedSpace begins the name of a space that no content has. Tile edits wait there when other land has taken their place.
const parkedSpace = "~parked/"

// move is what has become of an area that a profile remembers.
type move struct {
	from record.Area
	to   *Area // nil if it is missing
	by   worlditem.Vec
	// parked is set once one of its tile edits is.
	parked bool
	tally
}

func (m *move) moves() bool {
	return m.to != nil && (m.by != worlditem.Vec{} || m.to.Space != m.from.Space)
}

func (m *move) parkedSpace() string { return fmt.Sprintf("%s%.200s", parkedSpace, m.from.ID) }

// matchAreas pairs the remembered areas with the present ones. One whose ID is gone
// is taken to be renamed if a new one, which is known only by its name, has its origin.
func matchAreas(old []record.Area, present []Area) []*move {
	known, byID, fresh := make(map[string]bool), make(map[string]*Area), make(map[worlditem.Pos]*Area)
	for _, a := range old {
		known[a.ID] = true
	}
	for i := range present {
		a := &present[i]
		byID[a.ID] = a
		if !known[a.ID] && a.ID == a.Name {
			fresh[originOf(&a.Area)] = a
		}
	}
	moves := make([]*move, len(old))
	for i, a := range old {
		m := &move{from: a, to: cmp.Or(byID[a.ID], fresh[originOf(&a)])}
		if m.to != nil && (m.to.Exact || !resized(a.Bounds, m.to.Bounds)) {
			m.by = worlditem.Vec{X: m.to.Origin.X - a.Origin.X, Y: m.to.Origin.Y - a.Origin.Y}
		}
		moves[i] = m
	}
	return moves
}

// resized reports whether an area's edges have moved around content that stayed where it was.
func resized(a, b worlditem.Rect) bool {
	nested := func(lo1, hi1, lo2, hi2 float64) bool { return (lo1-lo2)*(hi1-hi2) <= 0 }
	return nested(a.Min.X, a.Max.X, b.Min.X, b.Max.X) && nested(a.Min.Y, a.Max.Y, b.Min.Y, b.Max.Y)
}

func originOf(a *record.Area) worlditem.Pos {
	return worlditem.Pos{Space: a.Space, X: a.Origin.X, Y: a.Origin.Y}
}

// region is some ground that belonged to an area.
type region struct {
	*move
	bounds worlditem.Rect
	rank   rank
}

// rank decides between regions that overlap. The lowest wins.
type rank uint8

const (
	listed   rank = iota
	measured      // beyond the listed bounds, which were out of date
	vacated       // of an area that was missing already
)

// regions finds the area that a position lay in.
type regions struct {
	cells  grid.Grid
	byCell map[wigroup.Key][]region // each is on the lowest level whose cells are as large
	levels []uint8                  // those in use
}

func newRegions() *regions {
	return &regions{cells: grid.Grid{Size: 1 << 10, Levels: 17}, byCell: make(map[wigroup.Key][]region)}
}

// formerRegions returns the ground of the remembered areas. Those that have moved are measured,
// and so are the others that these then seem to overlap.
func formerRegions(ctx context.Context, moves []*move) *regions {
	x := newRegions()
	var grown []worlditem.Rect
	measure := func(m *move) {
		bounds := m.to.Measure(ctx).Add(worlditem.Vec{X: -m.by.X, Y: -m.by.Y})
		if m.from.Bounds.Union(bounds) != m.from.Bounds {
			x.add(m.from.Space, region{m, bounds, measured})
			grown = append(grown, bounds)
		}
	}
	for _, m := range moves {
		rank := listed
		if m.from.Missing {
			rank = vacated
		}
		x.add(m.from.Space, region{m, m.from.Bounds, rank})
		if m.moves() && m.to.Measure != nil && rank == listed {
			measure(m)
		}
	}
	for _, m := range moves {
		if m.to != nil && !m.moves() && m.to.Measure != nil && slices.ContainsFunc(grown, m.from.Bounds.Overlaps) {
			measure(m)
		}
	}
	return x
}

func (x *regions) add(space string, r region) {
	if r.bounds.Empty() || (&record.Area{Bounds: r.bounds}).Check() != nil {
		return
	}
	size := r.bounds.Size()
	level := x.cells.Level(max(size.X, size.Y) / 2)
	if !slices.Contains(x.levels, level) {
		x.levels = append(x.levels, level)
	}
	for key := range x.cells.Over(space, level, r.bounds) {
		x.byCell[key] = append(x.byCell[key], r)
	}
}

// at returns the region that has a position, edges included. Where regions overlap, as when a
// place lies within another or a listed size is too large, the one that begins nearest has it.
func (x *regions) at(p worlditem.Pos) (best region, found bool) {
	v := p.Vec()
	order := func(r region) []float64 {
		onFarEdge := 1.0
		if r.bounds.Contains(v) {
			onFarEdge = 0
		}
		return []float64{float64(r.rank), onFarEdge, -r.bounds.Min.X - r.bounds.Min.Y, r.bounds.Max.X + r.bounds.Max.Y}
	}
	for _, level := range x.levels {
		for _, r := range x.byCell[x.cells.Key(p, level)] {
			if r.bounds.Dist(v) == 0 && (!found || slices.Compare(order(r), order(best)) < 0) {
				best, found = r, true
			}
		}
	}
	return best, found
}
