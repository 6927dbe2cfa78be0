package atlas

import (
	"iter"
	"math"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// pageSide is a page's width in pixels.
	pageSide = 128
	// maxAcross bounds the chunks that are read along a page's side. Past it they are sampled.
	maxAcross = 32
	// coarsest is the shift at which one page covers all coordinates, with chunks of one unit.
	coarsest = 34
	// groupBytes is about what following a group costs, here and in the world.
	groupBytes = 640
	pageBytes  = 4 * pageSide * pageSide
	// reach is how far, in its chunk's sides, an item can extend beyond that chunk.
	reach = 1./2 + 1./16
)

// finest returns the shift of the first scale: a pixel to a unit, but from 16 to 256 to a chunk.
func finest(chunkSize float64) int {
	return min(max(-int(math.Ceil(math.Log2(chunkSize))), -8), -4)
}

// scale is the pages whose pixels have one size, and the groups that they are made from.
type scale struct {
	atlas *Atlas
	layout
	reader *world.Reader[digest] // nil until it has a page
	pages  map[pageKey]*page
	groups map[world.GroupKey]*group

	stale  []world.GroupKey
	failed []failure // oldest first
	// crowdedUntil is the tick before which it is not chosen, since it has not fitted in memory.
	crowdedUntil int64
}

// layout is the geometry of a scale, which the workers share.
type layout struct {
	chunk float64 // the side of one on level 0
	grain float64 // the side of a pixel: that times a power of two
}

func (l layout) pageSize() float64 { return l.grain * pageSide }

func (l layout) boundsOf(chunk world.GroupKey) world.Rect {
	side := sideOf(l.chunk, chunk.Level)
	return worlditem.XYWH(float64(chunk.X)*side, float64(chunk.Y)*side, side, side)
}

// stride returns how many chunks along each axis one that is read stands for.
func (l layout) stride() float64 { return max(l.pageSize()/l.chunk/maxAcross, 1) }

// slow reports whether a page takes hundreds of reads.
func (l layout) slow() bool { return l.pageSize()/l.chunk >= maxAcross/4 }

// estimate returns about how many bytes an area takes.
func (l layout) estimate(area world.Rect) float64 {
	size, side := area.Size(), l.pageSize()
	across, down := size.X/side+1, size.Y/side+1
	sample := l.chunk * l.stride()
	const stamps = 3 // a chunk's ground, and its items with what hangs over
	perChunk := groupBytes + stamps*4*math.Pow(max(l.chunk/l.grain, 1), 2)
	return across*down*pageBytes + (across*side/sample+2)*(down*side/sample+2)*perChunk
}

type pageKey struct {
	space string
	x, y  int64
}

// group is what a scale has read of one chunk or child group.
type group struct {
	key   world.GroupKey
	owner *world.StackItem // of a child group
	digest
	pages []*page // that it is part of
	// stale is set until it is asked for, and waiting from then until its digest comes.
	stale, waiting bool
}

type failure struct {
	key     world.GroupKey
	retryAt int64
}

func newScale(a *Atlas, shift int) *scale {
	l := layout{a.w.ChunkSize(), math.Ldexp(a.w.ChunkSize(), shift)}
	return &scale{atlas: a, layout: l, pages: make(map[pageKey]*page), groups: make(map[world.GroupKey]*group)}
}

// cells yields the columns and rows of the squares of a side that overlap an area.
func cells(area world.Rect, side float64) iter.Seq2[int64, int64] {
	return func(yield func(x, y int64) bool) {
		for y := int64(math.Floor(area.Min.Y / side)); float64(y)*side < area.Max.Y; y++ {
			for x := int64(math.Floor(area.Min.X / side)); float64(x)*side < area.Max.X; x++ {
				if !yield(x, y) {
					return
				}
			}
		}
	}
}

func (s *scale) over(space string, area world.Rect) iter.Seq[pageKey] {
	return func(yield func(pageKey) bool) {
		for x, y := range cells(area, s.pageSize()) {
			if !yield(pageKey{space, x, y}) {
				return
			}
		}
	}
}

// hasAll reports whether every page over an area has a picture.
func (s *scale) hasAll(space string, area world.Rect) bool {
	for key := range s.over(space, area) {
		if s.ready(key) == nil {
			return false
		}
	}
	return true
}

// ready returns a page if it has a picture. A nil scale has none.
func (s *scale) ready(key pageKey) *page {
	if s == nil {
		return nil
	}
	if p := s.pages[key]; p != nil && p.image != nil && (!p.outdated || s.atlas.inUse(p)) {
		return p
	}
	return nil
}

func (s *scale) addPage(key pageKey) *page {
	if s.reader == nil {
		painter, l := s.atlas.painter, s.layout
		s.reader = world.NewReader(s.atlas.w, world.ReadOptions{Tiles: true, Items: painter.reads}, func(r world.Reading) digest { return painter.digest(l, r) })
	}
	side := s.pageSize()
	p := &page{scale: s, key: key, bounds: worlditem.XYWH(float64(key.x)*side, float64(key.y)*side, side, side), round: -1}
	s.pages[key] = p
	s.atlas.bytes += pageBytes
	return p
}

// acquire makes a group part of a page, if it is not yet.
func (s *scale) acquire(key world.GroupKey, p *page) *group {
	g := s.groups[key]
	if g == nil {
		g = &group{key: key, stale: true}
		s.groups[key] = g
		s.atlas.bytes += groupBytes
	}
	if !slices.Contains(g.pages, p) {
		g.pages = append(g.pages, p)
	}
	return g
}

func (s *scale) release(g *group, p *page) {
	i := slices.Index(g.pages, p)
	if i < 0 {
		return
	}
	g.pages = slices.Delete(g.pages, i, i+1)
	if len(g.pages) > 0 {
		return
	}
	delete(s.groups, g.key)
	s.reader.Forget(g.key)
	s.atlas.bytes -= groupBytes + g.bytes
	if g.waiting {
		s.atlas.reading--
	}
}

// ask has a group read if it is stale. It reports false if too many are being read.
func (s *scale) ask(g *group) bool {
	if !g.stale || g.waiting {
		return true
	}
	if s.atlas.reading >= maxReads {
		return false
	}
	var err error
	if g.owner != nil {
		err = s.reader.ReadChild(*g.owner, "")
	} else {
		err = s.reader.Read(g.key)
	}
	g.stale, g.waiting = false, err == nil // a group that cannot exist is empty
	if g.waiting {
		s.atlas.reading++
	}
	return true
}

// poll takes in the digests that have come, and some of the groups that have changed. It reports whether that was all of those.
func (s *scale) poll() (all bool) {
	const most = 256
	a := s.atlas
	for key, d := range s.reader.Results() {
		g := s.groups[key]
		a.reading, a.reads, a.bytes = a.reading-1, a.reads+1, a.bytes+d.bytes-g.bytes
		g.digest, g.waiting = d, false
		a.keepLocations(&g.digest)
		for _, warning := range d.warnings {
			a.w.Warn(warning)
		}
		if d.failed {
			s.failed = append(s.failed, failure{key, a.w.Tick() + retryTicks})
		}
	}
	s.stale = append(s.stale, s.reader.Stale()...)
	for ; len(s.failed) > 0 && s.failed[0].retryAt <= a.w.Tick(); s.failed = s.failed[1:] {
		s.stale = append(s.stale, s.failed[0].key)
	}
	n := min(len(s.stale), most)
	for _, key := range s.stale[:n] {
		if g := s.groups[key]; g != nil {
			g.outdate()
		}
	}
	s.stale = s.stale[n:]
	return len(s.stale) == 0
}

// keepLocations drops the items of a digest that have no contents to paint, and tells the painter which kinds those are.
func (a *Atlas) keepLocations(d *digest) {
	d.owners = slices.DeleteFunc(d.owners, func(item world.StackItem) bool {
		is, known := a.locations[item.Kind]
		if !known {
			_, is = world.Peek[scripts.Location](a.w, world.StackItem{Kind: item.Kind})
			a.locations[item.Kind] = is
			a.painter.locations.Store(item.Kind, is)
		}
		return !is
	})
	d.owners = slices.Clone(d.owners) // to free the room of the rest
}

func (g *group) outdate() {
	g.stale = true
	for _, p := range g.pages {
		p.outdate()
	}
}
