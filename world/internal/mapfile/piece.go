package mapfile

import (
	"fmt"
	"image"
	"math"

	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// BackdropCell is the side of the cells that large pictures are cut into, so
	// that they stream with the chunks like any tiles.
	BackdropCell = 64
	// MaxBackdropCells bounds the cells of one such picture.
	MaxBackdropCells = 1 << 24

	// maxRepeats bounds, along each axis, the copies in one repeated picture.
	// Beyond it they are stretched.
	maxRepeats = 128
)

// BackdropExtent returns the cells that r touches, on a grid of BackdropCell at
// (0, 0), and whether they are few enough.
func BackdropExtent(r worlditem.Rect) (image.Rectangle, bool) {
	x0, y0 := math.Floor(r.Min.X/BackdropCell), math.Floor(r.Min.Y/BackdropCell)
	x1, y1 := math.Ceil(r.Max.X/BackdropCell), math.Ceil(r.Max.Y/BackdropCell)
	if r.Empty() || (x1-x0)*(y1-y0) > MaxBackdropCells || max(-x0, -y0, x1, y1) > math.MaxInt32 {
		return image.Rectangle{}, r.Empty()
	}
	return image.Rect(int(x0), int(y0), int(x1), int(y1)), true
}

// BackdropCells returns the cells of extent whose centres lie in r, as tiles of
// a set that numbers them row by row.
func BackdropCells(grid tile.Grid, extent image.Rectangle, set string, r worlditem.Rect) []tile.Cell {
	span := CellsIn(grid, extent, r)
	cells := make([]tile.Cell, 0, span.Dx()*span.Dy())
	for row := span.Min.Y; row < span.Max.Y; row++ {
		for col := span.Min.X; col < span.Max.X; col++ {
			index := (row-extent.Min.Y)*extent.Dx() + col - extent.Min.X
			cells = append(cells, tile.Cell{Col: int32(col), Row: int32(row), Fill: tile.Fill{Tile: worlditem.Tile{Set: set, Index: int32(index)}}})
		}
	}
	return cells
}

// BackdropBox returns the square of the cell that BackdropCells gave an index.
func BackdropBox(extent image.Rectangle, index int32) worlditem.Rect {
	cols := max(extent.Dx(), 1)
	col, row := extent.Min.X+int(index)%cols, extent.Min.Y+int(index)/cols
	return worlditem.XYWH(float64(col)*BackdropCell, float64(row)*BackdropCell, BackdropCell, BackdropCell)
}

// Within returns the picture that shows pieces in box, by whose coordinates they are placed.
func Within(box worlditem.Rect, sheet image.Image, pieces []tile.Piece) tile.Picture {
	for i := range pieces {
		pieces[i].To = pieces[i].To.Add(worlditem.Vec{X: -box.Min.X, Y: -box.Min.Y})
	}
	return tile.Picture{Sheet: sheet, Size: box.Size(), Pieces: pieces}
}

// Picture returns the rectangle of an image that locate chooses, given the
// image's bounds. A rectangle that runs off the image keeps its size.
func (m *Images) Picture(ref Image, locate func(bounds image.Rectangle) image.Rectangle) (tile.Picture, error) {
	sheet, err := m.Load(ref)
	if err != nil {
		return tile.Picture{}, err
	}
	box := locate(sheet.Bounds())
	picture := tile.Picture{Sheet: sheet, Rect: box.Intersect(sheet.Bounds())}
	if picture.Rect.Empty() {
		return tile.Picture{}, fmt.Errorf("a tile lies outside the image %.300q", ref.Path)
	}
	if picture.Rect != box {
		picture.Size = geom.RectOf(box).Size()
		picture.Pieces = []tile.Piece{{From: geom.RectOf(picture.Rect), To: geom.RectOf(picture.Rect.Sub(box.Min))}}
	}
	return picture, nil
}

// Crop appends the part of a piece that is drawn inside r, if any is.
func Crop(pieces []tile.Piece, p tile.Piece, r worlditem.Rect) []tile.Piece {
	to := geom.Intersect(p.To, r)
	if to.Empty() {
		return pieces
	}
	source := func(v worlditem.Vec) worlditem.Vec {
		return worlditem.Vec{
			X: p.From.Min.X + (v.X-p.To.Min.X)*p.From.Size().X/p.To.Size().X,
			Y: p.From.Min.Y + (v.Y-p.To.Min.Y)*p.From.Size().Y/p.To.Size().Y,
		}
	}
	return append(pieces, tile.Piece{From: worlditem.Rect{Min: source(to.Min), Max: source(to.Max)}, To: to, Color: p.Color})
}

// Repeat appends copies of from that cover to. They line up with one whose
// top-left corner is at anchor.
func Repeat(pieces []tile.Piece, from, to worlditem.Rect, anchor worlditem.Vec) []tile.Piece {
	if from.Empty() || to.Empty() {
		return pieces
	}
	w, h := max(from.Size().X, to.Size().X/maxRepeats), max(from.Size().Y, to.Size().Y/maxRepeats)
	x, y := anchor.X+math.Floor((to.Min.X-anchor.X)/w)*w, anchor.Y+math.Floor((to.Min.Y-anchor.Y)/h)*h
	for row := range int(math.Ceil((to.Max.Y - y) / h)) {
		for col := range int(math.Ceil((to.Max.X - x) / w)) {
			pieces = Crop(pieces, tile.Piece{From: from, To: worlditem.XYWH(x+float64(col)*w, y+float64(row)*h, w, h)}, to)
		}
	}
	return pieces
}
