// Package tile describes the ground of a world as data: layers of cells on a
// grid, and the tilesets that give them pictures.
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
	// Fade is 0 for opaque and 1 for invisible.
	Fade float32
	// Tint multiplies the pictures' colours. The zero Tint leaves them alone.
	Tint color.NRGBA
	// Hidden layers are not drawn, but can be queried.
	Hidden bool
	Props  worlditem.Props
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
