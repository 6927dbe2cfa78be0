package world_test

import (
	"context"
	"fmt"

	"github.com/hinterland/hinterland/world"
)

func ExampleWorld_Pin() {
	w, _ := openExample(nil)
	defer w.Close()

	mill := w.ChunkAt(world.Pos{X: 90_000}, 0)
	pin, err := w.Pin(mill, "the cutscene needs the mill")
	orExit(err)
	for !pin.Ready() {
		orExit(w.Stream())
	}
	fmt.Println(w.Why(mill))
	pin.Release()
	// Output:
	// chunk//0/351,0 is Loaded
	// held: the cutscene needs the mill
}

func ExampleViewer_Travel() {
	w, me := openExample(nil)
	defer w.Close()

	ford, town := world.Pos{X: 3000}, world.Pos{X: 3000, Y: 4000}
	trip, err := me.Travel(world.Route{Via: []world.Pos{ford, town}, Speed: 40, Patient: true})
	orExit(err)
	for !trip.Done() {
		orExit(w.Update())
	}
	fmt.Println(trip.Arrived(), me.Pos() == town)
	// Output: true true
}

func ExampleViewer_Jump() {
	w, me := openExample(nil)
	defer w.Close()

	trip, err := me.Jump(world.Pos{Space: "crypt", X: 64, Y: 64})
	orExit(err)
	for !trip.Done() {
		orExit(w.Stream()) // or Update, to play on meanwhile
	}
	fmt.Println(me.Pos().Space, me.Ready())
	// Output: crypt true
}

// A game keeps entities of its own in step with the live items.
func ExampleWorld_Events() {
	w, me := openExample(nil, world.Kind{Name: "Cart"})
	defer w.Close()
	sprites := make(map[world.ID]world.Pos)
	frame := func() {
		orExit(w.Update())
		for _, ev := range w.Events() {
			switch ev.Type {
			case world.ItemAdded:
				sprites[ev.ID] = ev.Pos
			case world.ItemRemoved:
				delete(sprites, ev.ID)
			}
		}
		for item := range w.Moved() {
			sprites[item.ID()] = item.Pos()
		}
		fmt.Println(len(sprites))
	}

	spawnExample(w, "Cart")
	frame()
	orExit(me.MoveTo(world.Pos{X: 90_000}))
	orExit(w.Settle(context.Background()))
	frame()
	// Output:
	// 1
	// 0
}

func ExampleNewReader() {
	w, me := openExample(nil, world.Kind{Name: "Cart"})
	defer w.Close()
	spawnExample(w, "Cart")
	orExit(me.MoveTo(world.Pos{X: 90_000}))
	orExit(w.Settle(context.Background()))

	carts := world.NewReader(w, world.ReadOptions{Items: func(kind string) bool { return kind == "Cart" }},
		func(r world.Reading) int { return len(r.Items) })
	defer carts.Close()
	orExit(carts.Read(w.ChunkAt(world.Pos{}, 0)))
	orExit(w.Settle(context.Background())) // or a few Updates
	for chunk, count := range carts.Results() {
		fmt.Println(chunk, count)
	}
	// Output: chunk//0/0,0 1
}
