// Package budget meters a frame's streaming work, by the clock or by counting.
package budget

import "time"

// stride is how many units pass between looks at the clock. A unit is about
// the work of loading one item, well under a microsecond.
const stride = 16

// Meter tells a loop when to stop. The zero Meter never does.
type Meter struct {
	deadline time.Time // zero when there is no limit of time
	limit    int       // 0 when there is no limit of units
	spent    int
	checked  int // spent, at the last look at the clock
	out      bool
}

// Until returns a Meter that runs out at a deadline.
func Until(deadline time.Time) Meter { return Meter{deadline: deadline} }

// Units returns a Meter that runs out after n units, or one if n is less.
func Units(n int) Meter { return Meter{limit: max(n, 1)} }

// Spend records n units of work.
func (m *Meter) Spend(n int) {
	m.spent += n
	switch {
	case m.limit > 0:
		m.out = m.spent >= m.limit
	case !m.deadline.IsZero() && m.spent-m.checked >= stride:
		m.checked = m.spent
		m.out = time.Until(m.deadline) <= 0
	}
}

// Left reports whether there is budget for more. It is true of a new Meter,
// so that every loop makes some progress however late it starts.
func (m *Meter) Left() bool { return !m.out }

// Spent returns the units recorded so far.
func (m *Meter) Spent() int { return m.spent }

// Share returns a Meter for n parts in d of what m has left. The caller passes
// what it spent on to m.Spend.
func (m *Meter) Share(n, d int) Meter {
	switch {
	case m.limit > 0:
		left := m.limit - m.spent
		return Units(left/d*n + left%d*n/d) // left*n could overflow
	case !m.deadline.IsZero():
		now := time.Now()
		return Until(now.Add(m.deadline.Sub(now) / time.Duration(d) * time.Duration(n)))
	}
	return Meter{}
}
