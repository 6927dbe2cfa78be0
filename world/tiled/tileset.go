package tiled

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/world/tile"
)

// tileset is one image cut into a grid, or a collection with an image for each tile.
type tileset struct {
	name   string // as Tiles have it
	images *mapfile.Images
	lost   bool // its file cannot be read

	sheet           *picture // nil for a collection
	size            image.Point
	margin, spacing int
	tiles           map[int32]*tileDef

	offset    world.Vec
	fit       tile.Fit
	keepShape bool      // on an object of other proportions
	isoGrid   world.Vec // the size of a cell, if its collision shapes are isometric
	alignment int       // an index in alignments
	props     world.Props
	warnings  mapfile.Warnings
}

// tileDef is what a tileset says of one tile.
type tileDef struct {
	document // for its properties, which objects inherit
	class    string
	props    world.Props
	frames   []tile.Frame
	// In a collection, the tile is rect of image. An empty side means all of it.
	image *picture
	rect  image.Rectangle
}

// picture is an image and its size, which is as the file records it unless it is measured.
type picture struct {
	mapfile.Image
	size     image.Point
	measured bool
}

// alignments lists the points of a tile that an object's position can mean, in rows of three.
var alignments = []string{"unspecified", "topleft", "top", "topright", "left", "center", "right", "bottomleft", "bottom", "bottomright"}

// readPicture returns nil if there is no image. The label names an embedded one.
func readPicture(n *node, dir, label string) (p *picture, err error) {
	f := fields{node: n}
	p = &picture{
		Image: mapfile.Image{Dir: dir, Path: n.get("source"), Clear: f.color("trans")},
		size:  image.Pt(f.whole("width", 0, -1, maxSize), f.whole("height", 0, -1, maxSize)),
	}
	if data := n.child("data"); p.Path == "" && data != nil {
		p.Path = label
		p.Data, err = decodeBase64(data.text)
	}
	if err = cmp.Or(f.err, err); err != nil {
		return nil, fmt.Errorf("image: %w", err)
	}
	if p.Path == "" {
		return nil, nil
	}
	return p, nil
}

// measure replaces the size that the file records, which goes stale, with the image's own.
func (p *picture) measure(images *mapfile.Images) error {
	size, err := images.Size(p.Image)
	if err == nil {
		p.size, p.measured = size, true
	}
	return err
}

func (proj *project) readTileset(name string, doc document) (*tileset, error) {
	f, offset := fields{node: doc.node}, fields{node: doc.child("tileoffset")}
	s := &tileset{
		name: name, images: proj.images, tiles: map[int32]*tileDef{},
		size:   image.Pt(f.whole("tilewidth", 0, 0, maxSize), f.whole("tileheight", 0, 0, maxSize)),
		margin: f.whole("margin", 0, 0, maxSize), spacing: f.whole("spacing", 0, 0, maxSize),
		offset:    world.Vec{X: offset.offset("x"), Y: offset.offset("y")},
		keepShape: f.choice("fillmode", "stretch", "preserve-aspect-fit") == 1,
		alignment: f.choice("objectalignment", alignments...),
	}
	if f.choice("tilerendersize", "tile", "grid") == 1 {
		s.fit = tile.Stretch
		if s.keepShape {
			s.fit = tile.Contain
		}
	}
	grid := fields{node: doc.child("grid")}
	if grid.get("orientation") == "isometric" {
		s.isoGrid = world.Vec{X: cmp.Or(grid.number("width", 0, 0, maxSize), float64(s.size.X)), Y: cmp.Or(grid.number("height", 0, 0, maxSize), float64(s.size.Y))}
	}
	warnf := func(format string, args ...any) {
		s.warnings.Addf("%q: tileset %.80q: %s", doc.file, doc.get("name"), fmt.Sprintf(format, args...))
	}
	props := &propReader{classes: proj.classes, warnf: warnf}
	var badImage, badProps error
	s.sheet, badImage = readPicture(doc.child("image"), doc.dir, name)
	s.props, badProps = props.read(doc.get("class"), doc)
	if err := cmp.Or(f.err, offset.err, grid.err, badImage, badProps, mapfile.CheckName("its name", name)); err != nil {
		return nil, err
	}
	if s.sheet != nil && min(s.size.X, s.size.Y) < 1 {
		return nil, errors.New(`it has an image, but no "tilewidth" or "tileheight"`)
	}
	causes := map[string]bool{} // a collection may have a thousand images with one fault
	measure := func(p *picture) {
		if p == nil {
			return
		}
		if err := p.measure(s.images); err != nil && !causes[errors.Unwrap(err).Error()] {
			causes[errors.Unwrap(err).Error()] = true
			warnf("image %v", err)
		}
	}
	measure(s.sheet)
	for n := range doc.all("tile") {
		if err := s.readTile(document{n, doc.file, doc.dir}, props, measure); err != nil {
			return nil, fmt.Errorf("tile %.20q: %w", n.get("id"), err)
		}
	}
	return s, nil
}

func (s *tileset) readTile(doc document, r *propReader, measure func(*picture)) (err error) {
	f := fields{node: doc.node}
	id := int32(f.whole("id", required, 0, gidBits))
	def := &tileDef{document: doc, class: doc.class()}
	def.rect.Min = image.Pt(f.whole("x", 0, 0, maxSize), f.whole("y", 0, 0, maxSize))
	def.rect.Max = def.rect.Min.Add(image.Pt(f.whole("width", 0, 0, maxSize), f.whole("height", 0, 0, maxSize)))
	for f.node = range doc.child("animation").all("frame") {
		def.frames = append(def.frames, tile.Frame{
			Index:    int32(f.whole("tileid", required, -1, gidBits)),
			Duration: time.Duration(f.whole("duration", 0, 0, maxPlace)) * time.Millisecond,
		})
	}
	def.image, err = readPicture(doc.child("image"), doc.dir, fmt.Sprintf("%s#%d", s.name, id))
	if err := cmp.Or(f.err, err); err != nil {
		return err
	}
	measure(def.image)
	s.tiles[id] = def
	// Before Tiled 1.1, the group of its collision shapes could have properties too.
	shapes := document{doc.child("objectgroup"), doc.file, doc.dir}
	if def.props, err = r.read(def.class, shapes, doc); err != nil {
		return err
	}
	metadata := world.Props{}
	if def.class != "" {
		metadata["Class"] = def.class
	}
	for n := range shapes.all("object") {
		shape, err := readCollision(document{n, doc.file, doc.dir}, s.collisionGeometry(id), r)
		if err != nil {
			return fmt.Errorf("collision shape %.20q: %w", n.get("id"), err)
		}
		list, _ := metadata["Shapes"].([]any)
		metadata["Shapes"] = append(list, shape)
	}
	def.props = r.withMetadata(def.props, metadata)
	return nil
}

// collisionGeometry is the map of one cell on which the editor draws a tile's
// collision shapes. An isometric cell lies at the bottom left of the picture.
func (s *tileset) collisionGeometry(index int32) *geometry {
	if s.isoGrid.X == 0 || s.isoGrid.Y == 0 {
		return &geometry{}
	}
	return &geometry{
		orientation: isometric, size: image.Pt(1, 1), grid: tile.Grid{CellSize: s.isoGrid},
		corner: world.Vec{Y: s.sizeOf(index).Y - s.isoGrid.Y},
	}
}

// gridOf returns the columns and rows of whole tiles in an image. As in the
// editor, the file's own "columns" and "tilecount" do not count.
func (s *tileset) gridOf(size image.Point) (columns, rows int) {
	fit := func(side, tile int) int { return max((side-s.margin+s.spacing)/(tile+s.spacing), 1) }
	return fit(size.X, s.size.X), fit(size.Y, s.size.Y)
}

// Columns implements tile.Sheet.
func (s *tileset) Columns() int {
	if s.sheet == nil || !s.sheet.measured {
		return 0
	}
	columns, _ := s.gridOf(s.sheet.size)
	return columns
}

// lacks reports whether a tile is known not to exist.
func (s *tileset) lacks(index int32) bool {
	if s.sheet == nil {
		return !s.lost && s.tiles[index] == nil
	}
	columns, rows := s.gridOf(s.sheet.size)
	return s.sheet.measured && int(index) >= columns*rows && (s.tiles[index] == nil || s.tiles[index].image == nil)
}

// sizeOf returns a tile's size as far as the file tells it.
func (s *tileset) sizeOf(index int32) world.Vec {
	size := s.size
	if def := s.tiles[index]; def != nil && def.image != nil {
		switch {
		case !def.rect.Empty():
			size = def.rect.Size()
		case def.image.size.X > 0 && def.image.size.Y > 0:
			size = def.image.size
		}
	}
	return world.Vec{X: float64(size.X), Y: float64(size.Y)}
}

// reachOf returns how far a tile's picture, or any frame of it, may extend from the centre of its cell.
func (s *tileset) reachOf(index int32, grid tile.Grid) float64 {
	if s.fit != tile.Unscaled {
		return mapfile.TileReach(grid.CellSize, s.offset, grid.CellSize)
	}
	reach := mapfile.TileReach(s.sizeOf(index), s.offset, grid.CellSize)
	if def := s.tiles[index]; def != nil {
		for _, frame := range def.frames {
			reach = max(reach, mapfile.TileReach(s.sizeOf(frame.Index), s.offset, grid.CellSize))
		}
	}
	return reach
}

func (s *tileset) Props(index int32) world.Props {
	if index == -1 {
		return s.props
	}
	if def := s.tiles[index]; def != nil {
		return def.props
	}
	return nil
}

func (s *tileset) Picture(index int32) (tile.Picture, error) {
	def := cmp.Or(s.tiles[index], &tileDef{})
	from := cmp.Or(def.image, s.sheet)
	if from == nil || index < 0 || s.lacks(index) {
		return tile.Picture{}, fmt.Errorf("tileset %.80q has no image for a tile that is used", s.name)
	}
	p, err := s.images.Picture(from.Image, func(bounds image.Rectangle) image.Rectangle {
		switch {
		case def.image == nil:
			return s.box(int(index), bounds.Size())
		case def.rect.Empty():
			return bounds
		}
		return def.rect
	})
	if err != nil {
		return p, fmt.Errorf("tileset %.80q: %w", s.name, err)
	}
	p.Offset, p.Fit, p.Frames = s.offset, s.fit, def.frames
	return p, nil
}

func (s *tileset) box(index int, sheet image.Point) image.Rectangle {
	columns, _ := s.gridOf(sheet)
	corner := image.Pt(s.margin+index%columns*(s.size.X+s.spacing), s.margin+index/columns*(s.size.Y+s.spacing))
	return image.Rectangle{corner, corner.Add(s.size)}
}
