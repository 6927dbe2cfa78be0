package world_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hinterland/hinterland/world"
)

func joinAlone() (*world.World, *world.Viewer) {
	w, err := world.Open(world.Config{Kinds: []world.Kind{{Name: "Hero"}}})
	if err != nil {
		log.Fatal(err)
	}
	me, err := w.AddPlayer(context.Background(), "Ada", world.Spec{Kind: "Hero", Pos: world.Pos{X: 40, Y: 8}})
	if err != nil {
		log.Fatal(err)
	}
	return w, me
}

func ExampleViewer_Say() {
	w, me := joinAlone()
	defer w.Abandon()

	if err := me.Say(world.Message{Text: "Meet me at the mill."}); err != nil {
		fmt.Println("not sent:", err)
	}
	orExit(w.Update())
	for _, m := range w.Messages() {
		fmt.Printf("%s: %s\n", m.Name, m.Text)
	}
	// Output: Ada: Meet me at the mill.
}

func ExampleWorld_Players() {
	w, _ := joinAlone()
	defer w.Abandon()

	for _, p := range w.Players() {
		fmt.Printf("%s is at %g, %g\n", p.Name, p.Pos.X, p.Pos.Y)
	}
	// Output: Ada is at 40, 8
}
