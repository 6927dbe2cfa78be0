package netcode

import "slices"

// EventKind is what happened to a ghost.
type EventKind uint8

const (
	// Spawned is a ghost that was made, or became relevant.
	Spawned EventKind = iota + 1
	// Changed is a ghost that shows something new from its sender.
	Changed
	// Despawned is a ghost that was destroyed, or became irrelevant.
	Despawned
	// Confirmed is a predicted spawn that has been matched, and now has an ID.
	Confirmed
)

// String names the kind.
func (k EventKind) String() string {
	return nameOf(uint8(k), "spawned", "changed", "despawned", "confirmed")
}

// nameOf names a value of an enumeration that counts from 1.
func nameOf(value uint8, names ...string) string {
	if value == 0 || int(value) > len(names) {
		return "unknown"
	}
	return names[value-1]
}

// Event is a change in what a receiver shows.
type Event struct {
	Kind  EventKind
	Ghost *Ghost
	// Fields, Blob and Teleported say how a ghost Changed.
	Fields, Blob, Teleported bool
	// Destroyed is set for a Despawned ghost that is known to be gone for good.
	Destroyed bool
}

// enqueue starts a ghost through the pipeline. Whatever had its index before
// must have gone by then, though the despawn may be lost or waiting its turn.
func (r *Receiver) enqueue(g *Ghost) {
	if old := r.byIndex[g.id.Index]; old != nil {
		r.end(old, g.shown, old.id != g.id)
	}
	r.arrived++
	r.byIndex[g.id.Index], g.nth = g, r.arrived
	r.markPending(g)
}

// end schedules a despawn.
func (r *Receiver) end(g *Ghost, tick int64, destroyed bool) {
	if r.byIndex[g.id.Index] == g {
		delete(r.byIndex, g.id.Index)
	}
	g.hidden, g.destroyed = min(g.hidden, max(tick, g.shown)), g.destroyed || destroyed
	r.markPending(g)
}

func (r *Receiver) markPending(g *Ghost) {
	if !g.pending && g.stage != despawned {
		g.pending = true
		r.pending = append(r.pending, g)
	}
}

// classify puts a queued ghost on a timeline: by its type, and then by the game's choice.
func (r *Receiver) classify(g *Ghost) {
	g.stage = placeholder
	g.show(beforeStart)
	mode := g.layout.mode
	g.predicted = mode == Predicted || mode == OwnerPredicted && g.owned
	if mode != Interpolated && r.config.Classify != nil {
		g.predicted = r.config.Classify(g, g.predicted)
	}
}

// showPredicted classifies new ghosts, and moves the predicted timeline to a tick.
func (r *Receiver) showPredicted(tick int64) {
	for i, g := range r.pending {
		if g.stage == queued {
			r.classify(g)
			if g.predicted && r.adopt != nil {
				r.pending[i] = r.adopt(g)
			}
		}
	}
	r.advance(true, float64(tick), 0)
}

func (r *Receiver) showInterpolated(now int64) {
	before := r.timeline.Unpaused()
	r.time = r.timeline.Advance(now, float64(r.config.Buffer))
	r.advance(false, r.time, r.timeline.Unpaused()-before)
}

// advance spawns, changes and despawns the ghosts of one timeline.
func (r *Receiver) advance(predicted bool, now, elapsed float64) {
	before := len(r.events)
	r.pending = slices.DeleteFunc(r.pending, func(g *Ghost) bool {
		if g.stage == despawned {
			return true
		}
		if g.predicted != predicted {
			return false
		}
		time := now
		if !predicted {
			time = r.timeOf(g, elapsed)
		}
		if time < float64(g.shown) {
			return false
		}
		newest := float64(g.frames[len(g.frames)-1].tick)
		switch {
		case g.stage == placeholder:
			g.show(time)
			r.spawn(g)
		case predicted && r.adopt != nil: // The Client rolls it back.
		default:
			if ev := g.show(time); ev != (Event{}) {
				ev.Kind, ev.Ghost = Changed, g
				r.events = append(r.events, ev)
			}
		}
		if time >= float64(g.hidden) {
			r.despawn(g)
		}
		g.pending = g.stage == spawned && (time < newest || g.hidden != forever || g.lag < r.wantedLag(g))
		return !g.pending
	})
	r.removeDespawned(before)
}

// removeDespawned drops from r.live the ghosts that despawned in r.events[before:].
func (r *Receiver) removeDespawned(before int) {
	if slices.ContainsFunc(r.events[before:], func(ev Event) bool { return ev.Kind == Despawned }) {
		r.live = slices.DeleteFunc(r.live, func(g *Ghost) bool { return !g.Live() })
	}
}

func (r *Receiver) spawn(g *Ghost) {
	// A ghost shown again on the other timeline may overtake its former self.
	if other := r.byID[g.id]; other != nil && other.nth > g.nth {
		g.stage = despawned
		return
	} else if other != nil {
		r.despawn(other)
	}
	r.byID[g.id], g.stage = g, spawned
	r.live = append(r.live, g)
	r.events = append(r.events, Event{Kind: Spawned, Ghost: g})
}

func (r *Receiver) despawn(g *Ghost) {
	if g.stage == spawned {
		g.stage = despawned
		delete(r.byID, g.id)
		r.events = append(r.events, Event{Kind: Despawned, Ghost: g, Destroyed: g.destroyed})
	}
}
