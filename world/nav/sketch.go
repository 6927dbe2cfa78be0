package nav

import (
	"image/color"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/sketch"
)

var (
	blockColors = [...]color.NRGBA{Open: {170, 120, 60, 255}, Wall: {255, 60, 60, 255}, Low: {40, 230, 255, 255}, OneWay: {90, 255, 90, 255}}
	pathColor   = color.NRGBA{255, 240, 60, 255}
)

// Sketch shows the solids in an area, and the paths that are being walked.
func (e extension) Sketch(p sketch.Pen, space string, area world.Rect) {
	for s := range e.Solids(space, area) {
		if s.Block != Open || s.Cost > 1 {
			p.Shape(s.Outline, blockColors[s.Block])
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(e.walkers), world.ID.Compare) {
		if k := e.walkers[id]; k.path != nil && k.pos.Space == space && e.w.Tick()-k.tick <= 1 {
			p.Trail(append([]world.Vec{k.pos.Vec()}, k.path.Points()[k.next:]...), pathColor)
		}
	}
}
