package nav

import (
	"maps"
	"slices"

	"github.com/hinterland/hinterland/world"
)

// SetOut starts a script's item on a journey to a goal, by the way that is open now. Unlike Walk,
// it works however far the item is from a viewer, and through a skip, which waits for its search.
//
// It stops any journey that the item is on. While it returns Searching, it has set the script's
// wake of the given name for the next tick: call it again from that OnTimer. It ends with Walking,
// after which OnJourneyEnd will be called, or with NoWay or GaveUp, and the item stays where it is.
// An item that can have no wake or journey gets GaveUp, and the game a Warning.
func (m *Map) SetOut(ctx *world.Ctx, wake string, g Goal) Status {
	status, err := m.setOut(ctx, wake, &g)
	if status != Searching || err != nil {
		m.departures.end(ctx.Item().ID())
		ctx.CancelTimer(wake)
	}
	if err != nil {
		ctx.Warn(err)
		return GaveUp
	}
	return status
}

func (m *Map) setOut(ctx *world.Ctx, wake string, g *Goal) (Status, error) {
	item := ctx.Item()
	if err := item.StopJourney(); err != nil {
		return GaveUp, err
	}
	if _, rides := item.Carrier(); rides { // or it would never be where its search began
		if err := item.Alight(); err != nil {
			return GaveUp, err
		}
	}
	r := Request{From: item.Pos(), To: g.To, Body: g.Body, Within: g.Within, Limit: g.Limit}
	d := m.departures.byItem[item.ID()]
	if d == nil || d.request != r || d.path.Status() == Blocked {
		d = m.departures.begin(item.ID(), r, m.Find(r))
	}
	d.tick = m.w.Tick()
	switch status := d.path.Status(); status {
	case Searching:
		return Searching, ctx.WakeAfter(1, wake)
	case Found:
		return Walking, item.StartJourney(d.path.Points()[1:], g.Speed)
	default:
		return status, nil
	}
}

// departures has the searches of SetOut. None is saved: after a restart, the item's wake begins another.
type departures struct {
	byItem map[world.ID]*departure
	paths  []*Path // at least those that are Searching
}

type departure struct {
	request Request
	path    *Path
	tick    int64 // when it was last asked about
}

func (ds *departures) begin(id world.ID, r Request, path *Path) *departure {
	ds.end(id)
	if ds.byItem == nil {
		ds.byItem = make(map[world.ID]*departure)
	}
	d := &departure{request: r, path: path}
	ds.byItem[id], ds.paths = d, append(ds.paths, path)
	return d
}

func (ds *departures) end(id world.ID) {
	if d := ds.byItem[id]; d != nil {
		d.path.Cancel()
		delete(ds.byItem, id)
	}
}

// searching reports whether any has yet to get its answer.
func (ds *departures) searching() bool {
	ds.paths = slices.DeleteFunc(ds.paths, func(p *Path) bool { return p.Status() != Searching })
	return len(ds.paths) > 0
}

// tidy forgets the answers that nobody has come back for.
func (ds *departures) tidy(tick int64) {
	maps.DeleteFunc(ds.byItem, func(_ world.ID, d *departure) bool {
		return tick-d.tick > forgetAfter && d.path.Status() != Searching
	})
	ds.searching()
}
