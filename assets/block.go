package assets

import (
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	blockCorners = blockTiles + 1
	blockSamples = blockTiles/climateStep + 1
)

// block is the land in a square of tiles, known at every corner.
type block struct {
	x, y     int64 // in blocks
	col, row int64 // of its top-left corner
	town     city
	site     site // zero if its square has none
	climate  [blockSamples][blockSamples]climate
	ground   [blockCorners][blockCorners]art.Ground
	// roadRow and roadCol say where the roads cross each column and each row.
	roadRow, roadCol [blockCorners + 1]int64
}

// fillBlocks adds the tiles and scenery that a request takes.
func (d *Demo) fillBlocks(content *world.Content, req world.Request) {
	var tiles tiler
	var ashes []tile.Patch
	for x, y := range cells(req.Bounds, blockTiles) {
		var b block
		d.sampleBlock(&b, x, y)
		if req.TakesTiles() {
			tiles.lay(&b, d.rng[streamTiles], req.Bounds)
			ashes = b.appendAshes(ashes)
		}
		if req.Takes(Plant, 0) {
			content.Items = d.plants(content.Items, &b, req.Bounds)
		}
		if req.Takes(Tree, 0) {
			content.Items = d.scenery(content.Items, &b, req.Bounds)
		}
		if req.Takes(Boat, 0) {
			content.Items = d.mooring(content.Items, &b, req.Bounds)
		}
	}
	if req.TakesTiles() {
		content.Tiles = []tile.Patch{
			{Layer: groundLayer, Cells: tiles.ground},
			{Layer: edgeLayer, Cells: tiles.edges},
			{Layer: rippleLayer, Cells: tiles.ripples},
		}
		content.Tiles = append(content.Tiles, ashes...)
	}
}

func (d *Demo) sampleBlock(b *block, x, y int64) {
	b.x, b.y, b.col, b.row = x, y, x*blockTiles, y*blockTiles
	b.town = d.cityAt(b.col, b.row)
	b.site, _ = d.site(floorDiv(b.col, siteTiles), floorDiv(b.row, siteTiles))
	for j := range int64(blockSamples) {
		for i := range int64(blockSamples) {
			b.climate[j][i] = d.sample(float64(b.col+i*climateStep), float64(b.row+j*climateStep))
		}
	}
	for i := range int64(len(b.roadRow)) {
		b.roadRow[i], b.roadCol[i] = d.eastRoad(b.town, b.col+i), d.southRoad(b.town, b.row+i)
	}
	for j := range blockCorners {
		for i := range blockCorners {
			b.ground[j][i] = d.groundIn(b, i, j)
		}
	}
}

func (b *block) climateAt(i, j int) climate {
	si, sj := min(i/climateStep, blockSamples-2), min(j/climateStep, blockSamples-2)
	u, v := float64(i-si*climateStep)/climateStep, float64(j-sj*climateStep)/climateStep
	top := b.climate[sj][si].toward(b.climate[sj][si+1], u)
	return top.toward(b.climate[sj+1][si].toward(b.climate[sj+1][si+1], u), v)
}

func (d *Demo) groundIn(b *block, i, j int) art.Ground {
	col, row := b.col+int64(i), b.row+int64(j)
	if g, ok := b.town.ground(col, row); ok {
		return g
	}
	// A road is judged along its middle, so that both sides become bridge together.
	switch {
	case onRoad(row, b.roadRow[i], b.roadRow[i+1]):
		return paving(d.sample(float64(col), float64(b.roadRow[i])+.5), art.BridgeEast)
	case onRoad(col, b.roadCol[j], b.roadCol[j+1]):
		return paving(d.sample(float64(b.roadCol[j])+.5, float64(row)), art.BridgeSouth)
	case b.site.trodden(col, row):
		return art.Road
	}
	return b.climateAt(i, j).ground()
}

// onRoad reports whether a corner is on a road that lies at here, and at next one step on.
func onRoad(at, here, next int64) bool { return min(here, next) <= at && at <= max(here, next)+1 }

func paving(c climate, bridge art.Ground) art.Ground {
	if c.level() < beachLevel {
		return bridge
	}
	return art.Road
}

// corners returns the ground at a tile's corners, in the order of art.Corners.
func (b *block) corners(i, j int) [4]art.Ground {
	return [4]art.Ground{b.ground[j][i], b.ground[j][i+1], b.ground[j+1][i], b.ground[j+1][i+1]}
}

// plain returns the ground of a tile, if all its corners have the same.
func (b *block) plain(i, j int) (art.Ground, bool) {
	g := b.ground[j][i]
	return g, b.corners(i, j) == [4]art.Ground{g, g, g, g}
}

func (b *block) bounds() world.Rect {
	at := cornerPos(b.col, b.row)
	return worlditem.XYWH(at.X, at.Y, blockTiles*tileSize, blockTiles*tileSize)
}
