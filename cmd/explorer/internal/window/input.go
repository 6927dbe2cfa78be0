package window

import (
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
)

// input is what one player asks for in a tick.
type input struct {
	move  world.Vec
	shift bool
	// keys have just been pressed.
	keys    []ebiten.Key
	letters []rune // have just been typed
	mouse   ui.Mouse
	stick   world.Vec // a finger's drag, which is a move unless a dialog is open
}

// inputReader reads the keyboard, the mouse and the touch screen.
type inputReader struct {
	last, pressedAt ui.Vec
	dragging        bool
	wheel           float64 // a touchpad turns it by parts of a notch
	touch           ebitenview.Touchpad
}

// read returns this tick's input, for a canvas with scale pixels a point.
func (d *inputReader) read(scale float64) input {
	in := input{
		move: world.Vec{
			X: held(ebiten.KeyD, ebiten.KeyArrowRight) - held(ebiten.KeyA, ebiten.KeyArrowLeft),
			Y: held(ebiten.KeyS, ebiten.KeyArrowDown) - held(ebiten.KeyW, ebiten.KeyArrowUp),
		},
		shift:   ebiten.IsKeyPressed(ebiten.KeyShift),
		keys:    inpututil.AppendJustPressedKeys(nil),
		letters: ebiten.AppendInputChars(nil),
	}
	const repeatAfter, repeatEvery = 24, 4 // ticks
	for _, key := range []ebiten.Key{ebiten.KeyPeriod, ebiten.KeyBackspace} {
		if n := inpututil.KeyPressDuration(key); n > repeatAfter && n%repeatEvery == 0 {
			in.keys = append(in.keys, key)
		}
	}
	in.mouse = d.readMouse(scale)
	in.mouse.Alt = in.mouse.Alt || in.shift
	d.readTouch(&in, scale)
	return in
}

func held(keys ...ebiten.Key) float64 {
	if slices.ContainsFunc(keys, ebiten.IsKeyPressed) {
		return 1
	}
	return 0
}

func (d *inputReader) readMouse(scale float64) (m ui.Mouse) {
	const slop = 5 // points that a click may wander
	x, y := ebiten.CursorPosition()
	m.At = ui.Vec{X: float64(x) / scale, Y: float64(y) / scale}
	if inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonLeft) {
		d.pressedAt, d.dragging = m.At, false
	}
	if ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft) {
		d.dragging = d.dragging || math.Hypot(m.At.X-d.pressedAt.X, m.At.Y-d.pressedAt.Y) > slop
		if d.dragging {
			m.Drag = ui.Vec{X: m.At.X - d.last.X, Y: m.At.Y - d.last.Y}
		}
	}
	m.Alt = inpututil.IsMouseButtonJustReleased(ebiten.MouseButtonRight)
	m.Click = m.Alt || inpututil.IsMouseButtonJustReleased(ebiten.MouseButtonLeft) && !d.dragging
	_, turned := ebiten.Wheel()
	notches, rest := math.Modf(d.wheel + turned)
	m.Wheel, d.wheel, d.last = int(notches), rest, m.At
	return m
}
