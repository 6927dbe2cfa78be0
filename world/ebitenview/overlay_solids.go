package ebitenview

import (
	"image/color"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/internal/sketch"
)

// sketchedChunks bounds, each way from the middle of the view, the land whose solids are drawn.
const sketchedChunks = 4

func (s overlayFrame) drawSolids() {
	middle := s.area.Center()
	area := geom.Intersect(s.area, world.Rect{Min: middle, Max: middle}.Grow(sketchedChunks*s.w.ChunkSize()))
	for e := range s.w.Extensions() {
		if e, ok := e.(sketch.Sketcher); ok {
			e.Sketch(sketchPen{s}, s.space, area)
		}
	}
}

// sketchPen implements sketch.Pen.
type sketchPen struct{ overlayFrame }

func (s sketchPen) Shape(corners []world.Vec, c color.NRGBA) {
	if len(corners) > 2 {
		s.Polygon(corners, s.m, paint.ColorOf(c).Faded(0.7))
	}
	for i := 0; i < len(corners) && (s.zoom >= 1 || len(corners) == 2); i++ {
		s.Line(geom.Apply(s.m, corners[i]), geom.Apply(s.m, corners[(i+1)%len(corners)]), s.scale, paint.ColorOf(c).Faded(0.2))
	}
}

func (s sketchPen) Trail(points []world.Vec, c color.NRGBA) {
	for i := 1; i < len(points); i++ {
		s.Line(geom.Apply(s.m, points[i-1]), geom.Apply(s.m, points[i]), 2*s.scale, paint.ColorOf(c))
		s.dot(points[i], 4, paint.ColorOf(c))
	}
}
