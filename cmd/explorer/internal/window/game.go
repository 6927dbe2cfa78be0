package window

import (
	"context"
	"errors"
	"image"
	"sync"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window/play"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
)

// reloadEvery is the frames between calls of Options.Reload.
const reloadEvery = 30

// game is what the window's players share: time and pictures.
type game struct {
	opts     Options
	clock    play.Clock
	slowDisk bool
	frames   int

	// panes share the screen side by side. Input goes to the one in focus.
	panes       []*pane
	focus       int
	splitAsked  bool
	inputReader inputReader
	scale       float64 // pixels to a point

	fonts   *ui.Fonts
	sprites *sprites

	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup
}

func newGame(opts Options) (*game, error) {
	if opts.Party == nil {
		return nil, errors.New("the window needs a party")
	}
	fonts, err := ui.LoadFonts()
	if err != nil {
		return nil, err
	}
	g := &game{opts: opts, scale: 1, fonts: fonts, sprites: newSprites(opts.Demo)}
	g.ctx, g.cancel = context.WithCancel(context.Background())
	g.panes = []*pane{newPane(g, opts.Party.Me)}
	return g, nil
}

// stop returns once nothing of the window reads the store.
func (g *game) stop() {
	g.cancel()
	g.workers.Wait()
}

func (g *game) Update() error { return g.advance(g.inputReader.read(g.scale)) }

// advance runs one frame.
func (g *game) advance(in input) error {
	select {
	case <-g.opts.Quit:
		return ebiten.Termination
	default:
	}
	g.frames++
	if g.frames%reloadEvery == 0 {
		g.reload()
		if g.opts.Observe != nil {
			g.opts.Observe(g.panes[0].status())
		}
		if err := g.opts.Party.Review(g.ctx); err != nil {
			return err
		}
	}
	if g.splitAsked {
		g.toggleSplit()
	}
	g.syncPanes()
	inputs := g.splitInput(in)
	for i, s := range g.panes {
		s.notices.Age()
		inputs[i] = s.steer(s.typeChat(inputs[i]))
		s.command(inputs[i])
	}
	g.opts.Party.Advance(time.Second / ebiten.DefaultTPS)
	due := g.clock.Due()
	for i, s := range g.panes {
		if err := s.run(inputs[i], due); err != nil && i == 0 {
			return err
		} else if err != nil { // the player's own world does not end with the companion's
			g.splitAsked = true
		}
	}
	return nil
}

func (g *game) reload() {
	if g.opts.Reload == nil {
		return
	}
	source, err := g.opts.Reload()
	if source != nil {
		err = g.opts.Party.Reload(g.ctx, source)
		g.syncPanes()
	}
	notices := &g.panes[0].notices
	if err != nil {
		notices.Warn("Could not reload the map: " + err.Error())
	} else if source != nil {
		notices.Say("Reloaded the map")
	}
}

func (g *game) Draw(screen *ebiten.Image) {
	size, n := screen.Bounds().Size(), len(g.panes)
	for i, s := range g.panes {
		part := image.Rect(i*size.X/n, 0, (i+1)*size.X/n, size.Y)
		s.left = float64(part.Min.X) / g.scale
		s.draw(screen.SubImage(part).(*ebiten.Image))
		if n > 1 {
			s.drawFrame(i == g.focus)
		}
	}
}
