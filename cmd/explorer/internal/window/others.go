package window

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/world"
)

// others returns the other peers' players.
func (s *pane) others() []world.Player {
	return slices.DeleteFunc(s.player.World.Players(), func(p world.Player) bool { return p.Local })
}

// drawOthers names the other players. It marks them where they are too small to see,
// and at the edge of the pane if they are out of view.
func (s *pane) drawOthers() {
	const heroHeight = 20
	c := s.canvas
	for _, o := range s.others() {
		if o.Avatar.Live() {
			o.Pos = o.Avatar.SmoothPos(s.game.clock.Fraction())
		}
		at, clr := s.cam.pointOf(o.Pos.Vec()), s.peerColor(o.Peer)
		label, above := c.Fit(o.Name, ui.Strong, 160), max(heroHeight*s.cam.zoom, 16)
		switch {
		case o.Pos.Space != s.cam.middle.Space || !c.Bounds().Contains(at):
			at, label, above = s.cam.edgeTowards(at), label+"  "+s.wayTo(o.Pos), 16
			s.game.sprites.drawPin(c, at, clr)
		case s.cam.zoom < 1 || !o.Avatar.Live():
			s.game.sprites.drawPin(c, at, clr)
		}
		// The label slides along so as to stay in the pane.
		c.Tag("", label, at.X, at.Y-above-14, ui.Strong.In(clr).Anchored(at.X/c.Bounds().Max.X))
	}
}

// drawQuest marks what the compass points to, at the edge of the pane if it is out of view.
func (s *pane) drawQuest() {
	target, ok := s.player.Quest()
	if !ok {
		return
	}
	c, at := s.canvas, s.cam.edgeTowards(s.cam.pointOf(target.Pos.Vec()))
	c.Chip(ui.Square(at, 8), ui.Ink)
	c.Chip(ui.Square(at, 6), ui.Gold)
	c.Tag("", c.Fit(target.Name, ui.Strong, 200)+"  "+s.wayTo(target.Pos), at.X, at.Y-26, ui.Strong.In(ui.Gold).Anchored(at.X/c.Bounds().Max.X))
}

// wayTo says how far off a place is, or in which space.
func (s *pane) wayTo(pos world.Pos) string {
	if here := s.player.Pos(); here.Space == pos.Space {
		return fmt.Sprintf("%.0f", here.Dist(pos))
	}
	return "in " + s.canvas.Fit(cmp.Or(pos.Space, "the main space"), ui.Strong, 160)
}

// edgeTowards returns where the way to a point leaves the part of the box that is clear of the HUD.
func (c camera) edgeTowards(p ui.Vec) ui.Vec {
	const side, top = 30, 120
	mid, size := c.box.Center(), c.box.Size()
	x, y := p.X-mid.X, p.Y-mid.Y
	over := max(math.Abs(x)/max(size.X/2-side, 1), math.Abs(y)/max(size.Y/2-top, 1), 1)
	return ui.Vec{X: mid.X + x/over, Y: mid.Y + y/over}
}
