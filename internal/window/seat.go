package window

import (
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/internal/inspect"
	"github.com/hinterland/hinterland/internal/window/play"
	"github.com/hinterland/hinterland/internal/window/ui"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
)

const (
	// maxSight bounds the ground that zooming out loads, in chunks. Beyond it
	// the edge of what is loaded can be seen to move.
	maxSight = 6
	// rideZoom is as close as the camera stays during a ride.
	rideZoom = 1
)

// seat is one player's part of the window.
type seat struct {
	game   *game
	player *play.Player

	lens    lens
	cam     camera
	canvas  *ui.Canvas
	scene   *scene
	overlay *ebitenview.Overlay

	dialog dialog // or nil
	slot   int    // the chosen stack of the bag
	place  string
}

// dialog is a panel that covers the game until it is closed.
type dialog interface{ draw(s *seat) }

func newSeat(g *game, v *world.Viewer) *seat {
	s := &seat{game: g, lens: lens{step: streetStep}, canvas: ui.NewCanvas(g.fonts)}
	if g.opts.Demo == nil {
		s.lens.turn(-1)
	}
	s.enter(v)
	s.aim()
	return s
}

// enter takes up play in the game's World, keeping the settings from the last one.
func (s *seat) enter(v *world.Viewer) {
	g := s.game
	player, overlay := play.NewPlayer(g.opts.World, v, g.opts.Demo, &g.notices), ebitenview.NewOverlay(g.opts.World)
	if overlay.Show = ebitenview.Picked; g.opts.Demo == nil {
		overlay.Show |= ebitenview.Markers
	}
	if s.player != nil {
		player.Walls, overlay.Show = s.player.Walls, s.overlay.Show
		s.overlay.Close()
		s.scene.view.Close()
	}
	s.player, s.overlay, s.scene, s.dialog = player, overlay, newScene(g, player), nil
	s.canvas.Forget()
}

// command does what keys and mouse ask, whether or not the world ticks.
func (s *seat) command(in input) {
	s.canvas.Route(in.mouse)
	for _, key := range in.keys {
		for _, b := range bindings() {
			if i := slices.Index(b.keys, key); i >= 0 && b.do != nil {
				b.do(s, press{i, in.shift})
			}
		}
	}
	s.aim()
}

// aim moves the lens, and has the world load what it shows.
func (s *seat) aim() {
	limit := math.Inf(1)
	if s.player.Journey().Riding() && s.player.Demo != nil {
		limit = rideZoom
	}
	s.lens.glide(limit)
	size := s.canvas.Bounds().Size()
	sight := math.Hypot(size.X, size.Y) / 2 / min(zoomSteps[s.lens.step], limit)
	if err := s.player.Viewer.SetSight(min(sight, maxSight*s.player.World.ChunkSize())); err != nil {
		s.game.notices.Warn(err.Error())
	}
}

func (s *seat) walk(in input) {
	speed := play.WalkSpeed
	if in.shift {
		speed = play.RunSpeed
	}
	s.player.Walk(in.move, speed)
}

// observe follows a tick of the world.
func (s *seat) observe() {
	const placeEvery = 15 // ticks
	s.player.Observe()
	s.overlay.Record()
	if s.player.World.Tick()%placeEvery == 0 {
		s.place = s.player.Place()
	}
}

func (s *seat) closeDialog() { s.dialog = nil }

// toggle opens a dialog, or closes it if one of its type is open.
func toggle[D dialog](s *seat, open func(*seat) D) {
	if _, isOpen := s.dialog.(D); isOpen {
		s.closeDialog()
	} else {
		s.dialog = open(s)
	}
}

// back undoes the latest thing that can be: a dialog, a journey, a trade or a pick.
func (s *seat) back() {
	switch {
	case s.dialog != nil:
		s.closeDialog()
	case s.player.Journey().Trip != nil:
		s.player.Halt()
	case s.player.Partner().Live():
		s.player.Leave()
	default:
		s.overlay.Unpick()
	}
}

// jumpTo travels to a saved item, or to where it is now if it is loaded.
func (s *seat) jumpTo(saved inspect.Item) {
	to := saved.At
	if item, live := s.player.World.Item(saved.ID); live {
		to = item.Pos()
	} else if holder, live := s.player.World.Item(saved.Holder); live {
		to = holder.Pos()
	}
	if saved.Group.Class != wigroup.Player {
		to.Y += 6 // in front of it
	}
	s.player.Jump(to, saved.Name.String())
}

func (s *seat) draw(screen *ebiten.Image) {
	c := s.canvas
	c.Begin(screen, s.game.scale)
	s.cam = camera{c.Bounds(), s.player.Viewer.Avatar().SmoothPos(s.game.clock.Fraction()), s.lens.zoom}
	c.Region(c.Bounds(), func(m ui.Mouse) {
		switch s.lens.turn(m.Wheel); {
		case m.Click && m.Alt:
			s.overlay.Unpick()
		case m.Click:
			s.overlay.Pick(s.cam.posAt(m.At))
		}
	})
	s.scene.draw(c, s.cam)
	s.drawPrompt()
	s.drawOverlay()
	s.drawHUD()
	if s.dialog != nil {
		c.Fill(c.Bounds(), ui.Faded(ui.Night, .45))
		c.Region(c.Bounds(), ui.OnClick(s.closeDialog))
		s.dialog.draw(s)
		return
	}
	c.DrawTip()
}

func (s *seat) drawOverlay() {
	const above, below = 58, 52 // points that the HUD takes
	c := s.canvas
	s.overlay.Scale = c.Scale
	s.overlay.Margin = ebitenview.Margin{Top: int(above * c.Scale), Bottom: int(below * c.Scale)}
	s.overlay.Draw(c.Image, s.cam.view(c))
}
