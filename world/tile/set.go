package tile

import (
	"image"
	"time"

	"github.com/hinterland/hinterland/worlditem"
)

// Set gives pictures and properties to the tiles that name it. Its methods
// may read files, and are safe to call from several goroutines.
type Set interface {
	// Picture returns how to draw a tile. It fails if the image is missing.
	Picture(index int32) (Picture, error)
	// Props returns what the editor recorded about a tile, or nil.
	Props(index int32) worlditem.Props
}

// Picture is one tile's part of an image. In a cell it is drawn at one world
// unit a pixel, with its bottom-left corner on that of the cell's box.
type Picture struct {
	// Sheet is the whole image. Tiles of one sheet return the same pointer, so
	// that a renderer uploads it once.
	Sheet image.Image
	Rect  image.Rectangle
	// Offset shifts the picture from its cell.
	Offset worlditem.Vec
	// Frames, if any, are shown in a loop instead of this picture.
	Frames []Frame
}

// Frame is one step of an animation: another tile of the same Set.
type Frame struct {
	Index    int32
	Duration time.Duration
}
