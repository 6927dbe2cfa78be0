package main

import (
	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
	"github.com/hajimehoshi/ebiten/v2/text/v2"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/worlditem"
)

// hands are what the player presses in a tick. On a touch screen, a drag walks and a button stands for a key.
type hands struct {
	keys  []ebiten.Key
	stick world.Vec

	pad     ebitenview.Touchpad
	buttons []button // as last drawn
}

type button struct {
	key ebiten.Key
	box world.Rect
}

func (h *hands) read() {
	gesture := h.pad.Update()
	h.keys, h.stick = inpututil.AppendJustPressedKeys(h.keys[:0]), gesture.Stick
	for _, b := range h.buttons {
		if gesture.Tap && b.box.Contains(gesture.At) {
			h.keys = append(h.keys, b.key)
		}
	}
}

// tappable makes a part of the screen stand for a key.
func (p pen) tappable(key ebiten.Key, x, y, width, height float64) {
	p.hands.buttons = append(p.hands.buttons, button{key, worlditem.XYWH(x, y, width, height)})
}

// button draws a box that can be tapped.
func (p pen) button(key ebiten.Key, x, y, width, height float64) {
	p.box(x, y, width, height)
	p.tappable(key, x, y, width, height)
}

type touchButton struct {
	key   ebiten.Key
	label string
}

// touchButtons draws a column of buttons, once the screen has been touched.
func (p pen) touchButtons(x, y float64, column []touchButton) {
	const width, height, pitch = 84, 60, 68
	for i := 0; i < len(column) && p.hands.pad.Used(); i++ {
		top := y + float64(i)*pitch
		p.button(column[i].key, x, top, width, height)
		p.write(column[i].label, x+width/2, top+18, 20, text.AlignCenter, paper)
	}
}
