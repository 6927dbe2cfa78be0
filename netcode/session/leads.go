package session

import (
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode/session/internal/roster"
)

const maxLeads = 4 * MaxMembers

// lead is an address at which there may be a host, or a way to one.
type lead struct {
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
	tried    bool
	triedAt  time.Duration
	finished bool // a dial has come to some end
	hope     bool // its last answer was a path to a host, or a senior candidate
}

// search is the leads of a peer, and the goal of one that Join started.
type search struct {
	leads  []*lead
	byAddr map[string]*lead
	found  []Advert

	target   string
	giveUpAt time.Duration
	lastErr  error
}

// lead returns the lead for addr, adding it if there is room, or else nil.
func (s *search) lead(addr string) *lead {
	ld := s.byAddr[addr]
	if ld == nil && addr != "" && len(s.leads) < maxLeads {
		if s.byAddr == nil {
			s.byAddr = map[string]*lead{}
		}
		ld = &lead{addr: addr}
		s.leads, s.byAddr[addr] = append(s.leads, ld), ld
	}
	return ld
}

// remember makes addr worth dialling for a while.
func (s *search) remember(addr string, until time.Duration) *lead {
	ld := s.lead(addr)
	if ld != nil {
		ld.until = max(ld.until, until)
	}
	return ld
}

// refer is remember, for an address that should be tried first.
func (s *search) refer(addr string, until time.Duration) {
	if ld := s.remember(addr, until); ld != nil && !ld.refused {
		ld.referred = true
	}
}

// restart forgets every answer, and puts the given members first.
func (s *search) restart(members []*roster.Member, self *roster.Member, until time.Duration) {
	old := s.leads
	s.leads = nil
	clear(s.byAddr)
	for _, m := range members {
		if m != self {
			s.remember(m.Addr, until)
		}
	}
	for _, ld := range old {
		s.remember(ld.addr, ld.until)
	}
}

// askAgain makes an election wait for fresh answers.
func (s *search) askAgain() {
	for _, ld := range s.leads {
		ld.tried, ld.finished, ld.nextAt = ld.link != nil, false, 0
	}
}

// prune drops the leads that are of no more use.
func (s *search) prune(now time.Duration) {
	s.leads = slices.DeleteFunc(s.leads, func(ld *lead) bool {
		stale := !ld.advertised && ld.link == nil && now > max(ld.until, ld.nextAt)
		if stale {
			delete(s.byAddr, ld.addr)
		}
		return stale
	})
}

func (s *search) hopeful() bool {
	return slices.ContainsFunc(s.leads, func(ld *lead) bool { return ld.hope })
}

// exhausted reports whether addr has answered, or was dialled by the given time
// and shows no sign of life.
func (s *search) exhausted(addr string, by time.Duration) bool {
	ld := s.byAddr[addr]
	if ld == nil {
		return true
	}
	answering := ld.link != nil && ld.link.stage >= awaitingProof
	return ld.finished || ld.tried && ld.triedAt <= by && !answering
}
