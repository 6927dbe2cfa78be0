package flow

import "time"

const (
	// A path is poor if it is full below poorRate, takes poorTrip there and back, or loses poorLoss of its datagrams.
	poorRate = 100_000
	poorTrip = 500 * time.Millisecond
	poorLoss = 0.2
	// It counts as poor from strikes signs of that over the time lasting, until there has been none for the time calm.
	strikes       = 3
	lasting, calm = 2 * time.Second, 5 * time.Second
)

// quality judges a path, slowly enough for a game to show it.
type quality struct {
	signs       int
	first, last time.Time
	// As loss was last measured.
	mark            byte
	passed, arrived int64
}

func (q *quality) observe(now time.Time, s *Sender, full bool) {
	const enough = 30 // marks to measure loss by
	sign := full && s.rate < poorRate || s.base > poorTrip
	if s.mark-q.mark >= enough {
		sign = sign || float64(s.arrived.datagrams-q.arrived) < (1-poorLoss)*float64(s.passed-q.passed)
		q.mark, q.passed, q.arrived = s.mark, s.passed, s.arrived.datagrams
	}
	if now.Sub(q.last) > calm {
		q.signs, q.first = 0, now
	}
	if sign {
		q.signs, q.last = q.signs+1, now
	}
}

// Poor reports whether the path has lately been too thin for what is sent, very long or very lossy.
func (s *Sender) Poor() bool {
	q := &s.quality
	return q.signs >= strikes && q.last.Sub(q.first) >= lasting && s.now.Sub(q.last) <= calm
}
