package session

import (
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode/session/internal/roster"
)

const maxTargets = 4 * MaxMembers

// target is an address at which there may be a host, or a way to one.
type target struct {
	addr       string
	advert     Advert        // the latest, from the Discovery or a handshake
	advertised bool          // by the Discovery, in this round
	until      time.Duration // it is worth dialling until then, whatever it advertises
	link       *link

	nextAt   time.Duration
	failures int
	refused  bool
	referred bool // a member sent us there, and we have not been yet

	// What an election needs to know.
	tried     bool
	triedAt   time.Duration
	finished  bool // a dial has come to some end
	promising bool // its last answer was a path to a host, or a senior candidate
}

// search holds the addresses that a peer may dial, and the progress of a Join.
type search struct {
	targets []*target
	byAddr  map[string]*target
	failing bool // the Discovery's error has been reported
	found   []Advert

	joinAddr string
	giveUpAt time.Duration
	lastErr  error
}

// target returns the target for addr, adding it if there is room, or else nil.
func (s *search) target(addr string) *target {
	t := s.byAddr[addr]
	if t == nil && addr != "" && len(s.targets) < maxTargets {
		if s.byAddr == nil {
			s.byAddr = map[string]*target{}
		}
		t = &target{addr: addr}
		s.targets, s.byAddr[addr] = append(s.targets, t), t
	}
	return t
}

// remember makes addr worth dialling for a while.
func (s *search) remember(addr string, until time.Duration) *target {
	t := s.target(addr)
	if t != nil {
		t.until = max(t.until, until)
	}
	return t
}

// refer is remember, for an address that should be tried first.
func (s *search) refer(addr string, until time.Duration) {
	if t := s.remember(addr, until); t != nil && !t.refused {
		t.referred = true
	}
}

// restart forgets every answer, and puts the given members first.
func (s *search) restart(members []*roster.Member, self *roster.Member, until time.Duration) {
	old := s.targets
	s.targets = nil
	clear(s.byAddr)
	for _, m := range members {
		if m != self {
			s.remember(m.Addr, until)
		}
	}
	for _, t := range old {
		s.remember(t.addr, t.until)
	}
}

// askAgain makes an election wait for fresh answers.
func (s *search) askAgain() {
	for _, t := range s.targets {
		t.tried, t.finished, t.nextAt = t.link != nil, false, 0
	}
}

// prune drops the targets that are of no more use.
func (s *search) prune(now time.Duration) {
	s.targets = slices.DeleteFunc(s.targets, func(t *target) bool {
		stale := !t.advertised && t.link == nil && now > max(t.until, t.nextAt)
		if stale {
			delete(s.byAddr, t.addr)
		}
		return stale
	})
}

func (s *search) promising() bool {
	return slices.ContainsFunc(s.targets, func(t *target) bool { return t.promising })
}

// exhausted reports whether addr has answered, or was dialled by the given time
// and shows no sign of life.
func (s *search) exhausted(addr string, by time.Duration) bool {
	t := s.byAddr[addr]
	if t == nil {
		return true
	}
	answering := t.link != nil && t.link.stage >= awaitingProof
	return t.finished || t.tried && t.triedAt <= by && !answering
}
