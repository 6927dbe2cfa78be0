package ebitenview_test

import (
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/worlditem"
)

func TestItemsLieBetweenTileLayers(t *testing.T) {
	s := newStage(t, ebitenview.Options{}, layer("ground", 1, carpet(4, greenTile)...), layer("roof", 3, cell(0, 0, redTile)))
	require.Equal(t, 4, s.draw().Images, "layers with nothing between them share an image")
	s.spawn(0, 0, box(blueTile, 1))
	s.spawn(16, 16, box(whiteTile, 3))
	s.spawn(-32, 0, box(whiteTile, 0))
	require.Equal(t, 5, s.drawOnce().Images)
	s.expect(-4, -4, blue)
	s.expect(4, 4, red)
	s.expect(12, 12, white)
	s.expect(-32, 0, green)
}

func TestItemsAreRotatedAndFaded(t *testing.T) {
	s := newStage(t, ebitenview.Options{})
	turned, faded := box(cornerTile, 0), box(blueTile, 0)
	turned.Rotation, faded.Fade = math.Pi/2, 0.5
	s.spawn(0, 0, turned)
	s.spawn(32, 0, faded)
	s.draw()
	s.expect(4, -4, red)
	s.expect(4, 4, green)
	s.expect(32, 0, color.RGBA{0, 0, 128, 128})
}

func TestStyleChangesHowAnItemIsDrawn(t *testing.T) {
	var hidden, moved, custom world.Item
	var s *stage
	s = newStage(t, ebitenview.Options{Style: func(item world.Item, sprite *ebitenview.Sprite) {
		switch item {
		case hidden:
			sprite.Hidden = true
		case moved:
			sprite.Pos.Y, sprite.Look.Layer = 4, 2
			sprite.Tint.Scale(0, 1, 0, 1)
		case custom:
			sprite.Draw = func(dst *ebiten.Image) { s.view.DrawTile(dst, tileOf(redTile), worlditem.XYWH(56, 0, 16, 128)) }
		}
	}})
	hidden, moved, custom = s.spawn(-32, 0, box(whiteTile, 0)), s.spawn(8, 40, box(whiteTile, 0)), s.spawn(0, 0, world.Look{Layer: 1})
	require.Equal(t, 2, s.draw().Sprites)
	s.expect(-32, 0, nothing)
	s.expect(8, 40, nothing)
	s.expect(-4, 0, red)
	s.expect(4, 0, green)
	s.expect(-4, 12, nothing)
}

func TestTheGamesOwnSpritesAreSortedAmongItems(t *testing.T) {
	s := newStage(t, ebitenview.Options{})
	s.spawn(0, -6, box(redTile, 0))
	s.spawn(0, 10, box(blueTile, 0))
	s.draw(ebitenview.Sprite{Look: box(greenTile, 0)})
	s.expect(0, -4, green)
	s.expect(0, 4, blue)
}

func TestACrowdIsThinnedSmallestFirstAndSteadily(t *testing.T) {
	drawn := map[world.Item]int{}
	s := newStage(t, ebitenview.Options{MaxSprites: 10, Style: func(item world.Item, _ *ebitenview.Sprite) { drawn[item]++ }})
	s.look(600, 0, 1)
	for i := range 100 {
		s.spawn(550+float64(i), 0, box(redTile, 0))
	}
	large := s.spawn(600, 30, world.Look{Tile: tileOf(blueTile), Bounds: worlditem.XYWH(0, 0, 30, 30)})
	for range 50 {
		stats := s.drawOnce()
		require.Equal(t, [2]int{10, 91}, [2]int{stats.Sprites, stats.Omitted})
	}
	require.Len(t, drawn, 10)
	require.Equal(t, 50, drawn[large])

	require.NoError(t, large.Destroy())
	s.drawOnce()
	require.Equal(t, 50, drawn[large])

	newcomer := s.spawn(600, -30, world.Look{Tile: tileOf(blueTile), Bounds: worlditem.XYWH(0, 0, 60, 60)})
	for range 25 {
		s.drawOnce()
	}
	require.Positive(t, drawn[newcomer])
	require.Equal(t, 91, s.view.Stats().Omitted)

	s.look(555, 0, 100) // close in, the crowd is searched at once
	require.Equal(t, 10, s.drawOnce().Sprites)
	require.Equal(t, 4, s.view.Stats().Omitted)
}

func TestDrawingKeepsInsideASubImage(t *testing.T) {
	s := newStage(t, ebitenview.Options{}, layer("ground", 0, carpet(8, greenTile)...))
	half := s.screen.SubImage(image.Rect(64, 0, 128, 128)).(*ebiten.Image)
	s.spawn(0, 0, box(redTile, 0))
	s.view.Draw(half, ebitenview.LookAt(world.Pos{}, 1, half.Bounds()))
	s.expect(-8, 0, nothing)
	s.expect(8, 0, green)
	s.expect(32, 0, red)
}

func TestCameraMapsPixelsToTheWorldAndBack(t *testing.T) {
	screen := image.Rect(0, 0, 800, 600)
	camera := ebitenview.LookAt(world.Pos{Space: "cellar", X: 100, Y: -50}, 2, screen)
	require.Equal(t, world.Pos{Space: "cellar", X: 110, Y: -50}, camera.ToWorld(420, 300))
	require.Equal(t, worlditem.XYWH(-100, -200, 400, 300), camera.Area(screen))
	require.Equal(t, [2]float64{2, 250}, [2]float64{camera.Zoom(), camera.Sight(screen)})
}

func TestAnAbsurdCameraDrawsNothingAndReturns(t *testing.T) {
	s := newStage(t, ebitenview.Options{}, layer("ground", 0, cell(0, 0, redTile)))
	overlay := ebitenview.NewOverlay(s.w)
	defer overlay.Close()
	for _, zoom := range []float64{0, math.NaN(), math.Inf(1), 1e-300, 1e-12} {
		s.look(0, 0, zoom)
		require.Zero(t, s.draw().Images, "zoom %g", zoom)
		overlay.Draw(s.screen, s.camera)
	}
	for _, zoom := range []float64{1e-9, 1e9, -1} {
		s.look(8, 8, zoom)
		require.Equal(t, 1, s.draw().Images, "zoom %g", zoom)
		overlay.Draw(s.screen, s.camera)
	}
}
