package art

import (
	"image"
	"image/color"
	"math"
	"time"

	"github.com/hinterland/hinterland/internal/art/noise"
	"github.com/hinterland/hinterland/worlditem"
)

// Ground is what covers the land at a corner of the tile grid. A tile is
// filled with the lowest of its four corners, and the others are laid over it.
type Ground uint8

// The grounds, lowest first.
const (
	Deep Ground = iota
	Water
	Sand
	Meadow
	Woods
	Autumn
	Heath
	Snow
	Soil
	Road
	Cobble
	BridgeEast  // crossed from west to east
	BridgeSouth // crossed from north to south
)

// Corners is a set of a tile's corners: 1 top left, 2 top right, 4 bottom left, 8 bottom right.
type Corners uint8

const (
	fillVariants = 16
	edgeVariants = 2
	// deckShapes counts the ways for four corners to be deck, road or neither.
	deckShapes = 3 * 3 * 3 * 3
)

// surface is how a ground looks: its tones, and how far its edge frays.
type surface struct {
	dark, base, light rgb
	fray              float64
}

var surfaces = [...]surface{
	Deep:        {0x3674a8, 0x3a7db0, 0x4489ba, 0},
	Water:       {0x4597c0, 0x4a9fc4, 0x5cb0d0, .5},
	Sand:        {0xd8bd84, 0xead59c, 0xf5e6b8, .1},
	Meadow:      {0x6aa84f, 0x82bd58, 0x9dd068, .4},
	Woods:       {0x4c8c48, 0x5fa04e, 0x74b356, .9},
	Autumn:      {0x9a9440, 0xb2ab4c, 0xcdb95a, .9},
	Heath:       {0x6c8f6c, 0x83a578, 0x9cb888, .9},
	Snow:        {0xcfdcec, 0xe9f0f7, 0xffffff, .5},
	Soil:        {0x6d4934, 0x865c3e, 0x9a6e49, .1},
	Road:        {0xb68f5e, 0xcfaa72, 0xdfbf88, .3},
	Cobble:      {0xa2978c, 0xbdb3a3, 0xd0c7b6, .12},
	BridgeEast:  {base: wood[2]},
	BridgeSouth: {base: wood[2]},
}

var tileBox = image.Rect(0, 0, TileSize, TileSize)

var groundDesigns = map[Sprite]design{
	groundFill: {box: tileBox, variants: int(BridgeEast) * fillVariants, paint: func(c *canvas, v, _ int) {
		paintFill(c, Ground(v/fillVariants), v%fillVariants)
	}},
	groundEdge: {box: tileBox, variants: int(BridgeEast) * 16 * edgeVariants, paint: func(c *canvas, v, _ int) {
		paintEdge(c, Ground(v/edgeVariants/16), Corners(v/edgeVariants%16))
	}},
	bridge: {box: tileBox, variants: 2 * deckShapes, paint: paintBridge},
	Ripple: {box: tileBox, variants: 6, frames: 6, pace: 260 * time.Millisecond, paint: paintRipple},
}

// Wet reports whether g is water.
func (g Ground) Wet() bool { return g <= Water }

// Color returns the ground's main colour.
func (g Ground) Color() color.NRGBA { return surfaces[g].base.nrgba(255) }

// Fill returns a whole tile of g, which must be below the bridges. Any number picks a variant.
func (g Ground) Fill(pick uint8) worlditem.Tile {
	return groundFill.picture(int(g)*fillVariants + int(pick%fillVariants))
}

// Edge returns a tile of g that covers only some corners.
func (g Ground) Edge(covered Corners, pick uint8) worlditem.Tile {
	return groundEdge.picture((int(g)*16+int(covered))*edgeVariants + int(pick%edgeVariants))
}

// Deck returns a tile of bridge g that covers some corners, railed except towards the road.
func (g Ground) Deck(covered, road Corners) worlditem.Tile {
	shape := 0
	for i := 3; i >= 0; i-- {
		shape = shape*3 + int(covered>>i&1) + 2*int((road&^covered)>>i&1)
	}
	return bridge.picture(int(g-BridgeEast)*deckShapes + shape)
}

// Cover says how much of a point of a tile the corners claim, from 0 to 1. An
// edge is drawn where it passes one half. The point is in fractions of the tile.
func (s Corners) Cover(u, v float64) float64 {
	u, v = noise.Lerp(u, noise.Ease(u), .6), noise.Lerp(v, noise.Ease(v), .6)
	bit := func(i int) float64 { return float64(s >> i & 1) }
	return noise.Lerp(noise.Lerp(bit(0), bit(1), u), noise.Lerp(bit(2), bit(3), u), v)
}

func (s Corners) coverPixel(x, y int) float64 {
	return s.Cover((float64(x)+.5)/TileSize, (float64(y)+.5)/TileSize)
}

func paintFill(c *canvas, g Ground, variant int) {
	s := surfaces[g]
	c.rect(0, 0, TileSize, TileSize, s.base)
	switch g {
	case Cobble:
		paintCobbles(c, s)
	case Soil:
		for y := 2; y < TileSize; y += 4 {
			c.rect(0, y, TileSize, 1, s.dark)
			c.rect(c.rng.N(8), y+1, 8, 1, s.light)
		}
	default:
		for range variant % 4 {
			paintMark(c, g, c.rng.Between(1, 11), c.rng.Between(2, 13))
		}
	}
}

// paintMark paints a wavelet, a tuft or a pebble.
func paintMark(c *canvas, g Ground, x, y int) {
	s := surfaces[g]
	tone := noise.Pick(&c.rng, s.dark, s.light)
	switch g {
	case Deep, Water, Snow:
		c.rect(x, y, c.rng.Between(2, 4), 1, tone)
	case Sand, Road:
		c.rect(x, y, c.rng.Between(1, 2), 1, s.dark)
		c.dot(x, y-1, s.light)
	default:
		c.stamp(x+2, y+1, noise.Pick(&c.rng, "x.x .x.", "x..x .x.x", "x. .x", "..x x.x x.."), legend{'x': tone})
	}
}

func paintCobbles(c *canvas, s surface) {
	mortar := s.base.toward(s.dark, .7)
	c.rect(0, 0, TileSize, TileSize, mortar)
	for row := range 4 {
		for x := -row % 2 * 4; x < TileSize; x += 8 {
			tone := s.base
			if x >= 0 && x+8 <= TileSize { // a stone that two tiles share must match itself
				tone = tone.toward(noise.Pick(&c.rng, s.dark, s.light, s.light, 0xcdb597), c.rng.Float()*.6)
			}
			c.rect(x, row*4, 7, 3, tone)
			c.rect(x+1, row*4, 4, 1, tone.toward(s.light, .6))
			c.dot(x+6, row*4+2, mortar)
		}
	}
}

func paintEdge(c *canvas, g Ground, covered Corners) {
	s := surfaces[g]
	paintFill(c, g, 1)
	c.all(func(x, y int) {
		speck := c.rng.At(int64(x/2), int64(y/2))
		cover := covered.coverPixel(x, y)
		// Fraying dies out where the cover is whole or nothing, so tiles meet.
		cover += s.fray * (speck.Float() - .5) * math.Min(1, 5*cover*(1-cover))
		switch {
		case g == Sand:
			paintShore(c, x, y, cover)
		case cover < .5:
			c.img.SetNRGBA(x, y, color.NRGBA{})
		case cover < .62 && s.fray < .6 && g != Water:
			c.dot(x, y, s.base.toward(s.dark, .8))
		}
	})
}

// paintShore goes from dry sand through wet sand and foam to clear shallows.
func paintShore(c *canvas, x, y int, cover float64) {
	switch {
	case cover < .06:
		c.img.SetNRGBA(x, y, color.NRGBA{})
	case cover < .29:
		c.img.SetNRGBA(x, y, rgb(0x8fdcd8).nrgba(130))
	case cover < .39:
		c.dot(x, y, sea[3])
	case cover < .56:
		c.dot(x, y, surfaces[Sand].dark)
	}
}

func paintBridge(c *canvas, variant, _ int) {
	var deck, way Corners
	for i, shape := 0, variant%deckShapes; i < 4; i, shape = i+1, shape/3 {
		deck |= Corners(shape%3&1) << i
		way |= Corners(min(shape%3, 1)) << i
	}
	c.all(func(x, y int) {
		along := x
		if variant >= deckShapes {
			along = y
		}
		side := way.coverPixel(x, y)
		switch {
		case deck.coverPixel(x, y) < .22 || side < .4:
			if deck.coverPixel(x, max(y-4, 0)) > .4 {
				c.shade(x, y)
			}
		case side < .48 || side > .66 && side < .74:
			c.dot(x, y, wood[0])
		case side <= .66 && along%8 < 2:
			c.dot(x, y, cream[1])
		case side <= .66, along%4 == 3:
			c.dot(x, y, wood[1])
		default:
			c.dot(x, y, wood[2].toward(wood[3], .3+.4*float64(along/4%2)))
		}
	})
}

func paintRipple(c *canvas, variant, frame int) {
	x, y := c.rng.Between(4, 9), c.rng.Between(3, 12)
	phase := (variant + frame) % 6
	c.stamp(x+phase/2, y, [...]string{".", "xx", ".xXx. x...x", ".xXXx. x....x", "x..x", "."}[phase], legend{'x': sea[2], 'X': sea[3]})
}
