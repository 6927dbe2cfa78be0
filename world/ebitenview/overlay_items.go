package ebitenview

import (
	"math"

	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
	"github.com/hinterland/hinterland/world/ebitenview/internal/panel"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	maxRinged  = 32
	maxMarkers = 400
	// maxSearched bounds the items that are looked at for each of those parts.
	maxSearched = 2000
)

var (
	activeColor  = paint.Color{1, 0.62, 0.2, 1}
	visibleColor = paint.Color{0.78, 0.66, 1, 1}
	markerColor  = paint.Color{1, 0.93, 0.7, 1}
)

// searchable returns the part of the view, about its middle, that can be searched on every frame.
func (s overlayFrame) searchable() world.Rect {
	middle, stats := s.area.Center(), s.w.Stats()
	if stats.Items <= maxSearched {
		return s.area
	}
	reach := s.w.ChunkSize() / 2 * math.Sqrt(float64(maxSearched*stats.Groups)/float64(stats.Items))
	x, y := min(reach, s.area.Size().X/2), min(reach, s.area.Size().Y/2)
	return worlditem.XYWH(middle.X-x, middle.Y-y, 2*x, 2*y)
}

// drawRadii shows, for each of the nearest items, the ring that a viewer will
// cross next; scenery would bury those that matter, so it has none.
func (s overlayFrame) drawRadii() {
	area, ringed := s.searchable(), 0
	middle := world.Pos{Space: s.space, X: area.Center().X, Y: area.Center().Y}
	for item := range s.w.Near(middle, math.Hypot(area.Size().X, area.Size().Y)/2) {
		if len(item.Fields()) == 0 {
			continue
		}
		radius, c := item.Radius(), activeColor
		switch item.State() {
		case worlditem.Inactive:
			radius, c = radius*s.w.ViewDistance(), visibleColor.Faded(0.5)
		case worlditem.Visible:
			c = c.Faded(0.6)
		}
		s.Ring(item.Pos().Vec(), radius, s.m, s.scale, c)
		s.dot(item.Pos().Vec(), 2, c)
		ringed++
		if ringed == maxRinged {
			break
		}
	}
	for v := range s.w.Viewers() {
		if v.Pos().Space == s.space {
			s.dot(v.Pos().Vec(), 3, paint.White)
		}
	}
}

// dot draws a diamond whose size is in pixels.
func (s overlayFrame) dot(at world.Vec, size float64, c paint.Color) {
	p, half := geom.Apply(s.m, at), size*s.scale
	s.Fill(worlditem.XYWH(-0.5, -0.5, 1, 1), f64.Aff3{half, -half, p.X, half, half, p.Y}, c)
}

// outline draws an item's bounds as they are turned, or a dot if it has none.
func (s overlayFrame) outline(item world.Item, width float64, c paint.Color) {
	look, pos := item.Look(), item.Pos()
	if look.Bounds.Size() == (world.Vec{}) {
		s.dot(pos.Vec(), 3+width, c)
		return
	}
	sin, cos := math.Sincos(look.Rotation)
	s.Stroke(look.Bounds, geom.Then(f64.Aff3{cos, -sin, pos.X, sin, cos, pos.Y}, s.m), width*s.scale, c)
}

func (s overlayFrame) drawMarkers() {
	var taken labelBoxes
	marked := 0
	for item := range s.w.Items(s.space, s.searchable()) {
		if !item.Look().Tile.IsZero() {
			continue
		}
		s.outline(item, 1, markerColor.Faded(0.2))
		if s.zoom >= 0.75 {
			at := geom.Around(item.Bounds(), s.m).Min
			taken.place(s, panel.Cut(s.Letters(item.Name()), maxLabel), world.Vec{X: at.X + 2, Y: at.Y - s.Letter.Y - 2}, markerColor)
		}
		marked++
		if marked == maxMarkers {
			break
		}
	}
}
