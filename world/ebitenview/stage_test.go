package ebitenview_test

import (
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

var (
	nothing = color.RGBA{}
	red     = color.RGBA{255, 0, 0, 255}
	green   = color.RGBA{0, 255, 0, 255}
	blue    = color.RGBA{0, 0, 255, 255}
	white   = color.RGBA{255, 255, 255, 255}

	squares = tile.Grid{CellSize: world.Vec{X: 16, Y: 16}}
)

// The tiles of the test set.
const (
	redTile = iota
	greenTile
	blueTile
	whiteTile
	cornerTile // white, with a red top-left quarter and a green top-right one
	blinkTile  // red and then blue, for 6 ticks each
	redTower   // 40 by 400
	blueTower
	lostTile
)

func tileOf(index int32) worlditem.Tile { return worlditem.Tile{Set: "set", Index: index} }

func cell(col, row, index int32) tile.Cell {
	return tile.Cell{Col: col, Row: row, Fill: tile.Fill{Tile: tileOf(index)}}
}

// carpet fills the cells from -n to n.
func carpet(n, index int32) (cells []tile.Cell) {
	for row := -n; row < n; row++ {
		for col := -n; col < n; col++ {
			cells = append(cells, cell(col, row, index))
		}
	}
	return cells
}

type pictures map[int32]tile.Picture

// newPictures packs the tiles edge to edge, so that any bleeding shows.
func newPictures() pictures {
	sheet, set := image.NewRGBA(image.Rect(0, 0, 80, 416)), pictures{}
	fill := func(r image.Rectangle, c color.RGBA) tile.Picture {
		draw.Draw(sheet, r, image.NewUniform(c), image.Point{}, draw.Src)
		return tile.Picture{Sheet: sheet, Rect: r}
	}
	for i, c := range []color.RGBA{red, green, blue, white, white} {
		set[int32(i)] = fill(image.Rect(16*i, 0, 16*i+16, 16), c)
	}
	fill(image.Rect(64, 0, 72, 8), red)
	fill(image.Rect(72, 0, 80, 8), green)
	set[redTower], set[blueTower] = fill(image.Rect(0, 16, 40, 416), red), fill(image.Rect(40, 16, 80, 416), blue)
	set[blinkTile] = tile.Picture{Sheet: sheet, Rect: set[whiteTile].Rect, Frames: []tile.Frame{
		{Index: redTile, Duration: time.Second / 10}, {Index: blueTile, Duration: time.Second / 10},
	}}
	return set
}

func (p pictures) Props(int32) world.Props { return nil }

func (p pictures) Picture(index int32) (tile.Picture, error) {
	if picture, ok := p[index]; ok {
		return picture, nil
	}
	return tile.Picture{}, errors.New("open \x1b[2Jlost.png: no such file")
}

// land is a Source that cuts whole layers into chunks.
type land struct {
	layers []tile.Patch
	set    pictures
}

func (land) Describe(context.Context) (world.Info, error) { return world.Info{ID: "land"}, nil }
func (l land) Tileset(string) tile.Set                    { return l.set }

func (l land) Load(_ context.Context, req world.Request) (c world.Content, _ error) {
	if !req.TakesTiles() || req.Space != "" {
		return c, nil
	}
	for _, p := range l.layers {
		part := tile.Patch{Layer: p.Layer}
		for _, cell := range p.Cells {
			if req.Bounds.Contains(p.Layer.Grid.Center(cell.Col, cell.Row)) {
				part.Cells = append(part.Cells, cell)
			}
		}
		slices.SortStableFunc(part.Cells, p.Layer.Compare)
		c.Tiles = append(c.Tiles, part)
	}
	return c, nil
}

// stage is a world that is loaded around the origin, with a View and a screen.
type stage struct {
	t      testing.TB
	w      *world.World
	set    pictures
	viewer *world.Viewer
	view   *ebitenview.View
	screen *ebiten.Image
	camera ebitenview.Camera
}

func newStage(t testing.TB, options ebitenview.Options, layers ...tile.Patch) *stage {
	set := newPictures()
	s := openStage(t, world.Config{Source: land{layers, set}, Kinds: []world.Kind{{Name: "Thing"}}}, options)
	s.set = set
	return s
}

func openStage(t testing.TB, cfg world.Config, options ebitenview.Options) *stage {
	cfg.Synchronous, cfg.WorkBudget, cfg.Grace, cfg.Seed = true, 1<<20, -1, 1
	w, err := world.Open(cfg)
	require.NoError(t, err)
	s := &stage{t: t, w: w, view: ebitenview.New(w, options), screen: ebiten.NewImage(128, 128)}
	t.Cleanup(func() {
		s.view.Close()
		w.Abandon()
	})
	s.viewer, err = w.AddViewer("eye", world.Pos{})
	require.NoError(t, err)
	require.NoError(t, s.viewer.SetSight(1000))
	s.settle()
	s.look(0, 0, 1)
	return s
}

func (s *stage) settle() { require.NoError(s.t, s.w.Settle(s.t.Context())) }

func (s *stage) look(x, y, zoom float64) {
	s.camera = ebitenview.LookAt(world.Pos{X: x, Y: y}, zoom, s.screen.Bounds())
}

func (s *stage) spawn(x, y float64, look world.Look) world.Item {
	item, err := s.w.Spawn(world.Spec{Kind: "Thing", Pos: world.Pos{X: x, Y: y}, Look: &look})
	require.NoError(s.t, err)
	return item
}

func (s *stage) drawOnce(own ...ebitenview.Sprite) ebitenview.Stats {
	s.screen.Clear()
	s.view.Draw(s.screen, s.camera, own...)
	return s.view.Stats()
}

// draw draws until the picture is complete.
func (s *stage) draw(own ...ebitenview.Sprite) ebitenview.Stats {
	for range 200 {
		if stats := s.drawOnce(own...); stats.Pending == 0 {
			return stats
		}
	}
	require.FailNow(s.t, "the picture never became complete")
	return ebitenview.Stats{}
}

// expect checks the colour that was drawn at a point of the world.
func (s *stage) expect(x, y float64, want color.RGBA) {
	s.t.Helper()
	px, py := s.camera.ToScreen(world.Vec{X: x, Y: y})
	got := pixelsOf(s.t, s.screen).RGBAAt(int(px), int(py))
	require.True(s.t, alike(want, got), "at (%g, %g): want %v, got %v", x, y, want, got)
}

func alike(a, b color.RGBA) bool {
	near := func(x, y uint8) bool { return max(x, y)-min(x, y) <= 2 }
	return near(a.R, b.R) && near(a.G, b.G) && near(a.B, b.B) && near(a.A, b.A)
}

// box is the look of a 16-unit tile around its position.
func box(index, layer int32) world.Look {
	return world.Look{Tile: tileOf(index), Layer: layer, Bounds: worlditem.XYWH(-8, -8, 16, 16)}
}
