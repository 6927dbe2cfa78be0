package world

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/hinterland/hinterland/world/internal/behaviour"
)

// Ctx is a script's view of the world, for the length of one hook, action or Edit.
type Ctx struct {
	w    *World
	call behaviour.Call
}

func (w *World) newCtx() (any, *behaviour.Call) {
	c := &Ctx{w: w}
	return c, &c.call
}

// Item returns the item that the script belongs to.
func (c *Ctx) Item() Item { return Item{c.w, c.call.Handle, c.call.ID} }

// World returns the world that the item is in.
func (c *Ctx) World() *World { return c.w }

// Rand returns the world's random numbers, which follow from Config.Seed.
func (c *Ctx) Rand() *rand.Rand { return c.w.rand }

// Warn gives the game a Warning event about the item's kind, once for each text.
// ErrMirror is passed over, since a mirror's hooks meet it as a matter of course.
func (c *Ctx) Warn(err error) {
	if !errors.Is(err, ErrMirror) {
		c.w.log.Warn(fmt.Errorf("kind %q: %w", c.Item().Kind(), err))
	}
}

// Hold keeps a group loaded until the script releases it or the item stops being
// live; holding it again does nothing. Holds are not saved: take them in a hook.
//
// A hold on one of the item's own groups (see Item.ChildGroup) never keeps the
// item loaded. One on any other group keeps that group's ancestors loaded too.
func (c *Ctx) Hold(key GroupKey, reason string) error {
	it := c.Item().live()
	if it == nil {
		return ErrStale
	}
	return c.w.scripts.Hold(it, c.call.Script, key, reason)
}

// Release ends the script's hold on a group, if it has one.
func (c *Ctx) Release(key GroupKey) {
	if c.Item().Live() {
		c.w.scripts.Release(c.call.Handle, c.call.Script, key)
	}
}

// After has the script's OnTimer called with name, in the given number of ticks
// and no sooner than the next, whatever the item's ActiveState. It replaces the
// script's timer of that name. Timers are saved: one that falls due while its
// item is not live fires in the first tick after it returns.
func (c *Ctx) After(ticks int64, name string) {
	if it, err := c.Item().writable(); err == nil {
		c.w.scripts.SetTimer(it, c.call.Script, name, ticks)
	}
}

// TimerDue returns the tick at which the script's timer of that name will fire.
func (c *Ctx) TimerDue(name string) (tick int64, ok bool) {
	if it := c.Item().live(); it != nil {
		if i := behaviour.FindTimer(it, c.call.Script, name); i >= 0 {
			return it.Timers()[i].Due, true
		}
	}
	return 0, false
}

// CancelTimer removes the script's timer of that name, if it has one.
func (c *Ctx) CancelTimer(name string) {
	if it, err := c.Item().writable(); err == nil {
		c.w.scripts.CancelTimer(it, c.call.Script, name)
	}
}

// Send asks an item to do the Action that takes the type of args, in the next
// tick. Exactly one ActionDone event answers, with the returned ID as its
// Request; that has an error if the item is not loaded or has no such action.
// A mirror, or another peer's avatar, answers from its owner, or with ErrInterrupted.
//
// Args is copied. StackItems in it are never lost: a commit meanwhile saves the
// request, and if it fails they drop to the ground. In a mirror's hook, Send does
// nothing and returns the zero ID.
func (w *World) Send(target ID, args any) (request ID) { return (&Ctx{w: w}).Send(target, args) }

// Send is World.Send from a script, whose OnBounce gets back the StackItems of a failed action.
func (c *Ctx) Send(target ID, args any) (request ID) {
	if c.w.items.Frozen() != nil {
		return ID{}
	}
	return c.w.actions.Send(c.call, target, args)
}

// SeenWithin reports whether the item was within a distance of pos on the screen
// of whoever sent the action in progress. That is how to judge an attack: another
// player aims at a mirror, which lags. It looks back at most 120 frames.
// Otherwise it goes by where the item is now.
func (c *Ctx) SeenWithin(pos Pos, distance float64) bool {
	now := c.Item().Pos()
	if from := c.call.Origin; from != nil && from.Hops == 0 && pos.Space == now.Space {
		if within, known := c.w.authority.Saw(*from, c.call.ID, pos.Vec(), distance); known {
			return within
		}
	}
	return c.Item().Live() && now.Dist(pos) <= distance
}
