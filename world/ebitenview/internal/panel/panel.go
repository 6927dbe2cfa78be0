package panel

import (
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/worlditem"
)

// The colours of a panel and its text.
var (
	Ground  = paint.Color{0.06, 0.07, 0.1, 1}.Faded(0.14)
	Heading = paint.White
	Body    = paint.Color{0.82, 0.85, 0.9, 1}
	Dim     = paint.Color{0.58, 0.62, 0.7, 1}
	Alarm   = paint.Color{1, 0.5, 0.45, 1}
)

// Row is one line of a panel.
type Row struct {
	Indent int
	// Swatch, unless it is zero, is a square of colour before the text.
	Swatch paint.Color
	Text   string
	Color  paint.Color
	// Note is set against the right edge.
	Note string
	// Wrap continues long text on further lines, instead of cutting it.
	Wrap bool
}

// Corner says where in its room a panel goes.
type Corner uint8

// The corners.
const (
	TopLeft Corner = iota
	TopRight
	BottomLeft
	BottomRight
)

// Capacity returns how many lines a panel can have in a room.
func (p *Pen) Capacity(room worlditem.Rect) int {
	return int((room.Size().Y - 2*p.Letter.X) / p.Letter.Y)
}

// Panel draws rows in a box some columns wide, in a corner of a room, and returns
// the box. What does not fit is counted in the last line.
func (p *Pen) Panel(room worlditem.Rect, corner Corner, columns int, rows []Row) worlditem.Rect {
	pad, capacity := p.Letter.X, p.Capacity(room)
	columns = min(columns, int(room.Size().X/pad)-2)
	if capacity < 2 || columns < 12 {
		return worlditem.Rect{}
	}
	rows = p.wrap(rows, columns)
	if len(rows) > capacity {
		rows = append(rows[:capacity-1], Row{Text: fmt.Sprintf("and %d more lines", len(rows)-capacity+1), Color: Dim})
	}
	w, h, at := float64(columns+2)*pad, float64(len(rows))*p.Letter.Y+2*pad, room.Min
	if corner == TopRight || corner == BottomRight {
		at.X = room.Max.X - w
	}
	if corner == BottomLeft || corner == BottomRight {
		at.Y = room.Max.Y - h
	}
	box := worlditem.XYWH(at.X, at.Y, w, h)
	p.Fill(box, geom.Identity, Ground)
	for i, r := range rows {
		p.row(r, at.X+pad, at.Y+pad+float64(i)*p.Letter.Y, columns)
	}
	return box
}

func (p *Pen) row(r Row, x, y float64, columns int) {
	column, note := min(r.Indent, columns/2), Cut(p.Letters(r.Note), columns/2)
	if r.Swatch != (paint.Color{}) {
		side := p.Letter.X + 1
		p.Fill(worlditem.XYWH(x+float64(column)*p.Letter.X, y+(p.Letter.Y-side)/2, side, side), geom.Identity, r.Swatch)
		column += 2
	}
	if len(note) > 0 {
		p.Write(note, x+float64(columns-len(note))*p.Letter.X, y, Dim)
		columns -= len(note) + 1
	}
	p.Write(Cut(p.Letters(r.Text), columns-column), x+float64(column)*p.Letter.X, y, r.Color)
}

// wrap breaks the rows that ask for it at spaces, or anywhere if there is none.
func (p *Pen) wrap(rows []Row, columns int) []Row {
	var lines []Row
	for _, r := range rows {
		if r.Wrap {
			rest, hanging := p.Letters(r.Text), r.Indent+2
			for width := columns - min(r.Indent, columns/2); len(rest) > width; width = columns - min(r.Indent, columns/2) {
				n := width
				for n > 0 && rest[n] != ' ' {
					n--
				}
				if n == 0 {
					n = width
				}
				r.Text, rest = string(rest[:n]), rest[n:]
				if rest[0] == ' ' {
					rest = slices.Delete(rest, 0, 1)
				}
				lines = append(lines, r)
				r.Indent = hanging
			}
			r.Text = string(rest)
		}
		lines = append(lines, r)
	}
	return lines
}
