package atlas

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// regionSide is the cells along a side of a FogRegion.
	regionSide = 32
	// maxRegions bounds a Fog, at about 2.5 MB in a save.
	maxRegions = 1 << 14
	// maxRevealed bounds the radius of one Reveal, in cells.
	maxRevealed = 1024
)

// Fog is the script of an avatar that remembers where its player has been. It is saved
// with the avatar, and is not sent to other players.
type Fog struct {
	// Radius is how far around itself the avatar uncovers. The default is five Cells.
	Radius float64
	// Cell is the side of the squares that are uncovered. The default is a quarter of a chunk. A save keeps its own.
	Cell float64 `patch:"keep"`
	// Explored counts the cells that are uncovered, so it changes whenever the fog does.
	Explored int `coop:"private"`
	// Regions hold those cells, in order of space, Y and X.
	Regions []FogRegion `coop:"private"`

	last world.Pos // where it last uncovered from, if it has
	has  bool
}

// FogRegion is 32 by 32 cells of a Fog. Bits has one for each, row by row and from the lowest of each byte.
type FogRegion struct {
	Space string
	X, Y  int64
	Bits  []byte
}

// Script declares it as "fog".
func (f Fog) Script() world.ScriptDef { return world.Script("fog", f) }

// OnLoad settles the size of its cells.
func (f *Fog) OnLoad(ctx *world.Ctx) {
	if !(f.Cell > 0) {
		f.Cell = ctx.World().ChunkSize() / 4
	}
}

// Tick uncovers the land around the item.
func (f *Fog) Tick(ctx *world.Ctx) {
	if pos := ctx.Item().Pos(); !f.has || pos.Dist(f.last) >= f.Cell/2 {
		f.last, f.has = pos, true
		if err := f.Reveal(pos, cmp.Or(f.Radius, 5*f.Cell)); err != nil {
			ctx.Warn(err)
		}
	}
}

// Reveal uncovers the cells whose middles are within a radius of pos, as for a map that the player has bought. Call it in a world.Edit.
func (f *Fog) Reveal(pos world.Pos, radius float64) error {
	if err := pos.Check(); err != nil {
		return fmt.Errorf("lift the fog: %w", err)
	}
	if !(f.Cell >= 1./1024 && radius >= 0 && radius <= maxRevealed*f.Cell) {
		return fmt.Errorf("lift the fog: a radius of %g is not from 0 to %d cells of %g", radius, maxRevealed, f.Cell)
	}
	var region *FogRegion
	for x, y := range cells(world.Rect{Min: pos.Vec(), Max: pos.Vec()}.Grow(radius), f.Cell) {
		if math.Hypot((float64(x)+.5)*f.Cell-pos.X, (float64(y)+.5)*f.Cell-pos.Y) > radius {
			continue
		}
		if key := regionOf(pos.Space, x, y); region == nil || compareRegions(*region, key) != 0 {
			if region = f.ensure(key); region == nil {
				return fmt.Errorf("lift the fog: it has %d regions, which is the limit", maxRegions)
			}
		}
		if !region.has(x, y) {
			region.Bits[bitOf(x, y)/8] |= 1 << (bitOf(x, y) % 8)
			f.Explored++
		}
	}
	return nil
}

func regionOf(space string, x, y int64) FogRegion {
	return FogRegion{Space: space, X: x >> 5, Y: y >> 5}
}

func bitOf(x, y int64) int { return int(y&(regionSide-1)*regionSide + x&(regionSide-1)) }

func (r *FogRegion) has(x, y int64) bool {
	bit := bitOf(x, y)
	return bit/8 < len(r.Bits) && r.Bits[bit/8]>>(bit%8)&1 != 0
}

func compareRegions(a, b FogRegion) int {
	return cmp.Or(cmp.Compare(a.Space, b.Space), cmp.Compare(a.Y, b.Y), cmp.Compare(a.X, b.X))
}

// ensure returns a region with all its Bits, or nil if there are too many.
func (f *Fog) ensure(key FogRegion) *FogRegion {
	i, found := slices.BinarySearchFunc(f.Regions, key, compareRegions)
	if !found && len(f.Regions) >= maxRegions {
		return nil
	}
	if !found {
		f.Regions = slices.Insert(f.Regions, i, key)
	}
	r := &f.Regions[i]
	r.Bits = append(r.Bits, make([]byte, max(regionSide*regionSide/8-len(r.Bits), 0))...)
	return r
}

// Seen reports whether the cell at pos is uncovered.
func (f Fog) Seen(pos world.Pos) bool {
	x, y := int64(math.Floor(pos.X/f.Cell)), int64(math.Floor(pos.Y/f.Cell))
	i, found := slices.BinarySearchFunc(f.Regions, regionOf(pos.Space, x, y), compareRegions)
	return found && f.Regions[i].has(x, y)
}

// Mask returns an image that is opaque over the fog, and clear where the player has been. It is to be
// stretched over bounds, which are a little more than area. It has a pixel for each cell, or up to 512 along a side.
func (f Fog) Mask(space string, area world.Rect) (mask *image.Alpha, bounds world.Rect) {
	const most = 508
	area = geom.Intersect(area, world.Rect{}.Grow(worlditem.MaxCoordinate))
	if area.Empty() || !(f.Cell >= 1./1024) {
		return &image.Alpha{Pix: []uint8{math.MaxUint8}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)}, area
	}
	shift := max(int(math.Ceil(math.Log2(max(area.Size().X, area.Size().Y)/f.Cell/most))), 0)
	side := math.Ldexp(f.Cell, shift)
	left, top := math.Floor(area.Min.X/side)-1, math.Floor(area.Min.Y/side)-1
	width, height := math.Ceil(area.Max.X/side)+1-left, math.Ceil(area.Max.Y/side)+1-top
	mask = &image.Alpha{Pix: bytes.Repeat([]byte{math.MaxUint8}, int(width*height)), Stride: int(width), Rect: image.Rect(0, 0, int(width), int(height))}
	bounds = worlditem.XYWH(left*side, top*side, width*side, height*side)
	for i := range f.Regions {
		r, size := &f.Regions[i], regionSide*f.Cell
		if r.Space != space || !worlditem.XYWH(float64(r.X)*size, float64(r.Y)*size, size, size).Overlaps(bounds) {
			continue
		}
		for bit := range int64(regionSide * regionSide) {
			if x, y := r.X*regionSide+bit%regionSide, r.Y*regionSide+bit/regionSide; r.has(x, y) {
				mask.SetAlpha(int(x>>shift-int64(left)), int(y>>shift-int64(top)), color.Alpha{})
			}
		}
	}
	return mask, bounds
}
