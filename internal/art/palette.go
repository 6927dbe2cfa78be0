package art

import "image/color"

// rgb is a colour written as 0xRRGGBB.
type rgb uint32

func (c rgb) nrgba(alpha uint8) color.NRGBA {
	return color.NRGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: alpha}
}

func rgbOf(c color.NRGBA) rgb { return rgb(c.R)<<16 | rgb(c.G)<<8 | rgb(c.B) }

// toward returns the colour a fraction t of the way to other.
func (c rgb) toward(other rgb, t float64) (out rgb) {
	for shift := 0; shift < 24; shift += 8 {
		a, b := float64(c>>shift&0xff), float64(other>>shift&0xff)
		out |= rgb(a+(b-a)*t) << shift
	}
	return out
}

// ramp is a material's four tones, darkest first.
type ramp [4]rgb

// at returns the tone for a light level from 0 to 1.
func (r ramp) at(light float64) rgb { return r[min(max(int(light*4), 0), 3)] }

const (
	ink   rgb = 0x2e2436
	white rgb = 0xfffaf0
)

var (
	leaf    = ramp{0x2d6140, 0x3f8446, 0x5ea84c, 0x93cc5e}
	oldLeaf = ramp{0x234d3d, 0x2f6b43, 0x468c48, 0x6fb054}
	needle  = ramp{0x1f4544, 0x2a604e, 0x3b7f58, 0x62a469}
	russet  = ramp{0x8a3b30, 0xbf5630, 0xe48238, 0xf7b552}
	gold    = ramp{0x96662c, 0xc8952f, 0xeabf45, 0xfbe583}
	pink    = ramp{0xae5c86, 0xdb84a6, 0xf2adc3, 0xfedde4}
	plum    = ramp{0x553a72, 0x7a5299, 0xa276bd, 0xcba3dc}
	red     = ramp{0x7c2f3a, 0xad413e, 0xd25f4a, 0xec8d68}
	blue    = ramp{0x2f3f6e, 0x3f5e96, 0x5884b8, 0x86b0d6}
	teal    = ramp{0x24545c, 0x327a78, 0x4aa08f, 0x80c7a8}
	straw   = ramp{0x8a6236, 0xb68a45, 0xd8b05c, 0xefd488}
	wood    = ramp{0x56372e, 0x7c4f37, 0xa36f46, 0xc9975f}
	stone   = ramp{0x5b5d74, 0x808399, 0xa7a9b6, 0xd2d2d4}
	snow    = ramp{0x9aaed0, 0xc0d1e8, 0xe2ecf6, 0xffffff}
	cream   = ramp{0xb59c85, 0xd9c3a3, 0xf0e0bf, 0xfdf4dc}
	sea     = ramp{0x3579ad, 0x4a9fc4, 0x7cc8dc, 0xdcf5f2}
	flame   = ramp{0xc8402e, 0xf07a2e, 0xfbbf3f, 0xfff2a8}
)

// legend says which colour each letter of a pixmap stands for.
type legend map[byte]rgb

// letters is the legend that all pixmaps share. A capital is the lighter tone.
var letters = legend{
	'k': ink, 'W': white, 'w': snow[1],
	'r': red[1], 'R': 0xe8564a, 'o': russet[2], 'O': russet[3],
	'y': gold[1], 'Y': gold[2], 'L': gold[3],
	'g': leaf[1], 'G': leaf[3], 'b': blue[1], 'B': blue[3],
	'p': plum[1], 'P': plum[3], 'i': pink[1], 'I': pink[2],
	'd': wood[0], 'n': wood[1], 'N': wood[2], 'M': wood[3],
	'a': stone[0], 's': stone[1], 'S': stone[2], 'Z': stone[3],
	'c': cream[1], 'C': cream[3], 't': teal[2], 'T': 0x9ff0e0,
}
