package tiled

import (
	"cmp"
	"image"
	"math"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// maxSize bounds the side of a map in cells, and that of a cell or a tile in pixels.
	maxSize = 1 << 20
	// maxPlace bounds any coordinate in a file, so that columns fit an int32.
	maxPlace = 500_000_000
)

// A GID is a tile's number across all a map's tilesets, under four flags.
const (
	gidFlipX    = 1 << 31
	gidFlipY    = 1 << 30
	gidDiagonal = 1 << 29 // on a hexagonal map, a turn of 60°
	gidTurn120  = 1 << 28 // only on a hexagonal map
	gidBits     = 1<<28 - 1
)

type orientation int

const (
	orthogonal orientation = iota
	isometric
	staggered
	hexagonal
	oblique
)

// geometry is where a map's cells and objects go. One unit is one of the pixels
// that the editor shows, and corner is the editor's (0, 0).
type geometry struct {
	orientation orientation
	infinite    bool
	size        image.Point // in cells
	corner      world.Vec
	grid        tile.Grid
	sweep       tile.Sweep
	// shift is the column and row on grid of the map's first cell.
	shift image.Point
}

func readGeometry(m *node, corner world.Vec) (geometry, error) {
	f := fields{node: m}
	g := geometry{
		orientation: orientation(f.choice("orientation", "orthogonal", "isometric", "staggered", "hexagonal", "oblique")),
		infinite:    f.flag("infinite", false),
		corner:      corner,
		sweep:       tile.RightDown,
	}
	if g.infinite {
		g.size = image.Pt(f.whole("width", 0, 0, maxSize), f.whole("height", 0, 0, maxSize))
	} else {
		g.size = image.Pt(f.whole("width", required, 0, maxSize), f.whole("height", required, 0, maxSize))
	}
	w, h := f.number("tilewidth", required, 1, maxSize), f.number("tileheight", required, 1, maxSize)
	g.grid = tile.Grid{Origin: corner, CellSize: world.Vec{X: w, Y: h}}
	switch g.orientation {
	case orthogonal, oblique:
		g.sweep += tile.Sweep(f.choice("renderorder", "right-down", "right-up", "left-down", "left-up"))
		if g.orientation == oblique {
			g.grid.Skew = world.Vec{X: f.number("skewx", 0, -maxSize, maxSize), Y: f.number("skewy", 0, -maxSize, maxSize)}
			break
		}
		// The maps of a world whose cells line up then share one grid.
		g.shift = image.Pt(int(math.Floor(corner.X/w)), int(math.Floor(corner.Y/h)))
		g.grid.Origin = world.Vec{X: corner.X - float64(g.shift.X)*w, Y: corner.Y - float64(g.shift.Y)*h}
	case isometric:
		g.grid.Layout = tile.Isometric
		g.grid.Origin.X += float64(g.size.Y-1) * w / 2
	default:
		g.stagger(&f)
	}
	return g, cmp.Or(f.err, g.grid.Check())
}

func (g *geometry) stagger(f *fields) {
	grid := &g.grid
	grid.ShiftEven = f.choice("staggerindex", "odd", "even") == 1
	along, across := &grid.CellSize.Y, &grid.CellSize.X
	grid.Layout = tile.StaggeredRows
	if f.choice("staggeraxis", "y", "x") == 1 {
		grid.Layout, along, across = tile.StaggeredColumns, across, along
	}
	if g.orientation == hexagonal {
		grid.Side = min(f.number("hexsidelength", 0, 0, maxSize), *along)
	}
	// The editor keeps every corner on a whole pixel.
	*along = grid.Side + 2*math.Floor((*along-grid.Side)/2)
	*across = 2 * math.Floor(*across/2)
}

// project turns an offset in an object's coordinates into one on the screen.
func (g *geometry) project(v world.Vec) world.Vec {
	w, h := g.grid.CellSize.X, g.grid.CellSize.Y
	switch g.orientation {
	case isometric: // both axes count the height of a tile for each cell
		return world.Vec{X: (v.X - v.Y) * w / (2 * h), Y: (v.X + v.Y) / 2}
	case oblique:
		return world.Vec{X: v.X + v.Y*g.grid.Skew.X/h, Y: v.Y + v.X*g.grid.Skew.Y/w}
	}
	return v
}

// place returns where an object at v stands, on a layer with an offset.
func (g *geometry) place(v, offset world.Vec) world.Pos {
	v = g.project(v)
	if g.orientation == isometric {
		v.X += float64(g.size.Y) * g.grid.CellSize.X / 2
	}
	return world.Pos{X: g.corner.X + offset.X + v.X, Y: g.corner.Y + offset.Y + v.Y}
}

// frame is the rectangle around the cells that the map declares.
func (g *geometry) frame() world.Rect {
	return boxAround(g.grid, image.Rectangle{Max: g.size}.Add(g.shift))
}

// slantedFrame returns the corners of an isometric or oblique map, or else nil.
func (g *geometry) slantedFrame() []world.Vec {
	if g.orientation != isometric && g.orientation != oblique || min(g.size.X, g.size.Y) < 1 {
		return nil
	}
	right, bottom := int32(g.size.X-1), int32(g.size.Y-1)
	return []world.Vec{g.grid.Outline(0, 0)[0], g.grid.Outline(right, 0)[1], g.grid.Outline(right, bottom)[2], g.grid.Outline(0, bottom)[3]}
}

func (g *geometry) flip(gid uint32) (flip worlditem.Flip) {
	diagonal, last := worlditem.FlipDiagonal, worlditem.Flip(0)
	if g.orientation == hexagonal {
		diagonal, last = worlditem.Turn60, worlditem.Turn120
	}
	for _, bit := range [...]struct {
		gid  uint32
		flip worlditem.Flip
	}{{gidFlipX, worlditem.FlipX}, {gidFlipY, worlditem.FlipY}, {gidDiagonal, diagonal}, {gidTurn120, last}} {
		if gid&bit.gid != 0 {
			flip |= bit.flip
		}
	}
	return flip
}
