package member

import (
	"slices"

	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// maxSurveys bounds those that wait for the host. Past that the oldest is answered as if the host had found nobody.
const maxSurveys = 1024

type survey struct {
	wire.Survey
	done func([]seam.Traveller)
}

// AskSkip asks the host to skip, and reports whether there is one.
func (r *Role) AskSkip(until int64) bool {
	if r.welcomed {
		r.cfg.Net.Send(r.host, &wire.AskSkip{Until: until})
	}
	return r.welcomed
}

// followSkip also has the host's clock measured afresh.
func (r *Role) followSkip(m *wire.Skipped) {
	if !r.welcomed { // it has overtaken the welcome, which may have an earlier tick
		r.earlySkip = m
		return
	}
	r.skipped, r.clock, r.pingedAt = max(r.skipped, m.Reached), netcode.Clock{}, 0
	r.cfg.World.FollowSkip(m.Reached, m.Until)
}

// Survey asks the host for travellers, and asks again in each new epoch until it is answered.
func (r *Role) Survey(q seam.Survey, done func([]seam.Traveller)) {
	if len(r.surveys) == maxSurveys {
		r.finishSurvey(&wire.Surveyed{Token: r.surveys[0].Token})
		r.warn("over %d surveys of travellers wait for the host; the oldest lists only those that are live here", maxSurveys)
	}
	r.surveyed++
	s := survey{wire.Survey{Token: r.surveyed, Survey: q}, done}
	r.surveys = append(r.surveys, s)
	if r.welcomed {
		r.cfg.Net.Send(r.host, &s.Survey)
	}
}

func (r *Role) finishSurvey(m *wire.Surveyed) {
	if i := slices.IndexFunc(r.surveys, func(s survey) bool { return s.Token == m.Token }); i >= 0 {
		done := r.surveys[i].done
		r.surveys = slices.Delete(r.surveys, i, i+1)
		done(m.Travellers)
	}
}

// resumeFar follows the beginning of an epoch at a tick.
func (r *Role) resumeFar(tick int64) {
	r.skipped = tick
	if m := r.earlySkip; m != nil {
		r.earlySkip = nil
		r.followSkip(m)
	}
	for i := range r.surveys {
		r.cfg.Net.Send(r.host, &r.surveys[i].Survey)
	}
}
