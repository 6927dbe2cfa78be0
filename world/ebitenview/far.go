package ebitenview

import (
	"image"
	"maps"
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/atlas"
	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
	"github.com/hinterland/hinterland/world/internal/geom"
)

const (
	defaultFarZoom = 1. / 4
	// pageLife is how many frames a page's texture outlasts its last use.
	pageLife = 60
)

// farView draws an atlas's pictures.
type farView struct {
	atlas *atlas.Atlas
	own   bool // the View made it
	pages map[*image.RGBA]*pageTexture

	// In this frame, fade is how much of the loaded land the pictures cover, from 0 to 1.
	fade             float32
	pictures         []atlas.Picture
	loaded, unloaded []world.Rect
	// active are the sprites that are drawn over them.
	active []Sprite
}

type pageTexture struct {
	image *ebiten.Image
	used  int64 // the tick
}

// aimFar finds the pictures that a frame needs, and reports whether they hide all the loaded land.
func (v *View) aimFar(space string, area world.Rect, zoom float64) (hidesLand bool) {
	f := &v.far
	f.fade, f.pictures, f.active = 0, nil, f.active[:0]
	if v.options.Atlas == nil {
		return false
	}
	f.fade = float32(min(max(1-math.Log2(zoom/v.options.FarZoom), 0), 1))
	f.split(v.w, space, area)
	if f.fade == 0 && len(f.unloaded) == 0 {
		return false
	}
	f.pictures = v.pictures(space, area, min(zoom, 2*v.options.FarZoom))
	var covered float64
	for _, p := range f.pictures {
		if size := geom.Intersect(p.Shown, area).Size(); size.X > 0 && size.Y > 0 {
			covered += size.X * size.Y
		}
	}
	return f.fade == 1 && covered >= area.Size().X*area.Size().Y*(1-1e-9)
}

// pictures asks the atlas, which it makes if the game has given none, for what the View's styles show.
func (v *View) pictures(space string, area world.Rect, zoom float64) []atlas.Picture {
	f := &v.far
	if f.atlas == nil {
		f.atlas, f.own = atlas.New(v.w, atlas.Options{Tilesets: v.options.Tilesets}), true
	}
	if v.options.StyleLayer != nil {
		f.atlas.HideLayers(v.layers.hidden(v.w.TileLayers())...)
	}
	maps.DeleteFunc(f.pages, func(_ *image.RGBA, t *pageTexture) bool {
		old := ebiten.Tick()-t.used > pageLife
		if old {
			t.image.Deallocate()
		}
		return old
	})
	return f.atlas.Pictures(space, area, zoom)
}

// split cuts an area into the rectangles that are loaded and those that are not.
func (f *farView) split(w *world.World, space string, area world.Rect) {
	f.loaded, f.unloaded = f.loaded[:0], f.unloaded[:0]
	gap := func(x0, y0, x1, y1 float64) {
		if r := geom.Intersect(area, world.Rect{Min: world.Vec{X: x0, Y: y0}, Max: world.Vec{X: x1, Y: y1}}); !r.Empty() {
			f.unloaded = append(f.unloaded, r)
		}
	}
	last := world.Rect{Min: area.Min, Max: world.Vec{X: area.Max.X, Y: area.Min.Y}}
	for c := range w.Chunks(space, area) {
		b, sameRow := c.Bounds, len(f.loaded) > 0 && c.Bounds.Min.Y == last.Min.Y
		switch {
		case sameRow && b.Min.X == last.Max.X:
			f.loaded[len(f.loaded)-1].Max.X, last = b.Max.X, b
			continue
		case sameRow:
			gap(last.Max.X, b.Min.Y, b.Min.X, b.Max.Y)
		default:
			gap(last.Max.X, last.Min.Y, area.Max.X, last.Max.Y)
			gap(area.Min.X, last.Max.Y, area.Max.X, b.Min.Y)
			gap(area.Min.X, b.Min.Y, b.Min.X, b.Max.Y)
		}
		f.loaded, last = append(f.loaded, b), b
	}
	gap(last.Max.X, last.Min.Y, area.Max.X, last.Max.Y)
	gap(area.Min.X, last.Max.Y, area.Max.X, area.Max.Y)
}

// drawPictures draws the parts of some pictures that lie in some rectangles.
func (v *View) drawPictures(dst *ebiten.Image, m f64.Aff3, pictures []atlas.Picture, within []world.Rect, tint paint.Color) {
	v.batch.Begin(dst, ebiten.FilterNearest, ebiten.BlendSourceOver)
	for _, p := range pictures {
		scale := float64(p.Image.Rect.Dx()) / p.Bounds.Size().X
		toPixels := f64.Aff3{scale, 0, -p.Bounds.Min.X * scale, 0, scale, -p.Bounds.Min.Y * scale}
		for _, r := range within {
			if part := geom.Intersect(r, p.Shown); !part.Empty() {
				const inset = 1. / 256 // or rounding could sample beyond the texture
				v.batch.Quad(v.far.texture(p.Image), geom.Around(part, toPixels).Grow(-inset), part, m, tint)
			}
		}
	}
	v.batch.Flush()
}

func (f *farView) texture(page *image.RGBA) *ebiten.Image {
	if f.pages == nil {
		f.pages = make(map[*image.RGBA]*pageTexture)
	}
	t := f.pages[page]
	if t == nil {
		t = &pageTexture{image: ebiten.NewImageFromImage(page)}
		f.pages[page] = t
	}
	t.used = ebiten.Tick()
	return t.image
}

// drawFarOver fades the loaded land into the pictures, and draws what is going on there over them.
func (v *View) drawFarOver(dst *ebiten.Image, m f64.Aff3, own []Sprite) {
	f := &v.far
	if f.fade == 0 {
		return
	}
	v.drawPictures(dst, m, f.pictures, f.loaded, paint.White.Faded(1-f.fade))
	f.active = slices.DeleteFunc(append(f.active, own...), invisible)
	slices.SortStableFunc(f.active, compareSprites)
	v.drawSprites(dst, m, f.active)
}

func (f *farView) close() {
	for _, t := range f.pages {
		t.image.Deallocate()
	}
	f.pages = nil
	if f.own {
		f.atlas.Close()
		f.atlas, f.own = nil, false
	}
}
