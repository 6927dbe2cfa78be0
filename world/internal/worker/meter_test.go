package worker

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

const (
	frame = 16 * time.Millisecond
	turn  = 4 * time.Millisecond
)

// metered starts jobs that each take a millisecond for every step, and counts the steps.
func metered(t *testing.T, jobs, steps int) (*Pool, *atomic.Int32) {
	p, done := NewPool(false), new(atomic.Int32)
	p.Share(NewMeter())
	t.Cleanup(p.Stop)
	p.Meter().Frame(turn)
	p.Meter().pass(t.Context()) // so that nothing has been saved up
	p.Meter().Frame(turn)
	q := p.Queue(1, jobs)
	for range jobs {
		q.Start(func(ctx context.Context) func() {
			for range steps {
				Yield(ctx)
				time.Sleep(time.Millisecond)
				done.Add(1)
			}
			return func() {}
		})
	}
	return p, done
}

func TestJobsKeepToATurnInEachFrame(t *testing.T) {
	for _, shape := range [][2]int{{100, 1}, {1, 100}} {
		synctest.Test(t, func(t *testing.T) {
			p, done := metered(t, shape[0], shape[1])
			for i := range 5 {
				time.Sleep(frame)
				assert.EqualValues(t, 4*(i+1), done.Load())
				p.Meter().Frame(turn)
			}
		})
	}
}

func TestJobsFinishThoughNoFrameComes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, done := metered(t, 10, 1)
		time.Sleep(3 * frameWait)
		assert.EqualValues(t, 10, done.Load())
	})
}

func TestABlockingCallGetsMostOfTheThreadButNotAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, done := metered(t, 120, 1)
		start := time.Now()
		for done.Load() < 120 {
			p.Meter().Block(t.Context())
			p.Collect()
			assert.NoError(t, p.Wait(t.Context()))
		}
		assert.InDelta(t, 140, time.Since(start).Milliseconds(), 10)
	})
}
