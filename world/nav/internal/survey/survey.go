// Package survey keeps the solids of the land that paths have needed, loaded or not, and follows their changes.
package survey

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav/internal/solid"
	"github.com/hinterland/hinterland/world/tile"
)

// Overhang is how far beyond its chunk a solid may lie, in sides of that chunk. An
// item may stray by a sixteenth, and reach half a side from there.
const Overhang = 0.5 + 1.0/16

// Bounds on a Survey. Its times are counted in calls of Step, of which a frame has one or two.
const (
	maxSheets = 1 << 14
	maxAtOnce = 1 << 12 // chunks in one area
	maxDepth  = 16      // of groups within groups
	// unusedFor is when a group that changes is forgotten rather than read again.
	unusedFor = 1200
	// retryAfter is how long a failure to read a group stands.
	retryAfter = 120
)

// Tiles is what a chunk's tiles come to.
type Tiles struct {
	Solids   solid.Set
	HasCosts bool
	// Grid suits the chunk better the higher its Rank. That is 0 if it has none.
	Grid tile.Grid
	Rank int
}

// Child is one of an item's own groups, whose solids lie within an area.
type Child struct {
	Owner world.StackItem
	Name  string
	Area  world.Rect
}

func (c *Child) key() world.GroupKey { return wigroup.ChildKey(c.Owner.ID, c.Name) }

// Watcher hears what becomes of the land.
type Watcher interface {
	// Changed tells that solids in an area may have, and Forget that they are no longer followed.
	Changed(space string, area world.Rect)
	Forget(space string, area world.Rect)
	// Wake tells that something has been read.
	Wake()
}

// Config says what is solid.
type Config struct {
	// Tiles runs on other goroutines.
	Tiles func(chunk world.GroupKey, patches []tile.Patch) Tiles
	// Kinds is as in world.ReadOptions. Item describes an item of such a kind.
	Kinds func(kind string) bool
	Item  func(*world.StackItem) ([]solid.Solid, []Child)
	// Grid, unless it is zero, replaces the chunks' own.
	Grid tile.Grid
}

// Survey implements search.Land.
type Survey struct {
	cfg    Config
	reader *world.Reader[reading]
	side   float64
	levels uint8

	chunks   map[string]map[place]*sheet // by space
	children map[world.GroupKey]*sheet
	oldest   []*sheet // the chunks, in the order of their last chance
	arrived  []reading
	outdated []*sheet
	failed   []*sheet
	now      int64
	hasCosts bool
}

type place struct{ level, x, y int64 }

// reading is a group as the worker leaves it.
type reading struct {
	world.Reading
	tiles Tiles
}

// sheet is what is known of one group.
type sheet struct {
	key   world.GroupKey
	space string
	area  world.Rect // where its solids may lie
	child *Child     // nil for a chunk

	tiles    Tiles
	items    solid.Set
	children []Child
	err      error

	known, reading, dropped bool
	// stale is set if the reading that is under way is out of date already.
	stale bool
	// changedAt is the earliest time of a change that it lacks, while it is among the outdated.
	askedAt, usedAt, changedAt, sparedAt int64
}

// New returns a Survey that knows nothing yet.
func New(w *world.World, cfg Config) *Survey {
	s := &Survey{cfg: cfg, side: w.ChunkSize(), levels: 1, chunks: make(map[string]map[place]*sheet), children: make(map[world.GroupKey]*sheet)}
	if cfg.Kinds != nil {
		s.levels += w.ChunkAt(world.Pos{}, math.MaxInt).Level
	}
	s.reader = world.NewReader(w, world.ReadOptions{Tiles: true, Items: cfg.Kinds, Prompt: true}, func(r world.Reading) reading {
		var tiles Tiles
		if r.Group.Class == wigroup.Chunk && r.Group.Level == 0 {
			tiles = cfg.Tiles(r.Group, r.Tiles)
		}
		r.Tiles = nil
		return reading{r, tiles}
	})
	return s
}

// Close stops reading.
func (s *Survey) Close() { s.reader.Close() }

// HasCosts implements search.Land.
func (s *Survey) HasCosts() bool { return s.hasCosts }

// Clock implements search.Land.
func (s *Survey) Clock() (now, current int64) {
	current = s.now
	for _, sh := range s.outdated {
		current = min(current, sh.changedAt)
	}
	return s.now, current
}

// gathering is a call of Append.
type gathering struct {
	area    world.Rect
	found   []solid.Solid
	onlyAsk bool
	lacking bool
	err     error
}

// Append implements search.Land.
func (s *Survey) Append(found []solid.Solid, space string, area world.Rect) (_ []solid.Solid, ok bool, _ error) {
	g := gathering{area: area, found: found}
	s.gather(&g, space)
	return g.found, !g.lacking, g.err
}

// Want implements search.Land.
func (s *Survey) Want(space string, area world.Rect) {
	s.gather(&gathering{area: area, onlyAsk: true}, space)
}

func (s *Survey) gather(g *gathering, space string) {
	chunks := s.chunksOf(space)
	for level, side := uint8(0), s.side; level < s.levels; level, side = level+1, 4*side {
		r := g.area.Grow(Overhang * side)
		x0, y0, x1, y1 := math.Floor(r.Min.X/side), math.Floor(r.Min.Y/side), math.Floor(r.Max.X/side), math.Floor(r.Max.Y/side)
		if (x1-x0+1)*(y1-y0+1) > maxAtOnce {
			g.err = fmt.Errorf("the grid's cells are too large for chunks of %g: one step of the search would read over %d", s.side, maxAtOnce)
			return
		}
		for y := int64(y0); y <= int64(y1); y++ {
			for x := int64(x0); x <= int64(x1); x++ {
				s.gatherSheet(g, s.chunk(chunks, space, place{int64(level), x, y}), 0)
			}
		}
	}
}

func (s *Survey) gatherSheet(g *gathering, sh *sheet, depth int) {
	sh.usedAt = s.now
	switch {
	case sh.err != nil:
		g.err = sh.err
	case !sh.known:
		g.lacking = true
	case !g.onlyAsk:
		g.found = sh.items.Append(sh.tiles.Solids.Append(g.found, g.area), g.area)
	}
	for i := 0; i < len(sh.children) && depth < maxDepth; i++ {
		if c := &sh.children[i]; c.Area.Overlaps(g.area) {
			s.gatherSheet(g, s.child(sh.space, c), depth+1)
		}
	}
}

// Grid implements search.Land. It is that of the start's chunk, or the goal's if only that has solid layers.
func (s *Survey) Grid(space string, from, to world.Vec) (_ tile.Grid, ok bool, _ error) {
	if s.cfg.Grid != (tile.Grid{}) {
		return s.cfg.Grid, true, nil
	}
	const usualCell = 16
	best, ok := &Tiles{Grid: tile.Grid{CellSize: world.Vec{X: usualCell, Y: usualCell}}}, true
	var err error
	for _, p := range [...]world.Vec{from, to} {
		sh := s.chunk(s.chunksOf(space), space, place{0, int64(math.Floor(p.X / s.side)), int64(math.Floor(p.Y / s.side))})
		if !sh.known {
			s.Want(space, world.Rect{Min: p, Max: p})
		}
		if sh.tiles.Rank > best.Rank {
			best = &sh.tiles
		}
		ok, err = ok && sh.known, cmp.Or(err, sh.err)
	}
	return best.Grid, ok, err
}

func (s *Survey) chunksOf(space string) map[place]*sheet {
	chunks := s.chunks[space]
	if chunks == nil {
		chunks = make(map[place]*sheet)
		s.chunks[space] = chunks
	}
	return chunks
}

// chunk returns the sheet of one, and asks for it if it is new.
func (s *Survey) chunk(chunks map[place]*sheet, space string, at place) *sheet {
	sh := chunks[at]
	if sh == nil {
		side := s.side * float64(int64(1)<<(2*at.level))
		corner := world.Vec{X: float64(at.x) * side, Y: float64(at.y) * side}
		bounds := world.Rect{Min: corner, Max: solid.Add(corner, world.Vec{X: side, Y: side})}
		sh = &sheet{key: wigroup.ChunkKey(space, uint8(at.level), at.x, at.y), space: space, area: bounds.Grow(Overhang * side), sparedAt: s.now}
		chunks[at], s.oldest = sh, append(s.oldest, sh)
		s.ask(sh)
	}
	return sh
}

// child is chunk, for an item's group.
func (s *Survey) child(space string, c *Child) *sheet {
	sh := s.children[c.key()]
	if sh == nil {
		sh = &sheet{key: c.key(), space: space, area: c.Area, child: c}
		s.children[sh.key] = sh
		s.ask(sh)
	}
	return sh
}

func (s *Survey) find(key world.GroupKey) *sheet {
	if key.Class == wigroup.Chunk {
		return s.chunks[key.Name][place{int64(key.Level), key.X, key.Y}]
	}
	return s.children[key]
}

func (s *Survey) ask(sh *sheet) {
	if sh.child == nil {
		sh.err = s.reader.Read(sh.key)
	} else {
		sh.err = s.reader.ReadChild(sh.child.Owner, sh.child.Name)
	}
	sh.reading, sh.stale, sh.askedAt = sh.err == nil, false, s.now
}

// Step takes in what has been read while the budget lasts, and asks again for what has changed.
func (s *Survey) Step(b world.Budget, w Watcher) {
	for _, r := range s.reader.Results() {
		s.arrived = append(s.arrived, r)
	}
	woken := false
	for _, key := range s.reader.Stale() {
		if sh := s.find(key); sh != nil {
			s.outdate(sh, w)
			woken = true
		}
	}
	s.now++
	for len(s.arrived) > 0 && b.Left() {
		r := s.arrived[0]
		s.arrived[0], s.arrived = reading{}, s.arrived[1:]
		if sh := s.find(r.Group); sh != nil {
			s.take(sh, &r, w)
		}
		b.Spend(2 + 2*len(r.Items))
		woken = true
	}
	if s.trim(b, w) || woken {
		w.Wake()
	}
}

func (s *Survey) outdate(sh *sheet, w Watcher) {
	switch {
	case sh.reading:
		sh.stale = true
		s.markOutdated(sh, sh.askedAt)
	case s.now-sh.usedAt > unusedFor:
		s.drop(sh)
		w.Changed(sh.space, sh.area)
	default:
		s.markOutdated(sh, s.now)
		s.ask(sh)
	}
}

func (s *Survey) markOutdated(sh *sheet, since int64) {
	if !slices.Contains(s.outdated, sh) {
		sh.changedAt, s.outdated = since, append(s.outdated, sh)
	}
}

func (s *Survey) unmarkOutdated(sh *sheet) {
	if i := slices.Index(s.outdated, sh); i >= 0 {
		s.outdated = slices.Delete(s.outdated, i, i+1)
	}
}

// take replaces a sheet's contents, and tells of the differences.
func (s *Survey) take(sh *sheet, r *reading, w Watcher) {
	sh.reading = false
	s.unmarkOutdated(sh)
	if r.Err != nil && !errors.Is(r.Err, store.ErrDamaged) { // a damaged group loads with what is left of it
		sh.err, s.failed = r.Err, append(s.failed, sh)
		w.Forget(sh.space, sh.area)
		return
	}
	var solids []solid.Solid
	var children []Child
	for i := range r.Items {
		own, groups := s.cfg.Item(&r.Items[i])
		solids, children = append(solids, own...), append(children, groups...)
	}
	s.hasCosts = s.hasCosts || r.tiles.HasCosts || slices.ContainsFunc(solids, func(o solid.Solid) bool { return o.Cost > 0 })
	items := solid.NewSet(solids, s.side/4)
	if sh.known {
		for _, sets := range [...][2]*solid.Set{{&sh.tiles.Solids, &r.tiles.Solids}, {&sh.items, &items}} {
			if area, differ := solid.Difference(sets[0], sets[1]); differ {
				w.Changed(sh.space, area)
			}
		}
		s.replaceChildren(sh, children, w)
	}
	sh.tiles, sh.items, sh.children, sh.known, sh.err = r.tiles, items, children, true, nil
	if sh.stale {
		s.markOutdated(sh, sh.askedAt)
		s.ask(sh)
	}
}

// replaceChildren forgets the groups whose owners have come, gone or moved.
func (s *Survey) replaceChildren(sh *sheet, children []Child, w Watcher) {
	type placed struct {
		key  world.GroupKey
		area world.Rect
	}
	both := slices.Concat(sh.children, children)
	count := make(map[placed]int)
	for _, c := range both {
		count[placed{c.key(), c.Area}]++
	}
	for _, c := range both {
		if count[placed{c.key(), c.Area}] == 1 {
			s.drop(s.children[c.key()])
			w.Changed(sh.space, c.Area)
		}
	}
}

// trim forgets old failures, and the chunks beyond the bound. It reports whether it has forgotten any.
func (s *Survey) trim(b world.Budget, w Watcher) (trimmed bool) {
	for ; len(s.failed) > 0 && s.now-s.failed[0].askedAt > retryAfter; s.failed = s.failed[1:] {
		if sh := s.failed[0]; sh.err != nil && !sh.dropped {
			s.drop(sh)
			w.Changed(sh.space, sh.area)
			trimmed = true
		}
	}
	for len(s.oldest) > maxSheets && b.Left() {
		sh := s.oldest[0]
		s.oldest[0], s.oldest = nil, s.oldest[1:]
		switch {
		case sh.dropped:
		case sh.usedAt > sh.sparedAt:
			sh.sparedAt, s.oldest = s.now, append(s.oldest, sh)
		default:
			s.drop(sh)
			w.Forget(sh.space, sh.area)
			trimmed = true
		}
		b.Spend(4)
	}
	return trimmed
}

func (s *Survey) drop(sh *sheet) {
	if sh == nil || sh.dropped {
		return
	}
	if sh.child == nil {
		delete(s.chunks[sh.space], place{int64(sh.key.Level), sh.key.X, sh.key.Y})
	} else {
		delete(s.children, sh.key)
	}
	s.reader.Forget(sh.key)
	s.unmarkOutdated(sh)
	if sh.reading { // or its result could be taken for that of a later sheet
		s.arrived = slices.DeleteFunc(s.arrived, func(r reading) bool { return r.Group == sh.key })
	}
	children := sh.children
	*sh = sheet{dropped: true, space: sh.space, area: sh.area}
	for i := range children {
		s.drop(s.children[children[i].key()])
	}
}
