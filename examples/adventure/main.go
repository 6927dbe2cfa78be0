// Adventure is a small complete game on a Tiled map: find the three shards of a
// lighthouse's lens. It has collision, doors, an inventory, digging, fast travel and
// three save slots, and friends can join in:
//
//	adventure -host :7430 -code gull-light-secret
//	adventure -join 192.168.1.20:7430 -code gull-light-secret
//
// The scripts are in kinds.go and the rules in game.go, and neither needs a
// window. The map opens in Tiled: content/island.tmx. Co-op is in coop.go and friends.go.
package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"log"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"golang.org/x/image/font/gofont/gomedium"

	"github.com/hinterland/hinterland/world/coop"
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
	case a.play == nil && a.title.net.join != "":
		a.play, err = a.title.net.visit()
	case a.play == nil && inpututil.IsKeyJustPressed(ebiten.KeyEscape):
		return ebiten.Termination
	case a.play == nil:
		a.play = a.title.update()
	case inpututil.IsKeyJustPressed(ebiten.KeyEscape) && !a.play.chat.typing:
		if err := a.play.w.Close(); errors.Is(err, coop.ErrCutOff) {
			a.play.w.Abandon() // there is no host to save to
		} else if err != nil {
			a.play.say("Not saved: " + err.Error()) // the world stays open, so nothing is lost yet
			return nil
		}
		err, a.play = a.play.release(), nil
		a.title.refresh()
		if a.title.net.join != "" { // a guest has no slots to go back to
			return cmp.Or(err, ebiten.Termination)
		}
	default:
		err = a.play.update()
	}
	return err
}

func (a *app) Draw(screen *ebiten.Image) {
	p := (pen{screen, a.font})
	if a.play != nil {
		a.play.draw(p)
	} else {
		a.title.draw(p)
	}
}

func (*app) Layout(int, int) (width, height int) { return screenWidth, screenHeight }

func run(net network) error {
	if err := net.check(); err != nil {
		return err
	}
	font, err := text.NewGoTextFaceSource(bytes.NewReader(gomedium.TTF))
	if err != nil {
		return err
	}
	a := &app{font: font, title: title{net: net}}
	a.title.refresh()
	ebiten.SetWindowTitle("Gull Light")
	ebiten.SetWindowSize(screenWidth, screenHeight)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	err = ebiten.RunGame(a)
	if a.play != nil {
		err = errors.Join(err, a.play.w.Close(), a.play.release())
	}
	return err
}

func main() {
	var net network
	flag.StringVar(&net.listen, "host", "", "let friends join at the UDP `address`, such as :7430")
	flag.StringVar(&net.join, "join", "", "join the game at `address`")
	flag.StringVar(&net.code, "code", "", "the `secret` that all players give; a host is given one by default")
	flag.StringVar(&net.hero, "hero", "guest", "the `name` of the hero to join as; two guests on one machine need two")
	flag.Parse()
	if err := run(net); err != nil {
		log.Fatal(err)
	}
}
