// Package bolt keeps a profile in one bbolt file, with checksums that cover
// every value and every missing key. It also has the save slots, and what a tool
// needs to copy, check and repair a profile. See docs/storage.md.
package bolt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt/internal/disk"
	"github.com/hinterland/hinterland/store/bolt/internal/pages"
)

// Progress is told how far long work has come, in bytes, on the goroutine that
// asked for the work. It must not call the Store, and may be nil.
type Progress func(done, total int64)

func (p Progress) report(done, total int64) {
	if p != nil {
		p(min(done, total), total)
	}
}

// Store is a profile on disk.
type Store struct {
	path     string // as the caller gave it
	target   string // with links followed
	readOnly bool

	// writing admits one commit at a time, and guards unsafe.
	writing sync.Mutex
	// unsafe says that the file must be rebuilt before the next commit.
	unsafe bool

	// mu is shared by calls, and held alone to replace or close the file.
	mu   sync.RWMutex
	file *file
	// noFile is why file is nil.
	noFile error
	damage error
}

var _ store.Store = (*Store)(nil)

// Open opens the profile at path, creating it and its folder if they are
// missing. It checks the file's structure, and changes no data. No other
// Store can open the file until this one is closed, except as a snapshot.
func Open(path string) (*Store, error) {
	s, err := open(context.Background(), path, os.O_RDWR)
	if !errors.Is(err, fs.ErrNotExist) {
		return s, err
	}
	if err := create(path, func(*draft) error { return nil }); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, withPath(path, err)
	}
	return open(context.Background(), path, os.O_RDWR)
}

// OpenReadOnly opens an existing profile for reading. Readers share a file, but
// it cannot be open for writing at the same time: see [OpenSnapshot].
func OpenReadOnly(path string) (*Store, error) { return open(context.Background(), path, os.O_RDONLY) }

// OpenSnapshot opens a read-only copy of a recent commit, which it keeps in the
// temporary folder until Close. It takes no lock, so a game that has the
// profile open, or opens it meanwhile, is not disturbed.
func OpenSnapshot(ctx context.Context, path string, progress Progress) (*Store, error) {
	f, err := snapshot(ctx, path, progress)
	if err != nil {
		return nil, withPath(path, err)
	}
	return newStore(ctx, f, &Store{path: path, readOnly: true})
}

func snapshot(ctx context.Context, path string, progress Progress) (*os.File, error) {
	src, err := disk.Open(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	dst, err := disk.Scratch()
	if err != nil {
		return nil, fmt.Errorf("make a temporary copy: %w", err)
	}
	if err := pages.Copy(ctx, dst, src, progress.report); err != nil {
		dst.Close()
		return nil, err
	}
	return dst, nil
}

func open(ctx context.Context, path string, flag int) (*Store, error) {
	target, err := disk.Resolve(path)
	if err != nil {
		return nil, withPath(path, err)
	}
	f, err := disk.OpenLocked(target, flag)
	if err != nil {
		return nil, withPath(path, err)
	}
	return newStore(ctx, f, &Store{path: path, target: target, readOnly: flag == os.O_RDONLY})
}

func newStore(ctx context.Context, f *os.File, s *Store) (_ *Store, err error) {
	if s.file, err = load(ctx, f, !s.readOnly); err != nil {
		return nil, withPath(s.path, err)
	}
	s.damage = withPath(s.path, s.file.opened.flaw)
	s.unsafe = s.damage != nil
	return s, nil
}

// Path returns the file's path.
func (s *Store) Path() string { return s.path }

// Size returns the bytes of the file that the last commit spans, or 0 once closed.
func (s *Store) Size() int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.file == nil {
		return 0
	}
	return s.file.size.Load()
}

// Damage returns what was wrong with the file's structure when it was opened,
// or nil. Such a file can still be read. Its first commit rebuilds it, and keeps
// the old file as path.N.bak. Only [Store.Verify] checks every value.
func (s *Store) Damage() error { return s.damage }

// Close implements [store.Store]. It waits for calls in progress.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.file
	s.file, s.noFile = nil, store.ErrClosed
	if f == nil {
		return nil
	}
	return withPath(s.path, f.close())
}

// use calls a function with the open file, which cannot be closed or replaced meanwhile.
func (s *Store) use(ctx context.Context, use func(*file) error) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.file == nil {
		return s.noFile
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return use(s.file)
}

func (s *Store) read(ctx context.Context, use func(*reader) error) error {
	return s.use(ctx, func(f *file) error { return f.read(use) })
}

// Read implements [store.Store]. It is quickest for keys that lie together.
func (s *Store) Read(ctx context.Context, keys []string) ([]store.Entry, error) {
	entries := make([]store.Entry, len(keys))
	err := s.read(ctx, func(r *reader) (err error) {
		for i, key := range keys {
			if entries[i], err = r.get(key); err != nil {
				return err
			}
			entries[i].Err = withPath(s.path, entries[i].Err)
		}
		return nil
	})
	if err != nil {
		return nil, withPath(s.path, err)
	}
	return entries, nil
}

// Scan implements [store.Store]. Where keys may be lost it visits one Entry
// whose Err is a [*GapError], under a made-up key that has the prefix.
func (s *Store) Scan(ctx context.Context, prefix string, visit func(store.Entry) error) error {
	var visitErr error
	err := s.read(ctx, func(r *reader) error {
		return r.scan(ctx, prefix, func(e store.Entry) error {
			e.Err = withPath(s.path, e.Err)
			visitErr = visit(e)
			return visitErr
		})
	})
	return cmp.Or(visitErr, withPath(s.path, err))
}

var errMoved = errors.New("the file was moved, deleted or replaced while in use")

// Commit implements [store.Store].
func (s *Store) Commit(ctx context.Context, writes []store.Write) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.readOnly {
		return withPath(s.path, s.use(ctx, func(*file) error { return store.ErrReadOnly }))
	}
	if err := store.CheckWrites(writes); err != nil {
		return withPath(s.path, err)
	}
	if s.unsafe {
		if err := s.rebuild(ctx); err != nil {
			return withPath(s.path, fmt.Errorf("rebuild the damaged file: %w", err))
		}
		s.unsafe = false
	}
	err := s.commit(ctx, writes)
	if isUnmapped(err) {
		if err = s.remap(ctx); err == nil {
			err = s.commit(ctx, writes)
		}
	}
	return withPath(s.path, err)
}

func (s *Store) commit(ctx context.Context, writes []store.Write) error {
	return s.use(ctx, func(f *file) error {
		if !disk.IsAt(f.os, s.target) {
			return errMoved
		}
		err := f.commit(ctx, writes)
		s.unsafe = err != nil && (pages.IsDamage(err) || pages.IsDamage(f.checkUnchanged()))
		return err
	})
}
