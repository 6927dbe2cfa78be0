// Together is the least that a game needs to save, to host or join, and to run in a browser.
//
//	together -host :7420 -code our-long-secret
//	together -join 192.168.1.20:7420 -code our-long-secret -player Ada
package main

import (
	"flag"
	"log"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/store/slots"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/world/launch"
)

func main() {
	o := launch.Options{Saves: slots.Folder{Game: "my-game"}, Avatar: world.Spec{Kind: assets.Player}}
	o.AddFlags(flag.CommandLine)
	flag.Parse()
	cfg := world.Config{Source: assets.New(assets.Options{Seed: 1, Caravans: true}), Kinds: assets.Kinds()}
	if err := launch.Run(cfg, o, begin); err != nil {
		log.Fatal(err)
	}
}

type scene struct {
	*launch.Game
	view *ebitenview.View
}

func begin(g *launch.Game) (launch.Scene, error) {
	if g.Peer != nil {
		log.Println("The join code is", g.Code)
	}
	return &scene{g, ebitenview.New(g.World, ebitenview.Options{})}, nil
}

var arrows = map[ebiten.Key]world.Vec{
	ebiten.KeyLeft: {X: -2}, ebiten.KeyRight: {X: 2}, ebiten.KeyUp: {Y: -2}, ebiten.KeyDown: {Y: 2},
}

func (s *scene) Input() error {
	pos := s.Me.Pos()
	for key, step := range arrows {
		if ebiten.IsKeyPressed(key) {
			pos = pos.Add(step.X, step.Y)
		}
	}
	return s.Me.MoveTo(pos)
}

func (s *scene) React() error {
	for _, ev := range s.World.Events() {
		if ev.Err != nil {
			log.Printf("%v: %v", ev.Type, ev.Err)
		}
	}
	return nil
}

func (s *scene) Draw(screen *ebiten.Image) {
	s.view.Draw(screen, ebitenview.LookAt(s.Me.Pos(), 2, screen.Bounds()))
}

func (*scene) Layout(int, int) (width, height int) { return 640, 480 }
