// Package ebitenview draws a streamed world with Ebitengine, through the game's
// own camera. A [View] draws tiles and items, and an [Overlay] shows what
// streaming is doing and why.
//
// Neither reads input or changes an item or a tile. Like the World, they belong
// to the game's goroutine.
package ebitenview

import (
	"cmp"
	"fmt"

	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/atlas"
	"github.com/hinterland/hinterland/world/ebitenview/internal/ground"
	"github.com/hinterland/hinterland/world/ebitenview/internal/label"
	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	defaultMaxSprites = 4000
	defaultPaintRate  = 10
)

// Options adjust a View. The zero value of every field is a sensible default.
type Options struct {
	// Tilesets are the game's own pictures, such as Sheets, by the name that a Tile has
	// as its Set. One takes the place of the Source's tileset of that name, in the picture only.
	Tilesets map[string]tile.Set
	// Style, if set, may change how each item in view is drawn, on every frame.
	// The Sprite starts with the item's position and look.
	Style func(item world.Item, s *Sprite)
	// StyleLayer, if set, may change how each tile layer is drawn, on every frame.
	// A change has the layer's ground painted again, at PaintRate. The layer is only to read.
	StyleLayer func(layer *tile.Layer, s *LayerStyle)
	// MaxSprites bounds the items drawn in a frame; past it, the smallest are
	// left out. The default is 4,000.
	MaxSprites int
	// PaintRate is how many squares of ground, 256 units wide, are painted into
	// the cache in a frame. The default is 10. At a zoom above a half, ground
	// that has no picture yet is painted at once.
	PaintRate int
	// Atlas, if set, shows the land that is not loaded, multiplied by FarTint. As the zoom falls from
	// twice FarZoom to FarZoom, the loaded land fades into it too, all but the Active items. The
	// default FarZoom is a quarter. The game closes the Atlas. Without one, maps use the View's own.
	Atlas   *atlas.Atlas
	FarZoom float64
	FarTint ebiten.ColorScale
	// Warn, if set, hears once of each tileset with a picture that cannot be
	// had. Such tiles are drawn chequered in magenta.
	Warn func(error)
}

// Stats describes a View after its last Draw.
type Stats struct {
	// Sprites were drawn, and Omitted items left out for Options.MaxSprites.
	Sprites, Omitted int
	// Images of ground are cached, each of 256 KiB.
	Images int
	// Painted counts the squares of ground painted since New.
	Painted int
	// Pending is 0 once the picture shows all the loaded ground as it is now.
	Pending int
}

// View draws a world's tiles and items. It caches the ground as images, which
// it repaints when tiles change and frees when they unload or leave the screen.
// Use one View for each camera. A tileset's image is read when it is first drawn.
type View struct {
	w       *world.World
	options Options
	library *paint.Library
	ground  *ground.Cache
	batch   paint.Batch
	picker  spritePicker
	sprites []Sprite
	bands   []ground.Band
	layers  layerStyles
	planes  []*plane // in drawing order
	extras  itemExtras
	far     farView
	fog     fogTextures
	// painted counts for the planes, which come and go.
	painted int
}

// New returns a View of w.
func New(w *world.World, options Options) *View {
	options.MaxSprites = cmp.Or(max(options.MaxSprites, 0), defaultMaxSprites)
	options.PaintRate = cmp.Or(max(options.PaintRate, 0), defaultPaintRate)
	options.FarZoom = cmp.Or(max(options.FarZoom, 0), defaultFarZoom)
	v := &View{w: w, options: options, far: farView{atlas: options.Atlas}, layers: layerStyles{restyle: options.StyleLayer, styled: map[*tile.Layer]*tile.Layer{}}}
	v.extras.texts = map[string]*label.Label{}
	v.library = paint.NewLibrary(v.tileset, options.Warn)
	v.ground = v.newGround(func(l *tile.Layer) bool { return l.Parallax == tile.Parallax{} })
	return v
}

func (v *View) tileset(name string) tile.Set {
	if text := v.extras.texts[name]; text != nil {
		return text
	}
	if own := v.options.Tilesets[name]; own != nil {
		return namedSet{own, name}
	}
	return v.w.Source().Tileset(name)
}

// namedSet says which of the game's tilesets an error is about.
type namedSet struct {
	tile.Set
	name string
}

func (s namedSet) Picture(index int32) (tile.Picture, error) {
	p, err := s.Set.Picture(index)
	if err != nil {
		err = fmt.Errorf("tileset %q: %w", s.name, err)
	}
	return p, err
}

// newGround returns a cache of the layers that it takes, once they are styled.
func (v *View) newGround(takes func(*tile.Layer) bool) *ground.Cache {
	return ground.New(v.w, v.library, func(l *tile.Layer) *tile.Layer {
		if l := v.layers.of(l); !l.Hidden && takes(l) {
			return l
		}
		return nil
	})
}

func (v *View) restyle(l *tile.Layer) {
	v.ground.Restyle(l)
	for _, p := range v.planes {
		p.ground.Restyle(l)
	}
}

// Draw draws what is loaded over dst, with any sprites of the game's own sorted
// in among the items. It leaves the background to the game; see world.Info.
//
// Tiles lie under the sprites whose layer equals their Order. Animations follow
// World.PlayTime; those of the ground stand still at a zoom below a half.
//
// A layer with a parallax shows another part of the world than the camera's. The
// View pins that part, and draws it once Updates have loaded it.
func (v *View) Draw(dst *ebiten.Image, camera Camera, own ...Sprite) {
	area, m := camera.Area(dst.Bounds()), affine(camera.GeoM)
	if area.Empty() {
		return
	}
	v.layers.refresh(v.restyle)
	hidesLand := v.aimFar(camera.Space, area, camera.Zoom())
	v.drawPictures(dst, m, v.far.pictures, v.far.unloaded, colorOf(v.options.FarTint))
	if hidesLand {
		v.collectSprites(camera, area, nil)
	} else {
		v.drawLoaded(dst, camera, area, own)
	}
	v.drawFarOver(dst, m, own)
	v.library.EndFrame()
}

func (v *View) drawLoaded(dst *ebiten.Image, camera Camera, area world.Rect, own []Sprite) {
	rate, m := v.options.PaintRate, affine(camera.GeoM)
	v.ground.Aim(camera.Space, area, camera.Zoom(), rate)
	v.updatePlanes(camera.Space, area)
	v.collectSprites(camera, area, own)
	for i, s := range v.sprites {
		if i == 0 || s.Look.Layer != v.sprites[i-1].Look.Layer {
			v.ground.Split(s.Look.Layer)
		}
	}
	v.ground.Paint(area.Center(), rate)
	for _, p := range v.planes {
		p.ground.Painted = 0
		p.ground.Aim(camera.Space, p.area, camera.Zoom()*geom.Zoom(p.toWorld), rate)
		p.ground.Paint(p.area.Center(), rate)
		v.painted += p.ground.Painted
	}

	sprites := v.sprites
	v.bands = v.ground.Bands(v.bands[:0])
	for _, band := range v.bands {
		n := 0
		for n < len(sprites) && ground.Band(sprites[n].Look.Layer) <= band {
			n++
		}
		v.drawSprites(dst, m, sprites[:n])
		v.ground.Draw(dst, band, m)
		sprites = sprites[n:]
	}
	v.drawSprites(dst, m, sprites)
}

// DrawTile draws one tile as large as fits in the middle of a box of pixels, as for an inventory.
func (v *View) DrawTile(dst *ebiten.Image, t worlditem.Tile, box world.Rect) {
	if t.IsZero() {
		return
	}
	size := v.library.Picture(t).Box().Size()
	if t.Flip&worlditem.FlipDiagonal != 0 {
		size.X, size.Y = size.Y, size.X
	}
	scale, middle := min(box.Size().X/size.X, box.Size().Y/size.Y), box.Center()
	look := world.Look{Tile: t, Bounds: worlditem.XYWH(-size.X/2, -size.Y/2, size.X, size.Y)}
	v.drawSprites(dst, f64.Aff3{scale, 0, middle.X, 0, scale, middle.Y}, []Sprite{{Look: look}})
}

// Stats returns the figures as they stand.
func (v *View) Stats() Stats {
	s := Stats{
		Sprites: len(v.sprites) - len(v.planes), Omitted: v.picker.omitted,
		Images: v.ground.Images(), Painted: v.ground.Painted + v.painted, Pending: v.ground.Pending,
	}
	for _, p := range v.planes {
		s.Images, s.Pending = s.Images+p.ground.Images(), s.Pending+p.ground.Pending
	}
	return s
}

// Close frees the View's images now, rather than when it is collected, and releases what it has pinned.
func (v *View) Close() {
	for _, p := range v.planes {
		p.close()
	}
	v.planes, v.sprites = nil, nil
	v.ground.Clear()
	v.far.close()
	for i := range v.fog {
		v.fog[i].free()
	}
	v.library.Close()
	v.batch.Close()
}
