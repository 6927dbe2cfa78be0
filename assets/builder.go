package assets

import (
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/internal/art/noise"
	"github.com/hinterland/hinterland/world"
)

// groupBuilder collects the items of a child group. They are numbered in the order
// they are added, so changing that order changes what saved games refer to.
type groupBuilder struct {
	id     world.ID
	origin world.Pos
	rng    noise.RNG
	next   uint64
	items  []world.Spec
}

// add places an item relative to the origin. The result is good until the next call.
func (s *groupBuilder) add(kind string, x, y float64, look *world.Look) *world.Spec {
	s.items = append(s.items, world.Spec{ID: s.id.Sub(s.next), Kind: kind, Pos: s.origin.Add(x, y), Look: look})
	s.next++
	return &s.items[len(s.items)-1]
}

// put places any variant of a sprite.
func (s *groupBuilder) put(kind string, sprite art.Sprite, x, y float64) {
	s.add(kind, x, y, anyLook(sprite, &s.rng))
}

// chest places a chest with up to most gold in it.
func (s *groupBuilder) chest(x, y float64, most int) {
	s.add(Chest, x, y, nil).Props = world.Props{"Gold": int64(s.rng.Between(most/4, most))}
}

// jitter returns a whole number from -n to n.
func (s *groupBuilder) jitter(n int) float64 { return float64(s.rng.Between(-n, n)) }
