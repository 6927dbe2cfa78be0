package load

import (
	"context"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/worker"
	"github.com/hinterland/hinterland/worlditem"
)

// searches are the questions of which chunk the Source has an item in. One is asked at a time.
type searches struct {
	queue   *worker.Queue // nil until the first
	waiting []worker.Job  // the first is under way
}

// Search has answer told which chunk of the Source's areas has an item, or the zero key if none has.
func (l *Loader) Search(id worlditem.ID, answer func(wigroup.Key, error)) {
	s := &l.searches
	if s.queue == nil {
		s.queue = l.cfg.Workers.Queue(1, 1)
	}
	s.waiting = append(s.waiting, func(ctx context.Context) func() {
		var key wigroup.Key
		err := worker.Guard(func() (err error) {
			key, err = l.finder.search(ctx, id, worlditem.Pos{})
			return err
		})
		return func() {
			s.waiting = s.waiting[1:]
			if len(s.waiting) > 0 {
				s.queue.Start(s.waiting[0])
			}
			answer(key, err)
		}
	})
	if len(s.waiting) == 1 {
		s.queue.Start(s.waiting[0])
	}
}

// Searches returns how many are yet to be answered.
func (l *Loader) Searches() int { return len(l.searches.waiting) }
