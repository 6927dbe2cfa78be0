package worldtest

import (
	"errors"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// Purse holds gold, which the action Loot empties.
type Purse struct{ Gold int }

// Loot takes all of a Purse's gold, and answers with the amount.
type Loot struct{}

// ErrEmpty is the answer to Loot from an empty Purse.
var ErrEmpty = errors.New("there is no gold")

func (p *Purse) loot(*world.Ctx, Loot) (gold int, err error) {
	if p.Gold == 0 {
		return 0, ErrEmpty
	}
	gold, p.Gold = p.Gold, 0
	return gold, nil
}

// Mule refuses to unload while it is Stubborn.
type Mule struct{ Stubborn bool }

// ReadyToUnload is a hook.
func (m *Mule) ReadyToUnload(*world.Ctx) error {
	if m.Stubborn {
		return errors.New("it will not budge")
	}
	return nil
}

// Walker moves by its step in every tick.
type Walker struct {
	DX, DY float64
	Steps  int
}

// Tick is a hook.
func (w *Walker) Tick(ctx *world.Ctx) {
	w.Steps++
	_ = ctx.Item().MoveTo(ctx.Item().Pos().Add(w.DX, w.DY)) // at the edge of the world it stops
}

// Kinds returns a small cast.
func Kinds() []world.Kind {
	purse := world.Script("purse", Purse{}, world.Action("loot", (*Purse).loot))
	kind := func(name string, radius float64, s ...world.ScriptDef) world.Kind {
		return world.Kind{Name: name, ActiveRadius: radius, Scripts: s}
	}
	house := kind("House", 64, scripts.Structure{}.Script())
	house.Look.Bounds = world.Rect{Min: world.Vec{X: -32, Y: -32}, Max: world.Vec{X: 32, Y: 32}}
	return []world.Kind{
		kind("Player", 0, scripts.Container{}.Script(), purse),
		kind("Bread", 0, scripts.Portable{}.Script()),
		{Name: "Gem", Findable: true, Scripts: []world.ScriptDef{scripts.Portable{}.Script(), purse}},
		kind("Chest", 0, scripts.Container{Capacity: 2}.Script(), purse),
		kind("Mule", 0, world.Script("mule", Mule{})),
		kind("Wolf", 100, world.Script("walker", Walker{}), purse),
		kind("Den", 100, scripts.Spawner{Kind: "Wolf", Limit: 3, Every: 20, Spread: 10}.Script()),
		kind("City", 500, scripts.Location{}.Script()),
		kind("District", 100, scripts.Location{}.Script()),
		kind("Cart", 0),
		house,
		{Name: "Boat", ActiveRadius: 100, Carries: true, Scripts: []world.ScriptDef{scripts.Portable{}.Script()}},
		{Name: "Bullet", Transient: true, Scripts: []world.ScriptDef{world.Script("walker", Walker{})}},
	}
}
