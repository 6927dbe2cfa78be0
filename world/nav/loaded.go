package nav

import (
	"math"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav/internal/solid"
	"github.com/hinterland/hinterland/world/nav/internal/survey"
	"github.com/hinterland/hinterland/world/tile"
)

// loadedSolids has the solid tiles of the loaded chunks that bodies have come near.
type loadedSolids struct {
	w     *world.World
	tiles *tileSolids
	// byRevision needs no other key, since revisions never repeat.
	byRevision map[uint64]*loadedChunk
	unloaded   *solid.Shape // of a whole chunk, and the overhang around it
	overhang   float64
}

type loadedChunk struct {
	solids solid.Set
	used   bool
}

func newLoadedSolids(w *world.World, tiles *tileSolids) loadedSolids {
	l := loadedSolids{w: w, tiles: tiles, byRevision: make(map[uint64]*loadedChunk)}
	l.setOverhang(0)
	return l
}

// append appends the solid tiles in an area, and a solid for each chunk of it that is not loaded.
func (l *loadedSolids) append(solids []solid.Solid, space string, area world.Rect) []solid.Solid {
	side := l.tiles.side
	for chunk := range l.w.Chunks(space, area.Grow(survey.Overhang*side)) {
		solids = l.chunk(&chunk).solids.Append(solids, area)
	}
	area = area.Grow(l.overhang)
	if l.w.TilesLoaded(space, area) {
		return solids
	}
	for y := math.Floor(area.Min.Y / side); y*side < area.Max.Y; y++ {
		for x := math.Floor(area.Min.X / side); x*side < area.Max.X; x++ {
			if center := (world.Vec{X: (x + 0.5) * side, Y: (y + 0.5) * side}); !l.w.TilesLoaded(space, solid.Around(center)) {
				solids = append(solids, solid.Solid{Shape: l.unloaded, At: world.Vec{X: x * side, Y: y * side}})
			}
		}
	}
	return solids
}

func (l *loadedSolids) chunk(chunk *world.Chunk) *loadedChunk {
	c := l.byRevision[chunk.Revision]
	if c == nil {
		patches := l.w.Patches(chunk.Key)
		c = &loadedChunk{solids: l.tiles.digest(chunk.Key, patches).Solids}
		l.byRevision[chunk.Revision] = c
		l.noteOverhang(chunk.Bounds, &c.solids, patches)
	}
	c.used = true
	return c
}

// noteOverhang widens the unloaded chunks by as much as their tiles might reach into others, if they are like this one's.
func (l *loadedSolids) noteOverhang(bounds world.Rect, solids *solid.Set, patches []tile.Patch) {
	far := l.overhang
	if r := solids.Bounds(); solids.Len() > 0 {
		far = max(far, bounds.Min.X-r.Min.X, bounds.Min.Y-r.Min.Y, r.Max.X-bounds.Max.X, r.Max.Y-bounds.Max.Y)
	}
	for _, p := range patches {
		g := &p.Layer.Grid
		first, next := g.Box(g.CellAt(bounds.Min)), g.Box(g.CellAt(bounds.Max))
		flush := g.Layout == tile.Orthogonal && g.Skew == world.Vec{} && first.Min == bounds.Min && next.Min == bounds.Max
		if !flush && !p.Layer.Backdrop && ruleFor(l.tiles.rules.Layers, p.Layer.Name) != nil {
			far = max(far, first.Size().X/2, first.Size().Y/2)
		}
	}
	if far > l.overhang {
		l.setOverhang(min(far, survey.Overhang*l.tiles.side))
	}
}

func (l *loadedSolids) setOverhang(far float64) {
	square := world.Rect{Max: world.Vec{X: l.tiles.side, Y: l.tiles.side}}.Grow(far)
	l.overhang, l.unloaded = far, solid.Shapes(Rectangle(square), solid.Traits{Block: solid.Unloaded})[0]
}

// tidy forgets the chunks that nothing has come near since the last call.
func (l *loadedSolids) tidy() {
	for revision, c := range l.byRevision {
		if !c.used {
			delete(l.byRevision, revision)
		}
		c.used = false
	}
}
