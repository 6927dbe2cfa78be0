package ebitenview

import (
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
)

// Sheet is an image cut into frames of one size, for Options.Tilesets. The frames
// are numbered from 0, row by row.
type Sheet struct {
	// Image may be an *ebiten.Image or a part of one, which is drawn without being copied.
	Image image.Image
	// Frame is the size of one frame in pixels. If it is zero, the whole image is frame 0.
	Frame image.Point
	// Margin is the pixels around all the frames, and Spacing those between two.
	Margin, Spacing int
	// Animations play in place of the tiles that have these indexes, by World.PlayTime.
	// An index may lie past the last frame, so as to hide none.
	Animations map[int32]Animation
}

// Picture implements tile.Set.
func (s Sheet) Picture(index int32) (tile.Picture, error) {
	frames := s.Animations[index]
	rect, err := s.cut(index)
	if err != nil && len(frames) > 0 {
		rect, err = s.cut(frames[0].Index)
	}
	return tile.Picture{Sheet: s.Image, Rect: rect, Frames: frames}, err
}

// Props implements tile.Set. A Sheet has none.
func (Sheet) Props(int32) world.Props { return nil }

func (s Sheet) cut(index int32) (image.Rectangle, error) {
	if s.Image == nil {
		return image.Rectangle{}, errors.New("the sheet has no image")
	}
	all, size := s.Image.Bounds().Inset(s.Margin), s.Frame
	if size == (image.Point{}) {
		size = all.Size()
	}
	if size.X <= 0 || size.Y <= 0 || s.Margin < 0 || s.Spacing < 0 {
		return image.Rectangle{}, fmt.Errorf("a sheet cannot have frames of %v, a margin of %d and a spacing of %d", size, s.Margin, s.Spacing)
	}
	step := size.Add(image.Pt(s.Spacing, s.Spacing))
	cols, rows := (all.Dx()+s.Spacing)/step.X, (all.Dy()+s.Spacing)/step.Y
	if index < 0 || int(index) >= cols*rows {
		return image.Rectangle{}, fmt.Errorf("the sheet has %d frames of %v, and so no frame %d", cols*rows, size, index)
	}
	corner := all.Min.Add(image.Pt(int(index)%cols*step.X, int(index)/cols*step.Y))
	return image.Rectangle{Min: corner, Max: corner.Add(size)}, nil
}

// Animation is some tiles of one tileset, shown in turn. It starts again after the
// last, and stays on a frame that has no Duration.
type Animation []tile.Frame

// Loop returns an Animation that shows each tile for the same time, for ever.
func Loop(each time.Duration, indexes ...int32) Animation {
	a := make(Animation, len(indexes))
	for i, index := range indexes {
		a[i] = tile.Frame{Index: index, Duration: each}
	}
	return a
}

// Once is Loop for an Animation that stays on its last tile.
func Once(each time.Duration, indexes ...int32) Animation {
	a := Loop(each, indexes...)
	if len(a) > 0 {
		a[len(a)-1].Duration = 0
	}
	return a
}

// At returns the index of the tile that shows some time after the start, for a
// Sprite's Look.Tile. That of an empty Animation is 0.
func (a Animation) At(elapsed time.Duration) int32 {
	var end time.Duration
	for _, f := range a {
		end += f.Duration
		if f.Duration <= 0 || elapsed < end {
			return f.Index
		}
	}
	if end <= 0 {
		return 0
	}
	return a.At(elapsed % end)
}
