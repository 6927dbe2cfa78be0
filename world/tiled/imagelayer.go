package tiled

import (
	"cmp"
	"fmt"
	"image"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/world/tile"
)

// backdrop is an image layer, cut into cells. It is the tile.Set of those cells.
type backdrop struct {
	name             string
	layer            *tile.Layer
	images           *mapfile.Images
	picture          *picture
	repeatX, repeatY bool
	covers           world.Rect // from the layer's origin
	extent           image.Rectangle
}

func (r *mapReader) readImageLayer(l *layer) (err error) {
	f := fields{node: l.node}
	b := &backdrop{
		name: r.key + "#layer/" + l.name, images: r.project.images,
		repeatX: f.flag("repeatx", false), repeatY: f.flag("repeaty", false),
		layer: r.describe(l, tile.Grid{Origin: r.corner, CellSize: world.Vec{X: mapfile.BackdropCell, Y: mapfile.BackdropCell}}),
	}
	b.layer.Backdrop = true
	b.picture, err = readPicture(l.child("image"), r.dir, b.name)
	err = cmp.Or(f.err, err, b.layer.Grid.Check())
	if err != nil || b.picture == nil {
		return err
	}
	if err := b.measure(r.project); err != nil {
		r.warnf("layer %.80q is left out: image %v", l.name, err)
		return nil
	}
	r.backdrops = append(r.backdrops, b)
	return nil
}

// measure reads the image only if the map does not give its size.
func (b *backdrop) measure(proj *project) error {
	if b.picture.size.X > 0 && b.picture.size.Y > 0 {
		return b.picture.find(proj)
	}
	sheet, err := b.images.Load(b.picture.Image)
	if err == nil {
		b.picture.size = sheet.Bounds().Size()
	}
	return err
}

// layOut decides what the image covers. One that repeats stops at the map's bounds.
func (b *backdrop) layOut(bounds world.Rect) (ok bool) {
	origin := b.layer.Grid.Origin
	bounds = bounds.Add(world.Vec{X: -origin.X, Y: -origin.Y})
	b.covers = geom.RectOf(image.Rectangle{Max: b.picture.size})
	if b.repeatX {
		b.covers.Min.X, b.covers.Max.X = bounds.Min.X, bounds.Max.X
	}
	if b.repeatY {
		b.covers.Min.Y, b.covers.Max.Y = bounds.Min.Y, bounds.Max.Y
	}
	b.extent, ok = mapfile.BackdropExtent(b.covers)
	return ok
}

func (*backdrop) Props(int32) world.Props { return nil }

func (b *backdrop) Picture(index int32) (tile.Picture, error) {
	sheet, err := b.images.Load(b.picture.Image)
	if err != nil {
		return tile.Picture{}, fmt.Errorf("image layer %.80q: %w", b.layer.Name, err)
	}
	cell, own := mapfile.BackdropBox(b.extent, index), geom.RectOf(sheet.Bounds())
	shown := geom.Intersect(cell, b.covers)
	if !b.repeatX { // the image may have shrunk since the map was saved
		shown.Max.X = min(shown.Max.X, own.Max.X)
	}
	if !b.repeatY {
		shown.Max.Y = min(shown.Max.Y, own.Max.Y)
	}
	return mapfile.Within(cell, sheet, mapfile.Repeat(nil, own, shown, world.Vec{})), nil
}
