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

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/worlditem"
)

// Index holds items by their handles' slots.
type Index struct {
	cell    float64 // of class 0; each class is four times the last
	byCell  map[cell]*bucket
	recent  [256]*bucket // by a hash of the cell, to spare most look-ups in byCell
	spare   []*bucket    // emptied, with their room
	buckets []*bucket
	due     []float64 // the least of each bucket's, packed for a quick scan
	classes []class
	where   paged.Array[position]

	viewers      []worlditem.Pos
	viewDistance float64
	odometer     float64
	stale        []uint32 // slots to look at whatever the odometer says
	near         []worlditem.Vec
	changes      []Change
}

// class is the items of like size, which share a grid.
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
	cell    cell
	box     worlditem.Rect
	index   int // in Index.buckets
	entries []entry
	due     []float64 // by entry
	radius  float64   // no entry's is larger
	awake   int       // entries that are not Inactive
}

type entry struct {
	x, y, radius float64
	slot         uint32
	state        worlditem.ActiveState
	stale        bool
}

type position struct {
	bucket *bucket
	index  uint32
}

// New returns an Index whose smallest buckets have the given side.
func New(side float64) *Index {
	return &Index{cell: side, byCell: make(map[cell]*bucket), viewDistance: 1}
}

// Add puts in an Inactive item, whose bounds reach extent from its position.
// The next Update or Refresh finds its true state.
func (x *Index) Add(slot uint32, pos worlditem.Pos, radius, extent float64) {
	x.insert(entry{slot: slot, radius: radius}, pos, x.classOf(radius, extent))
}

// Resize changes an item's radius and extent.
func (x *Index) Resize(slot uint32, radius, extent float64) {
	e, c := x.extract(slot)
	e.radius = radius
	x.insert(e, worlditem.Pos{Space: c.space, X: e.x, Y: e.y}, x.classOf(radius, extent))
}

// Move changes an item's position.
func (x *Index) Move(slot uint32, pos worlditem.Pos) {
	at := x.where.At(slot)
	if b := at.bucket; b.box.Contains(pos.Vec()) && b.cell.space == pos.Space {
		e := &b.entries[at.index]
		e.x, e.y = pos.X, pos.Y
		x.markStale(e)
		return
	}
	e, c := x.extract(slot)
	x.insert(e, pos, c.class)
}

// Remove takes an item out.
func (x *Index) Remove(slot uint32) { x.extract(slot) }

func (x *Index) classOf(radius, extent float64) int {
	c := 0
	for 2*x.side(c) < radius || 2*x.side(c) < extent {
		c++
	}
	for c >= len(x.classes) {
		x.classes = append(x.classes, class{})
	}
	if extent > x.classes[c].extent {
		x.classes[c].extent = extent
	}
	return c
}

func (x *Index) side(class int) float64 { return x.cell * float64(uint64(1)<<(2*class)) }

func (x *Index) insert(e entry, pos worlditem.Pos, class int) {
	side := x.side(class)
	c := cell{pos.Space, class, int64(math.Floor(pos.X / side)), int64(math.Floor(pos.Y / side))}
	b := x.bucketAt(c, side)
	e.x, e.y = pos.X, pos.Y
	x.markStale(&e)
	*x.where.At(e.slot) = position{b, uint32(len(b.entries))}
	b.entries, b.due = append(b.entries, e), append(b.due, 0)
	if e.radius > b.radius {
		b.radius = e.radius
	}
	if e.state != worlditem.Inactive {
		b.awake++
	}
}

func (c cell) hash() int { return int(c.x&15|c.y&15<<4) ^ c.class*37&255 }

func (x *Index) bucketAt(c cell, side float64) *bucket {
	recent := &x.recent[c.hash()]
	if *recent != nil && (*recent).cell == c {
		return *recent
	}
	b := x.byCell[c]
	if b == nil {
		b = x.newBucket()
		b.cell, b.box, b.index = c, worlditem.XYWH(float64(c.x)*side, float64(c.y)*side, side, side), len(x.buckets)
		x.byCell[c] = b
		x.buckets, x.due = append(x.buckets, b), append(x.due, math.Inf(1))
		x.classes[c.class].buckets++
	}
	*recent = b
	return b
}

func (x *Index) newBucket() *bucket {
	if n := len(x.spare); n > 0 {
		b := x.spare[n-1]
		x.spare, b.radius = x.spare[:n-1], 0
		return b
	}
	const room = 8
	return &bucket{entries: make([]entry, 0, room), due: make([]float64, 0, room)}
}

func (x *Index) extract(slot uint32) (entry, cell) {
	at := x.where.At(slot)
	b, i := at.bucket, at.index
	e, last := b.entries[i], len(b.entries)-1
	b.entries[i], b.due[i] = b.entries[last], b.due[last]
	x.where.At(b.entries[i].slot).index = i
	b.entries, b.due = b.entries[:last], b.due[:last]
	*at = position{}
	if e.state != worlditem.Inactive {
		b.awake--
	}
	if last == 0 {
		x.drop(b)
	}
	return e, b.cell
}

func (x *Index) drop(b *bucket) {
	last := len(x.buckets) - 1
	x.buckets[last].index = b.index
	x.buckets[b.index], x.due[b.index] = x.buckets[last], x.due[last]
	x.buckets[last] = nil
	x.buckets, x.due = x.buckets[:last], x.due[:last]
	delete(x.byCell, b.cell)
	x.classes[b.cell.class].buckets--
	if recent := &x.recent[b.cell.hash()]; *recent == b {
		*recent = nil
	}
	const mostSpare = 64
	if len(x.spare) < mostSpare {
		x.spare = append(x.spare, b)
	}
}

func (x *Index) markStale(e *entry) {
	if !e.stale {
		e.stale = true
		x.stale = append(x.stale, e.slot)
	}
}
