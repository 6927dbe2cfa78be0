package navsuite

import (
	"image"
	"math"

	"github.com/hinterland/hinterland/internal/testkit/gridland"
)

// plain is the baseline: A* on an array, with a binary heap and the octile distance. It
// has a border of walls and keeps its arrays between searches, so it neither checks bounds nor clears.
type plain struct {
	width int
	open  []bool
	cells []plainCell
	heap  []plainEntry
	run   uint32
}

type plainCell struct {
	cost            float64
	from            int32
	reached, closed uint32 // the last runs in which it was
}

type plainEntry struct {
	priority float64
	cell     int32
}

func newPlain(l *gridland.Land) *plain {
	p := &plain{width: l.Width + 2}
	p.open = make([]bool, p.width*(l.Height+2))
	for i := range p.open {
		p.open[i] = l.Open(i%p.width-1, i/p.width-1)
	}
	p.cells = make([]plainCell, len(p.open))
	return p
}

// find returns a shortest path from its goal to its start, and its length, or nothing.
func (p *plain) find(from, to image.Point) (path []int32, length float64) {
	start, goal := (from.Y+1)*p.width+from.X+1, (to.Y+1)*p.width+to.X+1
	p.run++
	p.heap = append(p.heap[:0], plainEntry{cell: int32(start)})
	p.cells[start] = plainCell{from: -1, reached: p.run}
	for len(p.heap) > 0 && p.cells[goal].closed != p.run {
		at := int(p.pop())
		if p.cells[at].closed == p.run {
			continue
		}
		p.cells[at].closed = p.run
		x, y := at%p.width-1, at/p.width-1
		for _, d := range [...]image.Point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}} {
			next, cost := at+d.Y*p.width+d.X, p.cells[at].cost+1
			if !p.open[next] || !p.open[at+d.X] || !p.open[at+d.Y*p.width] {
				continue
			}
			if d.X != 0 && d.Y != 0 {
				cost += math.Sqrt2 - 1
			}
			if c := &p.cells[next]; c.reached != p.run || c.closed != p.run && cost < c.cost {
				c.cost, c.from, c.reached = cost, int32(at), p.run
				dx, dy := max(x+d.X-to.X, to.X-x-d.X), max(y+d.Y-to.Y, to.Y-y-d.Y)
				p.push(plainEntry{cost + float64(max(dx, dy)) + (math.Sqrt2-1)*float64(min(dx, dy)), int32(next)})
			}
		}
	}
	if p.cells[goal].closed != p.run {
		return nil, 0
	}
	for at := int32(goal); at >= 0; at = p.cells[at].from {
		path = append(path, at)
	}
	return path, p.cells[goal].cost
}

func (p *plain) push(e plainEntry) {
	p.heap = append(p.heap, e)
	i := len(p.heap) - 1
	for ; i > 0 && p.heap[(i-1)/2].priority > e.priority; i = (i - 1) / 2 {
		p.heap[i] = p.heap[(i-1)/2]
	}
	p.heap[i] = e
}

func (p *plain) pop() int32 {
	h, n := p.heap, len(p.heap)-1
	top, last, i := h[0].cell, h[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && h[child+1].priority < h[child].priority {
			child++
		}
		if last.priority <= h[child].priority {
			break
		}
		h[i], i = h[child], child
	}
	h[i], p.heap = last, h[:n]
	return top
}
