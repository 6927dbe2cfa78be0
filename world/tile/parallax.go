package tile

import (
	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/worlditem"
)

// Parallax makes a layer seem farther or nearer than the rest of the world. The
// zero Parallax leaves it in place.
type Parallax struct {
	// Follow is the share of the camera's movement that the layer follows on each
	// axis. At 1 it stands still on the screen, and below 0 it is a foreground.
	Follow worlditem.Vec
	// Origin is where the middle of the screen is when the layer is not moved.
	Origin worlditem.Vec
	// Shrink scales the layer about Origin by 1-Shrink. It must be less than 1.
	Shrink float64
}

// At returns the transform, as for Picture.InCell, that takes a point of the
// layer to where it is drawn while a point is in the middle of the screen.
func (p Parallax) At(middle worlditem.Vec) f64.Aff3 {
	return f64.Aff3{
		1 - p.Shrink, 0, p.Shrink*p.Origin.X + p.Follow.X*(middle.X-p.Origin.X),
		0, 1 - p.Shrink, p.Shrink*p.Origin.Y + p.Follow.Y*(middle.Y-p.Origin.Y),
	}
}
