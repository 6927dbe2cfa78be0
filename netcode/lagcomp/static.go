package lagcomp

import (
	"math"
	"slices"
)

// maxCells is how many cells a static collider may cover. Every query tests
// the few that are larger.
const maxCells = 256

// static is a collider that is in the frames numbered from since to before until.
type static[K comparable] struct {
	key          K
	shape        Shape
	since, until uint64
	cells        cellRange
	place        int // in statics.all
}

type cellKey struct{ x, y int64 }

type cellRange struct{ low, high cellKey }

func (r cellRange) count() float64 {
	return float64(r.high.x-r.low.x+1) * float64(r.high.y-r.low.y+1)
}

// statics is a grid of the static colliders of every recorded tick.
type statics[K comparable] struct {
	cellSize float64
	byKey    map[K]*static[K] // those of the present
	cells    map[cellKey][]*static[K]
	large    []*static[K]
	all      []*static[K]
	removed  []*static[K] // oldest first
}

// cover returns the cells that a rectangle touches.
func (g *statics[K]) cover(center, reach Vec) cellRange {
	cell := func(p Vec) cellKey {
		return cellKey{int64(math.Floor(p.X / g.cellSize)), int64(math.Floor(p.Y / g.cellSize))}
	}
	return cellRange{cell(center.sub(reach)), cell(center.add(reach))}
}

func (r cellRange) each(yield func(cellKey) bool) {
	for y := r.low.y; y <= r.high.y; y++ {
		for x := r.low.x; x <= r.high.x; x++ {
			if !yield(cellKey{x, y}) {
				return
			}
		}
	}
}

func (g *statics[K]) add(key K, shape Shape, since uint64) {
	s := &static[K]{key, shape, since, math.MaxUint64, g.cover(shape.center, shape.reach(0)), len(g.all)}
	g.byKey[key], g.all = s, append(g.all, s)
	if s.cells.count() > maxCells {
		g.large = append(g.large, s)
		return
	}
	for c := range s.cells.each {
		g.cells[c] = append(g.cells[c], s)
	}
}

func (g *statics[K]) remove(key K, until uint64) {
	if s := g.byKey[key]; s != nil {
		delete(g.byKey, key)
		s.until, g.removed = until, append(g.removed, s)
	}
}

// forget drops the colliders that are in no frame from oldest on.
func (g *statics[K]) forget(oldest uint64) {
	for len(g.removed) > 0 && g.removed[0].until <= oldest {
		s, last := g.removed[0], g.all[len(g.all)-1]
		g.removed[0], g.removed = nil, g.removed[1:]
		g.all[s.place], last.place = last, s.place
		g.all = slices.Delete(g.all, len(g.all)-1, len(g.all))
		same := func(t *static[K]) bool { return t == s }
		if s.cells.count() > maxCells {
			g.large = slices.DeleteFunc(g.large, same)
			continue
		}
		for c := range s.cells.each {
			g.cells[c] = slices.DeleteFunc(g.cells[c], same)
			if len(g.cells[c]) == 0 {
				delete(g.cells, c)
			}
		}
	}
}

// near visits, once each, at least the colliders that touch a shape.
func (g *statics[K]) near(shape Shape, visit func(*static[K]) bool) {
	area := g.cover(shape.center, shape.reach(0))
	list, search := g.large, area.count() <= float64(len(g.all))
	if !search {
		list = g.all
	}
	if slices.ContainsFunc(list, func(s *static[K]) bool { return !visit(s) }) || !search {
		return
	}
	for c := range area.each {
		for _, s := range g.cells[c] {
			first := cellKey{max(s.cells.low.x, area.low.x), max(s.cells.low.y, area.low.y)}
			if c == first && !visit(s) {
				return
			}
		}
	}
}

// along visits at least the colliders that a ray meets within *length, which
// the visits may shorten. It may visit one twice.
func (g *statics[K]) along(from, direction Vec, length *float64, visit func(*static[K])) {
	list, search := g.large, *length/g.cellSize <= float64(len(g.all))
	if !search {
		list = g.all
	}
	for _, s := range list {
		visit(s)
	}
	// Go a cell's length at a time, through the cells that each stretch may touch.
	done := cellRange{low: cellKey{1, 1}}
	for gone := 0.0; search && gone <= *length; gone += g.cellSize {
		half := direction.times(g.cellSize / 2)
		area := g.cover(from.add(direction.times(gone)).add(half), half.abs().times(1.001))
		for c := range area.each {
			if c.x < done.low.x || c.x > done.high.x || c.y < done.low.y || c.y > done.high.y {
				for _, s := range g.cells[c] {
					visit(s)
				}
			}
		}
		done = area
	}
}
