package journal

import (
	"sync"
	"sync/atomic"

	"github.com/hinterland/hinterland/internal/profile/record"
)

// sealer encodes and compresses pages, which is most of a commit's work. Its
// lanes do that side by side, to the same bytes as one would.
type sealer struct {
	lanes []lane
	jobs  []sealing
	taken atomic.Int64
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
	s := &sealer{lanes: []lane{{framer: first}}}
	for len(s.lanes) < lanes {
		s.lanes = append(s.lanes, lane{framer: record.NewFramer()})
	}
	return s
}

func (s *sealer) add(key string, p record.Page) { s.jobs = append(s.jobs, sealing{key: key, page: p}) }

// finish hands put the values of the pages added since it was last called, in order.
func (s *sealer) finish(put func(key string, value []byte)) {
	var others sync.WaitGroup
	s.taken.Store(0)
	for i := 1; i < len(s.lanes); i++ {
		others.Go(func() { s.work(&s.lanes[i]) })
	}
	s.work(&s.lanes[0])
	others.Wait()
	for _, j := range s.jobs {
		put(j.key, j.value)
	}
	s.jobs = s.jobs[:0]
}

func (s *sealer) work(l *lane) {
	for i := s.taken.Add(1) - 1; i < int64(len(s.jobs)); i = s.taken.Add(1) - 1 {
		j := &s.jobs[i]
		l.payload = j.page.Append(l.payload[:0])
		j.value = l.framer.Seal(j.key, l.payload)
	}
}
