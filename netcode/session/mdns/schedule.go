package mdns

import "time"

const (
	minInterval = time.Second
	maxInterval = 16 * time.Second
	// idleAfter is how long after the last Browse the queries stop.
	idleAfter = 2 * time.Second
)

// schedule decides when to query. The interval doubles each time, as RFC 6762 asks.
type schedule struct {
	browsedAt, queriedAt time.Time
	interval             time.Duration // from the last query to the next
}

func (s *schedule) browse(now time.Time) {
	if now.Sub(s.browsedAt) > idleAfter {
		s.reset()
	}
	s.browsedAt = now
}

func (s *schedule) reset() { s.interval = 0 }

// take reports whether a query is due, and if so counts it as made.
func (s *schedule) take(now time.Time) bool {
	if now.Sub(s.browsedAt) > idleAfter || now.Sub(s.queriedAt) < s.interval {
		return false
	}
	s.queriedAt, s.interval = now, min(max(2*s.interval, minInterval), maxInterval)
	return true
}

// advertLife is about three queries. There are no goodbyes, so an advert lasts until it has missed them.
func (s *schedule) advertLife() time.Duration { return 3*max(s.interval, minInterval) + queryWait }
