package window

import (
	"image/color"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/atlas"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// farZoom is the first of the zoomSteps at which the loaded land too is drawn from the atlas.
	farZoom = 1. / 4

	minimapSide = 148 // points
	minimapZoom = 1. / 8
)

// restless are the kinds that the atlas leaves out, since it would show them standing still.
var restless = []string{assets.Player, assets.Rabbit, assets.Wolf, assets.Villager, assets.Sheep, assets.Hen, assets.Cat, assets.Foam, assets.Caravan}

// newAtlas returns the far view of a world.
func newAtlas(w *world.World, demo *assets.Demo, own map[string]tile.Set) *atlas.Atlas {
	opts := atlas.Options{Tilesets: own, Landmarks: []string{assets.City, assets.Den}, Items: func(kind string) bool { return !slices.Contains(restless, kind) }}
	if demo != nil {
		opts.Sketch = func(p world.Pos) color.NRGBA {
			if p.Space != "" {
				return color.NRGBA{}
			}
			return demo.MapColor(p.X, p.Y)
		}
	}
	return atlas.New(w, opts)
}

// dusk tints the land that is not loaded.
func dusk() (tint ebiten.ColorScale) {
	tint.Scale(.64, .62, .76, 1)
	return tint
}

// drawMinimap gives way to the overlay's panels.
func (s *pane) drawMinimap() {
	const belowSwitches = 36
	if s.hideMinimap || s.overlay.Show&(ebitenview.Tree|ebitenview.Cost|ebitenview.Legend) != 0 {
		return
	}
	c := s.canvas
	box := worlditem.XYWH(c.Bounds().Max.X-edge-minimapSide, edge+belowSwitches, minimapSide, minimapSide)
	s.scene.view.DrawMinimap(c.Image, c.Pixels(box), s.player.Viewer, minimapZoom*c.Scale)
	c.Region(box, ui.OnClick(func() { toggle(s, newTravelMap) }))
}

func (s *pane) toggleMap(p press) {
	if p.shift {
		s.hideMinimap = !s.hideMinimap
	} else {
		toggle(s, newTravelMap)
	}
}
