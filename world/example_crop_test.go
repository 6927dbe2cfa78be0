package world_test

import (
	"context"
	"fmt"

	"github.com/hinterland/hinterland/world"
)

// Wheat shows the next of its four pictures every 1,200 ticks.
type Wheat struct{ Age int64 }

func (wheat *Wheat) OnElapsed(ctx *world.Ctx, ticks int64) {
	wheat.Age = min(wheat.Age+ticks, 3*1200)
	look := ctx.Item().Look()
	look.Tile.Index = int32(wheat.Age / 1200)
	if err := ctx.Item().SetLook(look); err != nil {
		ctx.Warn(err)
	}
}

// A crop grows at the same rate whether the player watches it or is far away.
func Example_crop() {
	for _, away := range []world.Pos{{}, {X: 90_000}} {
		w, me := openExample(nil, world.Kind{
			Name:    "Wheat",
			Look:    world.Look{Tile: world.Tile{Set: "wheat"}},
			Scripts: []world.ScriptDef{world.Script("wheat", Wheat{})},
		})
		id := spawnExample(w, "Wheat").ID()
		orExit(me.MoveTo(away))
		playTicks(w, 2500)
		_, stayed := w.Item(id)
		orExit(me.MoveTo(world.Pos{}))
		orExit(w.Settle(context.Background()))

		item, _ := w.Item(id)
		picture := item.Look().Tile.Index
		wheat, _ := world.Get[Wheat](item)
		fmt.Println("stayed loaded:", stayed, "age:", wheat.Age, "picture:", picture)
		orExit(w.Close())
	}
	// Output:
	// stayed loaded: true age: 2500 picture: 2
	// stayed loaded: false age: 2500 picture: 2
}
