package art

// worksDesigns are the tiles that a player leaves.
var worksDesigns = map[Sprite]design{
	Wall: {box: tileBox, paint: func(c *canvas, _, _ int) {
		c.masonry(0, 5, TileSize, TileSize-5, 8, 4, stone)
		c.darken(0, 5, TileSize, TileSize-5, .2)
		c.block(0, 0, TileSize, 6, stone)
		c.darken(0, TileSize-2, TileSize, 2, .5)
		c.darken(0, 0, TileSize, 1, .6)
		c.darken(0, 0, 1, TileSize, .4)
		c.darken(TileSize-1, 0, 1, TileSize, .4)
	}},
	Pit: {box: tileBox, paint: func(c *canvas, _, _ int) {
		c.oval(8, 8.5, 7.5, 6.5, wood[2])
		c.oval(8, 8, 6, 5, wood[0].toward(ink, .5))
		c.oval(8, 10, 4.5, 3, wood[0])
	}},
}
