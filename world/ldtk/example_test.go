package ldtk_test

import (
	"context"
	"embed"
	"fmt"
	"log"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ldtk"
)

//go:embed testdata
var content embed.FS

type Chest struct{ Gold int }

func ExampleSource() {
	w, err := world.Open(world.Config{
		Source: ldtk.Source(content, "testdata/cave.ldtk"),
		Kinds:  []world.Kind{{Name: "Chest", Scripts: []world.ScriptDef{world.Script("chest", Chest{})}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := w.AddViewer("player", w.Info().Start); err != nil {
		log.Fatal(err)
	}
	if err := w.Settle(context.Background()); err != nil {
		log.Fatal(err)
	}

	item, _ := w.Item(ldtk.EntityID("first-chest"))
	chest, _ := world.Get[Chest](item)
	fmt.Println(item.Pos(), chest.Gold)

	fill, _ := w.TileAt("Walls", world.Pos{X: 8, Y: 8})
	fmt.Println(fill.Value)

	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// (20.0, 18.0) 25
	// 1
}
