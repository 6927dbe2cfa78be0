package scripts_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/worlditem"
)

func orExit(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// enter opens an empty world, with a player at the origin whose avatar has a Container.
func enter(kinds ...world.Kind) (*world.World, *world.Viewer) {
	hero := world.Kind{Name: "Hero", Scripts: []world.ScriptDef{scripts.Container{}.Script()}}
	w, err := world.Open(world.Config{Kinds: append(kinds, hero), Synchronous: true, WorkBudget: 1000})
	orExit(err)
	me, err := w.AddPlayer(context.Background(), "Ada", world.Spec{Kind: "Hero"})
	orExit(err)
	orExit(w.Settle(context.Background()))
	return w, me
}

func spawn(w *world.World, kind string, pos world.Pos) world.Item {
	item, err := w.Spawn(world.Spec{Kind: kind, Pos: pos})
	orExit(err)
	return item
}

// play runs the two ticks that an action and its answer take.
func play(w *world.World) {
	for range 2 {
		orExit(w.Update())
	}
}

type Door struct{ Open bool }

// Unlock hands an item to a Door.
type Unlock struct{ With world.StackItem }

func (d *Door) unlock(_ *world.Ctx, u Unlock) (opened bool, err error) {
	if d.Open || u.With.Kind != "Key" {
		return false, errors.New("the door has no use for that")
	}
	d.Open = true // nothing keeps the key, so it is used up
	return true, nil
}

// The door keeps a key, and anything else comes back to the bag.
func Example_doorAndKey() {
	portable := []world.ScriptDef{scripts.Portable{}.Script()}
	w, me := enter(
		world.Kind{Name: "Door", Scripts: []world.ScriptDef{world.Script("door", Door{}, world.Action("door.unlock", (*Door).unlock))}},
		world.Kind{Name: "Key", Scripts: portable},
		world.Kind{Name: "Spoon", Scripts: portable},
	)
	defer w.Abandon()
	door := spawn(w, "Door", me.Pos())

	for _, kind := range []string{"Spoon", "Key"} {
		chosen := spawn(w, kind, me.Pos()).ID()
		w.Send(chosen, scripts.PickUp{By: me.Avatar().ID()})
		play(w)

		err := world.Edit(me.Avatar(), func(bag *scripts.Container, ctx *world.Ctx) {
			if item, ok := bag.Remove(chosen); ok {
				ctx.Send(door.ID(), Unlock{With: item})
			}
		})
		orExit(err)
		play(w)

		state, _ := world.Get[Door](door)
		bag, _ := world.Get[scripts.Container](me.Avatar())
		fmt.Println(kind, "opens it:", state.Open, "is in the bag:", bag.Count(kind) == 1)
	}
	// Output:
	// Spoon opens it: false is in the bag: true
	// Key opens it: true is in the bag: false
}

func ExampleSpawner() {
	kinds := []world.Kind{
		{Name: "Den", Scripts: []world.ScriptDef{scripts.Spawner{Kind: "Wolf", Limit: 3, Spread: 40}.Script()}},
		{Name: "Wolf"},
	}
	w, me := enter(kinds...)
	defer w.Abandon()
	spawn(w, "Den", me.Pos())
	play(w)

	wolves := 0
	for item := range w.Near(me.Pos(), 40) {
		if item.Kind() == "Wolf" {
			wolves++
		}
	}
	fmt.Println(wolves, "wolves")
	// Output: 3 wolves
}

func ExampleStructure() {
	kinds := []world.Kind{
		{Name: "House", Look: world.Look{Bounds: worlditem.XYWH(-32, -48, 64, 48)}, Scripts: []world.ScriptDef{scripts.Structure{}.Script()}},
		{Name: "Bed"},
	}
	w, me := enter(kinds...)
	defer w.Abandon()
	house := spawn(w, "House", me.Pos().Add(0, -10))

	bed, err := w.SpawnIn(house.ChildGroup(scripts.Interior), world.Spec{Kind: "Bed", Pos: house.Pos().Add(0, -24)})
	orExit(err)
	report := func() {
		play(w)
		orExit(w.Settle(context.Background()))
		_, live := w.Item(bed.ID())
		fmt.Println("the bed is loaded:", live)
	}
	report()
	w.Send(house.ID(), scripts.Door{Open: true})
	report()
	// Output:
	// the bed is loaded: false
	// the bed is loaded: true
}
