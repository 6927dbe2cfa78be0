package tiled

import (
	"image"
	"math"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile"
)

// start returns the object that sounds most like a player's start, or else the
// middle of the map or, if that is bare, of the tiles nearest to it.
func (c *content) start() world.Pos {
	var spot world.Vec
	best := 0
	for _, spec := range c.index.All() {
		if rank := max(mapfile.StartRank(spec.Kind), mapfile.StartRank(spec.Name)); rank > best {
			spot, best = spec.Pos.Vec(), rank
		}
	}
	if best == 0 {
		spot = c.nearestTile(c.bounds.Center())
	}
	return world.Pos{X: spot.X, Y: spot.Y}
}

// nearestTile looks at one tile of each block, on the lowest layer that has any.
func (c *content) nearestTile(middle world.Vec) world.Vec {
	for _, s := range c.tileLayers {
		if len(s.blocks) == 0 {
			continue
		}
		if col, row := s.layer.Grid.CellAt(middle); s.at(int(col), int(row)) != 0 {
			break
		}
		spot, least := middle, math.Inf(1)
		for key, b := range s.blocks {
			p := s.layer.Grid.Center(b.firstCell(key))
			dist := math.Hypot(p.X-middle.X, p.Y-middle.Y)
			if dist < least || dist == least && (p.Y < spot.Y || p.Y == spot.Y && p.X < spot.X) {
				spot, least = p, dist
			}
		}
		return spot
	}
	return middle
}

func (s *tileLayer) at(col, row int) uint32 {
	if b := s.blocks[image.Pt(col>>blockBits, row>>blockBits)]; b != nil {
		return b[inBlock(col, row)]
	}
	return 0
}

func (b *block) firstCell(key image.Point) (col, row int32) {
	i := slices.IndexFunc(b[:], func(gid uint32) bool { return gid != 0 })
	return int32(key.X*blockSide + i%blockSide), int32(key.Y*blockSide + i/blockSide)
}
