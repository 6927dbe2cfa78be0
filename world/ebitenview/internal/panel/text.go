// Package panel draws the overlay's text and boxes.
package panel

import (
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/hinterland/hinterland/internal/plain"
	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	fontSize = 11.67 // at which a letter is 7 pixels wide
	// maxText bounds the bytes of one text that are looked at.
	maxText = 2048
)

// Pen writes lines of text in a font of fixed width. It keeps each line as an
// image for as long as it is written on every frame.
type Pen struct {
	paint.Batch
	// Letter is the size of one character's cell, in pixels.
	Letter worlditem.Vec

	scale      float64
	face       font.Face
	lines, old map[string]*ebiten.Image
}

// Start begins a frame on dst, with text of a scale.
func (p *Pen) Start(dst *ebiten.Image, scale float64) {
	if scale != p.scale {
		p.Close()
		p.setScale(scale)
	}
	p.Begin(dst, ebiten.FilterNearest, ebiten.BlendSourceOver)
}

func (p *Pen) setScale(scale float64) {
	parsed, err := opentype.Parse(gomono.TTF)
	if err == nil {
		p.face, err = opentype.NewFace(parsed, &opentype.FaceOptions{Size: fontSize * scale, DPI: 72, Hinting: font.HintingFull})
	}
	if err != nil {
		panic(fmt.Sprintf("the built-in font is broken: %v", err))
	}
	advance, _ := p.face.GlyphAdvance('0')
	p.scale, p.Letter = scale, worlditem.Vec{X: float64(advance.Round()), Y: float64(p.face.Metrics().Height.Ceil() + 1)}
	p.lines, p.old = map[string]*ebiten.Image{}, map[string]*ebiten.Image{}
}

// Finish ends the frame, and frees the lines that it did not write.
func (p *Pen) Finish() {
	p.Flush()
	for _, img := range p.old {
		img.Deallocate()
	}
	clear(p.old)
	p.lines, p.old = p.old, p.lines
}

// Close frees its images.
func (p *Pen) Close() {
	p.Finish()
	p.Batch.Close()
	p.Finish()
}

// Letters returns the characters that show s. Those that are not text, or that
// the font lacks, are escaped.
func (p *Pen) Letters(s string) []rune {
	var letters []rune
	for _, r := range plain.Text(s[:min(len(s), maxText)]) {
		if r < 0x80 || p.has(r) {
			letters = append(letters, r)
		} else {
			letters = append(letters, []rune(strings.Trim(fmt.Sprintf("%+q", r), "'"))...)
		}
	}
	return letters
}

func (p *Pen) has(r rune) bool {
	_, ok := p.face.GlyphAdvance(r)
	return ok
}

// Cut shortens letters to a number of columns, ending in an ellipsis if it must.
func Cut(letters []rune, columns int) []rune {
	if len(letters) <= columns {
		return letters
	}
	return append(letters[:max(columns-1, 0):max(columns-1, 0)], '…')
}

// Write writes letters with their top-left corner at a pixel.
func (p *Pen) Write(letters []rune, x, y float64, c paint.Color) {
	if len(letters) > 0 {
		img := p.line(letters)
		box := geom.RectOf(img.Bounds())
		p.Quad(img, box, box, geom.Shift(float64(int(x)), float64(int(y))), c)
	}
}

// Tag writes letters on a dark ground, to be read against anything.
func (p *Pen) Tag(letters []rune, x, y float64, c paint.Color) {
	if len(letters) > 0 {
		p.Fill(worlditem.XYWH(x-2, y, float64(len(letters))*p.Letter.X+4, p.Letter.Y), geom.Identity, Ground.Faded(0.25))
		p.Write(letters, x, y, c)
	}
}

func (p *Pen) line(letters []rune) *ebiten.Image {
	s := string(letters)
	if img := p.lines[s]; img != nil {
		return img
	}
	img := p.old[s]
	delete(p.old, s)
	if img == nil {
		pixels := image.NewRGBA(image.Rect(0, 0, len(letters)*int(p.Letter.X), int(p.Letter.Y)))
		d := font.Drawer{Dst: pixels, Src: image.White, Face: p.face}
		for i, r := range letters {
			d.Dot = fixed.P(i*int(p.Letter.X), p.face.Metrics().Ascent.Ceil())
			d.DrawString(string(r))
		}
		img = ebiten.NewImageFromImage(pixels)
	}
	p.lines[s] = img
	return img
}

// Written returns the distinct lines of the last finished frame, sorted.
func (p *Pen) Written() []string { return slices.Sorted(maps.Keys(p.old)) }
