package main

import (
	"errors"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/atlas"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/worlditem"
)

// The kinds that can be carried. Every kind but the hero's is a class in the map.
const (
	key   = "Key"
	shard = "Shard"
	shell = "Shell"
)

// shardsNeeded light the lighthouse.
const shardsNeeded = 3

func kinds() []world.Kind {
	kind := func(name string, look world.Look, defs ...world.ScriptDef) world.Kind {
		return world.Kind{Name: name, Look: look, Scripts: defs}
	}
	var fromMap world.Look
	fog := atlas.Fog{Cell: 16, Radius: 220}.Script()
	portable := scripts.Portable{}.Script()
	sign := world.Script("sign", Sign{})
	return []world.Kind{
		kind("Hero", small(heroTile), world.Script("hero", Hero{}, world.Action("worked", (*Hero).worked)), scripts.Container{}.Script(), fog),
		kind(key, small(keyTile), portable),
		kind(shard, small(shardTile), portable),
		kind(shell, small(shellTile), portable),
		kind("Sign", fromMap, sign),
		kind("Keeper", fromMap, sign),
		kind("Waystone", fromMap, world.Script("waystone", Waystone{})),
		kind("Stairs", fromMap, world.Script("stairs", Stairs{})),
		kind("Chest", fromMap, world.Script("chest", Chest{}, world.Action("use", (*Chest).use))),
		kind("Door", fromMap, world.Script("door", Door{}, world.Action("use", (*Door).use), world.Action("offer", (*Door).offer))),
		kind("Lighthouse", fromMap, world.Script("light", Light{}, world.Action("use", (*Light).use), world.Action("offer", (*Light).offer))),
		{Name: "Crab", ActiveRadius: 200, Scripts: []world.ScriptDef{world.Script("crab", Crab{})}},
	}
}

// Use is the action of a hero's bare hands.
type Use struct{ By world.ID }

// Offer hands over an item. If the action fails, the item goes back to its sender.
type Offer struct{ Item world.StackItem }

// Remark is the result of both: something to tell the player.
type Remark string

// Hero is what the avatar remembers, besides its bag.
type Hero struct {
	Known  []Destination
	Stones int
}

// Destination is a waystone that the hero has touched.
type Destination struct {
	Name string
	Pos  world.Pos
}

// Waystone is a place to travel to, under the name that it has in the map.
type Waystone struct{}

// Sign has something to say. Like every script's, its fields are properties in the map.
type Sign struct{ Text string }

// Stairs lead to another part of the map.
type Stairs struct{ ToX, ToY float64 }

// Chest gives one item to whoever opens it first.
type Chest struct {
	Holds string
	Open  bool
}

func (c *Chest) use(ctx *world.Ctx, u Use) (Remark, error) {
	if c.Open {
		return "It is empty.", nil
	}
	prize, err := ctx.World().NewStack(world.Spec{Kind: c.Holds, Pos: ctx.Item().Pos()})
	if err != nil {
		return "", err
	}
	c.Open = true
	ctx.Send(u.By, scripts.Put{Item: prize})
	return Remark("You find a " + c.Holds + "."), nil
}

// Door blocks the way unless it is open.
type Door struct{ Open, Locked bool }

func (d *Door) use(*world.Ctx, Use) (Remark, error) {
	if d.Locked {
		return "It is locked.", nil
	}
	d.Open = !d.Open
	return "", nil
}

func (d *Door) offer(_ *world.Ctx, o Offer) (Remark, error) {
	if !d.Locked || o.Item.Kind != key {
		return "", errors.New("the door has no use for that")
	}
	d.Locked, d.Open = false, true // nothing keeps the key, so it is used up
	return "The key turns, and sticks fast in the lock.", nil
}

// Light is the lighthouse's lamp.
type Light struct{ Shards []world.StackItem }

func (l Light) lit() bool { return len(l.Shards) >= shardsNeeded }

func (l *Light) use(*world.Ctx, Use) (Remark, error) {
	switch {
	case l.lit():
		return "Gull Light shines again, and the boats can come home. Well done!", nil
	case len(l.Shards) == shardsNeeded-1:
		return "The lens lacks just one shard.", nil
	}
	return "The lamp is dark. Its lens lacks some shards.", nil
}

func (l *Light) offer(ctx *world.Ctx, o Offer) (Remark, error) {
	if l.lit() || o.Item.Kind != shard {
		return "", errors.New("the lens has no place for that")
	}
	l.Shards = append(l.Shards, o.Item)
	if l.lit() {
		return l.use(ctx, Use{})
	}
	return "The shard fits.", nil
}

// Crab paces up and down while a player is near.
type Crab struct{ Up bool }

// Tick is a hook.
func (c *Crab) Tick(ctx *world.Ctx) {
	crab, step := ctx.Item(), 0.5
	if c.Up {
		step = -step
	}
	moved := ground(ctx.World()).Move(feet, crab.Pos(), world.Vec{Y: step})
	if crab.MoveTo(moved.Pos) != nil || moved.Blocked {
		c.Up = !c.Up
	}
}

// Tiles of content/tiles.tsx, for what the map does not show itself.
const (
	wallTile      = 57
	rockTile      = 61
	heroTile      = 64 // and two more for its steps
	openChestTile = 69
	openDoorTile  = 71
	litStoneTile  = 74
	keyTile       = 80
	shardTile     = 81
	shellTile     = 83
	// litLightTile is in content/tall.tsx.
	litLightTile = 1
)

// small is the look of one of those tiles, standing on its position.
func small(index int32) world.Look {
	return world.Look{Tile: worlditem.Tile{Set: "tiles.tsx", Index: index}, Bounds: worlditem.XYWH(-8, -16, 16, 16)}
}
