package netcode

import (
	"bytes"
	"errors"
	"math"
	"slices"
)

const (
	// fade is the share of a correction that is still hidden after a frame.
	fade = 0.85
	// matchTicks is how far apart a predicted spawn and the server's may be.
	matchTicks = 5
	// matchTimeout is how long a predicted spawn waits while a tight budget
	// leaves it unclear whether the server made one.
	matchTimeout = 60
)

// prediction is a Client's part of a predicted Ghost.
type prediction struct {
	// confirmed is the tick of the state from which it is simulated.
	confirmed int64
	// beforeRollback is its values before the last rollback, or nil if it has had none.
	beforeRollback []int64
	// smoothing is how many steps of each field's corrections are not yet shown.
	smoothing []float64
}

// Smoothed is Float for drawing: on a predicted ghost, a field that interpolates
// takes a few frames to show a correction.
func (g *Ghost) Smoothed(field int) float64 {
	if g.smoothing == nil {
		return g.Float(field)
	}
	return g.floatPlus(field, g.smoothing[field])
}

// PredictSpawn makes a ghost that the server is expected to spawn in this tick:
// call it from Input and set its fields. Predict moves it from the next tick on.
// If the server's arrives, this ghost takes its ID and is Confirmed; if not, it
// is Despawned.
func (c *Client) PredictSpawn(typ int, tag []byte) (*Ghost, error) {
	state, err := c.receiver.schema.newState(typ, tag)
	switch {
	case err != nil:
		return nil, err
	case state.layout.mode == Interpolated:
		return nil, errors.New("netcode: cannot predict the spawn of an interpolated type")
	case !c.clock.Synced():
		return nil, errors.New("netcode: cannot predict a spawn before the first snapshot")
	}
	g := newGhost(ID{}, state, c.tick)
	g.owned, g.predicted, g.stage, g.confirmed = true, true, spawned, c.tick
	c.receiver.live = append(c.receiver.live, g)
	c.predicted, c.unconfirmed = append(c.predicted, g), append(c.unconfirmed, g)
	c.spawns = append(c.spawns, Event{Kind: Spawned, Ghost: g})
	return g, nil
}

// saveSpawnStates keeps the first state of new predicted spawns, to roll back to.
func (c *Client) saveSpawnStates() {
	for _, g := range c.unconfirmed {
		if g.frames == nil {
			g.frames, g.beforeRollback = []keyframe{g.restKeyframe(g.shown)}, slices.Clone(g.values)
		}
	}
}

// adopt returns the predicted spawn that a new ghost confirms, having put it in
// that ghost's place, or else the new ghost.
func (c *Client) adopt(g *Ghost) *Ghost {
	r := c.receiver
	best, nearest := -1, int32(matchTicks+1)
	for i, mine := range c.unconfirmed {
		apart := int32(g.id.Tick - uint32(mine.shown))
		apart = max(apart, -apart)
		if apart >= 0 && apart < nearest && mine.layout == g.layout && c.matches(mine, g) {
			best, nearest = i, apart
		}
	}
	if best < 0 || r.byID[g.id] != nil {
		return g
	}
	mine := c.unconfirmed[best]
	c.unconfirmed = slices.Delete(c.unconfirmed, best, best+1)
	g.values, g.prediction, g.stage = mine.values, mine.prediction, spawned
	*mine = *g
	r.byID[g.id] = mine
	if r.byIndex[g.id.Index] == g {
		r.byIndex[g.id.Index] = mine
	}
	if s := &r.slots[g.slot]; s.ghost == g {
		s.ghost = mine
	}
	r.events = append(r.events, Event{Kind: Confirmed, Ghost: mine})
	return mine
}

func (c *Client) matches(mine, arrived *Ghost) bool {
	if c.config.Match != nil {
		return c.config.Match(mine, arrived)
	}
	return arrived.owned && bytes.Equal(mine.tag, arrived.tag)
}

// reconcile brings the predicted ghosts into line with the newest snapshots.
func (c *Client) reconcile() {
	r := c.receiver
	c.saveSpawnStates()
	before := len(r.events)
	r.showPredicted(c.tick)
	c.unconfirmed = slices.DeleteFunc(c.unconfirmed, func(g *Ghost) bool {
		if r.settled > g.shown+matchTicks || r.tick > g.shown+matchTimeout {
			g.destroyed = true
			r.despawn(g)
		}
		return !g.Live()
	})
	for _, ev := range r.events[before:] {
		if ev.Kind == Spawned {
			c.predicted, c.stale = append(c.predicted, ev.Ghost), true
		}
	}
	r.removeDespawned(before)
	c.predicted = slices.DeleteFunc(c.predicted, func(g *Ghost) bool { return !g.Live() })
	for _, g := range c.predicted {
		for i, h := range g.smoothing {
			g.smoothing[i] = h * fade
			if math.Abs(h) < 0.1 {
				g.smoothing[i] = 0
			}
		}
	}
	if c.stale {
		c.stale = false
		c.replay()
	}
}

// replay takes every predicted ghost back to its newest confirmed state, and
// simulates it up to the present again.
func (c *Client) replay() {
	from := c.tick
	for _, g := range c.predicted {
		if g.beforeRollback != nil {
			copy(g.beforeRollback, g.values)
		}
		k := &g.frames[len(g.frames)-1]
		for i, t := range k.tracks {
			g.values[i], g.between[i] = t.Value, 0
		}
		g.blob, g.confirmed = k.blob, k.tick
		if g.id != (ID{}) {
			g.confirmed = max(k.tick, c.receiver.settled)
		}
		from = min(from, g.confirmed)
	}
	var command Command
	for tick := max(from, c.tick-commandRing, 0) + 1; tick <= c.tick; tick++ {
		command = c.commands.at(tick, command)
		c.predict(command)
	}
	for _, g := range c.predicted {
		if g.beforeRollback != nil && !slices.Equal(g.beforeRollback, g.values) {
			c.corrections++
		}
		g.smoothCorrection()
	}
}

func (c *Client) predict(command Command) {
	for _, g := range c.predicted {
		if g.confirmed < command.Tick && c.config.Predict != nil {
			c.config.Predict(g, command)
		}
	}
}

// smoothCorrection keeps Smoothed where it was before a replay, unless the ghost
// is new or has teleported.
func (g *Ghost) smoothCorrection() {
	if g.smoothing == nil {
		g.smoothing = make([]float64, len(g.values))
	}
	if jumped := g.frames[len(g.frames)-1].jumped; g.beforeRollback == nil || jumped > g.jumped {
		g.beforeRollback, g.jumped = slices.Clone(g.values), jumped
		clear(g.smoothing)
	}
	for i := range g.values {
		if f := &g.layout.fields[i]; f.interpolates {
			g.smoothing[i] += float64(f.shortest(g.beforeRollback[i] - g.values[i]))
		}
	}
}
