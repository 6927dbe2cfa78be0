package play

import (
	"fmt"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/world"
)

// Night is the ticks that a bed skips.
const Night = 24_000

// Meet rides to where a caravan will be by the end of the ride.
func (p *Player) Meet(caravan world.Traveller) {
	const lead = 90 // ticks, to see it come
	way := world.Journey{Route: []world.Vec{caravan.Pos.Vec()}, Speed: assets.CaravanSpeed}
	for _, point := range p.Demo.Route(caravan.Pos, caravan.Destination) {
		way.Route = append(way.Route, point.Vec())
	}
	ride, from := 0.0, p.Pos()
	for _, point := range p.Route(caravan.Pos) {
		ride, from = ride+from.Dist(point), point
	}
	p.Ride(way.At(lead+int64(min(ride/rideSpeed, longestRide))), "a caravan")
}

func (p *Player) hail(caravan world.Item) {
	carter, _ := world.Get[assets.Carter](caravan)
	p.notices.Say(fmt.Sprintf("“%s for the merchant of %s!”", carter.Ware(), carter.Next().Name))
}

func isRipe(item world.Item) bool {
	growth, ok := world.Get[assets.Growth](item)
	return ok && growth.Stages == 0
}

func isBed(item world.Item) bool {
	sprite, _, _ := art.Identify(item.Look().Tile)
	return sprite == art.Bed
}

// sleep follows the skipping of a night, by this player or another.
type sleep struct {
	seen int64   // the tick of the last frame
	dark float64 // 1 in the night, and then fading
}

// Darkness returns how dark the night is, from 0 to 1.
func (p *Player) Darkness() float64 { return p.sleep.dark }

func (p *Player) followSleep() {
	const dawn = 60 // frames
	s, now := &p.sleep, p.World.Tick()
	_, skipping := p.World.Skipping()
	if skipping || s.seen != 0 && now-s.seen >= Night/2 { // a night may begin and end within a frame
		s.dark = 1
	} else {
		if s.dark == 1 {
			p.notices.Say("The night has passed")
		}
		s.dark = max(s.dark-1./dawn, 0)
	}
	s.seen = now
}
