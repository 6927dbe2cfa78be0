package coop

import (
	"context"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// worldLink is a link as its world sees it. It implements seam.Link.
type worldLink struct{ l *link }

func (w worldLink) Attach(to seam.World, setup seam.Setup) error { return w.l.attach(to, setup) }
func (w worldLink) Receive(ticking bool) (ticks int)             { return w.l.beginFrame(ticking) }
func (w worldLink) Send()                                        { w.l.endFrame() }
func (w worldLink) Wait(ctx context.Context) error               { return w.l.wait(ctx) }
func (w worldLink) Close(orderly bool)                           { w.l.close(orderly) }
func (w worldLink) Name() string                                 { return w.l.self.String() }
func (w worldLink) Random() uint64                               { return w.l.random() }
func (w worldLink) Grid() grid.Grid                              { return w.l.member.Grid() }
func (w worldLink) Players() []string                            { return w.l.visitor.Players() }
func (w worldLink) Seen(key wigroup.Key) float64                 { return w.l.visitor.Seen(key) }

func (w worldLink) Claim(c seam.Claim, done func(seam.Grant)) {
	if w.l.member.Welcomed() {
		w.l.visitor.Claim(w.l.member.Host(), c, timed(w.l, Timing{}, done))
	} else { // the next epoch claims it again
		w.l.visitor.Release(c.Group)
	}
}

func (w worldLink) Peek(p seam.Peek, done func(seam.Grant)) { w.l.member.Peek(p, done) }

func (w worldLink) Release(key wigroup.Key) {
	w.l.visitor.Release(key)
	w.l.owner.Release(key)
}

func (w worldLink) Commit(c seam.Commit, done func([]journal.Found)) {
	w.l.committedAt = w.l.opts.Now()
	w.l.member.Commit(c, timed(w.l, Timing{Commit: true}, done))
}

func (w worldLink) Saw(by record.Origin, id worlditem.ID, pos worlditem.Vec, distance float64) (within, known bool) {
	return w.l.owner.Saw(by, id, pos, distance)
}
