package art

// caravanDesigns are what travels the roads, what it brings, and what grows meanwhile.
var caravanDesigns = map[Sprite]design{
	Wagon: {box: stand(56, 30, 4), variants: 2, frames: 2, paint: paintWagon},
	Spice: thing("...OO... ..OooO.. .oOoooo. NMMMMMMn NMMrrMNn NMMrrMNn .NNNNnn."),
	Silk:  thing(".PPPPPPp. PWPPPPpCp PPPPPPpCp pppppppp. .tTTTTTt. tTTTTTtCt .ttttttt."),
	Sprout: {box: plantBox, variants: SproutStages, paint: func(c *canvas, v, _ int) {
		c.stamp(0, 1, [...]string{"G.G .g.", ".G.G. G.g.G .ggg. ..g..", "..G.G.. G.gGg.G .GgggG. .gGggg. ..ggg.."}[v], nil)
		c.finish(3)
	}},
}

// SproutStages is how many variants of Sprout lead up to a ripe Crop.
const SproutStages = 3

// paintWagon paints an ox and a covered wagon that face right.
func paintWagon(c *canvas, variant, frame int) {
	stripe := [...]ramp{red, teal}[variant]
	within(-10, -14, 15, 13, func(x, y int, _, v float64) {
		cloth := cream
		if (x+40)/4%2 == 0 {
			cloth = stripe
		}
		if y < -12 {
			c.dot(x, y, cloth.at(.45-.55*v))
		}
	})
	c.block(-25, -13, 31, 7, wood)
	c.rect(6, -9, 8, 1, wood[1])
	for _, x := range [...]float64{-18, -2} {
		c.oval(x, -4, 4.5, 4.5, wood[0])
		c.oval(x, -4, 3.2, 3.2, wood[2])
		c.stamp(int(x), -1, [...]string{"..d.. ..d.. ddYdd ..d.. ..d..", "d...d .d.d. ..Y.. .d.d. d...d"}[frame], nil)
	}
	c.stamp(17, 0, `..........C..C.. ...........MM... .MMMMMMMMrMMkM.. nMMMMMMMMrMMMMi. nMMMMMMMMrNNNNi. .NMMMMMMMrN..... .NNNNNNNNN...... `+
		[...]string{".N.n....N.n..... .N.n....N.n..... .d.d....d.d.....", "N...n..n...N.... N...n..n...N.... d...d..d...d...."}[frame], nil)
	c.outline()
	c.shadow(-2, 0, 24, 3)
}
