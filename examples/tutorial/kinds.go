package main

import (
	"errors"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

var kinds = []world.Kind{
	{
		Name:    "Hero",
		Look:    world.Look{Tile: worlditem.Tile{Set: "tiles.tsx", Index: 3}, Bounds: worlditem.XYWH(-8, -14, 16, 16)},
		Scripts: []world.ScriptDef{world.Script("purse", Purse{}, world.Action("pay", (*Purse).pay))},
	},
	{
		Name:    "Chest",
		Scripts: []world.ScriptDef{world.Script("chest", Chest{}, world.Action("loot", (*Chest).loot))},
	},
}

// Chest gets its Gold from the property of that name in the map.
type Chest struct{ Gold int }

// Loot asks a Chest to pay out.
type Loot struct{ To world.ID }

func (c *Chest) loot(ctx *world.Ctx, l Loot) (gold int, err error) {
	if c.Gold == 0 {
		return 0, errors.New("the chest is empty")
	}
	look := ctx.Item().Look()
	look.Tile.Index++ // the next tile has the lid up
	if err := ctx.Item().SetLook(look); err != nil {
		return 0, err
	}
	gold, c.Gold = c.Gold, 0
	ctx.Send(l.To, Pay{gold})
	return gold, nil
}

// Purse is the hero's money.
type Purse struct{ Gold int }

// Pay adds to a Purse.
type Pay struct{ Gold int }

func (p *Purse) pay(_ *world.Ctx, a Pay) (total int, err error) {
	p.Gold += a.Gold
	return p.Gold, nil
}
