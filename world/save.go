package world

import (
	"context"

	"github.com/hinterland/hinterland/world/internal/save"
)

// Receipt follows a request to save.
type Receipt save.Receipt

// Done reports whether the world as it stood at the request is durable, or, if
// there is an Err, never will be; only in co-op can that happen.
func (r *Receipt) Done() bool {
	done, _ := (*save.Receipt)(r).Result()
	return done
}

// Err returns why the last attempt failed, while the commit is being tried again.
func (r *Receipt) Err() error {
	_, err := (*save.Receipt)(r).Result()
	return err
}

// Save asks for a commit as soon as the one in flight has finished. It does not block.
func (w *World) Save() *Receipt { return (*Receipt)(w.saver.Save()) }

// Flush is Save that blocks until the world is durable, or an attempt fails.
func (w *World) Flush(ctx context.Context) error {
	poll, stop := w.saver.Await()
	defer stop()
	return w.runUntil(ctx, false, func() (done, idle bool, err error) {
		done, err = poll()
		return done, true, err
	})
}
