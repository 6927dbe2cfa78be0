package replica

import (
	"context"
	"errors"
	"strings"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
)

// batchSize is about the most that a Receiver holds in memory, or commits at once.
const batchSize = 8 << 20

// Receiver takes a store from one whole state to another, in bounded memory.
//
// A small difference is one commit. A large one is first staged beside the profile, which
// stays as it was. It is then moved into place with the header replaced by [record.Replacing],
// so that nothing reads a mixture. After a crash or an error, [Recover] ends either phase.
type Receiver struct {
	store  store.Store
	batch  int
	buffer []store.Write
	size   int
	staged bool
}

// NewReceiver begins a copy, given its sender's Stale.
func NewReceiver(ctx context.Context, s store.Store, stale []byte) (*Receiver, error) {
	if err := checkBuckets(len(stale)); err != nil {
		return nil, err
	}
	r := &Receiver{store: s, batch: batchSize}
	return r, s.Scan(ctx, "", func(e store.Entry) error {
		if stale[bucketOf(e.Key, len(stale))] != 0 {
			r.buffer = append(r.buffer, store.Write{Key: e.Key})
		}
		return e.Err
	})
}

// Write takes the sender's next part or commit, and keeps the slice's values.
func (r *Receiver) Write(ctx context.Context, writes []store.Write) error {
	r.buffer = append(r.buffer, writes...)
	for _, w := range writes {
		r.size += sizeOf(w.Key, w.Value)
	}
	if r.size < r.batch {
		return nil
	}
	return r.stage(ctx)
}

func sizeOf(key string, value []byte) int {
	const overhead = 64
	return overhead + len(key) + len(value)
}

func (r *Receiver) stage(ctx context.Context) error {
	writes := r.buffer
	r.buffer, r.size, r.staged = nil, 0, true
	for i, w := range writes {
		writes[i] = stagedWrite(w)
	}
	return r.store.Commit(ctx, writes)
}

func stagedWrite(w store.Write) store.Write {
	if w.Value == nil {
		return store.Write{Key: record.StagedPrefix + w.Key, Value: []byte{}}
	}
	return store.Write{Key: record.StagedPrefix + w.Key, Value: append([]byte{1}, w.Value...)}
}

// Finish makes the store the copy.
func (r *Receiver) Finish(ctx context.Context) error {
	if !r.staged {
		return r.store.Commit(ctx, r.buffer)
	}
	if err := r.stage(ctx); err != nil {
		return err
	}
	headers, err := r.store.Read(ctx, []string{record.HeaderKey, record.StagedPrefix + record.HeaderKey})
	if err != nil {
		return err
	}
	begin := []store.Write{{Key: record.HeaderKey, Value: []byte(record.Replacing)}}
	if headers[1].Value == nil { // the copy has the same header
		begin = append(begin, stagedWrite(store.Write{Key: record.HeaderKey, Value: headers[0].Value}))
	}
	if err := r.store.Commit(ctx, begin); err != nil {
		return err
	}
	return unstage(ctx, r.store, r.batch, true)
}

// Recover finishes a copy that was being moved into place, or discards one that had not all arrived.
// It writes nothing to a store that has neither.
func Recover(ctx context.Context, s store.Store) error {
	header, err := s.Read(ctx, []string{record.HeaderKey})
	if err != nil || header[0].Err != nil { // with a damaged header there is no telling which
		return err
	}
	return unstage(ctx, s, batchSize, string(header[0].Value) == record.Replacing)
}

var errBatchFull = errors.New("the batch is full")

// unstage deletes the staged keys a batch at a time, and if asked applies them. The header goes last.
func unstage(ctx context.Context, s store.Store, batch int, apply bool) error {
	for more := true; more; {
		var writes, header []store.Write
		size := 0
		err := s.Scan(ctx, record.StagedPrefix, func(e store.Entry) error {
			if size >= batch {
				return errBatchFull
			}
			if e.Err != nil && apply {
				return e.Err
			} else if e.Err != nil { // the profile beside it may be sound
				return nil
			}
			key, moved := strings.TrimPrefix(e.Key, record.StagedPrefix), []store.Write{{Key: e.Key}}
			if apply && len(e.Value) > 0 {
				moved = append(moved, store.Write{Key: key, Value: e.Value[1:]})
			} else if apply {
				moved = append(moved, store.Write{Key: key})
			}
			if key == record.HeaderKey {
				header = moved
			} else {
				writes, size = append(writes, moved...), size+sizeOf(e.Key, e.Value)
			}
			return nil
		})
		more = errors.Is(err, errBatchFull)
		if !more {
			writes = append(writes, header...)
		}
		if (err == nil || more) && len(writes) > 0 {
			err = s.Commit(ctx, writes)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
