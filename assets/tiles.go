package assets

import (
	"math"
	"slices"

	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/internal/art/noise"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
)

// GroundLayer names the layer that has one cell for every tile. A cell's
// Value is the set of its corners that are under water.
const GroundLayer = "ground"

var (
	tileGrid    = tile.Grid{CellSize: world.Vec{X: tileSize, Y: tileSize}}
	groundLayer = &tile.Layer{Name: GroundLayer, Grid: tileGrid}
	edgeLayer   = &tile.Layer{Name: "edges", Order: 1, Grid: tileGrid}
	rippleLayer = &tile.Layer{Name: "ripples", Order: 2, Grid: tileGrid}
)

// Dry reports whether the ground at p has loaded, and is above water.
func Dry(w *world.World, p world.Pos) bool {
	fill, loaded := w.TileAt(GroundLayer, p)
	return loaded && (fill.Value == 0 || !flooded(fill.Value, p))
}

// flooded reports whether p, in a ground cell of some Value, is under water.
func flooded(value int32, p world.Pos) bool {
	u, v := p.X/tileSize, p.Y/tileSize
	return art.Corners(value).Cover(u-math.Floor(u), v-math.Floor(v)) > .6
}

// tiler turns corners into cells.
type tiler struct{ ground, edges, ripples []tile.Cell }

func (t *tiler) lay(b *block, rng noise.RNG, area world.Rect) {
	t.ground = slices.Grow(t.ground, blockTiles*blockTiles)
	var scratch [blockTiles * blockTiles]tile.Cell
	edges := scratch[:0]
	for j := range blockTiles {
		for i := range blockTiles {
			col, row := b.col+int64(i), b.row+int64(j)
			if !area.Contains(cornerPos(col, row).Add(tileSize/2, tileSize/2).Vec()) {
				continue
			}
			cellRNG := rng.At(col, row)
			cell := tile.Cell{Col: int32(col), Row: int32(row)}
			g, plain := b.plain(i, j)
			if !plain {
				corners := b.corners(i, j)
				g = slices.Min(corners[:])
				edges = appendEdges(edges, cell, corners, uint8(cellRNG))
				cell.Value = int32(between(corners, art.Deep, art.Water))
			} else if g.Wet() {
				t.ripple(cell, cellRNG)
				cell.Value = 0b1111
			}
			if g >= art.BridgeEast {
				cell.Tile = g.Deck(0b1111, 0)
			} else {
				cell.Tile = g.Fill(uint8(cellRNG))
			}
			t.ground = append(t.ground, cell)
		}
	}
	t.edges = append(t.edges, edges...)
}

// ripple animates a few of the cells of open water.
func (t *tiler) ripple(cell tile.Cell, cellRNG noise.RNG) {
	if cellRNG.N(14) == 0 {
		cell.Tile = art.Ripple.Tile(cellRNG.N(art.Ripple.Variants()))
		t.ripples = append(t.ripples, cell)
	}
}

// appendEdges lays each higher ground of a tile over its lowest.
func appendEdges(edges []tile.Cell, cell tile.Cell, corners [4]art.Ground, pick uint8) []tile.Cell {
	lowest, highest := slices.Min(corners[:]), slices.Max(corners[:])
	for g := lowest + 1; g <= min(highest, art.Cobble); g++ {
		covered := between(corners, g, art.Cobble)
		if g == art.Water {
			covered = between(corners, g, art.BridgeSouth)
		}
		// Every shore has a rim of sand, which brings the foam with it.
		if slices.Contains(corners[:], g) || g == art.Sand && covered != 0 {
			cell.Tile = g.Edge(covered, pick)
			edges = append(edges, cell)
		}
	}
	if highest >= art.BridgeEast {
		cell.Tile = highest.Deck(between(corners, art.BridgeEast, art.BridgeSouth), between(corners, art.Road, art.Cobble))
		edges = append(edges, cell)
	}
	return edges
}

// between returns the corners whose ground is from lo to hi.
func between(corners [4]art.Ground, lo, hi art.Ground) (set art.Corners) {
	for i, g := range corners {
		if lo <= g && g <= hi {
			set |= 1 << i
		}
	}
	return set
}
