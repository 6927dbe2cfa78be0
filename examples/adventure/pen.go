package main

import (
	"image/color"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"
)

var (
	paper = color.RGBA{0xf6, 0xf1, 0xe4, 0xff}
	gold  = color.RGBA{0xff, 0xd9, 0x5a, 0xff}
)

// pen draws the game's text and boxes.
type pen struct {
	screen *ebiten.Image
	font   *text.GoTextFaceSource
	hands  *hands
}

func (p pen) box(x, y, width, height float64) {
	vector.FillRect(p.screen, float32(x), float32(y), float32(width), float32(height), color.NRGBA{0x14, 0x12, 0x22, 0xd8}, false)
}

func (p pen) write(s string, x, y, size float64, align text.Align, ink color.Color) {
	var op text.DrawOptions
	op.GeoM.Translate(x, y)
	op.ColorScale.ScaleWithColor(ink)
	op.PrimaryAlign = align
	text.Draw(p.screen, s, &text.GoTextFace{Source: p.font, Size: size}, &op)
}

// notice shows a message near the foot of the screen.
func (p pen) notice(message string) {
	const width, size, leading = 760, 20, 26
	fits := func(line string) bool {
		w, _ := text.Measure(line, &text.GoTextFace{Source: p.font, Size: size}, 0)
		return w < width
	}
	var lines []string
	for _, word := range strings.Fields(message) {
		if last := len(lines) - 1; last >= 0 && fits(lines[last]+" "+word) {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	height := float64(len(lines)*leading + 20)
	top := screenHeight - 36 - height
	p.box((screenWidth-width)/2-16, top, width+32, height)
	for i, line := range lines {
		p.write(line, screenWidth/2, top+10+float64(i*leading), size, text.AlignCenter, paper)
	}
}
