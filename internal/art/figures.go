package art

import (
	"math"

	"github.com/hinterland/hinterland/worlditem"
)

// A person's frames are view*strides + stride. Stride 0 is standing still.
const (
	viewFront = iota
	viewBack
	viewSide // facing right
	views

	strides = 3
)

// In these pixmaps h is hair, f skin, u the tunic, v trousers and x a hat or scarf.
var (
	torsos = [views]string{
		`..HHHHhh.. .HHHHHHhh. HHHHHhHhhh HHhFFFFhhh hFFFFFFFfh hFFkFFkFfh .FFkFFkFf. .iFFFFFfi.
		 ..XXXXxx.. .UUUXxUuu. UuUUUxUuuu FuUUUUUuuf ..ddYYdd..`,
		`..HHHHhh.. .HHHHHHhh. HHHHHHHhhh HHHHHHhhhh HHHHHhHhhh hHHhHhhhhh .hhhhhhhh. ..hffffh..
		 ..XXXXxx.. .UUUUUUuu. UuUUUUUuuu FuUUUUUuuf ..dddddd..`,
		`..HHHHHh.. .HHHHHHHH. HHHHHHHHHh HHHHhFFFh. hHHhFFFFF. hhhFFFkFF. .hhfFFkFFF ..hfFiFFf.
		 ..xXXXXx.. .xxUUUUu.. ..uUuUUu.. ..uUFfUu.. ..dddddY..`,
	}
	legs = [views][strides]string{
		{"..vvvvvv.. ..vv..vv.. ..nn..nn..", "..vvvvvv.. ..vv..nn.. ..nn......", "..vvvvvv.. ..nn..vv.. ......nn.."},
		{"..vvvvvv.. ..vv..vv.. ..nn..nn..", "..vvvvvv.. ..vv..nn.. ..nn......", "..vvvvvv.. ..nn..vv.. ......nn.."},
		{"...vvvv... ...vvv.... ...nnnn...", "..vvvvvv.. .nv...vv.. .nn...nnn.", "...vvvv... ..nvvv.... ....nnn..."},
	}
)

type outfit struct {
	hair, tunic, scarf ramp
	skin               rgb
	hat                string
}

const (
	fair  rgb = 0xf8cfa4
	tan   rgb = 0xdba573
	brown rgb = 0xa8714c

	feltCap  = ".......W.... ....XXXWx... ..XXXXXXxx.. .XXXXXXXxxx. .xxxxxxxxxx."
	turban   = ".....WW..... ...CCCCCc... .CCCcCCCCcc. .CCCCRRcCcc. .cCCCYYCccc."
	strawHat = "....LLYY.... ...LLYYYy... ...rrrrrr... LLLYYYYYYyyy"
)

var figureDesigns = map[Sprite]design{
	Hero:     people(outfit{wood, blue, red, fair, feltCap}),
	Merchant: people(outfit{stone, plum, gold, tan, turban}),
	Villager: people(
		outfit{gold, teal, cream, fair, ""}, outfit{wood, leaf, cream, tan, strawHat},
		outfit{russet, cream, teal, fair, ""}, outfit{ramp{0, ink, 0x4a3a4a}, russet, gold, brown, ""},
		outfit{snow, plum, pink, fair, ""}, outfit{wood, pink, cream, brown, ""}),
	Wolf: beast(`.............s.s.. .............SsS.. ............sSSSS. ss..ssssssssSSYSSS SSssSSSSSSSSSSSZZk
		ZSS.SSSSSSSSSZZZ.. .Z..sSSSSSSSZZ.... ....ssSZZZZsZ.....`,
		"....s.a....s.a.... ....s.a....s.a.... ....Z.s....Z.s....", "...ss.a....a.ss... ..ss...a..a...s... ..Z....s..s....Z.."),
	Rabbit: beast(".....M.M. .....MIM. .....MIM. .....MMMM ..MMMMMkM WMMMMMMMi WNMMMMCC.", ".NNN.NC..", "NN.....NC ........."),
	Sheep: beast(`..WWW.WWW..... .WWWWWWWWW.WW. WWWWCWWWWWaWWa WWWWWWWCWWWsss WCWWWWWWWWsksk cWWWCWWWWcssss .cWWWWWCcc.ss. ..cccccccc....`,
		"..a.a...a.a... ..a.a...a.a...", ".a...a.a...a.. .a...a.a...a.."),
	Hen: beast(".....RR. .....WW. W...WWkO WW..WWR. WWWWWWW. cWccWWW. .cWWWc..", "...o.... ...oo...", "..o.o... .oo.oo.."),
	Cat: beast("o......o..o o......OOOO O......OkOk .OOoOoOOOCi .OOoOoOOCC. .OOOOOOOC..", ".O.o..O.o.. .C.c..C.c..", "O...oo...O. C...cc...C."),
}

func people(outfits ...outfit) design {
	return design{box: stand(16, 22, 3), variants: len(outfits), frames: views * strides, paint: func(c *canvas, v, frame int) {
		o, view, stride := outfits[v], frame/strides, frame%strides
		own := legend{
			'H': o.hair[2], 'h': o.hair[1], 'F': o.skin, 'f': o.skin.toward(red[0], .2), 'i': o.skin.toward(pink[0], .4),
			'U': o.tunic[2], 'u': o.tunic[1], 'X': o.scarf[2], 'x': o.scarf[1], 'v': blue[0],
		}
		bob := stride & 1
		c.stamp(0, 0, legs[view][stride], own)
		c.stamp(0, bob-3, torsos[view], own)
		c.stamp(0, bob-13, o.hat, own)
		c.finish(6)
	}}
}

// beast designs an animal that faces right, standing and in mid-stride.
func beast(body, standing, striding string) design {
	return design{box: stand(22, 14, 3), frames: 2, paint: func(c *canvas, _, frame int) {
		c.stamp(0, 0, body+" "+[...]string{standing, striding}[frame], nil)
		c.finish(6)
	}}
}

// Pose returns the picture of a person or animal that faces along heading and
// has walked some distance, which is 0 for one at rest. Other tiles come back unchanged.
func Pose(t worlditem.Tile, heading worlditem.Vec, walked float64) worlditem.Tile {
	s, variant, ok := Identify(t)
	if !ok || (s < Hero || s > Cat) && s != Wagon {
		return t
	}
	step := int(math.Ceil(walked / 7))
	view, frame := viewSide, step%2
	if s <= Villager {
		switch {
		case heading.Y >= 1.2*math.Abs(heading.X):
			view = viewFront
		case -heading.Y > 1.2*math.Abs(heading.X):
			view = viewBack
		}
		frame = view*strides + [...]int{0, 1, 0, 2}[step%4]
	}
	t = s.picture(variant*designs[s].frames + frame)
	if view == viewSide && heading.X < 0 {
		t.Flip = worlditem.FlipX
	}
	return t
}
