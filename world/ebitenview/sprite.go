package ebitenview

import (
	"cmp"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/worlditem"
)

// Sprite is one thing to draw: an item, or something of the game's own. Sprites
// are drawn by Look.Layer, and within a layer from top to bottom by Pos.
type Sprite struct {
	Pos  world.Vec
	Look world.Look
	// Tint multiplies the picture's colours. The zero Tint leaves them alone.
	Tint   ebiten.ColorScale
	Hidden bool
	// Draw, if set, is called in the sprite's turn, instead of drawing Look.Tile.
	Draw func(dst *ebiten.Image)
}

// collectSprites lists the frame's sprites in drawing order.
func (v *View) collectSprites(camera Camera, area world.Rect, own []Sprite) {
	clear(v.sprites)
	v.sprites = v.sprites[:0]
	zoom := camera.Zoom()
	for _, item := range v.picker.choose(v.w, camera.Space, area, v.options.MaxSprites) {
		if item.Live() && item.Pos().Space == camera.Space {
			v.addItem(item, nil, zoom)
		}
	}
	for _, p := range v.planes {
		if v.planeWith(p.parallax) != p {
			continue // the first has its items
		}
		for item := range v.w.Items(camera.Space, p.area) {
			if len(v.sprites) >= 2*v.options.MaxSprites {
				break
			}
			v.addItem(item, p, zoom)
		}
	}
	for _, p := range v.planes {
		v.sprites = append(v.sprites, p.sprite(affine(camera.GeoM)))
	}
	v.sprites = slices.DeleteFunc(append(v.sprites, own...), invisible)
	if !slices.IsSortedFunc(v.sprites, compareSprites) {
		slices.SortStableFunc(v.sprites, compareSprites)
	}
}

// addItem adds an item's sprite if it belongs on a plane, which is nil for those without a parallax.
func (v *View) addItem(item world.Item, on *plane, zoom float64) {
	extra := v.extras.of(item)
	if extra == nil && on != nil || extra != nil && v.planeWith(extra.Parallax) != on {
		return
	}
	v.sprites = append(v.sprites, Sprite{Pos: item.Pos().Vec(), Look: item.Look()})
	s := &v.sprites[len(v.sprites)-1]
	if extra != nil {
		extra.apply(s, zoom)
	}
	if on != nil {
		on.place(s)
	}
	if v.options.Style != nil {
		v.options.Style(item, s)
	}
	if v.far.fade > 0 && item.State() == worlditem.Active {
		v.far.active = append(v.far.active, *s)
	}
}

func invisible(s Sprite) bool {
	return s.Hidden || s.Draw == nil && (s.Look.Tile.IsZero() || s.Look.Fade >= 1)
}

func colorOf(c ebiten.ColorScale) paint.Color { return paint.Color{c.R(), c.G(), c.B(), c.A()} }

func compareSprites(a, b Sprite) int {
	return cmp.Or(cmp.Compare(a.Look.Layer, b.Look.Layer), cmp.Compare(a.Pos.Y, b.Pos.Y))
}

func (v *View) drawSprites(dst *ebiten.Image, m f64.Aff3, sprites []Sprite) {
	now := v.w.PlayTime()
	v.batch.Begin(dst, ebiten.FilterNearest, ebiten.BlendSourceOver)
	for i := range sprites {
		s := &sprites[i]
		if s.Draw != nil {
			v.batch.Flush()
			s.Draw(dst)
			v.batch.Begin(dst, ebiten.FilterNearest, ebiten.BlendSourceOver) // it may have called DrawTile
			continue
		}
		picture := v.library.Picture(s.Look.Tile).At(now)
		color := colorOf(s.Tint).Faded(s.Look.Fade)
		v.library.Draw(&v.batch, picture, geom.Then(picture.OnItem(&s.Look, s.Pos), m), color)
	}
	v.batch.Flush()
}
