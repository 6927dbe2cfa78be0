package session

import (
	"slices"
	"time"
)

// SetStandbys gives other addresses at which the host may be, or may come back: those of processes that have its Key
// and wait to take its place. Join tries them beside its own address. So does a member whose host is lost or has
// left, before any other member. They replace those given before, and outlast Stop.
func (s *Session) SetStandbys(addrs ...string) { s.standbys = slices.Clone(addrs) }

// dialStandbys puts them ahead of other targets. They do not back off far, since one may take over at any moment.
func (s *Session) dialStandbys(until time.Duration) {
	for _, addr := range s.standbys {
		if t := s.search.remember(addr, until); t != nil && t.link == nil && s.now >= t.nextAt {
			t.referred, t.failures = true, min(t.failures, 1)
		}
	}
}
