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

	sheet           *picture // nil for a collection
	size            image.Point
	margin, spacing int
	columns, count  int // 0 if the file does not say
	tiles           map[int32]*tileDef

	offset    world.Vec
	fit       tile.Fit
	keepShape bool // on an object of other proportions
	alignment int  // an index in alignments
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

// picture is an image, and its size if the file says.
type picture struct {
	mapfile.Image
	size image.Point
}

// alignments lists the points of a tile that an object's position can mean, in rows of three.
var alignments = []string{"unspecified", "topleft", "top", "topright", "left", "center", "right", "bottomleft", "bottom", "bottomright"}

// readPicture returns nil if there is no image. The label names an embedded one.
func readPicture(n *node, dir, label string) (p *picture, err error) {
	f := fields{node: n}
	p = &picture{
		mapfile.Image{Dir: dir, Path: n.get("source"), Clear: f.color("trans")},
		image.Pt(f.whole("width", 0, -1, maxSize), f.whole("height", 0, -1, maxSize)),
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

// find returns an error if the image's file is missing, without reading it.
func (p *picture) find(proj *project) (err error) {
	if p != nil && p.Data == nil {
		_, err = mapfile.Resolve(proj.fsys, p.Dir, p.Path)
	}
	return err
}

func (proj *project) readTileset(name string, doc document) (*tileset, error) {
	f, offset := fields{node: doc.node}, fields{node: doc.child("tileoffset")}
	s := &tileset{
		name: name, images: proj.images, tiles: map[int32]*tileDef{},
		size:   image.Pt(f.whole("tilewidth", 0, 0, maxSize), f.whole("tileheight", 0, 0, maxSize)),
		margin: f.whole("margin", 0, 0, maxSize), spacing: f.whole("spacing", 0, 0, maxSize),
		columns: f.whole("columns", 0, -1, maxSize), count: f.whole("tilecount", 0, -1, gidBits),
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
	warnf := func(format string, args ...any) {
		s.warnings.Addf("%q: tileset %.80q: %s", doc.file, doc.get("name"), fmt.Sprintf(format, args...))
	}
	props := &propReader{classes: proj.classes, warnf: warnf}
	var badImage, badProps error
	s.sheet, badImage = readPicture(doc.child("image"), doc.dir, name)
	s.props, badProps = props.read(doc.get("class"), doc)
	if err := cmp.Or(f.err, offset.err, badImage, badProps, mapfile.CheckName("its name", name)); err != nil {
		return nil, err
	}
	if s.sheet != nil && min(s.size.X, s.size.Y) < 1 {
		return nil, errors.New(`it has an image, but no "tilewidth" or "tileheight"`)
	}
	missing := s.sheet.find(proj)
	for n := range doc.all("tile") {
		def, err := s.readTile(document{n, doc.file, doc.dir}, props)
		if err != nil {
			return nil, fmt.Errorf("tile %.20q: %w", n.get("id"), err)
		}
		if missing == nil {
			missing = def.image.find(proj)
		}
	}
	if missing != nil {
		warnf("image %v", missing)
	}
	return s, nil
}

func (s *tileset) readTile(doc document, r *propReader) (def *tileDef, err error) {
	f := fields{node: doc.node}
	id := int32(f.whole("id", required, 0, gidBits))
	def = &tileDef{document: doc, class: doc.class()}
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
		return nil, err
	}
	if def.props, err = r.read(def.class, doc); err != nil {
		return nil, err
	}
	metadata := world.Props{}
	if def.class != "" {
		metadata["Class"] = def.class
	}
	for n := range doc.child("objectgroup").all("object") {
		shape, err := readCollision(document{n, doc.file, doc.dir}, r)
		if err != nil {
			return nil, fmt.Errorf("collision shape %.20q: %w", n.get("id"), err)
		}
		shapes, _ := metadata["Shapes"].([]any)
		metadata["Shapes"] = append(shapes, shape)
	}
	def.props = r.withMetadata(def.props, metadata)
	s.tiles[id] = def
	return def, nil
}

func (s *tileset) holds(index int32) bool {
	if s.sheet == nil {
		return s.tiles[index] != nil
	}
	return s.count <= 0 || int(index) < s.count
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
	if from == nil || index < 0 {
		return tile.Picture{}, fmt.Errorf("tileset %.80q has no image for a tile that is used", s.name)
	}
	p, err := s.images.Picture(from.Image, func(bounds image.Rectangle) image.Rectangle {
		switch {
		case def.image == nil:
			return s.box(int(index), bounds.Dx())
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

func (s *tileset) box(index, sheetWidth int) image.Rectangle {
	step, columns := s.size.Add(image.Pt(s.spacing, s.spacing)), s.columns
	if columns <= 0 {
		columns = max((sheetWidth-s.margin+s.spacing)/step.X, 1)
	}
	corner := image.Pt(s.margin+index%columns*step.X, s.margin+index/columns*step.Y)
	return image.Rectangle{corner, corner.Add(s.size)}
}
