package window

import (
	"fmt"
	"image/color"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window/party"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/play"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/worlditem"
)

// peerColors go to members in the order of the session's tree, which all of them share.
var peerColors = [...]color.NRGBA{
	{0xff, 0xb0, 0x3a, 0xff}, {0x56, 0xb4, 0xff, 0xff}, {0xff, 0x7a, 0xd0, 0xff}, {0xf2, 0xf2, 0xf2, 0xff},
	{0xb0, 0x8c, 0xff, 0xff}, {0xff, 0x66, 0x55, 0xff}, {0x3c, 0xe6, 0xe6, 0xff}, {0xf0, 0xf0, 0x50, 0xff},
}

func (s *pane) peerColor(peer string) color.NRGBA {
	if i := slices.IndexFunc(s.roster.Rows, func(r play.Row) bool { return r.Peer == peer }); i >= 0 {
		return peerColors[i%len(peerColors)]
	}
	return peerColors[0] // a peer that plays alone is in no tree
}

func (s *pane) toggleOwners(press) {
	s.byOwner = !s.byOwner && s.member.Peer != nil
	s.overlay.Show |= ebitenview.Groups
	s.tint()
}

// tint has the overlay colour groups by their owners, or by their states.
func (s *pane) tint() {
	if !s.byOwner {
		s.overlay.Style = nil
		return
	}
	s.overlay.Style = func(g world.GroupInfo, style *ebitenview.GroupStyle) {
		if g.Owner != "" && g.State == wigroup.Loaded {
			style.Color, style.Legend = s.peerColor(g.Owner), "Owned by "+g.OwnerName
		}
	}
}

// The measures of the session's panel.
const (
	sessionTop, sessionWidth, sessionLine = edge + 52, 430, 19
	maxRows                               = 8
)

// sessionNotes returns the lines beneath the members.
func (s *pane) sessionNotes() (notes []string) {
	if n := len(s.roster.Rows); n == 0 {
		notes = append(notes, "Looking for others")
	} else if n > maxRows {
		notes = append(notes, fmt.Sprintf("and %d more", n-maxRows))
	}
	for _, t := range s.member.Peer.Transfers() {
		notes = append(notes, party.DescribeTransfer(t))
	}
	if trouble := s.game.opts.Trouble; trouble != nil && trouble() != nil {
		notes = append(notes, "The rendezvous is out of reach, so nobody can join")
	}
	if s == s.game.panes[0] && s.game.opts.Invitation != "" {
		notes = append(notes, s.game.opts.Invitation)
	}
	return append(notes, fmt.Sprintf("%d groups have changed hands in view", s.roster.Handovers))
}

// sessionHeight is the room that the panel takes, or 0.
func (s *pane) sessionHeight() float64 {
	if !s.showSession || s.member.Peer == nil {
		return 0
	}
	height := float64((1+min(len(s.roster.Rows), maxRows)+len(s.sessionNotes()))*sessionLine + 16)
	if len(s.game.panes) > 1 {
		height += 30
	}
	return height
}

func (s *pane) drawSession() {
	height := s.sessionHeight()
	if height == 0 {
		return
	}
	c := s.canvas
	box := worlditem.XYWH(edge, sessionTop, min(sessionWidth, c.Bounds().Max.X-2*edge), height-4)
	c.Panel(box)
	left, right, y := box.Min.X+11, box.Max.X-11, box.Min.Y+15
	figures := func(style ui.Style, cells ...string) {
		for i, cell := range cells {
			c.Text(cell, right-float64(len(cells)-1-i)*62, y, style.Anchored(1))
		}
		y += sessionLine
	}
	c.Text("Session", left, y, ui.Strong.In(ui.Gold))
	figures(ui.Small, "Round trip", "kB/s out", "kB/s in")
	for _, row := range s.roster.Rows[:min(len(s.roster.Rows), maxRows)] {
		x := left + float64(min(max(row.Depth, 0), 4))*12
		c.Chip(ui.Square(ui.Vec{X: x + 5, Y: y}, 5), s.peerColor(row.Peer))
		c.Text(c.Fit(s.describe(row), ui.Body, right-186-x), x+15, y, ui.Body)
		trip := fmt.Sprintf("%d ms", row.RTT.Milliseconds())
		switch {
		case row.Depth < 0:
			trip = "cut off"
		case row.Busy:
			trip = "busy"
		case row.Depth == 0:
			trip = "host"
		}
		figures(ui.Small.In(ui.Cream), trip, fmt.Sprintf("%.1f", row.Up/1000), fmt.Sprintf("%.1f", row.Down/1000))
	}
	for _, note := range s.sessionNotes() {
		c.Text(c.Fit(note, ui.Small, right-left), left, y, ui.Small)
		y += sessionLine
	}
	if len(s.game.panes) > 1 {
		s.drawConditions(left, y+5)
	}
}

func (s *pane) describe(row play.Row) string {
	var roles []string
	if row.ID == s.member.Peer.ID() {
		roles = append(roles, "you")
	}
	if row.Route != session.NoLink && s.game.opts.Trouble != nil {
		roles = append(roles, row.Route.String())
	}
	if slices.Contains(s.member.Peer.Successors(), row.ID) {
		roles = append(roles, "successor")
	}
	if roles == nil {
		return row.Name
	}
	return fmt.Sprintf("%s (%s)", row.Name, strings.Join(roles, ", "))
}

// drawConditions shows the second player's latency and loss, and the keys of split view.
func (s *pane) drawConditions(x, y float64) {
	c, g, line := s.canvas, s.game, s.game.opts.Party.Conditions()
	for _, button := range []struct {
		key, text string
		do        func(ui.Mouse)
	}{
		{"Y", fmt.Sprintf("Lag %d ms", 2*line.Delay.Milliseconds()), func(m ui.Mouse) { s.changeConditions(press{0, m.Alt}) }},
		{"U", fmt.Sprintf("Loss %.0f%%", 100*line.Loss), func(m ui.Mouse) { s.changeConditions(press{1, m.Alt}) }},
		{"Tab", "Swap", func(ui.Mouse) { g.focus = 1 - g.focus }},
		{"J", "End", func(ui.Mouse) { g.splitAsked = true }},
	} {
		box := c.Tag(button.key, button.text, x, y, ui.Small.In(ui.Cream))
		c.Region(box, func(m ui.Mouse) {
			if m.Click {
				button.do(m)
			}
		})
		x = box.Max.X + 3
	}
}
