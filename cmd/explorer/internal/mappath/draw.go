package mappath

import (
	"cmp"
	"context"
	"image"
	"image/color"
	"math"
	"slices"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/vector"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
	"github.com/hinterland/hinterland/world/tile"
)

// The picture's longer side is from half of this to all of it, in pixels. It shows at most widest units.
const (
	pictureSize = 1600
	widest      = 1 << 15
)

var (
	groundColor = color.NRGBA{214, 212, 204, 255}
	solidColor  = color.NRGBA{40, 16, 40, 190}
	wayColor    = color.NRGBA{255, 210, 0, 255}
	startColor  = color.NRGBA{0, 190, 70, 255}
	goalColor   = color.NRGBA{235, 30, 30, 255}
)

// canvas is a picture of an area.
type canvas struct {
	*image.RGBA
	area  world.Rect
	scale float64
}

// Draw shows the levels that a way passes through, with the solids shaded.
func (f *Finder) Draw(ctx context.Context, r Result) (image.Image, error) {
	way := make([]world.Vec, len(r.Points))
	for i, p := range r.Points {
		way[i] = world.Vec{X: p[0], Y: p[1]}
	}
	c := newCanvas(f.frame(append(slices.Clone(way), f.query.From, f.query.To)))
	shade := c.newFill()
	const block = 2048 // is loaded at a time
	for y := c.area.Min.Y; y < c.area.Max.Y; y += block {
		for x := c.area.Min.X; x < c.area.Max.X; x += block {
			part := world.Rect{Min: world.Vec{X: x, Y: y}, Max: world.Vec{X: min(x+block, c.area.Max.X), Y: min(y+block, c.area.Max.Y)}}
			if err := f.drawPart(ctx, c, part, shade); err != nil {
				return nil, err
			}
		}
	}
	c.paint(shade, solidColor)
	c.stroke(way, 6, color.NRGBA{A: 255})
	c.stroke(way, 3, wayColor)
	for i, end := range [...]world.Vec{f.query.From, f.query.To} {
		c.stroke([]world.Vec{end, end}, 15, color.NRGBA{255, 255, 255, 255})
		c.stroke([]world.Vec{end, end}, 11, [...]color.NRGBA{startColor, goalColor}[i])
	}
	return c.RGBA, nil
}

// frame returns the box around some points and the levels that it touches. If that is vast, it is cut down about the start.
func (f *Finder) frame(points []world.Vec) world.Rect {
	const margin = 16
	var around world.Rect
	for _, p := range points {
		around = around.Union(world.Rect{Min: p, Max: p}.Grow(margin))
	}
	whole := around
	for _, a := range f.w.Info().Areas {
		if a.Space == f.space && a.Bounds.Overlaps(around) {
			whole = whole.Union(a.Bounds)
		}
	}
	for _, r := range [...]world.Rect{whole, around} {
		if max(r.Size().X, r.Size().Y) <= widest {
			return r
		}
	}
	return world.Rect{Min: f.query.From, Max: f.query.From}.Grow(widest / 2)
}

func newCanvas(area world.Rect) *canvas {
	size := area.Size()
	c := &canvas{area: area, scale: pictureSize / max(size.X, size.Y)}
	if c.scale > 1 {
		c.scale = math.Floor(c.scale)
	}
	c.RGBA = image.NewRGBA(image.Rect(0, 0, int(math.Ceil(size.X*c.scale)), int(math.Ceil(size.Y*c.scale))))
	draw.Draw(c.RGBA, c.Rect, image.NewUniform(groundColor), image.Point{}, draw.Src)
	return c
}

func (c *canvas) pixel(p world.Vec) (x, y float64) {
	return (p.X - c.area.Min.X) * c.scale, (p.Y - c.area.Min.Y) * c.scale
}

func (f *Finder) drawPart(ctx context.Context, c *canvas, part world.Rect, shade *vector.Rasterizer) error {
	near := part.Grow(f.w.ChunkSize())
	pin, err := f.w.PinArea(f.space, near, "it is being drawn")
	if err != nil {
		return err
	}
	defer pin.Release()
	if err := f.w.Settle(ctx); err != nil {
		return err
	}
	var patches []tile.Patch
	for chunk := range f.w.Chunks(f.space, near) {
		for _, p := range f.w.Patches(chunk.Key) {
			if i := slices.IndexFunc(patches, func(q tile.Patch) bool { return q.Layer == p.Layer }); i >= 0 {
				patches[i].Cells = append(patches[i].Cells, p.Cells...)
			} else {
				patches = append(patches, p)
			}
		}
	}
	slices.SortStableFunc(patches, func(a, b tile.Patch) int { return cmp.Compare(a.Layer.Order, b.Layer.Order) })
	x0, y0 := c.pixel(part.Min)
	x1, y1 := c.pixel(part.Max)
	clip := c.SubImage(image.Rect(int(x0), int(y0), int(math.Ceil(x1)), int(math.Ceil(y1)))).(*image.RGBA)
	for _, p := range patches {
		if !p.Layer.Hidden && !p.Layer.Backdrop {
			c.drawTiles(clip, f.w.Source(), p)
		}
	}
	for s := range f.nav.Solids(f.space, part) {
		if len(s.Outline) == 2 {
			c.addLine(shade, s.Outline[0], s.Outline[1], 3)
		} else {
			c.add(shade, s.Outline)
		}
	}
	return nil
}

// drawTiles leaves out those whose pictures are missing, or are made of pieces.
func (c *canvas) drawTiles(dst *image.RGBA, source world.Source, patch tile.Patch) {
	slices.SortStableFunc(patch.Cells, patch.Layer.Compare)
	for _, cell := range patch.Cells {
		set := source.Tileset(cell.Tile.Set)
		if set == nil {
			continue
		}
		p, err := set.Picture(cell.Tile.Index)
		if err != nil || p.Sheet == nil || len(p.Pieces) > 0 {
			continue
		}
		// Transform misplaces a picture that is only shifted, so its scale is never quite 1.
		m, k := p.InCell(patch.Layer.Grid, cell), c.scale*(1+1e-9)
		sx, sy := float64(p.Rect.Min.X), float64(p.Rect.Min.Y)
		x, y := c.pixel(world.Vec{X: m[2] - m[0]*sx - m[1]*sy, Y: m[5] - m[3]*sx - m[4]*sy})
		draw.NearestNeighbor.Transform(dst, f64.Aff3{k * m[0], k * m[1], x, k * m[3], k * m[4], y}, p.Sheet, p.Rect, draw.Over, nil)
	}
}

func (c *canvas) newFill() *vector.Rasterizer { return vector.NewRasterizer(c.Rect.Dx(), c.Rect.Dy()) }

func (c *canvas) paint(fill *vector.Rasterizer, with color.NRGBA) {
	fill.Draw(c.RGBA, c.Rect, image.NewUniform(with), image.Point{})
}

// add adds a clockwise polygon to a fill.
func (c *canvas) add(fill *vector.Rasterizer, outline nav.Polygon) {
	for i, p := range outline {
		if x, y := c.pixel(p); i == 0 {
			fill.MoveTo(float32(x), float32(y))
		} else {
			fill.LineTo(float32(x), float32(y))
		}
	}
	fill.ClosePath()
}

// addLine adds a line with square ends, whose width is in pixels.
func (c *canvas) addLine(fill *vector.Rasterizer, from, to world.Vec, width float64) {
	sin, cos := math.Sincos(math.Atan2(to.Y-from.Y, to.X-from.X))
	x, y := cos*width/2/c.scale, sin*width/2/c.scale
	c.add(fill, nav.Polygon{
		{X: from.X - x + y, Y: from.Y - y - x}, {X: to.X + x + y, Y: to.Y + y - x},
		{X: to.X + x - y, Y: to.Y + y + x}, {X: from.X - x - y, Y: from.Y - y + x},
	})
}

func (c *canvas) stroke(points []world.Vec, width float64, with color.NRGBA) {
	fill, shown := c.newFill(), c.area.Grow(widest)
	for i := 1; i < len(points); i++ {
		if shown.Contains(points[i-1]) && shown.Contains(points[i]) {
			c.addLine(fill, points[i-1], points[i], width)
		}
	}
	c.paint(fill, with)
}
