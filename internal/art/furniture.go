package art

import (
	"math"
	"time"
)

// ChestOpen is the variant of Chest with its lid up.
const ChestOpen = 1

var furnitureDesigns = map[Sprite]design{
	Bed: {box: stand(22, 34, 3), solid: stand(18, 28, 0), variants: len(cloths), paint: paintBed},
	// A table stands at its far edge, so that what lies on it is drawn later.
	Table: {box: stand(28, 4, 19), solid: stand(24, 0, 15), variants: len(cloths), paint: func(c *canvas, v, _ int) {
		c.rect(-11, 10, 2, 6, wood[0])
		c.rect(9, 10, 2, 6, wood[0])
		c.block(-12, -2, 24, 14, wood)
		c.rect(-8, -2, 16, 15, cream[3])
		each(-8, -2, 16, 15, func(x, y int) { c.glaze(x, y, cloths[v][2], float64((x+8)/2%2+(y+2)/2%2)*.28) })
		c.outline()
		each(-11, 12, 24, 6, c.shade)
	}},
	Stool: {box: stand(12, 10, 3), paint: func(c *canvas, _, _ int) {
		c.stamp(0, 1, ".MMMMM. MMMMMNN NMNNNNn .nnnnn. .n...d. .n...d.", nil)
		c.finish(5)
	}},
	Shelf:  {box: stand(22, 28, 3), solid: stand(18, 8, 0), variants: 3, paint: paintShelf},
	Hearth: {box: stand(26, 30, 4), solid: stand(22, 8, 1), frames: 4, pace: 140 * time.Millisecond, paint: paintHearth},
	Rug: {box: stand(36, 12, 12), layer: LayerFlat, variants: len(cloths), paint: func(c *canvas, v, _ int) {
		r := cloths[v]
		within(0, 0, 17, 11, func(x, y int, u, w float64) {
			c.dot(x, y, [...]rgb{cream[2], r[2], r[1], r[2], cream[2], r[1], r[1]}[int(math.Hypot(u, w)*6)])
		})
	}},
	PotPlant: {box: stand(14, 20, 3), paint: func(c *canvas, _, _ int) {
		c.stamp(0, 1, "...G..G.. .G.gGGg.. GgG.gg.GG ..gGgGGg. .GGgggg.. Gg..g.gG. ....g.... .OOooorr. ..Ooorr.. ..Ooorr.. ...orr...", nil)
		c.finish(5)
	}},
	Chest: {box: stand(20, 20, 4), solid: stand(14, 7, 1), variants: 2, paint: func(c *canvas, v, _ int) {
		lid := `.MYMMMMMMMMYN. MMYNNNNNNNNyNn NNYNNNNNNNNynn NNYNNNNNNNNynn ddydddLYdddydd`
		if v == ChestOpen {
			lid = `.MYMMMMMMMMYN. MnnnnnnnnnnnnN MnddddddddddnN MnddddddddddnN NkkkkkkkkkkkkN NkkkkkkkkkkkkN MMYMMMMMMMMYMN`
		}
		c.stamp(0, 1, lid+` NNYNNNYyNNNynn NNYNNNykNNNynn NNYNNNNNNNNynn nnynnnnnnnnydd`, nil)
		c.finish(9)
	}},
}

func paintBed(c *canvas, variant, _ int) {
	c.block(-9, -32, 18, 8, wood)
	c.rect(-8, -26, 16, 22, cream[2])
	c.block(-6, -26, 12, 6, ramp{0, snow[1], white, white})
	c.block(-9, -18, 18, 15, cloths[variant])
	c.rect(-9, -18, 18, 3, cream[3])
	for i := range 6 {
		c.stamp(-5+i%3*5, -10+i/3*5, ".x. x.x .x.", legend{'x': cloths[variant][3]})
	}
	c.block(-9, -4, 18, 5, wood)
	c.outline()
}

func paintShelf(c *canvas, _, _ int) {
	c.block(-9, -26, 18, 27, wood)
	for y := -23; y < -4; y += 8 {
		c.rect(-7, y, 14, 6, wood[0])
		for x := -7; x < 7; x += 2 {
			gap := c.rng.N(3)
			if !c.rng.Chance(.15) {
				c.rect(x, y+gap, 2, 6-gap, cloths[c.rng.N(len(cloths))][2+c.rng.N(2)])
			}
		}
	}
	c.outline()
}

func paintHearth(c *canvas, _, frame int) {
	c.masonry(-7, -29, 14, 12, 5, 3, stone)
	c.masonry(-11, -17, 22, 17, 6, 3, stone)
	c.block(-12, -19, 24, 3, wood)
	c.oval(0, -8, 7, 5, ink)
	c.rect(-7, -8, 14, 8, ink)
	c.block(-11, -1, 22, 3, stone)
	c.outline()
	paintFire(c, 0, -2, frame)
	c.rect(-5, -2, 10, 1, wood[1])
}
