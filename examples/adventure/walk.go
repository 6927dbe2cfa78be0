package main

import (
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
	"github.com/hinterland/hinterland/worlditem"
)

// feet is the box that a hero or a crab takes up.
var feet = nav.Body{Bounds: worlditem.XYWH(-4, -7, 8, 6)}

// base is what most things stand on.
var base = nav.Footprint(worlditem.XYWH(-5, -7, 10, 5))

// solids says what blocks the way.
var solids = &nav.Rules{
	Layers: map[string]nav.TileRule{"Ground": nav.Property("Solid"), "Walls": nav.Property("Solid")},
	Items: map[string]nav.ItemRule{
		"Tree": base, "Chest": base, "Sign": base, "Keeper": base, "Waystone": base,
		"Lighthouse": nav.Footprint(worlditem.XYWH(-12, -14, 24, 12)),
		"Door": func(item nav.Item) nav.Terrain {
			if door, _ := nav.Script[Door](item); door.Open {
				return nav.Terrain{}
			}
			return nav.Terrain{Block: nav.Wall}
		},
	},
}

func ground(w *world.World) *nav.Map { return nav.For(w, solids) }

// approach walks the hero up to the nearest thing, if the player would use it from too far away. Walking by hand takes over.
func (g *game) approach(in input) {
	if in.use && !g.nearest().Live() {
		g.goal = g.nearestWithin(4 * reach)
	}
	if !g.goal.Live() || in.walk != (world.Vec{}) {
		g.goal = world.Item{}
		return
	}
	switch ground(g.w).Walk(g.me.Avatar(), nav.Goal{To: g.goal.Pos(), Body: feet, Speed: speed, Within: reach - 4}) {
	case nav.Arrived:
		g.goal = world.Item{}
	case nav.NoWay, nav.GaveUp:
		g.goal = world.Item{}
		g.say("There is no way there.")
	}
}
