// Package layerlook carries the tint and parallax of an editor's object layer
// from a map reader to the renderer, in a property of each item.
package layerlook

import (
	"image/color"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
)

const property = "LayerLook"

// Look is how a layer draws its objects. The zero Look changes nothing.
type Look struct {
	Tint     color.NRGBA // opaque, or zero for none
	Parallax tile.Parallax
}

// AddTo records l in an item's properties, unless it is zero or the name is taken.
func (l Look) AddTo(spec *world.Spec) {
	if _, taken := spec.Props[property]; taken || l == (Look{}) {
		return
	}
	members := world.Props{}
	if l.Tint != (color.NRGBA{}) {
		members["Tint"] = int64(l.Tint.R)<<16 | int64(l.Tint.G)<<8 | int64(l.Tint.B)
	}
	if p := l.Parallax; p != (tile.Parallax{}) {
		members["FollowX"], members["FollowY"], members["Shrink"] = p.Follow.X, p.Follow.Y, p.Shrink
		members["Origin"] = world.Pos{Space: spec.Pos.Space, X: p.Origin.X, Y: p.Origin.Y} // a Pos, for compose to move
	}
	if spec.Props == nil {
		spec.Props = world.Props{}
	}
	spec.Props[property] = members
}

// Of returns what AddTo recorded, from the properties of a live item.
func Of(props world.Props) (l Look) {
	members, _ := props[property].(world.Props)
	if rgb, ok := members["Tint"].(int64); ok {
		l.Tint = color.NRGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 255}
	}
	origin, _ := members["Origin"].(world.Props)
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
	return &tile.Layer{Name: name + " (objects)", Order: order, Backdrop: true, Parallax: p, Grid: tile.Grid{CellSize: world.Vec{X: 1, Y: 1}}}
}
