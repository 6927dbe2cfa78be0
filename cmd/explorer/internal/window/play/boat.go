package play

import (
	"math"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/world"
)

// stroke is the last Row that the player sent.
type stroke struct {
	heading world.Vec
	tick    int64
}

// Aboard reports whether the player is in a boat.
func (p *Player) Aboard() bool {
	_, aboard := p.Viewer.Avatar().Carrier()
	return aboard
}

func (p *Player) board(boat world.Item) {
	seat := boat.Pos().Add(8, 1)
	for item := range p.World.Near(seat, 1) {
		if item.Kind() == assets.Player && item != p.Viewer.Avatar() {
			seat = boat.Pos().Add(0, 3)
		}
	}
	if !p.failed(p.Viewer.MoveTo(seat)) && !p.failed(p.Viewer.Avatar().Board(boat)) {
		p.notices.Say("Row with the keys that walk. E steps ashore.")
	}
}

// row steers the boat, whoever owns it. It sends an action only when the heading changes or the stroke is half over.
func (p *Player) row(heading world.Vec) {
	boat, _ := p.Viewer.Avatar().Carrier()
	now := p.World.Tick()
	tired := heading != world.Vec{} && now-p.stroke.tick >= assets.StrokeTicks/2
	if boat.Live() && (heading != p.stroke.heading || tired) {
		p.stroke = stroke{heading, now}
		p.send(boat, assets.Row{Heading: heading})
	}
}

// stepAshore puts the player on the nearest dry land.
func (p *Player) stepAshore() {
	const directions = 16
	for distance := 8.0; distance <= 2*reach; distance += 4 {
		for i := range directions {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / directions)
			if at := p.Pos().Add(distance*cos, distance*sin); assets.Dry(p.World, at) {
				p.row(world.Vec{})
				if !p.failed(p.Viewer.Avatar().Alight()) {
					p.failed(p.Viewer.MoveTo(at))
				}
				return
			}
		}
	}
	p.notices.Say("The shore is too far away")
}
