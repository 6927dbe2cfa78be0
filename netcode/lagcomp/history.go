// Package lagcomp remembers where colliders were, so that a server can judge a
// shot against what the shooter saw.
//
// A game tells a [History] of its colliders, and records it after each tick's
// movement. [History.At] then gives a [View] of any recent moment, between ticks
// too, without disturbing the present. A client can ask the same questions of a
// History of what it shows. A game that makes no History pays nothing.
package lagcomp

import (
	"cmp"
	"fmt"
	"slices"
)

// MaxTicks is the longest history.
const MaxTicks = 1 << 16

// Config sizes a History. A field that is not positive takes its default.
type Config struct {
	// Ticks is how many recorded ticks are kept: 32 by default, and at most MaxTicks.
	Ticks int
	// CellSize is the side of the cells that index static colliders: 16 by
	// default. It affects only speed, which is best at a few times their size.
	CellSize float64
}

// History is the present and recent past of some colliders, each known by a
// key of the game's choosing. It belongs to one goroutine.
type History[K comparable] struct {
	ticks   int
	frames  []frame[K] // oldest first
	records uint64     // how many frames there have been

	bodies  []body[K] // the present; a body keeps its place for life
	places  map[K]int
	vacant  []int
	lives   uint64
	statics statics[K]
}

// body is a moving collider.
type body[K comparable] struct {
	key   K
	shape Shape
	life  uint64 // unique to the collider; zero in a vacant place
	jumps uint32
}

type frame[K comparable] struct {
	tick   int64
	number uint64
	bodies []body[K]
}

// New returns a History with no colliders.
func New[K comparable](config Config) *History[K] {
	cell := 16.0
	if config.CellSize > 0 {
		cell = min(max(config.CellSize, 1e-3), maxCoordinate)
	}
	return &History[K]{
		ticks:   min(cmp.Or(max(config.Ticks, 0), 32), MaxTicks),
		places:  map[K]int{},
		statics: statics[K]{cellSize: cell, byKey: map[K]*static[K]{}, cells: map[cellKey][]*static[K]{}},
	}
}

// Set adds or moves a moving collider. It stays until Remove.
func (h *History[K]) Set(key K, shape Shape) error {
	if err := shape.check(); err != nil {
		return err
	}
	place, ok := h.places[key]
	if !ok {
		h.statics.remove(key, h.records)
		if last := len(h.vacant) - 1; last >= 0 {
			place, h.vacant = h.vacant[last], h.vacant[:last]
		} else {
			place, h.bodies = len(h.bodies), append(h.bodies, body[K]{})
		}
		h.lives++
		h.places[key], h.bodies[place] = place, body[K]{key: key, life: h.lives}
	}
	h.bodies[place].shape = shape
	return nil
}

// Teleport is Set for a jump: no View finds the collider on the way.
func (h *History[K]) Teleport(key K, shape Shape) error {
	if err := h.Set(key, shape); err != nil {
		return err
	}
	h.bodies[h.places[key]].jumps++
	return nil
}

// SetStatic adds or replaces a collider that seldom changes. All ticks share
// one copy of it, yet each sees only the static colliders that it had.
func (h *History[K]) SetStatic(key K, shape Shape) error {
	if err := shape.check(); err != nil {
		return err
	}
	h.Remove(key)
	h.statics.add(key, shape, h.records)
	return nil
}

// Remove destroys a collider of either sort, if there is one. The past still has it.
func (h *History[K]) Remove(key K) {
	h.statics.remove(key, h.records)
	if place, ok := h.places[key]; ok {
		delete(h.places, key)
		h.bodies[place], h.vacant = body[K]{}, append(h.vacant, place)
	}
}

// Record notes the present as the state at a tick, later than any recorded, and
// forgets the oldest. Its cost depends only on the number of moving colliders.
func (h *History[K]) Record(tick int64) error {
	if n := len(h.frames); n > 0 && tick <= h.frames[n-1].tick {
		return fmt.Errorf("lagcomp: cannot record tick %d after tick %d", tick, h.frames[n-1].tick)
	}
	var spare []body[K]
	if len(h.frames) == h.ticks {
		spare = h.frames[0].bodies[:0]
		h.frames = slices.Delete(h.frames, 0, 1)
	}
	h.frames = append(h.frames, frame[K]{tick, h.records, append(spare, h.bodies...)})
	h.records++
	h.statics.forget(h.frames[0].number)
	return nil
}

// At returns the colliders as they were at a time in ticks, or at the nearest
// time that is recorded. Before the first Record it is empty.
func (h *History[K]) At(time float64) View[K] {
	if len(h.frames) == 0 {
		return View[K]{}
	}
	after := slices.IndexFunc(h.frames, func(f frame[K]) bool { return float64(f.tick) > time })
	if after < 0 {
		after = len(h.frames)
	}
	from := h.frames[max(after-1, 0)]
	v := View[K]{history: h, time: float64(from.tick), number: from.number, from: from.bodies}
	if after > 0 && after < len(h.frames) {
		to := h.frames[after]
		v.to, v.share, v.time = to.bodies, (time-v.time)/float64(to.tick-from.tick), time
	}
	return v
}
