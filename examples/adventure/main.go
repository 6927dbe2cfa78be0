// Adventure is a small complete game on a Tiled map: find the three shards of a
// lighthouse's lens. It has collision, doors, an inventory, fast travel and three
// save slots.
//
// The scripts are in kinds.go and the rules in game.go, and neither needs a
// window. The map opens in Tiled: content/island.tmx.
package main

import (
	"bytes"
	"errors"
	"log"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"golang.org/x/image/font/gofont/gomedium"
)

const screenWidth, screenHeight = 960, 540

// app shows the title screen, or a slot in play.
type app struct {
	font  *text.GoTextFaceSource
	title title
	play  *play
}

func (a *app) Update() (err error) {
	switch {
	case a.play == nil && inpututil.IsKeyJustPressed(ebiten.KeyEscape):
		return ebiten.Termination
	case a.play == nil:
		a.play = a.title.update()
	case inpututil.IsKeyJustPressed(ebiten.KeyEscape):
		if err := a.play.w.Close(); err != nil {
			a.play.say("Not saved: " + err.Error()) // the world stays open, so nothing is lost yet
			return nil
		}
		err, a.play = a.play.release(), nil
		a.title.refresh()
	default:
		err = a.play.update()
	}
	return err
}

func (a *app) Draw(screen *ebiten.Image) {
	if p := (pen{screen, a.font}); a.play != nil {
		a.play.draw(p)
	} else {
		a.title.draw(p)
	}
}

func (*app) Layout(int, int) (width, height int) { return screenWidth, screenHeight }

func run() error {
	font, err := text.NewGoTextFaceSource(bytes.NewReader(gomedium.TTF))
	if err != nil {
		return err
	}
	a := &app{font: font}
	a.title.refresh()
	ebiten.SetWindowTitle("Gull Light")
	ebiten.SetWindowSize(screenWidth, screenHeight)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	if err = ebiten.RunGame(a); a.play != nil {
		err = errors.Join(err, a.play.w.Close(), a.play.release())
	}
	return err
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
