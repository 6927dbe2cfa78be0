package scripts

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
)

// Errors of a Container.
var (
	// ErrFull is an item for which no stack has room.
	ErrFull = errors.New("the container is full")
	// ErrNotHeld is a Give or a Drop of an item that is elsewhere.
	ErrNotHeld = errors.New("the container does not hold that item")
)

// Container holds items that are not live, in stacks of one kind. They save,
// move and change owner with it, and each keeps its ID and state.
//
// Its methods that change it are for hooks and world.Edit. The actions Put, Give
// and Drop do the same from anywhere.
type Container struct {
	// Capacity bounds its stacks, and StackSize the items in each. 0 has no limit.
	Capacity, StackSize int
	Stacks              []Stack
}

// Stack is some items of a kind. It is empty only if its last has left by a wake or a merge, and until the next change.
type Stack struct{ Items []world.StackItem }

// Kind returns the kind of its items.
func (s Stack) Kind() string {
	if len(s.Items) == 0 {
		return ""
	}
	return s.Items[0].Kind
}

func (s Stack) empty() bool { return len(s.Items) == 0 }

// The actions of a Container. The result of each is the item's ID.
type (
	// Put adds an item.
	Put struct{ Item world.StackItem }
	// Give passes an item to another Container. If that refuses it, it comes back.
	Give struct{ Item, To world.ID }
	// Drop makes an item live again, At a place in a Group, or on the ground if that is zero.
	Drop struct {
		Item  world.ID
		At    world.Pos
		Group world.GroupKey
	}
)

// Script declares it as "container", with its actions.
func (c Container) Script() world.ScriptDef {
	return world.Script("container", c,
		world.Action("container.put", (*Container).put),
		world.Action("container.give", (*Container).give),
		world.Action("container.drop", (*Container).drop))
}

// All yields its items, stack by stack.
func (c Container) All() iter.Seq[world.StackItem] {
	return func(yield func(world.StackItem) bool) {
		for _, s := range c.Stacks {
			for _, item := range s.Items {
				if !yield(item) {
					return
				}
			}
		}
	}
}

// Count returns how many items of a kind it holds; of the kind "", how many in all.
func (c Container) Count(kind string) (n int) {
	for _, s := range c.Stacks {
		if kind == "" || s.Kind() == kind {
			n += len(s.Items)
		}
	}
	return n
}

// Fits reports whether there is room for an item of a kind.
func (c Container) Fits(kind string) bool {
	return c.Capacity <= 0 || len(c.Stacks) < c.Capacity || c.stackFor(kind) >= 0 || slices.ContainsFunc(c.Stacks, Stack.empty)
}

func (c Container) stackFor(kind string) int {
	return slices.IndexFunc(c.Stacks, func(s Stack) bool { return s.Kind() == kind && (c.StackSize <= 0 || len(s.Items) < c.StackSize) })
}

// Add puts an item on a stack, or returns ErrFull.
func (c *Container) Add(item world.StackItem) error {
	if item.ID.IsZero() {
		return errors.New("the item has no ID; StackItems come from Item.Take and World.NewStack")
	}
	if !c.Fits(item.Kind) {
		return ErrFull
	}
	if slices.ContainsFunc(c.Stacks, Stack.empty) {
		c.Stacks = slices.DeleteFunc(slices.Clone(c.Stacks), Stack.empty)
	}
	if i := c.stackFor(item.Kind); i >= 0 {
		c.Stacks[i].Items = append(c.Stacks[i].Items, item)
	} else {
		c.Stacks = append(c.Stacks, Stack{[]world.StackItem{item}})
	}
	return nil
}

// Collect takes a live item in. If there is no room, or the container lies within
// the item, that is left as it is.
func (c *Container) Collect(ctx *world.Ctx, item world.Item) error {
	if err := checkOutside(ctx.Item(), item); err != nil {
		return err
	}
	if !c.Fits(item.Kind()) {
		return ErrFull
	}
	s, err := item.Take()
	if err != nil {
		return err
	}
	if err := c.Add(s); err != nil { // the item's last hooks have filled it
		_, errPlace := ctx.World().Place(s, s.Pos)
		return errors.Join(err, errPlace)
	}
	return nil
}

// checkOutside returns an error unless a container is known not to be an item, nor to lie within it.
func checkOutside(container, item world.Item) error {
	for range world.MaxDepth + 1 {
		if container == item {
			break
		}
		group := container.Group()
		if group.Class != wigroup.Child {
			return nil
		}
		owner, live := container.World().Item(group.Owner)
		if !live { // it may be stacked in the item
			return fmt.Errorf("the owner of group %v is %w", group, world.ErrNotLoaded)
		}
		container = owner
	}
	return fmt.Errorf("%s: %w", item.Name(), world.ErrCycle)
}

// Find returns one of its items.
func (c Container) Find(id world.ID) (world.StackItem, bool) {
	for item := range c.All() {
		if item.ID == id {
			return item, true
		}
	}
	return world.StackItem{}, false
}

// Remove takes an item out. Unless the caller keeps or places it, it is used up.
func (c *Container) Remove(id world.ID) (world.StackItem, bool) {
	item, ok := c.Find(id)
	if !ok {
		return item, false
	}
	// New slices, so that a copy from world.Get stays as it was.
	stacks := make([]Stack, 0, len(c.Stacks))
	for _, s := range c.Stacks {
		if i := slices.IndexFunc(s.Items, func(held world.StackItem) bool { return held.ID == id }); i >= 0 {
			s.Items = slices.Concat(s.Items[:i], s.Items[i+1:])
		}
		if len(s.Items) > 0 {
			stacks = append(stacks, s)
		}
	}
	c.Stacks = stacks
	return item, true
}

func (c *Container) put(ctx *world.Ctx, a Put) (world.ID, error) {
	a.Item.Pos = ctx.Item().Pos()
	return a.Item.ID, c.Add(a.Item)
}

func (c *Container) give(ctx *world.Ctx, a Give) (world.ID, error) {
	item, ok := c.Remove(a.Item)
	if !ok {
		return a.Item, ErrNotHeld
	}
	item.Pos = ctx.Item().Pos()
	ctx.Send(a.To, Put{item})
	return a.Item, nil
}

func (c *Container) drop(ctx *world.Ctx, a Drop) (world.ID, error) {
	item, ok := c.Find(a.Item)
	if !ok {
		return a.Item, ErrNotHeld
	}
	if _, err := ctx.World().PlaceIn(a.Group, item, a.At); err != nil {
		return a.Item, fmt.Errorf("drop %s: %w", item.Kind, err)
	}
	c.Remove(a.Item)
	return a.Item, nil
}

// OnBounce takes back an item that another container refused, if there is room.
func (c *Container) OnBounce(_ *world.Ctx, item world.StackItem) bool { return c.Add(item) == nil }

// Portable lets an item be picked up with the action PickUp.
type Portable struct{}

// PickUp moves a Portable item into the Container of the item By. Of several
// that ask at once, the first gets it. Its result is the item's ID.
type PickUp struct{ By world.ID }

// Script declares it as "portable", with its action.
func (p Portable) Script() world.ScriptDef {
	return world.Script("portable", p, world.Action("portable.pickup", (*Portable).pickUp))
}

func (*Portable) pickUp(ctx *world.Ctx, a PickUp) (world.ID, error) {
	self := ctx.Item()
	if taker, live := ctx.World().Item(a.By); live {
		if c, ok := world.Get[Container](taker); !ok || taker == self {
			return self.ID(), fmt.Errorf("%s has no container to put it in: %w", taker.Name(), world.ErrNoScript)
		} else if !c.Fits(self.Kind()) {
			return self.ID(), ErrFull
		}
		if err := checkOutside(taker, self); err != nil {
			return self.ID(), err
		}
	}
	item, err := self.Take()
	if err == nil {
		ctx.Send(a.By, Put{item})
	}
	return self.ID(), err
}
