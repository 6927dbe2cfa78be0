package ebitenview_test

import (
	"context"
	"fmt"
	"image"
	"log"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/world/internal/mapfile/maptest"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/world/tiled"
	"github.com/hinterland/hinterland/worlditem"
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

func ExampleSheet() {
	heroImage := image.NewRGBA(image.Rect(0, 0, 64, 16)) // a game would decode a file
	hero := world.Kind{Name: "Hero", Look: world.Look{Tile: world.Tile{Set: "hero"}, Bounds: worlditem.XYWH(-8, -16, 16, 16)}}
	w, err := world.Open(world.Config{Source: tiled.Source(content, "town.tmx"), Kinds: []world.Kind{hero}})
	if err != nil {
		log.Fatal(err)
	}
	me, err := w.AddPlayer(context.Background(), "me", world.Spec{Kind: "Hero"})
	if err != nil {
		log.Panic(err)
	}
	defer w.Abandon()

	walk := ebitenview.Loop(120*time.Millisecond, 1, 2, 3, 2)
	view := ebitenview.New(w, ebitenview.Options{
		Tilesets: map[string]tile.Set{"hero": ebitenview.Sheet{Image: heroImage, Frame: image.Pt(16, 16)}},
		Style: func(item world.Item, s *ebitenview.Sprite) {
			if item.Kind() == "Hero" && item.SmoothPos(0) != item.Pos() {
				s.Look.Tile.Index = walk.At(w.PlayTime())
			}
		},
	})
	defer view.Close()

	screen := ebiten.NewImage(320, 240)
	view.Draw(screen, ebitenview.LookAt(me.Pos(), 2, screen.Bounds()))
	fmt.Println("sprites:", view.Stats().Sprites, "frame after 300 ms:", walk.At(300*time.Millisecond))
	// Output: sprites: 1 frame after 300 ms: 3
}

func ExampleFollower() {
	level, screen := worlditem.XYWH(0, 0, 2000, 1000), image.Rect(0, 0, 320, 240)
	follower := ebitenview.Follower{Zoom: 2, Lag: 100 * time.Millisecond, Bounds: level}

	for i, hero := range []world.Pos{{X: 10, Y: 500}, {X: 100, Y: 500}, {X: 100, Y: 500}} {
		now := time.Duration(i) * 100 * time.Millisecond // in a game, w.PlayTime()
		camera := follower.Follow(hero, now, screen)
		fmt.Println("left edge:", camera.Area(screen).Min.X)
	}
	// Output:
	// left edge: 0
	// left edge: 10
	// left edge: 15
}
