package art

import (
	"math"
	"time"

	"github.com/hinterland/hinterland/internal/art/noise"
)

// The variants of Bush and Rock that are placed on purpose.
const (
	BushBerry  = 1
	BushRose   = 2
	BushRusset = 3
	RockSnowy  = 3
)

var (
	treeBox   = stand(44, 50, 7)
	trunkBox  = stand(8, 5, 1)
	plantBox  = stand(16, 14, 2)
	petalTone = [...]rgb{white, gold[3], pink[2], 0xe8564a, 0x9db8f5}
)

var natureDesigns = map[Sprite]design{
	Oak: {box: treeBox, solid: trunkBox, variants: 6, paint: func(c *canvas, v, _ int) {
		paintTree(c, [...]ramp{leaf, oldLeaf}[v%2], 12+float64(v/2)*1.5)
	}},
	Maple: {box: treeBox, solid: trunkBox, variants: 6, paint: func(c *canvas, v, _ int) {
		paintTree(c, [...]ramp{russet, gold, red}[v%3], 12+float64(v/3)*2)
	}},
	Cherry:    {box: treeBox, solid: trunkBox, variants: 2, paint: func(c *canvas, v, _ int) { paintTree(c, pink, 13+float64(v)) }},
	AppleTree: {box: treeBox, solid: trunkBox, variants: 2, paint: paintAppleTree},
	Pine:      {box: stand(32, 52, 6), solid: trunkBox, variants: 3, paint: func(c *canvas, v, _ int) { paintPine(c, v, false) }},
	SnowPine:  {box: stand(32, 52, 6), solid: trunkBox, variants: 3, paint: func(c *canvas, v, _ int) { paintPine(c, v, true) }},
	Bush:      {box: stand(22, 17, 4), variants: 4, paint: paintBush},
	Rock:      {box: stand(24, 16, 5), solid: stand(14, 6, 1), variants: 4, paint: paintRock},
	Stump: {box: stand(16, 11, 4), solid: trunkBox, paint: func(c *canvas, _, _ int) {
		c.stamp(0, 1, "..MMMMMM.. .MMNNNNMM. .MMNMMNMM. .nMMMMMMd. .NnNnnndd. .NnNnndnd. gNnnnndndd", nil)
		c.finish(7)
	}},
	Flowers: {box: plantBox, layer: LayerFlat, variants: 2 * len(petalTone), paint: paintFlowers},
	Grass: sprigs(legend{'g': 0x4f9648, 'G': 0xaad873},
		"...G... G..g..G .g.g.g. .gg.gg.", ".G...G .g.G.g ..ggg. ..gg..", "G..... g..G.. .g.g.G .ggg.g"),
	Fern: sprigs(legend{'g': oldLeaf[1], 'G': leaf[3]},
		"....G.... .G..g..G. GgG.g.GgG ..gGgGg.. .GgggggG. G..ggg..G", "G.....G gG.G.Gg .gGgGg. ..ggg.."),
	Heather: sprigs(nil, ".P...P.. PpP.PpP. .p.P.p.P .gPpPgPp ..gpg.g. ...ggg..", "..I... .IiI.I I.i.Ii i.g.i. .ggg.."),
	Leaves:  sprigs(nil, "oo....... .o....OY. ......Y.. ..rr..... ...r...oo", "....Y... O..YY... oO...... .....ro. .....r.."),
	Pebbles: sprigs(nil, ".ZS..... SSSs.... .ss..ZS. .....ss.", "....ZS ZS..ss ss...."),
	Reeds: sprigs(nil, "..n...... ..n...n.. ..d...n.. n.g...d.. n.g.G.g.. d.g.g.g.G g.g.g.g.g .gg.ggg.g .gggggg..",
		"...n.. .n.n.. .n.d.G .d.g.g .g.g.g .gggg."),
	LilyPad: sprigs(legend{'G': leaf[2]}, "..GGGG.. .GGGG... GGGGGGGG gGGGGGGg .gggggg.",
		"...I.I... ..IWLWI.. .GiIIIiG. GGGiiiGGG gGGGG.GGg .gggg.gg."),
	Bones:    sprigs(nil, "C......... CCCCCC.... c....CC... .......CCC .......kCk .......cCc", ".C.C.C.. .C.C.C.. CCCCCCCC .c.c.c.."),
	Den:      {box: stand(68, 44, 9), solid: stand(54, 22, 0), paint: paintDen},
	Menhir:   {box: stand(20, 32, 5), solid: stand(12, 6, 1), variants: 3, paint: paintMenhir},
	Tent:     {box: stand(48, 34, 8), solid: stand(36, 14, 0), variants: 2, paint: paintTent},
	Campfire: {box: stand(22, 20, 6), solid: stand(14, 5, 3), frames: 4, pace: 130 * time.Millisecond, paint: paintCampfire},
}

// sprigs designs low plants, one variant a pixmap.
func sprigs(own legend, pixmaps ...string) design {
	return design{box: plantBox, layer: LayerFlat, variants: len(pixmaps), paint: func(c *canvas, v, _ int) {
		c.stamp(0, 1, pixmaps[v], own)
	}}
}

// paintCrown heaps clumps of leaves round (0, cy), lower ones first so that each shades the next.
func paintCrown(c *canvas, cy, size float64, r ramp) {
	c.ball(0, cy, size, size*.9, r, -.25, .2)
	for _, at := range [...][2]float64{{.45, .55}, {-.4, .58}, {.8, .15}, {-.8, .15}, {0, .2}, {.52, -.38}, {-.52, -.38}, {0, -.62}} {
		x, y := at[0]*size+c.rng.Float()*2-1, at[1]*size+c.rng.Float()*2-1
		clump := size * (.46 + c.rng.Float()*.08)
		c.ball(x, cy+y, clump, clump*.88, r, -.07*at[0]-.2*at[1], .3)
	}
}

func paintTree(c *canvas, r ramp, size float64) {
	c.stamp(0, 1, `.NNnnnd. .NNnnnd. ..Nnnd.. ..Nnnd.. ..Nndd.. ..Nnnd.. ..nNnd.. ..Nnnd.. ..Nnnd.. .NNnndd. NNn.ndnd`, nil)
	c.rect(-3, -16, 6, 7, wood[0])
	paintCrown(c, -size-11, size, r)
	c.finish(size + 1)
}

func paintAppleTree(c *canvas, _, _ int) {
	paintTree(c, leaf, 12)
	for _, at := range [...][2]int{{-9, -20}, {-4, -28}, {3, -17}, {8, -23}, {3, -27}, {-3, -20}} {
		c.stamp(at[0]+c.rng.N(2), at[1]+c.rng.N(2), "OR Rr", nil)
	}
}

func paintPine(c *canvas, variant int, snowy bool) {
	c.stamp(0, 1, ".ddd. .nnd. .Nnd. .Nnd. .Nnd. NNndd", nil)
	tiers := 3 + (variant+1)/2
	for tier := range tiers {
		half := 10.5 + float64(variant)*1.4 - float64(tier*(8+variant))/float64(tiers)
		bottom := -6 - tier*(8+variant/2)
		each(-14, bottom-14, 29, 16, func(x, y int) {
			down := float64(y-bottom+15) / 15
			across := (float64(x) + .5) / half
			hem := .86 + .14*math.Cos(float64(x)*1.45+float64(tier)) + .06*(1-across*across)
			if math.Abs(across) > down+.06 || down > hem {
				return
			}
			light := .22 + .42*down - .3*across + .16*c.rng.Float()
			switch {
			case down > hem-.08:
				c.dot(x, y, needle[0])
			case snowy && down < hem-.22:
				c.dot(x, y, snow.at(light+.15))
			default:
				c.dot(x, y, needle.at(light))
			}
		})
	}
	c.finish(12)
}

func paintBush(c *canvas, variant, _ int) {
	paintCrown(c, -6, 6.5, [...]ramp{leaf, oldLeaf, leaf, russet}[variant])
	if variant == BushBerry || variant == BushRose {
		c.stamp(0, -3, "....x..... .x.....x.. .......... ...x.....x x.....x...", legend{'x': [...]rgb{BushBerry: 0xf0604f, BushRose: pink[3]}[variant]})
	}
	c.finish(9)
}

func paintRock(c *canvas, variant, _ int) {
	c.ball(-1, -5, 7+float64(variant%2), 6+float64(variant%3), stone, 0, .1)
	c.ball(5, -2, 4, 3.4, stone, -.05, .1)
	c.stamp(-2, -2, "a.. .a. .a.", nil)
	switch variant {
	case 1:
		c.ball(-3, -9, 4, 2.4, leaf, .1, .4)
	case RockSnowy:
		c.ball(-1, -9, 6.5, 3, snow, .25, 0)
	}
	c.finish(10)
}

func paintFlowers(c *canvas, variant, _ int) {
	petals := legend{'x': petalTone[variant/2]}
	for _, at := range [][2]int{{-3, 1}, {3, -2}, {-2, -5}}[:2+variant%2] {
		c.stamp(at[0]+c.rng.N(2), at[1], ".x. xOx .x. .g. gg.", petals)
	}
}

func paintDen(c *canvas, _, _ int) {
	for _, b := range [...][4]float64{{0, -22, 20, 17}, {-18, -13, 12, 13}, {18, -12, 13, 12}, {-3, -24, 13, 8}} {
		c.ball(b[0], b[1], b[2], b[3], stone, -.08, .14)
	}
	c.ball(-7, -35, 9, 4, oldLeaf, .15, .5)
	c.ball(19, -21, 7, 3, oldLeaf, .15, .5)
	within(0, -1, 11, 19, func(x, y int, u, v float64) {
		if y < 0 {
			c.dot(x, y, ink.toward(stone[0], math.Floor((u*u+v*v)*2.6)*.25))
		}
	})
	c.ball(-14, -3, 6, 5, stone, 0, .1)
	c.ball(14, -3, 5, 4, stone, 0, .1)
	c.ball(-26, -2, 4, 3, stone, 0, .1)
	c.stamp(0, -8, "Y..Y", nil)
	c.outline()
	c.shadow(0, -1, 33, 8)
}

func paintMenhir(c *canvas, variant, _ int) {
	height := 20 + 4*float64(variant)
	within(0, -6, 6.5, height-5, func(x, y int, u, v float64) {
		if y < 1 {
			c.dot(x, y, stone.at(.45-.3*u-.15*v+.12*c.rng.Float()))
		}
	})
	c.stamp(0, -8, noise.Pick(&c.rng, ".T. T.T .T. .T. TT.", "T.T TT. T.T T.. T..", "TTT ..T T.T T.. TTT"), nil)
	c.ball(-3, -1, 4, 2.5, leaf, 0, .5)
	c.finish(9)
}

func paintTent(c *canvas, variant, _ int) {
	cloth := [...]ramp{russet, teal}[variant]
	each(-21, -28, 42, 29, func(x, y int) {
		across := (float64(x) + .5) / (2 + float64(y+28)*.66)
		switch {
		case math.Abs(across) > 1:
		case float64(abs(2*x+1)) < float64(y+18)*.7:
			c.dot(x, y, wood[0].toward(ink, .5))
		case int(across*3.5+7.5)%2 == 0:
			c.dot(x, y, cream.at(.6-.3*across))
		default:
			c.dot(x, y, cloth.at(.5-.25*across))
		}
	})
	c.rect(-1, -32, 2, 5, wood[1])
	c.outline()
	c.shadow(1, 0, 23, 5)
}

func paintCampfire(c *canvas, _, frame int) {
	c.oval(0, -1, 7, 3.5, wood[0])
	for i := range 9 {
		sin, cos := math.Sincos(float64(i) * 2 * math.Pi / 9)
		c.ball(7.5*cos, 3.6*sin-1, 2.2, 1.9, stone, .05, 0)
	}
	c.outline()
	paintFire(c, 0, 0, frame)
}

var fires = [...]string{
	"...1.... ...11... ..121..1 ..1221.. .112211. .123321. 11233211 .123321.",
	".....1.. ........ ....11.. .1.121.. .112221. .122321. 11233321 .123321.",
	"..1..... ....1... ...11... ...121.. ..12211. 1123221. 11233211 .123321.",
	"......1. .1...... ..11.... ..121.1. .122111. .123221. 12333211 .123321.",
}

func paintFire(c *canvas, x, y, frame int) {
	c.stamp(x, y, fires[frame], legend{'1': flame[1], '2': flame[2], '3': flame[3]})
}
