package assets

import (
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// Solids says what is in the way of anyone on foot: water, the walls that players build, houses, and the larger things.
var Solids = &nav.Rules{
	Layers: map[string]nav.TileRule{GroundLayer: water, WorksLayer: Works},
	Items: map[string]nav.ItemRule{
		City: holding(cityRadius), District: holding(districtRadius), Den: holding(siteRadius), Landmark: holding(siteRadius),
		Village: holding(siteRadius), House: house,
		Tree: thing, Bush: thing, Rock: thing, Prop: thing, Furniture: thing, Chest: thing,
	},
	Grid: tile.Grid{CellSize: world.Vec{X: tileSize / 2, Y: tileSize / 2}}, // to pass between trees, and through doors
}

// Works is the rule of the WorksLayer.
var Works = nav.Values(map[int32]nav.Terrain{Wall.Value: {Block: nav.Wall}})

// water gives a cell of the ground the shape that its flooded corners make.
func water(t nav.Tile) nav.Terrain {
	const shore = 0.42 // of a side, from a flooded corner to where the water is too deep
	corners := nav.Rectangle(world.Rect{}.Grow(tileSize / 2))
	flooded := func(i int) bool { return t.Value>>[...]int{0, 1, 3, 2}[i%4]&1 != 0 }
	var outline nav.Polygon
	for i, from := range corners {
		to, part := corners[(i+1)%4], 1-shore
		if flooded(i) {
			outline, part = append(outline, from), shore
		}
		if flooded(i) != flooded(i+1) {
			outline = append(outline, world.Vec{X: from.X + part*(to.X-from.X), Y: from.Y + part*(to.Y-from.Y)})
		}
	}
	if outline == nil {
		return nav.Terrain{}
	}
	return nav.Terrain{Block: nav.Low, Shapes: []nav.Polygon{outline}}
}

// thing is as solid as its picture says.
func thing(item nav.Item) nav.Terrain {
	if base := art.Solid(item.Look.Tile); !base.Empty() {
		return nav.Footprint(base)(item)
	}
	return nav.Terrain{}
}

// holding is the rule of a Location, whose contents lie within a distance.
func holding(reach float64) nav.ItemRule {
	return func(item nav.Item) nav.Terrain {
		t := thing(item)
		t.Groups = []nav.Group{{Reach: reach}}
		return t
	}
}

func house(item nav.Item) nav.Terrain {
	sprite, variant, _ := art.Identify(item.Look.Tile)
	if sprite != art.House {
		return thing(item)
	}
	plan, door := art.PlanOf(variant), 0.0
	if s, _ := nav.Script[scripts.Structure](item); s.Open {
		door = plan.Doorway.Max.X
	}
	outer, inner := plan.Walls, plan.Floor
	wall := func(left, top, right, bottom float64) nav.Polygon {
		return nav.Rectangle(worlditem.XYWH(left, top, right-left, bottom-top))
	}
	return nav.Terrain{
		Block: nav.Wall,
		Shapes: []nav.Polygon{
			wall(outer.Min.X, outer.Min.Y, outer.Max.X, inner.Min.Y),
			wall(outer.Min.X, inner.Min.Y, inner.Min.X, inner.Max.Y), wall(inner.Max.X, inner.Min.Y, outer.Max.X, inner.Max.Y),
			wall(outer.Min.X, inner.Max.Y, -door, outer.Max.Y), wall(door, inner.Max.Y, outer.Max.X, outer.Max.Y),
		},
		Groups: []nav.Group{{Name: scripts.Exterior, Reach: houseRadius}, {Name: scripts.Interior, Reach: houseRadius}},
	}
}
