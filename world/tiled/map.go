package tiled

import (
	"fmt"
	"image/color"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// content is one map, ready to be cut into chunks.
type content struct {
	geometry
	tilesets   gidTable
	tileLayers []*tileLayer // lowest first
	backdrops  []*backdrop
	markers    []*tile.Layer // of the object layers that have a parallax
	index      *mapfile.Items
	bounds     world.Rect  // its frame or, if it is infinite, its tiles
	outline    []world.Vec // as in world.Area
	background color.NRGBA
	own        world.Props
	warnings   mapfile.Warnings
	bytes      int // roughly, in memory
}

// mapReader makes a content.
type mapReader struct {
	*content
	project   *project
	file, dir string
	key       string
	id        world.ID // of which its objects' are Subs

	props          propReader
	decoder        cellDecoder
	layers         []*layer
	parallaxOrigin world.Vec
	cells          int64
	items          []world.Spec
	referred       map[world.ID]int64
	noted          map[*tileset]bool
}

func (r *mapReader) warnf(format string, args ...any) {
	r.warnings.Addf("%q: %s", r.file, fmt.Sprintf(format, args...))
}

func (r *mapReader) document(n *node) document { return document{n, r.file, r.dir} }

// noteTilesets passes on their warnings.
func (r *mapReader) noteTilesets(table gidTable) {
	for _, entry := range table {
		if !r.noted[entry.set] {
			r.noted[entry.set] = true
			for _, warning := range entry.set.warnings {
				r.warnings.Addf("%s", warning)
			}
		}
	}
}

// readMap returns errors that start with the file's quoted name.
func (proj *project) readMap(doc document, p *placement) (*content, error) {
	if err := doc.expect("map"); err != nil {
		return nil, err
	}
	r := &mapReader{
		content: &content{}, project: proj, file: doc.file, dir: doc.dir, key: p.key, id: mapID(p.key),
		referred: map[world.ID]int64{}, noted: map[*tileset]bool{},
	}
	r.props = propReader{classes: proj.classes, warnf: r.warnf, ref: func(object int64) world.ID {
		id := r.id.Sub(uint64(object))
		r.referred[id] = object
		return id
	}}
	if err := r.read(doc, p.corner); err != nil {
		return nil, fmt.Errorf("%q: %w", doc.file, err)
	}
	return r.content, nil
}

func (r *mapReader) read(doc document, corner world.Vec) (err error) {
	if r.geometry, err = readGeometry(doc.node, corner); err != nil {
		return err
	}
	f := fields{node: doc.node}
	r.background = f.color("backgroundcolor")
	r.parallaxOrigin = world.Vec{X: corner.X + f.offset("parallaxoriginx"), Y: corner.Y + f.offset("parallaxoriginy")}
	if f.err != nil {
		return f.err
	}
	if r.tilesets, err = r.project.readTilesets(doc, r.key); err != nil {
		return err
	}
	r.noteTilesets(r.tilesets)
	if r.own, err = r.props.read(doc.get("class"), doc); err != nil {
		return err
	}
	if class := doc.get("class"); class != "" {
		r.own = r.props.withMetadata(r.own, world.Props{"Class": class})
	}
	when, err := mapfile.ContentLayer(r.own, "", "")
	if err != nil {
		return err
	}
	if err := r.flatten(rootLayer(doc.node, when)); err != nil {
		return err
	}
	assignOrders(r.layers)
	for _, l := range r.layers {
		if err := r.readLayer(l); err != nil {
			return fmt.Errorf("layer %.80q: %w", l.name, err)
		}
	}
	r.finish()
	return nil
}

func (r *mapReader) readLayer(l *layer) error {
	switch l.node.name {
	case "objectgroup":
		return r.readObjects(l)
	case "imagelayer":
		return r.readImageLayer(l)
	}
	return r.readTileLayer(l)
}

func (r *mapReader) finish() {
	r.assignIDs()
	r.index = mapfile.NewItems(r.items)
	r.bytes += 4096 + 1024*len(r.items) + 64*r.props.values
	r.bounds = r.tileExtent()
	if !r.infinite || r.bounds.Empty() {
		r.bounds, r.outline = r.frame(), r.slantedFrame()
	}
	cells := 0
	for _, b := range r.backdrops {
		ok := b.layOut(r.bounds)
		cells += b.extent.Dx() * b.extent.Dy()
		if !ok || cells > mapfile.MaxBackdropCells {
			b.extent.Max = b.extent.Min
			r.warnf("layer %.80q is left out: the map's images cover too much", b.layer.Name)
		}
		r.project.register(b.name, b)
	}
}

func (c *content) tileExtent() (all world.Rect) {
	for _, s := range c.tileLayers {
		all = all.Union(boxAround(s.layer.Grid, s.extent))
	}
	return all
}

// extent holds all the map's cells and objects.
func (c *content) extent() world.Rect {
	all := c.index.Extent()
	for _, s := range c.tileLayers {
		if box := boxAround(s.layer.Grid, s.extent); !box.Empty() && s.reach > minLarge {
			all = all.Union(box.Grow(s.reach))
		}
	}
	all = all.Union(c.tileExtent())
	for _, b := range c.backdrops {
		all = all.Union(boxAround(b.layer.Grid, b.extent))
	}
	return all
}

func (c *content) addTo(out *world.Content, req world.Request) {
	out.Warnings = append(out.Warnings, c.warnings...)
	c.index.AddTo(out, req)
	if !req.TakesTiles() {
		return
	}
	inMap := c.bounds.Overlaps(req.Bounds)
	for _, s := range c.tileLayers {
		if cells := s.cut(req.Bounds, c.fill); cells != nil || inMap {
			out.Tiles = mapfile.AddCells(out.Tiles, s.layer, cells)
		}
		s.addAnchors(out, req, c)
	}
	for _, b := range c.backdrops {
		// With a parallax, it may be on screen from anywhere in the map.
		cells := mapfile.BackdropCells(b.layer.Grid, b.extent, b.name, req.Bounds)
		if len(cells) > 0 || inMap && b.layer.Parallax != (tile.Parallax{}) {
			out.Tiles = mapfile.AddCells(out.Tiles, b.layer, cells)
		}
	}
	if inMap {
		for _, marker := range c.markers {
			out.Tiles = mapfile.AddCells(out.Tiles, marker, nil)
		}
	}
}

func (c *content) fill(gid uint32) tile.Fill {
	set, index, _ := c.tilesets.find(gid) // checked when it was read
	return tile.Fill{Tile: worlditem.Tile{Set: set.name, Index: index, Flip: c.flip(gid)}}
}
