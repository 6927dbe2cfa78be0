package launch

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/page"
)

// Scene is the part of a game that is its own. An error ends the game, which
// is then saved. Return ebiten.Termination to end it with no error.
type Scene interface {
	// Input reads the keys and acts on them, before each World.Update. It is not called while a page is hidden.
	Input() error
	// React follows every World.Update, and is the place to read Events and Messages.
	React() error
	// Draw and Layout are as in ebiten.Game.
	Draw(screen *ebiten.Image)
	Layout(outsideWidth, outsideHeight int) (width, height int)
}

// Run opens a game behind a loading screen, and plays the Scene that begin makes for it until the
// window closes, or a signal asks it to stop. Then it saves. In a browser it looks after a hidden
// page, as [page.Tab] does. Like ebiten.RunGame, it must be called once, from main.
func Run(cfg world.Config, o Options, begin func(*Game) (Scene, error)) error {
	return run(cfg, o, begin, ebiten.RunGame)
}

func run(cfg world.Config, o Options, begin func(*Game) (Scene, error), loop func(ebiten.Game) error) error {
	if err := o.check(); err != nil {
		return err
	}
	if cfg.TickRate > 0 {
		ebiten.SetTPS(cfg.TickRate)
	}
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	a := &app{begin: begin, shared: o.shared(), stopped: ctx.Err}
	a.opening = page.Go(func() (*Game, error) { return Open(ctx, cfg, o) })
	a.tab = page.Watch(page.Options{World: a.world, Step: a.stepUnseen, TickRate: cfg.TickRate})
	err := loop(a)
	a.tab.Close()
	cancel()
	if game, _ := a.opening.Result(); game != nil { // else err has the cause, or the player did not wait
		err = errors.Join(err, game.Close(), game.Abandon())
	}
	return err
}

// app is the ebiten.Game around a Scene.
type app struct {
	begin   func(*Game) (Scene, error)
	shared  bool
	stopped func() error // by a signal
	opening *page.Task[*Game]
	tab     *page.Tab
	game    *Game
	scene   Scene // nil until the game is open
}

func (a *app) Update() error {
	if a.stopped() != nil {
		return ebiten.Termination
	}
	return a.tab.Update(func() error {
		if a.scene == nil {
			return a.start()
		}
		if err := a.scene.Input(); err != nil {
			return err
		}
		return a.step()
	})
}

func (a *app) stepUnseen() error {
	if a.scene == nil {
		return a.start()
	}
	return a.step()
}

// start makes the scene, if the game has opened.
func (a *app) start() error {
	if !a.opening.Done() {
		return nil
	}
	game, err := a.opening.Result()
	if err != nil {
		return err
	}
	scene, err := a.begin(game)
	if err != nil {
		return err
	}
	a.game, a.scene = game, scene
	return nil
}

func (a *app) step() error {
	if err := a.game.World.Update(); err != nil {
		return err
	}
	return a.scene.React()
}

func (a *app) world() (w *world.World, shared bool) {
	if a.game != nil {
		w = a.game.World
	}
	return w, a.shared
}

func (a *app) Draw(screen *ebiten.Image) {
	a.tab.Draw(func() {
		if a.scene == nil {
			ebitenutil.DebugPrint(screen, "Loading...")
			return
		}
		a.scene.Draw(screen)
	})
}

func (a *app) Layout(outsideWidth, outsideHeight int) (width, height int) {
	width, height = outsideWidth, outsideHeight
	a.tab.Draw(func() {
		if a.scene != nil {
			width, height = a.scene.Layout(width, height)
		}
	})
	return width, height
}
