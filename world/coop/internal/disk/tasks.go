package disk

import (
	"cmp"
	"context"
	"slices"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/internal/worker"
)

const (
	readers = 16 // goroutines
	// maxLanes is more than a full session has at work.
	maxLanes = 4 * session.MaxMembers
	// maxPerTurn bounds the tasks that a lane is given at once, and so how long the first waits for the last.
	maxPerTurn = 64
)

// Task is work that may run beside other tasks.
type Task struct {
	// Locks name each Subject at most once.
	Locks []Lock
	// Member is whom it is for. One member's tasks take at most two workers.
	Member session.PeerID
	// Read is called on a worker, with a store that it must not write to. It is called again if it
	// fails, or if another task has changed what it read. It is nil if the task only keeps its place in line.
	Read func(context.Context, store.Store) error
	// Writes, unless it is nil, returns what the last Read would have committed. It is called for one task at
	// a time, in the order of their writes. If ok is false, Read is called once more, and then it must be true.
	Writes func() (writes []store.Write, ok bool)
	// Done is called once the writes are durable.
	Done func()
	// Cancelled, if set, reports whether what is left of the task is to be skipped.
	Cancelled func() bool
}

type task struct {
	Task
	number int // in the order of adding
	lacks  int // locks

	since int   // the first transaction that had not finished when its Read began
	view  *view // what that read
	err   error
}

func (t *task) cancelled() bool { return t.Cancelled != nil && t.Cancelled() }

func byNumber(a, b *task) int { return cmp.Compare(a.number, b.number) }

// lane is a run of tasks that one worker does in turn.
type lane struct {
	member  session.PeerID
	writing bool
}

// tasks has those that are past the last Job. Each goes from the locks to ready, to a lane, and
// then, if it writes or has read what has changed, to unwritten and a transaction.
type tasks struct {
	added, open int
	locks       locks
	ready       []*task
	failed      []*task
	readers     *worker.Queue // made when first needed
	lanes       map[lane]bool
	unwritten   []*task
	writing     *transaction
	history     history
	delayed     []delayed
}

// delayed is a stage whose end a simulation has put off.
type delayed struct {
	until  int64
	finish func()
}

func (ts *tasks) admit(t *task) {
	if ts.locks == nil {
		ts.locks, ts.lanes = make(locks), make(map[lane]bool)
	}
	ts.added++
	ts.open++
	t.number = ts.added
	if ts.locks.acquire(t) {
		ts.ready = append(ts.ready, t)
	}
}

func (q *Queue) stepTasks() {
	ts := &q.tasks
	if ts.open == 0 {
		ts.history.forget()
		return
	}
	q.finishDelayed()
	if q.frame >= q.retryAt {
		ts.ready, ts.failed = append(ts.ready, ts.failed...), nil
	}
	q.startReads()
	q.startWrites()
}

// startReads gives the ready tasks to their lanes, and finishes those that have nothing to read.
func (q *Queue) startReads() {
	ts := &q.tasks
	var toRead []*task
	for len(ts.ready) > 0 {
		ready := ts.ready
		ts.ready = nil
		slices.SortFunc(ready, byNumber)
		for _, t := range ready {
			if t.Read == nil || t.cancelled() {
				q.finishTask(t)
			} else {
				toRead = append(toRead, t)
			}
		}
	}
	turns := make(map[lane][]*task)
	var order []lane
	for _, t := range toRead {
		l := lane{t.Member, t.Writes != nil}
		if ts.lanes[l] || len(turns[l]) == maxPerTurn || len(ts.lanes)+len(order) == maxLanes {
			ts.ready = append(ts.ready, t)
			continue
		}
		if turns[l] == nil {
			order = append(order, l)
		}
		t.since, turns[l] = ts.history.finished, append(turns[l], t)
	}
	for _, l := range order {
		q.startLane(l, turns[l])
	}
}

func (q *Queue) startLane(l lane, turn []*task) {
	ts := &q.tasks
	if ts.readers == nil {
		ts.readers = q.workers.Queue(readers, maxLanes)
	}
	ts.lanes[l] = true
	q.start(ts.readers, func(ctx context.Context) {
		for _, t := range turn {
			t.view = &view{Store: q.cfg.Store}
			t.err = t.Read(ctx, t.view)
		}
	}, func() {
		delete(ts.lanes, l)
		for _, t := range turn {
			switch {
			case t.err != nil:
				q.failTask(t)
			case t.Writes != nil || ts.history.outdates(t):
				ts.unwritten = append(ts.unwritten, t)
			default:
				q.finishTask(t)
			}
		}
	})
}

// startWrites begins a transaction of all that waits for one, or repeats one that has failed.
func (q *Queue) startWrites() {
	ts := &q.tasks
	if ts.writing == nil && len(ts.unwritten) > 0 {
		slices.SortFunc(ts.unwritten, byNumber)
		ts.writing, ts.unwritten = ts.history.begin(ts.unwritten), nil
		ts.writing.dropCancelled(q.finishTask)
	}
	tx := ts.writing
	if tx == nil || tx.running || tx.err != nil && q.frame < q.retryAt {
		return
	}
	if !slices.ContainsFunc(tx.tasks, func(t *task) bool { return !t.cancelled() }) {
		q.finishWrites(tx)
		return
	}
	tx.running = true
	q.start(q.writer, func(ctx context.Context) { tx.run(ctx, q.cfg.Store) }, func() {
		tx.running = false
		if tx.err != nil {
			q.fail(tx.err)
		} else {
			q.finishWrites(tx)
		}
	})
}

func (q *Queue) finishWrites(tx *transaction) {
	q.tasks.writing = nil
	q.tasks.history.finished++
	for _, t := range tx.tasks {
		if t.err != nil {
			q.failTask(t)
		} else {
			q.finishTask(t)
		}
	}
}

func (q *Queue) failTask(t *task) {
	q.tasks.failed = append(q.tasks.failed, t)
	if !t.cancelled() {
		q.fail(t.err)
	}
}

func (q *Queue) finishTask(t *task) {
	ts := &q.tasks
	q.finished++
	ts.open--
	ts.ready = ts.locks.release(t, ts.ready)
	if t.Done != nil && !t.cancelled() {
		t.Done()
	}
}

// start has a worker call run, and a later Step call finish.
func (q *Queue) start(on *worker.Queue, run func(context.Context), finish func()) {
	var delay int64
	if q.cfg.Delay != nil {
		delay = q.cfg.Delay()
	}
	on.Start(func(ctx context.Context) func() {
		run(ctx)
		return func() {
			q.finished++
			if delay > 0 {
				q.tasks.delayed = append(q.tasks.delayed, delayed{q.frame + delay, finish})
			} else {
				finish()
			}
		}
	})
}

func (q *Queue) finishDelayed() {
	all := q.tasks.delayed
	q.tasks.delayed = nil
	for _, d := range all {
		if d.until <= q.frame {
			d.finish()
		} else {
			q.tasks.delayed = append(q.tasks.delayed, d)
		}
	}
}
