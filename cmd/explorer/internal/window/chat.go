package window

import (
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/world"
)

const (
	maxTyped     = 200 // letters
	maxChatLines = 8
	chatLife     = 900 // frames
)

// chat is what players have said, and the line that this one is typing.
type chat struct {
	typing bool
	typed  []rune
	lines  []chatLine
}

type chatLine struct {
	text string
	peer string
	at   int // the frame
}

// typeChat takes the keyboard while a line is being typed, and returns what is left of the input.
func (s *pane) typeChat(in input) input {
	c := &s.chat
	if !c.typing {
		return in
	}
	c.typed = append(c.typed, in.letters...)
	c.typed = c.typed[:min(len(c.typed), maxTyped)]
	for _, key := range in.keys {
		switch key {
		case ebiten.KeyBackspace:
			c.typed = c.typed[:max(len(c.typed)-1, 0)]
		case ebiten.KeyEnter, ebiten.KeyNumpadEnter:
			s.sendChat()
		case ebiten.KeyEscape:
			c.typing, c.typed = false, nil
		}
	}
	return input{mouse: in.mouse}
}

func (s *pane) sendChat() {
	c := &s.chat
	if len(c.typed) > 0 {
		if err := s.player.Viewer.Say(world.Message{Text: string(c.typed)}); err != nil {
			s.notices.Warn(err.Error())
			return
		}
	}
	c.typing, c.typed = false, nil
}

// hearChat takes in the messages of an Update.
func (s *pane) hearChat() {
	c, w := &s.chat, s.player.World
	for _, m := range w.Messages() {
		line := chatLine{text: m.Name + ": " + m.Text, at: s.game.frames}
		for _, p := range w.Players() {
			if p.ID == m.From {
				line.peer = p.Peer
			}
		}
		c.lines = append(c.lines, line)
	}
	c.lines = c.lines[max(len(c.lines)-maxChatLines, 0):]
}

// drawChat stacks the lines upwards from the bottom-left corner. Old ones show only while typing.
func (s *pane) drawChat() {
	const aboveBag, lineHeight = 110, 29
	c := s.canvas
	y, width := c.Bounds().Max.Y-aboveBag, min(c.Bounds().Max.X-60, 460)
	if s.chat.typing {
		shown := s.chat.typed
		for len(shown) > 0 && c.Width(string(shown), ui.Body) > width-60 {
			shown = shown[1:]
		}
		c.Tag("Enter", string(shown)+"_", edge, y, ui.Body)
		y -= lineHeight + 4
	}
	for _, line := range slices.Backward(s.chat.lines) {
		if !s.chat.typing && s.game.frames-line.at > chatLife {
			return
		}
		for _, part := range slices.Backward(c.Wrap(line.text, ui.Body, width, 5)) {
			c.Tag("", part, edge, y, ui.Body.In(s.peerColor(line.peer)))
			y -= lineHeight
		}
	}
}
