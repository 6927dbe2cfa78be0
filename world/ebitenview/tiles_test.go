package ebitenview_test

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

func layer(name string, order int32, cells ...tile.Cell) tile.Patch {
	return tile.Patch{Layer: &tile.Layer{Name: name, Order: order, Grid: squares}, Cells: cells}
}

func TestNoSeamShowsAtAnyZoomOrAngle(t *testing.T) {
	// Half-transparent ground shows an overlap as well as a gap.
	ground := layer("ground", 0, carpet(40, greenTile)...)
	ground.Layer.Fade = 0.5
	s, dice := newStage(t, ebitenview.Options{}, ground), rand.New(rand.NewPCG(1, 1))
	for i := range 40 {
		zoom := 0.17 * math.Pow(1.1, float64(i))
		s.camera.GeoM.Reset()
		s.camera.GeoM.Scale(zoom, zoom)
		s.camera.GeoM.Rotate(float64(i%2) * dice.Float64() * math.Pi)
		s.camera.GeoM.Translate(64+dice.Float64(), 64+float64(i%3)/2)
		s.draw()
		pixels := pixelsOf(t, s.screen)
		for n := range 128 * 128 {
			if got := pixels.RGBAAt(n%128, n/128); !alike(color.RGBA{0, 128, 0, 128}, got) {
				t.Fatalf("at zoom %g, pixel (%d, %d) is %v", zoom, n%128, n/128, got)
			}
		}
	}
}

func TestTilesAreFlippedTintedAndFaded(t *testing.T) {
	flipped := func(col int32, flip worlditem.Flip) tile.Cell {
		c := cell(col, 0, cornerTile)
		c.Tile.Flip = flip
		return c
	}
	faded := cell(1, 1, whiteTile)
	faded.Fade = 0.5
	tinted, hidden := layer("tinted", 1, cell(0, 1, whiteTile), faded), layer("hidden", 2, cell(0, 0, blueTile))
	tinted.Layer.Tint, hidden.Layer.Hidden = color.NRGBA{255, 0, 255, 255}, true
	s := newStage(t, ebitenview.Options{}, tinted, hidden,
		layer("flips", 0, flipped(0, 0), flipped(1, worlditem.FlipX), flipped(2, worlditem.FlipY), flipped(3, worlditem.FlipDiagonal)))
	s.draw()
	s.expect(4, 4, red)
	s.expect(16+12, 4, red)
	s.expect(32+4, 12, red)
	s.expect(48+4, 12, green)
	s.expect(8, 24, color.RGBA{255, 0, 255, 255})
	s.expect(24, 24, color.RGBA{128, 0, 128, 128})
}

func TestCellsWithOnlyAValueTakeThePalettesColour(t *testing.T) {
	diamonds := &tile.Layer{
		Name: "walls", Grid: tile.Grid{CellSize: world.Vec{X: 32, Y: 16}, Layout: tile.Isometric},
		Palette: map[int32]color.NRGBA{1: color.NRGBA(blue)},
	}
	s := newStage(t, ebitenview.Options{}, tile.Patch{Layer: diamonds, Cells: []tile.Cell{
		{Fill: tile.Fill{Value: 1}}, {Col: 1, Fill: tile.Fill{Value: 2}},
	}})
	s.draw()
	s.expect(16, 8, blue)
	s.expect(2, 2, nothing)
	s.expect(32, 16, nothing)
}

func TestTallTilesOverlapInTheLayersOrderAcrossChunks(t *testing.T) {
	// The red tower stands in a later chunk than the blue, and a row behind it.
	towers := layer("towers", 0, cell(0, 20, redTower), cell(-1, 21, blueTower))
	towers.Layer.Sweep = tile.RightDown
	s := newStage(t, ebitenview.Options{}, towers)
	s.look(0, -60, 2) // two chunks above where they stand
	s.draw()
	s.expect(10, -40, blue)
	s.expect(30, -40, red)
	s.expect(10, -56, red)
	s.expect(10, -70, nothing)

	require.NoError(t, s.w.SetTile("towers", world.Pos{X: 8, Y: 328}, tile.Fill{}))
	s.draw()
	s.expect(10, -40, blue)
	s.expect(30, -40, nothing)
}

func TestAnimatedTilesFollowPlayTimeAndStayUnderHigherLayers(t *testing.T) {
	cover := cell(0, 0, greenTile)
	cover.OffsetX = 8
	s := newStage(t, ebitenview.Options{}, layer("water", 0, cell(0, 0, blinkTile)), layer("cover", 1, cover))
	s.spawn(-20, -20, box(blinkTile, 5))
	painted := s.draw().Painted
	for _, want := range []color.RGBA{red, blue, red} {
		require.Equal(t, painted, s.draw().Painted)
		s.expect(4, 8, want)
		s.expect(-20, -20, want)
		s.expect(12, 8, green)
		s.expect(20, 8, green)
		for range 7 {
			require.NoError(t, s.w.Update())
		}
	}
}

func TestGroundIsPaintedOnceUntilItsTilesChange(t *testing.T) {
	for _, zoom := range []float64{1, 0.25} {
		s := newStage(t, ebitenview.Options{}, layer("ground", 0, carpet(16, greenTile)...))
		s.look(0, 0, zoom)
		require.Equal(t, 4, s.draw().Painted)
		s.look(3, 3, zoom*0.95)
		require.Equal(t, 4, s.draw().Painted)

		require.NoError(t, s.w.SetTile("ground", world.Pos{X: 24, Y: 24}, tile.Fill{Tile: tileOf(redTile)}))
		require.NoError(t, s.w.SetTile("ground", world.Pos{X: 56, Y: 24}, tile.Fill{}))
		require.Equal(t, 5, s.draw().Painted)
		s.expect(24, 24, red)
		s.expect(56, 24, nothing)
		s.expect(-24, 24, green)
	}
}

func TestImagesAreFreedWhenTheirChunksUnload(t *testing.T) {
	for name, cameraX := range map[string]float64{"in view": 0, "out of view": 5000} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, ebitenview.Options{}, layer("ground", 0, carpet(16, greenTile)...))
			require.Equal(t, 4, s.draw().Images)
			require.NoError(t, s.viewer.MoveTo(world.Pos{X: 1e5}))
			s.settle()
			s.look(cameraX, 0, 1)
			require.Zero(t, s.draw().Images)

			require.NoError(t, s.viewer.MoveTo(world.Pos{}))
			s.settle()
			s.look(0, 0, 1)
			require.Equal(t, 4, s.draw().Images)
			s.expect(8, 8, green)
		})
	}
}

func TestImagesAreFreedSoonAfterTheyLeaveTheScreen(t *testing.T) {
	s := newStage(t, ebitenview.Options{}, layer("ground", 0, carpet(16, greenTile)...))
	s.draw()
	s.look(800, 0, 1)
	require.Equal(t, 4, s.draw().Images, "the camera may turn back")
	for range 130 {
		s.drawOnce()
	}
	require.Zero(t, s.view.Stats().Images)
}

func TestFarOutTheGroundIsPaintedAtThePaintRateIntoFewImages(t *testing.T) {
	s := newStage(t, ebitenview.Options{PaintRate: 3}, layer("ground", 0, carpet(48, greenTile)...))
	s.look(0, 0, 1.0/16)
	painted := 0
	for stats := s.drawOnce(); stats.Pending > 0; stats = s.drawOnce() {
		require.Equal(t, painted+3, stats.Painted)
		painted = stats.Painted
	}
	require.Equal(t, ebitenview.Stats{Images: 4, Painted: 36}, s.view.Stats())
	s.expect(700, -700, green)
}

func TestZoomingKeepsAPictureWhileItIsRepainted(t *testing.T) {
	s := newStage(t, ebitenview.Options{PaintRate: 1}, layer("ground", 0, carpet(16, greenTile)...))
	s.draw()
	for _, zoom := range []float64{0.4, 0.1, 1} {
		s.look(0, 0, zoom)
		require.Positive(t, s.drawOnce().Pending)
		for _, corner := range []world.Vec{{X: 40, Y: 40}, {X: -40, Y: 40}, {X: 40, Y: -40}, {X: -40, Y: -40}} {
			s.expect(corner.X, corner.Y, green)
		}
	}
}

// Whatever the cache has been through, it ends up showing what a new one would.
func TestTheCachedPictureEqualsAFreshOne(t *testing.T) {
	dice := rand.New(rand.NewPCG(2, 2))
	s := newStage(t, ebitenview.Options{PaintRate: 2}, layer("ground", 0, carpet(20, cornerTile)...), layer("towers", 4))
	spot := func() world.Pos { return world.Pos{X: dice.Float64()*700 - 350, Y: dice.Float64()*700 - 350} }
	for step := range 150 {
		at := spot()
		switch dice.IntN(5) {
		case 0, 1:
			if s.w.TilesLoaded("", worlditem.XYWH(at.X-32, at.Y-32, 64, 64)) {
				require.NoError(t, s.w.SetTile("towers", at, tile.Fill{Tile: tileOf(blinkTile + dice.Int32N(3))}))
			}
		case 2:
			require.NoError(t, s.viewer.MoveTo(at.Add(float64(dice.IntN(3))*800, 0)))
			s.settle()
		case 3:
			s.spawn(at.X, at.Y, box(greenTile, dice.Int32N(6)))
		default:
			s.look(at.X, at.Y, []float64{2, 1.3, 0.3, 0.15}[dice.IntN(4)])
		}
		require.NoError(t, s.w.Update())
		s.drawOnce()
		if step%10 == 9 {
			s.draw()
			cached, old := pixelsOf(t, s.screen), s.view
			s.view = ebitenview.New(s.w, ebitenview.Options{})
			s.draw()
			fresh := pixelsOf(t, s.screen)
			for n := range 128 * 128 {
				require.True(t, alike(fresh.RGBAAt(n%128, n/128), cached.RGBAAt(n%128, n/128)), "step %d, pixel %d", step, n)
			}
			s.view.Close()
			s.view = old
		}
	}
}

func TestAMissingPictureIsChequeredAndReportedOnceAsPlainText(t *testing.T) {
	var warnings []string
	s := newStage(t, ebitenview.Options{Warn: func(err error) { warnings = append(warnings, err.Error()) }},
		layer("ground", 0, cell(0, 0, lostTile), cell(1, 0, lostTile+1)))
	s.draw()
	require.Equal(t, []string{`draw a tile: open \x1b[2Jlost.png: no such file`}, warnings)
	s.expect(4, 4, color.RGBA{255, 0, 255, 255})
}

func TestPicturesComeFromPiecesAndFromSheetsTooLargeForTheGPU(t *testing.T) {
	s := newStage(t, ebitenview.Options{}, layer("ground", 0, cell(0, 0, 100), cell(1, 0, 101)))
	vast := image.NewRGBA(image.Rect(0, 0, 40000, 1))
	vast.Set(39999, 0, red)
	s.set[100] = tile.Picture{Sheet: vast, Rect: image.Rect(39999, 0, 40000, 1), Fit: tile.Stretch}
	s.set[101] = tile.Picture{Sheet: vast, Size: squares.CellSize, Pieces: []tile.Piece{
		{To: worlditem.XYWH(0, 0, 16, 16), Color: color.NRGBA(blue)},
		{From: worlditem.XYWH(0, 0, 40000, 1), To: worlditem.XYWH(0, 0, 16, 16)},
	}}
	s.draw()
	s.expect(8, 8, red)
	s.expect(24, 8, blue)
}

func TestGroundFarFromTheOriginIsExact(t *testing.T) {
	const col = 1 << 30
	s := newStage(t, ebitenview.Options{}, layer("ground", 0, cell(col, 0, cornerTile)))
	require.NoError(t, s.viewer.MoveTo(world.Pos{X: col * 16}))
	s.settle()
	s.look(col*16, 0, 3)
	s.draw()
	s.expect(col*16+7.5, 4, red)
	s.expect(col*16+8.5, 4, green)
}

func TestOnlyTheCamerasSpaceIsDrawn(t *testing.T) {
	s := newStage(t, ebitenview.Options{}, layer("ground", 0, cell(0, 0, redTile)))
	s.spawn(0, 0, box(blueTile, 1))
	s.draw()
	s.camera.Space = "cellar"
	require.Equal(t, ebitenview.Stats{Painted: 1}, s.draw())
}

func TestArtThatIsFinerThanItsCellsKeepsItsDetail(t *testing.T) {
	units := &tile.Layer{Name: "ground", Grid: tile.Grid{CellSize: world.Vec{X: 1, Y: 1}}}
	s := newStage(t, ebitenview.Options{}, tile.Patch{Layer: units, Cells: carpet(20, cornerTile)})
	fitted := s.set[cornerTile]
	fitted.Fit = tile.Stretch
	s.set[cornerTile] = fitted
	for _, zoom := range []float64{32, 4, 16} {
		s.look(0, 0, zoom)
		require.Equal(t, 4, s.draw().Images)
		s.expect(0.25, 0.25, red)
		s.expect(-0.25, -0.75, green)
		s.expect(0.25, 0.75, white)
	}
}
