package window

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/world/tile"
)

// layerSwitches are the tile layers that a pane has drawn, by name. They outlast a reload.
type layerSwitches map[string]*layerSwitch

type layerSwitch struct {
	name    string
	order   int32
	hidden  bool // by the map
	flipped bool // by the player
}

func (l layerSwitches) style(layer *tile.Layer, style *ebitenview.LayerStyle) {
	if l[layer.Name] == nil {
		l[layer.Name] = &layerSwitch{name: layer.Name}
	}
	sw := l[layer.Name]
	if sw.flipped {
		style.Hidden = !sw.hidden
	} else {
		sw.order, sw.hidden = layer.Order, layer.Hidden
	}
}

// layerList is the dialog that shows and hides tile layers.
type layerList struct{ list listing[*layerSwitch] }

func newLayerList(*pane) *layerList {
	return &layerList{listing[*layerSwitch]{status: "No tile layer has been in view."}}
}

func (d *layerList) draw(s *pane) {
	c := s.canvas
	box := c.Centered(300, 420)
	room := c.Dialog(box.Add(ui.Vec{X: c.Bounds().Max.X - edge - box.Max.X}), "Layers", s.closeDialog)
	d.list.rows = slices.SortedFunc(maps.Values(s.layers), func(a, b *layerSwitch) int {
		return cmp.Or(cmp.Compare(b.order, a.order), cmp.Compare(a.name, b.name))
	})
	describe := func(sw *layerSwitch) row {
		if sw.hidden != sw.flipped {
			return row{name: sw.name, detail: "hidden"}
		}
		return row{name: sw.name, detail: "shown", chosen: true}
	}
	d.list.draw(c, room, describe, func(sw *layerSwitch) { sw.flipped = !sw.flipped })
}
