// Package label draws Tiled's text objects. A map names fonts that it does not
// include, so all text is set in Go Regular.
package label

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"strconv"
	"strings"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/math/fixed"

	"github.com/hinterland/hinterland/world/internal/mapfile/colors"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// MaxScale bounds the pixels to a unit of a picture.
	MaxScale = 4
	// maxSide bounds a picture in pixels. A larger label is drawn coarser.
	maxSide = 2048
	// maxFont bounds the size of letters, in the picture's pixels.
	maxFont = 512
	// maxText bounds the bytes that are drawn.
	maxText = 1 << 14
	// minSqueeze is how far a line is narrowed to fit, before it is cut off. The
	// box was fitted to another font.
	minSqueeze = 0.75
	slant      = 0.2
)

// Label is text in a box. As a tile.Set, its index is the pixels to a unit, and its pictures are white.
type Label struct {
	Color color.NRGBA

	text  string
	style worlditem.Props
	size  worlditem.Vec
}

// New returns a Label. Style has the attributes of the text as the map's file spells them.
func New(text string, style worlditem.Props, size worlditem.Vec) *Label {
	l := &Label{Color: color.NRGBA{A: 255}, text: text[:min(len(text), maxText)], style: style, size: size}
	if c, ok := colors.Parse(l.attr("color")); ok {
		l.Color = c
	}
	return l
}

func (l *Label) attr(name string) string {
	value, _ := l.style[name].(string)
	return value
}

func (l *Label) flag(name string) bool { return l.attr(name) == "1" || l.attr(name) == "true" }

// Props implements tile.Set.
func (*Label) Props(int32) worlditem.Props { return nil }

// Picture implements tile.Set.
func (l *Label) Picture(index int32) (tile.Picture, error) {
	fontSize, _ := strconv.ParseFloat(l.attr("pixelsize"), 64)
	if !(fontSize >= 1 && fontSize <= worlditem.MaxCoordinate) {
		fontSize = 16
	}
	scale := min(float64(max(index, 1)), maxSide/max(l.size.X, l.size.Y), maxFont/fontSize)
	parsed, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return tile.Picture{}, err
	}
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: fontSize * scale, DPI: 72})
	if err != nil {
		return tile.Picture{}, err
	}
	sheet := image.NewAlpha(image.Rect(0, 0, int(math.Ceil(l.size.X*scale)), int(math.Ceil(l.size.Y*scale))))
	lines, height := l.lines(face, sheet.Rect.Dx()), max(face.Metrics().Height.Round(), 1)
	top := int(alignments[l.attr("valign")] * float64(sheet.Rect.Dy()-len(lines)*height))
	for i, line := range lines {
		if y := top + i*height; y > -height && y < sheet.Rect.Dy() {
			l.drawLine(sheet, face, line, y)
		}
	}
	return tile.Picture{Sheet: sheet, Rect: sheet.Rect}, nil
}

// alignments are the shares of the spare room that go before the text.
var alignments = map[string]float64{"center": 0.5, "right": 1, "bottom": 1}

// lines breaks the text where it says, and at spaces too if it wraps.
func (l *Label) lines(face font.Face, width int) (lines []string) {
	text := strings.NewReplacer("\r\n", "\n", "\u2028", "\n", "\t", "    ").Replace(l.text)
	for paragraph := range strings.SplitSeq(text, "\n") {
		start, end, used := 0, 0, fixed.I(0)
		for word := range strings.SplitAfterSeq(paragraph, " ") {
			if l.flag("wrap") && end > start && used+font.MeasureString(face, strings.TrimSpace(word)) > fixed.I(width) {
				lines = append(lines, strings.TrimRight(paragraph[start:end], " "))
				start, used = end, 0
			}
			end, used = end+len(word), used+font.MeasureString(face, word)
		}
		lines = append(lines, paragraph[start:])
	}
	return lines
}

func (l *Label) drawLine(sheet *image.Alpha, face font.Face, line string, top int) {
	metrics, room := face.Metrics(), float64(sheet.Rect.Dx())
	baseline, height := metrics.Ascent.Round(), metrics.Height.Ceil()
	stroke, width := max(height/16, 1), min(font.MeasureString(face, line).Ceil(), int(room/minSqueeze))
	ink := image.NewAlpha(image.Rect(0, 0, width+stroke, height+1))
	write := func(x int) {
		d := font.Drawer{Dst: ink, Src: image.Opaque, Face: face, Dot: fixed.P(x, baseline)}
		for _, r := range line {
			if d.Dot.X < fixed.I(width) { // a glyph costs as much out of sight as in it
				d.DrawString(string(r))
			}
		}
	}
	rule := func(y int) { draw.Draw(ink, image.Rect(0, y, width, y+stroke), image.Opaque, image.Point{}, draw.Src) }
	write(0)
	if l.flag("bold") {
		write(stroke)
	}
	if l.flag("underline") {
		rule(baseline + stroke)
	}
	if l.flag("strikeout") {
		rule(baseline - metrics.XHeight.Round()/2 - stroke)
	}
	squeeze := min(room/float64(cmp.Or(width, 1)), 1)
	m := f64.Aff3{squeeze, 0, math.Round(alignments[l.attr("halign")] * (room - squeeze*float64(width))), 0, 1, float64(top)}
	if l.flag("italic") {
		m[1], m[2] = -slant, m[2]+slant*float64(baseline)
	}
	draw.ApproxBiLinear.Transform(sheet, m, ink, ink.Rect, draw.Over, nil)
}
