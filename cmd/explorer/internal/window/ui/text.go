package ui

import (
	"bytes"
	"errors"
	"image/color"
	"strings"

	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"

	"github.com/hinterland/hinterland/internal/plain"
)

// maxText bounds the bytes of a string that are looked at; no line shows as many.
const maxText = 1024

// Fonts are the typefaces, which canvases share.
type Fonts struct{ regular, bold *text.GoTextFaceSource }

// LoadFonts parses the embedded typefaces.
func LoadFonts() (*Fonts, error) {
	regular, errRegular := text.NewGoTextFaceSource(bytes.NewReader(goregular.TTF))
	bold, errBold := text.NewGoTextFaceSource(bytes.NewReader(gobold.TTF))
	return &Fonts{regular, bold}, errors.Join(errRegular, errBold)
}

// Style is how text looks.
type Style struct {
	Size  float64
	Bold  bool
	Color color.NRGBA
	// Anchor is the part of the width that lies left of its place: .5 centres it.
	Anchor float64
	// Halo makes it readable over a picture.
	Halo bool
}

// The usual styles.
var (
	Title  = Style{Size: 18, Bold: true, Color: Gold}
	Body   = Style{Size: 14, Color: Cream}
	Strong = Style{Size: 14, Bold: true, Color: Cream}
	Small  = Style{Size: 12, Color: Muted}
	Label  = Style{Size: 13, Bold: true, Color: Cream, Anchor: .5, Halo: true}
)

// In returns s in another colour.
func (s Style) In(clr color.NRGBA) Style {
	s.Color = clr
	return s
}

// Anchored returns s with another Anchor.
func (s Style) Anchored(anchor float64) Style {
	s.Anchor = anchor
	return s
}

func (c *Canvas) face(s Style) text.Face {
	face := &text.GoTextFace{Source: c.fonts.regular, Size: s.Size * c.Scale}
	if s.Bold {
		face.Source = c.fonts.bold
	}
	return face
}

func shown(line string) string { return plain.Text(line[:min(len(line), maxText)]) }

// Width measures a line.
func (c *Canvas) Width(line string, s Style) float64 {
	width, _ := text.Measure(shown(line), c.face(s), 0)
	return width / c.Scale
}

// Text writes one line, whose middle is level with y. Control characters are escaped.
func (c *Canvas) Text(line string, x, y float64, s Style) {
	if s.Anchor != 0 {
		x -= s.Anchor * c.Width(line, s)
	}
	line, face := shown(line), c.face(s)
	write := func(dx, dy float64, clr color.NRGBA) {
		at := c.pixel(Vec{X: x + dx, Y: y + dy})
		var op text.DrawOptions
		op.SecondaryAlign = text.AlignCenter
		op.GeoM.Translate(float64(at.X), float64(at.Y))
		op.ColorScale.ScaleWithColor(clr)
		text.Draw(c.Image, line, face, &op)
	}
	if s.Halo {
		for _, d := range [...]Vec{{X: -1}, {X: 1}, {Y: -1}, {Y: 1}, {X: 1, Y: 1}, {X: -1, Y: 1}} {
			write(d.X, d.Y, Night)
		}
	}
	write(0, 0, s.Color)
}

// Fit shortens a line to a width, ending it with an ellipsis.
func (c *Canvas) Fit(line string, s Style, width float64) string {
	runes := []rune(shown(line))
	for over := c.Width(line, s); over > width && len(runes) > 0; over = c.Width(line, s) {
		runes = runes[:min(len(runes)-1, int(float64(len(runes))*max(width, 0)/over))]
		line = string(runes) + "…"
	}
	return line
}

// Wrap breaks text into at most some lines of a width.
func (c *Canvas) Wrap(message string, s Style, width float64, most int) (lines []string) {
	for word := range strings.FieldsSeq(message[:min(len(message), maxText)]) {
		if last := len(lines) - 1; last >= 0 && (len(lines) == most || c.Width(lines[last]+" "+word, s) <= width) {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	for i := range lines {
		lines[i] = c.Fit(lines[i], s, width)
	}
	return lines
}
