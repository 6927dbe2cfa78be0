package world

import (
	"context"
	"fmt"
	"time"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/world/internal/worker"
)

// saver makes each commit the world at one tick, without stopping the world.
//
// A changed item is marked with the current epoch. A cut ends the epoch, which
// costs nothing. The items marked with it are then encoded over the next frames,
// and one that is about to change again is copied first.
type saver struct {
	queue  *worker.Queue
	header record.Header // of the last cut
	phase  phase

	epoch uint32
	open  *journal.Batch // the changes since the last cut
	dirty []Handle
	asks  asks

	cut      *journal.Batch // nil while idle
	uncopied []Handle
	copies   copies
	cutAsks  asks
	cutMail  seam.Commit // what leaves with it, in co-op
	cutAt    int64       // the frame

	err      error // of the last attempt
	failures int
	retryAt  int64
	paused   bool
	awaited  bool // the game is blocked in Flush
}

type phase uint8

const (
	idle phase = iota
	capturing
	committing
	retrying
)

// asks are the requests that a commit answers.
type asks struct {
	receipt *Receipt
	lookups []*Lookup
}

// Receipt follows a request to save.
type Receipt struct {
	done bool
	err  error
}

// Done reports whether the world as it stood at the request is durable, or, if
// there is an Err, never will be; only in co-op can that happen.
func (r *Receipt) Done() bool { return r.done }

// Err returns why the last attempt failed, while the commit is being tried again.
func (r *Receipt) Err() error { return r.err }

// Save asks for a commit as soon as the one in flight has finished. It does not block.
func (w *World) Save() *Receipt {
	s := &w.saver
	if s.asks.receipt == nil {
		s.asks.receipt = &Receipt{err: s.err}
	}
	return s.asks.receipt
}

// Flush is Save that blocks until the world is durable, or an attempt fails.
func (w *World) Flush(ctx context.Context) error {
	s := &w.saver
	receipt, failures := w.Save(), s.failures
	s.retryAt, s.awaited = 0, true
	defer func() { s.awaited = false }()
	return w.runUntil(ctx, false, func() (done, idle bool, err error) {
		if s.failures > failures {
			return false, false, s.err
		}
		failures = s.failures
		if receipt.done {
			return true, false, receipt.err
		}
		return false, true, nil
	})
}

// changed reports whether there is something new since the last cut.
func (w *World) changed() bool {
	return len(w.saver.dirty) > 0 || w.saver.open.Size() > 0 || w.unpostedActions() || w.coop.urgent()
}

// unsaved reports whether a crash now would lose something.
func (w *World) unsaved() bool {
	return w.changed() || w.saver.phase != idle || w.saver.asks.receipt != nil
}

func (w *World) lookingUp() bool {
	s := &w.saver
	return s.err == nil && len(s.asks.lookups)+len(s.cutAsks.lookups) > 0
}

func (w *World) cutIfDue() {
	s := &w.saver
	if s.phase == retrying && w.frame >= s.retryAt {
		w.commit()
	}
	if s.phase != idle {
		return
	}
	// Cutting at half the bound keeps a sound store from ever pausing the world.
	due := w.cfg.Autosave > 0 && w.frame-s.cutAt >= int64(w.cfg.Autosave) || w.backlog() > w.cfg.MaxBacklog/2 || w.coop.urgent()
	if s.asks.receipt == nil && len(s.asks.lookups) == 0 && (!due || !w.changed()) {
		return
	}
	onlyLookups := s.asks.receipt == nil && !w.changed()
	s.phase, s.cutAsks, s.asks = capturing, s.asks, asks{}
	if onlyLookups {
		return
	}
	if w.postActions(); w.coop != nil {
		s.cutMail, w.coop.outbox, w.coop.outboxed = w.coop.outbox, seam.Commit{}, 0
	}
	s.header.PlayTime, s.header.Tick = w.PlayTime(), w.tick
	s.header.Commit++
	s.cut, s.open, s.cutAt = s.open, new(journal.Batch), w.frame
	s.uncopied, s.dirty = s.dirty, make([]Handle, 0, min(len(s.dirty), 1<<13))
	s.epoch++
}

// captureSome encodes the items of the cut while the budget lasts, and then commits.
func (w *World) captureSome(b *budget.Meter) {
	s := &w.saver
	if s.phase != capturing {
		return
	}
	for ; len(s.uncopied) > 0; s.uncopied = s.uncopied[1:] {
		if !b.Left() {
			return
		}
		if it := w.resolve(s.uncopied[0]); it != nil && w.inCut(it) {
			w.capture(it, s.cut, s.header.Tick)
		}
		b.Spend(1)
	}
	if !w.encodeCopies(b) {
		return
	}
	if s.uncopied = nil; w.fatal == nil {
		w.commit()
	}
}

func (w *World) commit() {
	s := &w.saver
	if s.phase = committing; w.coop != nil {
		w.commitToHost()
		return
	}
	batch, header, lookups := s.cut, s.header, s.cutAsks.lookups
	commit := w.profile.Commit
	if s.awaited {
		commit = w.profile.CommitParallel
	}
	s.queue.Start(func(ctx context.Context) func() {
		if batch != nil {
			header.SavedAt = time.Now()
			if err := commit(ctx, batch, header); err != nil {
				return func() { w.commitFailed(err) }
			}
		}
		answers := make([]journal.Found, len(lookups))
		for i, l := range lookups {
			answers[i] = w.profile.Find(ctx, l.id)
		}
		return func() { w.committed(answers) }
	})
}

func (w *World) committed(answers []journal.Found) {
	s := &w.saver
	if s.cut != nil {
		w.stats.Commits++
		w.emit(Event{Type: Saved})
	}
	if r := s.cutAsks.receipt; r != nil {
		*r = Receipt{done: true}
	}
	if r := s.asks.receipt; r != nil {
		r.err = nil
	}
	for i, l := range s.cutAsks.lookups {
		w.answer(l, answers[i])
	}
	s.phase, s.cut, s.cutAsks, s.cutMail, s.err, s.failures = idle, nil, asks{}, seam.Commit{}, nil, 0
}

func (w *World) commitFailed(err error) {
	s := &w.saver
	s.phase, s.err, s.retryAt = retrying, fmt.Errorf("save: %w", err), w.frame+backoff(s.failures)
	s.failures++
	for _, r := range [...]*Receipt{s.cutAsks.receipt, s.asks.receipt} {
		if r != nil {
			r.err = s.err
		}
	}
	w.emit(Event{Type: SaveFailed, Err: s.err})
}

// backlog returns the bytes of changes that are not yet durable, besides those in live items.
func (w *World) backlog() int {
	const handleSize = 8
	s := &w.saver
	size := s.open.Size() + s.cut.Size() + handleSize*len(s.dirty)
	if w.coop != nil {
		size += w.coop.outboxed
	}
	return size
}

// pauseIfBehind reports whether streaming must wait for the store.
func (w *World) pauseIfBehind() bool {
	s := &w.saver
	if behind := w.backlog() > w.cfg.MaxBacklog; behind != s.paused {
		if s.paused = behind; behind {
			w.emit(Event{Type: StreamingPaused, Err: ErrBacklog})
		} else {
			w.emit(Event{Type: StreamingResumed})
		}
	}
	return s.paused
}
