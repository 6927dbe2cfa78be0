package window

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

// The demo map's zooms, in points a unit.
const (
	demoMapZoom     = 1. / 16
	nearestMapZoom  = 1. / 4
	farthestMapZoom = 1. / 64
)

// travelMap is the dialog in which a click starts a journey.
type travelMap struct {
	cam camera // with no zoom until it has been framed
	// places are those of the area searched.
	places   []assets.Place
	searched world.Rect
	caravans caravans
}

func newTravelMap(s *pane) *travelMap { return &travelMap{cam: camera{middle: s.player.Pos()}} }

func (m *travelMap) draw(s *pane) {
	c := s.canvas
	frame := c.Centered(1120, 660)
	room := c.Dialog(frame, "Map", s.closeDialog)
	const footer = 24
	room.Max.Y -= footer
	m.cam.box = room
	if m.cam.zoom == 0 {
		m.frame(s)
	}
	c.Region(room, func(mouse ui.Mouse) { m.handle(s, mouse) })
	c.Clip(room, func() {
		s.scene.view.DrawMap(c.Image, m.cam.view(c), world.Item{})
		if s.player.Demo != nil {
			m.drawPlaces(s)
			m.caravans.draw(s, &m.cam)
		} else {
			m.drawAreas(s)
		}
		m.drawMarks(s)
	})
	c.Text("Click to ride there  ·  right-click or Shift-click to jump  ·  drag to pan  ·  scroll to zoom", room.Min.X, room.Max.Y+footer-6, ui.Small)
	if spaces := spacesOf(s.player.World.Info()); len(spaces) > 1 {
		at := slices.Index(spaces, m.cam.middle.Space)
		x, y := frame.Center().X, frame.Min.Y+11
		label := fmt.Sprintf("%s  (%d of %d)", c.Fit(cmp.Or(m.cam.middle.Space, "Main space"), ui.Strong, 190), at+1, len(spaces))
		c.Text(label, x, y+12, ui.Strong.Anchored(.5))
		c.Button(worlditem.XYWH(x-180, y, 32, 24), "◄", func() { m.turnSpace(s, -1) })
		c.Button(worlditem.XYWH(x+148, y, 32, 24), "►", func() { m.turnSpace(s, 1) })
	}
}

// spacesOf lists the spaces that have areas, in the order of the first of each.
func spacesOf(info world.Info) (spaces []string) {
	seen := make(map[string]bool)
	for _, area := range info.Areas {
		if !seen[area.Space] {
			seen[area.Space], spaces = true, append(spaces, area.Space)
		}
	}
	return spaces
}

func (m *travelMap) turnSpace(s *pane, by int) {
	spaces := spacesOf(s.player.World.Info())
	if n := len(spaces); n > 0 {
		m.cam.middle.Space = spaces[(max(slices.Index(spaces, m.cam.middle.Space), 0)+by+n)%n]
		m.frame(s)
	}
}

// frame fits the space's areas into the box, if it has any.
func (m *travelMap) frame(s *pane) {
	var all world.Rect
	for _, area := range s.player.World.Info().Areas {
		if area.Space == m.cam.middle.Space {
			all = all.Union(area.Bounds)
		}
	}
	m.cam.zoom = demoMapZoom
	if !all.Empty() {
		m.cam.middle.X, m.cam.middle.Y = all.Center().X, all.Center().Y
		m.cam.zoom = .92 * min(m.cam.box.Size().X/all.Size().X, m.cam.box.Size().Y/all.Size().Y)
	}
}

func (m *travelMap) handle(s *pane, mouse ui.Mouse) {
	m.cam.middle = m.cam.middle.Add(-mouse.Drag.X/m.cam.zoom, -mouse.Drag.Y/m.cam.zoom)
	if mouse.Wheel != 0 {
		least, most := farthestMapZoom, nearestMapZoom
		if s.player.Demo == nil {
			least, most = min(m.cam.zoom, 1e-4), max(m.cam.zoom, 4)
		}
		before := m.cam.posAt(mouse.At)
		m.cam.zoom = min(max(math.Ldexp(m.cam.zoom, mouse.Wheel), least), most)
		after := m.cam.posAt(mouse.At)
		m.cam.middle = m.cam.middle.Add(before.X-after.X, before.Y-after.Y)
	}
	if !mouse.Click {
		return
	}
	to, name := m.destination(s, mouse.At)
	if mouse.Alt {
		s.player.Jump(to, name)
	} else if caravan, ok := m.caravans.at(&m.cam, mouse.At); ok {
		s.player.Meet(caravan)
	} else {
		s.player.Ride(to, name)
	}
	s.closeDialog()
}

// destination returns where a click would lead: a place near the point, or else the point.
func (m *travelMap) destination(s *pane, point ui.Vec) (world.Pos, string) {
	if caravan, ok := m.caravans.at(&m.cam, point); ok {
		return caravan.Pos, "Meet this caravan"
	}
	pos := m.cam.posAt(point)
	for _, place := range m.places { // cities come first
		snap := 9.0
		if place.Kind == assets.City {
			snap = max(18, 320*m.cam.zoom)
		}
		if m.shows(place) && place.Pos.Dist(pos)*m.cam.zoom < snap {
			return place.Pos, place.Name
		}
	}
	for _, area := range s.player.World.Info().Areas {
		if area.Space == pos.Space && area.Bounds.Contains(pos.Vec()) {
			return pos, area.Name
		}
	}
	return pos, fmt.Sprintf("%.0f, %.0f", pos.X, pos.Y)
}

func (m *travelMap) shows(place assets.Place) bool {
	return place.Kind == assets.City || m.cam.zoom >= demoMapZoom
}

func (m *travelMap) drawPlaces(s *pane) {
	c := s.canvas
	if area := m.cam.area(); m.searched.Union(area) != m.searched || m.searched.Size().X > 3*area.Size().X {
		m.searched = area.Grow(area.Size().Y / 4)
		m.places = s.player.Demo.Places(m.searched)
	}
	for _, place := range slices.Backward(m.places) {
		switch at := m.cam.pointOf(place.Pos.Vec()); {
		case !m.shows(place) || !m.cam.box.Grow(60).Contains(at):
		case place.Kind == assets.Den:
			s.game.sprites.drawIcon(c, art.Wolf.Tile(0), ui.Square(at, 12))
		case m.cam.zoom > farthestMapZoom:
			c.Text(place.Name, at.X, at.Y+10+400*m.cam.zoom, ui.Label)
		default:
			c.Chip(ui.Square(at, 5), ui.Night)
			c.Chip(ui.Square(at, 4), ui.Trouble)
		}
	}
}

func (m *travelMap) drawAreas(s *pane) {
	c, inView := s.canvas, m.cam.area()
	for _, area := range s.player.World.Info().Areas {
		if area.Space != m.cam.middle.Space || !area.Bounds.Overlaps(inView) {
			continue
		}
		box := m.cam.boxOf(area.Bounds)
		if box.Contains(c.Cursor()) {
			c.Fill(box, ui.Faded(ui.Brass, .25))
		}
		c.Outline(box, 1, ui.Brass)
		if size := box.Size(); size.X > 40 && size.Y > 16 {
			c.Text(c.Fit(area.Name, ui.Label, size.X-6), box.Center().X, box.Center().Y, ui.Label)
		}
	}
}

// drawMarks shows the players, and the way to whatever is under the mouse.
func (m *travelMap) drawMarks(s *pane) {
	c, here := s.canvas, s.player.Pos()
	hovering := m.cam.box.Contains(c.Cursor())
	to, name := m.destination(s, c.Cursor())
	if hovering {
		m.drawRoute(c, here, s.player.Route(to))
	}
	for _, o := range s.others() {
		if at := m.cam.pointOf(o.Pos.Vec()); o.Pos.Space == m.cam.middle.Space {
			s.game.sprites.drawPin(c, at, s.peerColor(o.Peer))
			c.Tag("", c.Fit(o.Name, ui.Strong, 160), at.X, at.Y-30, ui.Strong.In(s.peerColor(o.Peer)).Anchored(.5))
		}
	}
	if here.Space == m.cam.middle.Space {
		s.game.sprites.drawPin(c, m.cam.pointOf(here.Vec()), ui.Gold)
	}
	if hovering {
		at := m.cam.pointOf(to.Vec())
		c.Outline(ui.Square(at, 8), 4, ui.Ink)
		c.Outline(ui.Square(at, 7), 2, ui.Gold)
		c.Tag("", c.Fit(name, ui.Strong, 320), at.X, at.Y-28, ui.Strong.In(ui.Gold).Anchored(.5))
	}
}

// drawRoute dots a way at even spaces.
func (m *travelMap) drawRoute(c *ui.Canvas, from world.Pos, via []world.Pos) {
	const spacing, mostPerLeg = 9, 400
	next := 0.0
	for _, to := range via {
		a, b := m.cam.pointOf(to.Vec()), m.cam.pointOf(from.Vec())
		length := math.Hypot(b.X-a.X, b.Y-a.Y)
		for next = max(next, length-mostPerLeg*spacing); next < length; next += spacing {
			t := 1 - next/length
			at := ui.Vec{X: a.X + (b.X-a.X)*t, Y: a.Y + (b.Y-a.Y)*t}
			c.Chip(ui.Square(at, 3), ui.Ink)
			c.Fill(ui.Square(at, 1.5), ui.Gold)
		}
		next, from = next-length, to
	}
}
