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
)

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
	err := openWindow("Hinterland", l)
	if l.game != nil {
		l.game.stop()
	} else if err != nil && l.open != nil {
		return fmt.Errorf("%w: %w", ErrNoDisplay, err)
	}
	return err
}

// launcher is an ebiten.Game that starts the real one in its first Update.
type launcher struct {
	open func() (Options, error) // nil once it has been called
	game *game
}

func (l *launcher) Update() error {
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
	if l.game != nil {
		l.game.scale = displayScale()
		l.game.Draw(screen)
	}
}

// Layout gives a pixel for each of the display's.
func (*launcher) Layout(width, height int) (int, int) {
	scale := displayScale()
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
	ebiten.SetWindowSizeLimits(800, 560, -1, -1)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetScreenClearedEveryFrame(false) // every frame paints its background
	return ebiten.RunGame(loop)
}
