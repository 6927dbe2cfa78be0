package journal

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
)

// sealer encodes and compresses records, which is most of a commit's work. Its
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
	group  wigroup.Key
	key    string
	record record.Group
	value  []byte
	err    error
}

func newSealer(first *record.Framer, lanes int) *sealer {
	s := &sealer{lanes: []lane{{framer: first}}}
	for len(s.lanes) < lanes {
		s.lanes = append(s.lanes, lane{framer: record.NewFramer()})
	}
	return s
}

func (s *sealer) add(group wigroup.Key, key string, r record.Group) {
	s.jobs = append(s.jobs, sealing{group: group, key: key, record: r})
}

// finish hands put the values of the records added since it was last called, in order.
func (s *sealer) finish(put func(key string, value []byte)) error {
	var others sync.WaitGroup
	s.taken.Store(0)
	for i := 1; i < len(s.lanes); i++ {
		others.Go(func() { s.work(&s.lanes[i]) })
	}
	s.work(&s.lanes[0])
	others.Wait()
	for _, j := range s.jobs {
		if j.err != nil {
			return fmt.Errorf("group %v: %w", j.group, j.err)
		}
		put(j.key, j.value)
	}
	s.jobs = s.jobs[:0]
	return nil
}

func (s *sealer) work(l *lane) {
	for i := s.taken.Add(1) - 1; i < int64(len(s.jobs)); i = s.taken.Add(1) - 1 {
		j := &s.jobs[i]
		if l.payload = j.record.Append(l.payload[:0]); len(l.payload) > record.MaxSize {
			j.err = fmt.Errorf("%w: its record is %d MiB, and the limit is %d", store.ErrTooLarge, len(l.payload)>>20, record.MaxSize>>20)
		} else {
			j.value = l.framer.Seal(j.key, l.payload)
		}
	}
}
