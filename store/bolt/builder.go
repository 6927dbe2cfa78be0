package bolt

import (
	"bytes"
	"context"
	"errors"
	"os"

	"go.etcd.io/bbolt"

	"github.com/hinterland/hinterland/store/bolt/internal/pages"
)

const (
	// batchSize bounds the bytes that long work holds in memory, but for one large value.
	batchSize = 4 << 20
	// entryCost is what an entry takes in a leaf, besides its key and data.
	entryCost = 16 + dataAt
)

// builder fills an empty file with entries in order of key.
type builder struct {
	db     *bbolt.DB
	size   pages.Size
	totals totals

	// batch ends with the entry whose link is not settled yet.
	batch     []builtEntry
	batchSize int
	// lost says that keys may be missing after that entry.
	lost bool
}

type builtEntry struct{ key, value []byte }

func newBuilder(f *os.File, size pages.Size) (*builder, error) {
	db, err := openDB(f, pages.Meta{Size: size})
	if err != nil {
		return nil, err
	}
	db.NoSync, db.NoGrowSync = true, true
	return &builder{db: db, size: size, batch: []builtEntry{{[]byte(manifestKey), manifest{}.value(size)}}}, nil
}

// add takes over a stored key and value.
func (b *builder) add(key, value []byte) error {
	b.link(key)
	b.batchSize += len(key) + len(value) + 8*entryCost
	if b.batchSize > batchSize {
		if err := b.flush(); err != nil {
			return err
		}
	}
	b.totals.add(value)
	b.batch = append(b.batch, builtEntry{key, value})
	return nil
}

func (b *builder) link(next []byte) {
	last := b.batch[len(b.batch)-1]
	setLink(last.value, last.key, next, !b.lost)
	b.lost = false
}

func (b *builder) flush() error {
	batch := b.batch
	b.batch, b.batchSize = nil, 0
	return guard(func() error {
		return b.db.Update(func(tx *bbolt.Tx) error {
			bucket, err := tx.CreateBucketIfNotExists([]byte(bucketName))
			if err != nil {
				return err
			}
			bucket.FillPercent = 1
			for _, e := range batch {
				if err := bucket.Put(e.key, e.value); err != nil {
					return err
				}
			}
			return putManifest(bucket, manifest{uint64(tx.ID()), b.totals}, b.size)
		})
	})
}

func (b *builder) finish() error {
	b.link(nil)
	return errors.Join(b.flush(), b.db.Close())
}

func (b *builder) abandon() { _ = b.db.Close() }

// copy adds every entry of r. What is damaged or lost there stays so here.
func (b *builder) copy(ctx context.Context, r *reader, progress Progress) error {
	m := meter{progress: progress, total: r.tree.Bytes()}
	err := r.walk(ctx, nil, func(e *pages.Element) error {
		old, _, err := r.tree.Value(e)
		if err != nil {
			return err
		}
		value := newValue(e.Key, old[min(dataAt, len(old)):], 0)
		if !validValue(e.Key, old) {
			value[sumAt] ^= 0xFF
		}
		m.add(len(e.Key), len(value))
		return b.add(bytes.Clone(e.Key), value)
	}, func(*GapError) error {
		b.lost = true
		return nil
	})
	return m.finish(err)
}

// meter reports the progress of a walk over the entries, a megabyte at a time.
type meter struct {
	progress          Progress
	done, told, total int64
}

func (m *meter) add(keySize, valueSize int) {
	m.done += int64(keySize + valueSize + entryCost)
	if m.done-m.told >= 1<<20 {
		m.told = m.done
		m.progress.report(m.done, m.total)
	}
}

func (m *meter) finish(err error) error {
	if err == nil {
		m.progress.report(m.total, m.total)
	}
	return err
}
