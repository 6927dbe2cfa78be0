package chart

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/hinterland/hinterland/internal/plain"
	"github.com/hinterland/hinterland/internal/profile/record"
)

// Sizes in pixels.
const (
	legendWidth = 260
	lineHeight  = 15
	inset       = 12
	swatchSize  = 10
)

// pen writes the legend from the top down.
type pen struct {
	*canvas
	y int
}

func (c *canvas) drawLegend(h record.Header, space string, s *survey) {
	c.fill(image.Rect(c.side, 0, c.Rect.Max.X, c.side), panel)
	p := pen{c, inset}
	p.write(0, cmp.Or(h.Title, h.World, "Untitled world"))
	if space != "" {
		p.write(0, "space "+space)
	}
	p.write(0, fmt.Sprintf("x %.0f to %.0f", c.area.Min.X, c.area.Max.X))
	p.write(0, fmt.Sprintf("y %.0f to %.0f", c.area.Min.Y, c.area.Max.Y))
	p.scaleBar()

	p.heading(fmt.Sprintf("Saved chunks: %d", len(s.chunks)))
	p.entry(c.fill, light, "a few bytes")
	p.entry(c.fill, heavy, fmt.Sprintf("%d bytes", c.most))
	p.entry(c.stroke, outline, "on a higher level")
	p.entry(c.fill, damage, "damaged")

	p.heading(fmt.Sprintf("Saved items: %d", s.items))
	rest := s.items
	for i, kind := range c.kinds {
		p.entry(c.fill, kindColors[i], fmt.Sprintf("%d %s", s.kinds[kind], kind))
		rest -= s.kinds[kind]
	}
	if rest > 0 {
		p.entry(c.fill, kindColors[len(kindColors)-1], fmt.Sprintf("%d of other kinds", rest))
	}
}

func (p *pen) write(indent int, text string) {
	d := font.Drawer{Dst: p.RGBA, Src: image.NewUniform(ink), Face: basicfont.Face7x13, Dot: fixed.P(p.side+inset+indent, p.y+swatchSize)}
	d.DrawString(plain.Text(text))
	p.y += lineHeight
}

func (p *pen) heading(text string) {
	p.y += lineHeight / 2
	p.write(0, text)
}

func (p *pen) entry(paint func(image.Rectangle, color.RGBA), with color.RGBA, text string) {
	paint(image.Rect(0, 0, swatchSize, swatchSize).Add(image.Pt(p.side+inset, p.y)), with)
	p.write(swatchSize+inset/2, text)
}

// scaleBar draws the longest power of ten that fits.
func (p *pen) scaleBar() {
	const room = 110
	units := math.Pow(10, math.Floor(math.Log10(room/p.scale)))
	width := int(units * p.scale)
	p.fill(image.Rect(0, 0, width, 2).Add(image.Pt(p.side+inset, p.y+swatchSize/2)), ink)
	p.write(width+inset/2, fmt.Sprintf("%g units", units))
}
