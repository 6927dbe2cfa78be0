// Minimal walks an endless streamed world with the arrow keys. For a map of your
// own, the Source is tiled.Source or ldtk.Source.
package main

import (
	"log"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
)

type game struct {
	w    *world.World
	me   *world.Viewer
	view *ebitenview.View
}

var arrows = map[ebiten.Key]world.Vec{
	ebiten.KeyLeft: {X: -4}, ebiten.KeyRight: {X: 4}, ebiten.KeyUp: {Y: -4}, ebiten.KeyDown: {Y: 4},
}

func (g *game) Update() error {
	pos := g.me.Pos()
	for key, step := range arrows {
		if ebiten.IsKeyPressed(key) {
			pos = pos.Add(step.X, step.Y)
		}
	}
	if err := g.me.MoveTo(pos); err != nil {
		return err
	}
	return g.w.Update()
}

func (g *game) Draw(screen *ebiten.Image) {
	g.view.Draw(screen, ebitenview.LookAt(g.me.Pos(), 1, screen.Bounds()))
}

func (g *game) Layout(int, int) (width, height int) { return 400, 300 }

func main() {
	w, err := world.Open(world.Config{Source: assets.New(assets.Options{Seed: 1}), Kinds: assets.Kinds()})
	if err != nil {
		log.Fatal(err)
	}
	me, err := w.AddViewer("camera", w.Info().Start)
	if err != nil {
		log.Fatal(err)
	}
	if err := ebiten.RunGame(&game{w, me, ebitenview.New(w, ebitenview.Options{})}); err != nil {
		log.Fatal(err)
	}
}
