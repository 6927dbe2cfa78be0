package ldtk

import (
	"math"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile"
)

// start finds a place for a new player. It opens one level file at most: that
// of the level where the player will then be.
func (p *project) start() world.Pos {
	if len(p.levels) == 0 {
		return world.Pos{}
	}
	first := p.startLevel()
	c, err := p.contentOf(first)
	if err != nil {
		c = nil // loading the level will report it
	}
	var best world.Spec
	consider := func(c *content) {
		if c == nil {
			return
		}
		for _, spec := range c.items.All() {
			if mapfile.StartRank(spec.Kind) > mapfile.StartRank(best.Kind) {
				best = spec
			}
		}
	}
	consider(c)
	for _, lv := range p.levels {
		consider(lv.content)
	}
	if best.Kind != "" {
		return best.Pos
	}
	spot := first.Bounds.Center()
	if c != nil {
		spot = c.openSpot(first.Bounds)
	}
	return world.Pos{Space: first.Space, X: spot.X, Y: spot.Y}
}

// startLevel is where the table of contents has a player, or else the first
// level of the ground floor.
func (p *project) startLevel() *level {
	first := p.levels[0]
	if ground := p.spaces[""]; len(ground) > 0 {
		first = ground[0]
	}
	var best *entityKind
	for _, kind := range p.entities {
		if mapfile.StartRank(kind.Identifier) == 0 || len(kind.tocEntries) == 0 || p.levelKey[kind.tocEntries[0].level] == nil {
			continue
		}
		if best == nil || kind.outranks(best) {
			best, first = kind, p.levelKey[kind.tocEntries[0].level]
		}
	}
	return first
}

func (k *entityKind) outranks(other *entityKind) bool {
	mine, theirs := mapfile.StartRank(k.Identifier), mapfile.StartRank(other.Identifier)
	return mine > theirs || mine == theirs && k.UID < other.UID
}

// openSpot returns the point nearest a level's middle where no IntGrid has a
// value, since those usually mean walls.
func (c *content) openSpot(bounds world.Rect) world.Vec {
	const steps = 32 // each way from the middle
	middle, size := bounds.Center(), bounds.Size()
	best, least := middle, math.Inf(1)
	for row := 1 - steps; row < steps; row++ {
		for col := 1 - steps; col < steps; col++ {
			dx, dy := float64(col)*size.X/(2*steps), float64(row)*size.Y/(2*steps)
			spot := world.Vec{X: middle.X + dx, Y: middle.Y + dy}
			if dist := dx*dx + dy*dy; dist < least && c.isOpen(spot) {
				best, least = spot, dist
			}
		}
	}
	return best
}

func (c *content) isOpen(spot world.Vec) bool {
	return !slices.ContainsFunc(c.tileLayers, func(s *tileLayer) bool {
		col, row := s.layer.Grid.CellAt(spot)
		return s.bounds().Contains(spot) && s.value(int(col), int(row)) != 0
	})
}
