package main_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tiled"
)

// Chest is a script. Its fields are filled from the map, and saved once they change.
type Chest struct{ Gold int }

func play(saves store.Store) (gold int, err error) {
	w, err := world.Open(world.Config{
		Source: tiled.Source(os.DirFS("content"), "meadow.tmx"), // or LDtk, or a generator
		Store:  saves,                                           // bolt.OpenProfile keeps it on disk
		Kinds:  []world.Kind{{Name: "Chest", Scripts: []world.ScriptDef{world.Script("chest", Chest{})}}},
	})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()

	me, err := w.AddViewer("hero", w.Info().Start)
	if err == nil {
		err = w.Settle(context.Background()) // the loading screen
	}
	for tick := 0; tick < 60 && err == nil; tick++ { // your game's loop
		for chest := range world.Near[Chest](w, me.Pos(), 24) {
			err = errors.Join(err, world.Edit(chest, func(c *Chest, _ *world.Ctx) { gold, c.Gold = gold+c.Gold, 0 }))
		}
		err = errors.Join(err, me.MoveTo(me.Pos().Add(2, 0)), w.Update())
	}
	return gold, err
}

// A chest that was looted in one run is empty in the next.
func Example() {
	saves := store.NewMemory()
	for range 2 {
		gold, err := play(saves)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println("found", gold)
	}
	// Output:
	// found 5
	// found 0
}
