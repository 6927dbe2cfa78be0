package assets

import (
	"iter"
	"math"

	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/world"
)

// The generator thinks in corners of the tile grid, and in these squares of tiles.
const (
	tileSize    = art.TileSize
	blockTiles  = 16  // made in one go
	siteTiles   = 64  // holds at most one den or landmark
	regionTiles = 256 // holds one city
)

func floorDiv(a, b int64) int64 {
	if a < 0 {
		a -= b - 1
	}
	return a / b
}

func abs(n int64) int64 { return max(n, -n) }

// cornerAt returns the corner nearest to a point.
func cornerAt(x, y float64) (col, row int64) {
	return int64(math.Floor(x/tileSize + .5)), int64(math.Floor(y/tileSize + .5))
}

func cornerPos(col, row int64) world.Pos {
	return world.Pos{X: float64(col * tileSize), Y: float64(row * tileSize)}
}

// cells yields, row by row, the squares of a side in tiles that overlap area.
func cells(area world.Rect, tiles int64) iter.Seq2[int64, int64] {
	side := float64(tiles * tileSize)
	return func(yield func(x, y int64) bool) {
		for y := math.Floor(area.Min.Y / side); y*side < area.Max.Y; y++ {
			for x := math.Floor(area.Min.X / side); x*side < area.Max.X; x++ {
				if !yield(int64(x), int64(y)) {
					return
				}
			}
		}
	}
}
