package ebitenview

import (
	"cmp"
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview/internal/ground"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/tile"
)

const (
	// maxPlanes bounds the planes that are drawn at once.
	maxPlanes = 64
	// maxPinned bounds, in chunks, how far from its middle a plane is kept loaded.
	maxPinned = 8
)

// planeKey is what the layers of one plane share.
type planeKey struct {
	order    int32
	parallax tile.Parallax
}

func planeOf(l *tile.Layer) planeKey { return planeKey{l.Order, l.Parallax} }

// plane draws the layers that have one parallax and one order. These show a part
// of the world that may be far from every viewer, so it pins that part.
type plane struct {
	planeKey
	ground *ground.Cache
	bands  []ground.Band
	// toWorld takes its points to where they are drawn, and area is those in view.
	toWorld f64.Aff3
	area    world.Rect

	pin    *world.Pin
	space  string
	pinned world.Rect
}

// updatePlanes makes the planes those of the layers of the chunks in view, and aims each.
func (v *View) updatePlanes(space string, area world.Rect) {
	var wanted []planeKey
	for l := range v.ground.Layers(area) {
		l = v.layers.of(l)
		if !l.Hidden && l.Parallax != (tile.Parallax{}) && l.Parallax.Shrink < 1 && !slices.Contains(wanted, planeOf(l)) {
			wanted = append(wanted, planeOf(l))
		}
	}
	slices.SortFunc(wanted, comparePlanes)
	old := v.planes
	v.planes = nil
	for _, key := range wanted[:min(len(wanted), maxPlanes)] {
		var p *plane
		if i := slices.IndexFunc(old, func(p *plane) bool { return p.planeKey == key }); i >= 0 {
			p = old[i]
			old = slices.Delete(old, i, i+1)
		} else {
			p = &plane{planeKey: key, ground: v.newGround(func(l *tile.Layer) bool { return planeOf(l) == key })}
		}
		p.aim(v.w, space, area)
		v.planes = append(v.planes, p)
	}
	for _, p := range old {
		p.close()
	}
}

func comparePlanes(a, b planeKey) int {
	p, q := a.parallax, b.parallax
	return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(q.Follow.X, p.Follow.X), cmp.Compare(q.Follow.Y, p.Follow.Y),
		cmp.Compare(p.Origin.X, q.Origin.X), cmp.Compare(p.Origin.Y, q.Origin.Y), cmp.Compare(p.Shrink, q.Shrink))
}

// planeWith returns the first plane that has a parallax, or nil.
func (v *View) planeWith(parallax tile.Parallax) *plane {
	if i := slices.IndexFunc(v.planes, func(p *plane) bool { return p.parallax == parallax }); i >= 0 {
		return v.planes[i]
	}
	return nil
}

// aim finds the part of the plane that is in view, and has it loaded.
func (p *plane) aim(w *world.World, space string, view world.Rect) {
	m := p.parallax.At(view.Center())
	p.toWorld, p.area = m, geom.Around(view, f64.Aff3{1 / m[0], 0, -m[2] / m[0], 0, 1 / m[4], -m[5] / m[4]})
	if (world.Pos{X: p.area.Min.X, Y: p.area.Min.Y}).Check() != nil || (world.Pos{X: p.area.Max.X, Y: p.area.Max.Y}).Check() != nil {
		p.area = world.Rect{}
		return
	}
	// The margin is for what reaches in from outside, and for the camera's next move.
	size := w.ChunkSize()
	needed := geom.Intersect(p.area.Grow(size), world.Rect{}.Grow(maxPinned*size).Add(p.area.Center()))
	if space == p.space && p.pinned.Union(needed) == p.pinned {
		return
	}
	p.space, p.pinned = space, needed.Grow(size/2)
	pin, _ := w.PinArea(space, p.pinned, "a layer with parallax shows it") // it fails only at the edge of all space
	p.release()
	p.pin = pin
}

// sprite returns the plane's tiles as a sprite, under the others of its order.
func (p *plane) sprite(camera f64.Aff3) Sprite {
	return Sprite{Pos: world.Vec{Y: math.Inf(-1)}, Look: world.Look{Layer: p.order}, Draw: func(dst *ebiten.Image) {
		// Whole pixels keep the art crisp while the plane slides.
		m := geom.Then(p.toWorld, camera)
		m[2], m[5] = math.Round(m[2]), math.Round(m[5])
		p.bands = p.ground.Bands(p.bands[:0])
		for _, band := range p.bands {
			p.ground.Draw(dst, band, m)
		}
	}}
}

// place moves an item's sprite to where the plane shows it.
func (p *plane) place(s *Sprite) {
	scale := p.toWorld[0]
	s.Pos, s.Look.Bounds = geom.Apply(p.toWorld, s.Pos), geom.Around(s.Look.Bounds, f64.Aff3{scale, 0, 0, 0, scale, 0})
}

func (p *plane) release() {
	if p.pin != nil {
		p.pin.Release()
	}
}

func (p *plane) close() {
	p.release()
	p.ground.Clear()
}
