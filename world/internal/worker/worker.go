// Package worker runs blocking jobs away from the world's goroutine, and brings
// their results back to it.
package worker

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
)

// Job blocks as long as it must, then returns what the owner is to do with the result.
type Job func(ctx context.Context) (finish func())

// Pool is a set of queues with one owner, whose goroutine makes all calls.
type Pool struct {
	inline bool
	ctx    context.Context
	cancel context.CancelFunc
	meter  *Meter // nil where workers have threads of their own
	wg     sync.WaitGroup
	busy   int           // jobs started and not yet collected
	ready  chan struct{} // holds a token while done may be non-empty

	mu          sync.Mutex
	done, spare []func()
}

// NewPool returns a Pool. If inline, it has no goroutines: a job runs as it is
// started, which makes a run repeat exactly.
func NewPool(inline bool) *Pool {
	ctx, cancel := context.WithCancel(context.Background())
	return &Pool{inline: inline, ctx: ctx, cancel: cancel, ready: make(chan struct{}, 1)}
}

// Share has the jobs share their owner's thread by a Meter. Call it before Queue.
func (p *Pool) Share(m *Meter) { p.meter, p.ctx = m, context.WithValue(p.ctx, meterKey{}, m) }

// Meter returns what Share was given, or nil.
func (p *Pool) Meter() *Meter { return p.meter }

// Inline reports whether jobs run as they are started.
func (p *Pool) Inline() bool { return p.inline }

// Queue starts jobs in order, on its own goroutines.
type Queue struct {
	pool *Pool
	jobs chan Job
}

// Queue adds a queue. Its owner must keep at most depth of its jobs unfinished.
func (p *Pool) Queue(goroutines, depth int) *Queue {
	q := &Queue{pool: p, jobs: make(chan Job, depth)}
	for i := 0; i < goroutines && !p.inline; i++ {
		p.wg.Go(q.serve)
	}
	return q
}

// Start hands over a job. It does not block.
func (q *Queue) Start(job Job) {
	q.pool.busy++
	if q.pool.inline {
		q.pool.run(job)
		return
	}
	q.jobs <- job
}

func (q *Queue) serve() {
	for {
		select {
		case job := <-q.jobs:
			if cap(q.jobs) > 1 { // a queue of one, as for commits, cannot crowd a frame, and must not wait behind those that can
				q.pool.meter.pass(q.pool.ctx)
			}
			q.pool.run(job)
		case <-q.pool.ctx.Done():
			return
		}
	}
}

func (p *Pool) run(job Job) {
	finish := job(p.ctx)
	p.mu.Lock()
	p.done = append(p.done, finish)
	p.mu.Unlock()
	select {
	case p.ready <- struct{}{}:
	default:
	}
}

// Collect finishes the jobs that have returned. It does not block.
func (p *Pool) Collect() {
	p.mu.Lock()
	done := p.done
	p.done = p.spare[:0]
	p.mu.Unlock()
	p.busy -= len(done)
	for _, finish := range done {
		finish()
	}
	clear(done)
	p.spare = done
}

// Wait blocks until there may be something to Collect, unless no job is under way.
func (p *Pool) Wait(ctx context.Context) error {
	if p.busy == 0 {
		return ctx.Err()
	}
	select {
	case <-p.ready:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Stop cancels the jobs' context and waits for the goroutines.
func (p *Pool) Stop() {
	p.cancel()
	p.wg.Wait()
}

// Guard calls f, which runs a game's code, and turns a panic into an error. On a
// worker there is no caller of the game's to recover it.
func Guard(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return f()
}
