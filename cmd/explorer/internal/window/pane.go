package window

import (
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/party"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/play"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/ebitenview"
)

const (
	// maxSight bounds the ground that zooming out loads, in chunks. Beyond it
	// the edge of what is loaded can be seen to move.
	maxSight = 6
	// rideZoom is as close as the camera stays during a ride.
	rideZoom = 1
)

// pane is one player's part of the window.
type pane struct {
	game     *game
	member   party.Member
	player   *play.Player
	notices  play.Notices
	roster   play.Roster
	chat     chat
	lookedAt int // the frame at which place was found

	zoomControl zoomControl
	follower    ebitenview.Follower
	cam         camera
	canvas      *ui.Canvas
	scene       *scene
	overlay     *ebitenview.Overlay

	layers layerSwitches
	dialog dialog // or nil
	slot   int    // the chosen stack of the bag
	place  string
	// left is where the pane's part of the window begins, in points.
	left float64
	// showSession shows the session's panel, and byOwner tints groups by who has them.
	showSession, byOwner bool
	hideMinimap          bool
}

// dialog is a panel that covers the game until it is closed.
type dialog interface{ draw(s *pane) }

func newPane(g *game, m party.Member) *pane {
	s := &pane{game: g, zoomControl: zoomControl{step: streetStep}, canvas: ui.NewCanvas(g.fonts), layers: layerSwitches{}}
	if g.opts.Demo == nil {
		s.zoomControl.turn(-1)
	}
	s.enter(m)
	s.aim()
	return s
}

// enter takes up play in a member's World, keeping the settings from the last one.
func (s *pane) enter(m party.Member) {
	g := s.game
	arrived := m.Peer != s.member.Peer // in a session, or back from one
	if arrived {
		s.roster, s.showSession, s.byOwner = play.Roster{}, m.Peer != nil, m.Peer != nil
	}
	s.member, s.notices = m, play.Notices{}
	player, overlay := play.NewPlayer(m.World, m.Viewer, g.opts.Demo, &s.notices), ebitenview.NewOverlay(m.World)
	overlay.Show = ebitenview.Picked
	if g.opts.Demo == nil {
		overlay.Show |= ebitenview.Markers
	}
	if s.player != nil {
		player.Walls, overlay.Show = s.player.Walls, s.overlay.Show
		s.close()
	}
	if arrived && m.Peer != nil {
		overlay.Show |= ebitenview.Groups
	} else if arrived {
		overlay.Show &^= ebitenview.Groups
	}
	s.player, s.overlay, s.scene, s.dialog = player, overlay, newScene(g, player, &s.notices, s.layers), nil
	s.canvas.Forget()
	s.tint()
}

func (s *pane) close() {
	s.overlay.Close()
	s.scene.close()
}

// command does what keys and mouse ask, whether or not the world ticks.
func (s *pane) command(in input) {
	in.mouse.At.X -= s.left
	s.canvas.Route(in.mouse)
	for _, key := range in.keys {
		s.press(key, in.shift)
	}
	s.aim()
}

// press does what a key does.
func (s *pane) press(key ebiten.Key, shift bool) {
	for _, b := range bindings() {
		if i := slices.Index(b.keys, key); i >= 0 && b.do != nil {
			b.do(s, press{i, shift})
		}
	}
}

// aim eases the zoom, and has the world load what it shows.
func (s *pane) aim() {
	limit := math.Inf(1)
	if s.player.Journey().Riding() && s.player.Demo != nil {
		limit = rideZoom
	}
	s.zoomControl.ease(limit)
	size := s.canvas.Bounds().Size()
	sight := math.Hypot(size.X, size.Y) / 2 / min(zoomSteps[s.zoomControl.step], limit)
	if err := s.player.Viewer.SetSight(min(sight, maxSight*s.player.World.ChunkSize())); err != nil {
		s.notices.Warn(err.Error())
	}
}

func (s *pane) walk(in input) {
	speed := play.WalkSpeed
	if in.shift {
		speed = play.RunSpeed
	}
	s.player.Walk(in.move, speed)
}

// run runs a frame of the pane's world.
func (s *pane) run(in input, due bool) error {
	const lookEvery = 16 // frames
	if due {
		s.walk(in)
	}
	w, peer := s.member.World, s.member.Peer
	if ran, err := s.game.clock.Run(w, due, peer != nil); err != nil || !ran {
		return err
	}
	s.notices.Observe(w.Events())
	s.player.Observe()
	s.hearChat()
	s.overlay.Record()
	if peer != nil {
		s.roster.Observe(peer, w.Events(), &s.notices)
	}
	if s.game.frames-s.lookedAt >= lookEvery {
		s.lookedAt, s.place = s.game.frames, s.player.Place()
	}
	return nil
}

func (s *pane) closeDialog() { s.dialog = nil }

// toggle opens a dialog, or closes it if one of its type is open.
func toggle[D dialog](s *pane, open func(*pane) D) {
	if _, isOpen := s.dialog.(D); isOpen {
		s.closeDialog()
	} else {
		s.dialog = open(s)
	}
}

// back undoes the latest thing that can be: a dialog, a journey, a trade or a pick.
func (s *pane) back() {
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
func (s *pane) jumpTo(saved inspect.Item) {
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

func (s *pane) draw(screen *ebiten.Image) {
	c := s.canvas
	c.Begin(screen, s.game.scale)
	s.follow()
	c.Region(c.Bounds(), func(m ui.Mouse) {
		s.zoomControl.turn(m.Wheel)
		switch {
		case m.Click && m.Alt:
			s.overlay.Unpick()
		case m.Click:
			s.overlay.Pick(s.cam.posAt(m.At))
		}
	})
	s.scene.draw(c, s.cam)
	s.drawOverlay()
	s.drawOthers()
	s.drawQuest()
	s.drawPrompt()
	s.drawNight()
	s.drawHUD()
	if s.dialog != nil {
		c.Fill(c.Bounds(), ui.Faded(ui.Night, .45))
		c.Region(c.Bounds(), ui.OnClick(s.closeDialog))
		s.dialog.draw(s)
		return
	}
	c.DrawTip()
}

func (s *pane) drawOverlay() {
	const above, below = 58, 52 // points that the HUD takes
	c := s.canvas
	s.overlay.Scale = c.Scale
	s.overlay.Margin = ebitenview.Margin{Top: int((above + s.sessionHeight()) * c.Scale), Bottom: int(below * c.Scale)}
	s.overlay.Draw(c.Image, s.cam.view(c))
}
