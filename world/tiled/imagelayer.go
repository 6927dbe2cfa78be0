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

// halfScreen is how far from the middle of the screen a repeating image with a parallax reaches, at least.
const halfScreen = 2048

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
	if l.when != "" {
		b.name += "?" + l.when
	}
	b.picture, err = readPicture(l.child("image"), r.dir, b.name)
	err = cmp.Or(f.err, err, b.layer.Grid.Check())
	if err != nil || b.picture == nil {
		return err
	}
	if err := b.picture.measure(b.images); err != nil {
		r.warnf("layer %.80q is left out: image %v", l.name, err)
		return nil
	}
	r.backdrops = append(r.backdrops, b)
	return nil
}

// layOut decides what the image covers. One that repeats stops at the map's bounds.
func (b *backdrop) layOut(bounds world.Rect) (ok bool) {
	if p := b.layer.Parallax; p != (tile.Parallax{}) {
		// It must fill the screen from every part of the map.
		seenFrom := func(v world.Vec) world.Rect {
			m := p.At(v)
			return world.Rect{}.Grow(halfScreen).Add(world.Vec{X: v.X - m[2], Y: v.Y - m[5]})
		}
		bounds = seenFrom(bounds.Min).Union(seenFrom(bounds.Max))
	}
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
	return mapfile.Within(cell, sheet, mapfile.Repeat(nil, own, shown, world.Vec{})), nil
}
