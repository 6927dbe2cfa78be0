package coop

import (
	"time"

	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// Timing is how long one request to the host took.
type Timing struct {
	// Commit is set for a commit, and not for the grant of a group.
	Commit bool
	// Served is set if this peer answered it as the host, and the time is from its arrival. Otherwise
	// this peer made it, and the time includes the network's, and for a mirror that of fetching it from its owner.
	Served bool
	Took   time.Duration
}

// timed returns done, made to report how long it was waited for.
func timed[T any](l *link, t Timing, done func(T)) func(T) {
	if l.opts.OnTiming == nil {
		return done
	}
	start := l.opts.Now()
	return func(answer T) {
		t.Took = l.opts.Now().Sub(start)
		l.opts.OnTiming(t)
		done(answer)
	}
}

func served(request wire.Message) Timing {
	_, commit := request.(*wire.Commit)
	return Timing{Commit: commit, Served: true}
}
