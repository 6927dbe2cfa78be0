package ldtk

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// outsideMargin is how far outside an unopened level its entities are looked
// for, if their definition lets them stand there.
const outsideMargin = 512

// level is what the project file says of one level.
type level struct {
	world.Area
	key      string     // the IID, or before 1.0 the UID
	reach    world.Rect // holds all its cells' centres and its entities
	backdrop backdrop
	when     string // its content layers
	packed   bool   // its place follows from the sizes of the levels before it

	content *content // nil if it is in a file of its own,
	file    string   // which this names
}

// content is the layers of one level, ready to be cut into chunks.
type content struct {
	tileLayers []*tileLayer // lowest first
	items      *mapfile.Items
	markers    []*tile.Layer // of the entity layers that have a parallax
	warnings   mapfile.Warnings
}

func (p *project) addLevel(doc *projectJSON, src *levelJSON, space string, corner worlditem.Vec, ids *idRegistry) error {
	lv := &level{
		Area: world.Area{Name: src.Identifier, Space: space, Bounds: worlditem.XYWH(corner.X, corner.Y, src.PxWid, src.PxHei)},
		key:  cmp.Or(src.IID, strconv.FormatInt(src.UID, 10)),
	}
	err := cmp.Or(
		checkRange("its size", 1, maxSize, src.PxWid, src.PxHei),
		checkRange("its position", -maxPlace, maxPlace, corner.X, corner.Y),
		mapfile.CheckName("its world's name", space),
	)
	if err != nil {
		return err
	}
	for n := len(p.levels); p.levelKey[lv.key] != nil; n++ { // a level copied by hand
		lv.key += "+" + strconv.Itoa(n)
	}
	fields := fieldReader{project: p, ids: ids, warnf: p.warnf, origin: world.Pos{Space: space, X: corner.X, Y: corner.Y}, gridSize: cmp.Or(doc.DefaultGridSize, 16)}
	if lv.Props, err = fields.read(src.FieldInstances); err != nil {
		return err
	}
	if lv.when, err = mapfile.ContentLayer(lv.Props, "", ""); err != nil {
		return err
	}
	if lv.backdrop, err = p.readBackdrop(src, lv, cmp.Or(src.BgColor, doc.DefaultLevelBgColor)); err != nil {
		return err
	}
	switch {
	case src.LayerInstances != nil:
		if lv.content, err = p.readContent(lv, src.LayerInstances, ids, p.warnf); err != nil {
			return err
		}
		lv.reach = lv.content.extent()
		if lv.content.markers != nil {
			lv.reach = lv.reach.Union(lv.Bounds)
		}
	case src.ExternalRelPath != "":
		lv.file, lv.reach = src.ExternalRelPath, p.scaledBounds(lv).Grow(p.margin())
	default:
		return errors.New(`it has neither "layerInstances" nor "externalRelPath"`)
	}
	p.levels = append(p.levels, lv)
	p.spaces[space] = append(p.spaces[space], lv)
	p.levelKey[lv.key] = lv
	return nil
}

// scaledBounds holds a level's layers. One that is drawn smaller has more cells, to fill the level.
func (p *project) scaledBounds(lv *level) world.Rect {
	var shrink float64
	for _, kind := range p.layers {
		shrink = max(shrink, kind.shrink())
	}
	size := lv.Bounds.Size()
	return worlditem.XYWH(lv.Bounds.Min.X, lv.Bounds.Min.Y, size.X/(1-shrink), size.Y/(1-shrink))
}

// margin says how far content may lie outside a level that has not been opened.
func (p *project) margin() float64 {
	var layers, outside float64
	for _, kind := range p.layers {
		// Resizing a level shifts its layers by up to a cell, and the last cell may jut out.
		layers = max(layers, max(math.Abs(kind.PxOffsetX), math.Abs(kind.PxOffsetY))+2*kind.GridSize)
	}
	for _, kind := range p.entities {
		if kind.AllowOutOfBounds {
			outside = outsideMargin
		}
	}
	return layers + outside
}

func (p *project) contentOf(lv *level) (*content, error) {
	if lv.content != nil {
		return lv.content, nil
	}
	c, err := p.files.Get(lv.key, func() (*content, int, error) { return p.readLevelFile(lv) })
	if mapfile.Unusable(err) {
		warning := fmt.Sprintf("%q: level %.80q is left empty: %v", p.name, lv.Name, err)
		return &content{items: mapfile.NewItems(nil), warnings: mapfile.Warnings{warning}}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("LDtk project %q: level %.80q: %w", p.name, lv.Name, err)
	}
	return c, nil
}

func (p *project) readLevelFile(lv *level) (*content, int, error) {
	name, err := mapfile.Resolve(p.fsys, p.dir, lv.file)
	if err != nil {
		return nil, 0, err
	}
	var src levelJSON
	size, err := readJSON(p.fsys, name, &src)
	if err != nil {
		return nil, 0, err
	}
	if src.LayerInstances == nil {
		return nil, 0, fmt.Errorf(`%q: this is not a level file: it has no "layerInstances"`, name)
	}
	// Warnings name the project, so that one that applies to every level is reported once.
	var warnings mapfile.Warnings
	warnf := func(format string, args ...any) { warnings.Addf("%q: %s", p.name, fmt.Sprintf(format, args...)) }
	ids := newIDRegistry()
	c, err := p.readContent(lv, src.LayerInstances, ids, warnf)
	if err != nil {
		return nil, 0, fmt.Errorf("%q: %w", name, err)
	}
	ids.track(c)
	if lv.reach.Union(c.bounds()) != lv.reach {
		warnf("level %.80q has content more than %g pixels outside it, which is not loaded; move it closer", lv.Name, p.margin())
	}
	c.warnings = warnings
	return c, size, nil
}

func (p *project) readContent(lv *level, layers []layerJSON, ids *idRegistry, warnf func(string, ...any)) (*content, error) {
	r := layerReader{project: p, level: lv, ids: ids, warnf: warnf}
	for i := range slices.Backward(layers) {
		if err := r.read(&layers[i]); err != nil {
			return nil, fmt.Errorf("layer %.80q: %w", layers[i].Identifier, err)
		}
	}
	return &content{tileLayers: r.tileLayers, markers: r.markers, items: mapfile.NewItems(r.items)}, nil
}

func (c *content) bounds() world.Rect {
	all := c.items.Bounds()
	for _, s := range c.tileLayers {
		all = all.Union(s.bounds())
	}
	return all
}

// extent is bounds with all that large things cover.
func (c *content) extent() world.Rect {
	all := c.bounds().Union(c.items.Extent())
	for _, s := range c.tileLayers {
		all = all.Union(s.bounds().Grow(s.reach))
	}
	return all
}

func (c *content) addTo(out *world.Content, req world.Request) {
	out.Warnings = append(out.Warnings, c.warnings...)
	c.items.AddTo(out, req)
	if !req.TakesTiles() {
		return
	}
	for _, s := range c.tileLayers {
		if cells, ok := s.cut(req.Bounds); ok {
			out.Tiles = mapfile.AddCells(out.Tiles, s.layer, cells)
		}
		mapfile.AddTileAnchors(out, req, s.layer.Grid, s.reach, func(tile.Cell) float64 { return s.reach }, s.tiles.In)
	}
}
