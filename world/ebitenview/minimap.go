package ebitenview

import (
	"image"
	"image/color"
	"math"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/atlas"
	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
	"github.com/hinterland/hinterland/world/internal/geom"
)

var (
	fogColor   = paint.ColorOf(color.NRGBA{0x14, 0x12, 0x1c, 0xff})
	frameColor = paint.ColorOf(color.NRGBA{0xe8, 0xe0, 0xd0, 0xff})
	meColor    = paint.ColorOf(color.NRGBA{0xff, 0xd0, 0x40, 0xff})
	otherColor = paint.ColorOf(color.NRGBA{0x60, 0xc0, 0xff, 0xff})
)

// fogTexture is a Mask of a Fog, which is made again when that changes or the map moves off it.
type fogTexture struct {
	image    *ebiten.Image
	bounds   world.Rect
	of       world.ID
	space    string
	explored int
}

// DrawMap fills dst with a map from the atlas, and returns the landmarks that it shows, for the game to label.
// If avatar has an atlas.Fog, what that covers is dark. Pass the zero Item to show everything.
func (v *View) DrawMap(dst *ebiten.Image, camera Camera, avatar world.Item) (landmarks []atlas.Landmark) {
	area, m := camera.Area(dst.Bounds()), affine(camera.GeoM)
	if area.Empty() {
		return nil
	}
	v.batch.Begin(dst, ebiten.FilterNearest, ebiten.BlendSourceOver)
	v.batch.Fill(geom.RectOf(dst.Bounds()), geom.Identity, fogColor)
	v.batch.Fill(geom.RectOf(dst.Bounds()), geom.Identity, paint.ColorOf(v.w.Info().Background))
	pictures := v.pictures(camera.Space, area, camera.Zoom())
	v.drawPictures(dst, m, pictures, []world.Rect{area}, paint.White)
	fog, fogged := world.Get[atlas.Fog](avatar)
	if fogged {
		t := v.fog.update(avatar.ID(), &fog, camera.Space, area)
		v.batch.Begin(dst, ebiten.FilterLinear, ebiten.BlendSourceOver)
		v.batch.Quad(t.image, geom.RectOf(t.image.Bounds()), t.bounds, m, fogColor)
		v.batch.Flush()
	}
	for _, p := range pictures {
		for _, l := range p.Landmarks {
			if at := l.Pos.Vec(); p.Shown.Contains(at) && area.Contains(at) && (!fogged || fog.Seen(l.Pos)) {
				landmarks = append(landmarks, l)
			}
		}
	}
	return landmarks
}

// fogTextures are the last few, since a game may show a minimap and a map at once.
type fogTextures [4]fogTexture

func (ts *fogTextures) update(of world.ID, fog *atlas.Fog, space string, area world.Rect) *fogTexture {
	inner := area.Grow(max(fog.Cell, area.Size().X/256)) // the edge of a texture is blurred
	for i := range ts {
		t := &ts[i]
		if t.image != nil && t.of == of && t.space == space && t.explored == fog.Explored &&
			t.bounds.Union(inner) == t.bounds && t.bounds.Size().X < 2*inner.Size().X+4*fog.Cell {
			return t
		}
	}
	ts[len(ts)-1].free()
	copy(ts[1:], ts[:])
	mask, bounds := fog.Mask(space, inner.Grow(area.Size().X/8))
	ts[0] = fogTexture{ebiten.NewImageFromImage(mask), bounds, of, space, fog.Explored}
	return &ts[0]
}

func (t *fogTexture) free() {
	if t.image != nil {
		t.image.Deallocate()
	}
	*t = fogTexture{}
}

// DrawMinimap draws, in a box of dst, the land around a player at zoom pixels to a unit, with their
// fog of war, the landmarks and all the players. It returns its Camera, for the game's own marks.
func (v *View) DrawMinimap(dst *ebiten.Image, box image.Rectangle, me *world.Viewer, zoom float64) Camera {
	camera := LookAt(me.Pos(), zoom, box)
	if box = box.Intersect(dst.Bounds()); box.Empty() {
		return camera
	}
	dst = dst.SubImage(box).(*ebiten.Image)
	unit, frame := max(math.Round(float64(min(box.Dx(), box.Dy()))/160), 1), geom.RectOf(box)
	around := func(pos world.Pos, half float64) world.Rect {
		x, y := camera.ToScreen(pos.Vec())
		inside := frame.Grow(-half - unit) // those who are off the map are shown at its edge
		at := world.Vec{X: math.Round(min(max(x, inside.Min.X), inside.Max.X)), Y: math.Round(min(max(y, inside.Min.Y), inside.Max.Y))}
		return world.Rect{Min: at, Max: at}.Grow(half)
	}
	dot := func(pos world.Pos, c paint.Color) {
		v.batch.Begin(dst, ebiten.FilterNearest, ebiten.BlendSourceOver)
		v.batch.Fill(around(pos, 2*unit).Grow(unit), geom.Identity, fogColor)
		v.batch.Fill(around(pos, 2*unit), geom.Identity, c)
	}
	for _, l := range v.DrawMap(dst, camera, me.Avatar()) {
		if l.Look.Tile.IsZero() {
			dot(l.Pos, frameColor)
		} else {
			v.DrawTile(dst, l.Look.Tile, around(l.Pos, 8*unit))
		}
	}
	for _, p := range v.w.Players() {
		if p.Pos.Space == camera.Space && p.Avatar.ID() != me.Avatar().ID() {
			dot(p.Pos, otherColor)
		}
	}
	dot(me.Pos(), meColor)
	v.batch.Stroke(frame, geom.Identity, 2*unit, frameColor)
	v.batch.Flush()
	return camera
}
