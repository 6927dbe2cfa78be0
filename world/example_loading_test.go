package world_test

import (
	"fmt"

	"github.com/hinterland/hinterland/world"
)

// A loading screen streams the world in without letting time pass.
func ExampleViewer_Ready() {
	w, err := world.Open(world.Config{})
	orExit(err)
	defer w.Close()

	me, err := w.AddViewer("camera", w.Info().Start)
	orExit(err)
	for !me.Ready() {
		orExit(w.Stream()) // and draw the loading screen
	}
	fmt.Println("ready at tick", w.Tick())
	// Output: ready at tick 0
}
