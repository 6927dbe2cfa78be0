package window

import (
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/worlditem"
)

// help is the dialog that lists the keys.
type help struct{}

func newHelp(*pane) help { return help{} }

func (help) draw(s *pane) {
	const line, keyColumn = 22, 72
	c := s.canvas
	room := c.Dialog(c.Centered(776, 580), "Keys", s.closeDialog)
	style := ui.Body
	if room.Size().X < 720 { // in split view
		style = ui.Small.In(ui.Cream)
	}
	x, y, section := room.Min.X, room.Min.Y+line/2, ""
	for _, b := range bindings() {
		if b.section != section {
			section = b.section
			switch section {
			case watching:
				x, y = room.Center().X, room.Min.Y+line/2
			case slowing, together:
				y += line / 2
			}
			c.Text(section, x, y, ui.Strong.In(ui.Leaf))
			y += line
		}
		c.Key(b.label, x, y-1)
		if b.do != nil { // for a player with no keyboard
			c.Region(worlditem.XYWH(x, y-line/2, room.Size().X/2, line), ui.OnClick(func() {
				s.closeDialog()
				b.do(s, press{})
			}))
		}
		c.Text(c.Fit(b.help, style, room.Size().X/2-keyColumn), x+keyColumn, y, style)
		y += line
	}
	s.drawTip(ui.Rect{Min: ui.Vec{X: x, Y: y + 4}, Max: room.Max})
}

func (s *pane) drawTip(box ui.Rect) {
	const tip = "Try this: begin a trade with a merchant, press O, zoom out and ride away. " +
		"The town unloads from the deepest group up, but the market stays until you end the trade."
	if s.player.Demo == nil {
		return
	}
	for i, line := range s.canvas.Wrap(tip, ui.Small, box.Size().X, 4) {
		s.canvas.Text(line, box.Min.X, box.Min.Y+float64(i)*17, ui.Small)
	}
}
