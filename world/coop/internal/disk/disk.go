// Package disk does a peer's work on its own store.
//
// A Job has the store to itself. Tasks, which are a host's grants and commits, run at once, and
// their writes share transactions. Their results are as if they had run one by one in the order
// of their Done calls, and those that share a Lock keep the order in which they were added. That
// is what lets no grant outrun a save, and no post be both in a grant and after it.
package disk

import (
	"context"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/internal/worker"
)

// Job is work that waits for all before it, and that all after it waits for. Any of its fields may be nil.
type Job struct {
	// Run is called on a worker. If it fails it is tried again.
	Run  func(context.Context) error
	Done func()
	// Cancelled reports whether what is left of the job is to be skipped.
	Cancelled func() bool
}

func (j Job) cancelled() bool { return j.Cancelled != nil && j.Cancelled() }

// Config describes a Queue.
type Config struct {
	// Store is what tasks work on.
	Store store.Store
	// Inline does all the work within Step, so that a run repeats exactly.
	Inline bool
	// Failed is told when work fails, which then waits for RetryAfter frames.
	Failed     func(error)
	RetryAfter int64
	// Delay, if set, returns how many frames a stage of a task is to take. It is for simulations.
	Delay func() int64
}

// Queue runs jobs and tasks. Its methods, and their Done and Cancelled, are called on one goroutine.
type Queue struct {
	cfg     Config
	workers *worker.Pool
	writer  *worker.Queue // runs jobs and transactions
	waiting []work
	running bool // jobs are
	tasks   tasks

	err            error // of the work that is to be tried again
	frame, retryAt int64
	finished       int // counts stages, so that Step can tell of progress
}

// work is a job, unless it has a task.
type work struct {
	job  Job
	task *task
}

// NewQueue returns an empty Queue.
func NewQueue(cfg Config) *Queue {
	workers := worker.NewPool(cfg.Inline)
	return &Queue{cfg: cfg, workers: workers, writer: workers.Queue(1, 1)}
}

// Add queues a job.
func (q *Queue) Add(j Job) { q.waiting = append(q.waiting, work{job: j}) }

// AddTask queues a task.
func (q *Queue) AddTask(t Task) { q.waiting = append(q.waiting, work{task: &task{Task: t}}) }

// Busy reports whether anything is unfinished.
func (q *Queue) Busy() bool { return q.running || len(q.waiting)+q.tasks.open > 0 }

// Step finishes the work that has run, and starts what can. It reports whether anything has finished,
// in which case another Step may find more to do.
func (q *Queue) Step(frame int64) bool {
	before := q.finished
	q.frame = frame
	if frame >= q.retryAt {
		q.err = nil
	}
	q.workers.Collect()
	for !q.running && len(q.waiting) > 0 && q.waiting[0].task != nil {
		q.tasks.admit(q.waiting[0].task)
		q.waiting[0] = work{}
		q.waiting = q.waiting[1:]
	}
	q.stepTasks()
	q.startJobs()
	q.workers.Collect()
	return q.finished > before
}

// startJobs hands the worker all the jobs that are next in line.
func (q *Queue) startJobs() {
	if q.running || q.tasks.open > 0 || q.frame < q.retryAt {
		return
	}
	var jobs []Job
	for ; len(q.waiting) > 0 && q.waiting[0].task == nil; q.waiting = q.waiting[1:] {
		jobs = append(jobs, q.waiting[0].job)
		q.waiting[0] = work{}
	}
	if len(jobs) == 0 {
		return
	}
	jobs, q.running = slices.DeleteFunc(jobs, Job.cancelled), true
	q.writer.Start(func(ctx context.Context) func() {
		for i, j := range jobs {
			if j.Run == nil {
				continue
			}
			if err := j.Run(ctx); err != nil {
				return func() { q.finishJobs(jobs[:i], jobs[i:], err) }
			}
		}
		return func() { q.finishJobs(jobs, nil, nil) }
	})
}

func (q *Queue) finishJobs(done, left []Job, err error) {
	q.running = false
	q.finished++
	for _, j := range slices.Backward(left) {
		q.waiting = slices.Insert(q.waiting, 0, work{job: j})
	}
	for _, j := range done {
		if j.Done != nil && !j.cancelled() {
			j.Done()
		}
	}
	if err != nil {
		q.fail(err)
	}
}

// fail reports an error, unless an earlier one is still being waited out.
func (q *Queue) fail(err error) {
	if q.frame >= q.retryAt {
		q.err, q.retryAt = fmt.Errorf("save: %w", err), q.frame+max(q.cfg.RetryAfter, 1)
		q.cfg.Failed(q.err)
	}
}

// TakeError returns the last failure once, and has its work tried again without delay.
func (q *Queue) TakeError() error {
	err := q.err
	if err != nil {
		q.err, q.retryAt = nil, 0
	}
	return err
}

// Stop cancels the work that is running, and waits for it.
func (q *Queue) Stop() { q.workers.Stop() }
