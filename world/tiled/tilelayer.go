package tiled

import (
	"fmt"
	"image"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/world/tile"
)

const (
	blockBits = 4
	blockSide = 1 << blockBits
	// maxCells bounds the cells of all a map's layers together, in whole blocks.
	maxCells = 1 << 27
	// minLarge is the reach below which a picture is never looked for outside its map.
	minLarge = 64
)

// block is a square of GIDs, row by row.
type block [blockSide * blockSide]uint32

func inBlock(col, row int) int { return (row&(blockSide-1))*blockSide + col&(blockSide-1) }

// tileLayer is a tile layer. It keeps only the blocks that have tiles, so finite
// and infinite maps are cut into chunks alike.
type tileLayer struct {
	layer  *tile.Layer
	blocks map[image.Point]*block
	extent image.Rectangle     // around the filled cells
	reach  float64             // the farthest that one of its pictures extends from its cell's centre
	sets   map[string]*tileset // those that it uses, by name
}

// blocksOver returns the blocks that a rectangle of cells touches.
func blocksOver(cells image.Rectangle) image.Rectangle {
	if cells.Empty() {
		return image.Rectangle{}
	}
	return image.Rect(cells.Min.X>>blockBits, cells.Min.Y>>blockBits, (cells.Max.X-1)>>blockBits+1, (cells.Max.Y-1)>>blockBits+1)
}

// dataBlock is a layer's data, or one chunk of it.
type dataBlock struct {
	text  []byte
	cells image.Rectangle
}

// measureData lists a layer's data, and counts it against maxCells before any is unpacked.
func (r *mapReader) measureData(l *layer) error {
	data := l.child("data")
	parts, isChunked := slices.Collect(data.all("chunk")), true
	if len(parts) == 0 && data != nil && !isBlank(data.text) {
		parts, isChunked = []*node{{attrs: l.attrs, text: data.text}}, false
	}
	for _, part := range parts {
		f, size := fields{node: part}, r.size
		if isChunked {
			size = image.Pt(required, required)
		}
		corner := image.Pt(f.whole("x", 0, -maxPlace, maxPlace), f.whole("y", 0, -maxPlace, maxPlace)).Add(r.shift)
		size = image.Pt(f.whole("width", size.X, 0, maxSize), f.whole("height", size.Y, 0, maxSize))
		if f.err != nil {
			return f.err
		}
		cells := image.Rectangle{corner, corner.Add(size)}
		blocks := blocksOver(cells)
		r.cells += max(int64(blocks.Dx())*int64(blocks.Dy())*blockSide*blockSide, int64(size.X+size.Y))
		if r.cells > maxCells {
			return fmt.Errorf("with these %d by %d, the map's layers have more than the limit of %d cells", size.X, size.Y, maxCells)
		}
		l.data = append(l.data, dataBlock{part.text, cells})
	}
	return nil
}

func isBlank(text []byte) bool {
	return !slices.ContainsFunc(text, func(c byte) bool { return c > ' ' })
}

func (r *mapReader) readTileLayer(l *layer) error {
	s := &tileLayer{blocks: map[image.Point]*block{}, sets: map[string]*tileset{}}
	for _, part := range l.data {
		stream, err := r.decoder.open(l.child("data"), part.text)
		if err == nil {
			err = stream.rows(part.cells.Dx(), part.cells.Dy(), func(y int, row []uint32) error {
				s.setRow(part.cells.Min.X, part.cells.Min.Y+y, row)
				return r.checkRow(l, s, row)
			})
		}
		if err != nil && r.infinite {
			at := part.cells.Min.Sub(r.shift)
			return fmt.Errorf("chunk at (%d, %d): %w", at.X, at.Y, err)
		}
		if err != nil {
			return err
		}
	}
	layer := r.describe(l, r.grid)
	layer.Sweep = r.sweep
	s.layer = r.project.share(layer)
	r.tileLayers = append(r.tileLayers, s)
	r.bytes += len(s.blocks) * len(block{}) * 4
	return layer.Grid.Check()
}

func (r *mapReader) checkRow(l *layer, s *tileLayer, row []uint32) error {
	var last uint32
	for _, gid := range row {
		gid &= gidBits
		if gid == 0 || gid == last {
			continue
		}
		last = gid
		set, index, err := r.tilesets.find(gid)
		if err != nil {
			return err
		}
		s.sets[set.name] = set
		s.reach = max(s.reach, set.reachOf(index, r.grid))
		if !l.warnedOfTile && set.lacks(index) {
			l.warnedOfTile = true
			r.warnf("layer %.80q uses tile %d of tileset %.80q, which has no such tile", l.name, index, set.name)
		}
	}
	return nil
}

func (s *tileLayer) setRow(col, row int, gids []uint32) {
	var b *block
	first, last := len(gids), -1
	for i, gid := range gids {
		x := col + i
		if x&(blockSide-1) == 0 {
			b = nil
		}
		if gid&gidBits == 0 {
			continue
		}
		if b == nil {
			key := image.Pt(x>>blockBits, row>>blockBits)
			b = s.blocks[key]
			if b == nil {
				b = new(block)
				s.blocks[key] = b
			}
		}
		b[inBlock(x, row)] = gid
		first, last = min(first, i), i
	}
	if last >= 0 {
		s.extent = s.extent.Union(image.Rect(col+first, row, col+last+1, row+1))
	}
}

// addAnchors names the cells whose large pictures reach the chunk of a request.
func (s *tileLayer) addAnchors(out *world.Content, req world.Request, c *content) {
	reach := func(cell tile.Cell) float64 { return s.sets[cell.Tile.Set].reachOf(cell.Tile.Index, s.layer.Grid) }
	mapfile.AddTileAnchors(out, req, s.layer.Grid, s.reach, reach, func(r world.Rect) []tile.Cell { return s.cut(r, c.fill) })
}

// boxAround returns the rectangle around some columns and rows of a grid.
func boxAround(grid tile.Grid, cells image.Rectangle) (box world.Rect) {
	if cells.Empty() {
		return box
	}
	// Next to each corner too, since every second line may be staggered.
	ends := func(lo, hi int) [4]int { return [...]int{lo, min(lo+1, hi-1), max(hi-2, lo), hi - 1} }
	for _, row := range ends(cells.Min.Y, cells.Max.Y) {
		for _, col := range ends(cells.Min.X, cells.Max.X) {
			box = box.Union(grid.Box(int32(col), int32(row)))
		}
	}
	return box
}

// span returns columns and rows that include every filled cell whose centre is in r.
func (s *tileLayer) span(r world.Rect) (span image.Rectangle) {
	r = geom.Intersect(r, boxAround(s.layer.Grid, s.extent))
	if r.Empty() {
		return span
	}
	for _, corner := range geom.Corners(r) {
		col, row := s.layer.Grid.CellAt(corner)
		x := min(max(int(col), s.extent.Min.X), s.extent.Max.X)
		y := min(max(int(row), s.extent.Min.Y), s.extent.Max.Y)
		span = span.Union(image.Rect(x-1, y-1, x+2, y+2))
	}
	return span.Intersect(s.extent)
}

// cut returns the cells whose centres are in r, in drawing order.
func (s *tileLayer) cut(r world.Rect, fill func(gid uint32) tile.Fill) (cells []tile.Cell) {
	span := s.span(r)
	take := func(key image.Point, b *block) {
		part := image.Rect(0, 0, blockSide, blockSide).Add(key.Mul(blockSide)).Intersect(span)
		for row := part.Min.Y; row < part.Max.Y; row++ {
			for col := part.Min.X; col < part.Max.X; col++ {
				gid := b[inBlock(col, row)]
				if gid != 0 && r.Contains(s.layer.Grid.Center(int32(col), int32(row))) {
					cells = append(cells, tile.Cell{Col: int32(col), Row: int32(row), Fill: fill(gid)})
				}
			}
		}
	}
	if keys := blocksOver(span); int64(keys.Dx())*int64(keys.Dy()) > int64(len(s.blocks)) {
		for key, b := range s.blocks {
			take(key, b)
		}
	} else {
		for y := keys.Min.Y; y < keys.Max.Y; y++ {
			for x := keys.Min.X; x < keys.Max.X; x++ {
				if b := s.blocks[image.Pt(x, y)]; b != nil {
					take(image.Pt(x, y), b)
				}
			}
		}
	}
	slices.SortFunc(cells, s.layer.Compare)
	return cells
}
