package window

import (
	"context"
	"errors"
	"image"
	"math"
	"sync"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/internal/window/play"
	"github.com/hinterland/hinterland/internal/window/ui"
)

// reloadEvery is the frames between calls of Options.Reload.
const reloadEvery = 30

// game is what the window's players share: time, notices and pictures. It is an ebiten.Game.
type game struct {
	opts     Options
	clock    play.Clock
	notices  play.Notices
	slowDisk bool
	frames   int

	// seats share the screen side by side. The desk drives the first.
	seats []*seat
	desk  desk
	scale float64 // pixels to a point

	fonts   *ui.Fonts
	sprites *sprites
	chart   *chart // nil on a map file

	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup
}

func newGame(opts Options) (*game, error) {
	if opts.World == nil || opts.Player == nil || !opts.Player.Avatar().Live() {
		return nil, errors.New("the window needs an open world, and a player in it")
	}
	fonts, err := ui.LoadFonts()
	if err != nil {
		return nil, err
	}
	g := &game{opts: opts, scale: 1, fonts: fonts, sprites: newSprites(opts.Demo)}
	g.ctx, g.cancel = context.WithCancel(context.Background())
	if opts.Demo != nil {
		g.chart = newChart(g.ctx, opts.Demo)
	}
	g.seats = []*seat{newSeat(g, opts.Player)}
	return g, nil
}

// stop returns once nothing of the window reads the store.
func (g *game) stop() {
	g.cancel()
	g.workers.Wait()
}

// Update implements ebiten.Game.
func (g *game) Update() error { return g.advance(g.desk.read(g.scale)) }

// advance runs one frame, given an input for each seat.
func (g *game) advance(inputs ...input) error {
	select {
	case <-g.opts.Quit:
		return ebiten.Termination
	default:
	}
	if g.frames++; g.frames%reloadEvery == 0 {
		g.reload()
	}
	g.notices.Age()
	for i, s := range g.seats {
		s.command(inputs[i])
	}
	w := g.opts.World
	if !g.clock.Due(w) {
		return nil
	}
	for i, s := range g.seats {
		s.walk(inputs[i])
	}
	if err := w.Update(); err != nil {
		return err
	}
	g.notices.Observe(w.Events())
	for _, s := range g.seats {
		s.observe()
	}
	return nil
}

func (g *game) reload() {
	if g.opts.Reload == nil {
		return
	}
	w, player, err := g.opts.Reload()
	if err != nil {
		g.notices.Warn("Could not reload the map: " + err.Error())
	}
	if w != nil {
		g.opts.World, g.opts.Player = w, player
		g.notices, g.clock.Paused = play.Notices{}, false // nothing loads in a pause
		g.notices.Say("Reloaded the map")
		g.seats[0].enter(player)
	}
}

// Draw implements ebiten.Game.
func (g *game) Draw(screen *ebiten.Image) {
	size, n := screen.Bounds().Size(), len(g.seats)
	for i, s := range g.seats {
		s.draw(screen.SubImage(image.Rect(i*size.X/n, 0, (i+1)*size.X/n, size.Y)).(*ebiten.Image))
	}
}

// Layout implements ebiten.Game, with a pixel for each of the display's.
func (g *game) Layout(width, height int) (int, int) {
	if monitor := ebiten.Monitor(); monitor != nil {
		g.scale = monitor.DeviceScaleFactor()
	}
	return int(math.Ceil(float64(width) * g.scale)), int(math.Ceil(float64(height) * g.scale))
}
