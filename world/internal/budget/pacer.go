package budget

import "time"

// Pacer decides how much of each frame goes to streaming. The zero Pacer is ready to use.
type Pacer struct {
	starved int // frames in a row
}

// Allow returns the time for streaming in a frame that should take total, and has used some.
//
// It aims a little short, for the step that is under way at the deadline, but goes
// a little over to give streaming a quarter. A busy frame or two may leave
// streaming nothing; after that it gets its quarter whatever the cost.
func (p *Pacer) Allow(total, used time.Duration) time.Duration {
	const patience = 3
	least, margin := total/4, total/16
	left := max(total-margin-used, min(least, total+margin/2-used))
	if left >= least/2 {
		p.starved = 0
		return left
	}
	p.starved++
	if p.starved > patience {
		return least
	}
	return left
}
