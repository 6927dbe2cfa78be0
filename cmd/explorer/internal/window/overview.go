package window

import (
	"context"
	"image"
	"maps"
	"math"
	"sync/atomic"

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
	tiles  map[tileKey]*overviewTile
	wanted chan *overviewTile
}

// tileKey places a tile whose pixels are each grain units wide.
type tileKey struct{ x, y, grain float64 }

type overviewTile struct {
	key    tileKey
	pixels atomic.Pointer[image.NRGBA] // the painter's result, until it becomes the image
	image  *ebiten.Image
	used   int64 // the tick at which it was last in view
}

func newOverview(ctx context.Context, demo *assets.Demo) *overview {
	const queue = 16
	c := &overview{make(map[tileKey]*overviewTile), make(chan *overviewTile, queue)}
	go func() {
		for {
			select {
			case t := <-c.wanted:
				t.pixels.Store(paintTile(demo, t.key))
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
	c.evict()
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

// tile returns nil until the tile has been painted.
func (c *overview) tile(key tileKey) *ebiten.Image {
	t := c.tiles[key]
	if t == nil {
		t = &overviewTile{key: key}
		select {
		case c.wanted <- t:
			c.tiles[key] = t
		default:
		}
	}
	if pixels := t.pixels.Swap(nil); pixels != nil {
		t.image = ebiten.NewImageFromImage(pixels)
	}
	t.used = ebiten.Tick()
	return t.image
}

func (c *overview) evict() {
	if len(c.tiles) > maxTiles {
		maps.DeleteFunc(c.tiles, func(_ tileKey, t *overviewTile) bool {
			stale := ebiten.Tick()-t.used > ebiten.DefaultTPS
			if stale && t.image != nil {
				t.image.Deallocate()
			}
			return stale
		})
	}
}
