package window

import (
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

// stickReach is the points that a finger goes for a full push, which runs.
const stickReach = 70

// readTouch adds to the input what fingers do: a tap is a click, a pinch is the wheel, and a drag is also the stick.
func (d *inputReader) readTouch(in *input, scale float64) {
	d.touch.Reach = stickReach * scale
	g := d.touch.Update()
	if !g.Touching {
		return
	}
	points := func(v world.Vec) ui.Vec { return ui.Vec{X: v.X / scale, Y: v.Y / scale} }
	in.mouse = ui.Mouse{At: points(g.At), Click: g.Tap, Drag: points(g.Drag), Wheel: g.Zoom}
	in.stick = g.Stick
}

// steer has the stick walk, unless the finger is dragging in a dialog.
func (s *pane) steer(in input) input {
	if s.dialog == nil && in.stick != (world.Vec{}) {
		in.move, in.shift = in.stick, in.stick.X*in.stick.X+in.stick.Y*in.stick.Y > .99
	}
	return in
}

// drawTouchButtons shows the keys that play needs, once the screen has been touched. The help has the others.
func (s *pane) drawTouchButtons() {
	const side, gap, aboveBag = 64, 10, 84
	c, pad := s.canvas, &s.game.inputReader.touch
	if !pad.Used() || s.dialog != nil {
		return
	}
	pad.Draw(c.Image)
	for i, b := range []struct {
		label string
		key   ebiten.Key
	}{{"Use", ebiten.KeyE}, {"Drop", ebiten.KeyQ}, {"Back", ebiten.KeyEscape}} {
		box := worlditem.XYWH(c.Bounds().Max.X-edge-side, c.Bounds().Max.Y-aboveBag-side-float64(i*(side+gap)), side, side)
		c.Button(box, b.label, func() { s.press(b.key, false) })
	}
}
