package disk

import (
	"context"
	"sync/atomic"

	"github.com/hinterland/hinterland/store"
)

// Meter is a Store that counts the bytes read from it, so that a long job can be seen to progress.
type Meter struct {
	store.Store
	bytes atomic.Int64
}

// Bytes returns the count so far. Any goroutine may call it.
func (m *Meter) Bytes() int64 { return m.bytes.Load() }

// Read implements store.Store.
func (m *Meter) Read(ctx context.Context, keys []string) ([]store.Entry, error) {
	entries, err := m.Store.Read(ctx, keys)
	for _, e := range entries {
		m.bytes.Add(int64(len(e.Key) + len(e.Value)))
	}
	return entries, err
}

// Scan implements store.Store.
func (m *Meter) Scan(ctx context.Context, prefix string, visit func(store.Entry) error) error {
	return m.Store.Scan(ctx, prefix, func(e store.Entry) error {
		m.bytes.Add(int64(len(e.Key) + len(e.Value)))
		return visit(e)
	})
}
