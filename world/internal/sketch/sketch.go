// Package sketch lets an Extension show itself in a debug overlay, with neither importing the other.
package sketch

import (
	"image/color"

	"github.com/hinterland/hinterland/worlditem"
)

// Pen draws in a world's units.
type Pen interface {
	// Shape tints and outlines a convex polygon.
	Shape(corners []worlditem.Vec, c color.NRGBA)
	// Trail joins points, and marks each.
	Trail(points []worlditem.Vec, c color.NRGBA)
}

// Sketcher draws what it has in an area.
type Sketcher interface {
	Sketch(p Pen, space string, area worlditem.Rect)
}
