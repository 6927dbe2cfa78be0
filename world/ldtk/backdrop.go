package ldtk

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"strings"

	"github.com/hinterland/hinterland/internal/mapfile"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// backdropCell is the side of the cells that levels' backgrounds are cut into,
// so that they stream with the chunks like any tiles.
const backdropCell = 64

func newBackdropLayer(order int32) *tile.Layer {
	return &tile.Layer{
		Name: "(backdrop)", Order: order, Backdrop: true,
		Grid: tile.Grid{CellSize: world.Vec{X: backdropCell, Y: backdropCell}},
	}
}

// backdrop is a level's background: a colour, and perhaps an image over it.
type backdrop struct {
	extent image.Rectangle // the cells that the level touches
	color  color.NRGBA
	image  string
	piece  tile.Piece // the image's place in the space, unless it repeats,
	repeat bool       // in which case pivot aligns the copies
	pivot  world.Vec
}

func (p *project) readBackdrop(src *levelJSON, lv *level, hex string) (backdrop, error) {
	r := lv.Bounds
	b := backdrop{extent: image.Rect(
		int(math.Floor(r.Min.X/backdropCell)), int(math.Floor(r.Min.Y/backdropCell)),
		int(math.Ceil(r.Max.X/backdropCell)), int(math.Ceil(r.Max.Y/backdropCell)),
	)}
	b.color, _ = mapfile.ParseColor(hex)
	if src.BgRelPath == "" {
		return b, nil
	}
	if _, err := mapfile.Resolve(p.fsys, p.dir, src.BgRelPath); err != nil {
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
	if !lv.Bounds.Grow(backdropCell).Overlaps(r) {
		return
	}
	span := mapfile.CellsIn(p.backdrop.Grid, b.extent, r)
	add := func(set string) {
		var cells []tile.Cell
		for row := span.Min.Y; row < span.Max.Y; row++ {
			for col := span.Min.X; col < span.Max.X; col++ {
				index := (row-b.extent.Min.Y)*b.extent.Dx() + col - b.extent.Min.X
				cells = append(cells, tile.Cell{Col: int32(col), Row: int32(row), Fill: tile.Fill{Tile: worlditem.Tile{Set: set, Index: int32(index)}}})
			}
		}
		if cells != nil {
			addCells(out, p.backdrop, cells)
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
	cols := int32(b.extent.Dx())
	cell := s.project.backdrop.Grid.Box(int32(b.extent.Min.X)+index%cols, int32(b.extent.Min.Y)+index/cols)
	shown := mapfile.Intersect(cell, s.level.Bounds)
	picture := tile.Picture{Size: cell.Size(), Pieces: cropped(nil, tile.Piece{To: shown, Color: b.color}, shown)}
	if s.isImage {
		sheet, err := s.project.images.Load(s.project.dir, b.image)
		if err != nil {
			return tile.Picture{}, fmt.Errorf("background image %w", err)
		}
		picture.Sheet, picture.Pieces = sheet, b.imagePieces(floatRect(sheet.Bounds()), s.level.Bounds, shown)
	}
	for i := range picture.Pieces {
		picture.Pieces[i].To = picture.Pieces[i].To.Add(world.Vec{X: -cell.Min.X, Y: -cell.Min.Y})
	}
	return picture, nil
}

func (b *backdrop) imagePieces(sheet, level, shown world.Rect) []tile.Piece {
	if !b.repeat {
		if b.piece.From.Empty() {
			return nil
		}
		return cropped(nil, b.piece, shown)
	}
	// One copy is aligned by the pivot; start at the last one before shown.
	start := func(shown, lo, room, size, pivot float64) float64 {
		anchor := lo + math.Floor(pivot*(room-size))
		return anchor + math.Floor((shown-anchor)/size)*size
	}
	first := world.Vec{
		X: start(shown.Min.X, level.Min.X, level.Size().X, sheet.Size().X, b.pivot.X),
		Y: start(shown.Min.Y, level.Min.Y, level.Size().Y, sheet.Size().Y, b.pivot.Y),
	}
	var pieces []tile.Piece
	for _, piece := range repeat(nil, sheet, world.Rect{Min: first, Max: shown.Max}) {
		pieces = cropped(pieces, piece, shown)
	}
	return pieces
}
