package search

import (
	"math"
	"math/bits"

	"github.com/hinterland/hinterland/world/nav/internal/solid"
)

// A window is 17 cells each way, and shares its outer ones with its neighbours. So every
// step lies within some window, and a way from one to the next passes a cell of both.
// Its arrays have one more cell all round, so that its own cells know all their steps.
const (
	sideBits = 4
	side     = 1 << sideBits
	stride   = side + 3
	slots    = stride * stride
)

// slot is a cell's index in a window's arrays.
type slot = uint16

// strides holds what each of the steps adds to a slot.
var strides = [8]int{1, stride + 1, stride, stride - 1, -1, -stride - 1, -stride, 1 - stride}

// inward has, for each slot, the steps that end on one of the window's own cells.
var inward = func() (masks [slots]uint8) {
	own := span{max: cell{side, side}}
	for c := range own.cells {
		for i, step := range steps {
			if own.has(c.add(step)) {
				masks[slotOf(c)] |= 1 << i
			}
		}
	}
	return masks
}()

// slotOf takes a cell's offset from the window's corner.
func slotOf(c cell) slot { return slot((c.V+1)*stride + c.U + 1) }

// cornerOf returns the first cell of the window that c belongs to, unless it is on that window's far sides.
func cornerOf(c cell) cell { return cell{c.U &^ (side - 1), c.V &^ (side - 1)} }

// corners returns those of the windows that a span's cells belong to.
func (s span) corners() (corners []cell) {
	first, last := cornerOf(s.min), cornerOf(s.max)
	for v := first.V; v <= last.V; v += side {
		for u := first.U; u <= last.U; u += side {
			corners = append(corners, cell{u, v})
		}
	}
	return corners
}

// window is what one body can do in a square of a lattice. Once solids change it is dropped, and never mended.
type window struct {
	corner cell
	links  [slots]uint8 // the steps that can be taken from each cell
	solid  [slots]bool
	costs  *[slots]float32 // nil if all are 1

	portals       []portal
	hasPortals    bool
	used, dropped bool
}

func (w *window) slot(c cell) slot { return slotOf(c.sub(w.corner)) }

func (w *window) cell(s slot) cell {
	return w.corner.add(cell{int64(s%stride) - 1, int64(s/stride) - 1})
}

func (w *window) cost(s slot) float32 {
	if w.costs == nil {
		return 1
	}
	return w.costs[s]
}

// stepCost returns that of a step between two cells, given its length.
func (w *window) stepCost(from, to slot, length float32) float32 {
	if w.costs == nil {
		return length
	}
	return length * (w.costs[from] + w.costs[to]) / 2
}

// extent returns the cells that a window's arrays have.
func extent(corner cell) span { return span{corner, corner.add(cell{side, side})}.grow(1) }

// newWindow tries a body on each cell, and on each step between two that it fits.
func newWindow(l *lattice, b solid.Body, corner cell, solids []solid.Solid) *window {
	w, all := &window{corner: corner}, extent(corner)
	var order *[slots]int32
	for _, s := range solids {
		if s.Cost > 0 && order == nil {
			order = w.beginCosts()
		}
		for c := range l.over(b.Over(s.Bounds())).within(all).cells {
			at := w.slot(c)
			if stops(s) && !w.solid[at] {
				w.solid[at] = b.Overlaps(s, l.point(c))
			}
			if s.Cost > 0 && (s.Order > order[at] || s.Order == order[at] && s.Cost > w.costs[at]) && solid.Point.Overlaps(s, l.point(c)) {
				w.costs[at], order[at] = s.Cost, s.Order
			}
		}
	}
	w.linkOpenCells(l.steps)
	for _, s := range solids {
		if stops(s) {
			w.cutLinks(l, b, s)
		}
	}
	return w
}

// stops reports whether paths must go round a solid.
func stops(s solid.Solid) bool { return s.Block == solid.Wall || s.Block == solid.Low }

func (w *window) beginCosts() (order *[slots]int32) {
	w.costs, order = new([slots]float32), new([slots]int32)
	for i := range slots {
		w.costs[i], order[i] = 1, math.MinInt32
	}
	return order
}

func (w *window) linkOpenCells(allowed uint8) {
	for c := range (span{max: cell{side, side}}).cells {
		from := int(slotOf(c))
		for i := 0; i < len(steps) && !w.solid[from]; i++ {
			if to := from + strides[i]; !w.solid[to] && allowed&(1<<i) != 0 {
				w.links[from] |= 1 << i
				w.links[to] |= 1 << (i ^ 4)
			}
		}
	}
}

// cutLinks removes the steps that cross a solid. Each is tried in one direction, so that all windows agree on it.
func (w *window) cutLinks(l *lattice, b solid.Body, s solid.Solid) {
	const forward = 0b1111
	reach := b.Over(s.Bounds())
	for c := range l.over(reach).grow(1).within(extent(w.corner)).cells {
		from := int(w.slot(c))
		for left := w.links[from] & forward; left != 0; left &= left - 1 {
			i := bits.TrailingZeros8(left)
			if b.Crosses(s, l.point(c), l.offset(steps[i])) {
				w.links[from] &^= 1 << i
				w.links[from+strides[i]] &^= 1 << (i ^ 4)
			}
		}
	}
}

// end is a cell where a path may begin or finish, with the cost of the rest of the way.
type end struct {
	cell cell
	cost float32
	// exact is set if the body can go straight between the cell and the place that was asked for.
	exact bool
}

// tree has, for each cell that a flood has reached, the step that leads back to where the flood began.
type tree [slots]uint8

// root marks such a beginning.
const root = 8

// unreached is the cost of a cell that a flood has not come to.
const unreached = math.MaxFloat32

// flood is the cheapest ways within a window, from some of its cells to the rest.
type flood struct {
	cost [slots]float32
	back tree
}

// fill floods a window. That is so small that a plain queue will do, though cells may return to it.
func (f *flood) fill(w *window, m *metric, from ...end) {
	const ring = 512
	var queue [ring]slot
	var queued [slots]bool
	var head, tail uint
	for i := range f.cost {
		f.cost[i] = unreached
	}
	for _, e := range from {
		s := w.slot(e.cell)
		f.cost[s], f.back[s] = e.cost, root
		queue[tail%ring], queued[s] = s, true
		tail++
	}
	for ; head != tail; head++ {
		at := queue[head%ring]
		queued[at] = false
		for left := w.links[at] & inward[at]; left != 0; left &= left - 1 {
			i := bits.TrailingZeros8(left) & 7
			to := slot(int(at) + strides[i])
			cost := f.cost[at] + w.stepCost(at, to, m.length[i])
			if cost >= f.cost[to]*almost {
				continue
			}
			f.cost[to], f.back[to] = cost, uint8(i^4)
			if !queued[to] {
				queue[tail%ring], queued[to] = to, true
				tail++
			}
		}
	}
}

// almost keeps a way that differs only by rounding from counting as cheaper.
const almost = 1 - 1e-6

// appendWay appends the cells after one, back to the root.
func (t *tree) appendWay(way []cell, w *window, from cell) []cell {
	for at := w.slot(from); t[at] != root; at = slot(int(at) + strides[t[at]]) {
		from = from.add(steps[t[at]])
		way = append(way, from)
	}
	return way
}
