package main

import (
	"context"
	"fmt"
	"time"

	"github.com/hinterland/hinterland/world"
)

// reread is a map file as it stands after a save.
type reread struct {
	content content
	err     error
}

// watch returns the window's Reload. Files are watched and parsed on a
// goroutine of their own, until ctx ends.
func (s *sitting) watch(ctx context.Context) func() (*world.World, *world.Viewer, error) {
	saved := make(chan reread)
	go watchFile(ctx, *s.flags, s.content, saved)
	return func() (*world.World, *world.Viewer, error) {
		select {
		case r := <-saved:
			if r.err != nil {
				return nil, nil, r.err
			}
			return s.replace(ctx, r.content)
		default:
			return nil, nil, nil
		}
	}
}

func watchFile(ctx context.Context, flags worldFlags, current content, saved chan<- reread) {
	ticker := time.NewTicker(time.Second / 2)
	defer ticker.Stop()
	for told := ""; ctx.Err() == nil; <-ticker.C {
		if !current.file.Changed() {
			continue
		}
		next, err := flags.openContent(ctx)
		if err == nil && next.info.ID != current.info.ID {
			err = fmt.Errorf("%s is now another world; start the explorer again to open it", flags.file)
		}
		switch {
		case err == nil:
			current, told = next, ""
		case err.Error() == told:
			continue
		default:
			told = err.Error()
		}
		select {
		case saved <- reread{next, err}:
		case <-ctx.Done():
		}
	}
}

// replace saves the world, and opens its profile on new content.
func (s *sitting) replace(ctx context.Context, next content) (*world.World, *world.Viewer, error) {
	if err := s.world.Close(); err != nil {
		return nil, nil, err
	}
	next.config.Store = s.content.config.Store
	s.content = next
	if err := s.open(ctx); err != nil {
		return nil, nil, err
	}
	return s.world, s.me, nil
}
