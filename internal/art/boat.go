package art

var boatDesigns = map[Sprite]design{
	Boat: {box: stand(44, 12, 12), layer: LayerFlat, paint: func(c *canvas, _, _ int) {
		c.oval(0, 2, 20, 8, wood[0])
		c.oval(0, 0, 20, 8, wood[3])
		c.oval(0, 0, 17, 6, wood[1])
		c.block(-10, -5, 4, 10, wood)
		c.block(6, -5, 4, 10, wood)
		c.outline()
	}},
	Foam: {box: stand(8, 3, 3), layer: LayerFloor, paint: func(c *canvas, _, _ int) {
		c.stamp(0, 2, ".wWWw. W....W .wWWw.", nil)
	}},
}
