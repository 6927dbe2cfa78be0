package ground

import (
	"math"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/worlditem"
)

// Band names a run of tile layers with no sprite between them, by the highest
// sprite layer beneath it. Tiles lie under the sprites of their own Order.
type Band int64

const lowestBand Band = math.MinInt64

// bands knows the layers of the tiles and sprites seen so far. Both lists are sorted.
type bands struct{ tiles, sprites []int32 }

func (b *bands) of(order int32) Band {
	if i, _ := slices.BinarySearch(b.sprites, order); i > 0 {
		return Band(b.sprites[i-1])
	}
	return lowestBand
}

func (b *bands) addLayer(order int32) {
	if i, found := slices.BinarySearch(b.tiles, order); !found {
		b.tiles = slices.Insert(b.tiles, i, order)
	}
}

// addSprites reports whether sprites on a layer move any tiles to another band.
func (b *bands) addSprites(layer int32) bool {
	i, found := slices.BinarySearch(b.sprites, layer)
	if found {
		return false
	}
	b.sprites = slices.Insert(b.sprites, i, layer)
	return slices.ContainsFunc(b.tiles, func(order int32) bool { return b.of(order) == Band(layer) })
}

// Split makes room between the tile layers for sprites on a layer. Call it before Paint.
func (c *Cache) Split(layer int32) {
	if c.bands.addSprites(layer) {
		for _, known := range c.chunks {
			c.invalidate(known.extent)
		}
	}
}

// Bands appends those in view, lowest first.
func (c *Cache) Bands(list []Band) []Band {
	for _, p := range c.shown {
		for band := range p.images {
			if i, found := slices.BinarySearch(list, band); !found {
				list = slices.Insert(list, i, band)
			}
		}
	}
	return list
}

// Draw draws one band of the pages in view, through m.
func (c *Cache) Draw(dst *ebiten.Image, band Band, m f64.Aff3) {
	// The inset keeps a page's edge from blending with the nothing beyond it.
	filter, inset := ebiten.FilterNearest, 1.0/256
	if geom.Zoom(m)*c.span() < 0.999*side {
		filter, inset = ebiten.FilterLinear, 0.5
	}
	c.batch.Begin(dst, filter, ebiten.BlendSourceOver)
	for _, p := range c.shown {
		if img := p.images[band]; img != nil {
			c.batch.Quad(img.Image, worlditem.XYWH(0, 0, side, side).Grow(-inset), p.box, m, paint.White)
		}
	}
	c.batch.Flush()
}
