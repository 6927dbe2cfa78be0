package host

import (
	"slices"

	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// SetStandbys tells the guests of a fenced host where to look for the next one, if that has changed.
func (r *Role) SetStandbys(addrs []string) Effects {
	if !slices.Equal(addrs, r.standbys) {
		r.standbys = addrs
		for _, g := range r.guests {
			r.tellOfStandbys(g)
		}
	}
	return r.effects()
}

func (r *Role) tellOfStandbys(g *guest) {
	if r.cfg.Fenced && g.id != r.cfg.Self && g.hello != nil {
		r.send(g, &wire.Standbys{Addrs: r.standbys})
	}
}
