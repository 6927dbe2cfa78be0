package netcode

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAGhostWithAnIntervalIsSentSeldomAndStillGlides(t *testing.T) {
	r := newRig(t)
	o := r.spawn(wolf)
	for _, c := range []struct{ interval, entries, lag int }{{1, 160, 0}, {20, 10, 15}, {4, 40, 3}, {0, 160, 0}} {
		r.link.SetInterval(o, c.interval)
		entries := 0
		for tick := range 320 {
			if tick == 160 {
				entries = 0
			}
			o.SetFloat(posX, float64(r.sender.Tick()))
			g, before := r.receiver.Ghost(o.ID()), 0.0
			if g != nil {
				before = g.Float(posX)
			}
			entries += r.burst(MaxSnapshot, 0, nil)
			if g != nil {
				require.InDelta(t, 1, g.Float(posX)-before, 1, "it neither goes back nor leaps")
			}
			if tick >= 160 {
				require.InDelta(t, 1, g.Float(posX)-before, 1e-9)
			}
		}
		assert.Equal(t, c.entries, entries)
		assert.EqualValues(t, c.lag, r.ghost(o).Lag())
	}
}

// burst ends a tick with a Burst, of which a share is lost.
func (r *rig) burst(budget int, loss float64, random *rand.Rand) (entries int) {
	now, sent := r.sender.Tick(), 0
	entries = r.link.Burst([]byte{7}, budget, func(datagram []byte) {
		sent += len(datagram) - 1
		if loss == 0 || random.Float64() > loss {
			must(r.t, r.receiver.Receive(now, datagram[1:]))
		}
	})
	require.LessOrEqual(r.t, sent, budget+budget/4+MinBudget)
	must(r.t, r.link.Ack(r.receiver.Ack(nil)))
	r.receiver.Update(now)
	must(r.t, r.sender.Begin(now+1))
	return entries
}

func TestBurstsKeepToTheirBudgetAndConverge(t *testing.T) {
	for _, budget := range []int{200, 20_000} {
		r, random := newRig(t), rand.New(rand.NewPCG(1, 2))
		ghosts := r.spawnMany(400)
		for tick := range 150 {
			for i, o := range ghosts {
				o.SetFloat(posX, float64(tick*i)/50)
				switch random.IntN(400) {
				case 0, 1, 2:
					r.link.SetInterval(o, 1<<random.IntN(6))
				case 3, 4, 5:
					must(t, o.SetBlob(fmt.Appendf(nil, "%0*d", 10+i%2*i, tick)))
				case 6:
					o.Despawn()
					ghosts[i] = r.spawn(wolf)
				}
			}
			r.burst(budget, 0.2, random)
		}
		for range 600 {
			r.burst(budget, 0.2, random)
		}
		requireSame(t, r.link, r.receiver)
		assert.False(t, r.link.Pending())
	}
}

func TestUnderATightBudgetShortIntervalsGoFirst(t *testing.T) {
	r := newRig(t)
	ghosts := r.spawnMany(2000)
	near := ghosts[len(ghosts)-1]
	for _, o := range ghosts[:len(ghosts)-1] {
		r.link.SetInterval(o, 16)
	}
	r.burst(MinBudget, 0, nil)
	r.receiver.Update(r.sender.Tick() + 2)
	assert.NotNil(t, r.receiver.Ghost(near.ID()))
}
