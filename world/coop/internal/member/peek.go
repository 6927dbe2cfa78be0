package member

import (
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// Peek asks the host for a group's saved state, and calls done unless the epoch ends first.
func (r *Role) Peek(p seam.Peek, done func(seam.Grant)) {
	if !r.welcomed { // the next epoch asks again
		return
	}
	if r.peeks == nil {
		r.peeks = make(map[uint64]func(seam.Grant))
	}
	r.lastPeek++
	r.peeks[r.lastPeek] = done
	r.cfg.Net.Send(r.host, &wire.Peek{Token: r.lastPeek, Group: p.Group, Authored: p.Authored, Items: p.Items})
}

func (r *Role) finishPeek(m *wire.Peeked) {
	if done := r.peeks[m.Token]; done != nil {
		delete(r.peeks, m.Token)
		done(seam.Grant{Record: m.Record, Untouched: m.Untouched, Damage: m.Damage})
	}
}
