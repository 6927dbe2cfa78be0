package play

import "github.com/hinterland/hinterland/world"

const (
	// rideSpeed is the least speed of a ride, in units a tick. A long one goes
	// faster, to end within longestRide ticks.
	rideSpeed   = 14
	longestRide = 15 * 60
)

// Journey is a fast travel. The zero Journey is none.
type Journey struct {
	Trip *world.Trip
	// Name is the destination's.
	Name string
	// Via is the route of a ride. A jump has none.
	Via []world.Pos
}

// Riding reports whether the journey is carrying the player along a route.
func (j Journey) Riding() bool { return j.Via != nil }

// Journey returns the fast travel in progress.
func (p *Player) Journey() Journey { return p.journey }

// Route returns the way that Ride would take, or nil to another space.
func (p *Player) Route(to world.Pos) []world.Pos {
	switch {
	case to.Space != p.Pos().Space:
		return nil
	case p.Demo == nil:
		return []world.Pos{to}
	}
	return p.Demo.Route(p.Pos(), to)
}

// Ride travels along the Route, waiting wherever the land has not loaded. With no route it jumps.
func (p *Player) Ride(to world.Pos, name string) {
	via := p.Route(to)
	if via == nil {
		p.Jump(to, name)
		return
	}
	speed := min(max(rideSpeed, p.Pos().Dist(to)/longestRide), p.World.ChunkSize())
	if trip, err := p.Viewer.Travel(world.Route{Via: via, Speed: speed, Patient: true}); !p.failed(err) {
		p.journey = Journey{trip, name, via}
	}
}

// Jump moves the player once the destination has loaded.
func (p *Player) Jump(to world.Pos, name string) {
	if trip, err := p.Viewer.Jump(to); !p.failed(err) {
		p.journey = Journey{Trip: trip, Name: name}
	}
}

// Halt calls off the journey.
func (p *Player) Halt() {
	if p.journey.Trip != nil {
		p.journey.Trip.Cancel()
		p.journey = Journey{}
	}
}
