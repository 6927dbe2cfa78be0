package ebitenview

import (
	"image"
	"math"

	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
)

// Camera says what a picture shows. The zero Camera shows the unnamed space
// from its origin, at one pixel to a unit.
type Camera struct {
	Space string
	// GeoM takes world positions to pixels. It may scale, rotate and mirror; if
	// it has no inverse, nothing is drawn.
	GeoM ebiten.GeoM
}

// LookAt returns a Camera that has pos in the middle of a screen, to the nearest
// pixel, at zoom pixels to a unit.
func LookAt(pos world.Pos, zoom float64, screen image.Rectangle) Camera {
	c, middle := Camera{Space: pos.Space}, geom.RectOf(screen).Center()
	c.GeoM.Scale(zoom, zoom)
	c.GeoM.Translate(math.Round(middle.X-pos.X*zoom), math.Round(middle.Y-pos.Y*zoom))
	return c
}

// Zoom returns the pixels to a unit.
func (c Camera) Zoom() float64 { return geom.Zoom(affine(c.GeoM)) }

// ToScreen returns the pixel at which a point of the world is drawn.
func (c Camera) ToScreen(v world.Vec) (x, y float64) { return c.GeoM.Apply(v.X, v.Y) }

// ToWorld returns the position under a pixel, such as ebiten.CursorPosition.
func (c Camera) ToWorld(x, y int) world.Pos {
	v := geom.Apply(c.inverse(), world.Vec{X: float64(x), Y: float64(y)})
	return world.Pos{Space: c.Space, X: v.X, Y: v.Y}
}

// Area returns the box around all of the world that a screen shows.
func (c Camera) Area(screen image.Rectangle) world.Rect {
	area := geom.Around(geom.RectOf(screen), c.inverse())
	if (world.Pos{X: area.Min.X, Y: area.Min.Y}).Check() != nil || (world.Pos{X: area.Max.X, Y: area.Max.Y}).Check() != nil {
		return world.Rect{}
	}
	return area
}

// Sight returns the distance from the middle of a screen to its corners, in
// world units: what to give Viewer.SetSight so that the screen is full.
func (c Camera) Sight(screen image.Rectangle) float64 {
	size := c.Area(screen).Size()
	return math.Hypot(size.X, size.Y) / 2
}

// inverse takes pixels to the world, or all to the origin if GeoM has no inverse.
func (c Camera) inverse() f64.Aff3 {
	if !c.GeoM.IsInvertible() {
		return f64.Aff3{}
	}
	c.GeoM.Invert()
	return affine(c.GeoM)
}

func affine(g ebiten.GeoM) (m f64.Aff3) {
	for i := range m {
		m[i] = g.Element(i/3, i%3)
	}
	return m
}
