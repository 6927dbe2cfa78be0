package main

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/hinterland/hinterland/store"
)

// slowDisk is a Store with a switch that makes it slow enough to watch.
type slowDisk struct {
	store.Store
	slow atomic.Bool
}

func (d *slowDisk) Read(ctx context.Context, keys []string) ([]store.Entry, error) {
	d.sleep(ctx, 120*time.Millisecond)
	return d.Store.Read(ctx, keys)
}

func (d *slowDisk) Commit(ctx context.Context, writes []store.Write) error {
	d.sleep(ctx, time.Second)
	return d.Store.Commit(ctx, writes)
}

func (d *slowDisk) sleep(ctx context.Context, delay time.Duration) {
	if d.slow.Load() {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
}
