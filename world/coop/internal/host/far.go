package host

import (
	"context"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// FarNews is for the world on the host's own machine. See seam.FarWorld.
type FarNews struct {
	Keep    *journal.Far
	Wakes   []record.Wake
	Claimed []wigroup.Key
}

// handOverFar reads what is out of sight for the host's own member, whose epoch has just begun.
// Later commits are queued behind it, so their posts and wakes are news to that member.
func (r *Role) handOverFar(self *guest) {
	var far *journal.Far
	e := self.epoch
	r.queue(func(ctx context.Context, p *Profile) (err error) {
		far, err = p.journal.Far(ctx)
		return err
	}, func() {
		if self.epoch == e {
			r.out.Far.Keep = far
		}
	})
}

// newsToHost returns those of a commit's changes to the schedule that the host's own
// world must hear of. Of its own commits, that is only what they have sent away.
func (r *Role) newsToHost(from *guest, posts []seam.Post, report journal.Report) []record.Wake {
	if from.id != r.cfg.Self || len(report.Wakes) == 0 {
		return report.Wakes
	}
	sent := make(map[worlditem.ID]bool)
	for _, p := range posts {
		if p.Item != nil {
			sent[p.Item.ID()] = true
		} else {
			sent[p.Action.ID] = true
		}
	}
	for _, d := range report.Dropped {
		sent[d.Item.ID()] = true
	}
	return slices.DeleteFunc(report.Wakes, func(w record.Wake) bool { return !sent[w.ID] })
}

// LeasedToGuest reports whether a member other than the host's own has a group.
func (r *Role) LeasedToGuest(key wigroup.Key) bool {
	g := r.byEpoch[r.table.Owner(key)]
	return g != nil && g.id != r.cfg.Self
}

// AnnounceSkip tells the guests how far the clock has been skipped.
func (r *Role) AnnounceSkip(reached, until int64) Effects {
	r.skipped = reached
	for _, g := range r.guests {
		if g.id != r.cfg.Self && g.epoch != 0 {
			r.send(g, &wire.Skipped{Attempt: g.hello.Attempt, Reached: reached, Until: until})
		}
	}
	return r.effects()
}

// Skipped returns the tick of the last AnnounceSkip, or 0.
func (r *Role) Skipped() int64 { return r.skipped }
