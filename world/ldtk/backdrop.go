package ldtk

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"strings"

	"github.com/hinterland/hinterland/world/internal/mapfile/colors"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

func newBackdropLayer(order int32) *tile.Layer {
	return &tile.Layer{
		Name: "(backdrop)", Order: order, Backdrop: true,
		Grid: tile.Grid{CellSize: world.Vec{X: mapfile.BackdropCell, Y: mapfile.BackdropCell}},
	}
}

// backdrop is a level's background: a colour, and perhaps an image over it.
type backdrop struct {
	layer  *tile.Layer
	extent image.Rectangle // the cells that the level touches
	color  color.NRGBA
	image  string
	piece  tile.Piece // the image's place in the space, unless it repeats,
	repeat bool       // in which case pivot aligns the copies
	pivot  world.Vec
}

func (p *project) readBackdrop(src *levelJSON, lv *level, hex string) (backdrop, error) {
	r := lv.Bounds
	extent, ok := mapfile.BackdropExtent(r)
	if !ok {
		p.warnf("level %.80q is too large to be given its background", lv.Name)
		return backdrop{}, nil
	}
	b := backdrop{layer: p.backdrop, extent: extent}
	if lv.when != "" {
		b.layer = new(*p.backdrop)
		b.layer.ContentLayer = lv.when
	}
	b.color, _ = colors.Parse(hex)
	if src.BgRelPath == "" {
		return b, nil
	}
	if _, err := p.images.Size(mapfile.Image{Dir: p.dir, Path: src.BgRelPath}); err != nil {
		p.warnf("background image %v", err)
	}
	b.repeat, b.pivot = src.BgMode == "Repeat", world.Vec{X: src.BgPivotX, Y: src.BgPivotY}
	if pos := src.BgPos; pos != nil {
		crop := pos.CropRect
		b.piece = tile.Piece{
			From: worlditem.XYWH(crop[0], crop[1], crop[2], crop[3]),
			To:   worlditem.XYWH(r.Min.X+pos.TopLeftPx[0], r.Min.Y+pos.TopLeftPx[1], crop[2]*pos.Scale[0], crop[3]*pos.Scale[1]),
		}
	} else if !b.repeat {
		p.warnf("level %.80q does not say where its background image goes, so it is left out", lv.Name)
		return b, nil
	}
	b.image = src.BgRelPath
	from, to := b.piece.From, b.piece.To
	return b, cmp.Or(
		checkRange("its background's crop", -maxSize, maxSize, from.Min.X, from.Min.Y, from.Max.X, from.Max.Y),
		checkRange("its background's place", -2*maxPlace, 2*maxPlace, to.Min.X, to.Min.Y, to.Max.X, to.Max.Y),
		checkRange("its background's pivot", 0, 1, b.pivot.X, b.pivot.Y),
	)
}

func (p *project) addBackdrop(out *world.Content, lv *level, r world.Rect) {
	b := &lv.backdrop
	if !lv.Bounds.Grow(mapfile.BackdropCell).Overlaps(r) {
		return
	}
	add := func(set string) {
		if cells := mapfile.BackdropCells(p.backdrop.Grid, b.extent, set, r); len(cells) > 0 {
			out.Tiles = mapfile.AddCells(out.Tiles, b.layer, cells)
		}
	}
	if b.color.A > 0 {
		add("#color/" + lv.key)
	}
	if b.image != "" {
		add("#image/" + lv.key)
	}
}

// backdropSet numbers the cells of one level's colour or image, row by row.
type backdropSet struct {
	project *project
	level   *level
	isImage bool
}

func (p *project) backdropSet(detail string) tile.Set {
	what, key, _ := strings.Cut(detail, "/")
	if lv := p.levelKey[key]; lv != nil && (what == "color" || what == "image") {
		return backdropSet{p, lv, what == "image"}
	}
	return nil
}

func (backdropSet) Props(int32) world.Props { return nil }

func (s backdropSet) Picture(index int32) (tile.Picture, error) {
	b := &s.level.backdrop
	cell := mapfile.BackdropBox(b.extent, index)
	shown := geom.Intersect(cell, s.level.Bounds)
	if !s.isImage {
		return mapfile.Within(cell, nil, mapfile.Crop(nil, tile.Piece{To: shown, Color: b.color}, shown)), nil
	}
	sheet, err := s.project.images.Load(mapfile.Image{Dir: s.project.dir, Path: b.image})
	if err != nil {
		return tile.Picture{}, fmt.Errorf("background image %w", err)
	}
	return mapfile.Within(cell, sheet, b.imagePieces(geom.RectOf(sheet.Bounds()), s.level.Bounds, shown)), nil
}

func (b *backdrop) imagePieces(sheet, level, shown world.Rect) []tile.Piece {
	switch {
	case b.repeat:
		return mapfile.Repeat(nil, sheet, shown, world.Vec{
			X: level.Min.X + math.Floor(b.pivot.X*(level.Size().X-sheet.Size().X)),
			Y: level.Min.Y + math.Floor(b.pivot.Y*(level.Size().Y-sheet.Size().Y)),
		})
	case b.piece.From.Empty():
		return nil
	}
	return mapfile.Crop(nil, b.piece, shown)
}
