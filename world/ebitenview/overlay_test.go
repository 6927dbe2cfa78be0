package ebitenview_test

import (
	"errors"
	"image/color"
	"strings"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/worlditem"
)

type trader struct{ Trading bool }

func (m *trader) ReadyToUnload(*world.Ctx) error {
	if m.Trading {
		return errors.New("in mid-trade")
	}
	return nil
}

// market is a town at the origin, with a trader in it.
type market struct {
	*stage
	overlay *ebitenview.Overlay
	trader  world.Item
}

func newMarket(t *testing.T, traderName string) market {
	s := openStage(t, world.Config{Kinds: []world.Kind{
		{Name: "Town", Look: world.Look{Bounds: worlditem.XYWH(-50, -50, 100, 100)}, Scripts: []world.ScriptDef{scripts.Location{}.Script()}},
		{Name: "Trader", Look: box(redTile, 0), ActiveRadius: 30, Scripts: []world.ScriptDef{world.Script("trader", trader{true})}},
	}}, ebitenview.Options{})
	s.screen = ebiten.NewImage(800, 500)
	s.look(0, 0, 1)
	town, err := s.w.Spawn(world.Spec{Kind: "Town", Name: "Saltmarsh", Pos: world.Pos{X: 10, Y: 10}})
	require.NoError(t, err)
	s.settle()
	m := market{stage: s, overlay: ebitenview.NewOverlay(s.w)}
	t.Cleanup(m.overlay.Close)
	m.trader, err = s.w.SpawnIn(town.ChildGroup(""), world.Spec{Kind: "Trader", Name: traderName, Pos: world.Pos{X: 20, Y: 0}})
	require.NoError(t, err)
	require.NoError(t, s.w.Update())
	return m
}

// text draws some parts, and returns what they wrote.
func (m market) text(parts ebitenview.Parts) string {
	m.screen.Clear()
	m.overlay.Show = parts
	m.overlay.Draw(m.screen, m.camera)
	return strings.Join(m.overlay.Written(), "\n")
}

func (m market) leave() {
	require.NoError(m.t, m.viewer.MoveTo(world.Pos{X: 1e5}))
	for range 20 {
		require.NoError(m.t, m.w.Update())
	}
}

func TestEachPartOfTheOverlayCanBeToggled(t *testing.T) {
	m := newMarket(t, "Ada")
	m.overlay.Pick(m.trader.Pos())
	for part, words := range map[ebitenview.Parts]string{
		ebitenview.Tree: "Group tree", ebitenview.Cost: "Frame cost", ebitenview.Picked: "Trading: true",
		ebitenview.Legend: "PreparingToUnload", ebitenview.Radii: "Active within", ebitenview.Groups: "chunk//0/0,0",
	} {
		require.Contains(t, strings.Split(m.text(ebitenview.Legend|ebitenview.Radii|ebitenview.Groups|part), "\n"), words)
		require.NotContains(t, m.text(ebitenview.Legend&^part|ebitenview.Markers), words)
	}
	require.Equal(t, "Saltmarsh", m.text(ebitenview.Markers))
	require.Empty(t, m.text(0))
	require.Equal(t, make([]byte, 800*500*4), pixelsOf(t, m.screen).Pix)
}

func TestTheTreeNamesWhoRefusesToUnload(t *testing.T) {
	m := newMarket(t, "Ada")
	require.NotContains(t, m.text(ebitenview.Tree), "refuses")
	m.leave()
	text := m.text(ebitenview.Tree)
	require.Contains(t, text, "Ada refuses: in mid-trade")
	require.Contains(t, text, "Saltmarsh")
	require.Contains(t, text, "PreparingToUnload")
}

func TestGroupsAreColouredByLoadState(t *testing.T) {
	m := newMarket(t, "Ada")
	m.text(ebitenview.Groups)
	m.expect(150, 150, nothing)
	m.leave()
	m.text(ebitenview.Groups)
	m.expect(150, 150, color.RGBA{102, 84, 24, 102})
}

func TestAGameCanRestyleGroups(t *testing.T) {
	m := newMarket(t, "Ada")
	m.overlay.Style = func(g world.GroupInfo, s *ebitenview.GroupStyle) {
		*s = ebitenview.GroupStyle{Color: color.NRGBA(blue), Label: "Bo's " + g.Label, Legend: "owned by Bo"}
	}
	text := m.text(ebitenview.Groups | ebitenview.Tree | ebitenview.Legend)
	require.Contains(t, text, "Bo's Saltmarsh")
	require.Contains(t, text, "owned by Bo")
	require.NotContains(t, text, "Unloading")
	m.expect(150, 150, color.RGBA{0, 0, 56, 56})
}

func TestAPickIsTheSmallestItemAndIsFollowedAsItUnloads(t *testing.T) {
	m := newMarket(t, "Ada")
	item, ok := m.overlay.Pick(world.Pos{X: 22, Y: 2})
	require.True(t, ok)
	require.Equal(t, m.trader, item)
	require.Contains(t, m.text(ebitenview.Picked), "Saltmarsh is Loaded")

	require.NoError(t, world.Edit(item, func(tr *trader, _ *world.Ctx) { tr.Trading = false }))
	m.leave()
	require.Contains(t, m.text(ebitenview.Picked), "no longer live")
	m.overlay.Unpick()
	require.Empty(t, m.text(ebitenview.Picked))
}

func TestPickingBareGroundExplainsItsChunk(t *testing.T) {
	m := newMarket(t, "Ada")
	_, ok := m.overlay.Pick(world.Pos{X: 300, Y: 100})
	require.False(t, ok)
	require.Contains(t, m.text(ebitenview.Picked), "chunk//0/1,0 is Loaded")
}

func TestNamesStayText(t *testing.T) {
	m := newMarket(t, "Zoë\n\x1b[2J\u202e界")
	m.overlay.Pick(m.trader.Pos())
	require.Contains(t, m.text(ebitenview.Picked), `Zoë\n\x1b[2J\u202e\u754c`)
}

func TestPanelsKeepInsideTheMarginOnAnyScreen(t *testing.T) {
	m := newMarket(t, strings.Repeat("long ", 200))
	m.overlay.Pick(m.trader.Pos())
	m.leave()
	m.camera.Space = "elsewhere"
	for _, margin := range []int{10, 60, 130, 220, 245, 900} {
		m.overlay.Margin = ebitenview.Margin{Left: margin, Top: margin, Right: margin, Bottom: margin}
		m.text(ebitenview.Everything)
		pixels := pixelsOf(t, m.screen)
		for n := range 800 * 500 {
			if x, y := n%800, n/800; min(x, y, 799-x, 499-y) < margin && pixels.RGBAAt(x, y) != nothing {
				t.Fatalf("with a margin of %d, pixel (%d, %d) is drawn", margin, x, y)
			}
		}
	}
}
