package skip

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/live"
)

// diary is a World in which something is due at each of some ticks.
type diary struct {
	live.Clock
	due, ran   []int64
	loading    int64 // a tick for which something has yet to load, or 0
	catchingUp bool
	announced  [][2]int64
}

func (d *diary) NextStop() int64 {
	next := int64(1 << 40)
	if i := slices.IndexFunc(d.due, func(tick int64) bool { return tick > d.Tick }); i >= 0 {
		next = d.due[i]
	}
	if d.loading != 0 {
		return min(next, d.loading-1)
	}
	return next
}

func (d *diary) RunStop() int {
	d.Tick++
	d.ran = append(d.ran, d.Tick)
	return 1
}

func (d *diary) CatchingUp() bool { return d.catchingUp }

func newSkipper(d *diary) *Skipper {
	return New(&d.Clock, d, func(reached, until int64) { d.announced = append(d.announced, [2]int64{reached, until}) })
}

func TestASkipStopsWhereSomethingIsDueAndWaitsForWhatLoads(t *testing.T) {
	d := &diary{due: []int64{10, 20, 500, 2000}, loading: 500, catchingUp: true}
	s := newSkipper(d)
	s.Lead(1000)
	s.Step(new(budget.Units(1)))
	assert.Equal(t, []int64{10}, d.ran, "it keeps to its budget")
	s.Step(new(budget.Meter))
	assert.False(t, s.CanStep())
	d.loading = 0
	s.Step(new(budget.Meter))
	assert.Equal(t, []int64{10, 20, 499, 500, 1000}, d.ran)
	assert.True(t, s.Active(), "what is in sight is not yet up to date")
	d.catchingUp = false
	s.Step(new(budget.Meter))
	assert.Zero(t, s.Until())
	assert.Equal(t, [][2]int64{{0, 1000}, {10, 1000}, {499, 1000}, {1000, 1000}}, d.announced)
}

func TestAFollowerGoesNoFartherThanItsLeader(t *testing.T) {
	d := &diary{due: []int64{10, 700}}
	s := newSkipper(d)
	s.Ask(1000)
	assert.True(t, s.AwaitsLeader() && !s.Active())
	s.Follow(300, 1000)
	s.Step(new(budget.Meter))
	assert.Equal(t, []int64{10, 300}, d.ran)
	assert.True(t, s.AwaitsLeader())
	s.Follow(300, 300)
	assert.Zero(t, s.Until(), "the leader has stopped")
	assert.Empty(t, d.announced)
}
