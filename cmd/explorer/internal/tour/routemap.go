package tour

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"strconv"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
)

// routeMap is what the map of a tour shows.
type routeMap struct {
	demo   *assets.Demo
	legs   []leg
	stops  []world.Pos
	areas  []world.Area
	loaded []world.GroupInfo
}

type leg struct {
	from, to world.Pos
	jump     bool
}

func (c *routeMap) noteWay(from world.Pos, via []world.Pos, jump bool) {
	for _, to := range via {
		c.legs, from = append(c.legs, leg{from, to, jump}), to
	}
}

func (c *routeMap) noteStop(at world.Pos) { c.stops = append(c.stops, at) }

func (c *routeMap) noteLoaded(w *world.World) {
	c.areas, c.loaded = w.Info().Areas, append(c.loaded, w.Groups()...)
}

var (
	paper     = color.NRGBA{28, 30, 38, 255}
	areaInk   = color.NRGBA{74, 82, 104, 255}
	routeInk  = color.NRGBA{255, 244, 214, 255}
	jumpInk   = color.NRGBA{255, 150, 220, 255}
	stopInk   = color.NRGBA{226, 62, 52, 255}
	loadedInk = color.NRGBA{80, 230, 255, 255}
)

// WritePNG draws a map of the route, and of what was loaded at its end. Of a
// world with several spaces it shows the last one visited.
func (r *Report) WritePNG(w io.Writer) error {
	c := &r.routeMap
	var space string
	if len(c.stops) > 0 {
		space = c.stops[len(c.stops)-1].Space
	}
	s := newMapImage(c.extent(space))
	c.paintLand(s, space)
	for _, g := range c.loaded {
		if g.Space == space && g.State.Usable() && (g.Key.Class == wigroup.Child || g.Key.Class == wigroup.Chunk && g.Key.Level == 0) {
			s.fill(s.rect(g.Bounds), color.NRGBA{loadedInk.R, loadedInk.G, loadedInk.B, 70})
			s.outline(s.rect(g.Bounds), loadedInk)
		}
	}
	for _, l := range c.legs {
		if l.from.Space == space && l.to.Space == space {
			s.line(s.point(l.from.Vec()), s.point(l.to.Vec()), l.jump)
		}
	}
	labelled := make(map[image.Point]bool)
	for i, at := range c.stops {
		if p := s.point(at.Vec()); at.Space == space && !labelled[p] {
			labelled[p] = true
			s.fill(image.Rectangle{p, p}.Inset(-4), stopInk)
			s.text(p.Add(image.Pt(7, -5)), strconv.Itoa(i+1))
		}
	}
	s.legend()
	return png.Encode(w, s)
}

func (c *routeMap) extent(space string) (area world.Rect) {
	for _, l := range c.legs {
		for _, p := range [...]world.Pos{l.from, l.to} {
			if p.Space == space {
				area = area.Union(world.Rect{Min: p.Vec(), Max: p.Vec()}.Grow(1))
			}
		}
	}
	for _, g := range c.loaded {
		if g.Space == space && g.Key.Class == wigroup.Chunk && g.Key.Level == 0 {
			area = area.Union(g.Bounds)
		}
	}
	return area
}

func (c *routeMap) paintLand(s mapImage, space string) {
	s.fill(s.Rect, paper)
	for _, a := range c.areas {
		if a.Space == space {
			s.fill(s.rect(a.Bounds).Inset(1), areaInk)
		}
	}
	const dot = 2
	for y := 0; y < imageSide && c.demo != nil; y += dot {
		for x := 0; x < imageSide; x += dot {
			s.fill(image.Rect(x, y, x+dot, y+dot), c.demo.MapColor(s.origin.X+float64(x)/s.scale, s.origin.Y+float64(y)/s.scale))
		}
	}
}

const (
	imageSide    = 1024
	legendHeight = 28
)

// mapImage is a square picture of an area, with a legend below.
type mapImage struct {
	*image.RGBA
	origin world.Vec
	scale  float64
}

func newMapImage(area world.Rect) mapImage {
	side, c := max(area.Size().X, area.Size().Y, 1)*1.12, area.Center()
	return mapImage{image.NewRGBA(image.Rect(0, 0, imageSide, imageSide+legendHeight)), world.Vec{X: c.X - side/2, Y: c.Y - side/2}, imageSide / side}
}

func (s mapImage) point(v world.Vec) image.Point {
	return image.Pt(int((v.X-s.origin.X)*s.scale), int((v.Y-s.origin.Y)*s.scale))
}

func (s mapImage) rect(r world.Rect) image.Rectangle {
	return image.Rectangle{s.point(r.Min), s.point(r.Max)}
}

func (s mapImage) fill(r image.Rectangle, ink color.NRGBA) {
	draw.Draw(s.RGBA, r, image.NewUniform(ink), image.Point{}, draw.Over)
}

func (s mapImage) outline(r image.Rectangle, ink color.NRGBA) {
	s.fill(image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+1), ink)
	s.fill(image.Rect(r.Min.X, r.Max.Y, r.Max.X, r.Max.Y+1), ink)
	s.fill(image.Rect(r.Min.X, r.Min.Y, r.Min.X+1, r.Max.Y), ink)
	s.fill(image.Rect(r.Max.X, r.Min.Y, r.Max.X+1, r.Max.Y), ink)
}

func (s mapImage) line(from, to image.Point, jump bool) {
	d := to.Sub(from)
	steps := int(math.Hypot(float64(d.X), float64(d.Y))) + 1
	for i := range steps {
		p := from.Add(d.Mul(i).Div(steps))
		dot := (image.Rectangle{p, p}).Inset(-1)
		if !jump {
			s.fill(dot, routeInk)
		} else if i%10 < 4 {
			s.fill(dot, jumpInk)
		}
	}
}

func (s mapImage) text(at image.Point, text string) {
	for i, ink := range [...]color.NRGBA{paper, routeInk} { // a shadow, then the letters
		d := font.Drawer{Dst: s.RGBA, Src: image.NewUniform(ink), Face: basicfont.Face7x13, Dot: fixed.P(at.X+1-i, at.Y+1-i)}
		d.DrawString(text)
	}
}

func (s mapImage) legend() {
	s.fill(image.Rect(0, imageSide, imageSide, imageSide+legendHeight), paper)
	at := image.Pt(12, imageSide+9)
	for _, key := range []struct {
		ink  color.NRGBA
		text string
	}{{routeInk, "travel"}, {jumpInk, "jump"}, {stopInk, "stop, by first visit"}, {loadedInk, "loaded at the end"}} {
		s.fill(image.Rectangle{at, at.Add(image.Pt(10, 10))}, key.ink)
		s.text(at.Add(image.Pt(16, 10)), key.text)
		at.X += 44 + 7*len(key.text)
	}
	s.text(image.Pt(imageSide-160, at.Y+10), strconv.Itoa(int(imageSide/s.scale))+" units across")
}
