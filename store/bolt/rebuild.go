package bolt

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt/internal/disk"
	"github.com/hinterland/hinterland/store/bolt/internal/pages"
)

// rebuild puts a rebuilt file in the place of one that is unsafe to write to. If
// it fails it can be tried again.
func (s *Store) rebuild(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if errors.Is(s.noFile, store.ErrClosed) {
		return s.noFile
	}
	var failed error
	if s.file != nil {
		d, err := s.copyToDraft(ctx)
		if err != nil {
			return err
		}
		defer d.discard()
		_ = s.file.close() // Windows cannot replace a file that is open.
		failed = d.replace(true)
	}
	err := s.reopen(ctx)
	return cmp.Or(failed, err)
}

// remap opens the file again, once bbolt has lost its mapping.
func (s *Store) remap(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		return s.noFile
	}
	_ = s.file.close()
	err := s.reopen(ctx)
	s.unsafe = err != nil
	return err
}

// reopen replaces a file that has been closed. It needs s.mu.
func (s *Store) reopen(ctx context.Context) error {
	fresh, err := open(context.WithoutCancel(ctx), s.target, os.O_RDWR)
	s.file, s.noFile = nil, err
	if err != nil {
		return err
	}
	s.file = fresh.file
	return fresh.damage
}

// copyToDraft copies what the file holds now, which may be less than when it was opened.
func (s *Store) copyToDraft(ctx context.Context) (*draft, error) {
	if !disk.IsAt(s.file.os, s.target) {
		return nil, errMoved
	}
	x, err := examineFile(ctx, s.file.os)
	if err != nil {
		return nil, err
	}
	if x.meta.Tx < s.file.tx.Load() {
		return nil, pages.Damagef("the file has gone back from commit %d to %d", s.file.tx.Load(), x.meta.Tx)
	}
	return newDraft(s.target, func(d *draft) error { return d.builder.copy(ctx, newReader(x.tree), nil) })
}
