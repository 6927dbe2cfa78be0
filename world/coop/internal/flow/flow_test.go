package flow

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const frame = time.Second / 60

// path is a link with room for a second in its queue, on which a sender sends all that it may.
type path struct {
	rate          int
	delay, jitter time.Duration
	loss          float64
	missed        float64 // the share of frames in which the game does not run

	Sender
	receiver  Receiver
	now, free time.Time
	underWay  map[time.Time][]func()
	random    *rand.Rand
}

func newPath(rate int) *path {
	return &path{rate: rate, delay: 50 * time.Millisecond, now: time.Unix(0, 0), underWay: map[time.Time][]func(){}, random: rand.New(rand.NewPCG(1, 1))}
}

func (p *path) carry(wait time.Duration, arrive func()) {
	if p.random.Float64() >= p.loss {
		at := p.now.Add((wait+p.delay+time.Duration(p.random.Float64()*float64(p.jitter)))/frame*frame + frame)
		p.underWay[at] = append(p.underWay[at], arrive)
	}
}

// miss has what arrives now wait for the next frame.
func (p *path) miss() {
	next := p.now.Add(frame)
	p.underWay[next] = append(p.underWay[p.now], p.underWay[next]...)
}

// run returns the share of the link that is used, and the longest wait in its queue.
func (p *path) run(t *testing.T, seconds int) (used float64, longest time.Duration) {
	const size = 500
	for range 60 * seconds {
		p.now = p.now.Add(frame)
		if p.missed > 0 && p.random.Float64() < p.missed {
			p.miss()
			continue
		}
		for _, arrive := range p.underWay[p.now] {
			arrive()
		}
		p.Advance(p.now, 1)
		p.receiver.EndFrame(p.now)
		for p.Credit() > 0 || p.WantsProbe() {
			mark := p.SentDatagram(size)
			if p.free.Before(p.now) {
				p.free = p.now
			}
			if p.free.Sub(p.now) > time.Second {
				continue
			}
			p.free = p.free.Add((size + Overhead) * time.Second / time.Duration(p.rate))
			used, longest = used+size+Overhead, max(longest, p.free.Sub(p.now))
			p.carry(p.free.Sub(p.now), func() { p.receiver.Datagram(p.now, size, mark) })
		}
		if p.receiver.Due(p.now) {
			report, _, ok := ParseReport(p.receiver.AppendReport(nil, p.now))
			require.True(t, ok)
			p.carry(0, func() { p.Read(p.now, report) })
		}
	}
	return used / float64(seconds*p.rate), longest
}

func TestTheRateFollowsThePathWithAShortQueue(t *testing.T) {
	p := newPath(0)
	for _, rate := range []int{32_000, 1_000_000, 16_000, 300_000} {
		p.rate = rate
		p.run(t, 25)
		used, longest := p.run(t, 20)
		t.Logf("at %d: %.2f, %v", rate, used, longest)
		assert.Greater(t, used, 0.8)
		assert.Less(t, longest, 300*time.Millisecond)
		assert.Equal(t, rate < poorRate, p.Poor())
	}
}

func TestJitterLossAndALongerPathAreNotTakenForAQueue(t *testing.T) {
	p := newPath(500_000)
	p.run(t, 5)
	p.delay, p.jitter, p.loss = 150*time.Millisecond, 40*time.Millisecond, 0.1
	p.run(t, 20)
	used, _ := p.run(t, 20)
	assert.Greater(t, used, 0.7)
	assert.False(t, p.Poor())

	p.loss = 0.4
	p.run(t, 10)
	assert.True(t, p.Poor())
}

func TestAStallIsNotTakenForAQueue(t *testing.T) {
	p := newPath(32_000)
	p.run(t, 10)
	for range 10 {
		for range 30 {
			p.now = p.now.Add(frame)
			p.miss()
		}
		used, _ := p.run(t, 1)
		assert.Greater(t, used, 0.8)
	}
}

func TestSlowAndUnevenFramesAreNotTakenForAQueue(t *testing.T) {
	for _, missed := range []float64{0.5, 0.8, 0.9} {
		p := newPath(1_000_000)
		p.delay, p.missed = 0, missed
		p.run(t, 10)
		used, _ := p.run(t, 20)
		t.Log(missed, used)
		assert.Greater(t, used, 0.4)
		assert.False(t, p.Poor())
	}
}

func FuzzReport(f *testing.F) {
	f.Add([]byte{0, 200, 1, 1, 0, 0, 0}, []byte{90, 200, 2, 1, 255, 127, 3, 9})
	f.Fuzz(func(t *testing.T, first, second []byte) {
		p := newPath(32_000)
		p.SentPiece(10)
		for _, data := range [][]byte{first, second} {
			p.run(t, 1)
			report, _, _ := ParseReport(data)
			p.Read(p.now, report)
		}
		require.True(t, p.Rate() >= minRate && p.Rate() <= maxRate)
	})
}
