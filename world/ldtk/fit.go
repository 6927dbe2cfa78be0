package ldtk

import (
	"fmt"
	"image"
	"strings"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

func (r *rectJSON) box() image.Rectangle {
	v := [4]int32{r.X, r.Y, r.W, r.H}
	if r.SrcRect != nil {
		v = *r.SrcRect
	}
	return image.Rect(0, 0, int(v[2]), int(v[3])).Add(image.Pt(int(v[0]), int(v[1])))
}

// part names a rectangle of the tileset's image: as a plain tile, if it is one.
func (s *tileset) part(box image.Rectangle) worlditem.Tile {
	if index := s.indexAt(int32(box.Min.X), int32(box.Min.Y)); index >= 0 && s.box(index) == box {
		return worlditem.Tile{Set: s.Identifier, Index: index}
	}
	return worlditem.Tile{Set: s.partName(box)}
}

func (s *tileset) partName(box image.Rectangle) string {
	return fmt.Sprintf("%s#%d,%d,%d,%d", s.Identifier, box.Min.X, box.Min.Y, box.Dx(), box.Dy())
}

// fitted names the picture of an entity of w by h pixels.
func (s *tileset) fitted(box image.Rectangle, def *entityDef, w, h float64) worlditem.Tile {
	from, size := geom.RectOf(box), world.Vec{X: w, Y: h}
	stretched := tile.Piece{From: from, To: world.Rect{Max: size}}
	// Both of these come to stretching, and neither costs a large entity its pieces.
	if from.Size() == size || !repeats(def) && len(fit(from, def, size)) == 1 && fit(from, def, size)[0] == stretched {
		return s.part(box)
	}
	return worlditem.Tile{Set: fmt.Sprintf("%s@%d,%g,%g", s.partName(box), def.UID, w, h)}
}

// partSet is a tile.Set of one picture.
type partSet struct {
	set  *tileset
	box  image.Rectangle
	def  *entityDef // nil if it is not fitted
	size world.Vec
}

func (s *tileset) parsePart(detail string) tile.Set {
	var rect rectJSON
	part, fitting, isFitted := strings.Cut(detail, "@")
	if _, err := fmt.Sscanf(part, "%d,%d,%d,%d", &rect.X, &rect.Y, &rect.W, &rect.H); err != nil {
		return nil
	}
	p := &partSet{set: s, box: rect.box()}
	if !isFitted {
		return p
	}
	var uid int64
	_, err := fmt.Sscanf(fitting, "%d,%g,%g", &uid, &p.size.X, &p.size.Y)
	if err != nil || checkRange("size", 0, maxSize, p.size.X, p.size.Y) != nil {
		return nil
	}
	if kind := s.project.entities[uid]; kind != nil {
		p.def = kind.entityDef
	}
	return p
}

func (p *partSet) Props(int32) world.Props {
	return p.set.Props(p.set.indexAt(int32(p.box.Min.X), int32(p.box.Min.Y)))
}

func (p *partSet) Picture(int32) (tile.Picture, error) {
	picture, err := p.set.picture(p.box)
	if err == nil && p.def != nil {
		picture.Size, picture.Pieces = p.size, fit(geom.RectOf(picture.Rect), p.def, p.size)
	}
	return picture, err
}

func repeats(def *entityDef) bool {
	return def.TileRenderMode == "Repeat" || def.TileRenderMode == "NineSlice"
}

// fit lays the picture from over an entity, by its definition's render mode.
func fit(from world.Rect, def *entityDef, size world.Vec) []tile.Piece {
	bounds, own := world.Rect{Max: size}, from.Size()
	scaled := func(scale float64) tile.Piece {
		w, h := own.X*scale, own.Y*scale
		return tile.Piece{From: from, To: worlditem.XYWH(def.PivotX*(size.X-w), def.PivotY*(size.Y-h), w, h)}
	}
	switch def.TileRenderMode {
	case "FitInside":
		return []tile.Piece{scaled(min(size.X/own.X, size.Y/own.Y))}
	case "Cover":
		return mapfile.Crop(nil, scaled(max(size.X/own.X, size.Y/own.Y)), bounds)
	case "FullSizeCropped", "Crop": // the second is its name before 0.8.1
		return mapfile.Crop(nil, scaled(1), bounds)
	case "FullSizeUncropped":
		return []tile.Piece{scaled(1)}
	case "Repeat":
		return mapfile.Repeat(nil, from, bounds, bounds.Min)
	case "NineSlice":
		return nineSlice(from, bounds, def.NineSliceBorders)
	}
	return []tile.Piece{{From: from, To: bounds}}
}

// nineSlice keeps the corners, and repeats the sides and the middle.
func nineSlice(from, to world.Rect, borders [4]float64) []tile.Piece {
	cuts := func(lo, hi, before, after float64) [4]float64 {
		if room := hi - lo; before+after > room {
			before, after = before*room/(before+after), after*room/(before+after)
		}
		return [4]float64{lo, lo + before, hi - after, hi}
	}
	slice := func(r world.Rect, col, row int) world.Rect {
		xs, ys := cuts(r.Min.X, r.Max.X, borders[3], borders[1]), cuts(r.Min.Y, r.Max.Y, borders[0], borders[2])
		return world.Rect{Min: world.Vec{X: xs[col], Y: ys[row]}, Max: world.Vec{X: xs[col+1], Y: ys[row+1]}}
	}
	var pieces []tile.Piece
	for i := range 9 {
		part := slice(to, i%3, i/3)
		pieces = mapfile.Repeat(pieces, slice(from, i%3, i/3), part, part.Min)
	}
	return pieces
}
