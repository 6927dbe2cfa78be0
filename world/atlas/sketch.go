package atlas

import (
	"image"
	"image/color"
	"sync"
	"sync/atomic"

	"github.com/hinterland/hinterland/world"
)

const (
	sketchSide = pageSide / 2
	// sketchBatch is how many pages are sketched before the next are chosen.
	sketchBatch = 8
)

// sketch is the game's guess at a page.
type sketch struct {
	space  string
	bounds world.Rect
	pixels atomic.Pointer[image.RGBA]
}

// image returns nil until it is made, or if s is nil.
func (s *sketch) image() *image.RGBA {
	if s == nil {
		return nil
	}
	return s.pixels.Load()
}

func (s *sketch) paint(guess func(world.Pos) color.NRGBA) {
	img, step := image.NewRGBA(image.Rect(0, 0, sketchSide, sketchSide)), s.bounds.Size().X/sketchSide
	for y := range sketchSide {
		for x := range sketchSide {
			at := world.Pos{Space: s.space, X: s.bounds.Min.X + (float64(x)+.5)*step, Y: s.bounds.Min.Y + (float64(y)+.5)*step}
			img.SetRGBA(x, y, premultiplied(guess(at)))
		}
	}
	s.pixels.Store(img)
}

// sketcher makes sketches on a goroutine that lasts only while it has some to make.
type sketcher struct {
	busy atomic.Bool
	done sync.WaitGroup
}

// start begins on the first few of the slow pages that have nothing to show, unless it is busy.
func (s *sketcher) start(pages []*page, guess func(world.Pos) color.NRGBA) {
	var batch []*sketch
	for i, busy := 0, s.busy.Load(); !busy && i < len(pages) && len(batch) < sketchBatch; i++ {
		if p := pages[i]; p.use != nil && p.image == nil && p.sketch == nil && p.scale.slow() {
			p.sketch = &sketch{space: p.key.space, bounds: p.bounds}
			batch = append(batch, p.sketch)
		}
	}
	if batch == nil {
		return
	}
	s.busy.Store(true)
	s.done.Go(func() {
		defer s.busy.Store(false)
		for _, next := range batch {
			next.paint(guess)
		}
	})
}
