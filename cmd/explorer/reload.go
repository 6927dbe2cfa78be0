package main

import (
	"context"
	"fmt"
	"time"

	"github.com/hinterland/hinterland/world"
)

// reloadResult is a map file as it stands after a save.
type reloadResult struct {
	source world.Source // nil with an error
	err    error
}

// watch returns the window's Reload. Files are watched and parsed on a
// goroutine of their own, until ctx ends.
func watch(ctx context.Context, flags worldFlags, c content) func() (world.Source, error) {
	saved := make(chan reloadResult)
	go watchFile(ctx, flags, c, saved)
	return func() (world.Source, error) {
		select {
		case r := <-saved:
			return r.source, r.err
		default:
			return nil, nil
		}
	}
}

func watchFile(ctx context.Context, flags worldFlags, current content, saved chan<- reloadResult) {
	ticks := time.Tick(time.Second / 2)
	for lastError := ""; ctx.Err() == nil; <-ticks {
		if !current.file.Changed() {
			continue
		}
		next, err := flags.openContent(ctx)
		if err == nil && next.info.ID != current.info.ID {
			err = fmt.Errorf("%s is now another world; start the explorer again to open it", flags.file)
		}
		result := reloadResult{err: err}
		switch {
		case err == nil:
			current, lastError, result.source = next, "", next.config.Source
		case err.Error() == lastError:
			continue
		default:
			lastError = err.Error()
		}
		select {
		case saved <- result:
		case <-ctx.Done():
		}
	}
}
