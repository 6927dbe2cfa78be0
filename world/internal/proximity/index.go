// Package proximity knows where items are: it keeps their ActiveStates true as
// viewers move, and finds them by rectangle.
//
// An item's state cannot change until some viewer has travelled as far as the
// item's nearest boundary. So the Index keeps an odometer of the viewers'
// travel, and looks at an item again only when the odometer reaches its due
// reading. Items sit in grid buckets, each due when its first item is.
package proximity

import (
	"math"
	"slices"

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/worlditem"
)

// Index holds items by their handles' slots.
type Index struct {
	cell    float64 // of the finest grid; each is four times the last
	entries paged.Array[entry]
	buckets paged.Array[bucket]
	numbers paged.Slots // of the buckets
	byCell  map[cell]*bucket
	recent  [256]*bucket // by a hash of the cell; without it, loading takes 10% longer
	due     []float64    // the least of each bucket's, packed for a quick scan
	classes []class

	viewers      []worlditem.Pos
	viewDistance float64
	odometer     float64
	stale        []uint32 // slots to look at whatever the odometer says
	steps        []step   // those that the entries do not have yet
	near         []worlditem.Vec
	nearIn       string // the space whose viewers are in near, if gathered
	gathered     bool
	changes      []Change
}

// class is the items of like size. Each grid has two, so that a search among small
// items need not look as far as the largest reaches, whatever their radii.
type class struct {
	buckets int
	extent  float64 // how far any of them has reached from its position
}

type cell struct {
	space string
	class int
	x, y  int64
}

type bucket struct {
	box     worlditem.Rect
	members []member // none while the bucket is not in use
	number  uint32
	awake   int32 // members that are not Inactive
	cell    cell
	radius  float64 // no member's is larger
	tags    uint64  // a bit for each that a member has, or has had
}

// member is kept small, since an item that moves changes bucket often.
type member struct {
	slot uint32
	due  float32 // rounded down
}

// entry has no pointers, so the collector passes it over.
type entry struct {
	x, y, radius  float64
	bucket, index uint32
	extent        float32 // rounded up
	state         worlditem.ActiveState
	stale         bool
	tag           uint8
}

// New returns an Index whose smallest buckets have the given side.
func New(side float64) *Index {
	return &Index{cell: side, byCell: make(map[cell]*bucket), viewDistance: 1}
}

// Add puts in an Inactive item, whose bounds reach extent from its position. Its tag is
// below 64, and is for Around. The next Update or Refresh finds its true state.
func (x *Index) Add(slot uint32, pos worlditem.Pos, radius, extent float64, tag uint8) {
	e := x.entries.At(slot)
	*e = entry{radius: radius, extent: roundUp(extent), tag: tag}
	x.insert(slot, e, pos, x.classOf(radius, extent))
}

// Resize changes an item's radius and extent.
func (x *Index) Resize(slot uint32, radius, extent float64) {
	e := x.entryOf(slot)
	space := x.buckets.Known(e.bucket).cell.space
	x.extract(e)
	e.radius, e.extent = radius, roundUp(extent)
	x.insert(slot, e, worlditem.Pos{Space: space, X: e.x, Y: e.y}, x.classOf(radius, extent))
}

// Remove takes an item out.
func (x *Index) Remove(slot uint32) {
	e := x.entryOf(slot)
	x.extract(e)
	e.stale = false
}

func (x *Index) classOf(radius, extent float64) int {
	c := 0
	for 2*x.side(c) < radius || 2*x.side(c) < extent {
		c += 2
	}
	if extent > x.side(c)/4 {
		c++
	}
	for c >= len(x.classes) {
		x.classes = append(x.classes, class{})
	}
	x.classes[c].extent = max(x.classes[c].extent, extent)
	return c
}

func (x *Index) side(class int) float64 { return x.cell * float64(int64(1)<<(class&^1)) }

func (x *Index) insert(slot uint32, e *entry, pos worlditem.Pos, class int) {
	e.x, e.y = pos.X, pos.Y
	x.join(slot, e, pos.Space, class)
	x.markStale(slot, e)
}

// join adds an item to the bucket at its position.
func (x *Index) join(slot uint32, e *entry, space string, class int) *bucket {
	side := x.side(class)
	b := x.bucketAt(cell{space, class, int64(math.Floor(e.x / side)), int64(math.Floor(e.y / side))}, side)
	e.bucket, e.index = b.number, uint32(len(b.members))
	b.members = append(b.members, member{slot: slot})
	b.tags |= 1 << e.tag
	if e.radius > b.radius {
		b.radius = e.radius
	}
	if e.state != worlditem.Inactive {
		b.awake++
	}
	return b
}

func (c *cell) hash() int { return int(c.x&15|c.y&15<<4) ^ c.class*37&255 }

func (x *Index) bucketAt(c cell, side float64) *bucket {
	b := x.recent[c.hash()]
	if b == nil || b.cell != c {
		b = x.byCell[c]
	}
	if b == nil {
		b = x.addBucket(c, side)
	}
	x.recent[c.hash()] = b
	return b
}

func (x *Index) addBucket(c cell, side float64) *bucket {
	number := x.numbers.Take()
	if int(number) == len(x.due) {
		x.due = append(x.due, math.Inf(1))
	}
	b := x.buckets.At(number)
	b.members = slices.Grow(b.members, 16)
	b.cell, b.box, b.number = c, worlditem.XYWH(float64(c.x)*side, float64(c.y)*side, side, side), number
	x.byCell[c] = b
	x.classes[c.class].buckets++
	return b
}

func (x *Index) extract(e *entry) {
	b := x.buckets.Known(e.bucket)
	last := len(b.members) - 1
	moved := b.members[last]
	b.members[e.index], x.entries.Known(moved.slot).index = moved, e.index
	b.members = b.members[:last]
	if e.state != worlditem.Inactive {
		b.awake--
	}
	if last == 0 {
		x.drop(b)
	}
}

func (x *Index) drop(b *bucket) {
	delete(x.byCell, b.cell)
	x.recent[b.cell.hash()] = nil
	x.classes[b.cell.class].buckets--
	const keptRoom = 256 // for the bucket's next use
	if cap(b.members) > keptRoom {
		b.members = nil
	}
	x.due[b.number], b.radius, b.tags = math.Inf(1), 0, 0
	x.numbers.Give(b.number)
}

func (x *Index) markStale(slot uint32, e *entry) {
	if !e.stale {
		e.stale = true
		x.stale = append(x.stale, slot)
	}
}
