package ebitenview_test

import (
	"errors"
	"image/color"
	"math"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/atlas"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/world/tile"
)

// farStage is a red carpet that is loaded within about 600 units of the origin, and no farther.
func farStage(t *testing.T, options ebitenview.Options) *stage {
	source := land{[]tile.Patch{{Layer: &tile.Layer{Name: "ground", Grid: squares}, Cells: carpet(96, redTile)}}, newPictures()}
	kinds := []world.Kind{{Name: "Thing"}, {Name: "Hero", Scripts: []world.ScriptDef{atlas.Fog{Radius: 200}.Script()}}}
	s := openStage(t, world.Config{Source: source, Kinds: kinds, Levels: 1, ViewDistance: 1}, ebitenview.Options{})
	require.NoError(t, s.viewer.SetSight(300))
	options.Atlas = atlas.New(s.w, atlas.Options{Landmarks: []string{"Thing"}})
	s.view = ebitenview.New(s.w, options)
	s.settle()
	return s
}

// drawFar draws until the atlas has made its pictures.
func (s *stage) drawFar(draw func()) {
	for range 2 {
		s.screen.Clear()
		draw()
		require.NoError(s.t, s.w.Flush(s.t.Context()))
		s.settle()
	}
}

func TestUnloadedLandIsDrawnFromTheAtlasAndLoadedLandFadesIntoIt(t *testing.T) {
	var half ebiten.ColorScale
	half.Scale(.5, .5, .5, 1)
	s := farStage(t, ebitenview.Options{FarTint: half, Style: func(_ world.Item, s *ebitenview.Sprite) { s.Look.Tile = tileOf(greenTile) }})
	wide := world.Look{Tile: tileOf(blueTile), Bounds: world.Rect{}.Grow(48)}
	s.spawn(300, 0, wide)
	s.spawn(0, 0, wide)
	s.spawn(1200, 0, wide)
	for zoom, want := range map[float64]color.RGBA{1. / 2: green, math.Sqrt(1. / 8): {0, 128, 128, 255}, 1. / 4: blue} {
		s.look(300, 0, zoom)
		s.drawFar(func() { s.draw() })
		s.expect(300, 0, want)
	}
	s.look(600, 0, 1./16)
	s.drawFar(func() { s.drawOnce() })
	s.expect(0, 0, green) // it is Active
	s.expect(100, 100, red)
	s.expect(1200, 0, color.RGBA{0, 0, 128, 255})
	for _, y := range []float64{-900, 0, 900} {
		s.expect(1000, y, color.RGBA{128, 0, 0, 255})
	}
	s.expect(1600, 0, nothing)
}

func TestALayerThatTheStyleHidesIsNotOnTheMap(t *testing.T) {
	hide := false
	s := farStage(t, ebitenview.Options{StyleLayer: func(_ *tile.Layer, s *ebitenview.LayerStyle) { s.Hidden = hide }})
	s.draw()
	for _, want := range []color.RGBA{red, nothing} {
		s.look(1200, 0, 1./4)
		s.drawFar(func() { s.drawOnce() })
		s.expect(1200, 0, want)
		hide = true
	}
}

func TestTheMinimapShowsOnlyWhereThePlayerHasBeen(t *testing.T) {
	s := farStage(t, ebitenview.Options{})
	me, err := s.w.AddPlayer(t.Context(), "me", world.Spec{Kind: "Hero"})
	require.NoError(t, err)
	s.spawn(600, 600, world.Look{})
	for _, step := range []struct {
		x         float64
		want      color.RGBA
		landmarks int
	}{{0, color.RGBA{0x14, 0x12, 0x1c, 0xff}, 0}, {500, red, 1}, {0, red, 1}} {
		require.NoError(t, me.MoveTo(world.Pos{X: step.x, Y: step.x}))
		require.NoError(t, errors.Join(s.w.Update(), s.w.Update()))
		s.drawFar(func() { s.camera = s.view.DrawMinimap(s.screen, s.screen.Bounds(), me, 1./16) })
		s.expect(440, 440, step.want)
		s.expect(-64, -64, red)
		require.Len(t, s.view.DrawMap(s.screen, s.camera, me.Avatar()), step.landmarks)
	}
}
