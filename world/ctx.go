package world

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
)

// Ctx is a script's view of the world, for the length of one hook, action or Edit.
type Ctx struct {
	item   Item
	script int            // its index in the item's kind
	origin *record.Origin // of an action from another player
}

// Item returns the item that the script belongs to.
func (c *Ctx) Item() Item { return c.item }

// World returns the world that the item is in.
func (c *Ctx) World() *World { return c.item.w }

// Rand returns the world's random numbers, which follow from Config.Seed.
func (c *Ctx) Rand() *rand.Rand { return c.item.w.rand }

// Warn gives the game a Warning event about the item's kind, once for each text.
// ErrMirror is passed over, since a mirror's hooks meet it as a matter of course.
func (c *Ctx) Warn(err error) {
	if !errors.Is(err, ErrMirror) {
		c.item.w.warn(fmt.Errorf("kind %q: %w", c.item.Kind(), err))
	}
}

// scriptHold is a hold that ends with the item whose script took it.
type scriptHold struct {
	script int
	hold   *wigroup.Hold
}

// Hold keeps a group loaded until the script releases it or the item stops being
// live; holding it again does nothing. Holds are not saved: take them in a hook.
//
// A hold on one of the item's own groups (see Item.ChildGroup) never keeps the
// item loaded. One on any other group keeps that group's ancestors loaded too.
func (c *Ctx) Hold(key GroupKey, reason string) error {
	it, w := c.item.live(), c.item.w
	if it == nil {
		return ErrStale
	}
	if c.holdIndex(it, key) >= 0 {
		return nil
	}
	g, err := w.ensure(key)
	if err != nil {
		return err
	}
	hold := g.Hold
	if key.Class == wigroup.Child && key.Owner == it.id {
		hold = g.HoldForOwner
	}
	x := it.more()
	x.holds = append(x.holds, scriptHold{c.script, hold(w.tree.Name(it.handle).String() + ": " + reason)})
	return nil
}

// Release ends the script's hold on a group, if it has one.
func (c *Ctx) Release(key GroupKey) {
	it := c.item.live()
	if i := c.holdIndex(it, key); i >= 0 {
		hold := it.extra.holds[i].hold
		it.extra.holds = slices.Delete(it.extra.holds, i, i+1)
		hold.Release()
	}
}

func (c *Ctx) holdIndex(it *item, key GroupKey) int {
	if it == nil || it.extra == nil {
		return -1
	}
	return slices.IndexFunc(it.extra.holds, func(h scriptHold) bool { return h.script == c.script && h.hold.Group().Key() == key })
}
