package nav

import (
	"errors"
	"fmt"
	"math"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav/internal/solid"
	"github.com/hinterland/hinterland/world/nav/internal/survey"
)

// ItemRule says what an item is. Its answers are remembered, so it must go by its argument alone.
type ItemRule func(Item) Terrain

// Item is an item as a rule sees it, whether or not it is live.
type Item struct {
	Kind string
	Look world.Look

	w      *world.World
	live   world.Item
	stored *world.StackItem // nil if it is live
	// scripted is set once the rule has read a script, and so may answer differently next time.
	scripted *bool
}

// Props returns a copy of the properties that it was made with.
func (i Item) Props() world.Props {
	if i.stored != nil {
		return i.w.PropsOf(*i.stored)
	}
	return i.live.Props()
}

// Script is world.Get for an Item, so that a rule can tell whether a door is open.
func Script[T any](i Item) (script T, ok bool) {
	if i.stored != nil {
		return world.Peek[T](i.w, *i.stored)
	}
	if i.scripted != nil {
		*i.scripted = true
	}
	return world.Get[T](i.live)
}

// Outline is the ItemRule by which an item is a Wall of the shape that it has in the editor:
// its tile's collision shapes, a Tiled object's own, or else the rectangle of its Look.
func Outline(i Item) Terrain { return Terrain{Block: Wall, Shapes: itemShapes(i)} }

// Footprint returns the ItemRule by which a rectangle, from the item's position, is a Wall.
func Footprint(r world.Rect) ItemRule {
	terrain := Terrain{Block: Wall, Shapes: []Polygon{Rectangle(r)}}
	return func(Item) Terrain { return terrain }
}

// itemSolids turns items into solids.
type itemSolids struct {
	w     *world.World
	rules *Rules
	known map[world.ID]*knownItem
}

// knownItem is a rule's last answer for a live item.
type knownItem struct {
	kind           string
	look           world.Look
	shapes         []*solid.Shape
	scripted, used bool
}

func (s *itemSolids) any() bool { return len(s.rules.Items)+len(s.rules.Movers) > 0 }

// appendLive appends the solids of the live items that are in an area.
func (s *itemSolids) appendLive(solids []solid.Solid, space string, area world.Rect) []solid.Solid {
	for item := range s.w.Items(space, area) {
		kind := item.Kind()
		rule, isMover := s.rules.Movers[kind]
		if !isMover {
			rule = ruleFor(s.rules.Items, kind)
		}
		if _, named := s.rules.Items[kind]; rule == nil && !isMover && !named {
			rule = s.rules.Movers[Any]
		}
		if rule != nil {
			solids = place(solids, s.liveShapes(item, rule), item.Pos().Vec())
		}
	}
	return solids
}

func (s *itemSolids) liveShapes(item world.Item, rule ItemRule) []*solid.Shape {
	k := s.known[item.ID()]
	if k == nil || k.scripted || k.look != item.Look() || k.kind != item.Kind() {
		k = &knownItem{kind: item.Kind(), look: item.Look()}
		k.shapes, _ = s.apply(rule, item.ID(), Item{Kind: k.kind, Look: k.look, w: s.w, live: item, scripted: &k.scripted})
		s.known[item.ID()] = k
	}
	k.used = true
	return k.shapes
}

// forPaths reports whether paths take account of a kind.
func (s *itemSolids) forPaths(kind string) bool {
	_, isMover := s.rules.Movers[kind]
	return !isMover && ruleFor(s.rules.Items, kind) != nil
}

// stored is survey.Config's Item.
func (s *itemSolids) stored(item *world.StackItem) (solids []solid.Solid, children []survey.Child) {
	shapes, groups := s.apply(ruleFor(s.rules.Items, item.Kind), item.ID, Item{Kind: item.Kind, Look: s.w.LookOf(*item), w: s.w, stored: item})
	for _, g := range groups {
		children = append(children, survey.Child{Owner: *item, Name: g.Name, Area: solid.Around(item.Pos.Vec()).Grow(g.Reach)})
	}
	return place(nil, shapes, item.Pos.Vec()), children
}

func (s *itemSolids) apply(rule ItemRule, id world.ID, item Item) ([]*solid.Shape, []Group) {
	terrain := rule(item)
	shapes, err := terrain.shapes(solid.Traits{Item: id, Order: math.MaxInt32}, func() Polygon {
		return Rectangle(item.Look.Bounds).through(rotation(item.Look.Rotation, world.Vec{}))
	})
	look := item.Look.Extent().Grow(s.w.ChunkSize() * itemMargin)
	for _, shape := range shapes {
		if solid.Join(look, shape.Box) != look {
			err = errors.New("its shapes lie outside its Look's bounds, so bodies may pass through them")
		}
	}
	for _, g := range terrain.Groups {
		if !(g.Reach > 0) {
			err = fmt.Errorf("its group %.80q needs a Reach above 0", g.Name)
		}
	}
	if err != nil {
		warn(s.w, fmt.Errorf("kind %.80q: %w", item.Kind, err))
	}
	return shapes, terrain.Groups
}

// itemMargin is how far outside its Look an item's shapes are still found, in chunks.
const itemMargin = 1.0 / 32

// tidy forgets the items that nothing has come near since the last call.
func (s *itemSolids) tidy() {
	for id, k := range s.known {
		if !k.used {
			delete(s.known, id)
		}
		k.used = false
	}
}
