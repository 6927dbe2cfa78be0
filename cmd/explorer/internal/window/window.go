// Package window is the explorer's game window. It plays through the public API
// alone, as any game would. The rules are in package play and the widgets in
// package ui; here keys, a camera and panels join them.
package window

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/party"
	"github.com/hinterland/hinterland/internal/plain"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/page"
)

// leastHeight is the points that the panels need.
const leastHeight = 560

// ErrNoDisplay reports that no window could be opened.
var ErrNoDisplay = errors.New("there is no display to open a window on")

// Options say what to play. Party is required.
type Options struct {
	Party *party.Party
	// Demo is the world's Source, or nil if that is a map file.
	Demo  *assets.Demo
	Title string
	// Store is the player's own, and is only read, to list what is saved.
	Store store.Store
	// Invitation tells how to join the session, if there is one.
	Invitation string
	// Trouble is set in a session across the internet, and says why its rendezvous is out of reach.
	Trouble func() error
	// Observe, if set, is told about twice a second how the player stands.
	Observe func(Status)

	// SlowDisk is told when the player throws that switch.
	SlowDisk func(on bool)
	// Reload is polled about twice a second, on the world's goroutine, and returns
	// nil unless there is a new Source to play. An error is shown to the player.
	Reload func() (world.Source, error)
	// Quit closes the window when it can be received from.
	Quit <-chan struct{}
}

// Run plays until the window closes or a world fails, and leaves the Party open.
// It calls open only once there is a window, so that without one nothing is made.
// It must be called on the main goroutine, once in a process.
func Run(open func() (Options, error)) error {
	l := &launcher{open: open}
	l.tab = page.Watch(page.Options{World: l.world, Step: func() error { return l.game.advance(input{}) }})
	err := openWindow("Hinterland", l)
	l.tab.Close()
	if l.game != nil {
		l.game.stop()
	} else if err != nil && l.open != nil {
		return fmt.Errorf("%w: %w", ErrNoDisplay, err)
	}
	return err
}

// launcher is an ebiten.Game that starts the real one in its first Update.
type launcher struct {
	open  func() (Options, error) // nil once it has been called
	game  *game
	tab   *page.Tab
	scale float64 // pixels to a point
}

func (l *launcher) world() (w *world.World, shared bool) {
	if l.game == nil {
		return nil, false
	}
	p := l.game.opts.Party
	return p.Me.World, p.Networked()
}

func (l *launcher) Update() error { return l.tab.Update(l.update) }

func (l *launcher) update() error {
	if open := l.open; open != nil {
		l.open = nil
		opts, err := open()
		if err != nil {
			return err
		}
		if l.game, err = newGame(opts); err != nil {
			return err
		}
		ebiten.SetWindowTitle(plain.Text(cmp.Or(opts.Title, "Hinterland")))
	}
	return l.game.Update()
}

func (l *launcher) Draw(screen *ebiten.Image) {
	l.tab.Draw(func() {
		if l.game != nil {
			l.game.scale = l.scale
			l.game.Draw(screen)
		}
	})
}

// Layout gives a pixel for each of the display's. On a phone, points shrink until the panels fit.
func (l *launcher) Layout(width, height int) (int, int) {
	scale := displayScale()
	l.scale = scale * min(float64(max(min(width, height), 1))/leastHeight, 1)
	return int(math.Ceil(float64(width) * scale)), int(math.Ceil(float64(height) * scale))
}

func displayScale() float64 {
	if monitor := ebiten.Monitor(); monitor != nil {
		return monitor.DeviceScaleFactor()
	}
	return 1
}

func openWindow(title string, loop ebiten.Game) error {
	ebiten.SetWindowTitle(title)
	ebiten.SetWindowSize(1280, 720)
	ebiten.SetWindowSizeLimits(800, leastHeight, -1, -1)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetScreenClearedEveryFrame(false) // every frame paints its background
	return ebiten.RunGame(loop)
}
