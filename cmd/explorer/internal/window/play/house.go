package play

import (
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// House returns the house that the player is in, or a stale Item.
func (p *Player) House() world.Item { return p.houseAt(p.Pos()) }

func (p *Player) houseAt(pos world.Pos) world.Item {
	return p.findHouse(pos, 0, func(_ world.Item, plan art.Plan, at world.Vec) bool { return plan.Walls.Contains(at) })
}

// OpenHouse returns the house that the player is in or can see into from its door, or a stale Item.
func (p *Player) OpenHouse() world.Item {
	const porch = 8
	return p.findHouse(p.Pos(), 2*porch, func(house world.Item, plan art.Plan, at world.Vec) bool {
		return plan.Walls.Contains(at) && furnished(house) || plan.Doorway.Grow(porch).Contains(at) && standsOpen(house)
	})
}

// pushDoor opens a shut door that the player walks into.
func (p *Player) pushDoor() {
	house := p.findHouse(p.Pos(), 4*bodyRadius, func(house world.Item, plan art.Plan, at world.Vec) bool {
		return plan.Doorway.Contains(at) && !doorOpen(house)
	})
	if _, pending := p.requests[p.doorRequest]; house.Live() && !pending {
		p.doorRequest = p.send(house, scripts.Door{Open: true})
	}
}

// findHouse returns the first house within a distance that suits, given where pos is from it.
func (p *Player) findHouse(pos world.Pos, distance float64, suits func(world.Item, art.Plan, world.Vec) bool) world.Item {
	for item := range p.World.Items(pos.Space, around(pos, distance+1)) {
		if plan, ok := planOf(item); ok && suits(item, plan, offset(item, pos)) {
			return item
		}
	}
	return world.Item{}
}

func planOf(item world.Item) (art.Plan, bool) {
	if sprite, variant, ok := art.Identify(item.Look().Tile); ok && sprite == art.House {
		return art.PlanOf(variant), true
	}
	return art.Plan{}, false
}

func doorOpen(house world.Item) bool {
	s, _ := world.Get[scripts.Structure](house)
	return s.Open
}

func furnished(house world.Item) bool {
	return house.World().LoadState(house.ChildGroup(scripts.Interior)).Usable()
}

func standsOpen(house world.Item) bool { return doorOpen(house) && furnished(house) }

// Indoors returns the ID of the house that an item is in, or the zero ID.
func Indoors(item world.Item) world.ID {
	if key := item.Group(); key.Class == wigroup.Child && key.Name == scripts.Interior {
		return key.Owner
	}
	return world.ID{}
}
