package nav

import (
	"errors"
	"iter"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/nav/internal/solid"
)

// Hit is where a body or a ray has met something.
type Hit struct {
	// Pos is where it stopped.
	Pos world.Pos
	// Normal has length 1 and points out of the solid. It is zero if the move began inside that.
	Normal world.Vec
	// Layer and Cell, the centre of that, are set for a tile, and Item for an item.
	// Neither is for the fence around the Areas.
	Layer string
	Cell  world.Pos
	Item  world.Item
	// Unloaded is set if it is ground that has not loaded.
	Unloaded bool
}

// Moved is the outcome of a Move.
type Moved struct {
	// Pos is where the body has come to.
	Pos world.Pos
	// Blocked is set if it met anything, and Hit is then the first thing that it met.
	Blocked bool
	Hit     Hit
	// These say on which of its sides it was stopped. A slope of up to 60° counts as Below or Above.
	Below, Above, Left, Right bool
	// Unloaded is set if ground that has not loaded was in its way.
	Unloaded bool
	// Stuck is set if it began too deep in solids to be pushed out, and so has not moved.
	Stuck bool
}

// Move works out where a body gets to if it goes from a place by delta, sliding along whatever
// it meets. It never passes through a solid, however far it goes. If it begins in one, as when
// a door has shut on it, it is first pushed out. It is for the game to put its item at the result.
func (m *Map) Move(b Body, from world.Pos, delta world.Vec) Moved {
	moved := Moved{Pos: from}
	if m.check(&b, from, from.Add(delta.X, delta.Y)) != nil {
		warn(m.w, errRefused)
		moved.Blocked, moved.Hit.Pos = true, from
		return moved
	}
	body, center := b.shape()
	start := solid.Add(from.Vec(), center)
	end, stuck := m.field(from.Space, b.stoppedBy).Slide(body, start, delta, func(hit solid.Hit) {
		if !moved.Blocked {
			moved.Blocked, moved.Hit = true, m.hit(&hit, from.Space, center)
		}
		moved.touch(&hit)
	})
	if end != start {
		moved.Pos = at(from.Space, solid.Sub(end, center))
	}
	moved.Stuck = stuck
	return moved
}

func (m *Moved) touch(hit *solid.Hit) {
	m.Unloaded = m.Unloaded || hit.Block == solid.Unloaded
	switch n := hit.Normal; {
	case n.Y <= -0.5:
		m.Below = true
	case n.Y >= 0.5:
		m.Above = true
	case n.X > 0:
		m.Left = true
	case n.X < 0:
		m.Right = true
	}
}

// Sweep is Move without the sliding, as for a bullet: the body stops at the first thing that it
// meets. If it meets nothing, ok is false and the Hit has only the Pos at the end of the move.
func (m *Map) Sweep(b Body, from world.Pos, delta world.Vec) (_ Hit, ok bool) {
	if m.check(&b, from, from.Add(delta.X, delta.Y)) != nil {
		warn(m.w, errRefused)
		return Hit{Pos: from}, true
	}
	body, center := b.shape()
	hit := m.field(from.Space, b.stoppedBy).Sweep(body, solid.Add(from.Vec(), center), delta)
	return m.hit(&hit, from.Space, center), hit.Shape != nil
}

// Fits reports whether a body could stand at a place: it is loaded, and no solid is there.
func (m *Map) Fits(b Body, pos world.Pos) bool {
	body, center := b.shape()
	return m.check(&b, pos, pos) == nil && m.field(pos.Space, b.stoppedBy).Obstacle(body, solid.Add(pos.Vec(), center)).Shape == nil
}

// Ray is Sweep for a line. It passes over Low solids, and out of any item that it starts in.
func (m *Map) Ray(from world.Pos, delta world.Vec) (_ Hit, ok bool) {
	to := from.Add(delta.X, delta.Y)
	if m.check(new(Body), from, to) != nil {
		warn(m.w, errRefused)
		return Hit{Pos: from}, true
	}
	hit := m.field(from.Space, func(s solid.Solid) bool {
		return s.Block != solid.Open && s.Block != solid.Low && !inItem(s, from)
	}).Ray(from.Vec(), to.Vec())
	return m.hit(&hit, from.Space, world.Vec{}), hit.Shape != nil
}

// CanSee reports whether the line between two places is loaded and free of Walls. An item at either end hides nothing.
func (m *Map) CanSee(from, to world.Pos) bool {
	return from.Space == to.Space && m.check(new(Body), from, to) == nil && m.field(from.Space, func(s solid.Solid) bool {
		return (s.Block == solid.Wall || s.Block == solid.Unloaded) && !inItem(s, from) && !inItem(s, to)
	}).Ray(from.Vec(), to.Vec()).Shape == nil
}

func inItem(s solid.Solid, p world.Pos) bool {
	return !s.Item.IsZero() && solid.Point.Overlaps(s, p.Vec())
}

// Cost returns that of the ground at a place, by which a game might divide a speed. It is 1 where that is not loaded.
func (m *Map) Cost(pos world.Pos) float64 {
	if pos.Check() != nil {
		return 1
	}
	var top *solid.Shape
	for _, s := range m.gather(pos.Space, solid.Around(pos.Vec()).Grow(solid.Slop)) {
		if s.Cost > 0 && solid.Point.Overlaps(s, pos.Vec()) && (top == nil || s.Order > top.Order || s.Order == top.Order && s.Cost > top.Cost) {
			top = s.Shape
		}
	}
	if top == nil {
		return 1
	}
	return float64(top.Cost)
}

// Solid is one convex piece of a tile or an item.
type Solid struct {
	Block Block
	Cost  float64
	// Outline is in its space. It is good until the next Solid is yielded.
	Outline Polygon
}

// Solids yields those that are loaded and overlap an area, to be drawn. The area is cut down to 64 chunks each way.
func (m *Map) Solids(space string, area world.Rect) iter.Seq[Solid] {
	return func(yield func(Solid) bool) {
		center := area.Center()
		if at(space, center).Check() != nil {
			return
		}
		var outline Polygon
		for _, s := range slices.Clone(m.gather(space, geom.Intersect(area, solid.Around(center).Grow(32*m.w.ChunkSize())))) {
			outline = outline[:0]
			for _, p := range s.Points {
				outline = append(outline, solid.Add(p, s.At))
			}
			if s.Block != solid.Unloaded && !yield(Solid{Block(s.Block), float64(s.Cost), outline}) {
				return
			}
		}
	}
}

var errRefused = errors.New("a move or a ray is refused: its place, its length or its body's size is not a number within bounds")

func (b *Body) stoppedBy(s solid.Solid) bool {
	return s.Block != solid.Open && (s.Block != solid.OneWay || !b.Drop) && (s.Item != b.Ignore || s.Item.IsZero())
}

// gather returns all that is in an area of the loaded land, until the next call.
func (m *Map) gather(space string, area world.Rect) []solid.Solid {
	m.gathered = m.loaded.append(m.gathered[:0], space, area)
	if m.items.any() {
		m.gathered = m.items.appendLive(m.gathered, space, area.Grow(m.w.ChunkSize()*itemMargin))
	}
	return m.gathered
}

func (m *Map) field(space string, stops func(solid.Solid) bool) solid.Field {
	return solid.Field{Stride: m.w.ChunkSize() / 4, Gather: func(area world.Rect) []solid.Solid {
		return slices.DeleteFunc(m.gather(space, area), func(s solid.Solid) bool { return !stops(s) })
	}}
}

func (m *Map) hit(h *solid.Hit, space string, center world.Vec) Hit {
	hit := Hit{Pos: at(space, solid.Sub(h.Pos, center)), Normal: h.Normal}
	switch {
	case h.Shape == nil:
	case h.Layer != "":
		hit.Layer, hit.Cell = h.Layer, at(space, h.At)
	case !h.Item.IsZero():
		hit.Item, _ = m.w.Item(h.Item)
	default:
		hit.Unloaded = h.Block == solid.Unloaded
	}
	return hit
}

func at(space string, v world.Vec) world.Pos { return world.Pos{Space: space, X: v.X, Y: v.Y} }
