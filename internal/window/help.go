package window

import "github.com/hinterland/hinterland/internal/window/ui"

// help is the dialog that lists the keys.
type help struct{}

func newHelp(*seat) help { return help{} }

func (help) draw(s *seat) {
	const line, keyColumn = 26, 78
	c := s.canvas
	room := c.Dialog(c.Centered(776, 500), "Keys", s.closeDialog)
	x, y, section := room.Min.X, room.Min.Y+line/2, ""
	for _, b := range bindings() {
		if b.section != section {
			switch section = b.section; section {
			case watching:
				s.drawTip(ui.Rect{Min: ui.Vec{X: x, Y: y + line/2}, Max: ui.Vec{X: room.Center().X - 2*ui.Pad, Y: room.Max.Y}})
				x, y = room.Center().X, room.Min.Y+line/2
			case slowing:
				y += line / 2
			}
			c.Text(section, x, y, ui.Strong.In(ui.Leaf))
			y += line
		}
		c.Key(b.label, x, y-1)
		c.Text(b.help, x+keyColumn, y, ui.Body)
		y += line
	}
}

func (s *seat) drawTip(box ui.Rect) {
	const tip = "Try this: begin a trade with a merchant, press O, zoom out and ride away. " +
		"The town unloads from the deepest group up, but the market stays until you end the trade."
	if s.player.Demo == nil {
		return
	}
	for i, line := range s.canvas.Wrap(tip, ui.Small, box.Size().X, 4) {
		s.canvas.Text(line, box.Min.X, box.Min.Y+float64(i)*17, ui.Small)
	}
}
