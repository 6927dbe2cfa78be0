package window

import (
	"slices"
	"time"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
)

// toggleSplit adds the second player, or sends them away.
func (g *game) toggleSplit() {
	change := g.opts.Party.Split
	if len(g.panes) > 1 {
		change = g.opts.Party.Unsplit
	}
	err := change(g.ctx)
	g.splitAsked = false
	g.syncPanes()
	if err != nil {
		g.panes[0].notices.Warn(err.Error())
	}
}

// syncPanes makes the panes follow the party's members.
func (g *game) syncPanes() {
	p, first := g.opts.Party, g.panes[0]
	if first.member != p.Me {
		first.enter(p.Me)
		g.clock.Paused = false // alone, nothing loads in a pause
	}
	switch split := p.Companion.World != nil; {
	case split && len(g.panes) == 1:
		second := newPane(g, p.Companion)
		second.zoomControl = first.zoomControl
		g.panes = append(g.panes, second)
	case !split && len(g.panes) > 1:
		g.panes[1].close()
		g.panes, g.focus = g.panes[:1], 0
	}
}

// splitInput gives the keys to the pane in focus, and the mouse to the one that it is
// over. A click moves the focus.
func (g *game) splitInput(in input) []input {
	under := len(g.panes) - 1
	for under > 0 && in.mouse.At.X < g.panes[under].left {
		under--
	}
	if in.mouse.Click {
		g.focus = under
	}
	inputs := make([]input, len(g.panes))
	inputs[g.focus] = in
	for i := range inputs {
		inputs[i].mouse = ui.Mouse{At: in.mouse.At}
	}
	inputs[under].mouse = in.mouse
	return inputs
}

// drawFrame separates the pane from its neighbour, and shows which has the keys.
func (s *pane) drawFrame(focused bool) {
	if focused {
		s.canvas.Outline(s.canvas.Bounds(), 3, s.peerColor(s.member.Peer.ID().String()))
	} else {
		s.canvas.Outline(s.canvas.Bounds(), 3, ui.Night)
	}
}

// changeConditions steps the second player's latency or loss.
func (s *pane) changeConditions(p press) {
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
