package play

import (
	"math"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/mappath"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
)

// Speeds, in units a tick.
const (
	WalkSpeed = 1.25
	RunSpeed  = 3.5
)

const (
	// bodyRadius is how far the avatar keeps from what is solid.
	bodyRadius = 3
	// leaveDistance is how far the player can walk from a chest or merchant without leaving.
	leaveDistance = 2 * reach
)

var body = nav.Circle(bodyRadius)

// Walk takes one tick's step, sliding along whatever is in the way. It does nothing during a ride.
func (p *Player) Walk(direction world.Vec, speed float64) {
	if p.Aboard() && !p.journey.Riding() {
		p.row(direction)
		return
	}
	length := math.Hypot(direction.X, direction.Y)
	ground := p.ground()
	if length == 0 || p.journey.Riding() {
		return
	}
	p.facing = world.Vec{X: direction.X / length, Y: direction.Y / length}
	from := p.Pos()
	step := world.Vec{X: p.facing.X * speed, Y: p.facing.Y * speed}
	moved := ground.Move(body, from, step)
	pos := moved.Pos
	if moved.Stuck { // nobody is trapped where a journey ends
		pos = from.Add(step.X, step.Y)
	}
	if moved.Blocked && moved.Hit.Normal.Y != 0 {
		p.pushDoor()
	}
	if house := p.houseAt(pos); house.Live() && !furnished(house) && house != p.House() { // its rooms have not loaded
		pos = from
	}
	p.failed(p.Viewer.MoveTo(pos))
	// Only walking away ends a trade, so fast travel can show a merchant who refuses to unload.
	if at := p.partner.Pos(); p.partner.Live() && from.Dist(at) <= leaveDistance && pos.Dist(at) > leaveDistance {
		p.Leave()
	}
}

// The rules of a map file, without and with its own walls.
var (
	worksOnly = &nav.Rules{Layers: map[string]nav.TileRule{assets.WorksLayer: assets.Works}}
	mapWalls  = func() *nav.Rules {
		r := mappath.Guess()
		r.Layers[assets.WorksLayer] = assets.Works
		return r
	}()
)

// ground returns what the player walks among. The overlay shows every Map of a world, so it closes the one before.
func (p *Player) ground() *nav.Map {
	rules := worksOnly
	if p.Demo != nil {
		rules = assets.Solids
	} else if p.Walls {
		rules = mapWalls
	}
	m := nav.For(p.World, rules)
	if p.nav != nil && p.nav != m {
		p.nav.Close()
	}
	p.nav = m
	return m
}

func around(pos world.Pos, distance float64) world.Rect {
	return world.Rect{Min: pos.Vec(), Max: pos.Vec()}.Grow(distance)
}

// offset returns pos as seen from an item.
func offset(item world.Item, pos world.Pos) world.Vec {
	at := item.Pos()
	return world.Vec{X: pos.X - at.X, Y: pos.Y - at.Y}
}
