// Package tile describes the ground of a world as data: layers of cells on a
// grid, and the tilesets that give them pictures.
//
// To draw it, take layers by Order and each layer's cells as Layer.Compare
// says. Ask the Set that a cell's Tile names for its Picture, and draw that
// through Picture.InCell, multiplied by the layer's Tint and by the opacities
// that the Fades of layer and cell leave. A cell with a Value and no Tile is its
// Grid.Outline in the Palette's colour, if the layer has one.
package tile

import (
	"image/color"

	"github.com/hinterland/hinterland/worlditem"
)

// Layer describes one sheet of cells. Chunks share it by pointer, so it must
// not change once the world has seen it.
type Layer struct {
	// Name is what games ask for, and what saved edits are filed under.
	Name string
	// Order sorts drawing, lowest first, on the same scale as an item's Look.Layer.
	Order int32
	Grid  Grid
	Sweep Sweep
	// Fade is 0 for opaque and 1 for invisible.
	Fade float32
	// Tint multiplies the pictures' colours. The zero Tint leaves them alone.
	Tint color.NRGBA
	// Hidden layers are not drawn, but can be queried.
	Hidden bool
	// Backdrop marks a layer whose cells are cut from one large picture or colour,
	// such as a level's background. Nobody placed them, so tile counts skip them.
	Backdrop bool
	// Palette has the editor's colour for each Value, on a layer without pictures.
	Palette map[int32]color.NRGBA
	Props   worlditem.Props
	// Parallax moves the layer's picture with the camera. Its cells stay where they are for queries.
	Parallax Parallax
	// ContentLayer, if set, says when the layer is there at all, as world.Spec.ContentLayer does. Layers with
	// one Name and different conditions keep their own edits. A layer that is built on anywhere has none there.
	ContentLayer string
}

// Fill is what a cell holds. The zero Fill is an empty cell.
type Fill struct {
	Tile worlditem.Tile
	// Value is a number for the game, such as a collision class.
	Value int32
	// Fade is 0 for opaque and 1 for invisible.
	Fade float32
	// OffsetX and OffsetY shift the picture from its cell, in world units.
	OffsetX, OffsetY float32
}

// Cell is a Fill at a place on its layer's grid.
type Cell struct {
	Col, Row int32
	Fill
}

// Patch is the part of a layer that lies in one chunk: the cells whose centres
// do. Cells are in drawing order, and several may share a place. A Patch with
// no cells still tells the world that the layer can be edited there.
type Patch struct {
	Layer *Layer
	Cells []Cell
}
