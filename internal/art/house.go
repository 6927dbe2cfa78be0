package art

import (
	"image"
	"time"

	"github.com/hinterland/hinterland/worlditem"
)

// A House or Room variant is style*HouseSizes + size. The last style is snowed on.
const (
	HouseSizes  = 3
	HouseStyles = 7
)

// Heights above a house's threshold.
const (
	ridgeY    = 86
	eavesY    = 38
	backWallY = 66
	wallWidth = 4
	doorWidth = 16
)

// Plan is a house's layout, relative to its position: the middle of its threshold.
type Plan struct {
	Walls   worlditem.Rect // all that it stands on
	Floor   worlditem.Rect // the room
	Doorway worlditem.Rect // joins the floor to the street
	Chimney worlditem.Vec
}

func halfWidth(variant int) int { return 40 + 6*(variant%HouseSizes) }

// PlanOf returns the layout of a variant of House.
func PlanOf(variant int) Plan {
	half := halfWidth(variant)
	return Plan{
		Walls:   toRect(image.Rect(-half, -backWallY-8, half, 0)),
		Floor:   toRect(image.Rect(wallWidth-half, -backWallY, half-wallWidth, -wallWidth)),
		Doorway: toRect(image.Rect(-doorWidth/2, -wallWidth-8, doorWidth/2, 8)),
		Chimney: worlditem.Vec{X: float64(half - 20), Y: -ridgeY - 7},
	}
}

type houseStyle struct {
	roof, wall, trim ramp
	timbered         bool
}

var houseStyles = [HouseStyles]houseStyle{
	{red, cream, teal, true},
	{blue, cream, red, true},
	{straw, cream, blue, true},
	{teal, stone, russet, false},
	{russet, cream, blue, false},
	{plum, cream, teal, true},
	{snow, wood, red, false},
}

var houseDesigns = map[Sprite]design{
	House: {box: stand(116, 96, 4), variants: HouseStyles * HouseSizes, paint: paintHouse},
	Room:  {box: stand(116, 96, 4), layer: LayerFloor, variants: HouseStyles * HouseSizes, paint: paintRoom},
	Smoke: {box: stand(20, 28, 0), layer: LayerAbove, frames: 6, pace: 200 * time.Millisecond, paint: paintSmoke},
}

func paintHouse(c *canvas, variant, _ int) {
	half, style := halfWidth(variant), houseStyles[variant/HouseSizes]
	paintFacade(c, half, style)
	paintRoof(c, half, style.roof)
	if variant%2 == 0 {
		paintGable(c, 0, -eavesY+1, 22, style)
	} else {
		paintGable(c, -half/2, -eavesY-12, 11, style)
		paintGable(c, half/2-6, -eavesY-12, 11, style)
	}
	c.darken(half-24, -ridgeY+3, 13, 9, .25)
	c.masonry(half-25, -ridgeY-5, 10, 15, 5, 3, stone)
	c.block(half-26, -ridgeY-8, 12, 4, stone)
	c.rect(half-24, -ridgeY-7, 8, 1, ink)
	c.outline()
	each(-half+2, -eavesY, 2*half+3, eavesY+4, c.shade)
}

func paintFacade(c *canvas, half int, style houseStyle) {
	if style.timbered {
		c.rect(-half, -eavesY, 2*half, eavesY, style.wall[2])
		for _, x := range [...]int{-half, -13, 10, half - 3} {
			c.rect(x, -eavesY, 3, eavesY, wood[1])
			c.rect(x, -eavesY, 1, eavesY, wood[2])
		}
		c.rect(-half, -31, 2*half, 2, wood[1])
	} else {
		c.masonry(-half, -eavesY, 2*half, eavesY, 10, 5, style.wall)
	}
	c.masonry(-half, -6, 2*half, 6, 7, 3, stone)
	for _, x := range [...]int{-(half + 10) / 2, (half + 10) / 2} {
		paintWindow(c, x, -26)
		c.block(x-10, -26, 4, 12, style.trim)
		c.block(x+6, -26, 4, 12, style.trim)
		c.block(x-7, -13, 14, 4, wood)
		c.stamp(x, -12, ".x..G.x..Gx. gGxgxgGgxgGg", legend{'x': petalTone[c.rng.N(len(petalTone))]})
	}
	c.oval(0, -19, 9, 7, wood[0])
	c.rect(-9, -19, 18, 19, wood[0])
	c.oval(0, -19, 7, 5.5, style.trim[1])
	c.rect(-7, -19, 14, 19, style.trim[1])
	for x := -6; x < 7; x += 4 {
		c.rect(x, -21, 2, 20, style.trim[2])
	}
	c.stamp(4, -9, "LY Yy", nil)
	c.block(-10, -1, 20, 3, stone)
	c.darken(-half, -eavesY, 2*half, 5, .3)
}

func paintWindow(c *canvas, x, y int) {
	c.rect(x-6, y, 12, 12, wood[0])
	c.rect(x-5, y+1, 10, 10, gold[3])
	c.rect(x-5, y+7, 10, 4, gold[2])
	c.rect(x-1, y, 2, 12, wood[1])
	c.rect(x-5, y+5, 10, 1, wood[1])
}

func paintRoof(c *canvas, half int, r ramp) {
	const rows = ridgeY - eavesY
	for j := range rows + 1 {
		reach := half + 4 - (rows-j)/8
		for x := -reach; x < reach; x++ {
			along := x + 120 + j/6%2*4
			shingle := c.rng.At(int64(along/8), int64(j/6))
			col := r[2].toward(r[1+2*shingle.N(2)], shingle.Float()*.4)
			switch {
			case j < 3, x < 2-reach:
				col = r[3]
			case j >= rows-1, x >= reach-2:
				col = r[0]
			case j%6 == 5, j%6 >= 3 && along%8 == 0, j%6 == 4 && (along%8 == 1 || along%8 == 7):
				col = r[1]
			}
			c.dot(x, j-ridgeY, col.toward(r[0], float64(j)/rows*.22))
		}
	}
}

// paintGable paints a pointed wall with a small window, standing on the roof.
func paintGable(c *canvas, cx, base, half int, style houseStyle) {
	each(-half-3, -half-12, 2*half+6, half+12, func(x, y int) {
		depth := y + half + 8 - abs(2*x+1)/2 // below the slope
		switch {
		case depth < -3:
		case depth == -3, depth == 1:
			c.dot(cx+x, base+y, style.roof[0])
		case depth < 1:
			c.dot(cx+x, base+y, style.roof[3].toward(style.roof[2], float64(min(max(x+1, 0), 1))))
		case abs(2*x+1) > 2*half-4:
			c.glaze(cx+x, base+y, ink, .2)
		case depth < 4:
			c.dot(cx+x, base+y, style.wall[1])
		default:
			c.dot(cx+x, base+y, style.wall[2])
		}
	})
	y := float64(base - half/2 - 1)
	c.oval(float64(cx), y, 4.5, 4.5, wood[1])
	c.oval(float64(cx), y, 3, 3, blue[3])
	c.dot(cx-2, int(y)-2, white)
	c.rect(cx-half+2, base-1, 2*half-4, 2, wood[1])
}

func paintRoom(c *canvas, variant, _ int) {
	half, style := halfWidth(variant), houseStyles[variant/HouseSizes]
	const top = -backWallY - 26
	c.masonry(-half, -backWallY, 2*half, backWallY, 28, 6, ramp{0, 0xa87548, 0xc4925c, 0xd8aa70})
	each(-half, top, 2*half, 26, func(x, y int) {
		c.dot(x, y, cream[2].toward(style.trim[3], .15+.2*float64((x+120)/3%2)))
	})
	c.masonry(-half, -backWallY-7, 2*half, 7, 6, 7, wood)
	c.rect(-half, -backWallY-8, 2*half, 1, wood[1])
	c.darken(-half, -backWallY, 2*half, 3, .2)
	c.darken(-half, top, wallWidth+2, -top, .15)
	paintWindow(c, -half+17, top+5)
	each(-half+12, top+6, 10, 10, func(x, y int) {
		if c.img.NRGBAAt(x, y).R > 0xe0 {
			c.dot(x, y, 0xbfe6f2)
		}
	})
	c.block(-half, top, 2*half, 3, wood)
	for _, x := range [...]int{-half, half - wallWidth} {
		c.rect(x, top, wallWidth, -top, wood[1])
		c.rect(x+1, top, 1, -top, wood[2])
	}
	c.block(-half, -wallWidth, half-doorWidth/2, wallWidth, wood)
	c.block(doorWidth/2, -wallWidth, half-doorWidth/2, wallWidth, wood)
	c.block(-7, -10, 14, 7, straw)
	c.block(-10, -1, 20, 3, stone)
	c.outline()
}

func paintSmoke(c *canvas, _, frame int) {
	for puff := range 3 {
		age := (float64(puff) + float64(frame)/6) / 3
		r := 1.8 + 3*age
		within(age*age*7-1, -2-age*21, r, r*.85, func(x, y int, _, _ float64) { c.glaze(x, y, white, .75-.65*age) })
	}
}
