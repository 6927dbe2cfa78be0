package nav

import (
	"fmt"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav/internal/solid"
	"github.com/hinterland/hinterland/world/tile"
)

// Rules say what is solid, and what is slow. They must not change once For has seen them.
// Many worlds may share them, so they can be a variable of the game's package.
type Rules struct {
	// Layers has a rule for each tile layer that counts, by its name or under Any.
	Layers map[string]TileRule
	// Items has a rule for each kind of item that counts, by its name or under Any.
	// They may move or change now and then, as a door does.
	Items map[string]ItemRule
	// Movers is Items for kinds that are always moving. They stop bodies and rays, but paths go through them.
	Movers map[string]ItemRule
	// Fenced makes a Wall of all that is outside the Source's Areas, in each space that has some.
	Fenced bool
	// Grid has the cells that paths are looked for on. By default it is that of a layer where
	// the path starts. A finer one finds the ways between solids that are smaller than a tile.
	Grid tile.Grid
}

// Any is the key, in Rules, of every layer or kind that has none of its own. A nil rule leaves one out.
const Any = "*"

func ruleFor[R any](rules map[string]R, name string) R {
	if rule, ok := rules[name]; ok {
		return rule
	}
	return rules[Any]
}

// Block says what a solid stops.
type Block uint8

// The blocks.
const (
	// Open stops nothing.
	Open = Block(solid.Open)
	// Wall stops bodies, paths, rays and sight.
	Wall = Block(solid.Wall)
	// Low stops bodies and paths, as water or a fence does. Rays and sight pass over it.
	Low = Block(solid.Low)
	// OneWay stops only the bodies and rays that come down on it, as a platform does.
	OneWay = Block(solid.OneWay)
)

// MaxCost bounds Terrain.Cost.
const MaxCost = 1000

// maxCorners bounds those of a Polygon.
const maxCorners = 1024

// Terrain is what a tile or an item is to those who meet it. The zero Terrain is nothing.
type Terrain struct {
	Block Block
	// Cost, from 1 to MaxCost, multiplies the length of a path across it. Plain ground costs 1, and
	// 0 says nothing. Where costs overlap, an item's counts, or else that of the topmost layer.
	Cost float64
	// Shapes say where it is, from the centre of a tile's cell or from an item's position. If there
	// are none, it is the whole cell or the item's Look. An item's must lie within its Look.
	Shapes []Polygon
	// Groups are those of an item's own groups in which paths are to look for more items.
	Groups []Group
}

// Polygon is an outline, which may be concave. One of two points is a thin line.
type Polygon []world.Vec

// Rectangle returns the outline of r.
func Rectangle(r world.Rect) Polygon {
	return Polygon{r.Min, {X: r.Max.X, Y: r.Min.Y}, r.Max, {X: r.Min.X, Y: r.Max.Y}}
}

// Group is one of an item's own groups, as world.Item.ChildGroup names them.
type Group struct {
	Name string
	// Reach is how far from the item its solids may lie. It is at most the item's active radius.
	Reach float64
}

// shapes converts t. Whole is its outline if it has no Shapes.
func (t *Terrain) shapes(traits solid.Traits, whole func() Polygon) (shapes []*solid.Shape, err error) {
	if t.Block == Open && t.Cost == 0 {
		return nil, nil
	}
	traits.Block, traits.Cost = solid.Block(min(t.Block, OneWay)), float32(t.Cost)
	if t.Block > OneWay {
		err = fmt.Errorf("its Block, %d, is unknown", t.Block)
	}
	if t.Cost != 0 && !(t.Cost >= 1 && t.Cost <= MaxCost) {
		traits.Cost = 1
		if t.Cost > 1 {
			traits.Cost = MaxCost
		}
		err = fmt.Errorf("its cost, %g, is not from 1 to %d; %g is used", t.Cost, MaxCost, traits.Cost)
	}
	outlines := t.Shapes
	if len(outlines) == 0 {
		outlines = []Polygon{whole()}
	}
	for _, outline := range outlines {
		if bad := outline.check(); bad != nil {
			err = fmt.Errorf("a shape is left out: %w", bad)
		} else {
			shapes = append(shapes, solid.Shapes(outline, traits)...)
		}
	}
	return shapes, err
}

func (p Polygon) check() error {
	if len(p) > maxCorners {
		return fmt.Errorf("it has %d corners, and may have %d", len(p), maxCorners)
	}
	for _, v := range p {
		if err := (world.Pos{X: v.X, Y: v.Y}).Check(); err != nil {
			return err
		}
	}
	return nil
}
