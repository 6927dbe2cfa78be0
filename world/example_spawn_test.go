package world_test

import (
	"fmt"

	"github.com/hinterland/hinterland/world"
)

func ExampleWorld_Spawn() {
	w, me := openExample(nil, world.Kind{Name: "Lamp", Scripts: []world.ScriptDef{world.Script("lamp", Lamp{Oil: 100})}})
	defer w.Close()

	lamp, err := w.Spawn(world.Spec{Kind: "Lamp", Pos: me.Pos().Add(16, 0), Scripts: []any{Lamp{Oil: 20}}})
	orExit(err)
	fmt.Println(world.Get[Lamp](lamp))

	orExit(lamp.Destroy())
	fmt.Println(lamp.Live())
	// Output:
	// {20 false} true
	// false
}
