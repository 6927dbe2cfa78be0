// Adventure is a small complete game on a Tiled map: find the three shards of a
// lighthouse's lens. It has collision, doors, an inventory, digging, fast travel and
// three save slots, and friends can join in:
//
//	adventure -host :7430 -code gull-light-secret
//	adventure -join 192.168.1.20:7430 -code gull-light-secret
//
// Across the internet, give both the URL of an `explorer rendezvous` in place of an address.
// It also runs in a browser, with `explorer web ./examples/adventure`.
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
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"golang.org/x/image/font/gofont/gomedium"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/page"
)

const screenWidth, screenHeight = 960, 540

// app shows the title screen, or a slot in play.
type app struct {
	font  *text.GoTextFaceSource
	tab   *page.Tab
	hands hands
	title title
	play  *play
	// waiting opens, joins or closes a game, and gives what is in play afterwards.
	waiting *page.Task[*play]
}

func (a *app) Update() error { return a.tab.Update(a.update) }

func (a *app) update() error {
	a.hands.read()
	escape := slices.Contains(a.hands.keys, ebiten.KeyEscape)
	switch {
	case a.waiting != nil:
		return a.wait()
	case a.play == nil && escape && !page.InBrowser:
		return ebiten.Termination
	case a.play == nil:
		a.waiting = a.title.update(a.hands.keys)
	case escape && !a.play.chat.typing:
		a.waiting, a.play = page.Go(a.play.leave), nil
	default:
		return a.play.update(&a.hands)
	}
	return nil
}

func (a *app) wait() (err error) {
	if !a.waiting.Done() {
		return nil
	}
	a.play, err = a.waiting.Result()
	a.waiting, a.title.err = nil, err
	if a.play == nil && a.title.net.join != "" { // a guest has no slots to go back to
		return cmp.Or(err, ebiten.Termination)
	}
	return nil
}

// world and stepUnseen are what the Tab needs while the page is hidden.
func (a *app) world() (w *world.World, shared bool) {
	if a.play != nil {
		w = a.play.w
	}
	net := a.title.net
	return w, net.listen+net.join != "" && (a.play != nil || a.waiting != nil)
}

func (a *app) stepUnseen() error {
	if a.play == nil {
		return a.wait()
	}
	return a.play.step(input{})
}

func (a *app) Draw(screen *ebiten.Image) {
	a.tab.Draw(func() {
		a.hands.buttons = a.hands.buttons[:0]
		switch p := (pen{screen, a.font, &a.hands}); {
		case a.waiting != nil:
			screen.Fill(sea)
			p.notice("One moment" + "..."[:ebiten.Tick()/15%4])
		case a.play != nil:
			a.play.draw(p)
			a.hands.pad.Draw(screen)
		default:
			a.title.draw(p)
		}
	})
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
	if net.join != "" {
		a.waiting = page.Go(net.visit)
	}
	a.tab = page.Watch(page.Options{World: a.world, Step: a.stepUnseen})
	ebiten.SetWindowTitle("Gull Light")
	ebiten.SetWindowSize(screenWidth, screenHeight)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	err = ebiten.RunGame(a)
	a.tab.Close()
	if a.waiting != nil { // it may be saving
		var errWaiting error
		a.play, errWaiting = a.waiting.Result()
		err = errors.Join(err, errWaiting)
	}
	if a.play != nil {
		err = errors.Join(err, a.play.opened.Close(), a.play.opened.Abandon())
	}
	return err
}

func main() {
	var net network
	flag.StringVar(&net.listen, "host", "", "let friends join at the UDP `address`, such as :7430, or at a rendezvous's URL")
	flag.StringVar(&net.join, "join", "", "join the game at `address`, or at a rendezvous's URL")
	flag.StringVar(&net.code, "code", "", "the `secret` that all players give; a host is given one by default")
	flag.StringVar(&net.hero, "hero", "guest", "the `name` of the hero to join as; two guests on one machine need two")
	flag.Parse()
	if err := run(net); err != nil {
		log.Fatal(err)
	}
}
