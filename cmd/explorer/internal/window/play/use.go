package play

import (
	"slices"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

const (
	// reach is how near a thing must be to use it.
	reach = 26
	// maxCarrySize is the widest and tallest object of a map file that can be carried.
	maxCarrySize = 64
)

// Verb is what using a thing does, in words for the player.
type Verb string

// The verbs.
const (
	PickUp    Verb = "Pick up"
	OpenChest Verb = "Open"
	Trade     Verb = "Trade with"
	OpenDoor  Verb = "Enter"
	Board     Verb = "Board"
	Alight    Verb = "Leave"
	Burn      Verb = "Set fire to"
	Rebuild   Verb = "Rebuild"
	Hail      Verb = "Hail"
	Harvest   Verb = "Harvest"
	Sleep     Verb = "Sleep in"
)

// Target returns the nearest thing that Use would act on; the Verb is "" if there is none.
func (p *Player) Target() (world.Item, Verb) {
	if p.journey.Riding() {
		return world.Item{}, ""
	}
	if boat, aboard := p.Viewer.Avatar().Carrier(); aboard {
		return boat, Alight
	}
	room := p.House().ID()
	for item := range p.World.Near(p.Pos(), reach) {
		if verb := p.verbFor(item); verb != "" && Indoors(item) == room && item != p.partner {
			return item, verb
		}
	}
	return world.Item{}, ""
}

func (p *Player) verbFor(item world.Item) Verb {
	switch size := item.Bounds().Size(); {
	case world.Has[scripts.Portable](item):
		return PickUp
	case world.Has[assets.Rowboat](item):
		return Board
	case world.Has[assets.Green](item) && p.World.ContentLayer(assets.BurntLayer(item.ID())):
		return Rebuild
	case world.Has[assets.Green](item):
		return Burn
	case world.Has[assets.Carter](item):
		return Hail
	case isRipe(item):
		return Harvest
	case p.Demo != nil && isBed(item):
		return Sleep
	case world.Has[assets.Hoard](item):
		return OpenChest
	case world.Has[assets.Trader](item):
		return Trade
	case world.Has[scripts.Structure](item) && !doorOpen(item):
		return OpenDoor
	case p.Demo == nil && item.Kind() != assets.Player && max(size.X, size.Y) <= maxCarrySize:
		return PickUp
	}
	return ""
}

// Use acts on the Target.
func (p *Player) Use() {
	avatar := p.Viewer.Avatar()
	switch item, verb := p.Target(); {
	case verb == PickUp && world.Has[scripts.Portable](item):
		p.send(item, scripts.PickUp{By: avatar.ID()})
	case verb == PickUp:
		p.fetch(item)
	case verb == Board:
		p.board(item)
	case verb == Alight:
		p.stepAshore()
	case verb == Burn || verb == Rebuild:
		p.send(item, assets.Burn{Rebuild: verb == Rebuild})
	case verb == Hail:
		p.hail(item)
	case verb == Harvest:
		p.send(item, assets.Harvest{By: avatar.ID()})
	case verb == Sleep:
		p.failed(p.World.SkipTo(p.World.Tick() + Night))
	case verb == OpenDoor:
		p.send(item, scripts.Door{Open: true})
	case verb == OpenChest:
		p.Leave()
		p.partner = item
		p.send(item, assets.Open{})
	case verb == Trade:
		p.Leave()
		p.partner = item
		p.beginTrade()
	}
}

// fetch picks up a map file's object, which has no script to ask, through the avatar of its owner.
func (p *Player) fetch(item world.Item) {
	porter, group := p.Viewer.Avatar(), p.World.Why(item.Group())
	if item.Mirror() {
		others := p.World.Players()
		i := slices.IndexFunc(others, func(o world.Player) bool { return o.Peer == group.Owner && o.Avatar.Live() })
		if i < 0 {
			p.notices.Say(group.OwnerName + " owns this place, and is too far away to hand that over")
			return
		}
		porter = others[i].Avatar
	}
	p.send(porter, assets.Fetch{Item: item.ID(), To: p.Viewer.Avatar().ID()})
}

func (p *Player) beginTrade() {
	p.send(p.partner, assets.BeginTrade{With: p.Viewer.Avatar().ID()})
	if p.merchantPin == nil && p.partner.Mirror() {
		var err error
		p.merchantPin, err = p.World.Pin(p.partner.Group(), "a trade with another player's merchant")
		p.failed(err)
	}
}

// Partner returns the open chest or the merchant, or a stale Item.
func (p *Player) Partner() world.Item { return p.partner }

// Trading reports whether the Partner is a merchant.
func (p *Player) Trading() bool { return world.Has[assets.Trader](p.partner) }

// AtPartner reports whether the player is near enough to deal with the Partner.
func (p *Player) AtPartner() bool {
	return p.partner.Live() && p.partner.Pos().Dist(p.Pos()) <= leaveDistance
}

// Leave shuts the chest or ends the trade.
func (p *Player) Leave() {
	if p.Trading() {
		p.send(p.partner, assets.EndTrade{With: p.Viewer.Avatar().ID()})
	}
	if p.merchantPin != nil {
		p.merchantPin.Release()
	}
	p.partner, p.merchantPin = world.Item{}, nil
}
