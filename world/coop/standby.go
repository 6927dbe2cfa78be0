package coop

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/store"
)

// followFence stops a host that another has replaced, and tells its guests of the standbys.
func (l *link) followFence(s store.Fenced) {
	if err := s.Err(); errors.Is(err, store.ErrFenced) {
		l.world.Fail(fmt.Errorf("co-op: %w", err))
	}
	l.carryOut(l.host.SetStandbys(s.Standbys()))
}

// noteStandbys takes the host's list of them. The host itself may come back too, as after an upgrade.
func (l *link) noteStandbys(addrs []string) {
	host, _ := l.session.Member(l.member.Host())
	l.session.SetStandbys(slices.Concat(addrs, l.opts.Standbys, []string{host.Addr})...)
}
