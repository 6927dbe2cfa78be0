// Package window is the explorer's game window. It plays through the public API
// alone, as any game would. The rules are in package play and the widgets in
// package ui; here keys, a camera and panels join them.
package window

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/plain"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
)

// ErrNoDisplay reports that no window could be opened. The World has not been touched.
var ErrNoDisplay = errors.New("there is no display to open a window on")

// Options say what to play. World and Player are required.
type Options struct {
	World *world.World
	// Player is from World.AddPlayer, with an avatar of the kind assets.Player.
	Player *world.Viewer
	// Demo is the World's Source, or nil if that is a map file.
	Demo  *assets.Demo
	Title string
	// Store is the World's, and is only read, to list what is saved.
	Store store.Store

	// SlowDisk is told when the player throws that switch.
	SlowDisk func(on bool)
	// Reload is polled about twice a second, on the World's goroutine. It returns a
	// nil World unless it has closed the last one and opened that. An error is
	// shown to the player, who plays on in whichever World is open.
	Reload func() (*world.World, *world.Viewer, error)
	// Quit closes the window when it can be received from.
	Quit <-chan struct{}
}

// Run plays until the window closes or the World fails, and leaves the World open.
// It must be called on the main goroutine, once in a process.
func Run(opts Options) error {
	g, err := newGame(opts)
	if err != nil {
		return err
	}
	defer g.stop()
	err = openWindow(cmp.Or(opts.Title, opts.World.Info().Title, "Hinterland"), g)
	if err != nil && g.frames == 0 {
		return fmt.Errorf("%w: %w", ErrNoDisplay, err)
	}
	return err
}

func openWindow(title string, loop ebiten.Game) error {
	ebiten.SetWindowTitle(plain.Text(title))
	ebiten.SetWindowSize(1280, 720)
	ebiten.SetWindowSizeLimits(800, 560, -1, -1)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetScreenClearedEveryFrame(false) // every frame paints its background
	return ebiten.RunGame(loop)
}
