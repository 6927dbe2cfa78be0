package tile

import (
	"fmt"
	"math"

	"github.com/hinterland/hinterland/worlditem"
)

// Grid places a layer's cells in its space.
type Grid struct {
	// Origin is the top-left corner of the box around cell (0, 0).
	Origin worlditem.Vec
	// CellSize is the size of that box.
	CellSize worlditem.Vec
}

// Box returns the rectangle around a cell.
func (g Grid) Box(col, row int32) worlditem.Rect {
	w, h := g.CellSize.X, g.CellSize.Y
	return worlditem.XYWH(g.Origin.X+float64(col)*w, g.Origin.Y+float64(row)*h, w, h)
}

// CellAt returns the cell that contains p.
func (g Grid) CellAt(p worlditem.Vec) (col, row int32) {
	return int32(math.Floor((p.X - g.Origin.X) / g.CellSize.X)), int32(math.Floor((p.Y - g.Origin.Y) / g.CellSize.Y))
}

// Check returns an error unless the grid's cells have a place and a size.
func (g Grid) Check() error {
	if w, h := g.CellSize.X, g.CellSize.Y; !(w > 0 && h > 0 && w+h <= worlditem.MaxCoordinate) {
		return fmt.Errorf("cell size %g by %g is not a pair of positive numbers", w, h)
	}
	return worlditem.Pos{X: g.Origin.X, Y: g.Origin.Y}.Check()
}
