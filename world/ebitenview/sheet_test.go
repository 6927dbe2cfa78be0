package ebitenview_test

import (
	"image"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/world/tile"
)

func TestASheetIsCutRowByRow(t *testing.T) {
	sheet := ebitenview.Sheet{Image: image.NewRGBA(image.Rect(100, 0, 130, 22)), Frame: image.Pt(8, 9), Margin: 1, Spacing: 2}
	p, err := sheet.Picture(4)
	require.NoError(t, err)
	assert.Equal(t, image.Rect(111, 12, 119, 21), p.Rect)

	_, err = sheet.Picture(6)
	assert.ErrorContains(t, err, "has 6 frames")
	for _, bad := range []ebitenview.Sheet{{}, {Image: sheet.Image, Frame: image.Pt(8, 0)}, {Image: sheet.Image, Frame: image.Pt(8, 8), Spacing: -8}} {
		_, err = bad.Picture(0)
		assert.Error(t, err)
	}
}

func TestAnimationsLoopOrStay(t *testing.T) {
	var loop, once []int32
	for at := time.Duration(-1); at < 5; at++ {
		loop = append(loop, ebitenview.Loop(time.Second, 7, 8, 9).At(at*time.Second))
		once = append(once, ebitenview.Once(time.Second, 7, 8, 9).At(at*time.Second))
	}
	assert.Equal(t, []int32{7, 7, 8, 9, 7, 8}, loop)
	assert.Equal(t, []int32{7, 7, 8, 9, 9, 9}, once)
	assert.Zero(t, ebitenview.Once(time.Second).At(0))
}

func TestTheGamesOwnSheetsAreDrawnAndAnimated(t *testing.T) {
	pixels := newPictures()[redTile].Sheet.(*image.RGBA)
	part := image.Rect(16, 0, 48, 16) // green, then blue
	for name, img := range map[string]image.Image{"decoded": pixels.SubImage(part), "uploaded": ebiten.NewImageFromImage(pixels).SubImage(part)} {
		t.Run(name, func(t *testing.T) {
			const blink = 100
			sheet := ebitenview.Sheet{Image: img, Frame: image.Pt(16, 16), Animations: map[int32]ebitenview.Animation{blink: ebitenview.Loop(time.Second/10, 1, 0)}}
			var warning error
			s := newStage(t, ebitenview.Options{Tilesets: map[string]tile.Set{"own": sheet}, Warn: func(err error) { warning = err }})
			for i, index := range []int32{0, blink, 2} {
				look := box(index, 0)
				look.Tile.Set = "own"
				s.spawn(float64(20*i), 0, look)
			}
			s.spawn(-20, 0, box(redTile, 0))
			s.draw()
			assert.ErrorContains(t, warning, `tileset "own": the sheet has 2 frames`)
			s.expect(-20, 0, red)
			s.expect(0, 0, green)
			s.expect(20, 0, blue)

			for range 7 {
				require.NoError(t, s.w.Update())
			}
			s.view.Close() // which must leave the game's image alone
			s.draw()
			s.expect(20, 0, green)
		})
	}
}
