package mapfile

import (
	"image"
	"maps"
	"math"
	"slices"

	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// bucketSize is the side of an Index's buckets, in world units.
const bucketSize = 256

// Index finds which of a long list of things stand in a rectangle, at a cost
// that follows the answer rather than the list. It is read-only once made.
type Index[T any] struct {
	things  []T
	at      func(*T) worlditem.Vec
	buckets map[bucket][]int32
	bounds  worlditem.Rect
}

type bucket struct{ x, y int64 }

func bucketOf(v worlditem.Vec) bucket {
	return bucket{int64(math.Floor(v.X / bucketSize)), int64(math.Floor(v.Y / bucketSize))}
}

// NewIndex indexes things, which it keeps, by the point that at gives each.
// The points must lie within worlditem.MaxCoordinate.
func NewIndex[T any](things []T, at func(*T) worlditem.Vec) *Index[T] {
	x := &Index[T]{things: things, at: at, buckets: map[bucket][]int32{}}
	for i := range things {
		p := at(&things[i])
		b := bucketOf(p)
		x.buckets[b] = append(x.buckets[b], int32(i))
		x.bounds = x.bounds.Union(worlditem.XYWH(p.X, p.Y, 1, 1))
	}
	return x
}

// All returns the whole list.
func (x *Index[T]) All() []T { return x.things }

// Bounds returns a rectangle that contains every point.
func (x *Index[T]) Bounds() worlditem.Rect { return x.bounds }

// In returns copies of the things in r, in the list's order.
func (x *Index[T]) In(r worlditem.Rect) []T {
	hits := x.bucketsIn(geom.Intersect(r, x.bounds))
	hits = slices.DeleteFunc(hits, func(i int32) bool { return !r.Contains(x.at(&x.things[i])) })
	slices.Sort(hits)
	found := make([]T, len(hits))
	for n, i := range hits {
		found[n] = x.things[i]
	}
	return found
}

// bucketsIn returns the indexes in at least the buckets that r touches.
func (x *Index[T]) bucketsIn(r worlditem.Rect) (members []int32) {
	if r.Empty() {
		return nil
	}
	lo, hi := bucketOf(r.Min), bucketOf(r.Max)
	if float64(hi.x-lo.x+1)*float64(hi.y-lo.y+1) > float64(len(x.buckets)) {
		return slices.Concat(slices.Collect(maps.Values(x.buckets))...)
	}
	for row := lo.y; row <= hi.y; row++ {
		for col := lo.x; col <= hi.x; col++ {
			members = append(members, x.buckets[bucket{col, row}]...)
		}
	}
	return members
}

// CellsIn returns the columns and rows, among those of extent, whose centres
// lie in r. It cuts a layer that is stored as a dense array.
func CellsIn(grid tile.Grid, extent image.Rectangle, r worlditem.Rect) image.Rectangle {
	first := func(edge, origin, size float64, lo, hi int) int {
		return int(min(max(math.Ceil((edge-origin)/size-0.5), float64(lo)), float64(hi)))
	}
	col := func(x float64) int { return first(x, grid.Origin.X, grid.CellSize.X, extent.Min.X, extent.Max.X) }
	row := func(y float64) int { return first(y, grid.Origin.Y, grid.CellSize.Y, extent.Min.Y, extent.Max.Y) }
	if r.Empty() {
		return image.Rectangle{}
	}
	return image.Rect(col(r.Min.X), row(r.Min.Y), col(r.Max.X), row(r.Max.Y))
}

// AddCells appends cells to the patch of a layer, which it adds if there is
// none, so that levels that meet in a chunk share one.
func AddCells(patches []tile.Patch, layer *tile.Layer, cells []tile.Cell) []tile.Patch {
	i := slices.IndexFunc(patches, func(p tile.Patch) bool { return p.Layer == layer })
	if i < 0 {
		return append(patches, tile.Patch{Layer: layer, Cells: cells})
	}
	patches[i].Cells = append(patches[i].Cells, cells...)
	if layer.Sweep != tile.AsListed {
		slices.SortStableFunc(patches[i].Cells, layer.Compare)
	}
	return patches
}
