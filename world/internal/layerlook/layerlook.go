// Package layerlook carries the tint and parallax of an editor's object layer
// from a map reader to the renderer, in a property of each item.
package layerlook

import (
	"image/color"

	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

const property = "LayerLook"

// Look is how a layer draws its objects. The zero Look changes nothing.
type Look struct {
	Tint     color.NRGBA // opaque, or zero for none
	Parallax tile.Parallax
}

// AddTo returns an item's properties with l recorded in them, unless it is zero or the name is taken.
func (l Look) AddTo(props worlditem.Props, space string) worlditem.Props {
	if _, taken := props[property]; taken || l == (Look{}) {
		return props
	}
	members := worlditem.Props{}
	if l.Tint != (color.NRGBA{}) {
		members["Tint"] = int64(l.Tint.R)<<16 | int64(l.Tint.G)<<8 | int64(l.Tint.B)
	}
	if p := l.Parallax; p != (tile.Parallax{}) {
		members["FollowX"], members["FollowY"], members["Shrink"] = p.Follow.X, p.Follow.Y, p.Shrink
		members["Origin"] = worlditem.Pos{Space: space, X: p.Origin.X, Y: p.Origin.Y} // a Pos, for compose to move
	}
	if props == nil {
		props = worlditem.Props{}
	}
	props[property] = members
	return props
}

// Of returns what AddTo recorded, from the properties of a live item.
func Of(props worlditem.Props) (l Look) {
	members, _ := props[property].(worlditem.Props)
	if rgb, ok := members["Tint"].(int64); ok {
		l.Tint = color.NRGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 255}
	}
	origin, _ := members["Origin"].(worlditem.Props)
	l.Parallax.Origin.X, _ = origin["X"].(float64)
	l.Parallax.Origin.Y, _ = origin["Y"].(float64)
	l.Parallax.Follow.X, _ = members["FollowX"].(float64)
	l.Parallax.Follow.Y, _ = members["FollowY"].(float64)
	l.Parallax.Shrink, _ = members["Shrink"].(float64)
	return l
}

// Marker returns the layer, without cells, by which a chunk tells the renderer
// that its map has objects with a parallax. They may stand far from that chunk.
func Marker(name string, order int32, p tile.Parallax) *tile.Layer {
	return &tile.Layer{Name: name + " (objects)", Order: order, Backdrop: true, Parallax: p, Grid: tile.Grid{CellSize: worlditem.Vec{X: 1, Y: 1}}}
}
