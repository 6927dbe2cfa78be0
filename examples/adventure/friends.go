package main

import (
	"fmt"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
	"github.com/hajimehoshi/ebiten/v2/text/v2"

	"github.com/hinterland/hinterland/world/ebitenview"
)

// maxTyped is the letters in a line of chat.
const maxTyped = 120

// typist is the line of chat that the player is typing.
type typist struct {
	typing bool
	line   []rune
}

// update returns a line once Enter has ended it.
func (t *typist) update() (finished string) {
	if t.typing {
		t.line = ebiten.AppendInputChars(t.line)
		t.line = t.line[:min(len(t.line), maxTyped)]
	}
	switch {
	case inpututil.IsKeyJustPressed(ebiten.KeyEnter):
		finished = string(t.line)
		*t = typist{typing: !t.typing}
	case inpututil.IsKeyJustPressed(ebiten.KeyEscape):
		*t = typist{}
	case inpututil.IsKeyJustPressed(ebiten.KeyBackspace):
		t.line = t.line[:max(len(t.line)-1, 0)]
	}
	return finished
}

// drawFriends names the other heroes. One who is out of view is named at the edge that they lie beyond.
func (p *play) drawFriends(pen pen, camera ebitenview.Camera) {
	for _, friend := range p.w.Players() {
		if friend.Local {
			continue
		}
		x, y := camera.ToScreen(friend.Pos.Add(0, -26).Vec())
		x, y = x-screenWidth/2, y-screenHeight/2
		over := max(math.Abs(x)/(screenWidth/2-56), math.Abs(y)/(screenHeight/2-48), 1)
		x, y = screenWidth/2+x/over, screenHeight/2+y/over
		pen.box(x-50, y, 100, 22)
		pen.write(fmt.Sprintf("%.11s", friend.Name), x, y+2, 15, text.AlignCenter, gold)
	}
}
