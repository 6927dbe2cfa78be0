package ldtk

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/hinterland/hinterland/world/internal/mapfile/colors"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/world/tile"
)

// layerKind is a layer's definition, with what all its instances share.
type layerKind struct {
	*layerDef
	order   int32
	props   world.Props
	palette map[int32]color.NRGBA
}

// readLayerDefs numbers the layers so that the topmost entity layer is 0, which
// is where a game's own items are drawn unless it says otherwise.
func (p *project) readLayerDefs(doc *projectJSON) error {
	defs := doc.Defs.Layers
	zero := slices.IndexFunc(defs, func(def layerDef) bool { return def.Type == "Entities" })
	p.layers = map[int64]*layerKind{}
	for i := range defs {
		def := &defs[i]
		err := cmp.Or(
			checkRange("its grid size", 1, maxSize, def.GridSize),
			checkRange("its offset", -maxSize, maxSize, def.PxOffsetX, def.PxOffsetY),
			checkRange("its tile pivot", 0, 1, def.TilePivotX, def.TilePivotY),
			checkRange("its parallax", -maxSize, maxSize, def.ParallaxFactorX, def.ParallaxFactorY),
			mapfile.CheckName("its name", def.Identifier),
		)
		if err != nil {
			return fmt.Errorf("layer %.80q: %w", def.Identifier, err)
		}
		p.layers[def.UID] = newLayerKind(def, int32(zero-i))
	}
	p.backdrop = newBackdropLayer(int32(zero - len(defs)))
	return nil
}

func newLayerKind(def *layerDef, order int32) *layerKind {
	kind := &layerKind{layerDef: def, order: order, props: world.Props{"Type": def.Type}}
	if def.ParallaxFactorX != 0 || def.ParallaxFactorY != 0 {
		kind.props["Parallax"] = world.Props{"X": def.ParallaxFactorX, "Y": def.ParallaxFactorY}
	}
	if def.Type != "IntGrid" {
		return kind
	}
	names, palette := world.Props{}, map[int32]color.NRGBA{}
	for i, v := range def.IntGridValues {
		value := cmp.Or(v.Value, int32(i+1))
		palette[value], _ = colors.Parse(v.Color)
		if v.Identifier != "" {
			names[v.Identifier] = int64(value)
		}
	}
	kind.props["Values"] = names
	if def.TilesetDefUID == nil && def.AutoTilesetDefUID == nil {
		kind.palette = palette
	}
	return kind
}

// shrink is how much smaller than its size the editor draws the layer.
func (k *layerKind) shrink() float64 {
	if !k.ParallaxScaling {
		return 0
	}
	return min(k.ParallaxFactorX, 0.99)
}

// parallaxIn follows the editor: a scaled layer is anchored at its level's corner, and any other at the middle.
func (k *layerKind) parallaxIn(level world.Rect) tile.Parallax {
	follow := world.Vec{X: k.ParallaxFactorX, Y: k.ParallaxFactorY}
	switch {
	case follow == world.Vec{}:
		return tile.Parallax{}
	case k.ParallaxScaling:
		return tile.Parallax{Follow: follow, Origin: level.Min, Shrink: k.shrink()}
	}
	return tile.Parallax{Follow: follow, Origin: level.Center()}
}

// layerKey is all that can differ between the instances of a layer. Levels
// whose grids line up share one tile.Layer, as one continuous layer.
type layerKey struct {
	kind     *layerKind
	grid     tile.Grid
	fade     float32
	hidden   bool
	parallax tile.Parallax
	when     string
}

func (p *project) sharedLayer(key layerKey) *tile.Layer {
	p.mu.Lock()
	defer p.mu.Unlock()
	layer := p.shared[key]
	if layer == nil {
		layer = &tile.Layer{
			Name: key.kind.Identifier, Order: key.kind.order, Palette: key.kind.palette, Props: key.kind.props,
			Grid: key.grid, Fade: key.fade, Hidden: key.hidden, Parallax: key.parallax, ContentLayer: key.when,
		}
		p.shared[key] = layer
	}
	return layer
}

// tileLayers returns the layers as they are beyond the levels: as in a level whose corner is at (0, 0).
func (p *project) tileLayers(doc *projectJSON) (layers []*tile.Layer) {
	for _, def := range doc.Defs.Layers {
		if kind := p.layers[def.UID]; def.Type != "Entities" {
			grid, _, _ := gridAt(world.Vec{X: def.PxOffsetX, Y: def.PxOffsetY}, def.GridSize)
			layers = append(layers, p.sharedLayer(layerKey{kind: kind, grid: grid}))
		}
	}
	return layers
}

// gridAt returns the grid that has a cell's corner at a point, and that cell.
func gridAt(corner world.Vec, size float64) (grid tile.Grid, col, row float64) {
	col, row = math.Floor(corner.X/size), math.Floor(corner.Y/size)
	return tile.Grid{Origin: world.Vec{X: corner.X - col*size, Y: corner.Y - row*size}, CellSize: world.Vec{X: size, Y: size}}, col, row
}

// layerReader gathers the layers of one level.
type layerReader struct {
	*project
	level *level
	ids   *idRegistry
	warnf func(string, ...any)

	tileLayers []*tileLayer
	items      []world.Spec
	markers    []*tile.Layer
}

// layer is one instance of a layer while it is being read.
type layer struct {
	*layerJSON
	kind     *layerKind
	origin   world.Pos
	parallax tile.Parallax
	when     string // its content layers
}

func (l *layer) hidden() bool { return l.Visible != nil && !*l.Visible }

func (r *layerReader) read(src *layerJSON) error {
	corner := r.level.Bounds.Min
	l := &layer{layerJSON: src, kind: r.layers[src.LayerDefUID], origin: world.Pos{Space: r.level.Space, X: corner.X + src.OffsetX, Y: corner.Y + src.OffsetY}}
	if l.kind == nil {
		r.warnf("layer %.80q is left out: the project defines no layer with UID %d", src.Identifier, src.LayerDefUID)
		return nil
	}
	l.parallax = l.kind.parallaxIn(r.level.Bounds)
	var badLayer error
	l.when, badLayer = mapfile.ContentLayer(r.level.Props, l.kind.Identifier, r.level.when)
	err := cmp.Or(
		badLayer, checkRange("its grid size", 1, maxSize, src.GridSize),
		checkRange("its offset", -maxSize, maxSize, src.OffsetX, src.OffsetY),
	)
	if err != nil {
		return err
	}
	switch src.Type {
	case "Entities":
		return r.readEntities(l)
	case "IntGrid", "Tiles", "AutoLayer":
		return r.readTileLayer(l)
	}
	r.warnf("layer %.80q is of the unknown type %.80q, and is left out", src.Identifier, src.Type)
	return nil
}

// opacity reads a number from 0 to 1 that older files lack.
func opacity(v *float64) float64 { return min(max(*cmp.Or(v, new(1.0)), 0), 1) }
