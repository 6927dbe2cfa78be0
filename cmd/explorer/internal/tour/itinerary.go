package tour

import (
	"slices"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// Speeds, in units a tick, and the longest way that is not jumped.
const (
	travelSpeed = 48
	walkSpeed   = 12
	longestWay  = 20_000
)

func (b *bot) itinerary() {
	b.until("the start has loaded", b.me.Ready)
	if b.createsRelics && !b.done && !hasRelics(b.w) {
		if err := createRelics(b.w, b.me.Pos(), b.me.Avatar()); err != nil {
			b.report.violate("create the relics: %v", err)
		}
		b.wait(2)
	}
	b.visited = append(b.visited, b.w.Info().Start)
	b.gather()
	for (b.stops < b.Stops || b.Stops < 0) && !b.done {
		to, meets := world.Pos{}, false
		if b.partyRun != nil {
			to, meets = b.partyRun.meeting(b)
		}
		if !meets {
			to = b.choose()
		}
		if b.rand.IntN(3) == 0 {
			b.turnBack(to)
		}
		b.goTo(to)
		b.visited = append(b.visited, to)
		if meets {
			b.partyRun.awaitOthers(b)
		}
		b.lookAround()
		b.nap()
		if b.done {
			return
		}
		b.report.routeMap.noteStop(to)
		b.stops++
		if b.Progress != nil {
			b.Progress(b.stops)
		}
	}
}

// choose picks the next stop: often an old one, where relics lie.
func (b *bot) choose() world.Pos {
	here, choices := b.me.Pos(), b.visited
	if b.rand.IntN(3) > 0 {
		choices = b.places(here)
	}
	choices = slices.DeleteFunc(slices.Clone(choices), func(p world.Pos) bool { return p.Dist(here) < b.w.ChunkSize() })
	if len(choices) == 0 {
		return here.Add(b.rand.NormFloat64()*2000, b.rand.NormFloat64()*2000)
	}
	return choices[b.rand.IntN(len(choices))]
}

func (b *bot) places(here world.Pos) (places []world.Pos) {
	if b.Demo != nil {
		for _, p := range b.Demo.Places(world.Rect{Min: here.Vec(), Max: here.Vec()}.Grow(7000)) {
			places = append(places, p.Pos)
			if p.Kind == assets.City { // dens outnumber them
				places = append(places, p.Pos, p.Pos, p.Pos, p.Pos)
			}
		}
		return places
	}
	for _, a := range b.w.Info().Areas {
		c := a.Bounds.Center()
		places = append(places, world.Pos{Space: a.Space, X: c.X, Y: c.Y})
	}
	return places
}

// goTo travels or jumps, and waits until all there is in view.
func (b *bot) goTo(to world.Pos) {
	from := b.me.Pos()
	if from.Dist(to) > longestWay || b.rand.IntN(4) == 0 {
		b.report.routeMap.noteWay(from, []world.Pos{to}, true)
		b.follow(b.me.Jump(to))
	} else {
		via := []world.Pos{to}
		if b.Demo != nil {
			via = b.Demo.Route(from, to)
		}
		b.report.routeMap.noteWay(from, via, false)
		b.follow(b.me.Travel(world.Route{Via: via, Speed: b.speed(travelSpeed), Patient: true}))
	}
	b.until("the stop has loaded", b.me.Ready)
}

func (b *bot) speed(wanted float64) float64 { return min(wanted, b.w.ChunkSize()) }

func (b *bot) follow(trip *world.Trip, err error) {
	if err != nil {
		b.report.violate("set out: %v", err)
		return
	}
	b.until("the trip ends", trip.Done)
}

func (b *bot) walk(to world.Pos, speed float64) {
	b.follow(b.me.Travel(world.Route{Via: []world.Pos{to}, Speed: b.speed(speed), Patient: true}))
}

// turnBack sets out, and turns back once the place behind is half unloaded.
func (b *bot) turnBack(towards world.Pos) {
	back, unloaded := b.me.Pos(), b.w.Stats().GroupsUnloaded
	if towards.Space != back.Space {
		return
	}
	trip, err := b.me.Travel(world.Route{Via: []world.Pos{towards}, Speed: b.speed(travelSpeed), Patient: true})
	if err != nil {
		b.report.violate("set out: %v", err)
		return
	}
	b.until("something unloads", func() bool { return trip.Done() || b.w.Stats().GroupsUnloaded > unloaded+8 })
	b.walk(back, 4*travelSpeed)
}

// lookAround does what a player does at a stop.
func (b *bot) lookAround() {
	b.gather()
	b.trade()
	b.scatter(world.GroupKey{})
	houses := slices.Collect(world.Near[scripts.Structure](b.w, b.me.Pos(), 600))
	for range min(len(houses), 2) {
		b.enter(houses[b.rand.IntN(min(len(houses), 4))])
	}
}

func (b *bot) enter(house world.Item) {
	if !house.Live() {
		return
	}
	door, middle, interior := house.Pos(), house.Bounds().Center(), house.ChildGroup(scripts.Interior)
	b.walk(door.Add(0, 8), walkSpeed)
	disruptions := b.disruptions
	b.pending[b.w.Send(house.ID(), scripts.Door{Open: true})] = false
	b.untilAnswered()
	b.walk(world.Pos{Space: door.Space, X: middle.X, Y: middle.Y}, walkSpeed)
	b.until("the house has loaded", func() bool { return b.w.LoadState(interior) == wigroup.Loaded || b.disruptions > disruptions })
	if b.done || b.disruptions > disruptions {
		return
	}
	b.report.HousesEntered++
	b.gather()
	b.trade()
	b.scatter(interior)
}
