package atlas_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/atlas"
	"github.com/hinterland/hinterland/world/internal/mapfile/maptest"
	"github.com/hinterland/hinterland/world/playtest"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/world/tiled"
	"github.com/hinterland/hinterland/worlditem"
)

var (
	green, blue, red = color.RGBA{0, 200, 0, 255}, color.RGBA{0, 0, 200, 255}, color.RGBA{200, 0, 0, 255}
	grass, water     = tile.Fill{Tile: world.Tile{Set: "paint", Index: 0}}, tile.Fill{Tile: world.Tile{Set: "paint", Index: 1}}
	roof             = world.Look{Tile: world.Tile{Set: "paint", Index: 2}, Bounds: worlditem.XYWH(-64, -64, 128, 128)}
	squares          = &tile.Layer{Name: "ground", Grid: tile.Grid{CellSize: world.Vec{X: 16, Y: 16}}}
)

// meadow is endless grass, with water west of x = 0, under the items of a Land.
type meadow struct {
	wt.Land
	layer *tile.Layer
}

type paints struct{}

func (paints) Props(int32) world.Props { return nil }

func (paints) Picture(index int32) (tile.Picture, error) {
	if index > 2 {
		return tile.Picture{}, errors.New("the picture is lost")
	}
	sheet := image.NewRGBA(image.Rect(0, 0, 16, 16))
	draw.Draw(sheet, sheet.Rect, image.NewUniform([]color.RGBA{green, blue, red}[index]), image.Point{}, draw.Src)
	return tile.Picture{Sheet: sheet, Rect: sheet.Rect}, nil
}

func (*meadow) Tileset(string) tile.Set { return paints{} }

func (m *meadow) Load(ctx context.Context, req world.Request) (world.Content, error) {
	c, err := m.Land.Load(ctx, req)
	if !req.TakesTiles() || req.Space != "" {
		return c, err
	}
	patch := tile.Patch{Layer: cmp.Or(m.layer, squares)}
	col, row := patch.Layer.Grid.CellAt(req.Bounds.Center())
	reach := int32(8)
	if m.layer != nil {
		reach = 20
	}
	for i := range 4 * reach * reach {
		cell := tile.Cell{Col: col - reach + i%(2*reach), Row: row - reach + i/(2*reach), Fill: grass}
		if m.layer != nil {
			cell.Fill = tile.Fill{Value: 1}
		} else if cell.Col < 0 {
			cell.Fill = water
		}
		patch.Cells = append(patch.Cells, cell)
	}
	c.Tiles = []tile.Patch{patch}
	return c, err
}

func config(land world.Source) world.Config {
	cfg := wt.Config(land)
	cfg.Kinds = append(cfg.Kinds, world.Kind{Name: "Hut", Look: roof}, world.Kind{Name: "Scout", Scripts: []world.ScriptDef{atlas.Fog{}.Script()}})
	return cfg
}

// colorAt renders a few pixels, and returns the one whose corner is at a position.
func colorAt(t testing.TB, a *atlas.Atlas, at world.Pos, zoom float64) color.RGBA {
	t.Helper()
	img, err := a.Render(t.Context(), at.Space, worlditem.XYWH(at.X, at.Y, 2/zoom, 2/zoom), zoom)
	require.NoError(t, err)
	return img.RGBAAt(0, 0)
}

func flood(t testing.TB, w *world.World, corner world.Pos) {
	var edit world.TileEdit
	for i := range 64 {
		edit.Cells = append(edit.Cells, tile.Edit{Layer: "ground", Pos: corner.Add(float64(i%8*16), float64(i/8*16)), Fill: water})
	}
	_, err := w.EditTiles(edit)
	require.NoError(t, err)
}

func TestUnloadedLandIsPaintedAtAnyZoomWithoutLoadingIt(t *testing.T) {
	w := wt.Open(t, config(new(meadow)))
	a := atlas.New(w.World, atlas.Options{})
	for _, zoom := range []float64{8, 1, 1. / 3, 1. / 16, 1e-6} {
		assert.Equal(t, green, colorAt(t, a, wt.At(2/zoom, 2/zoom), zoom), zoom)
		assert.Equal(t, blue, colorAt(t, a, wt.At(-4/zoom, 2/zoom), zoom), zoom)
	}
	assert.Zero(t, colorAt(t, a, world.Pos{Space: "void"}, 1))
	w.Rest()
	assert.Len(t, w.Heard(world.GroupLoaded), 1, "only the shared group")
	for _, zoom := range []float64{0, -1, math.NaN()} {
		assert.Empty(t, a.Pictures("", worlditem.XYWH(0, 0, 10, 10), zoom))
	}
	assert.Empty(t, a.Pictures("", worlditem.XYWH(math.NaN(), 0, 10, 10), 1))
	a.Pictures("", world.Rect{}.Grow(math.Inf(1)), math.Inf(1))
	assert.LessOrEqual(t, a.Stats().Pending, 400, "all of space is drawn coarsely")
}

func TestCellsOfEveryLayoutLeaveNoGaps(t *testing.T) {
	for _, layout := range []tile.Layout{tile.Isometric, tile.StaggeredRows} {
		layer := &tile.Layer{Name: "ground", Grid: tile.Grid{CellSize: world.Vec{X: 44, Y: 30}, Layout: layout}, Palette: map[int32]color.NRGBA{1: color.NRGBA(red)}}
		a := atlas.New(wt.Open(t, config(&meadow{layer: layer})).World, atlas.Options{})
		img, err := a.Render(t.Context(), "", worlditem.XYWH(-300, -300, 600, 600), 1./4)
		require.NoError(t, err)
		assert.Equal(t, bytes.Repeat([]byte{200, 0, 0, 255}, 150*150), img.Pix)
	}
}

func TestATownsHousesAndLandmarksFollowPlay(t *testing.T) {
	land, town := new(meadow), wt.At(9000, 9000)
	city := land.Add("City", "Millbrook", town)
	district := land.AddIn(wigroup.ChildKey(city, ""), "District", "Row", town)
	hut := land.AddIn(wigroup.ChildKey(district, ""), "Hut", "Hut", town.Add(100, 0))
	w := wt.Open(t, config(land))
	a := atlas.New(w.World, atlas.Options{Landmarks: []string{"City"}})
	require.Equal(t, red, colorAt(t, a, town.Add(100, 0), 1./8))
	pictures := a.Pictures("", worlditem.XYWH(town.X, town.Y, 1, 1), 1./8)
	assert.Equal(t, []atlas.Landmark{{ID: city, Kind: "City", Name: "Millbrook", Pos: town}}, pictures[0].Landmarks)

	v := w.Watch(town)
	require.NoError(t, w.Live(hut).Destroy())
	w.Make("Hut", wt.At(8190, 8190)) // over the corners of four pages
	v.Remove()
	w.Rest()
	assert.Equal(t, green, colorAt(t, a, town.Add(100, 0), 1./8))
	assert.Equal(t, red, colorAt(t, a, wt.At(8210, 8210), 1./8))
}

func TestAnEditIsNeverShownStaleAndCostsOneRead(t *testing.T) {
	w, at := wt.Open(t, config(new(meadow))), wt.At(5120, 5120)
	a, area := atlas.New(w.World, atlas.Options{}), worlditem.XYWH(at.X, at.Y, 64, 64)
	require.Equal(t, green, colorAt(t, a, at, 1./2))
	require.Equal(t, green, colorAt(t, a, at, 1./4))
	for range 3 { // the finer picture is no longer in use
		a.Pictures("", area, 1./4)
		w.Run(1)
	}
	reads := a.Stats().Reads
	flood(t, w.World, at)
	w.Rest()
	assert.Equal(t, blue, colorAt(t, a, at, 1./4))
	assert.Equal(t, reads+1, a.Stats().Reads)
	for _, p := range a.Pictures("", area, 1./2) {
		assert.Equal(t, blue, p.Image.RGBAAt(0, 0), "what stands in is not out of date")
	}
	assert.Equal(t, blue, colorAt(t, atlas.New(w.Restart().World, atlas.Options{}), at, 1./4))
}

func TestAnotherPlayersDistantEditShows(t *testing.T) {
	playtest.Both(t, world.Config{Source: new(meadow)}, func(g *playtest.Game) {
		a, at := atlas.New(g.World, atlas.Options{}), wt.At(51200, 5120)
		shows := func(want color.RGBA) func() bool {
			return func() bool {
				p := a.Pictures("", worlditem.XYWH(at.X, at.Y, 1, 1), 1./4)
				return len(p) == 1 && p[0].Current && p[0].Image.RGBAAt(0, 0) == want
			}
		}
		g.Until("there is grass", shows(green))
		flood(g.T, g.Host, at)
		g.Until("there is water", shows(blue))
	})
}

// Whatever has happened, and however little each frame may do, the pictures end as a new Atlas makes them.
func TestPicturesCatchUpWithRandomPlay(t *testing.T) {
	for seed := range uint64(wt.Runs(2, 200)) {
		cfg, dice := config(new(meadow)), rand.New(rand.NewPCG(seed, 0))
		cfg.WorkBudget, cfg.Autosave, cfg.Levels, cfg.ViewDistance = 200+dice.IntN(4000), 5, 2, 1
		w, area := wt.Open(t, cfg), worlditem.XYWH(0, 0, 1024, 1024)
		a, v := atlas.New(w.World, atlas.Options{}), w.Watch(wt.At(0, 0))
		for range 300 {
			switch at := wt.At(dice.Float64()*1024, dice.Float64()*1024); dice.IntN(30) {
			case 0:
				flood(t, w.World, at)
			case 1:
				w.Make("Hut", at)
			case 2:
				require.NoError(t, v.MoveTo(at.Add(float64(dice.IntN(2)*5000), 0)))
			case 3:
				for item := range w.Near(at, 300) {
					require.NoError(t, item.MoveTo(at))
				}
			case 4:
				a.HideLayers([]string{"ground", "none"}[dice.IntN(2)])
			}
			a.Pictures("", area, []float64{1. / 4, 1. / 8}[w.Tick()/40%2])
			w.Run(1)
		}
		a.HideLayers()
		w.Commit()
		got, err := a.Render(t.Context(), "", area, 1./4)
		require.NoError(t, err)
		want, err := atlas.New(w.World, atlas.Options{}).Render(t.Context(), "", area, 1./4)
		require.NoError(t, err)
		require.True(t, bytes.Equal(want.Pix, got.Pix), "seed %d", seed)
	}
}

func TestMemoryStaysWithinItsBound(t *testing.T) {
	const most = 8 << 20
	w := wt.Open(t, config(new(meadow)))
	a := atlas.New(w.World, atlas.Options{MaxBytes: most})
	for i := range 12 {
		area := worlditem.XYWH(float64(i)*2000, 0, 1920, 1080)
		a.Pictures("", area, 1)
		w.Rest()
		pictures := a.Pictures("", area, 1)
		require.Zero(t, a.Stats().Pending)
		require.Greater(t, pictures[0].Bounds.Size().X, 128.0, "it is coarser than was asked")
		require.LessOrEqual(t, a.Stats().Bytes, most)
	}
	a.Close()
	assert.Empty(t, slices.Collect(w.Extensions()))
	assert.Empty(t, a.Pictures("", worlditem.XYWH(0, 0, 1, 1), 1))
}

func TestASketchStandsInUntilThePictureIsMade(t *testing.T) {
	w, area := wt.Open(t, config(new(meadow))), worlditem.XYWH(0, 0, 100, 100)
	synctest.Test(t, func(t *testing.T) {
		a := atlas.New(w.World, atlas.Options{Sketch: func(world.Pos) color.NRGBA { return color.NRGBA(red) }})
		assert.Empty(t, a.Pictures("", area, 1./32))
		w.Run(1)
		synctest.Wait()
		draft := a.Pictures("", area, 1./32)[0]
		assert.Equal(t, red, draft.Image.RGBAAt(9, 9))
		assert.False(t, draft.Current)
		assert.Equal(t, green, colorAt(t, a, wt.At(0, 0), 1./32))
	})
}

func TestWhatCannotBeReadIsReportedAndTriedAgain(t *testing.T) {
	land := new(meadow)
	land.AddSpec(world.GroupKey{}, world.Spec{ID: worlditem.AuthoredID("ruin"), Kind: "Hut", Look: &world.Look{Tile: world.Tile{Set: "paint", Index: 9}}})
	w := wt.Open(t, config(land))
	a := atlas.New(w.World, atlas.Options{})
	land.Break(errors.New("the disc is scratched"))
	assert.Zero(t, colorAt(t, a, wt.At(8, 8), 1))
	land.Break(nil)
	w.Run(601)
	assert.Equal(t, green, colorAt(t, a, wt.At(8, 8), 1))
	w.Run(1)
	warnings := w.Heard(world.Warning)
	require.Len(t, warnings, 2)
	assert.ErrorContains(t, warnings[0].Err, "scratched")
	assert.ErrorContains(t, warnings[1].Err, "the picture is lost")
}

func TestFogIsEachPlayersOwnAndIsSaved(t *testing.T) {
	kinds := []world.Kind{{Name: "Player", Scripts: []world.ScriptDef{atlas.Fog{Radius: 100}.Script()}}}
	playtest.Both(t, world.Config{Kinds: kinds}, func(g *playtest.Game) {
		cave := world.Pos{Space: "cave", X: -2048, Y: -5}
		for _, to := range []world.Pos{cave, {}} {
			require.NoError(g.T, g.Me.MoveTo(to))
			g.Run(3)
		}
		g.Restart()
		g.Run(60)
		fog := playtest.Get[atlas.Fog](g, g.Me.Avatar().ID())
		assert.True(g.T, fog.Seen(cave) && fog.Seen(cave.Add(-40, 40)) && fog.Seen(world.Pos{}))
		assert.False(g.T, fog.Seen(cave.Add(200, 0)) || fog.Seen(wt.At(cave.X, cave.Y)))

		for _, side := range []float64{500, 1e6} {
			mask, bounds := fog.Mask("cave", world.Rect{}.Grow(side).Add(cave.Vec()))
			pixel := bounds.Size().X / float64(mask.Rect.Dx())
			x, y := int((cave.X-bounds.Min.X)/pixel), int((cave.Y-bounds.Min.Y)/pixel)
			assert.Equal(g.T, []uint8{0, 255}, []uint8{mask.AlphaAt(x, y).A, mask.AlphaAt(x+4, y).A})
		}
		if g.Host != g.World {
			mirror, _ := g.Host.Item(g.Me.Avatar().ID())
			shown, ok := world.Get[atlas.Fog](mirror)
			assert.True(g.T, ok && shown.Regions == nil)
		}
		assert.ErrorContains(g.T, fog.Reveal(cave, 1e9), "radius of 1e+09")
	})
}

func TestAContentLayerSwitchesThePictureOfADistantVillage(t *testing.T) {
	land, at := &meadow{layer: &tile.Layer{Name: "ash", Grid: squares.Grid, ContentLayer: "burnt", Palette: map[int32]color.NRGBA{1: color.NRGBA(blue)}}}, wt.At(9000, 9000)
	land.AddSpec(world.GroupKey{}, world.Spec{ID: worlditem.AuthoredID("mill"), Kind: "Hut", Pos: at, ContentLayer: "!burnt"})
	w := wt.Open(t, config(land))
	a := atlas.New(w.World, atlas.Options{})
	for i, want := range []color.RGBA{red, blue, red} {
		require.NoError(t, w.SetContentLayer("burnt", i == 1))
		w.Run(1)
		assert.Equal(t, want, colorAt(t, a, at, 1./2))
	}
}

func TestALargeObjectOfAMapIsWholeAndUnderTheLayersAboveIt(t *testing.T) {
	files := maptest.Files{"tiles.png": maptest.PNG(16, 16), "sky.tmx": `<map width="1" height="1" tilewidth="16" tileheight="16">
		<tileset firstgid="1" name="tiles" tilewidth="16" tileheight="16"><image source="tiles.png"/></tileset>
		<objectgroup><object id="1" gid="1" x="0" y="3000" width="3000" height="3000"/></objectgroup>
		<layer name="Over" tintcolor="#000000"><data encoding="csv">1</data></layer></map>`}
	w := wt.Open(t, config(tiled.Source(files.FS(), "sky.tmx")))
	for _, loaded := range []bool{false, true} {
		a := atlas.New(w.World, atlas.Options{Tilesets: map[string]tile.Set{"sky#tiles": paints{}}})
		assert.Equal(t, green, colorAt(t, a, wt.At(2900, 100), 1), loaded)
		assert.Equal(t, color.RGBA{A: 255}, colorAt(t, a, wt.At(8, 8), 1), loaded)
		w.Watch(wt.At(2900, 100))
	}
}
