// Package bolt keeps a profile in one bbolt file.
package bolt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.etcd.io/bbolt"
	berrors "go.etcd.io/bbolt/errors"

	"github.com/hinterland/hinterland/store"
)

var bucketName = []byte("plain")

// Store is a profile on disk.
type Store struct {
	db   *bbolt.DB
	path string
}

// Open opens the profile at path, creating it if it is missing.
func Open(path string) (*Store, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	return open(path, false)
}

// OpenReadOnly opens an existing profile for reading.
func OpenReadOnly(path string) (*Store, error) { return open(path, true) }

func open(path string, readOnly bool) (*Store, error) {
	db, err := bbolt.Open(path, 0o644, &bbolt.Options{ReadOnly: readOnly, Timeout: 200 * time.Millisecond})
	s := &Store{db: db, path: path}
	if err != nil {
		return nil, s.wrap(err)
	}
	return s, nil
}

func (s *Store) wrap(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, berrors.ErrTimeout):
		err = store.ErrLocked
	case errors.Is(err, berrors.ErrDatabaseNotOpen):
		err = store.ErrClosed
	case errors.Is(err, berrors.ErrDatabaseReadOnly):
		err = store.ErrReadOnly
	}
	return fmt.Errorf("profile %q: %w", s.path, err)
}

// Path returns the file's path.
func (s *Store) Path() string { return s.path }

// Size returns the bytes of the file that the last commit spans, or 0 once closed.
func (s *Store) Size() (size int64) {
	_ = s.db.View(func(tx *bbolt.Tx) error { size = tx.Size(); return nil })
	return size
}

// Close implements [store.Store].
func (s *Store) Close() error { return s.wrap(s.db.Close()) }

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, keys []string) ([]store.Entry, error) {
	entries := make([]store.Entry, len(keys))
	return entries, s.wrap(s.db.View(func(tx *bbolt.Tx) error {
		b := tx.Bucket(bucketName)
		for i, key := range keys {
			entries[i].Key = key
			if b != nil {
				entries[i].Value = bytes.Clone(b.Get([]byte(key)))
			}
		}
		return ctx.Err()
	}))
}

// Commit implements [store.Store].
func (s *Store) Commit(ctx context.Context, writes []store.Write) error {
	return s.wrap(s.db.Update(func(tx *bbolt.Tx) error {
		b, err := tx.CreateBucketIfNotExists(bucketName)
		if err = errors.Join(err, ctx.Err(), store.CheckWrites(writes)); err != nil {
			return err
		}
		for _, w := range writes {
			if w.Value == nil {
				err = b.Delete([]byte(w.Key))
			} else {
				err = b.Put([]byte(w.Key), w.Value)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}))
}

// Scan implements [store.Store].
func (s *Store) Scan(ctx context.Context, prefix string, visit func(store.Entry) error) error {
	return s.wrap(s.db.View(func(tx *bbolt.Tx) error {
		b := tx.Bucket(bucketName)
		if b == nil {
			return ctx.Err()
		}
		c := b.Cursor()
		for k, v := c.Seek([]byte(prefix)); ctx.Err() == nil && k != nil && bytes.HasPrefix(k, []byte(prefix)); k, v = c.Next() {
			if err := visit(store.Entry{Key: string(k), Value: bytes.Clone(v)}); err != nil {
				return err
			}
		}
		return ctx.Err()
	}))
}
