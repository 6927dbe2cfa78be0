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
