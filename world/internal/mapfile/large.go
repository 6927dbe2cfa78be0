package mapfile

import (
	"cmp"
	"math"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
)

// Items are one map's items, ready to be cut into chunks.
type Items struct {
	*Index[world.Spec]
	bySize []large // the farthest reaching first
}

// large is something that is drawn in a box, and loads with the chunk of its anchor.
type large struct {
	anchor world.Pos
	box    world.Rect
	reach  float64
}

func newLarge(anchor world.Pos, box world.Rect) large {
	return large{anchor, box, math.Hypot(max(anchor.X-box.Min.X, box.Max.X-anchor.X), max(anchor.Y-box.Min.Y, box.Max.Y-anchor.Y))}
}

// NewItems indexes items, which it keeps.
func NewItems(specs []world.Spec) *Items {
	x := &Items{Index: NewIndex(specs, func(s *world.Spec) world.Vec { return s.Pos.Vec() })}
	for i := range specs {
		if s := &specs[i]; s.Look != nil {
			x.bySize = append(x.bySize, newLarge(s.Pos, s.Look.Extent().Add(s.Pos.Vec())))
		}
	}
	slices.SortStableFunc(x.bySize, func(a, b large) int { return cmp.Compare(b.reach, a.reach) })
	return x
}

// Extent returns a rectangle that contains every item's position and bounds.
func (x *Items) Extent() world.Rect {
	all := x.Bounds()
	for _, l := range x.bySize {
		all = all.Union(l.box)
	}
	return all
}

// AddTo adds the items that belong to the chunk of a request, and the anchors of the large ones that reach it.
func (x *Items) AddTo(out *world.Content, req world.Request) {
	out.Items = append(out.Items, slices.DeleteFunc(x.In(req.Bounds), func(s world.Spec) bool { return !req.Takes(s.Kind, s.Radius) })...)
	for _, l := range x.bySize {
		if !IsLarge(l.reach, req) {
			break
		}
		if l.touches(req.Bounds) || req.Bounds.Contains(l.anchor.Vec()) {
			out.Anchors = append(out.Anchors, l.anchor)
		}
	}
}

// touches counts a box with no width or height, such as that of a line.
func (l *large) touches(r world.Rect) bool { return l.box.Grow(1).Overlaps(r) }

// IsLarge reports whether something that reaches so far from its anchor may be seen while that is not loaded.
func IsLarge(reach float64, req world.Request) bool { return reach > req.Bounds.Size().X/2-1 }

// AddTileAnchors adds the anchors of a layer's large pictures that reach the chunk of a request.
// Reach is how far a cell's picture may extend from its centre, and most is the largest of
// those. Cut returns the cells whose centres are in a rectangle.
func AddTileAnchors(out *world.Content, req world.Request, grid tile.Grid, most float64, reach func(tile.Cell) float64, cut func(world.Rect) []tile.Cell) {
	if !IsLarge(most, req) {
		return
	}
	for _, c := range cut(req.Bounds.Grow(most)) {
		center, far := grid.Center(c.Col, c.Row), reach(c)
		if IsLarge(far, req) && !req.Bounds.Contains(center) && req.Bounds.Dist(center) <= far {
			out.Anchors = append(out.Anchors, world.Pos{Space: req.Space, X: center.X, Y: center.Y})
		}
	}
}

// TileReach returns how far a picture of a size may extend from the centre of its cell, however it is turned.
func TileReach(size, offset, cell world.Vec) float64 {
	return math.Hypot(size.X, size.Y) + math.Hypot(offset.X, offset.Y) + math.Hypot(cell.X, cell.Y)/2
}
