// Package disk does a peer's work on its own store, strictly in order. That order
// is what lets no grant outrun a save, and no post be both in a grant and after it.
package disk

import (
	"context"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/world/internal/worker"
)

// Job is one piece of work. Any of its fields may be nil.
type Job struct {
	// Run is called on the worker. If it fails it is tried again, and later jobs wait.
	Run  func(context.Context) error
	Done func()
	// Cancelled reports whether what is left of the job is to be skipped.
	Cancelled func() bool
}

func (j Job) cancelled() bool { return j.Cancelled != nil && j.Cancelled() }

// Queue runs jobs. Its methods, and all of a Job but Run, are called on one goroutine.
type Queue struct {
	workers *worker.Pool
	queue   *worker.Queue
	waiting []Job
	running bool

	retryAfter     int64
	failed         func(error)
	err            error // of the job that is to be tried again
	frame, retryAt int64
}

// NewQueue returns a Queue, which has no goroutine if it is inline. When a job
// fails it calls failed, and waits retryAfter frames.
func NewQueue(inline bool, retryAfter int64, failed func(error)) *Queue {
	workers := worker.NewPool(inline)
	return &Queue{workers: workers, queue: workers.Queue(1, 1), retryAfter: retryAfter, failed: failed}
}

// Add queues a job.
func (q *Queue) Add(j Job) { q.waiting = append(q.waiting, j) }

// Busy reports whether any job is unfinished.
func (q *Queue) Busy() bool { return q.running || len(q.waiting) > 0 }

// Step finishes the jobs that have run, and starts those that wait. It reports
// whether the latter have finished already.
func (q *Queue) Step(frame int64) bool {
	q.frame = frame
	q.workers.Collect()
	if q.running || len(q.waiting) == 0 || frame < q.retryAt {
		return false
	}
	jobs := slices.DeleteFunc(q.waiting, Job.cancelled)
	q.waiting, q.running = nil, true
	q.queue.Start(func(ctx context.Context) func() {
		for i, j := range jobs {
			if j.Run == nil {
				continue
			}
			if err := j.Run(ctx); err != nil {
				return func() { q.finish(jobs[:i], jobs[i:], err) }
			}
		}
		return func() { q.finish(jobs, nil, nil) }
	})
	q.workers.Collect()
	return !q.running
}

func (q *Queue) finish(done, left []Job, err error) {
	q.running, q.err = false, nil
	q.waiting = slices.Concat(left, q.waiting)
	for _, j := range done {
		if j.Done != nil && !j.cancelled() {
			j.Done()
		}
	}
	if err != nil {
		q.err, q.retryAt = fmt.Errorf("save: %w", err), q.frame+q.retryAfter
		q.failed(q.err)
	}
}

// TakeError returns the last failure once, and has its job tried again without delay.
func (q *Queue) TakeError() error {
	err := q.err
	if err != nil {
		q.err, q.retryAt = nil, 0
	}
	return err
}

// Stop cancels the running job, and waits for it.
func (q *Queue) Stop() { q.workers.Stop() }
