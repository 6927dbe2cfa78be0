package ui

import "github.com/hinterland/hinterland/worlditem"

// Pad is the space inside a panel's edge.
const Pad = 14

// Panel draws a framed board, which keeps the mouse from what is beneath it.
func (c *Canvas) Panel(box Rect) {
	c.Chip(box.Grow(2), Faded(Night, .7))
	c.Chip(box, Brass)
	c.Chip(box.Grow(-2), Ink)
	c.Region(box, nil)
}

// Dialog draws a Panel with a title and a button to close it, and returns the room below them.
func (c *Canvas) Dialog(box Rect, title string, closed func()) Rect {
	const heading, button = 44, 76
	c.Panel(box)
	c.Text(c.Fit(title, Title, box.Size().X-button-3*Pad), box.Min.X+Pad, box.Min.Y+heading/2+1, Title)
	c.Button(worlditem.XYWH(box.Max.X-Pad-button, box.Min.Y+11, button, 24), "Close", closed)
	room := box.Grow(-Pad)
	room.Min.Y = box.Min.Y + heading
	return room
}

// Button draws a box that calls pressed when it is clicked.
func (c *Canvas) Button(box Rect, label string, pressed func()) {
	c.Cell(box, false, func(bool) { pressed() })
	style := Strong.Anchored(.5)
	style.Size = 13
	c.Text(c.Fit(label, style, box.Size().X-8), box.Center().X, box.Center().Y, style)
}

// Cell draws the background of something that can be clicked, and reports whether the mouse is over it.
func (c *Canvas) Cell(box Rect, chosen bool, clicked func(alt bool)) (hovered bool) {
	hovered = box.Contains(c.cursor)
	switch {
	case chosen:
		c.Chip(box.Grow(2), Gold)
	case hovered:
		c.Chip(box.Grow(1), Muted)
	}
	c.Chip(box, Slate)
	c.Region(box, func(m Mouse) {
		if m.Click {
			clicked(m.Alt)
		}
	})
	return hovered
}

// Bar draws a gauge that is a fraction full.
func (c *Canvas) Bar(box Rect, fraction float64) {
	c.Chip(box, Night)
	box = box.Grow(-2)
	box.Max.X = box.Min.X + box.Size().X*fraction
	c.Fill(box, Gold)
}

var keyStyle = Style{Size: 12, Bold: true, Color: Ink, Anchor: .5}

func (c *Canvas) keyWidth(key string) float64 { return max(c.Width(key, keyStyle)+10, 18) }

// Key draws a key's cap, starting at x, and returns where it ends.
func (c *Canvas) Key(key string, x, y float64) float64 {
	box := worlditem.XYWH(x, y-9, c.keyWidth(key), 18)
	c.Chip(box.Add(Vec{Y: 2}), Brass)
	c.Chip(box, Cream)
	c.Text(key, box.Center().X, y, keyStyle)
	return box.Max.X
}

// Tag draws a line on a dark ground, after a key's cap unless that is "". The
// style's Anchor places the whole. It returns the box.
func (c *Canvas) Tag(key, line string, x, y float64, s Style) Rect {
	const pad = 7
	width := c.Width(line, s) + 2*pad
	if key != "" {
		width += c.keyWidth(key) + pad - 2
	}
	box := worlditem.XYWH(x-s.Anchor*width, y-14, width, 28)
	c.Chip(box, Faded(Ink, .88))
	if key != "" {
		c.Key(key, box.Min.X+pad-2, y-1)
	}
	c.Text(line, box.Max.X-pad, y, s.Anchored(1))
	return box
}

// Tip sets the line that DrawTip shows in this frame.
func (c *Canvas) Tip(line string) { c.tip = line }

// DrawTip draws the Tip, if there is one, above the mouse.
func (c *Canvas) DrawTip() {
	if c.tip != "" {
		line, y := c.Fit(c.tip, Strong, 320), c.cursor.Y-36
		half := c.Width(line, Strong)/2 + 8
		c.Chip(worlditem.XYWH(c.cursor.X-half, y-12, 2*half, 24), Cream)
		c.Text(line, c.cursor.X, y, Strong.In(Ink).Anchored(.5))
	}
}
