package coopsuite

import (
	"errors"
	"time"

	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/internal/cluster"
	"github.com/hinterland/hinterland/netcode/transport"
)

// crowd is what a session costs. Times are means of Update.
type crowd struct {
	aloneMs, ownerMs, hostMs, visitorMs float64
	hostMbit, ownerMbit                 float64
	nearLag, lag                        float64
}

func (c crowd) figures(prefix string, guestOwns bool) []measure.Figure {
	figures := []measure.Figure{
		{Key: prefix + "owner_ms", Value: c.ownerMs}, {Key: prefix + "owner_ratio", Value: c.ownerMs / c.aloneMs},
		{Key: prefix + "owner_mbit", Value: c.ownerMbit}, {Key: prefix + "visitor_ms", Value: c.visitorMs},
		{Key: prefix + "near_lag", Value: c.nearLag}, {Key: prefix + "mean_lag", Value: c.lag},
	}
	if guestOwns {
		figures = append(figures, measure.Figure{Key: prefix + "host_ms", Value: c.hostMs}, measure.Figure{Key: prefix + "host_mbit", Value: c.hostMbit})
	}
	return figures
}

// measureCrowd takes turns, a second at a time, between a session and its owner alone.
func measureCrowd(walkers, players int, guestOwns bool, frames int) (c crowd, err error) {
	const turn = 60
	link := transport.Conditions{Delay: delay}
	alone, err := newField(walkers, 1, false, link)
	if err != nil {
		return c, err
	}
	defer alone.Stop()
	f, err := newField(walkers, players, guestOwns, link)
	if err != nil {
		return c, err
	}
	defer f.Stop()
	if err := errors.Join(alone.run(turn), f.run(frames/2)); err != nil {
		return c, err
	}

	host, visitor := f.players[0], f.players[players-1]
	for _, p := range append(f.players, alone.owner) {
		p.updates = nil
	}
	alone.owner.label, f.owner.label, visitor.label = "alone", "owner", "visitor"
	began, hostSent, ownerSent := f.Steps, host.Sent(), f.owner.Sent()
	for left := frames; left > 0; left -= turn {
		if err := errors.Join(alone.run(min(left, turn)), f.run(min(left, turn))); err != nil {
			return c, err
		}
	}
	mean := func(p *player) float64 { return measure.Sum(p.updates) / float64(len(p.updates)) }
	mbit := func(sent uint64) float64 {
		return 8e-6 * float64(sent) / (time.Duration(f.Steps-began) * cluster.Tick).Seconds()
	}
	c = crowd{
		aloneMs: mean(alone.owner), ownerMs: mean(f.owner), hostMs: mean(host), visitorMs: mean(visitor),
		hostMbit: mbit(host.Sent() - hostSent), ownerMbit: mbit(f.owner.Sent() - ownerSent),
	}
	c.nearLag, c.lag, err = f.lag(visitor)
	return c, err
}
