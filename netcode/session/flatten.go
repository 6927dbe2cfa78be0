package session

import (
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode/session/internal/roster"
	"github.com/hinterland/hinterland/netcode/session/internal/wire"
)

// move is the server's latest request that a member change its parent. It is
// forgotten when the member joins anywhere.
type move struct {
	to       *roster.Member
	heldTill time.Duration // the place is kept for it
	retryAt  time.Duration
	tries    int
}

// flatten asks the deepest members to take the free places nearest the server.
func (s *Session) flatten() {
	vacancies := s.roster.WithRoom()
	if len(vacancies) == 0 {
		return
	}
	var deep []*roster.Member
	for _, m := range s.roster.Members {
		if m.Rooted && m.Depth > vacancies[0].Depth+1 && s.now >= s.hostState.moves[m].retryAt {
			deep = append(deep, m)
		}
	}
	slices.SortStableFunc(deep, func(a, b *roster.Member) int { return b.Depth - a.Depth })
	for _, m := range deep {
		i := slices.IndexFunc(vacancies, func(v *roster.Member) bool { return v.Children+s.expected(v) < v.FanOut })
		if i < 0 || m.Depth <= vacancies[i].Depth+1 {
			return
		}
		// A member that cannot reach its place is asked less and less often.
		tries, held := s.hostState.moves[m].tries+1, s.now+s.cfg.handshake()
		s.hostState.moves[m] = move{vacancies[i], held, held + time.Duration(min(tries, 8))*s.cfg.Timeout, tries}
		s.sendDown(m.Serial, &wire.Move{Serial: m.Serial, Parent: vacancies[i].Serial})
	}
}

// expected counts the members on their way to a parent.
func (s *Session) expected(parent *roster.Member) (n int) {
	for _, mv := range s.hostState.moves {
		if mv.to == parent && s.now < mv.heldTill {
			n++
		}
	}
	return n
}
