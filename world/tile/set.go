package tile

import (
	"image"
	"image/color"
	"time"

	"github.com/hinterland/hinterland/worlditem"
)

// Set gives pictures and properties to the tiles that name it. Its methods
// may read files, and are safe to call from several goroutines.
//
// The interface is final: anything new will be a field of Picture.
type Set interface {
	// Picture returns how to draw a tile. It fails if the image is missing.
	Picture(index int32) (Picture, error)
	// Props returns what the editor recorded about a tile, or nil.
	Props(index int32) worlditem.Props
}

// Picture is one tile's part of an image, at one world unit a pixel. It may be
// larger than its cell; see InCell.
type Picture struct {
	// Sheet is the whole image. Tiles of one sheet return the same pointer, so
	// that a renderer uploads it once.
	Sheet image.Image
	Rect  image.Rectangle
	// Offset shifts the picture from its cell.
	Offset worlditem.Vec
	Fit    Fit
	// Frames, if any, are shown in a loop instead of this picture. The Frames of
	// their own pictures are ignored. The animation stops on a frame of no Duration.
	Frames []Frame
	// A picture with a Size is a box of that size in which Pieces, and not Rect,
	// are drawn in order. They crop, scale and repeat a Sheet without copying it.
	Size   worlditem.Vec
	Pieces []Piece
}

// Fit says whether a picture is scaled to its cell.
type Fit uint8

// The ways to fit a picture.
const (
	Unscaled Fit = iota
	Stretch      // to the grid's CellSize
	Contain      // likewise, but keeping its proportions, in the middle
)

// Piece is one rectangle of a Picture.
type Piece struct {
	// From is stretched over To. From is in the Sheet's pixels, and To is
	// measured from the picture's top-left corner.
	From, To worlditem.Rect
	// Color fills a piece whose From is empty, which needs no Sheet.
	Color color.NRGBA
}

// Frame is one step of an animation: another tile of the same Set.
type Frame struct {
	Index    int32
	Duration time.Duration
}

// Sheet is a Set that numbers its tiles row by row across one image. If a patch changes its
// columns, the tiles that play has placed are renumbered, and so keep their pictures.
type Sheet interface {
	Set
	// Columns returns how many tiles a row has, or 0 if that is not known.
	Columns() int
}
