package worlditem

import (
	"fmt"
	"math"
)

// Flip mirrors or turns a tile's picture. FlipDiagonal applies first.
type Flip uint8

// The flips combine with |.
const (
	FlipX        Flip = 1 << iota // left for right
	FlipY                         // top for bottom
	FlipDiagonal                  // swaps the axes
	Turn60                        // clockwise, after the flips; for hexagonal tiles
	Turn120                       // likewise
)

// Tile names one picture in a tileset. The zero Tile is no picture.
type Tile struct {
	Set   string // the tileset's name, which the Source resolves
	Index int32
	Flip  Flip
}

// IsZero reports whether t is no picture.
func (t Tile) IsZero() bool { return t.Set == "" }

// Look is what drawing and colliding need to know of an item. Items share
// Looks by pointer, so one must not change once the world has seen it.
type Look struct {
	// Bounds is the item's extent relative to its position, before Rotation.
	Bounds Rect
	// Rotation is clockwise about the position, in radians.
	Rotation float64
	// Layer orders drawing, lowest first, on the same scale as tile layers.
	Layer int32
	// Tile is stretched over Bounds.
	Tile Tile
	// Fade is 0 for opaque and 1 for invisible.
	Fade float32
}

// Extent returns the axis-aligned box around the rotated Bounds.
func (l *Look) Extent() Rect {
	if l.Rotation == 0 {
		return l.Bounds
	}
	sin, cos := math.Sincos(l.Rotation)
	c, size := l.Bounds.Center(), l.Bounds.Size()
	w := math.Abs(size.X*cos) + math.Abs(size.Y*sin)
	h := math.Abs(size.X*sin) + math.Abs(size.Y*cos)
	return XYWH(c.X*cos-c.Y*sin-w/2, c.X*sin+c.Y*cos-h/2, w, h)
}

// Check returns an error unless an item can have this look.
func (l *Look) Check() error {
	b := l.Bounds
	for _, v := range [...]float64{b.Min.X, b.Min.Y, b.Max.X, b.Max.Y, l.Rotation, float64(l.Fade)} {
		if !(math.Abs(v) <= MaxCoordinate) {
			return fmt.Errorf("look holds %g, which is not a number within ±%g", v, MaxCoordinate)
		}
	}
	if b.Max.X < b.Min.X || b.Max.Y < b.Min.Y {
		return fmt.Errorf("look has a negative size, %g by %g", b.Size().X, b.Size().Y)
	}
	return nil
}
