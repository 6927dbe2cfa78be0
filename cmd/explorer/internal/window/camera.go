package window

import (
	"math"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
)

// camera shows a space in a box of the canvas, at zoom points a unit.
type camera struct {
	box    ui.Rect
	middle world.Pos
	zoom   float64
}

// pointOf returns where a place is on the canvas.
func (c camera) pointOf(v world.Vec) ui.Vec {
	mid := c.box.Center()
	return ui.Vec{X: mid.X + (v.X-c.middle.X)*c.zoom, Y: mid.Y + (v.Y-c.middle.Y)*c.zoom}
}

func (c camera) boxOf(r world.Rect) ui.Rect {
	return ui.Rect{Min: c.pointOf(r.Min), Max: c.pointOf(r.Max)}
}

// posAt undoes pointOf.
func (c camera) posAt(p ui.Vec) world.Pos {
	mid := c.box.Center()
	return c.middle.Add((p.X-mid.X)/c.zoom, (p.Y-mid.Y)/c.zoom)
}

// area returns what is in view.
func (c camera) area() world.Rect {
	return world.Rect{Min: c.posAt(c.box.Min).Vec(), Max: c.posAt(c.box.Max).Vec()}
}

// view returns the same camera in a canvas's pixels.
func (c camera) view(canvas *ui.Canvas) ebitenview.Camera {
	return ebitenview.LookAt(c.middle, c.zoom*canvas.Scale, canvas.Pixels(c.box))
}

// zoomSteps run from a street to many chunks.
var zoomSteps = [...]float64{6, 4, 3, 2, 1, 1. / 2, 1. / 4, 1. / 8, 1. / 16}

const streetStep = 2

// zoomControl eases from one of the zoomSteps to another.
type zoomControl struct {
	step int
	zoom float64
}

func (l *zoomControl) turn(closer int) { l.step = min(max(l.step-closer, 0), len(zoomSteps)-1) }

// ease moves one tick towards the chosen step, and no closer than limit.
func (l *zoomControl) ease(limit float64) {
	goal := min(zoomSteps[l.step], limit)
	if ratio := goal / l.zoom; l.zoom > 0 && math.Abs(ratio-1) > .01 {
		l.zoom *= math.Pow(ratio, .2)
	} else {
		l.zoom = goal
	}
}

// follow brings the pane's camera after its player.
func (s *pane) follow() {
	const lag = 50 * time.Millisecond
	g, c, zoom := s.game, s.canvas, s.zoomControl.zoom
	s.follower.Zoom, s.follower.Lag = zoom*c.Scale, lag
	hero := s.player.Viewer.Avatar().SmoothPos(g.clock.Fraction())
	s.follower.Follow(hero, time.Duration(g.frames)*time.Second/ebiten.DefaultTPS, c.Pixels(c.Bounds()))
	s.cam = camera{c.Bounds(), s.follower.Pos(), zoom}
}
