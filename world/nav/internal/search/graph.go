package search

import (
	"slices"

	"github.com/hinterland/hinterland/world/nav/internal/solid"
)

// graphKey is what makes one graph differ from another.
type graphKey struct {
	space string
	lattice
	body solid.Body
}

// graph is as much of a space as one body's searches have needed.
//
// Each stretch of linked cells on a window's side has a portal every few cells. They are
// the nodes of the coarse graph, and its edges are the cheapest ways across each window.
type graph struct {
	graphKey
	metric
	windows map[cell]*window // by corner
	nodes   map[cell]*node
	// orphans are nodes that have lost all their windows. They stay while a search has notes in them.
	orphans []*node
}

// node is a cell that is a portal of two windows, or of four at a corner.
type node struct {
	cell cell
	// portals has it as each window does, as sideOf numbers them. That of a window which is not built is nil.
	portals [4]*portal
	visits  [lanes]visit
}

// portal is a node as one window has it.
type portal struct {
	window *window
	// edges and back are nil until a search has crossed the window from here.
	edges []edge
	back  *tree
	node  *node
	slot  slot
}

type edge struct {
	to   *node
	cost float32
}

// sideOf numbers the windows around a cell: 1 is added for those to its left, and 2 for those above.
func sideOf(c, corner cell) int { return int((c.U-corner.U)/side + (c.V-corner.V)/side*2) }

// windowOn undoes sideOf, and reports whether that window has the cell.
func windowOn(c cell, number int) (corner cell, ok bool) {
	corner = cornerOf(c).sub(cell{int64(number&1) * side, int64(number>>1) * side})
	return corner, c.U-corner.U <= side && c.V-corner.V <= side
}

// portalSpacing is the most cells of a side that one portal stands for.
const portalSpacing = 7

// findPortals chooses by the cells of each side alone, so both of its windows choose the same.
func (g *graph) findPortals(w *window) {
	if w.hasPortals {
		return
	}
	w.hasPortals = true
	for _, c := range [...]cell{{0, 0}, {side, 0}, {0, side}, {side, side}} {
		if w.links[slotOf(c)] != 0 {
			g.addPortal(w, slotOf(c))
		}
	}
	const across, down = 0, 2 // in steps
	for _, line := range [...]struct {
		start cell
		step  int
	}{{cell{1, 0}, across}, {cell{1, side}, across}, {cell{0, 1}, down}, {cell{side, 1}, down}} {
		at := func(i int) slot { return slotOf(line.start) + slot(i*strides[line.step]) }
		for first, i := 0, 0; i < side-1; i++ {
			if i < side-2 && w.links[at(i)]&(1<<line.step) != 0 && w.cost(at(i)) == w.cost(at(i+1)) {
				continue
			}
			length := i + 1 - first
			count := (length + portalSpacing - 1) / portalSpacing
			for k := 0; k < count && w.links[at(i)] != 0; k++ {
				g.addPortal(w, at(first+(2*k+1)*length/(2*count)))
			}
			first = i + 1
		}
	}
	for i := range w.portals {
		p := &w.portals[i]
		p.node.portals[sideOf(p.node.cell, w.corner)] = p
	}
}

func (g *graph) addPortal(w *window, s slot) {
	c := w.cell(s)
	n := g.nodes[c]
	if n == nil {
		n = &node{cell: c}
		g.nodes[c] = n
	}
	w.portals = append(w.portals, portal{window: w, node: n, slot: s})
}

// connect gives a portal its edges.
func (g *graph) connect(p *portal, scratch *flood) {
	w := p.window
	scratch.fill(w, &g.metric, end{cell: p.node.cell})
	p.edges, p.back = make([]edge, 0, len(w.portals)-1), new(scratch.back)
	for i := range w.portals {
		if to := &w.portals[i]; to != p && scratch.cost[to.slot] != unreached {
			p.edges = append(p.edges, edge{to.node, scratch.cost[to.slot]})
		}
	}
}

// drop forgets a window. Searches that have crossed it can still trace their way back.
func (g *graph) drop(w *window) {
	w.dropped = true
	delete(g.windows, w.corner)
	for _, p := range w.portals {
		n := p.node
		n.portals[sideOf(n.cell, w.corner)] = nil
		if n.portals == [4]*portal{} {
			g.orphans = append(g.orphans, n)
		}
	}
}

// dropOrphans forgets those that are not needed.
func (g *graph) dropOrphans(needed func(*node) bool) {
	g.orphans = slices.DeleteFunc(g.orphans, func(n *node) bool {
		orphan := n.portals == [4]*portal{}
		if orphan && needed(n) {
			return false
		}
		if orphan && g.nodes[n.cell] == n {
			delete(g.nodes, n.cell)
		}
		return true
	})
}

// dropOver forgets the windows that solids in an area could bear on.
func (g *graph) dropOver(area solid.Rect) {
	cells := g.over(g.body.Over(area)).grow(2)
	first, last := cornerOf(cells.min.sub(cell{1, 1})), cornerOf(cells.max)
	if count := (float64(last.U-first.U)/side + 1) * (float64(last.V-first.V)/side + 1); count > float64(len(g.windows)) {
		for corner, w := range g.windows {
			if (span{first, last}).has(corner) {
				g.drop(w)
			}
		}
		return
	}
	for _, corner := range (span{first, last}).corners() {
		if w := g.windows[corner]; w != nil {
			g.drop(w)
		}
	}
}

// area returns all that can bear on a window.
func (g *graph) area(corner cell) solid.Rect { return g.body.Over(g.bounds(extent(corner))) }
