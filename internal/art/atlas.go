package art

import (
	"cmp"
	"fmt"
	"image"
	"image/draw"
	"slices"

	"github.com/hinterland/hinterland/internal/art/noise"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	sheetWidth = 1024
	gutter     = 1 // keeps filtering from bleeding between pictures
)

// Atlas is every sprite painted on one sheet. It is a tile.Set.
type Atlas struct {
	pictures [spriteCount][]tile.Picture
}

// Paint paints a new Atlas.
func Paint() *Atlas {
	a := new(Atlas)
	sheet := image.NewRGBA(image.Rect(0, 0, sheetWidth, a.pack()))
	for s, pictures := range a.pictures {
		d := &designs[s]
		for n := range pictures {
			variant, frame := n/d.frames, n%d.frames
			c := canvas{image.NewNRGBA(d.box), noise.RNG(0).At(int64(s), int64(variant))}
			d.paint(&c, variant, frame)
			draw.Draw(sheet, pictures[n].Rect, c.img, d.box.Min, draw.Src)
			pictures[n].Sheet = sheet
			if d.pace > 0 && frame == 0 {
				pictures[n].Frames = animation(Sprite(s), n)
			}
		}
	}
	return a
}

// pack shelves the pictures, tallest first, and returns the sheet's height.
func (a *Atlas) pack() int {
	var order []Sprite
	for s := range spriteCount {
		order = append(order, s)
	}
	slices.SortStableFunc(order, func(s, t Sprite) int { return cmp.Compare(designs[t].box.Dy(), designs[s].box.Dy()) })
	var at image.Point
	bottom := 0
	for _, s := range order {
		d := &designs[s]
		size := d.box.Size()
		for range d.variants * d.frames {
			if at.X+size.X > sheetWidth {
				at = image.Pt(0, bottom+gutter)
			}
			a.pictures[s] = append(a.pictures[s], tile.Picture{Rect: image.Rectangle{Min: at, Max: at.Add(size)}})
			at.X += size.X + gutter
			bottom = max(bottom, at.Y+size.Y)
		}
	}
	return bottom
}

func animation(s Sprite, first int) []tile.Frame {
	frames := make([]tile.Frame, designs[s].frames)
	for i := range frames {
		frames[i] = tile.Frame{Index: s.picture(first + i).Index, Duration: designs[s].pace}
	}
	return frames
}

// Picture implements tile.Set.
func (a *Atlas) Picture(index int32) (tile.Picture, error) {
	s, n := Sprite(index>>pictureBits), int(index&(1<<pictureBits-1))
	if s < 0 || s >= spriteCount || n >= len(a.pictures[s]) {
		return tile.Picture{}, fmt.Errorf("tileset %q has no tile %d", SetName, index)
	}
	return a.pictures[s][n], nil
}

// Props implements tile.Set. These tiles have none.
func (a *Atlas) Props(int32) worlditem.Props { return nil }
