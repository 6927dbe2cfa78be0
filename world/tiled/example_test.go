package tiled_test

import (
	"context"
	"embed"
	"fmt"
	"log"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tiled"
)

//go:embed testdata
var content embed.FS

type Chest struct{ Gold int }

func ExampleSource() {
	w, err := world.Open(world.Config{
		Source: tiled.Source(content, "testdata/village.tmx"),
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

	item, _ := w.Item(tiled.ObjectID("village.tmx", 1))
	chest, _ := world.Get[Chest](item)
	fmt.Println(item.Pos(), chest.Gold)

	fill, _ := w.TileAt("Ground", world.Pos{X: 8, Y: 8})
	fmt.Println(w.Source().Tileset(fill.Tile.Set).Props(fill.Tile.Index)["solid"])

	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// (20.5, 18.0) 25
	// true
}
