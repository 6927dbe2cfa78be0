package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/netcode/lagcomp"
	"github.com/hinterland/hinterland/netcode/transport"
)

// keptShots is how many shots the client remembers: more than can await a verdict.
const keptShots = 64

// client is one player's game, without its window.
type client struct {
	net *netcode.Client
	me  *netcode.Ghost // nil until it spawns
	// screen has everyone where the last frame showed them.
	screen *lagcomp.History[netcode.ID]
	frame  int64

	// order is what the player wants. Fire stays set until the gun goes off.
	order order
	fired int64
	shots []*shot
	tally [rewinds]tally
}

// shot is a shot as the player saw it, and the server's verdict once that comes.
type shot struct {
	tick     int64
	from, to vec
	victim   netcode.ID
	seen     []spot
	verdict  *verdict
}

// tally counts the shots that hit on screen, and those that the server agreed with.
type tally struct{ onScreen, onServer int }

func newClient(t transport.Transport, addr string) (*client, error) {
	schema, err1 := newSchema()
	screen, err2 := newHistory(1)
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	c := &client{screen: screen}
	c.net = netcode.Dial(t, addr, schema, netcode.ClientConfig{
		Input:   c.input,
		Predict: func(g *netcode.Ghost, command netcode.Command) { walk(&g.State, decodeOrder(command.Data)) },
	})
	return c, nil
}

// update runs one frame.
func (c *client) update() error {
	events, err := c.net.Update()
	if err != nil {
		return err
	}
	for _, ev := range events {
		if ev.Kind == netcode.Despawned {
			c.screen.Remove(ev.Ghost.ID())
		} else if ev.Ghost.Owned() {
			c.me = ev.Ghost
		}
	}
	for _, message := range c.net.Messages() {
		if err := c.applyVerdict(message); err != nil {
			return err
		}
	}
	for g := range c.net.Ghosts() {
		if err := c.screen.Set(g.ID(), body(&g.State)); err != nil {
			return err
		}
	}
	c.frame++
	return c.screen.Record(c.frame)
}

func (c *client) view() lagcomp.View[netcode.ID] { return c.screen.At(float64(c.frame)) }

// input makes the command for a tick. A shot is judged here at once, by the
// same code as on the server.
func (c *client) input(tick int64) []byte {
	o := c.order
	// After a stall the tick can jump back.
	o.Fire = o.Fire && c.me != nil && (tick >= c.fired+reloadTicks || tick < c.fired)
	if o.Fire {
		c.order.Fire, c.fired = false, tick
		s := &shot{tick: tick, from: position(&c.me.State), seen: everyone(c.view())}
		s.to, s.victim = shoot(c.view(), c.me.ID(), s.from, o.Aim)
		c.shots = append(c.shots[max(len(c.shots)+1-keptShots, 0):], s)
		if s.victim != (netcode.ID{}) {
			c.tally[o.Rewind].onScreen++
		}
	}
	return o.encode()
}

func (c *client) applyVerdict(message []byte) error {
	var v verdict
	if err := json.Unmarshal(message, &v); err != nil {
		return fmt.Errorf("the server's verdict: %w", err)
	}
	if v.Rewind >= rewinds {
		return fmt.Errorf("the server's verdict has an unknown rewind, %d", v.Rewind)
	}
	if i := slices.IndexFunc(c.shots, func(s *shot) bool { return s.tick == v.Tick }); i >= 0 {
		s := c.shots[i]
		s.verdict = &v
		if s.victim != (netcode.ID{}) && s.victim == v.Victim {
			c.tally[v.Rewind].onServer++
		}
	}
	return nil
}

// aimAt points the gun at p.
func (c *client) aimAt(p vec) {
	if c.me != nil {
		from := position(&c.me.State)
		c.order.Aim = float32(math.Atan2(p.Y-from.Y, p.X-from.X))
	}
}

// nearestBot returns where the closest bot in the line of sight is on screen.
func (c *client) nearestBot() (best vec, found bool) {
	if c.me == nil {
		return best, false
	}
	from := position(&c.me.State)
	for g := range c.net.Ghosts() {
		at := position(&g.State)
		if g.Type() != botType || found && distance(from, at) >= distance(from, best) {
			continue
		}
		if hit, _ := c.view().Ray(from, at, func(id netcode.ID) bool { return id != c.me.ID() }); hit.Key == g.ID() {
			best, found = at, true
		}
	}
	return best, found
}
