package nav

import (
	"cmp"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav/internal/solid"
	"github.com/hinterland/hinterland/world/nav/internal/survey"
	"github.com/hinterland/hinterland/world/tile"
)

// TileRule says what a cell is. It is asked about empty cells too. It runs on several
// goroutines, and its answers are remembered, so it must go by its argument alone.
type TileRule func(Tile) Terrain

// Tile is what a layer has in a cell, as World.TileAt gives it.
type Tile struct {
	tile.Fill
	Layer  *tile.Layer
	source world.Source
}

// Props returns what the editor recorded about its picture, or nil.
func (t Tile) Props() world.Props { return tileProps(t.source, t.Tile) }

// Shapes returns the collision shapes that Tiled has for its picture, from the centre of its cell.
func (t Tile) Shapes() []Polygon {
	g := t.Layer.Grid
	g.Origin = solid.Sub(g.Origin, g.Center(0, 0))
	return tileShapes(t.source, t.Tile, g.CellSize, func(p *tile.Picture) transform { return p.InCell(g, tile.Cell{Fill: t.Fill}) })
}

// empty goes by the value alone on an IntGrid, whose rules also put pictures beside its values.
func (t Tile) empty() bool {
	return t.Value == 0 && (t.Tile.IsZero() || t.Layer.Props["Type"] == "IntGrid")
}

// Filled is the TileRule by which every cell that has anything is a Wall.
func Filled(t Tile) Terrain { return wallIf(!t.empty()) }

// Floor is the TileRule by which every empty cell is a Wall, as is any chunk that lacks the layer.
func Floor(t Tile) Terrain { return wallIf(t.empty()) }

// Shaped is the TileRule by which the collision shapes of Tiled's tiles are Walls.
func Shaped(t Tile) Terrain {
	if shapes := t.Shapes(); len(shapes) > 0 {
		return Terrain{Block: Wall, Shapes: shapes}
	}
	return Terrain{}
}

// Values returns the TileRule that goes by a cell's value, as on an IntGrid of LDtk's.
func Values(terrains map[int32]Terrain) TileRule {
	return func(t Tile) Terrain { return terrains[t.Value] }
}

// Property returns the TileRule by which a cell is a Wall if a property of its tile is true.
func Property(name string) TileRule {
	return func(t Tile) Terrain { return wallIf(t.Props()[name] == true) }
}

func wallIf(is bool) Terrain {
	if is {
		return Terrain{Block: Wall}
	}
	return Terrain{}
}

// tileSolids turns the tiles of chunks into solids, on any goroutine.
type tileSolids struct {
	rules  *Rules
	source world.Source
	areas  []world.Area // if the rules are Fenced
	side   float64

	mu         sync.Mutex
	layers     map[layerKey]*layerShapes
	names      map[string]bool // of all the layers so far
	named      bool            // checkNames has had its say
	warnings   []error
	anyWarning atomic.Bool
}

// layerKey is what the shapes of a layer's cells depend on.
type layerKey struct {
	name  string
	order int32
	grid  tile.Grid // without its Origin
}

type layerShapes struct {
	mu     sync.RWMutex
	byFill map[tile.Fill][]*solid.Shape
}

// Bounds on what a tileSolids remembers, and on the empty cells of a chunk that it tries.
const (
	maxLayers     = 1 << 10
	maxFills      = 1 << 14
	maxEmptyCells = 1 << 20
)

func newTileSolids(w *world.World, rules *Rules) *tileSolids {
	t := &tileSolids{rules: rules, source: w.Source(), side: w.ChunkSize(), layers: make(map[layerKey]*layerShapes), names: make(map[string]bool)}
	for _, l := range w.TileLayers() { // they may have no cell yet
		t.noteName(l.Name)
	}
	if rules.Fenced {
		t.areas = w.Info().Areas
	}
	return t
}

// digest returns a chunk's solids. It may change the patches.
func (t *tileSolids) digest(chunk world.GroupKey, patches []tile.Patch) (result survey.Tiles) {
	corner := world.Vec{X: float64(chunk.X) * t.side, Y: float64(chunk.Y) * t.side}
	bounds := world.Rect{Min: corner, Max: solid.Add(corner, world.Vec{X: t.side, Y: t.side})}
	solids := t.appendFence(nil, chunk.Name, bounds)
	solids = t.appendMissingLayers(solids, patches, bounds)
	var sheets []layerCells
	for _, p := range patches {
		t.noteName(p.Layer.Name)
		rule, rank := ruleFor(t.rules.Layers, p.Layer.Name), 1
		if p.Layer.Backdrop {
			continue
		}
		if rule != nil {
			sheets, rank = append(sheets, flatten(p, rule)), 2
		}
		size, best := p.Layer.Grid.CellSize, result.Grid.CellSize
		if rank > result.Rank || rank == result.Rank && size.X*size.Y < best.X*best.Y {
			result.Grid, result.Rank = p.Layer.Grid, rank
		}
	}
	for i := range sheets {
		solids = t.appendLayer(solids, &sheets[i], sheets, bounds)
	}
	result.HasCosts = slices.ContainsFunc(solids, func(s solid.Solid) bool { return s.Cost > 0 })
	result.Solids = solid.NewSet(slices.Clone(solids), t.side/4)
	return result
}

// layerCells is a patch with one cell in each place.
type layerCells struct {
	tile.Patch
	rule  TileRule
	index map[[2]int32]int
}

// flatten merges stacked cells as World.TileAt does: the top picture, and the top value that is not 0.
func flatten(p tile.Patch, rule TileRule) layerCells {
	l := layerCells{tile.Patch{Layer: p.Layer, Cells: p.Cells[:0]}, rule, make(map[[2]int32]int, len(p.Cells))}
	for _, c := range p.Cells {
		i, stacked := l.index[[2]int32{c.Col, c.Row}]
		if !stacked {
			l.index[[2]int32{c.Col, c.Row}], l.Cells = len(l.Cells), append(l.Cells, c)
			continue
		}
		value := cmp.Or(c.Value, l.Cells[i].Value)
		if !c.Tile.IsZero() {
			l.Cells[i] = c
		}
		l.Cells[i].Value = value
	}
	return l
}

func (l *layerCells) has(p world.Vec) bool {
	col, row := l.Layer.Grid.CellAt(p)
	_, ok := l.index[[2]int32{col, row}]
	return ok
}

func (t *tileSolids) appendLayer(solids []solid.Solid, l *layerCells, all []layerCells, bounds world.Rect) []solid.Solid {
	known, grid := t.layer(l.Layer), &l.Layer.Grid
	var shapes []*solid.Shape
	for i, c := range l.Cells {
		if i == 0 || c.Fill != l.Cells[i-1].Fill {
			shapes = t.shapes(known, l, c.Fill)
		}
		if len(shapes) > 0 {
			solids = place(solids, shapes, grid.Center(c.Col, c.Row))
		}
	}
	if shapes = t.shapes(known, l, tile.Fill{}); len(shapes) == 0 {
		return solids
	}
	cells := cellsOver(grid, bounds)
	if float64(cells.Dx())*float64(cells.Dy()) > maxEmptyCells {
		t.noteWarning(fmt.Errorf("layer %.80q: a chunk has over %d cells, so the empty ones are left out", l.Layer.Name, maxEmptyCells))
		return solids
	}
	for row := cells.Min.Y; row < cells.Max.Y; row++ {
		for col := cells.Min.X; col < cells.Max.X; col++ {
			// Where two levels meet, the layer may have a patch for each.
			center := grid.Center(int32(col), int32(row))
			if bounds.Contains(center) && !slices.ContainsFunc(all, func(o layerCells) bool { return o.Layer.Name == l.Layer.Name && o.has(center) }) {
				solids = place(solids, shapes, center)
			}
		}
	}
	return solids
}

func place(solids []solid.Solid, shapes []*solid.Shape, at world.Vec) []solid.Solid {
	for _, shape := range shapes {
		solids = append(solids, solid.Solid{Shape: shape, At: at})
	}
	return solids
}

// cellsOver returns the columns and rows that an area may touch.
func cellsOver(g *tile.Grid, area world.Rect) (cells image.Rectangle) {
	for _, p := range Rectangle(area) {
		col, row := g.CellAt(p)
		cells = cells.Union(image.Rect(-1, -1, 2, 2).Add(image.Pt(int(col), int(row))))
	}
	return cells
}

// appendMissingLayers treats a chunk that lacks a layer as one empty cell of it.
func (t *tileSolids) appendMissingLayers(solids []solid.Solid, patches []tile.Patch, bounds world.Rect) []solid.Solid {
	for _, name := range slices.Sorted(maps.Keys(t.rules.Layers)) {
		rule := t.rules.Layers[name]
		if name != Any && rule != nil && !slices.ContainsFunc(patches, func(p tile.Patch) bool { return p.Layer.Name == name }) {
			whole := layerCells{Patch: tile.Patch{Layer: &tile.Layer{Name: name, Grid: tile.Grid{CellSize: bounds.Size()}}}, rule: rule}
			solids = place(solids, t.shapes(t.layer(whole.Layer), &whole, tile.Fill{}), bounds.Center())
		}
	}
	return solids
}

// appendFence appends what a chunk has outside every area.
func (t *tileSolids) appendFence(solids []solid.Solid, space string, bounds world.Rect) []solid.Solid {
	fenced, outside := false, [][]world.Vec{Rectangle(bounds)}
	for _, a := range t.areas {
		fenced = fenced || a.Space == space
		if a.Space != space || !a.Bounds.Overlaps(bounds) {
			continue
		}
		var rest [][]world.Vec
		for _, piece := range outside {
			rest = append(rest, solid.Subtract(piece, outlineOf(&a))...)
		}
		outside = rest
	}
	for i := 0; i < len(outside) && fenced; i++ {
		solids = place(solids, solid.Shapes(outside[i], solid.Traits{Block: solid.Wall}), world.Vec{})
	}
	return solids
}

func outlineOf(a *world.Area) Polygon {
	if len(a.Outline) > 2 {
		return a.Outline
	}
	return Rectangle(a.Bounds)
}

func (t *tileSolids) layer(l *tile.Layer) *layerShapes {
	key := layerKey{l.Name, l.Order, l.Grid}
	key.grid.Origin = world.Vec{}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.layers[key] == nil {
		if len(t.layers) == maxLayers {
			clear(t.layers)
		}
		t.layers[key] = &layerShapes{byFill: make(map[tile.Fill][]*solid.Shape)}
	}
	return t.layers[key]
}

// shapes returns those of a cell, about its centre.
func (t *tileSolids) shapes(known *layerShapes, l *layerCells, fill tile.Fill) []*solid.Shape {
	known.mu.RLock()
	shapes, ok := known.byFill[fill]
	known.mu.RUnlock()
	if ok {
		return shapes
	}
	terrain := l.rule(Tile{fill, l.Layer, t.source})
	shapes, err := terrain.shapes(solid.Traits{Layer: l.Layer.Name, Order: l.Layer.Order}, func() Polygon {
		g := l.Layer.Grid
		g.Origin = world.Vec{}
		g.Origin = solid.Scale(g.Center(0, 0), -1)
		return g.Outline(0, 0)
	})
	for _, s := range shapes {
		if far := max(-s.Box.Min.X, -s.Box.Min.Y, s.Box.Max.X, s.Box.Max.Y); far > survey.Overhang*t.side {
			err = fmt.Errorf("it reaches over half a chunk from its cell's centre, so its edge may be missed; raise Config.ChunkSize from %g", t.side)
		}
	}
	if err != nil {
		t.noteWarning(fmt.Errorf("a tile of layer %.80q: %w", l.Layer.Name, err))
	}
	known.mu.Lock()
	defer known.mu.Unlock()
	if len(known.byFill) == maxFills {
		clear(known.byFill)
	}
	known.byFill[fill] = shapes
	return shapes
}

func (t *tileSolids) noteName(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.names) < maxLayers {
		t.names[name] = true
	}
}

// checkNames warns, once, of rules that look misspelt. A layer that is merely missing may be in another level.
func (t *tileSolids) checkNames() {
	t.mu.Lock()
	seen, first := slices.Sorted(maps.Keys(t.names)), !t.named
	t.named = len(seen) > 0
	t.mu.Unlock()
	if !first || len(seen) == 0 {
		return
	}
	anyUsed := slices.ContainsFunc(seen, func(name string) bool { return ruleFor(t.rules.Layers, name) != nil })
	for _, name := range slices.Sorted(maps.Keys(t.rules.Layers)) {
		alike := slices.ContainsFunc(seen, func(other string) bool { return strings.EqualFold(name, other) })
		if name != Any && !slices.Contains(seen, name) && (alike || !anyUsed) {
			t.noteWarning(fmt.Errorf("the rules name the layer %.80q, but the layers so far are %.80q", name, seen[:min(len(seen), 20)]))
		}
	}
}

func (t *tileSolids) noteWarning(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.warnings = append(t.warnings, err)
	t.anyWarning.Store(true)
}

// warn passes the warnings so far to the world, on its goroutine.
func (t *tileSolids) warn(w *world.World) {
	if !t.anyWarning.Swap(false) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, err := range t.warnings {
		warn(w, err)
	}
	t.warnings = nil
}

func warn(w *world.World, err error) { w.Warn(fmt.Errorf("nav: %w", err)) }
