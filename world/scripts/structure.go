package scripts

import (
	"errors"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

// The names of a Structure's child groups.
const (
	Exterior = "exterior"
	Interior = "interior"
)

// Structure is a building. Its Exterior group is loaded while it is visible. Its
// Interior loads when the door opens, and stays until every viewer has left both
// the item's bounds and its active radius, which also shuts the door. Nothing of
// it unloads while a viewer is within its bounds.
type Structure struct {
	// Open says whether the door stands open.
	Open bool

	entered bool // the interior is held
}

// Door is the action that opens or shuts a Structure. Its result is the Door.
type Door struct{ Open bool }

// Script declares it as "structure", with the action Door.
func (s Structure) Script() world.ScriptDef {
	return world.Script("structure", s, world.Action("structure.door", (*Structure).door))
}

func (s *Structure) door(ctx *world.Ctx, d Door) (Door, error) {
	s.Open = d.Open
	s.updateHolds(ctx)
	return d, nil
}

// Occupied reports whether a viewer is within an item's bounds.
func Occupied(item world.Item) bool {
	space, bounds := item.Pos().Space, item.Bounds()
	for v := range item.World().Viewers() {
		if pos := v.Pos(); pos.Space == space && bounds.Contains(pos.Vec()) {
			return true
		}
	}
	return false
}

// updateHolds makes the holds suit the door and the viewers.
func (s *Structure) updateHolds(ctx *world.Ctx) {
	const watchEvery = 30 // ticks
	state, occupied := ctx.Item().State(), Occupied(ctx.Item())
	if s.entered && state != worlditem.Active && !occupied {
		s.Open = false
	}
	s.entered = occupied || state == worlditem.Active && (s.Open || s.entered)
	setHold(ctx, Exterior, "it is visible", state != worlditem.Inactive || occupied || alwaysInSight(ctx.Item()))
	setHold(ctx, Interior, "its door was opened, or someone is inside", s.entered)
	if state != worlditem.Active && (occupied || extendsBeyond(ctx.Item(), ctx.Item().Radius())) { // no Tick will notice them come or go
		ctx.After(watchEvery, "watch")
	}
}

// OnLoad holds its groups if a viewer is already inside.
func (s *Structure) OnLoad(ctx *world.Ctx) { s.updateHolds(ctx) }

// OnVisible holds the Exterior.
func (s *Structure) OnVisible(ctx *world.Ctx) { s.updateHolds(ctx) }

// OnActive holds the Interior if the door is open.
func (s *Structure) OnActive(ctx *world.Ctx) { s.updateHolds(ctx) }

// Tick holds the Interior once the door opens or a viewer steps in.
func (s *Structure) Tick(ctx *world.Ctx) { s.updateHolds(ctx) }

// OnTimer notices when viewers enter or leave a Structure that is not Active.
func (s *Structure) OnTimer(ctx *world.Ctx, _ string) { s.updateHolds(ctx) }

// OnInactive shuts the door and releases the Interior, unless a viewer is inside.
func (s *Structure) OnInactive(ctx *world.Ctx) { s.updateHolds(ctx) }

// OnInvisible releases the Exterior, unless a viewer is inside.
func (s *Structure) OnInvisible(ctx *world.Ctx) { s.updateHolds(ctx) }

// OnMirror makes a mirror's holds follow its owner's door.
func (s *Structure) OnMirror(ctx *world.Ctx) { s.updateHolds(ctx) }

var errOccupied = errors.New("a player is inside")

// ReadyToUnload refuses while a viewer is inside.
func (*Structure) ReadyToUnload(ctx *world.Ctx) error {
	if Occupied(ctx.Item()) {
		return errOccupied
	}
	return nil
}
