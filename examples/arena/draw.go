package main

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/hinterland/hinterland/netcode"
)

// verdictTicks is how long a shot's verdict stays on screen.
const verdictTicks = 5 * tickRate

var (
	floorColour = color.RGBA{0x1b, 0x21, 0x2b, 0xff}
	panelColour = color.RGBA{0x0e, 0x11, 0x17, 0xff}
	wallColour  = color.RGBA{0x46, 0x52, 0x66, 0xff}
	meColour    = color.RGBA{0x5c, 0xb8, 0xff, 0xff}
	rivalColour = color.RGBA{0xc9, 0x8b, 0xff, 0xff}
	botColour   = color.RGBA{0xff, 0xb4, 0x4c, 0xff}
	seenColour  = color.RGBA{0xf0, 0xf0, 0xf0, 0xff}
	hitColour   = color.RGBA{0x5f, 0xdd, 0x8a, 0xff}
	missColour  = color.RGBA{0xff, 0x62, 0x62, 0xff}
	trueColour  = color.RGBA{0x74, 0x80, 0x94, 0xff}
)

func (w *window) Draw(screen *ebiten.Image) {
	screen.Fill(floorColour)
	for _, b := range walls {
		vector.FillRect(screen, float32(b.centre.X-b.size.X/2), float32(b.centre.Y-b.size.Y/2), float32(b.size.X), float32(b.size.Y), wallColour, false)
	}
	var judged *shot
	for _, s := range w.shots {
		if age := w.net.Tick() - s.tick; s.verdict != nil && age < verdictTicks {
			judged = s
		} else if age < 6 {
			line(screen, s.from, s.to, seenColour)
		}
	}
	if judged != nil {
		w.drawVerdict(screen, judged)
	}
	for g := range w.net.Ghosts() {
		w.drawGhost(screen, g)
	}
	w.drawPanel(screen, judged)
	if w.peer != nil {
		ebitenutil.DebugPrintAt(screen, strings.Join(append(w.peer.tree(), w.peer.news), "\n"), 10, 6)
	}
}

func (w *window) drawGhost(screen *ebiten.Image, g *netcode.Ghost) {
	at, colour := vec{X: g.Smoothed(fieldX), Y: g.Smoothed(fieldY)}, rivalColour
	switch {
	case g == w.me:
		sin, cos := math.Sincos(float64(w.order.Aim))
		line(screen, at, vec{X: at.X + 22*cos, Y: at.Y + 22*sin}, meColour)
		colour = meColour
	case g.Type() == botType:
		colour = botColour
	}
	disc(screen, at, radius[g.Type()], colour)
}

// drawVerdict shows everyone else three times: as the player saw them on firing,
// as the server rewound them, and as they really were.
func (w *window) drawVerdict(screen *ebiten.Image, s *shot) {
	v, colour := s.verdict, hitColour
	if v.Victim == (netcode.ID{}) {
		colour = missColour
	}
	line(screen, v.From, v.To, colour)
	for _, then := range v.Then {
		g := w.net.Ghost(then.ID)
		if g == nil || g == w.me {
			continue
		}
		same := func(other spot) bool { return other.ID == then.ID }
		if i := slices.IndexFunc(v.Now, same); i >= 0 {
			line(screen, then.At, v.Now[i].At, wallColour)
			ring(screen, v.Now[i].At, radius[g.Type()], trueColour)
		}
		ring(screen, then.At, radius[g.Type()], colour)
		if i := slices.IndexFunc(s.seen, same); i >= 0 {
			disc(screen, s.seen[i].At, 2, seenColour)
		}
	}
}

func (w *window) drawPanel(screen *ebiten.Image, judged *shot) {
	vector.FillRect(screen, 0, height, width, panelHeight, panelColour, false)
	write := func(x, row int, format string, args ...any) {
		ebitenutil.DebugPrintAt(screen, fmt.Sprintf(format, args...), x, height+6+17*row)
	}
	const ms = 1000.0 / tickRate
	added, stats := w.network.Conditions(), w.net.Stats()
	write(10, 0, "Move [WASD]   fire [click]   fire at a bot [Space]   rewind: %v [R]", w.order.Rewind)
	write(10, 1, "Added: round trip %v [1 2]   jitter %v [3 4]   loss %.0f%% [5 6]", 2*added.Delay, added.Jitter, 100*added.Loss)
	if w.me == nil {
		write(10, 2, "Connecting...")
	} else {
		write(10, 2, "Round trip %.0f ms   you are %.0f ms ahead, others %.0f ms behind", stats.RTT*ms, stats.Lead*ms, stats.Delay*ms)
	}
	if judged != nil {
		outcome := "a hit"
		if judged.verdict.Victim == (netcode.ID{}) {
			outcome = "a miss"
		}
		write(10, 3, "Last shot: the server went back %.2f ticks and found %s", judged.verdict.Ticks, outcome)
	}

	write(500, 0, "Hits that the server agreed with")
	for r, t := range w.tally {
		write(500, r+1, "rewind %-10v %d of %d", rewind(r), t.onServer, t.onScreen)
	}
	key := func(row int, text string) vec {
		write(770, row, "%s", text)
		return vec{X: 756, Y: float64(height + 14 + 17*row)}
	}
	disc(screen, key(0, "where you saw it"), 2, seenColour)
	ring(screen, key(1, "rewound to, on a hit"), 6, hitColour)
	ring(screen, key(2, "rewound to, on a miss"), 6, missColour)
	ring(screen, key(3, "where it really was"), 6, trueColour)
}

func line(screen *ebiten.Image, from, to vec, c color.Color) {
	vector.StrokeLine(screen, float32(from.X), float32(from.Y), float32(to.X), float32(to.Y), 1.5, c, false)
}

func disc(screen *ebiten.Image, at vec, r float64, c color.Color) {
	vector.FillCircle(screen, float32(at.X), float32(at.Y), float32(r), c, false)
}

func ring(screen *ebiten.Image, at vec, r float64, c color.Color) {
	vector.StrokeCircle(screen, float32(at.X), float32(at.Y), float32(r), 1.5, c, false)
}
