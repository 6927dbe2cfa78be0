package ebitenview

import (
	"fmt"
	"time"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
	"github.com/hinterland/hinterland/world/ebitenview/internal/panel"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/worlditem"
)

// graphLines is the height of the cost graph, in lines of text.
const graphLines = 4

// costHistory is a ring of the latest frames' costs.
type costHistory struct {
	frames [160]world.FrameCost
	next   int
	// recorded is set once the game has called Record.
	recorded bool
}

func (h *costHistory) add(cost world.FrameCost) {
	h.frames[h.next] = cost
	h.next = (h.next + 1) % len(h.frames)
}

// Record adds the world's last frame to the Cost graph. Call it after each
// Update, so that none is missed when drawing is slower than ticking. In a game
// that never calls it, Draw does.
func (o *Overlay) Record() {
	o.costs.recorded = true
	o.costs.add(o.w.Stats().Frame)
}

func millis(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

// drawCosts draws the graph in the bottom right of a room, and returns its box.
func (s overlayFrame) drawCosts(room world.Rect, h *costHistory) world.Rect {
	colors := [...]paint.Color{{0.45, 0.72, 1, 1}, {0.8, 0.62, 1, 1}, {1, 0.72, 0.3, 1}}
	var worst world.FrameCost
	for _, f := range h.frames {
		worst = world.FrameCost{
			Total: max(worst.Total, f.Total), Scripts: max(worst.Scripts, f.Scripts),
			States: max(worst.States, f.States), Streaming: max(worst.Streaming, f.Streaming),
		}
	}
	stats := s.w.Stats()
	rows := make([]panel.Row, 1+graphLines)
	rows[0] = panel.Row{Text: "Frame cost", Color: panel.Heading, Note: "worst " + millis(worst.Total)}
	rows = append(rows,
		panel.Row{Swatch: colors[0], Text: fmt.Sprintf("scripts: %d ticking", stats.Ticking), Color: panel.Body, Note: millis(worst.Scripts)},
		panel.Row{Swatch: colors[1], Text: fmt.Sprintf("states: %d items", stats.Items), Color: panel.Body, Note: millis(worst.States)},
		panel.Row{Swatch: colors[2], Text: fmt.Sprintf("streaming: %d loading", stats.Loading), Color: panel.Body, Note: millis(worst.Streaming)})
	if s.Capacity(room) < len(rows) {
		return world.Rect{}
	}
	box := s.Panel(room, panel.BottomRight, wide, rows)
	if box.Empty() {
		return box
	}

	graph := worlditem.XYWH(box.Min.X+s.Letter.X, box.Min.Y+s.Letter.X+s.Letter.Y+2, box.Size().X-2*s.Letter.X, graphLines*s.Letter.Y-4)
	full := max(worst.Total, time.Microsecond)
	if stats.Budget > 0 {
		full = 2 * stats.Budget
	}
	y := func(d time.Duration) float64 { return graph.Max.Y - graph.Size().Y*min(float64(d)/float64(full), 1) }
	s.Fill(graph, geom.Identity, paint.White.Faded(0.94))
	width := graph.Size().X / float64(len(h.frames))
	for i := range h.frames {
		f, x := h.frames[(h.next+i)%len(h.frames)], graph.Min.X+float64(i)*width
		var below time.Duration
		for part, d := range [...]time.Duration{f.Scripts, f.States, f.Streaming} {
			s.Fill(worlditem.XYWH(x, y(below+d), width, y(below)-y(below+d)), geom.Identity, colors[part])
			below += d
		}
		s.Fill(worlditem.XYWH(x, y(f.Total), width, y(below)-y(f.Total)), geom.Identity, panel.Dim)
	}
	if stats.Budget > 0 {
		s.Fill(worlditem.XYWH(graph.Min.X, y(stats.Budget), graph.Size().X, s.scale), geom.Identity, panel.Alarm)
		s.Tag(s.Letters("budget "+millis(stats.Budget)), graph.Min.X+2, y(stats.Budget)-s.Letter.Y, panel.Alarm)
	}
	return box
}
