package play

import (
	"math"
	"strings"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/world"
)

// Speeds, in units a tick.
const (
	WalkSpeed = 1.25
	RunSpeed  = 3.5
)

const (
	// bodyRadius is how far the avatar keeps from what is solid.
	bodyRadius = 3
	// leaveDistance is how far the player can walk from a chest or merchant without leaving.
	leaveDistance = 2 * reach
)

// Walk takes one tick's step, sliding along whatever is in the way. It does nothing during a ride.
func (p *Player) Walk(direction world.Vec, speed float64) {
	if p.Aboard() && !p.journey.Riding() {
		p.row(direction)
		return
	}
	length := math.Hypot(direction.X, direction.Y)
	if length == 0 || p.journey.Riding() {
		return
	}
	p.facing = world.Vec{X: direction.X / length, Y: direction.Y / length}
	from := p.Pos()
	pos := from
	for _, step := range [...]world.Vec{{X: p.facing.X * speed}, {Y: p.facing.Y * speed}} {
		if next := pos.Add(step.X, step.Y); next != pos && p.passable(pos, next) {
			pos = next
		}
	}
	if pos == from && direction.Y < 0 {
		p.pushDoor()
	}
	p.failed(p.Viewer.MoveTo(pos))
	// Only walking away ends a trade, so fast travel can show a merchant who refuses to unload.
	if at := p.partner.Pos(); p.partner.Live() && from.Dist(at) <= leaveDistance && pos.Dist(at) > leaveDistance {
		p.Leave()
	}
}

// passable reports whether one step can be taken. Whatever the player stands in
// already is no obstacle, so that nobody is trapped where a journey ends.
func (p *Player) passable(from, to world.Pos) bool {
	w := p.World
	if walled(w, to) && !walled(w, from) {
		return false
	}
	if p.Demo == nil {
		return !p.Walls || !p.walls.block(w, to) || p.walls.block(w, from)
	}
	if _, loaded := w.TileAt(assets.GroundLayer, to); !loaded || !assets.Dry(w, to) && assets.Dry(w, from) {
		return false
	}
	for item := range w.Items(to.Space, around(to, 2*bodyRadius)) {
		if blocks(item, to) && !blocks(item, from) || shutOut(item, from, to) {
			return false
		}
	}
	return true
}

func around(pos world.Pos, distance float64) world.Rect {
	return world.Rect{Min: pos.Vec(), Max: pos.Vec()}.Grow(distance)
}

// offset returns pos as seen from an item.
func offset(item world.Item, pos world.Pos) world.Vec {
	at := item.Pos()
	return world.Vec{X: pos.X - at.X, Y: pos.Y - at.Y}
}

func blocks(item world.Item, pos world.Pos) bool {
	at := offset(item, pos)
	if plan, ok := planOf(item); ok {
		return plan.Walls.Grow(bodyRadius).Contains(at) && !plan.Floor.Grow(-bodyRadius).Contains(at) && !plan.Doorway.Grow(-1).Contains(at)
	}
	solid := art.Solid(item.Look().Tile)
	return !solid.Empty() && solid.Grow(bodyRadius).Contains(at)
}

// shutOut reports whether a step would enter a house that is shut, or whose rooms have not loaded.
func shutOut(house world.Item, from, to world.Pos) bool {
	plan, ok := planOf(house)
	if walls := plan.Walls.Grow(bodyRadius); !ok || walls.Contains(offset(house, from)) || !walls.Contains(offset(house, to)) {
		return false
	}
	return !standsOpen(house)
}

// wallLayers knows the collision layers of the chunk that was last asked about.
type wallLayers struct {
	chunk world.GroupKey
	names []string
}

// block reports whether a layer whose name speaks of walls or collisions has a cell at pos.
func (l *wallLayers) block(w *world.World, pos world.Pos) bool {
	if chunk := w.ChunkAt(pos, 0); chunk != l.chunk || l.names == nil {
		l.chunk, l.names = chunk, nil
		for _, patch := range w.Patches(chunk) {
			if name := strings.ToLower(patch.Layer.Name); strings.Contains(name, "colli") || name == "wall" || name == "walls" {
				l.names = append(l.names, patch.Layer.Name)
			}
		}
	}
	for _, name := range l.names {
		if fill, _ := w.TileAt(name, pos); fill.Value != 0 || !fill.Tile.IsZero() {
			return true
		}
	}
	return false
}
