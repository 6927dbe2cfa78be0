package atlas

import (
	"container/list"
	"image"
	"math"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/worlditem"
)

// Units of work; see world.Budget.
const (
	pixelsPerUnit = 32
	askCost       = 3
)

// page is one square picture, and the groups that it is made from.
type page struct {
	scale  *scale
	key    pageKey
	bounds world.Rect
	use    *list.Element // nil once it is removed
	round  int           // in which it was last asked for

	image     *image.RGBA
	landmarks []Landmark
	// outdated is set if a group has changed since the image was begun, and again if one has since the build was.
	outdated, again bool
	sketch          *sketch // nil until it is begun, and once there is an image

	// keys are the chunks that may reach into it, in drawing order, until they are all among its chunks.
	keys          []world.GroupKey
	chunks, inner []*group
	build         build
}

// build is the making of a page's next image. Each group is asked for, then awaited, and at last drawn.
type build struct {
	begun          bool
	inner          []*group    // the child groups, and the farther chunks that reach into the page, found so far
	asked, awaited int         // of the chunks, and then those
	bands          []bandMarks // in drawing order
	landmarks      []Landmark
	image          *image.RGBA
}

type bandMarks struct {
	band
	marks  []*mark
	sorted bool
}

func (d *build) add(m *mark) {
	i, found := slices.BinarySearchFunc(d.bands, m.band, func(b bandMarks, of band) int { return b.compare(of) })
	if !found { // whole chunks come row by row, and need no sorting
		d.bands = slices.Insert(d.bands, i, bandMarks{band: m.band, sorted: m.band.pass != singlePass})
	}
	d.bands[i].marks = append(d.bands[i].marks, m)
}

func (p *page) current() bool { return p.image != nil && !p.outdated }

func (p *page) outdate() {
	p.outdated, p.again = true, true
	if !p.scale.atlas.inUse(p) { // or it would be shown when the camera came back
		p.image, p.landmarks, p.inner, p.build = nil, nil, append(p.inner, p.build.inner...), build{}
	}
}

// remove takes a page out of its scale. ReleaseGroups must follow.
func (p *page) remove() {
	s := p.scale
	if p.round == s.atlas.round {
		s.crowdedUntil = s.atlas.w.Tick() + retryTicks
	}
	delete(s.pages, p.key)
	s.atlas.bytes -= pageBytes
	*p = page{scale: s, chunks: slices.Concat(p.chunks, p.inner, p.build.inner)}
}

// releaseGroups lets go of a removed page's groups while the budget lasts, and reports whether that was all.
func (p *page) releaseGroups(b world.Budget) (all bool) {
	for ; len(p.chunks) > 0 && b.Left(); p.chunks = p.chunks[1:] {
		p.scale.release(p.chunks[0], p)
		b.Spend(askCost)
	}
	return len(p.chunks) == 0
}

// work takes a step towards a current image, and reports whether it can take another at once.
func (p *page) work(b world.Budget) bool {
	switch d := &p.build; {
	case p.current():
		return false
	case !d.begun:
		d.begun, p.again = true, false
		if p.chunks == nil {
			p.listChunks()
			b.Spend(len(p.keys) / 8)
		}
	case d.image != nil:
		p.draw(b)
	default:
		return p.gather(b)
	}
	return true
}

func (p *page) listChunks() {
	s, space := p.scale, p.key.space
	if stride := int64(s.stride()); stride > 1 {
		for x, y := range cells(worlditem.XYWH(float64(p.key.x), float64(p.key.y), 1, 1), 1./maxAcross) {
			p.keys = append(p.keys, wigroup.ChunkKey(space, 0, x*stride+stride/2, y*stride+stride/2))
		}
	}
	for level := range s.atlas.levels {
		if side := sideOf(s.chunk, level); s.pageSize()/side <= maxAcross {
			for x, y := range cells(p.bounds.Grow(side*reach), side) {
				p.keys = append(p.keys, wigroup.ChunkKey(space, level, x, y))
			}
		}
	}
	p.chunks = make([]*group, 0, len(p.keys))
}

// lists reports whether listChunks gives a chunk of a page that is not sampled.
func (p *page) lists(key world.GroupKey) bool {
	return p.scale.boundsOf(key).Overlaps(p.bounds.Grow(sideOf(p.scale.chunk, key.Level) * reach))
}

func sideOf(chunk float64, level uint8) float64 { return math.Ldexp(chunk, 2*int(level)) }

// group returns the build's group of an index, or nil after the last.
func (p *page) group(i int) *group {
	if i == len(p.chunks) && len(p.keys) > 0 {
		p.chunks, p.keys = append(p.chunks, p.scale.acquire(p.keys[0], p)), p.keys[1:]
		if len(p.keys) == 0 {
			p.keys = nil
		}
	}
	switch {
	case i < len(p.chunks):
		return p.chunks[i]
	case i-len(p.chunks) < len(p.build.inner):
		return p.build.inner[i-len(p.chunks)]
	}
	return nil
}

// gather asks for some groups, and collects the marks of those that have come.
func (p *page) gather(b world.Budget) (more bool) {
	const batch = 16
	d := &p.build
	for range batch {
		if d.awaited < d.asked && !p.group(d.awaited).waiting {
			p.collect(p.group(d.awaited), b)
			d.awaited++
			continue
		}
		g := p.group(d.asked)
		if g == nil && d.awaited == d.asked {
			d.image = image.NewRGBA(image.Rect(0, 0, pageSide, pageSide))
			b.Spend(pageSide)
			return true
		}
		if g == nil || !p.scale.ask(g) {
			return false
		}
		d.asked++
		b.Spend(askCost)
	}
	return true
}

func (p *page) collect(g *group, b world.Budget) {
	d := &p.build
	p.again = p.again || g.stale
	for i := range g.marks {
		if m := &g.marks[i]; m.box.Overlaps(p.bounds) {
			d.add(m)
		}
	}
	for _, l := range g.landmarks {
		if l.Pos.Space == p.key.space && p.bounds.Contains(l.Pos.Vec()) {
			d.landmarks = append(d.landmarks, l)
		}
	}
	near := p.bounds.Grow(sideOf(p.scale.chunk, p.scale.atlas.levels) * reach)
	if g.owner == nil {
		near = p.bounds.Grow(sideOf(p.scale.chunk, g.key.Level) * reach)
	}
	for _, owner := range g.owners {
		if owner.Pos.Space == p.key.space && near.Contains(owner.Pos.Vec()) {
			p.descend(owner)
		}
	}
	for _, key := range g.reaching {
		if p.scale.boundsOf(g.key).Overlaps(p.bounds) && key.Name == p.key.space && !p.lists(key) {
			p.addInner(key)
		}
	}
	b.Spend(1 + len(g.marks)/16 + 4*len(g.owners) + len(g.reaching))
}

// descend adds the contents of a place to the build.
func (p *page) descend(owner world.StackItem) {
	g := p.addInner(wigroup.ChildKey(owner.ID, ""))
	if g.owner != nil && g.owner.Pos != owner.Pos { // a Source may place the contents by it
		g.outdate()
	}
	g.owner = &owner
}

func (p *page) addInner(key world.GroupKey) *group {
	g := p.scale.acquire(key, p)
	if !slices.Contains(p.build.inner, g) {
		p.build.inner = append(p.build.inner, g)
	}
	return g
}

// draw paints marks while the budget lasts, and after the last one ends the build.
func (p *page) draw(b world.Budget) {
	d := &p.build
	toPixels := geom.Then(geom.Shift(-p.bounds.Min.X, -p.bounds.Min.Y), scaled(1/p.scale.grain))
	for ; len(d.bands) > 0; d.bands = d.bands[1:] {
		next := &d.bands[0]
		if !next.sorted {
			slices.SortStableFunc(next.marks, compareMarks)
			next.sorted = true
			b.Spend(len(next.marks))
		}
		for ; len(next.marks) > 0; next.marks = next.marks[1:] {
			if !b.Left() {
				return
			}
			b.Spend(1 + next.marks[0].draw(d.image, toPixels)/pixelsPerUnit)
		}
	}
	for _, g := range p.inner {
		if !slices.Contains(d.inner, g) {
			p.scale.release(g, p)
		}
	}
	p.image, p.landmarks, p.inner, p.outdated, p.sketch = d.image, d.landmarks, d.inner, p.again, nil
	*d = build{}
}
