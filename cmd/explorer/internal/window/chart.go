package window

import (
	"context"
	"image"
	"maps"
	"math"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/world"
)

const (
	sheetPixels = 128
	// maxSheets is how many are kept before those out of view are dropped.
	maxSheets = 256
)

// chart is the demo land as seen from far above, whether loaded or not. A
// goroutine paints its square sheets as they are asked for.
type chart struct {
	sheets  map[sheetKey]*sheet
	wanted  chan sheetKey
	painted chan paintedSheet
}

// sheetKey places a sheet whose pixels are each grain units wide.
type sheetKey struct{ x, y, grain float64 }

type sheet struct {
	image *ebiten.Image // nil while it is being painted
	used  int64         // the tick at which it was last drawn
}

type paintedSheet struct {
	key    sheetKey
	pixels *image.NRGBA
}

func newChart(ctx context.Context, demo *assets.Demo) *chart {
	const queue = 16
	c := &chart{make(map[sheetKey]*sheet), make(chan sheetKey, queue), make(chan paintedSheet, queue)}
	go func() {
		for {
			select {
			case key := <-c.wanted:
				select {
				case c.painted <- paintedSheet{key, paintSheet(demo, key)}:
				case <-ctx.Done():
				}
			case <-ctx.Done():
				return
			}
		}
	}()
	return c
}

func paintSheet(demo *assets.Demo, key sheetKey) *image.NRGBA {
	pixels := image.NewNRGBA(image.Rect(0, 0, sheetPixels, sheetPixels))
	for y := range sheetPixels {
		for x := range sheetPixels {
			pixels.SetNRGBA(x, y, demo.MapColor(key.x+(float64(x)+.5)*key.grain, key.y+(float64(y)+.5)*key.grain))
		}
	}
	return pixels
}

// draw shows the sheets that are ready, tinted, and asks for the others.
func (c *chart) draw(canvas *ui.Canvas, cam camera, grain float64, tint ebiten.ColorScale) {
	c.collect()
	area, side := cam.area(), grain*sheetPixels
	for y := math.Floor(area.Min.Y/side) * side; y < area.Max.Y; y += side {
		for x := math.Floor(area.Min.X/side) * side; x < area.Max.X; x += side {
			picture := c.sheet(sheetKey{x, y, grain})
			if picture == nil {
				continue
			}
			box := canvas.Pixels(cam.boxOf(world.Rect{Min: world.Vec{X: x, Y: y}, Max: world.Vec{X: x + side, Y: y + side}}))
			op := ebiten.DrawImageOptions{ColorScale: tint}
			op.GeoM.Scale(float64(box.Dx())/sheetPixels, float64(box.Dy())/sheetPixels)
			op.GeoM.Translate(float64(box.Min.X), float64(box.Min.Y))
			canvas.Image.DrawImage(picture, &op)
		}
	}
}

func (c *chart) sheet(key sheetKey) *ebiten.Image {
	if s := c.sheets[key]; s != nil {
		s.used = ebiten.Tick()
		return s.image
	}
	select {
	case c.wanted <- key:
		c.sheets[key] = &sheet{}
	default:
	}
	return nil
}

func (c *chart) collect() {
	for len(c.painted) > 0 {
		p := <-c.painted
		c.sheets[p.key].image = ebiten.NewImageFromImage(p.pixels)
	}
	if len(c.sheets) > maxSheets {
		maps.DeleteFunc(c.sheets, func(_ sheetKey, s *sheet) bool {
			stale := s.image != nil && ebiten.Tick()-s.used > ebiten.DefaultTPS
			if stale {
				s.image.Deallocate()
			}
			return stale
		})
	}
}
