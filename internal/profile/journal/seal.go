package journal

import (
	"sync"

	"github.com/hinterland/hinterland/internal/profile/record"
)

// sealer encodes and compresses pages, which is half of a commit's work. Its helpers
// do that while the commit prepares the next, to the same bytes as it would alone.
type sealer struct {
	own     lane
	helpers []lane
	jobs    []*sealing
	queue   chan *sealing // nil while the helpers rest
	working sync.WaitGroup
}

type lane struct {
	framer  *record.Framer
	payload []byte
}

type sealing struct {
	key   string
	page  record.Page
	value []byte
}

func newSealer(first *record.Framer, lanes int) *sealer {
	s := &sealer{own: lane{framer: first}}
	for range lanes - 1 {
		s.helpers = append(s.helpers, lane{framer: record.NewFramer()})
	}
	return s
}

// add takes a page, of which nothing may change before finish.
func (s *sealer) add(key string, p record.Page) {
	const waitingPerHelper = 16
	if s.queue == nil && len(s.helpers) > 0 {
		s.queue = make(chan *sealing, waitingPerHelper*len(s.helpers))
		for i := range s.helpers {
			s.working.Go(func() { s.helpers[i].serve(s.queue) })
		}
	}
	j := &sealing{key: key, page: p}
	s.jobs = append(s.jobs, j)
	select {
	case s.queue <- j:
	default:
		s.own.seal(j)
	}
}

// wait returns once every page is sealed, and the helpers have ended.
func (s *sealer) wait() {
	if s.queue != nil {
		close(s.queue)
		s.own.serve(s.queue)
		s.working.Wait()
		s.queue = nil
	}
}

// finish hands put the values of the pages added since it was last called, in order.
func (s *sealer) finish(put func(key string, value []byte)) {
	s.wait()
	for _, j := range s.jobs {
		put(j.key, j.value)
	}
	s.jobs = nil
}

func (l *lane) serve(queue <-chan *sealing) {
	for j := range queue {
		l.seal(j)
	}
}

func (l *lane) seal(j *sealing) {
	l.payload = j.page.Append(l.payload[:0])
	j.page, j.value = record.Page{}, l.framer.Seal(j.key, l.payload)
}
