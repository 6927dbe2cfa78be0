package ebitenview

import (
	"image/color"
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/hinterland/hinterland/world"
)

// Touchpad makes the whole screen a thumb stick, and tells taps and pinches from that.
// The zero Touchpad is ready to use.
type Touchpad struct {
	// Reach is how far, in pixels, a finger goes for a full push of the stick. The default is 48.
	Reach float64

	fingers []finger
	used    bool
	spread  float64 // of a pinch, at its last step
}

// Gesture is what fingers did in one tick. Places are in the screen's pixels.
type Gesture struct {
	// At is where the tap was, or else where a finger is.
	At world.Vec
	// Touching is whether any finger is down or has just lifted, and Tap whether one lifted where it landed.
	Touching, Tap bool
	// Stick is the way that a finger has been dragged from where it landed, with a length
	// of up to 1. Drag is how far it moved in this tick.
	Stick, Drag world.Vec
	// Zoom is 1 for each step by which two fingers spread, and -1 as they close.
	Zoom int
}

type finger struct {
	id            ebiten.TouchID
	start, at     world.Vec
	moved, lifted bool
}

// Update reads the screen. Call it once in each tick.
func (t *Touchpad) Update() Gesture {
	var down []finger
	for _, id := range ebiten.AppendTouchIDs(nil) {
		x, y := ebiten.TouchPosition(id)
		down = append(down, finger{id: id, at: world.Vec{X: float64(x), Y: float64(y)}})
	}
	return t.follow(down)
}

// Used reports whether the screen has ever been touched, which is when a game should show its buttons.
func (t *Touchpad) Used() bool { return t.used }

func (t *Touchpad) reach() float64 {
	if t.Reach > 0 {
		return t.Reach
	}
	return 48
}

func apart(a, b world.Vec) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

func (t *Touchpad) follow(down []finger) (g Gesture) {
	for _, f := range down {
		if !slices.ContainsFunc(t.fingers, func(known finger) bool { return known.id == f.id }) {
			t.fingers, t.used = append(t.fingers, finger{id: f.id, start: f.at, at: f.at}), true
		}
	}
	var dragged []finger
	for i := range t.fingers {
		f := &t.fingers[i]
		if now := slices.IndexFunc(down, func(d finger) bool { return d.id == f.id }); now < 0 {
			f.lifted = true
		} else if at := down[now].at; f.moved || apart(at, f.start) > t.reach()/5 {
			g.Drag = world.Vec{X: at.X - f.at.X, Y: at.Y - f.at.Y}
			f.at, f.moved = at, true
			dragged = append(dragged, *f)
		}
		if !g.Tap {
			g.At, g.Touching, g.Tap = f.at, true, f.lifted && !f.moved
		}
	}
	t.fingers = slices.DeleteFunc(t.fingers, func(f finger) bool { return f.lifted })
	switch len(dragged) {
	case 0:
		t.spread = 0
	case 1:
		g.Stick = t.stick(dragged[0])
	default:
		g.Drag, g.Zoom = world.Vec{}, t.pinch(apart(dragged[0].at, dragged[1].at))
	}
	return g
}

// stick is still from the start of a pinch until its last finger lifts.
func (t *Touchpad) stick(f finger) world.Vec {
	if t.spread > 0 {
		return world.Vec{}
	}
	length := max(apart(f.at, f.start), t.reach())
	return world.Vec{X: (f.at.X - f.start.X) / length, Y: (f.at.Y - f.start.Y) / length}
}

func (t *Touchpad) pinch(spread float64) (zoom int) {
	const step = 1.3
	switch {
	case t.spread == 0:
	case spread > t.spread*step:
		zoom = 1
	case spread < t.spread/step:
		zoom = -1
	default:
		return 0
	}
	t.spread = max(spread, 1)
	return zoom
}

// Draw shows the stick, while it is held.
func (t *Touchpad) Draw(screen *ebiten.Image) {
	i := slices.IndexFunc(t.fingers, func(f finger) bool { return f.moved })
	if i < 0 || t.spread > 0 {
		return
	}
	f, reach := t.fingers[i], t.reach()
	push := t.stick(f)
	vector.FillCircle(screen, float32(f.start.X), float32(f.start.Y), float32(reach), color.NRGBA{0, 0, 0, 0x50}, false)
	vector.FillCircle(screen, float32(f.start.X+push.X*reach), float32(f.start.Y+push.Y*reach), float32(reach/2), color.NRGBA{0xff, 0xff, 0xff, 0xa0}, false)
}
