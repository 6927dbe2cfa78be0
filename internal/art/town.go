package art

import (
	"math"
	"time"
)

// FenceSpan is the length of a piece of Fence or FenceSide, which stands at its middle.
const FenceSpan = 16

var cloths = [...]ramp{red, teal, gold, blue, plum}

var townDesigns = map[Sprite]design{
	Fountain: {box: stand(60, 46, 8), solid: stand(48, 22, 2), frames: 4, pace: 150 * time.Millisecond, paint: paintFountain},
	Stall:    {box: stand(52, 48, 5), solid: stand(44, 14, 0), variants: len(cloths), paint: paintStall},
	Bunting:  {box: stand(96, 36, 0), layer: LayerAbove, paint: paintBunting},
	Banner:   {box: stand(28, 44, 3), variants: len(cloths), frames: 4, pace: 190 * time.Millisecond, paint: paintBanner},
	Lamp: {box: stand(14, 38, 3), paint: func(c *canvas, _, _ int) {
		c.rect(-1, -26, 2, 26, stone[0])
		c.stamp(0, 1, ".sa. .sa. ssaa", nil)
		c.stamp(0, -26, "..aa.. .ssaa. ssaaaa .LWLY. .LWLY. .LLYY. .aaaa.", nil)
		c.finish(4)
	}},
	Bench: {box: stand(28, 17, 4), solid: stand(22, 6, 0), paint: func(c *canvas, _, _ int) {
		c.rect(-10, -14, 2, 15, wood[0])
		c.rect(8, -14, 2, 15, wood[0])
		c.block(-12, -14, 24, 4, wood)
		c.block(-12, -8, 24, 5, wood)
		c.outline()
		c.shadow(0, 0, 13, 3)
	}},
	Barrel: {box: stand(16, 17, 4), solid: stand(10, 6, 1), paint: func(c *canvas, _, _ int) {
		c.stamp(0, 1, `..MMMMMM.. .MnnnnnnM. .MnNNNNnM. .NMMMMMMn. SSsssssaaa MMNMNNnNnn MMNMNNnNnn
			MMNMNNnNnn MMNMNNnNnn SSsssssaaa .MNMNNnNn. ..NNNnnn..`, nil)
		c.finish(7)
	}},
	Crate: {box: stand(18, 18, 4), solid: stand(12, 7, 1), variants: 3, paint: func(c *canvas, v, _ int) {
		c.block(-6, -13, 12, 5, wood)
		c.masonry(-6, -8, 12, 9, 24, 3, wood)
		paintProduce(c, -5, -13, v)
		c.finish(8)
	}},
	Well: {box: stand(32, 40, 6), solid: stand(22, 11, 2), paint: paintWell},
	Fence: {box: stand(FenceSpan+4, 14, 3), solid: stand(FenceSpan+2, 3, 1), paint: func(c *canvas, _, _ int) {
		c.block(-8, -9, 16, 2, wood)
		c.block(-8, -5, 16, 2, wood)
		c.block(-9, -12, 3, 13, wood)
		c.block(7, -12, 3, 13, wood)
		each(-8, 1, 18, 2, c.shade)
	}},
	FenceSide: {box: stand(8, 21, 10), solid: stand(4, FenceSpan/2, FenceSpan/2), paint: func(c *canvas, _, _ int) {
		c.block(-1, -20, 3, 13, wood)
		c.rect(-1, -16, 2, 16, wood[1])
		c.block(-1, -4, 3, 13, wood)
		each(2, -8, 2, 17, c.shade)
	}},
	Crop: {box: plantBox, variants: 3, paint: func(c *canvas, v, _ int) {
		c.stamp(0, 1, [...]string{
			"..gGGg.. .gGCCGg. gGGCGGGg ggGGGGgg .gggggg.",
			"....gg... .OOogooo. OOoOOooro OOoOOooro OooOoorro .oorrorr.",
			".L...L... LY..LY.L. YL..YLLY. LY.LLYYL. .y.YLy.Y. .y.LYy.y. .y..yy.y. ..y.y.y.. ..yyyyy..",
		}[v], nil)
		c.finish(5)
	}},
	Scarecrow: {box: stand(20, 26, 3), paint: func(c *canvas, _, _ int) {
		c.rect(-1, -10, 2, 11, wood[1])
		c.stamp(0, -7, `......YYYy...... ......rrrr...... ....YYYYYyyy.... ......CCCc...... ......kCkc...... ......CCcc......
			YnbbbbBrrbbbbbnY Y.bbbbBBbbbbbb.Y .....bBBbbb..... .....bBoobb..... .....bBoobb..... .....Y.YY.Y.....`, nil)
		c.finish(5)
	}},
	Haystack: {box: stand(28, 22, 5), solid: stand(20, 8, 1), paint: func(c *canvas, _, _ int) {
		c.ball(0, -5, 11, 7, straw, 0, .5)
		c.ball(0, -11, 8, 8, straw, .15, .5)
		c.finish(13)
	}},
	Planter: {box: stand(22, 17, 4), solid: stand(16, 5, 1), variants: len(petalTone), paint: func(c *canvas, v, _ int) {
		c.ball(0, -8, 8, 5, leaf, 0, .6)
		c.block(-8, -5, 16, 6, russet)
		for _, at := range [...][2]int{{-5, -7}, {-1, -10}, {4, -8}} {
			c.stamp(at[0], at[1], ".x. xOx .x.", legend{'x': petalTone[v]})
		}
		c.finish(10)
	}},
}

// paintProduce heaps fruit in a tray 10 wide.
func paintProduce(c *canvas, x, y, variant int) {
	r := [...]ramp{red, leaf, gold, plum, russet}[variant%5]
	c.stamp(x+5, y+4, ".32.32.32. 3213213210 2132132132 1021021021", legend{'0': r[0], '1': r[1], '2': r[2], '3': r[3]})
}

func paintFountain(c *canvas, _, frame int) {
	c.oval(0, -8, 26, 13, stone[1])
	each(-26, -12, 52, 18, func(x, y int) {
		if (x+26)%7 == 0 {
			c.darken(x, y, 1, 1, .25)
		}
	})
	c.oval(0, -13, 26, 13, stone[3])
	c.oval(0, -13, 22, 10, stone[0])
	within(0, -12, 21.5, 9, func(x, y int, u, v float64) {
		c.dot(x, y, sea[1])
		if ring := math.Hypot(u, v)*2.5 - float64(frame)/4 + 1; math.Mod(ring, 1) < .22 && (x+y)%5 != 0 {
			c.dot(x, y, sea[2])
		}
	})
	c.ball(0, -13, 6, 3.5, stone, 0, 0)
	c.block(-2, -28, 5, 15, stone)
	c.ball(0, -27, 10, 5, stone, 0, 0)
	c.oval(0, -29, 10, 3.5, stone[3])
	c.oval(0, -29, 7.5, 2.2, sea[2])
	c.block(-1, -36, 3, 8, stone)
	c.outline()
	c.shadow(1, -5, 28, 13)
	for step := range 40 {
		t := float64(step) / 39
		tone := sea[2+min((step/3+4-frame)%4, 1)]
		for _, side := range [...]float64{-1, 1} {
			c.dot(int(side*13*math.Sqrt(t)), int(-38-26*t+52*t*t), tone)
		}
	}
}

func paintStall(c *canvas, variant, _ int) {
	c.block(-22, -36, 3, 36, wood)
	c.block(19, -36, 3, 36, wood)
	c.masonry(-22, -9, 44, 10, 6, 10, wood)
	c.block(-23, -15, 46, 7, wood)
	for i := range 3 {
		paintProduce(c, -18+13*i, -15, variant+i)
	}
	each(-24, -46, 48, 18, func(x, y int) {
		cloth := cloths[variant]
		if (x+24)/6%2 == 1 {
			cloth = cream
		}
		switch inStripe := (x + 24) % 6; {
		case abs(2*x+1)/2 > 20+(y+46)/3, y == -29 && (inStripe == 0 || inStripe == 5):
		case y > -34:
			c.dot(x, y, cloth[1])
		default:
			c.dot(x, y, cloth[2].toward(cloth[3], float64(-34-y)/20))
		}
	})
	c.outline()
	each(-22, -20, 47, 24, c.shade)
}

func paintBunting(c *canvas, _, _ int) {
	sag := func(x int) int { return -23 - x*x/290 }
	for x := -47; x < 47; x++ {
		c.dot(x, sag(x), wood[0])
	}
	for i := range 11 {
		x := i*8 - 40
		cloth := cloths[i%len(cloths)]
		c.stamp(x, sag(x)+6, "33322 32222 .322. .221. ..1..", legend{'1': cloth[1], '2': cloth[2], '3': cloth[3]})
	}
}

func paintBanner(c *canvas, variant, frame int) {
	c.block(-1, -39, 2, 40, wood)
	c.stamp(0, -39, "LY Yy", nil)
	for x := 1; x < 13; x++ {
		wave := math.Sin(float64(x)*.6 - float64(frame)*math.Pi/2)
		top := -37 + x/3 + int(math.Round(wave*float64(x)/10))
		c.rect(x, top, 1, 10-x*2/3, cloths[variant].at(.62+.2*wave))
	}
	c.finish(4)
}

func paintWell(c *canvas, _, _ int) {
	c.oval(0, -3, 11, 6, stone[1])
	c.masonry(-11, -9, 22, 8, 6, 3, stone)
	c.oval(0, -10, 11, 5, stone[3])
	c.oval(0, -10, 8, 3, blue[0])
	c.block(-11, -28, 2, 19, wood)
	c.block(9, -28, 2, 19, wood)
	c.rect(0, -26, 1, 7, cream[1])
	c.block(-2, -20, 5, 4, wood)
	c.masonry(-14, -37, 28, 11, 6, 4, red)
	c.finish(14)
}
