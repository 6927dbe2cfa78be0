package wire

import (
	"context"
	"errors"

	"github.com/hinterland/hinterland/store"
)

const (
	// partSize is about how much of a profile goes in one Part.
	partSize = 256 << 10
	// MaxProfile bounds a profile that is sent whole, since that passes through memory.
	MaxProfile = 1 << 30
)

// Size returns the bytes of a Part's keys and values.
func (p *Part) Size() (size int) {
	for _, w := range p.Writes {
		size += len(w.Key) + len(w.Value)
	}
	return size
}

// Split reads a whole store into parts.
func Split(ctx context.Context, s store.Store, attempt uint64) ([]*Part, error) {
	parts, size, total := []*Part{{Attempt: attempt, First: true}}, 0, 0
	err := s.Scan(ctx, "", func(e store.Entry) error {
		if size > partSize {
			parts, size = append(parts, &Part{Attempt: attempt}), 0
		}
		last := parts[len(parts)-1]
		last.Writes = append(last.Writes, store.Write{Key: e.Key, Value: e.Value})
		size += len(e.Key) + len(e.Value)
		total += len(e.Key) + len(e.Value)
		if total > MaxProfile {
			return errors.New("it is over 1 GiB")
		}
		return e.Err
	})
	parts[len(parts)-1].Last = true
	return parts, err
}
