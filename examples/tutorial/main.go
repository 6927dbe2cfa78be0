// Tutorial is the game that docs/tutorial.md builds: a hero, a Tiled map, and
// chests that stay looted.
package main

import (
	"context"
	"embed"
	"errors"
	"log"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/world/tiled"
)

//go:embed content
var content embed.FS

func run() (err error) {
	saves, err := bolt.OpenProfile("hinterland-tutorial", "slot1")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, saves.Close()) }()

	w, err := world.Open(world.Config{
		Source: tiled.Source(content, "content/meadow.tmx"),
		Store:  saves,
		Kinds:  kinds,
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()

	me, err := w.AddPlayer(context.Background(), "player", world.Spec{Kind: "Hero", Pos: w.Info().Start})
	if err != nil {
		return err
	}
	g := &game{w: w, me: me, view: ebitenview.New(w, ebitenview.Options{}), overlay: ebitenview.NewOverlay(w)}
	ebiten.SetWindowSize(960, 600)
	return ebiten.RunGame(g)
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
