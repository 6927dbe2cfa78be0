package play

import (
	"fmt"
	"math"
	"slices"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// Stacks returns what an item's Container holds, to read.
func Stacks(item world.Item) []scripts.Stack {
	c, _ := world.Get[scripts.Container](item)
	return c.Stacks
}

// Bag returns what the player carries, to read.
func (p *Player) Bag() []scripts.Stack { return Stacks(p.Viewer.Avatar()) }

// Count returns how many of a kind the player carries.
func (p *Player) Count(kind string) int { return len(held(p.Viewer.Avatar(), kind, true)) }

// held returns the last item of a kind in a Container, or all of them.
func held(container world.Item, kind string, all bool) []world.StackItem {
	stacks := Stacks(container)
	i := slices.IndexFunc(stacks, func(s scripts.Stack) bool { return s.Kind() == kind })
	switch {
	case i < 0:
		return nil
	case all:
		return stacks[i].Items
	}
	return stacks[i].Items[len(stacks[i].Items)-1:]
}

// GiveUp gives up one of a kind, or all: to the merchant, the open chest, or else the floor.
func (p *Player) GiveUp(kind string, all bool) {
	avatar := p.Viewer.Avatar()
	for _, item := range held(avatar, kind, all) {
		switch {
		case !p.AtPartner():
			p.drop(item)
		case p.Trading():
			p.deal(assets.Sell, kind, "Sold ")
		default:
			p.send(avatar, scripts.Give{Item: item.ID, To: p.partner.ID()})
		}
	}
}

// Acquire buys one of a kind from the merchant, or takes one or all from the open chest.
func (p *Player) Acquire(kind string, all bool) {
	if !p.AtPartner() {
		return
	}
	if good, _ := assets.GoodOf(kind); p.Trading() && p.Count(assets.Coin) < good.Price {
		p.notices.Say(fmt.Sprintf("%s costs %d coins. Chests have some.", kind, good.Price))
	} else if p.Trading() {
		p.deal(assets.Buy, kind, "Bought ")
	}
	for _, item := range held(p.partner, kind, all) {
		p.send(p.partner, scripts.Give{Item: item.ID, To: p.Viewer.Avatar().ID()})
	}
}

// TakeAll empties the open chest.
func (p *Player) TakeAll() {
	for _, stack := range Stacks(p.partner) {
		p.Acquire(stack.Kind(), true)
	}
}

func (p *Player) deal(do func(world.Item, world.ID, string) (world.ID, error), kind, done string) {
	p.beginTrade() // again, in case the merchant has been reloaded since
	if request, err := do(p.Viewer.Avatar(), p.partner.ID(), kind); !p.failed(err) {
		p.requests[request] = done + kind
	}
}

// drop puts an item down beside the player, where it can be seen, or underfoot if that is blocked.
func (p *Player) drop(item world.StackItem) {
	const toss = 12
	action := scripts.Drop{Item: item.ID, At: p.Pos()}
	if aside := action.At.Add(math.Copysign(toss, p.facing.X), 0); p.ground().Fits(body, aside) && p.ground().CanSee(action.At, aside) {
		action.At = aside
	}
	if boat, aboard := p.Viewer.Avatar().Carrier(); aboard {
		action.At, action.Group = boat.Pos().Add(0, 2), boat.ChildGroup("")
	} else if house := p.House(); house.Live() {
		action.Group = house.ChildGroup(scripts.Interior)
	}
	p.send(p.Viewer.Avatar(), action)
}
