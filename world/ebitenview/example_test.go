package ebitenview_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/world/internal/mapfile/maptest"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/world/tiled"
)

var content = maptest.Files{"tiles.png": maptest.PNG(16, 16), "town.tmx": `<map width="1" height="1" tilewidth="16" tileheight="16">
	<tileset firstgid="1" name="tiles" tilewidth="16" tileheight="16"><image source="tiles.png"/></tileset>
	<layer name="Collision"><data encoding="csv">1</data></layer></map>`}.FS()

func ExampleLayerStyle() {
	w, err := world.Open(world.Config{Source: tiled.Source(content, "town.tmx")})
	if err != nil {
		log.Fatal(err)
	}
	me, err := w.AddViewer("camera", world.Pos{})
	if err != nil {
		log.Fatal(err)
	}
	if err := w.Settle(context.Background()); err != nil {
		log.Fatal(err)
	}
	defer w.Abandon()
	screen, indoors := ebiten.NewImage(320, 240), false

	view := ebitenview.New(w, ebitenview.Options{
		StyleLayer: func(layer *tile.Layer, s *ebitenview.LayerStyle) {
			switch layer.Name {
			case "Collision":
				s.Hidden = true
			case "Roofs":
				s.Order, s.Hidden = 1, indoors // above the items of layer 0
			}
		},
	})
	defer view.Close()
	view.Draw(screen, ebitenview.LookAt(me.Pos(), 2, screen.Bounds()))

	wall, _ := w.TileAt("Collision", me.Pos())
	fmt.Println("images of ground:", view.Stats().Images, "solid:", !wall.Tile.IsZero())
	// Output: images of ground: 0 solid: true
}
