package window

import (
	"slices"
	"time"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
)

// toggleSplit adds the second player, or sends them away.
func (g *game) toggleSplit() {
	change := g.opts.Party.Split
	if len(g.seats) > 1 {
		change = g.opts.Party.Unsplit
	}
	err := change(g.ctx)
	g.splitAsked = false
	g.reseat()
	if err != nil {
		g.seats[0].notices.Warn(err.Error())
	}
}

// reseat makes the seats follow the party's members.
func (g *game) reseat() {
	p, first := g.opts.Party, g.seats[0]
	if first.member != p.Me {
		first.enter(p.Me)
		g.clock.Paused = false // alone, nothing loads in a pause
	}
	switch split := p.Companion.World != nil; {
	case split && len(g.seats) == 1:
		second := newSeat(g, p.Companion)
		second.lens = first.lens
		g.seats = append(g.seats, second)
	case !split && len(g.seats) > 1:
		g.seats[1].close()
		g.seats, g.focus = g.seats[:1], 0
	}
}

// share gives the keys to the seat in focus, and the mouse to the one that it is
// over. A click moves the focus.
func (g *game) share(in input) []input {
	under := len(g.seats) - 1
	for under > 0 && in.mouse.At.X < g.seats[under].left {
		under--
	}
	if in.mouse.Click {
		g.focus = under
	}
	inputs := make([]input, len(g.seats))
	inputs[g.focus] = in
	for i := range inputs {
		inputs[i].mouse = ui.Mouse{At: in.mouse.At}
	}
	inputs[under].mouse = in.mouse
	return inputs
}

// drawFrame parts the seat from its neighbour, and shows which has the keys.
func (s *seat) drawFrame(focused bool) {
	if focused {
		s.canvas.Outline(s.canvas.Bounds(), 3, s.peerColor(s.member.Peer.ID().String()))
	} else {
		s.canvas.Outline(s.canvas.Bounds(), 3, ui.Night)
	}
}

// changeLine steps the second player's latency or loss.
func (s *seat) changeLine(p press) {
	const ms = time.Millisecond
	line := s.game.opts.Party.Conditions()
	if p.index == 0 {
		line.Delay = step([]time.Duration{0, 25 * ms, 50 * ms, 100 * ms, 200 * ms, 400 * ms}, line.Delay, p.shift)
	} else {
		line.Loss = step([]float64{0, .02, .05, .1, .2, .3}, line.Loss, p.shift)
	}
	s.game.opts.Party.SetConditions(line)
}

// step returns the value after one, or before it, going round at the ends.
func step[T comparable](values []T, from T, back bool) T {
	i := slices.Index(values, from) + 1
	if back {
		i += len(values) - 2
	}
	return values[i%len(values)]
}
