// Package scripts has the scripts that most worlds need: places that stream
// their contents, buildings, spawners and containers. Each has a Script method
// that declares it with its own fields as the defaults:
//
//	world.Kind{Name: "Chest", Scripts: []world.ScriptDef{scripts.Container{Capacity: 8}.Script()}}
//
// Their methods with the names of [world.Hooks] are for the world to call.
package scripts

import "github.com/hinterland/hinterland/world"

// Location is a place, such as a city or a district, whose contents are its
// default child group. They are loaded while it is visible.
type Location struct{}

// Script declares it as "location".
func (l Location) Script() world.ScriptDef { return world.Script("location", l) }

// OnVisible holds its contents.
func (*Location) OnVisible(ctx *world.Ctx) { setHold(ctx, "", "it is visible", true) }

// OnInvisible releases them.
func (*Location) OnInvisible(ctx *world.Ctx) { setHold(ctx, "", "", false) }

// setHold takes or releases the script's hold on one of its item's groups.
func setHold(ctx *world.Ctx, name, reason string, wanted bool) {
	key := ctx.Item().ChildGroup(name)
	if wanted {
		_ = ctx.Hold(key, reason) // it fails only past world.MaxDepth, where nothing can load
	} else {
		ctx.Release(key)
	}
}
