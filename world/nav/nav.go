// Package nav answers questions about the ground of a world: where a body can move, what a
// ray hits, and how to get from one place to another.
//
// A game says once, in its Rules, what is solid. For returns the Map of those rules in a
// world, to the game loop and to scripts alike. Movement and rays are answered at once, from
// the loaded land. Paths are answered over frames, within the world's budget, from any land.
// Nothing here is saved. The page docs/nav.md has a recipe for each use.
package nav

import (
	"errors"
	"fmt"
	"math"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav/internal/search"
	"github.com/hinterland/hinterland/world/nav/internal/solid"
	"github.com/hinterland/hinterland/world/nav/internal/survey"
)

// Map is a world's ground under some Rules. Its methods belong to the world's goroutine.
type Map struct {
	w      *world.World
	rules  *Rules
	remove func()

	tiles    *tileSolids
	items    itemSolids
	loaded   loadedSolids
	gathered []solid.Solid

	// These are nil until a path is asked for.
	survey  *survey.Survey
	planner *search.Planner

	walkers    map[world.ID]*walker
	departures departures
	steps      int
}

// For returns the Map of some Rules in a world. The first call makes it, and the world keeps
// it from then on, so a script may call For in every Tick. Rules are told apart by their pointers.
func For(w *world.World, rules *Rules) *Map {
	for e := range w.Extensions() {
		if e, ok := e.(extension); ok && e.rules == rules {
			return e.Map
		}
	}
	m := &Map{w: w, rules: rules, tiles: newTileSolids(w, rules), walkers: make(map[world.ID]*walker)}
	m.items = itemSolids{w: w, rules: rules, known: make(map[world.ID]*knownItem)}
	m.loaded = newLoadedSolids(w, m.tiles)
	m.remove = w.Extend(extension{m})
	return m
}

// Close frees a Map before its world closes, and cancels its searches. A later For makes another.
func (m *Map) Close() {
	m.remove()
	if m.planner != nil {
		m.planner.CancelAll()
		m.survey.Close()
	}
}

// extension keeps what the world calls out of a Map's methods.
type extension struct{ *Map }

func (e extension) HoldsSkip() bool { return e.departures.searching() }

func (e extension) Step(b world.Budget) {
	const tidyEvery = 256
	e.steps++
	if e.steps%tidyEvery == 0 {
		e.loaded.tidy()
		e.items.tidy()
		e.forgetWalkers()
		e.departures.tidy(e.w.Tick())
		e.tiles.checkNames()
	}
	e.tiles.warn(e.w)
	if e.planner != nil {
		e.survey.Step(b, e.planner)
		e.planner.Step(b)
	}
}

// Body is the shape of something that moves. The zero Body is a point.
type Body struct {
	// Bounds is its box, relative to its position, as in a world.Look.
	Bounds world.Rect
	// Round makes it the largest circle that fits in the middle of that box.
	Round bool
	// Drop lets it fall through OneWay solids.
	Drop bool
	// Ignore is an item that does not stop it: its own, or whoever fired it. Paths take no account of this.
	Ignore world.ID
}

// Box returns a Body whose position is its middle.
func Box(width, height float64) Body {
	return Body{Bounds: world.Rect{Min: world.Vec{X: -width / 2, Y: -height / 2}, Max: world.Vec{X: width / 2, Y: height / 2}}}
}

// Circle returns a round Body whose position is its middle.
func Circle(radius float64) Body { return Body{Bounds: Box(2*radius, 2*radius).Bounds, Round: true} }

// shape returns the body about its centre, and where that is from its position.
func (b *Body) shape() (_ solid.Body, center world.Vec) {
	size := b.Bounds.Size()
	if b.Round {
		return solid.Circle(min(size.X, size.Y) / 2), b.Bounds.Center()
	}
	return solid.Box(size), b.Bounds.Center()
}

// maxBodyChunks bounds the size of a Body.
const maxBodyChunks = 16

// check returns an error unless a body can go between two places.
func (m *Map) check(b *Body, from, to world.Pos) error {
	size, center, most := b.Bounds.Size(), b.Bounds.Center(), maxBodyChunks*m.w.ChunkSize()
	if !(min(size.X, size.Y) >= 0 && max(size.X, size.Y, math.Abs(center.X), math.Abs(center.Y)) <= most) {
		return fmt.Errorf("a body's bounds, %v, must have a size from 0 to %g and lie as near its position", b.Bounds, most)
	}
	if err := from.Check(); err != nil {
		return err
	}
	return to.Check()
}

var errOtherSpace = errors.New("the start and the goal are in different spaces")
