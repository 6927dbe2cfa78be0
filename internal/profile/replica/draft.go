package replica

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
)

// Draft is a store as some commits would leave it. They reach the store all together or not at all.
//
// A small draft stays in memory. A large one is staged as a Receiver's copy is, unless the store is read-only.
type Draft struct {
	store.Store
	receiver Receiver
	readOnly bool

	mu      sync.RWMutex
	changes map[string][]byte // nil for a key that is deleted
	size    int
	ended   bool
}

// NewDraft begins a draft of a store that has nothing staged. It holds about so many bytes
// in memory, or a default if that is 0.
func NewDraft(s store.Store, memory int) *Draft {
	if memory == 0 {
		memory = batchSize
	}
	return &Draft{Store: s, receiver: Receiver{store: s, batch: memory}, changes: make(map[string][]byte)}
}

// End returns the store to use from now on. A small draft has yet to be written: that store
// shows it, and makes it part of its first commit.
func (d *Draft) End(ctx context.Context) (store.Store, error) {
	d.ended = true
	switch {
	case d.receiver.staged:
		d.receiver.buffer = d.writes()
		return d.Store, d.receiver.Finish(ctx)
	case len(d.changes) == 0:
		return d.Store, nil
	}
	return d, nil
}

func (d *Draft) writes() (writes []store.Write) {
	for _, key := range slices.Sorted(maps.Keys(d.changes)) {
		writes = append(writes, store.Write{Key: key, Value: d.changes[key]})
	}
	return writes
}

// Commit implements store.Store.
func (d *Draft) Commit(ctx context.Context, writes []store.Write) error {
	if err := store.CheckWrites(writes); err != nil {
		return err
	}
	if d.ended {
		return d.commitThrough(ctx, writes)
	}
	d.add(writes)
	if d.size < d.receiver.batch || d.readOnly {
		return nil
	}
	d.receiver.buffer = d.writes()
	err := d.receiver.stage(ctx)
	if errors.Is(err, store.ErrReadOnly) {
		d.readOnly, d.receiver.staged = true, false
		return nil
	}
	d.changes, d.size = make(map[string][]byte), 0
	return err
}

func (d *Draft) add(writes []store.Write) {
	for _, w := range writes {
		d.changes[w.Key] = bytes.Clone(w.Value)
		d.size += sizeOf(w.Key, w.Value)
	}
}

// commitThrough commits to the store itself, with the draft if that is not yet there.
func (d *Draft) commitThrough(ctx context.Context, writes []store.Write) error {
	if d.written() {
		return d.Store.Commit(ctx, writes)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	err := d.Store.Commit(ctx, append(d.writes(), writes...))
	switch {
	case err == nil:
		d.changes = nil
	case d.changes != nil && !errors.Is(err, store.ErrReadOnly):
		d.add(writes) // it may have happened, and the draft alone would then hide a part of it
	}
	return err
}

func (d *Draft) written() bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.changes == nil
}

func (d *Draft) staged() bool { return d.receiver.staged && !d.ended }

// Read implements store.Store.
func (d *Draft) Read(ctx context.Context, keys []string) ([]store.Entry, error) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	asked := slices.Clip(keys)
	if d.staged() {
		for _, key := range keys {
			asked = append(asked, record.StagedPrefix+key)
		}
	}
	entries, err := d.Store.Read(ctx, asked)
	if err != nil {
		return nil, err
	}
	for i, e := range entries[len(keys):] {
		if e.Value != nil || e.Err != nil {
			entries[i] = unstaged(e)
		}
	}
	for i, key := range keys {
		if value, changed := d.changes[key]; changed {
			entries[i] = store.Entry{Key: key, Value: bytes.Clone(value)}
		}
	}
	return entries[:len(keys)], nil
}

// unstaged returns the entry that a staged one stands for.
func unstaged(e store.Entry) store.Entry {
	out := store.Entry{Key: strings.TrimPrefix(e.Key, record.StagedPrefix), Err: e.Err}
	if len(e.Value) > 0 {
		out.Value = e.Value[1:]
	}
	return out
}

// Scan implements store.Store. It holds all the draft's entries that have the prefix.
func (d *Draft) Scan(ctx context.Context, prefix string, visit func(store.Entry) error) error {
	d.mu.RLock()
	defer d.mu.RUnlock()
	changed, err := d.changedUnder(ctx, prefix)
	if err != nil {
		return err
	}
	keys := slices.Sorted(maps.Keys(changed))
	visitWhile := func(due func(key string) bool) (err error) {
		for ; len(keys) > 0 && due(keys[0]) && err == nil; keys = keys[1:] {
			if e := changed[keys[0]]; e.Value != nil || e.Err != nil {
				err = visit(e)
			}
		}
		return err
	}
	err = d.Store.Scan(ctx, prefix, func(e store.Entry) error {
		err := visitWhile(func(key string) bool { return key <= e.Key })
		if _, replaced := changed[e.Key]; replaced || err != nil {
			return err
		}
		return visit(e)
	})
	if err != nil {
		return err
	}
	return visitWhile(func(string) bool { return true })
}

func (d *Draft) changedUnder(ctx context.Context, prefix string) (changed map[string]store.Entry, err error) {
	changed = make(map[string]store.Entry)
	if d.staged() {
		err = d.Store.Scan(ctx, record.StagedPrefix+prefix, func(e store.Entry) error {
			e = unstaged(e)
			changed[e.Key] = e
			return nil
		})
	}
	for key, value := range d.changes {
		if strings.HasPrefix(key, prefix) {
			changed[key] = store.Entry{Key: key, Value: bytes.Clone(value)}
		}
	}
	return changed, err
}
