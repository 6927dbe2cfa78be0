package world

import (
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/behaviour"
)

// Limits on what goes on out of sight. What would pass one fails with ErrLimit.
const (
	// MaxWakes bounds the wakes of one item.
	MaxWakes = behaviour.MaxWakes
	// MaxPosts bounds the actions from Post that wait in one world for their targets.
	MaxPosts = behaviour.MaxFarActions
)

// WakeAfter is After for a timer that fires on time wherever its item is: unloaded, in a
// container or on a journey. The world loads the item's group shortly before, and lets go of it
// afterwards. An item in a container is live for the call, at its holder's position, and then
// goes back unless the hook has moved, taken or destroyed it.
//
// A wake is late if the store is, and while its item belongs to a player who is not in the world.
func (c *Ctx) WakeAfter(ticks int64, name string) error {
	it, err := c.Item().writable()
	if err != nil {
		return err
	}
	return c.w.scripts.SetWake(it, c.call.Script, name, ticks)
}

// Late returns, in OnTimer and OnJourneyEnd, the ticks since the call was due. Elsewhere it is 0.
func (c *Ctx) Late() int64 { return c.w.scripts.Late(c.call.Handle) }

// Repeat sets again, from OnTimer, the timer or wake that has fired, a whole number of periods after
// it was due, so that it never drifts. It returns that number: 1, and 1 more for each period that
// the call is late by. Elsewhere it does nothing, and returns 0. A period is at least 1 tick.
func (c *Ctx) Repeat(period int64) (times int64) {
	it, err := c.Item().writable()
	if err != nil {
		return 0
	}
	return c.w.scripts.Repeat(it, c.call.Script, period)
}

// Address names an item for Post. Scripts may keep one. The ID alone will do for an item that is
// tracked, one that play has changed, and one that stands on the ground in an Area of the Source.
type Address struct {
	ID ID
	// Via has the groups to look in first, outermost first. Only an untouched
	// item needs them, and one that lies within an untouched item.
	Via []GroupKey
}

// Address returns one that finds the item wherever it goes. As Ref does, it has the profile track the item.
func (i Item) Address() Address {
	a := Address{ID: i.Ref().ID}
	for within, ok := i, i.Live(); ok && len(a.Via) <= MaxDepth; {
		key := within.Group()
		if key.Class != wigroup.Road {
			a.Via = append(a.Via, key)
		}
		within, ok = i.w.Item(key.Owner)
	}
	slices.Reverse(a.Via)
	return a
}

// AddressAt returns the Address of an item that the Source puts on the ground at pos. If it
// is in child groups, give those, outermost first, and the position of the outermost owner.
func (w *World) AddressAt(id ID, pos Pos, within ...GroupKey) Address {
	a := Address{ID: id}
	for level := range uint8(w.catalog.Grid.Levels) {
		a.Via = append(a.Via, w.catalog.Grid.Key(pos, level))
	}
	a.Via = append(a.Via, within...)
	return a
}

// Post is Send for an item that may be anywhere: unloaded, in a container or on a journey. The
// action is saved with the next commit, and runs once, as soon as the world has loaded what it must.
// One ActionDone answers, with ErrGone or ErrNotFound if there is no such item.
func (w *World) Post(to Address, args any) (request ID) { return (&Ctx{w: w}).Post(to, args) }

// Post is World.Post from a script. The StackItems of a failed action go to its OnBounce if the item is still live.
func (c *Ctx) Post(to Address, args any) (request ID) {
	if c.w.items.Frozen() != nil {
		return ID{}
	}
	return c.w.actions.SendFar(c.call, to.ID, to.Via, args)
}
