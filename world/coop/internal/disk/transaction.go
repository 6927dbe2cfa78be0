package disk

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/store"
)

// view is a Store that notes what is read from it.
type view struct {
	store.Store
	mu             sync.Mutex // a task may read on several goroutines
	keys, prefixes []string
}

func (v *view) Read(ctx context.Context, keys []string) ([]store.Entry, error) {
	v.mu.Lock()
	v.keys = append(v.keys, keys...)
	v.mu.Unlock()
	return v.Store.Read(ctx, keys)
}

func (v *view) Scan(ctx context.Context, prefix string, visit func(store.Entry) error) error {
	v.mu.Lock()
	v.prefixes = append(v.prefixes, prefix)
	v.mu.Unlock()
	return v.Store.Scan(ctx, prefix, visit)
}

// covers reports whether any of the keys has been read.
func (v *view) covers(keys keySet) bool {
	if slices.ContainsFunc(v.keys, func(key string) bool { return keys[key] }) {
		return true
	}
	for _, prefix := range v.prefixes {
		for key := range keys {
			if strings.HasPrefix(key, prefix) {
				return true
			}
		}
	}
	return false
}

type keySet map[string]bool

// history has the keys that the latest transactions wrote. A copy stays good on another goroutine.
type history struct {
	// written has an entry for each transaction from number first on, which is set before that reaches the store.
	written  []*atomic.Pointer[keySet]
	first    int
	finished int
}

// begin returns the next transaction.
func (h *history) begin(tasks []*task) *transaction {
	const kept = 1024
	if len(h.written) == kept {
		h.written, h.first = h.written[1:], h.first+1
	}
	tx := &transaction{tasks: tasks, earlier: *h, written: new(atomic.Pointer[keySet])}
	h.written = append(h.written, tx.written)
	return tx
}

func (h *history) forget() { h.written, h.first = nil, h.finished }

// outdates reports whether something that t has read may have been written since it began.
func (h *history) outdates(t *task) bool {
	return t.since < h.first || slices.ContainsFunc(h.written[t.since-h.first:], func(written *atomic.Pointer[keySet]) bool {
		keys := written.Load()
		return keys != nil && t.view.covers(*keys)
	})
}

// transaction is one commit to the store, of the writes of many tasks.
type transaction struct {
	tasks   []*task // once gathered, in the order of their effects
	earlier history
	written *atomic.Pointer[keySet]
	writes  []store.Write
	running bool
	err     error
}

func (tx *transaction) dropCancelled(drop func(*task)) {
	tx.tasks = slices.DeleteFunc(tx.tasks, func(t *task) bool {
		cancelled := t.cancelled()
		if cancelled {
			drop(t)
		}
		return cancelled
	})
}

// run commits. A commit that has failed may have happened, so it is repeated as it was.
func (tx *transaction) run(ctx context.Context, s store.Store) {
	if tx.written.Load() == nil {
		tx.gather(ctx, s)
	}
	if len(tx.writes) > 0 {
		tx.err = s.Commit(ctx, tx.writes)
	}
}

// gather takes the writes of the tasks whose reads still hold. The others then read
// again, one by one, from the store as the transaction leaves it so far.
func (tx *transaction) gather(ctx context.Context, s store.Store) {
	draft, written := journal.NewDraft(s), make(keySet)
	take := func(t *task) bool {
		if t.Writes == nil {
			return true
		}
		writes, ok := t.Writes()
		for _, w := range writes {
			written[w.Key] = true
		}
		return ok && draft.Commit(ctx, writes) == nil
	}
	var sound, outdated []*task
	for _, t := range tx.tasks {
		if !tx.earlier.outdates(t) && !t.view.covers(written) && take(t) {
			sound = append(sound, t)
		} else {
			outdated = append(outdated, t)
		}
	}
	for _, t := range outdated {
		t.err = t.Read(ctx, draft)
		if t.err == nil && !take(t) {
			panic("disk: a task has refused to write what it has just read")
		}
	}
	tx.tasks, tx.writes = slices.Concat(sound, outdated), draft.Writes()
	tx.written.Store(&written)
}
