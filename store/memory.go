package store

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"
)

// Memory is a Store that lasts as long as the process.
type Memory struct {
	mu sync.RWMutex
	// values is nil once closed. A value is replaced, never changed in place,
	// so it may be copied after mu is released.
	values map[string][]byte
}

var _ Store = (*Memory)(nil)

// NewMemory returns an empty store.
func NewMemory() *Memory {
	return &Memory{values: map[string][]byte{}}
}

// Read implements [Store].
func (m *Memory) Read(ctx context.Context, keys []string) ([]Entry, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if err := m.usable(ctx); err != nil {
		return nil, err
	}
	entries := make([]Entry, len(keys))
	for i, key := range keys {
		entries[i] = Entry{Key: key, Value: bytes.Clone(m.values[key])}
	}
	return entries, nil
}

// Commit implements [Store].
func (m *Memory) Commit(ctx context.Context, writes []Write) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.usable(ctx); err != nil {
		return err
	}
	if err := CheckWrites(writes); err != nil {
		return err
	}
	for _, w := range writes {
		if w.Value == nil {
			delete(m.values, w.Key)
		} else {
			m.values[w.Key] = bytes.Clone(w.Value)
		}
	}
	return nil
}

// Scan implements [Store]. It looks at every key, whatever the prefix.
func (m *Memory) Scan(ctx context.Context, prefix string, visit func(Entry) error) error {
	entries, err := m.matching(ctx, prefix)
	if err != nil {
		return err
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	for _, e := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		e.Value = bytes.Clone(e.Value)
		if err := visit(e); err != nil {
			return err
		}
	}
	return nil
}

// Close implements [Store]. It discards the contents.
func (m *Memory) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.values = nil
	return nil
}

// matching returns the entries under prefix, unordered and sharing their values with m.
func (m *Memory) matching(ctx context.Context, prefix string) ([]Entry, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if err := m.usable(ctx); err != nil {
		return nil, err
	}
	var entries []Entry
	for key, value := range m.values {
		if strings.HasPrefix(key, prefix) {
			entries = append(entries, Entry{Key: key, Value: value})
		}
	}
	return entries, nil
}

func (m *Memory) usable(ctx context.Context) error {
	if m.values == nil {
		return ErrClosed
	}
	return ctx.Err()
}
