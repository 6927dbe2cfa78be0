package art

import (
	"image"

	"github.com/hinterland/hinterland/internal/art/noise"
)

// ruinDesigns are what a fire leaves.
var ruinDesigns = map[Sprite]design{
	Ruin: {box: stand(96, 64, 4), solid: image.Rect(-40, -44, 40, 0), variants: 3, paint: paintRuin},
	Ash: {box: tileBox, variants: 2 * AshVariants, paint: func(c *canvas, variant, _ int) {
		each(0, 0, TileSize, TileSize, func(x, y int) {
			if thin := variant >= AshVariants; !thin || c.rng.N(3) > 0 {
				c.glaze(x, y, ink, .45+.15*c.rng.Float()-.25*float64(variant/AshVariants))
			}
		})
		c.dot(c.rng.N(TileSize), c.rng.N(TileSize), stone[2])
	}},
}

// AshVariants is how many variants of Ash lie thick. As many after those lie thin.
const AshVariants = 4

func paintRuin(c *canvas, _, _ int) {
	const half = 40
	char := wood[0].toward(ink, .6)
	c.rect(-half, -46, 2*half, 44, char)
	for range 26 {
		x, y := c.rng.Between(4-half, half-16), c.rng.Between(-42, -10)
		c.rect(x, y, c.rng.Between(3, 12), 2, noise.Pick(&c.rng, wood[0], ink, stone[0]))
	}
	for range 9 {
		c.dot(c.rng.Between(6-half, half-6), c.rng.Between(-38, -12), noise.Pick(&c.rng, gold[2], red[2]))
	}
	for x := -half; x < half; x += 8 {
		back, front := c.rng.Between(4, 15), c.rng.Between(5, 14)
		c.masonry(x, -44-back, 8, back, 8, 4, stone)
		c.darken(x, -44-back, 8, back, .5)
		if x < -8 || x >= 8 { // the door was between
			c.masonry(x, -front, 8, front, 8, 4, stone)
			c.darken(x, -front, 8, front, .35)
		}
	}
	for _, x := range [...]int{-half, -12, 9, half - 3} {
		height := c.rng.Between(20, 34)
		c.rect(x, -height, 3, height, char)
		c.rect(x, -height, 1, height, wood[0])
	}
	c.outline()
}
