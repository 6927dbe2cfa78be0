// Package ui draws the explorer's panels and routes the mouse to them. Drawing a
// widget also says where it can be clicked, until the next frame is begun.
package ui

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/hinterland/hinterland/worlditem"
)

// Places and sizes are in points, from the canvas's top-left corner.
type (
	// Vec is a point.
	Vec = worlditem.Vec
	// Rect is a box.
	Rect = worlditem.Rect
)

// The palette.
var (
	Ink     = color.NRGBA{0x2e, 0x24, 0x36, 0xff}
	Night   = color.NRGBA{0x1d, 0x18, 0x26, 0xff}
	Slate   = color.NRGBA{0x46, 0x39, 0x52, 0xff}
	Brass   = color.NRGBA{0xa8, 0x84, 0x54, 0xff}
	Gold    = color.NRGBA{0xf6, 0xd0, 0x6b, 0xff}
	Cream   = color.NRGBA{0xff, 0xf4, 0xdc, 0xff}
	Muted   = color.NRGBA{0xb9, 0xaa, 0xb6, 0xff}
	Leaf    = color.NRGBA{0x9c, 0xd6, 0x6e, 0xff}
	Trouble = color.NRGBA{0xff, 0x8e, 0x78, 0xff}
)

// Faded returns c with its opacity multiplied by up to 1.
func Faded(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(float64(c.A) * min(max(opacity, 0), 1))
	return c
}

// Mouse is what the mouse did in one tick.
type Mouse struct {
	At Vec
	// Click is a release without a drag. Alt marks the right button, or Shift.
	Click, Alt bool
	Drag       Vec
	// Wheel is in notches, positive away from the player.
	Wheel int
}

// Canvas is one view's drawing surface and its clickable regions.
type Canvas struct {
	// Image is drawn on, at Scale pixels a point. It may be part of a larger one.
	Image *ebiten.Image
	Scale float64

	fonts   *Fonts
	origin  image.Point
	size    Vec
	cursor  Vec
	regions []region
	tip     string
}

type region struct {
	box    Rect
	handle func(Mouse)
}

// NewCanvas returns a Canvas that has yet to Begin.
func NewCanvas(fonts *Fonts) *Canvas { return &Canvas{fonts: fonts, Scale: 1} }

// Begin starts a frame on an image, and forgets the last one's regions.
func (c *Canvas) Begin(on *ebiten.Image, scale float64) {
	bounds := on.Bounds()
	c.Forget()
	c.Image, c.Scale, c.origin = on, scale, bounds.Min
	c.size = Vec{X: float64(bounds.Dx()) / scale, Y: float64(bounds.Dy()) / scale}
}

// Forget drops the regions, whose handlers may no longer apply.
func (c *Canvas) Forget() { c.regions, c.tip = c.regions[:0], "" }

// Bounds returns the whole canvas.
func (c *Canvas) Bounds() Rect { return Rect{Max: c.size} }

// Centered returns a box of a size, or as much as fits, in the middle.
func (c *Canvas) Centered(w, h float64) Rect {
	const margin = 12
	w, h = min(w, c.size.X-2*margin), min(h, c.size.Y-2*margin)
	return worlditem.XYWH(math.Round((c.size.X-w)/2), math.Round((c.size.Y-h)/2), w, h)
}

// Pixels returns the pixels that a box covers.
func (c *Canvas) Pixels(box Rect) image.Rectangle {
	return image.Rectangle{Min: c.pixel(box.Min), Max: c.pixel(box.Max)}
}

func (c *Canvas) pixel(v Vec) image.Point {
	const far = 1 << 20 // off any screen, and exact in a float32
	round := func(f float64) int { return int(math.Round(min(max(f*c.Scale, -far), far))) }
	return c.origin.Add(image.Pt(round(v.X), round(v.Y)))
}

// Clip calls draw with all drawing confined to a box.
func (c *Canvas) Clip(box Rect, draw func()) {
	whole := c.Image
	if part := c.Pixels(box).Intersect(whole.Bounds()); !part.Empty() {
		c.Image = whole.SubImage(part).(*ebiten.Image)
		draw()
		c.Image = whole
	}
}

// Region gives the mouse in a box to handle, or to nothing if that is nil. Later regions cover earlier ones.
func (c *Canvas) Region(box Rect, handle func(Mouse)) {
	c.regions = append(c.regions, region{box, handle})
}

// OnClick returns a Region's handler that calls do for each click.
func OnClick(do func()) func(Mouse) {
	return func(m Mouse) {
		if m.Click {
			do()
		}
	}
}

// Route hands the mouse to the region that it is over.
func (c *Canvas) Route(m Mouse) {
	c.cursor = m.At
	for _, r := range slices.Backward(c.regions) {
		if r.box.Contains(m.At) {
			if r.handle != nil {
				r.handle(m)
			}
			return
		}
	}
}

// Cursor returns where the mouse is.
func (c *Canvas) Cursor() Vec { return c.cursor }

// Fill paints a box.
func (c *Canvas) Fill(box Rect, clr color.NRGBA) {
	r := c.Pixels(box)
	vector.FillRect(c.Image, float32(r.Min.X), float32(r.Min.Y), float32(r.Dx()), float32(r.Dy()), clr, false)
}

// Outline paints a border just inside a box.
func (c *Canvas) Outline(box Rect, width float64, clr color.NRGBA) {
	in := box.Grow(-width)
	c.Fill(Rect{Min: box.Min, Max: Vec{X: box.Max.X, Y: in.Min.Y}}, clr)
	c.Fill(Rect{Min: Vec{X: box.Min.X, Y: in.Max.Y}, Max: box.Max}, clr)
	c.Fill(Rect{Min: Vec{X: box.Min.X, Y: in.Min.Y}, Max: Vec{X: in.Min.X, Y: in.Max.Y}}, clr)
	c.Fill(Rect{Min: Vec{X: in.Max.X, Y: in.Min.Y}, Max: Vec{X: box.Max.X, Y: in.Max.Y}}, clr)
}

// Chip paints a box with its corners nicked off.
func (c *Canvas) Chip(box Rect, clr color.NRGBA) {
	const nick = 2
	in := box.Grow(-nick)
	c.Fill(Rect{Min: Vec{X: in.Min.X, Y: box.Min.Y}, Max: Vec{X: in.Max.X, Y: in.Min.Y}}, clr)
	c.Fill(Rect{Min: Vec{X: box.Min.X, Y: in.Min.Y}, Max: Vec{X: box.Max.X, Y: in.Max.Y}}, clr)
	c.Fill(Rect{Min: Vec{X: in.Min.X, Y: in.Max.Y}, Max: Vec{X: in.Max.X, Y: box.Max.Y}}, clr)
}

// Square returns the box that reaches some way from a point on every side.
func Square(middle Vec, reach float64) Rect { return Rect{Min: middle, Max: middle}.Grow(reach) }
