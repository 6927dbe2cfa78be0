package art

import "time"

var thingBox = stand(16, 13, 3)

var thingDesigns = map[Sprite]design{
	Bread:    thing("..OOOOOO.. .OCOOCOOCo OOOCOOCooo oOOoooooon .nnnnnnnn."),
	Cheese:   thing(".....LLL. ..LLLLLLL LLLLLLLLL YYyYYYYyY YYYYyyYYY yYYYYYYYy"),
	Apple:    thing("...nGG. ...nG.. .RRnRR. RCRRRRr RRRRRRr RRRRRrr .rrrrr."),
	Carrot:   thing("......G.G ......gG. ....OOggG ...OOoo.. ..Oooo... .OOor.... Oor......"),
	Mushroom: thing("..RRRR.. .RWRRRr. RRRRRWrr RWRRRrrr .rcCCcr. ...CCc.. ...CCc.."),
	Shell:    thing("..CICI.. .CICICi. CICICIci CICICIci .CICIci. ..IIii.. .IIiiii."),
	Crystal:  thing("...W.... ..WBb... ..WBb..B ..WBb.Bb B.BBb.Bb BbBBbBbb .bBBbbb."),
	Potion:   thing("..NNn.. ..wWw.. ..w.w.. .wIIIw. wIWIiiw wIIiiiw wIiiipw .wwwww."),
	Book:     thing("bbbbbbbb bBbbbbbb bBbYYYbb bBbbbbbb bBbbYbbb bBbbbbbb bCCCCCCc bbbbbbbb"),
	Coin:     thing("..LLY.. .LYYYy. LYYLYYy LYYLYYy LYYyYYy .YYYYy. ..yyy.."),
	Relic: {box: thingBox, frames: 6, pace: 170 * time.Millisecond, paint: func(c *canvas, _, frame int) {
		c.stamp(0, 0, "....L.... .L.LYY.Y. ..LYYYy.. .LYWTtYy. LYYTTtYyy .YYtttyy. ..YYYyy.. .Y.Yyy.y. ....y....", nil)
		c.finish(4)
		c.stamp(4, -7, [...]string{".", "... .W. ...", ".W. WWW .W.", "W.W .W. W.W", ".", "."}[frame], nil)
	}},
}

// thing designs something small enough to carry.
func thing(pixmap string) design {
	return design{box: thingBox, paint: func(c *canvas, _, _ int) {
		c.stamp(0, 0, pixmap, nil)
		c.finish(5)
	}}
}
