package world

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hinterland/hinterland/internal/grid"
)

// Route is a way for a viewer to travel.
type Route struct {
	// Via are the points to pass, in the viewer's space; the last is the destination.
	Via []Pos
	// Speed is in units a tick, and at most a chunk's side.
	Speed float64
	// Patient makes the viewer wait whenever something in its view has not loaded.
	Patient bool
}

// Trip is a fast travel in progress. A viewer has one at a time: a new one cancels the last.
type Trip struct {
	viewer   *Viewer // nil once it has ended
	route    []Pos   // what is left of it
	arrived  bool
	progress float64

	speed, length, gone float64
	patient             bool

	destination *grid.Cover // a jump's hold on the chunks there
	looked      bool        // a frame has looked from there
}

// Travel moves the viewer along a route, a step each tick, and loads the way ahead of it.
func (v *Viewer) Travel(r Route) (*Trip, error) {
	if v.w == nil {
		return nil, errViewerGone
	}
	if most := v.w.catalog.Grid.Size; !(r.Speed > 0 && r.Speed <= most) {
		return nil, fmt.Errorf("travel: speed %g is not a number above 0 and up to %g; to go faster, jump", r.Speed, most)
	}
	if len(r.Via) == 0 {
		return nil, errors.New("travel: the route has no points")
	}
	t, from := &Trip{viewer: v, route: slices.Clone(r.Via), speed: r.Speed, patient: r.Patient}, v.Pos()
	for _, to := range r.Via {
		if err := to.Check(); err != nil {
			return nil, fmt.Errorf("travel: %w", err)
		}
		if to.Space != from.Space {
			return nil, fmt.Errorf("travel: %v is in another space; jump there", to)
		}
		t.length, from = t.length+from.Dist(to), to
	}
	v.cancelTrip()
	v.trip = t
	return t, nil
}

// Jump loads a destination in any space, as if a second viewer stood there, and
// moves the viewer once it is ready. Meanwhile the viewer plays on where it is.
func (v *Viewer) Jump(to Pos) (*Trip, error) {
	if v.w == nil {
		return nil, errViewerGone
	}
	if err := to.Check(); err != nil {
		return nil, fmt.Errorf("jump: %w", err)
	}
	t := &Trip{viewer: v, route: []Pos{to}, destination: v.w.newCover(fmt.Sprintf("viewer %q is jumping here", v.name), 0)}
	t.destination.Update(v.w.clock.Frame, t.route, v.view()) // before the last jump lets go of what they share
	v.cancelTrip()
	v.trip = t
	return t, nil
}

// Trip returns the viewer's trip in progress, or nil.
func (v *Viewer) Trip() *Trip { return v.trip }

func (v *Viewer) cancelTrip() {
	if v.trip != nil {
		v.trip.Cancel()
	}
}

// Destination returns where the trip leads.
func (t *Trip) Destination() Pos { return t.route[len(t.route)-1] }

// Progress rises from 0 to 1: with the distance gone, or for a jump with the groups loaded.
func (t *Trip) Progress() float64 { return t.progress }

// Done reports whether the trip has arrived or been cancelled.
func (t *Trip) Done() bool { return t.viewer == nil }

// Arrived reports whether it reached its destination.
func (t *Trip) Arrived() bool { return t.arrived }

// Cancel leaves the viewer where it is, and lets go of what was loaded for the trip.
func (t *Trip) Cancel() {
	if t.viewer == nil {
		return
	}
	if t.destination != nil {
		t.destination.Release()
	}
	t.viewer.trip, t.viewer = nil, nil
}

func (t *Trip) arrive() {
	t.arrived, t.progress = true, 1
	t.Cancel()
}

// travel takes one tick's step along each route.
func (vs *viewers) travel() {
	for _, v := range vs.list {
		if t := v.trip; t != nil && t.destination == nil && (!t.patient || v.Ready()) {
			t.step()
		}
	}
}

func (t *Trip) step() {
	v := t.viewer
	pos, left := v.Pos(), t.speed
	if pos.Space != t.route[0].Space { // something has moved it off the route
		t.Cancel()
		return
	}
	for len(t.route) > 1 && pos.Dist(t.route[0]) <= left {
		left, pos, t.route = left-pos.Dist(t.route[0]), t.route[0], t.route[1:]
	}
	pos = towards(pos, t.route[0], left)
	_ = v.MoveTo(pos) // it lies between points that were checked
	t.gone += t.speed
	t.progress = math.Min(t.gone/t.length, 1)
	if len(t.route) == 1 && pos == t.route[0] {
		v.velocity = Vec{}
		t.arrive()
	}
}

// towards returns the point a distance along the way, or its end.
func towards(from, to Pos, distance float64) Pos {
	whole := from.Dist(to)
	if whole <= distance {
		return to
	}
	return from.Add((to.X-from.X)*distance/whole, (to.Y-from.Y)*distance/whole)
}

// appendAhead extends a path by the part of the route that some ticks will cover.
func (t *Trip) appendAhead(path []Pos, ticks float64) []Pos {
	left := t.speed * ticks
	for _, to := range t.route {
		from := path[len(path)-1]
		path = append(path, towards(from, to, left))
		left -= from.Dist(to)
		if left <= 0 {
			break
		}
	}
	return path
}

// finishJumps moves the viewers whose destinations are ready.
func (vs *viewers) finishJumps() {
	for _, v := range vs.list {
		t := v.trip
		if t == nil || !t.looked {
			continue
		}
		to, ready, wanted := t.route[0], 0, 0
		for g := range t.destination.InView(to) {
			wanted++
			if v.w.complete(g) {
				ready++
			}
		}
		t.progress = max(t.progress, float64(ready)/float64(wanted+1))
		if ready == wanted && !v.w.far.road.Busy() {
			_ = v.MoveTo(to) // it was checked
			v.follow(false)  // takes over the destination's chunks
			t.arrive()
		}
	}
}
