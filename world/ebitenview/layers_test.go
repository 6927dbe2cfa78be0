package ebitenview_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/compose"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/world/internal/mapfile/maptest"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/world/tiled"
	"github.com/hinterland/hinterland/worlditem"
)

func TestAGameHidesTintsAndReordersLayers(t *testing.T) {
	var style func(*ebitenview.LayerStyle)
	s := newStage(t, ebitenview.Options{StyleLayer: func(l *tile.Layer, s *ebitenview.LayerStyle) {
		if l.Name == "collision" && style != nil {
			style(s)
		}
	}}, layer("ground", -2, carpet(2, greenTile)...), layer("collision", -1, carpet(1, whiteTile)...))
	hero := ebitenview.Sprite{Pos: world.Vec{X: 8, Y: 8}, Look: box(blueTile, 0)}
	for _, step := range []struct {
		style          func(*ebitenview.LayerStyle)
		beside, atHero color.RGBA
	}{
		{nil, white, blue},
		{func(s *ebitenview.LayerStyle) { s.Hidden = true }, green, blue},
		{func(s *ebitenview.LayerStyle) { s.Order, s.Tint = 1, color.NRGBA{255, 0, 0, 255} }, red, red},
		{func(s *ebitenview.LayerStyle) { s.Order = -3 }, green, blue},
		{func(s *ebitenview.LayerStyle) { s.Fade = 0.5 }, color.RGBA{128, 255, 128, 255}, blue},
		{nil, white, blue},
	} {
		style = step.style
		s.draw(hero)
		fill, _ := s.w.TileAt("collision", world.Pos{})
		require.Equal(t, tileOf(whiteTile), fill.Tile)
		s.expect(-8, -8, step.beside)
		s.expect(8, 8, step.atHero)
	}
	painted := s.draw(hero).Painted
	require.Equal(t, painted, s.draw(hero).Painted, "a style that stays the same repaints nothing")
}

func TestALargeTileIsDrawnFarFromItsChunk(t *testing.T) {
	s := newStage(t, ebitenview.Options{}, layer("ground", 0, cell(-60, 0, lostTile+1)))
	wide := s.set[redTile]
	wide.Size = world.Vec{X: 1000, Y: 16}
	wide.Pieces = []tile.Piece{{From: worlditem.XYWH(0, 0, 16, 16), To: world.Rect{Max: wide.Size}}}
	s.set[lostTile+1] = wide
	s.draw()
	s.expect(36, 8, red)
	s.expect(44, 8, nothing)
}

func TestAnAnimationStopsOnAFrameOfNoDuration(t *testing.T) {
	s := newStage(t, ebitenview.Options{}, layer("ground", 0, cell(0, 0, blinkTile), cell(1, 0, cornerTile)))
	animate := func(index int32, frames ...tile.Frame) {
		p := s.set[index]
		p.Frames = frames
		s.set[index] = p
	}
	animate(blinkTile, tile.Frame{Index: redTile, Duration: time.Second / 10}, tile.Frame{Index: greenTile}, tile.Frame{Index: blueTile, Duration: time.Second})
	animate(cornerTile, tile.Frame{Index: blueTile}, tile.Frame{Index: redTile})
	for _, want := range []color.RGBA{red, green, green, green} {
		s.draw()
		s.expect(8, 8, want)
		s.expect(24, 12, blue)
		for range 7 {
			require.NoError(t, s.w.Update())
		}
	}
}

// tiledMap is 8,000 pixels wide. Its tileset and sheet.png start with the red, green, blue and white tiles.
func tiledMap(t *testing.T, attrs, body string) world.Source {
	var sheet bytes.Buffer
	require.NoError(t, png.Encode(&sheet, newPictures()[0].Sheet.(*image.RGBA).SubImage(image.Rect(0, 0, 64, 16))))
	text := fmt.Sprintf(`<map width="500" height="4" tilewidth="16" tileheight="16" %s>
		<tileset firstgid="1" name="t" tilewidth="16" tileheight="16"><image source="sheet.png"/></tileset>%s</map>`, attrs, body)
	return tiled.Source(maptest.Files{"m.tmx": text, "sheet.png": sheet.String()}.FS(), "m.tmx")
}

// visit moves the viewer and the camera, and draws once what the View has pinned is loaded.
func (s *stage) visit(x, y float64) {
	require.NoError(s.t, s.viewer.SetSight(100))
	require.NoError(s.t, s.viewer.MoveTo(world.Pos{X: x, Y: y}))
	s.look(x, y, 1)
	for range 2 {
		s.settle()
		s.draw()
	}
}

func TestParallaxShowsWhatNoViewerIsNear(t *testing.T) {
	// With the camera at 6,000, half the way from the origin at 400 is 3,200.
	src := tiledMap(t, `parallaxoriginx="400" parallaxoriginy="8"`, `
		<imagelayer name="sky" parallaxx="0" offsety="32" repeatx="1"><image source="sheet.png"/></imagelayer>
		<group parallaxx="0.5"><layer name="hills" x="200" width="2" height="1"><data encoding="csv">1,1</data></layer>
			<objectgroup name="trees"><object id="1" gid="3" x="3168" y="16"/></objectgroup></group>
		<layer name="wall" x="376" width="1" height="1"><data encoding="csv">2</data></layer>`)
	for _, at := range []world.Pos{{}, {X: -9000, Y: 512}} {
		s := openStage(t, world.Config{Source: compose.Over(nil, compose.Place{Name: "p", Source: src, At: at})}, ebitenview.Options{})
		s.visit(at.X+6000, at.Y+8)
		far := s.w.ChunkAt(at.Add(3200, 0), 0)
		require.True(t, s.w.LoadState(far).Usable())
		require.Equal(t, 1, s.view.Stats().Sprites)
		for x, want := range map[float64]color.RGBA{5976: blue, 5992: nothing, 6008: red, 6024: green} {
			s.expect(at.X+x, at.Y+8, want)
		}
		s.expect(at.X+6008, at.Y+40, green) // 408 of the sky

		s.visit(at.X+6032, at.Y+8)
		for x, want := range map[float64]color.RGBA{5992: blue, 6008: nothing, 6024: green, 6040: red} {
			s.expect(at.X+x, at.Y+8, want)
		}
		s.expect(at.X+6040, at.Y+40, green)

		s.view.Close()
		s.settle()
		require.False(t, s.w.LoadState(far).Usable(), "closing the View releases its pins")
	}
}

func TestALayerThatShrinksIsScaledAboutItsOrigin(t *testing.T) {
	far := layer("far", 0, cell(4, 0, redTile))
	far.Layer.Parallax = tile.Parallax{Follow: world.Vec{X: 0.5, Y: 0.5}, Shrink: 0.5}
	s := newStage(t, ebitenview.Options{}, far)
	s.visit(20, 0)
	for x, want := range map[float64]color.RGBA{40: nothing, 43: red, 48: red, 52: nothing} {
		s.expect(x, 4, want)
	}
}

func TestObjectsHaveTheirLayersTint(t *testing.T) {
	src := tiledMap(t, "", `<group tintcolor="#ffff00"><objectgroup tintcolor="#00ffff"><object id="1" gid="4" y="16"/></objectgroup></group>`)
	s := openStage(t, world.Config{Source: src}, ebitenview.Options{})
	s.draw(ebitenview.Sprite{Pos: world.Vec{X: -8, Y: 8}, Look: world.Look{Tile: world.Tile{Set: "m#t", Index: whiteTile}, Bounds: box(0, 0).Bounds}})
	s.expect(8, 8, green)
	s.expect(-8, 8, white)
}

// inkOf draws a text object of 120 by 60 pixels, and returns the box around its red pixels.
func inkOf(t *testing.T, attrs, text string) (ink image.Rectangle) {
	object := `<objectgroup><object id="1" x="-64" y="-64" width="120" height="60"><text color="#ff0000" %s>%s</text></object></objectgroup>`
	s := openStage(t, world.Config{Source: tiledMap(t, "", fmt.Sprintf(object, attrs, text))}, ebitenview.Options{})
	s.draw()
	pixels := pixelsOf(t, s.screen)
	for i, p := range slices.Collect(slices.Chunk(pixels.Pix, 4)) {
		if p[0] > 128 && p[1] == 0 {
			ink = ink.Union(image.Rect(i%128, i/128, i%128+1, i/128+1))
		}
	}
	return ink
}

func TestTextObjectsAreDrawnInTheirBoxes(t *testing.T) {
	plain := inkOf(t, "", "HH HH")
	require.True(t, plain.In(image.Rect(0, 0, 60, 20)) && plain.Dx() > 40, "%v", plain)
	moved := inkOf(t, `halign="right" valign="bottom"`, "HH HH")
	require.True(t, moved.In(image.Rect(60, 40, 120, 60)) && moved.Size() == plain.Size(), "%v", moved)
	require.InDelta(t, 2*plain.Dy(), inkOf(t, `pixelsize="32"`, "HH HH").Dy(), 2)
	require.Greater(t, inkOf(t, `underline="1"`, "HH HH").Max.Y, plain.Max.Y)
	require.Equal(t, plain.Dy(), inkOf(t, "", "HH HH HH HH HH HH").Dy())
	require.Greater(t, inkOf(t, `wrap="1"`, "HH HH HH HH HH HH").Dy(), 2*plain.Dy())
	require.True(t, inkOf(t, `pixelsize="1e9" italic="1" bold="1"`, "HH").In(image.Rect(0, 0, 120, 60)))
}
