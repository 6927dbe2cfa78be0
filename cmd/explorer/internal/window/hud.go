package window

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// edge is the space between the HUD and the window's edge.
	edge = 10
	// hintsWidth is where the hints in the bottom-left corner end.
	hintsWidth = 250
)

func (s *pane) drawHUD() {
	s.drawPlace()
	s.drawSwitches()
	s.drawMinimap()
	s.drawSession()
	s.drawHints()
	s.drawTouchButtons()
	s.drawChat()
	top := s.drawBag()
	top = s.drawPartner(top)
	s.drawNotices(top)
	s.drawJourney()
}

func (s *pane) drawPlace() {
	c, pos, stats := s.canvas, s.player.Pos(), s.player.World.Stats()
	nowhere := "The wilds"
	if s.player.Demo == nil {
		nowhere = cmp.Or(pos.Space, s.player.World.Info().Title)
	}
	style := ui.Title
	style.Size = 16
	name := c.Fit(cmp.Or(s.place, nowhere), style, 220)
	detail := fmt.Sprintf("Items %d  ·  groups %d", stats.Items, stats.Groups)
	box := worlditem.XYWH(edge, edge, max(c.Width(name, style), c.Width("Items 00000  ·  groups 000", ui.Small))+22, 46)
	c.Panel(box)
	c.Text(name, box.Min.X+11, box.Min.Y+15, style)
	c.Text(detail, box.Min.X+11, box.Min.Y+33, ui.Small)
}

// drawSwitches shows, from right to left, whatever is not as usual.
func (s *pane) drawSwitches() {
	c, g := s.canvas, s.game
	x := c.Bounds().Max.X - edge
	for _, tag := range []struct {
		on        bool
		key, text string
		style     ui.Style
	}{
		{g.clock.Paused, "P", fmt.Sprintf("Paused at tick %d", s.player.World.Tick()), ui.Strong.In(ui.Gold)},
		{g.clock.Slow, "Z", "Slow motion", ui.Strong},
		{g.slowDisk, "X", "Slow disk", ui.Strong},
		{s.player.Stones() > 0, "F3", fmt.Sprintf("Stones %d", s.player.Stones()), ui.Strong},
		{s.player.Walls, "C", "Solid walls", ui.Strong},
		{s.member.Peer != nil && !s.member.Peer.Connected(), "", "No host", ui.Strong.In(ui.Trouble)},
		{s.notices.Stalled, "", "Waiting for the disk", ui.Strong.In(ui.Trouble)},
		{s.notices.Saved > 0, "", "Saved", ui.Small.In(ui.Leaf)},
	} {
		if tag.on {
			x = c.Tag(tag.key, tag.text, x, edge+14, tag.style.Anchored(1)).Min.X - 6
		}
	}
}

func (s *pane) drawHints() {
	c := s.canvas
	x, y := float64(edge), c.Bounds().Max.Y-edge-14
	if len(s.game.panes) > 1 { // there is no room beside the bag
		return
	}
	for _, hint := range []struct {
		key, text string
		do        func()
	}{
		{"H", "Help", func() { toggle(s, newHelp) }},
		{"M", "Map", func() { toggle(s, newTravelMap) }},
		{"O", "Overlays", func() { s.toggleOverlays(press{}) }},
	} {
		box := c.Tag(hint.key, hint.text, x, y, ui.Small.In(ui.Cream))
		c.Region(box, ui.OnClick(hint.do))
		x = box.Max.X + 4
	}
}

// drawPrompt says what the key E would do, above the thing that it would do it to.
func (s *pane) drawPrompt() {
	item, verb := s.player.Target()
	if verb == "" || s.cam.zoom < 1 || s.player.AtPartner() {
		return
	}
	const heroHeight = 20
	c, at := s.canvas, item.Pos().Vec()
	at.Y = min(at.Y, s.player.Pos().Y) - heroHeight
	point := s.cam.pointOf(at)
	c.Tag("E", string(verb)+" "+c.Fit(nameOf(item), ui.Strong, 260), point.X, point.Y-18, ui.Strong.Anchored(.5))
}

// drawNotices stacks the messages upwards from a height.
func (s *pane) drawNotices(y float64) {
	const fading = 20.0 // frames
	c, notices := s.canvas, &s.notices
	say := func(message string, style ui.Style) {
		for _, line := range slices.Backward(c.Wrap(message, style, min(c.Bounds().Max.X-60, 720), 3)) {
			y = c.Tag("", line, c.Bounds().Center().X, y-14, style.Anchored(.5)).Min.Y
		}
		y -= 4
	}
	y -= 8
	if notices.SaveErr != nil {
		say("Not saved, and trying again: "+notices.SaveErr.Error(), ui.Strong.In(ui.Trouble))
	}
	for _, n := range slices.Backward(notices.List) {
		color := ui.Cream
		if n.Trouble {
			color = ui.Trouble
		}
		say(n.Text, ui.Body.In(ui.Faded(color, float64(n.Life)/fading)))
	}
}

func (s *pane) drawJourney() {
	journey := s.player.Journey()
	if journey.Trip == nil {
		return
	}
	const width, button = 380, 96
	c, text := s.canvas, "Jumping to "
	if journey.Riding() {
		text = "Riding to "
	}
	box := worlditem.XYWH(c.Bounds().Center().X-width/2, edge, width, 46)
	c.Panel(box)
	c.Text(c.Fit(text+journey.Name, ui.Strong, width-button-30), box.Min.X+10, box.Min.Y+15, ui.Strong)
	c.Bar(worlditem.XYWH(box.Min.X+10, box.Min.Y+28, width-button-30, 10), journey.Trip.Progress())
	c.Button(worlditem.XYWH(box.Max.X-button-10, box.Min.Y+10, button, 26), "Stop (Esc)", s.player.Halt)
}
