// Package atlas makes pictures of a world from far away, loaded or not, for maps and for
// zooming out. It reads the Source and the save, makes no item live, and needs no GPU.
//
// The world is cut into square pages, at scales that double. A page is put together
// from small pictures of its groups, which are painted on the world's workers. When a
// group changes only that one is read again. Package ebitenview draws the pages.
package atlas

import (
	"cmp"
	"container/list"
	"image"
	"image/color"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	defaultMaxBytes, leastMaxBytes = 128 << 20, 8 << 20
	// maxReads bounds the groups that are asked for at once, so that the work follows the camera.
	maxReads = 96
	// retryTicks is how long a group that could not be read, or a scale that did not fit, is left alone.
	retryTicks = 600
)

// Options adjust an Atlas. The zero value of every field is a sensible default.
type Options struct {
	// Items chooses the kinds of item to paint, and is called on several goroutines. Nil chooses all.
	// The contents of a chosen scripts.Location, such as a town's houses, are painted too.
	Items func(kind string) bool
	// Landmarks are the kinds of item that each Picture lists.
	Landmarks []string
	// Tilesets take the place of the Source's tilesets of the same names.
	Tilesets map[string]tile.Set
	// Sketch, if set, quickly guesses the colour of a point, on another goroutine. It stands in for the slow pictures until they are made.
	Sketch func(world.Pos) color.NRGBA
	// MaxBytes bounds the memory. The default is 128 MiB, and the least is 8 MiB.
	// Pictures are made coarser if those that are asked for would not fit.
	MaxBytes int
}

// Picture shows a square of the world.
type Picture struct {
	// Image is stretched over Bounds, and is clear where there is nothing. It
	// never changes, so its address can key a texture.
	Image  *image.RGBA
	Bounds world.Rect
	// Shown is the part of Bounds to draw. It is less while the picture stands in for a finer one.
	Shown world.Rect
	// Landmarks are those that stand within Bounds.
	Landmarks []Landmark
	// Current is false if a newer or a finer picture is on its way.
	Current bool
}

// Landmark is an item that is worth marking on a map.
type Landmark struct {
	ID         world.ID
	Kind, Name string
	Pos        world.Pos
	Look       world.Look
}

// Stats describes an Atlas.
type Stats struct {
	// Pending counts the pictures that were last asked for and are not Current.
	Pending int
	// Pages are kept, and with what they are made from they take about Bytes.
	Pages, Bytes int
	// Reads counts the groups that have been read since New.
	Reads int
}

// Atlas makes and keeps the pictures of one World, within its frames' budget. It belongs to that World's goroutine.
type Atlas struct {
	w       *world.World
	opts    Options
	remove  func()
	painter *painter
	scales  []*scale // finest first, each made when it is first used
	levels  uint8    // of the world's grid
	// locations says which kinds are a scripts.Location.
	locations map[string]bool

	// A round is the calls of Pictures between two frames.
	round   int
	stepped bool
	wanted  []*page   // in this round, the most urgent first
	recent  list.List // of all pages, the last used first

	dropping *page // the one whose groups are being released
	sketcher sketcher

	bytes, reading, reads int
}

// New returns an Atlas of w. It does no work until it is asked for Pictures.
func New(w *world.World, opts Options) *Atlas {
	opts.MaxBytes = max(cmp.Or(opts.MaxBytes, defaultMaxBytes), leastMaxBytes)
	opts.Landmarks, opts.Tilesets = slices.Clone(opts.Landmarks), maps.Clone(opts.Tilesets)
	a := &Atlas{w: w, opts: opts, painter: newPainter(w, opts), locations: make(map[string]bool)}
	a.levels = w.ChunkAt(world.Pos{}, math.MaxInt).Level + 1
	a.scales = make([]*scale, coarsest-finest(w.ChunkSize())+1)
	a.remove = w.Extend(stepper{a})
	return a
}

// Pictures returns what is ready of an area, for drawing at zoom pixels to a unit, and has the
// following frames make the rest. No two overlap in what they show. Call it for every frame that
// shows the area, and for as many areas as that shows. World.Settle finishes the work at once.
func (a *Atlas) Pictures(space string, area world.Rect, zoom float64) []Picture {
	if a.stepped {
		a.round, a.stepped, a.wanted = a.round+1, false, a.wanted[:0]
	}
	area = geom.Intersect(area, world.Rect{}.Grow(worlditem.MaxCoordinate))
	if area.Empty() || !(zoom > 0) || a.scales == nil || (world.Pos{Space: space}).Check() != nil {
		return nil
	}
	a.poll()
	index := a.choose(area, zoom)
	s := a.scale(index)
	if draft := index + 2; a.opts.Sketch == nil && s.slow() && draft < len(a.scales) && !s.hasAll(space, area) {
		a.want(a.scale(draft), space, area) // a sixteenth of the work
	}
	pages := a.want(s, space, area)
	pictures := make([]Picture, 0, len(pages))
	for _, p := range pages {
		pictures = a.appendBest(pictures, p, index)
	}
	return pictures
}

// choose returns the index of the scale whose pixels are one to two on the screen, or of a coarser one that fits.
func (a *Atlas) choose(area world.Rect, zoom float64) int {
	first, last := finest(a.w.ChunkSize()), len(a.scales)-1
	ideal := math.Ceil(math.Log2(1/zoom/a.w.ChunkSize()) - 1e-9)
	index := int(min(max(ideal-float64(first), 0), float64(last)))
	for ; index < last; index++ {
		s := a.scale(index)
		if s.estimate(area) <= float64(a.room()) && a.w.Tick() >= s.crowdedUntil {
			break
		}
	}
	return index
}

// room returns the bytes that pages and groups may take. The rest is the painter's.
func (a *Atlas) room() int { return a.opts.MaxBytes - a.painter.thumbs.limit }

func (a *Atlas) scale(index int) *scale {
	if a.scales[index] == nil {
		a.scales[index] = newScale(a, finest(a.w.ChunkSize())+index)
	}
	return a.scales[index]
}

// want returns the pages over an area, from the middle outwards, and has them made.
func (a *Atlas) want(s *scale, space string, area world.Rect) (pages []*page) {
	for key := range s.over(space, area) {
		p := s.pages[key]
		if p == nil {
			p = s.addPage(key)
			p.use = a.recent.PushFront(p)
		}
		pages = append(pages, p)
	}
	middle := area.Center()
	slices.SortStableFunc(pages, func(p, q *page) int { return cmp.Compare(p.bounds.Dist(middle), q.bounds.Dist(middle)) })
	for _, p := range pages {
		if p.round != a.round {
			p.round, a.wanted = a.round, append(a.wanted, p)
			a.recent.MoveToFront(p.use)
		}
	}
	return pages
}

// inUse reports whether a page has been asked for lately.
func (a *Atlas) inUse(p *page) bool { return p.round >= a.round-1 }

// appendBest appends a page's picture or, until it has one, those of other scales that show its place.
func (a *Atlas) appendBest(pictures []Picture, p *page, index int) []Picture {
	const coarser = 4
	if p.image != nil {
		return append(pictures, Picture{p.image, p.bounds, p.bounds, p.landmarks, p.current()})
	}
	var finer []Picture
	for i := 0; i < 4 && index > 0; i++ {
		key := pageKey{p.key.space, 2*p.key.x + int64(i%2), 2*p.key.y + int64(i/2)}
		if q := a.scales[index-1].ready(key); q != nil {
			finer = append(finer, Picture{Image: q.image, Bounds: q.bounds, Shown: q.bounds, Landmarks: q.landmarks})
		}
	}
	if len(finer) == 4 {
		return append(pictures, finer...)
	}
	sketch := p.sketch.image()
	for up := 1; up <= coarser && index+up < len(a.scales) && (up == 1 || sketch == nil); up++ {
		if q := a.scales[index+up].ready(pageKey{p.key.space, p.key.x >> up, p.key.y >> up}); q != nil {
			return append(pictures, Picture{Image: q.image, Bounds: q.bounds, Shown: p.bounds, Landmarks: q.landmarks})
		}
	}
	if sketch != nil {
		return append(pictures, Picture{Image: sketch, Bounds: p.bounds, Shown: p.bounds})
	}
	return append(pictures, finer...)
}

// HideLayers leaves the tile layers of these names out of the pictures, in place of any that it was given before.
func (a *Atlas) HideLayers(names ...string) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if slices.Equal(names, *a.painter.hidden.Load()) {
		return
	}
	a.painter.hidden.Store(&names)
	for s := range a.usedScales() {
		s.stale = slices.AppendSeq(s.stale, maps.Keys(s.groups))
	}
}

func (a *Atlas) usedScales() iter.Seq[*scale] {
	return func(yield func(*scale) bool) {
		for _, s := range a.scales {
			if s != nil && s.reader != nil && !yield(s) {
				return
			}
		}
	}
}

// poll takes in what the readers have to say, and reports whether that is all.
func (a *Atlas) poll() (all bool) {
	all = true
	for s := range a.usedScales() {
		all = s.poll() && all
	}
	return all
}

// stepper keeps Step out of the Atlas's own methods.
type stepper struct{ *Atlas }

// Step implements world.Extension.
func (a stepper) Step(b world.Budget) {
	const pollCost = 64
	a.stepped = true
	for !a.poll() && b.Left() {
		b.Spend(pollCost)
	}
	if a.opts.Sketch != nil {
		a.sketcher.start(a.wanted, a.opts.Sketch)
	}
	for i := 0; a.trim(b) && i < len(a.wanted) && b.Left(); {
		if p := a.wanted[i]; p.use == nil || !p.work(b) {
			i++
		}
	}
}

// trim drops the pages that were used longest ago while the budget lasts, and reports whether the rest fit.
func (a *Atlas) trim(b world.Budget) (fits bool) {
	for a.dropping != nil || a.bytes > a.room() && a.recent.Len() > 0 {
		if a.dropping == nil {
			a.dropping = a.recent.Remove(a.recent.Back()).(*page)
			a.dropping.remove()
		}
		if !a.dropping.releaseGroups(b) {
			return false
		}
		a.dropping = nil
	}
	return true
}

// Stats returns the figures as they stand.
func (a *Atlas) Stats() Stats {
	for all := false; !all; {
		all = a.poll()
	}
	s := Stats{Pages: a.recent.Len(), Bytes: a.bytes + a.painter.thumbs.size(), Reads: a.reads}
	for _, p := range a.wanted {
		if !p.current() {
			s.Pending++
		}
	}
	return s
}

// Close frees everything, and ends the Atlas's work in the World's frames.
func (a *Atlas) Close() {
	for s := range a.usedScales() {
		s.reader.Close()
	}
	a.remove()
	a.sketcher.done.Wait()
	a.scales, a.wanted, a.dropping, a.bytes = nil, nil, nil, 0
	a.recent.Init()
}
