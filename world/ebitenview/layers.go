package ebitenview

import (
	"image/color"

	"github.com/hinterland/hinterland/world/tile"
)

// maxLayers bounds the layers remembered, in case a Source makes new ones for every chunk.
const maxLayers = 4096

// LayerStyle is how a View draws a tile layer. It starts as the tile.Layer's
// fields of the same names, and changes nothing that a game can query.
type LayerStyle struct {
	Hidden bool
	// Order puts the layer above the sprites of lower layers, and under the rest.
	Order    int32
	Tint     color.NRGBA
	Fade     float32
	Parallax tile.Parallax
}

func styleOf(l *tile.Layer) LayerStyle {
	return LayerStyle{l.Hidden, l.Order, l.Tint, l.Fade, l.Parallax}
}

// layerStyles holds, for each layer seen, a copy that has the game's style.
type layerStyles struct {
	restyle func(*tile.Layer, *LayerStyle) // or nil
	styled  map[*tile.Layer]*tile.Layer
	scratch LayerStyle // spares an allocation for each call of restyle
}

// of returns a layer as it is drawn: the same pointer each time.
func (s *layerStyles) of(l *tile.Layer) *tile.Layer {
	if s.restyle == nil {
		return l
	}
	if s.styled[l] == nil {
		s.styled[l] = new(*l)
		s.update(l)
	}
	return s.styled[l]
}

// hidden names the layers that the game's style hides, among those seen and some others.
func (s *layerStyles) hidden(others []*tile.Layer) (names []string) {
	for _, l := range others {
		s.of(l)
	}
	for l, styled := range s.styled {
		if styled.Hidden && !l.Hidden {
			names = append(names, l.Name)
		}
	}
	return names
}

// update asks the game for a layer's style, and reports whether that has changed.
func (s *layerStyles) update(l *tile.Layer) bool {
	s.scratch = styleOf(l)
	s.restyle(l, &s.scratch)
	style, to := s.scratch, s.styled[l]
	changed := style != styleOf(to)
	to.Hidden, to.Order, to.Tint, to.Fade, to.Parallax = style.Hidden, style.Order, style.Tint, style.Fade, style.Parallax
	return changed
}

// refresh updates every style, and calls changed for the layers to paint again.
func (s *layerStyles) refresh(changed func(*tile.Layer)) {
	forget := len(s.styled) > maxLayers
	for l := range s.styled {
		if s.update(l) || forget {
			changed(l)
		}
	}
	if forget {
		clear(s.styled)
	}
}
