// Package scripts has the scripts that most worlds need: places that stream
// their contents, buildings, spawners and containers. Each has a Script method
// that declares it with its own fields as the defaults:
//
//	world.Kind{Name: "Chest", Scripts: []world.ScriptDef{scripts.Container{Capacity: 8}.Script()}}
//
// Their methods with the names of [world.Hooks] are for the world to call.
package scripts

import (
	"math"

	"github.com/hinterland/hinterland/world"
)

// Location is a place, such as a city or a district, whose contents are its
// default child group. They are loaded while it is visible or, if its bounds reach
// farther than it can be seen from, for as long as it is live.
type Location struct{}

// Script declares it as "location".
func (l Location) Script() world.ScriptDef { return world.Script("location", l) }

// OnLoad holds the contents of a very large one.
func (*Location) OnLoad(ctx *world.Ctx) {
	setHold(ctx, "", "it is too large to go by its radius", alwaysInSight(ctx.Item()))
}

// OnVisible holds its contents.
func (*Location) OnVisible(ctx *world.Ctx) { setHold(ctx, "", "it is visible", true) }

// OnInvisible releases them.
func (*Location) OnInvisible(ctx *world.Ctx) { setHold(ctx, "", "", alwaysInSight(ctx.Item())) }

// alwaysInSight reports whether a viewer could stand within an item's bounds while it is not Visible.
func alwaysInSight(item world.Item) bool {
	return extendsBeyond(item, item.Radius()*item.World().ViewDistance())
}

// extendsBeyond reports whether some of an item's bounds are farther than a distance from its position.
func extendsBeyond(item world.Item, distance float64) bool {
	look := item.Look()
	e := look.Extent()
	return math.Hypot(max(-e.Min.X, e.Max.X), max(-e.Min.Y, e.Max.Y)) > distance
}

// setHold takes or releases the script's hold on one of its item's groups.
func setHold(ctx *world.Ctx, name, reason string, wanted bool) {
	key := ctx.Item().ChildGroup(name)
	if wanted {
		_ = ctx.Hold(key, reason) // it fails only past world.MaxDepth, where nothing can load
	} else {
		ctx.Release(key)
	}
}
