package ebitenview_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"log"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/atlas"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/world/tiled"
)

func ExampleView_DrawMinimap() {
	kinds := []world.Kind{{Name: "Hero", Scripts: []world.ScriptDef{atlas.Fog{Radius: 300}.Script()}}}
	w, err := world.Open(world.Config{Source: tiled.Source(content, "town.tmx"), Kinds: kinds})
	if err != nil {
		log.Panic(err)
	}
	defer w.Abandon()
	me, err := w.AddPlayer(context.Background(), "Ada", world.Spec{Kind: "Hero"})
	if err := errors.Join(err, w.Update(), w.Update()); err != nil {
		log.Panic(err)
	}
	screen := ebiten.NewImage(640, 360)

	far := atlas.New(w, atlas.Options{
		Items:     func(kind string) bool { return kind != "Wolf" }, // it would be shown standing still
		Landmarks: []string{"Town", "Shrine"},
	})
	defer far.Close()
	view := ebitenview.New(w, ebitenview.Options{Atlas: far})
	defer view.Close()

	view.Draw(screen, ebitenview.LookAt(me.Pos(), 1./16, screen.Bounds()))
	view.DrawMinimap(screen, image.Rect(8, 8, 168, 168), me, 1./8)

	camera := ebitenview.LookAt(me.Pos(), 1./32, screen.Bounds())
	for _, place := range view.DrawMap(screen, camera, me.Avatar()) {
		x, y := camera.ToScreen(place.Pos.Vec())
		ebitenutil.DebugPrintAt(screen, place.Name, int(x), int(y))
	}

	fog, _ := world.Get[atlas.Fog](me.Avatar())
	fmt.Println(fog.Seen(me.Pos()), fog.Seen(me.Pos().Add(1000, 0)))
	// Output: true false
}
