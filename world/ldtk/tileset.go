package ldtk

import (
	"cmp"
	"fmt"
	"image"
	"strings"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/world/tile"
)

// tileset is an image cut into a grid of tiles, numbered row by row.
type tileset struct {
	*tilesetDef
	project *project
	props   map[int32]world.Props
}

// Tileset resolves the name in a Tile. Names are saved in profiles, so each says
// all that is needed to draw it without opening any level. No identifier has a "#".
//
//	TILESET                     its tiles, by index
//	TILESET#X,Y,W,H             a part of its image
//	TILESET#X,Y,W,H@UID,W,H     that part, fitted to a size as an entity's definition says
//	#color/LEVEL, #image/LEVEL  a level's backdrop, by cell
func (p *project) Tileset(name string) tile.Set {
	base, detail, hasDetail := strings.Cut(name, "#")
	switch set := p.tilesetNamed[base]; {
	case base == "":
		return p.backdropSet(detail)
	case set == nil:
		return nil
	case hasDetail:
		return set.parsePart(detail)
	default:
		return set
	}
}

func (p *project) readTilesets(doc *projectJSON) error {
	p.tilesets, p.tilesetNamed = map[int64]*tileset{}, map[string]*tileset{}
	for i := range doc.Defs.Tilesets {
		def := &doc.Defs.Tilesets[i]
		err := cmp.Or(
			checkRange("its tile size", 1, mapfile.MaxImageSide, float64(def.TileGridSize)),
			checkRange("its spacing or padding", 0, mapfile.MaxImageSide, float64(def.Spacing), float64(def.Padding)),
			checkRange("its width", 0, maxSize, float64(def.PxWid), float64(def.Cols)),
			mapfile.CheckName("its name", def.Identifier),
		)
		if err != nil {
			return fmt.Errorf("tileset %.80q: %w", def.Identifier, err)
		}
		if def.Identifier == "" || strings.Contains(def.Identifier, "#") || p.tilesetNamed[def.Identifier] != nil {
			return fmt.Errorf(`tileset %.80q needs a name of its own, without a "#"`, def.Identifier)
		}
		set := newTileset(p, def)
		p.tilesets[def.UID], p.tilesetNamed[def.Identifier] = set, set
		if def.RelPath == "" {
			continue
		}
		if _, err := p.images.Size(mapfile.Image{Dir: p.dir, Path: def.RelPath}); err != nil {
			p.warnf("tileset %.80q: %v", def.Identifier, err)
		}
	}
	return nil
}

func newTileset(p *project, def *tilesetDef) *tileset {
	step := def.TileGridSize + def.Spacing
	def.Cols = max(cmp.Or(def.Cols, (def.PxWid-2*def.Padding+step-1)/step), 1)
	set := &tileset{def, p, map[int32]world.Props{}}
	of := func(index int32) world.Props {
		if set.props[index] == nil {
			set.props[index] = world.Props{}
		}
		return set.props[index]
	}
	for _, custom := range def.CustomData {
		of(custom.TileID)["Data"] = custom.Data
	}
	for _, tag := range def.EnumTags {
		for _, index := range tag.TileIDs {
			tags, _ := of(index)["Tags"].([]any)
			of(index)["Tags"] = append(tags, tag.EnumValueID)
		}
	}
	return set
}

// Columns implements tile.Sheet.
func (s *tileset) Columns() int {
	if s.PxWid == 0 { // it has lost its image
		return 0
	}
	return int(s.Cols)
}

func (s *tileset) Props(index int32) world.Props { return s.props[index] }

func (s *tileset) Picture(index int32) (tile.Picture, error) {
	if index < 0 {
		return s.picture(image.Rectangle{})
	}
	return s.picture(s.box(index))
}

// picture returns a rectangle of the image.
func (s *tileset) picture(box image.Rectangle) (tile.Picture, error) {
	if s.RelPath == "" {
		return tile.Picture{}, s.errNoImage()
	}
	p, err := s.project.images.Picture(mapfile.Image{Dir: s.project.dir, Path: s.RelPath}, func(image.Rectangle) image.Rectangle { return box })
	if err != nil {
		return p, fmt.Errorf("tileset %.80q: %w", s.Identifier, err)
	}
	return p, nil
}

func (s *tileset) errNoImage() error {
	if s.EmbedAtlas != "" {
		return fmt.Errorf("tileset %.80q is built into the editor, so what uses it has no picture", s.Identifier)
	}
	return fmt.Errorf("tileset %.80q has no image, so what uses it has no picture", s.Identifier)
}

func (s *tileset) box(index int32) image.Rectangle {
	size, step := int(s.TileGridSize), int(s.TileGridSize+s.Spacing)
	x, y := int(s.Padding)+int(index%s.Cols)*step, int(s.Padding)+int(min(index/s.Cols, mapfile.MaxImageSide))*step
	return image.Rect(x, y, x+size, y+size)
}

func (s *tileset) indexAt(x, y int32) int32 {
	step := s.TileGridSize + s.Spacing
	return (y-s.Padding)/step*s.Cols + (x-s.Padding)/step
}
