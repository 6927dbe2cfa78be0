package window

import (
	"image"
	"image/color"
	"math"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// sprites draws the demo's art where no View does: in panels and on pins.
type sprites struct {
	set   tile.Set
	sheet *ebiten.Image
	icons map[int32]*ebiten.Image
}

func newSprites(demo *assets.Demo) *sprites {
	if demo == nil {
		demo = assets.New(assets.Options{})
	}
	return &sprites{set: demo.Tileset(art.SetName), icons: make(map[int32]*ebiten.Image)}
}

func (s *sprites) cut(p *tile.Picture, part image.Rectangle) *ebiten.Image {
	if s.sheet == nil {
		s.sheet = ebiten.NewImageFromImage(p.Sheet)
	}
	return s.sheet.SubImage(part).(*ebiten.Image)
}

// drawIcon draws a tile in the middle of a box, at the largest whole scale that fits.
func (s *sprites) drawIcon(c *ui.Canvas, t worlditem.Tile, box ui.Rect) {
	icon := s.icons[t.Index]
	if icon == nil {
		p, err := s.set.Picture(t.Index)
		if err != nil {
			return
		}
		icon = s.cut(&p, opaqueBounds(p.Sheet, p.Rect))
		s.icons[t.Index] = icon
	}
	room, size := c.Pixels(box), icon.Bounds().Size()
	scale := min(max(min(room.Dx()/max(size.X, 1), room.Dy()/max(size.Y, 1)), 1), int(math.Round(3*c.Scale)))
	at := room.Min.Add(room.Size().Sub(size.Mul(scale)).Div(2))
	var op ebiten.DrawImageOptions
	op.GeoM.Scale(float64(scale), float64(scale))
	op.GeoM.Translate(float64(at.X), float64(at.Y))
	c.Image.DrawImage(icon, &op)
}

// opaqueBounds returns the box around the opaque pixels of part of a sheet, which leaves out shadows.
func opaqueBounds(sheet image.Image, part image.Rectangle) (box image.Rectangle) {
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for x := part.Min.X; x < part.Max.X; x++ {
			if _, _, _, alpha := sheet.At(x, y).RGBA(); alpha > math.MaxUint16/2 {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}

// drawPin marks a player, where the avatar would be too small to see.
func (s *sprites) drawPin(c *ui.Canvas, at ui.Vec, clr color.NRGBA) {
	c.Chip(ui.Square(at, 15), ui.Ink)
	c.Chip(ui.Square(at, 13), clr)
	s.drawIcon(c, art.Hero.Tile(0), ui.Square(at, 13))
}
