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
	tilePixels = 128
	// maxTiles is how many are kept before those out of view are dropped.
	maxTiles = 256
)

// overview is the demo land as seen from far above, whether loaded or not. A
// goroutine paints its square tiles as they are asked for.
type overview struct {
	tiles   map[tileKey]*overviewTile
	wanted  chan tileKey
	painted chan paintedTile
}

// tileKey places a tile whose pixels are each grain units wide.
type tileKey struct{ x, y, grain float64 }

type overviewTile struct {
	image *ebiten.Image // nil while it is being painted
	used  int64         // the tick at which it was last drawn
}

type paintedTile struct {
	key    tileKey
	pixels *image.NRGBA
}

func newOverview(ctx context.Context, demo *assets.Demo) *overview {
	const queue = 16
	c := &overview{make(map[tileKey]*overviewTile), make(chan tileKey, queue), make(chan paintedTile, queue)}
	go func() {
		for {
			select {
			case key := <-c.wanted:
				select {
				case c.painted <- paintedTile{key, paintTile(demo, key)}:
				case <-ctx.Done():
				}
			case <-ctx.Done():
				return
			}
		}
	}()
	return c
}

func paintTile(demo *assets.Demo, key tileKey) *image.NRGBA {
	pixels := image.NewNRGBA(image.Rect(0, 0, tilePixels, tilePixels))
	for y := range tilePixels {
		for x := range tilePixels {
			pixels.SetNRGBA(x, y, demo.MapColor(key.x+(float64(x)+.5)*key.grain, key.y+(float64(y)+.5)*key.grain))
		}
	}
	return pixels
}

// draw shows the tiles that are ready, tinted, and asks for the others.
func (c *overview) draw(canvas *ui.Canvas, cam camera, grain float64, tint ebiten.ColorScale) {
	c.collect()
	area, side := cam.area(), grain*tilePixels
	for y := math.Floor(area.Min.Y/side) * side; y < area.Max.Y; y += side {
		for x := math.Floor(area.Min.X/side) * side; x < area.Max.X; x += side {
			picture := c.tile(tileKey{x, y, grain})
			if picture == nil {
				continue
			}
			box := canvas.Pixels(cam.boxOf(world.Rect{Min: world.Vec{X: x, Y: y}, Max: world.Vec{X: x + side, Y: y + side}}))
			op := ebiten.DrawImageOptions{ColorScale: tint}
			op.GeoM.Scale(float64(box.Dx())/tilePixels, float64(box.Dy())/tilePixels)
			op.GeoM.Translate(float64(box.Min.X), float64(box.Min.Y))
			canvas.Image.DrawImage(picture, &op)
		}
	}
}

func (c *overview) tile(key tileKey) *ebiten.Image {
	if s := c.tiles[key]; s != nil {
		s.used = ebiten.Tick()
		return s.image
	}
	select {
	case c.wanted <- key:
		c.tiles[key] = &overviewTile{}
	default:
	}
	return nil
}

func (c *overview) collect() {
	for len(c.painted) > 0 {
		p := <-c.painted
		c.tiles[p.key].image = ebiten.NewImageFromImage(p.pixels)
	}
	if len(c.tiles) > maxTiles {
		maps.DeleteFunc(c.tiles, func(_ tileKey, s *overviewTile) bool {
			stale := s.image != nil && ebiten.Tick()-s.used > ebiten.DefaultTPS
			if stale {
				s.image.Deallocate()
			}
			return stale
		})
	}
}
